"""Pushes on the root: random ones in training, and regular ones for scoring."""

import torch
from torch import Tensor

from trainer.tasks.dice import Dice

PUSH_SECONDS = 0.2
SCORED_PUSH_PERIOD_S = 4.0
_TRAINING_PUSH_PERIOD_S = (1.0, 4.0)


class Pushes:
    """Scoring pushes are all `newtons` strong; training ones are anything up to that."""

    def __init__(self, newtons: float, count: int, control_hz: int, scoring: bool) -> None:
        self._newtons, self._control_hz, self._scoring = newtons, control_hz, scoring
        self._push_steps = PUSH_SECONDS * control_hz
        self.state = {
            "force_n": torch.zeros(3, count),
            "steps_to_push": torch.zeros(count),
            "share": torch.tensor(1.0),  # of `newtons`, for the pushes still to be planned
        }

    def start(self, ids: Tensor, dice: Dice) -> None:
        self._plan(ids, dice)
        if self._scoring:
            # The first comes at any time in the period, so pushes meet every phase of a step.
            share = dice.uniform(0.25, 1.0, len(ids))
            self.state["steps_to_push"][ids] = (self.state["steps_to_push"][ids] * share).round()

    def advance(self, dice: Dice) -> Tensor:
        """The force [3, N] for the coming step."""
        steps_to_push = self.state["steps_to_push"]
        steps_to_push -= 1.0
        # A push that is no whole number of steps long ends on a weaker step, for equal impulse.
        share = (steps_to_push < 0.0) * (steps_to_push + self._push_steps + 1.0).clamp(0.0, 1.0)
        force_n = self.state["force_n"] * share
        over = (steps_to_push <= -self._push_steps).nonzero()[:, 0]
        if len(over):
            self._plan(over, dice)
        return force_n

    def _plan(self, ids: Tensor, dice: Dice) -> None:
        count = len(ids)
        force_n = self._newtons * self.state["share"] * dice.direction(count)
        period_s = torch.full((count,), SCORED_PUSH_PERIOD_S)
        if not self._scoring:
            force_n *= dice.uniform(0.0, 1.0, count)
            period_s = dice.uniform(*_TRAINING_PUSH_PERIOD_S, count)
        self.state["force_n"][:, ids] = force_n
        self.state["steps_to_push"][ids] = (period_s * self._control_hz - self._push_steps).floor()
