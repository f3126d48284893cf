"""The goals that a user has taken over from the task."""

import numpy as np
import torch
from torch import Tensor

from animation.geometry.quaternions import Array
from trainer.brain.card import spans
from trainer.brain.steering import Goal


class HeldGoals:
    """Each goal is the task's until it is held. Positions are in each character's own world."""

    def __init__(self, goals: tuple[Goal, ...]) -> None:
        self.declared = goals
        laid_out = spans({goal.name: goal.size for goal in goals})
        self.rows = {span.name: slice(span.offset, span.offset + span.size) for span in laid_out}
        self.values: dict[str, Array] = {}  # [size], or [N, size]

    def of_kind(self, kind: str) -> list[Goal]:
        return [goal for goal in self.declared if goal.kind == kind]

    def hold(self, goal: Goal, value: Array | float) -> None:
        """A stick or a button is not shared with the task, so the other goals come with it."""
        if goal.kind == "direction" or self.of_kind("button"):
            self.hold_the_rest()
        value = np.atleast_1d(np.array(value, float))
        if goal.size == 1:
            low, high = goal.low, goal.high
            value = value.clip(-np.inf if low is None else low, np.inf if high is None else high)
        self.values[goal.name] = value

    def hold_the_rest(self) -> None:
        """As a controller that nobody touches would. A position has no such value."""
        for goal in self.declared:
            if goal.kind != "position":
                self.values.setdefault(goal.name, np.full(goal.size, goal.default or 0.0))

    def release_buttons(self) -> None:
        """Once the brain has been shown them, so that no press falls between two steps."""
        for goal in self.of_kind("button"):
            if goal.name in self.values:
                self.values[goal.name] = np.zeros(1)

    def write_into(self, goals: Tensor) -> None:
        """`goals` [G, N] are the task's."""
        for name, value in self.values.items():
            goals[self.rows[name]] = torch.tensor(np.atleast_2d(value).T, dtype=goals.dtype)
