"""Tells when play with a free ball is over: the ball has got away, or a drill is done."""

import numpy as np

from trainer.tasks.drills import TOUCH_N
from trainer.tasks.world import World

_OVER_S = 2.5  # longer than a shot takes to come down
_LOST_AFTER_S = 1.2  # longer than any dribble's bounce
_FETCHING_SHARE = 0.2  # time counts for less on the way to a ball that lies still


class BallWatch:
    def __init__(self, count: int, step_s: float) -> None:
        self._step_s = step_s
        self.played_s, self._untouched_s, self._idle_s = np.zeros((3, count))
        self.is_lost = np.zeros(count, bool)  # and not thrown on purpose

    def start(self, rows: np.ndarray) -> None:
        self._untouched_s[rows], self._idle_s[rows], self.is_lost[rows] = 0.0, 0.0, False
        self.played_s[rows] = 0.0

    def is_over(self, world: World, takes_orders: bool) -> np.ndarray:
        """[N], once a step. One that `takes_orders` from a user may hold the ball for ever."""
        ball = world.seen.ball
        assert ball is not None
        self.played_s += self._step_s
        in_hand = (world.ball_force_n[:2] > TOUCH_N).any(dim=0).numpy()
        is_done = (world.seen.phase >= 1.0).numpy()
        fetches = (ball.frame.seeks_ball > 0.5).numpy() & ~is_done
        self._untouched_s += self._step_s * np.where(fetches, _FETCHING_SHARE, 1.0)
        self._untouched_s[in_hand] = 0.0
        self._idle_s = (self._idle_s + self._step_s) * (is_done & (not takes_orders))
        was_thrown = (ball.frame.throws * ball.frame.after_release_s > 0.0).numpy()
        self.is_lost = (self._untouched_s > _LOST_AFTER_S) & ~was_thrown & ~fetches
        return np.maximum(self._untouched_s, self._idle_s) > _OVER_S
