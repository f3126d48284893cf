"""For a brain that is told its ball skill: asks for each in turn, and serves it loose balls."""

import numpy as np
import torch
from torch import Tensor

from animation.geometry import quaternions as quat
from animation.handling.repertoire import DRIBBLES, Situation
from trainer.tasks.ball_steering import MOVE, Repertoire
from trainer.tasks.ball_task import BALL
from trainer.tasks.world import World

_DRIBBLE_S = 5.0


class BallTour:
    """Scoring keeps a character to one drill, which would show a lone one little."""

    def __init__(self, repertoire: Repertoire, count: int, step_s: float) -> None:
        self._repertoire, self._step_s = repertoire, step_s
        self._is_dribble = np.isin(repertoire.skills, DRIBBLES)
        self._asked, self._for_s = np.arange(count) % len(repertoire.skills), np.zeros(count)
        firsts = [repertoire.serving(skill)[0] for skill in repertoire.skills]
        # The skills that begin with a ball which is not the character's yet, and the catches.
        self.served = [i for i, at in enumerate(firsts) if repertoire.begins[at] == Situation.LOOSE]
        self.catches = [index for index in self.served if not repertoire.lying[firsts[index]]]

    def write_into(self, goals: Tensor) -> None:
        goals[0] = torch.from_numpy(self._asked)

    def move_on(self, rows: np.ndarray) -> None:
        self._asked[rows], self._for_s[rows] = (self._asked[rows] + 1) % len(self._is_dribble), 0.0

    def advance(self) -> np.ndarray:
        """[N], once a step: who is to start again. One dribble follows another without that."""
        self._for_s += self._step_s
        is_due = self._is_dribble[self._asked] & (self._for_s > _DRIBBLE_S)
        carries_on = is_due & np.roll(self._is_dribble, -1)[self._asked]
        self.move_on(np.flatnonzero(carries_on))
        return is_due & ~carries_on

    def first_command(self, world: World, ids: Tensor) -> Tensor:
        """[A, n]: any take of the skill in the goals. The brain would go by its present ball."""
        repertoire, command = self._repertoire, world.seen.command[:, ids]
        if len(repertoire.motions) > 1:
            asked, luck = world.task.state["goals"][0, ids], world.dice.uniform(0.0, 1.0, len(ids))
            for row, index in enumerate(asked.round().long().tolist()):
                takes = repertoire.serving(repertoire.skills[index])
                command[MOVE, row] = takes[int(luck[row] * len(takes))]
        return command

    def serve(self, world: World, ids: Tensor) -> None:
        """Puts the ball where that take begins with it, from where `ids` now stand and face."""
        command, phase = self.first_command(world, ids), torch.zeros(len(ids))
        reference, seen = world.perception.reference, world.seen.state
        root_m = reference.at(phase, command).root_height
        state = reference.ball_at(phase, command).body_state(root_m).T.double().numpy()
        heading = quat.from_yaw(quat.yaw(seen.quat[0, :, ids].T.double().numpy()))
        for first in (0, 7, 10):  # its place, velocity and spin
            state[:, first : first + 3] = quat.rotate(heading, state[:, first : first + 3])
        state[:, :2] += seen.pos[0, :2, ids].T.numpy()
        state[:, 2] = state[:, 2].clip(min=self._repertoire.free_ball.radius_m)
        world.engine.place_prop(ids, BALL, torch.from_numpy(state).float())
