"""Characters doing a task in an engine. Training and scoring both step through this."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

import torch
from torch import Tensor

from env_bridge.engine import BODY_STATE_SIZE, Engine, StartState
from trainer.brain import rotations
from trainer.brain.steering import Goal
from trainer.devices import replayed
from trainer.tasks import judging
from trainer.tasks.clutter import Clutter
from trainer.tasks.dice import Dice
from trainer.tasks.disturbances import Pushes
from trainer.tasks.football import FootballInThePath
from trainer.tasks.skill import Skill
from trainer.tasks.standing import stand_on

_START_NOISE_RAD, _START_NOISE_RAD_S, _START_NOISE_M_S = 0.01, 0.1, 0.03
_DOWN_A_HOLE_M = 0.1
_AHEAD = rotations.column([1, 0])


class World:
    """After `start` or `step`, `look` brings the public attributes up to date."""

    def __init__(
        self, skill: Skill, engine: Engine, seed: int, push_newtons: float, scoring: bool
    ) -> None:
        count = engine.count
        self.engine, self.perception, self.dice = engine, skill.perception, Dice(seed)
        self._perceive = replayed(self.perception)
        self.task = skill.make_task(count, scoring)
        self.pushes = Pushes(push_newtons, count, engine.control_hz, scoring)
        self.memory = torch.zeros(count, sum(self.perception.memory_layout.values()))
        self.push_n = torch.zeros(3, count)
        self.ball_force_n = torch.zeros(3, count)  # from the left hand, the right, and the rest
        self.engine_seconds = 0.0
        self.around_physics: Callable[[], AbstractContextManager[None]] = nullcontext
        self.course = torch.zeros(count, dtype=torch.long)
        # On terrain, a brain with no heightmap gets its heights from the ground under its root.
        self.floor_m = torch.zeros(count)
        self._clutter = Clutter(
            skill.settings.loose_props_in(scoring) if engine.props else 0, count
        )
        self._football = FootballInThePath(skill.settings.football_in(scoring), engine.props, count)
        self._goal_rows = _first_position(self.perception.steering.goals)

    def start(
        self,
        ids: Tensor,
        anywhere: bool,
        command: Tensor | None = None,
        chosen_phase: Tensor | None = None,
    ) -> None:
        """Places `ids` on the reference: `anywhere` in it, or else at its start and the origin.

        `command` [A, n] picks the motion in place of the task, where it is not NaN.
        `chosen_phase` [n] picks the moment, where it is not negative.
        """
        count, dice, body = len(ids), self.dice, self.perception.body
        own_command = self.task.start(ids, anywhere, dice)
        command = own_command if command is None else command.where(~command.isnan(), own_command)
        self.pushes.start(ids, dice)
        phase = dice.uniform(0.0, 1.0, count) if anywhere else torch.zeros(count)
        if anywhere and chosen_phase is not None:
            phase = torch.where(chosen_phase < 0.0, phase, chosen_phase)
        phase = self.task.starting_phase(self, phase, command)
        pose = self.perception.reference.at(phase, self.task.posed_as(phase, command, dice))
        facing = _AHEAD.expand(2, count)
        root = pose.root_state()
        if terrain := self.engine.terrain:
            course, along = ids % len(terrain.courses), None
            if anywhere:
                course = (dice.uniform(0.0, 1.0, count) * len(terrain.courses)).long()
                along = dice.uniform(0.0, 1.0, count) if self.task.roams else None
            self.course[ids] = course
            self.engine.set_courses(ids, course)
            lifts = self.perception.reference.lifts_at(phase, command)
            pose, root, facing = stand_on(terrain, course, along, pose, lifts, self.perception.legs)
        self._clutter.start(ids)
        self._football.start(ids)
        root[7:10] += dice.normal(_START_NOISE_M_S, 3, count)
        shape = pose.joint_vel.shape
        joint_pos = body.coordinates(pose.joint_quat) + dice.normal(_START_NOISE_RAD, *shape)
        joint_vel = pose.joint_vel + dice.normal(_START_NOISE_RAD_S, *shape)
        self.engine.place(ids, StartState(root.T, joint_pos.T, joint_vel.T))
        self.task.after_start(self, ids, phase, command)
        # The first frame needs no memory, so scoring starts the brain exactly as a game does.
        known = torch.cat([phase[None], facing, command]).T * float(anywhere)
        self.memory[ids] = torch.nn.functional.pad(known, (0, self.memory.shape[1] - len(known.T)))

    def step(self, joint_targets: Tensor, next_memory: Tensor) -> None:
        """Takes the brain's outputs, [N, D] and [N, M]."""
        self.push_n = self.pushes.advance(self.dice)
        self.task.before_step(self)
        self._clutter.before_step(self)
        with self.around_physics():
            began = time.perf_counter()
            self.engine.step(joint_targets, self.push_n.T)
            self.engine_seconds += time.perf_counter() - began
        self.memory = next_memory.clone()

    def look(self) -> None:
        if self._goal_rows:
            self.engine.show_goals(self.task.state["goals"][self._goal_rows].T)
        state = self.engine.read()
        self.engine_seconds += state.stepping_seconds
        self.props = state.props
        if state.ball_force_n is not None:
            self.ball_force_n = state.ball_force_n.T
        self.ball_strike = None if state.ball_strike is None else state.ball_strike.T
        self.inputs = self._inputs(state.bodies.flatten(1).T)
        self.seen = self._perceive(self.inputs, self.memory)
        self.on_ground, self.blew_up = state.on_ground.T, state.blew_up
        self.fell = judging.fallen(self.seen, self.on_ground) | state.blew_up
        self.clip_ended = (self.seen.phase >= 1.0) & (self.seen.reference.ends > 0.5)
        if terrain := self.engine.terrain:
            x, y, z = self.seen.state.pos[0]
            level_m = terrain.level(self.course, x[None], y[None])[0]
            self.fell |= z + self.floor_m < level_m - _DOWN_A_HOLE_M
        self.excused = torch.zeros_like(self.fell)  # from keeping to the reference
        self._football.after_look(self)
        self.task.after_look(self)

    def snapshot(self) -> dict[str, Tensor]:
        own = {"memory": self.memory, "push_n": self.push_n, "course": self.course}
        own["football"] = self._football.laid_m
        return own | {"dice": self.dice.generator.get_state(), "props_due": self._clutter.due_s}

    def restore(self, snapshot: dict[str, Tensor]) -> None:
        """Older runs have no courses and no props."""
        self.memory, self.push_n = snapshot["memory"], snapshot["push_n"]
        self.course = snapshot.get("course", self.course)
        self._clutter.due_s = snapshot.get("props_due", self._clutter.due_s)
        self._football.laid_m = snapshot.get("football", self._football.laid_m)
        self.dice.generator.set_state(snapshot["dice"].cpu())

    def _inputs(self, bodies: Tensor) -> Tensor:
        """[N, I], from `bodies` [B * 13, N], as a game gathers them."""
        grid, terrain, root = self.perception.heightmap, self.engine.terrain, bodies[:7]
        parts = [bodies, self.task.state["goals"]]
        if grid and terrain:
            x, y = grid.points_m(root[:3], grid.facing(root[3:], self.memory[:, 1:3].T))
            heights_m = terrain.heights(self.course, x, y)
            parts.append(heights_m.clamp(root[2] - grid.below_m, root[2] + grid.above_m))
        elif grid:
            parts.append(torch.zeros(grid.size, self.engine.count))
        if self.perception.free_ball and self.props is not None:
            parts += [self.props[:, 0].T, self.ball_force_n[:2]]
        inputs = torch.cat(parts)
        if terrain and not grid:
            self.floor_m = terrain.level(self.course, root[:1], root[1:2])[0]
            inputs[2 : len(bodies) : BODY_STATE_SIZE] -= self.floor_m
        return inputs.T


def _first_position(goals: tuple[Goal, ...]) -> slice | None:
    """Its rows among the goals' numbers."""
    row = 0
    for goal in goals:
        if goal.kind == "position":
            return slice(row, row + goal.size)
        row += goal.size
    return None
