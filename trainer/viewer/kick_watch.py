"""For a brain that kicks: keeps each ball's trail, and tells when to take the kick again."""

import numpy as np
import torch
from torch import Tensor

from animation.geometry.quaternions import Array
from trainer.tasks.ball_task import BALL
from trainer.tasks.world import World

_WATCHED_S = 3.2  # after the kick
_DOT_EVERY_M = 0.3


class KickWatch:
    def __init__(self, count: int) -> None:
        self._takes = np.arange(count)
        self.trail_m: Array = np.zeros((0, 3))  # of the first character's ball

    def write_into(self, goals: Tensor) -> None:
        """Left to itself, it bends the ball each way in turn."""
        goals[:] = torch.from_numpy(self._takes % 2)

    def move_on(self, rows: np.ndarray) -> None:
        self._takes[rows] += 1

    def start(self, rows: np.ndarray) -> None:
        if 0 in rows:
            self.trail_m = self.trail_m[:0]

    def is_over(self, world: World) -> np.ndarray:
        """[N], once a step."""
        assert world.props is not None
        state, ball_m = world.task.state, world.props[0, BALL, :3].double().numpy()
        last_m = self.trail_m[-1] if len(self.trail_m) else state["launch"][:3, 0].numpy()
        if np.linalg.norm(ball_m - last_m) > _DOT_EVERY_M:
            self.trail_m = np.vstack([self.trail_m, ball_m])
        return (state["since_s"] > _WATCHED_S).numpy()
