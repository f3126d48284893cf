"""Characters doing a task in an engine. Training and scoring both step through this."""

import time

import torch
from torch import Tensor

from env_bridge.engine import Engine, StartState
from trainer.brain import rotations
from trainer.brain.steering import Goal
from trainer.tasks import judging
from trainer.tasks.dice import Dice
from trainer.tasks.disturbances import Pushes
from trainer.tasks.skill import Skill

_START_NOISE_RAD, _START_NOISE_RAD_S, _START_NOISE_M_S = 0.01, 0.1, 0.03


class World:
    """After `start` or `step`, `look` brings the public attributes up to date."""

    def __init__(
        self, skill: Skill, engine: Engine, seed: int, push_newtons: float, scoring: bool
    ) -> None:
        count = engine.count
        self.engine, self.perception, self.dice = engine, skill.perception, Dice(seed)
        self.task = skill.make_task(count, scoring)
        self.pushes = Pushes(push_newtons, count, engine.control_hz, scoring)
        self.memory = torch.zeros(count, sum(self.perception.memory_layout.values()))
        self.push_n = torch.zeros(3, count)
        self.engine_seconds = 0.0
        self._goal_rows = _first_position(self.perception.steering.goals)

    def start(
        self,
        ids: Tensor,
        anywhere: bool,
        command: Tensor | None = None,
        chosen_phase: Tensor | None = None,
    ) -> None:
        """Places `ids` on the reference, above the origin: at any moment of it, or at its first.

        `command` [A, n] picks the motion, in place of the task. `chosen_phase` [n] picks the
        moment, where it is not negative.
        """
        count, dice, body = len(ids), self.dice, self.perception.body
        own_command = self.task.start(ids, anywhere, dice)
        command = own_command if command is None else command
        self.pushes.start(ids, dice)
        phase = dice.uniform(0.0, 1.0, count) if anywhere else torch.zeros(count)
        if anywhere and chosen_phase is not None:
            phase = torch.where(chosen_phase < 0.0, phase, chosen_phase)
        pose = self.perception.reference.at(phase, command)
        root = pose.root_state()
        root[7:10] += dice.normal(_START_NOISE_M_S, 3, count)
        shape = pose.joint_vel.shape
        joint_pos = body.coordinates(pose.joint_quat) + dice.normal(_START_NOISE_RAD, *shape)
        joint_vel = pose.joint_vel + dice.normal(_START_NOISE_RAD_S, *shape)
        self.engine.place(ids, StartState(root.T, joint_pos.T, joint_vel.T))
        # The first frame needs no memory, so scoring starts the brain exactly as a game does.
        facing = rotations.column([1, 0]).expand(2, count)
        self.memory[ids] = torch.cat([phase[None], facing, command]).T * float(anywhere)

    def step(self, joint_targets: Tensor, next_memory: Tensor) -> None:
        """Takes the brain's outputs, [N, D] and [N, M]."""
        self.push_n = self.pushes.advance(self.dice)
        began = time.perf_counter()
        self.engine.step(joint_targets, self.push_n.T)
        self.engine_seconds += time.perf_counter() - began
        self.memory = next_memory.clone()

    def look(self) -> None:
        if self._goal_rows:
            self.engine.show_goals(self.task.state["goals"][self._goal_rows].T)
        state = self.engine.read()
        self.engine_seconds += state.stepping_seconds
        self.inputs = torch.cat([state.bodies.flatten(1).T, self.task.state["goals"]]).T
        self.seen = self.perception(self.inputs, self.memory)
        self.on_ground, self.blew_up = state.on_ground.T, state.blew_up
        self.props = state.props
        self.fell = judging.fallen(self.seen, self.on_ground) | state.blew_up
        self.clip_ended = (self.seen.phase >= 1.0) & (self.seen.reference.ends > 0.5)


def _first_position(goals: tuple[Goal, ...]) -> slice | None:
    """Its rows among the goals' numbers."""
    row = 0
    for goal in goals:
        if goal.kind == "position":
            return slice(row, row + goal.size)
        row += goal.size
    return None
