"""Responses: what physics makes of an attempt, and the rewards that a recipe pays for them."""

from dataclasses import dataclass

import torch
from torch import Tensor

from animation.errors import InputError, suggest
from trainer.config.skill_responses import Response


@dataclass(frozen=True)
class Channel:
    """One number that a task measures of each attempt."""

    description: str
    unit: float  # a difference that matters, by which channels compare
    rises: bool = False  # more is never worse, so its reward levels off and has no peak


class Objective:
    """A kernel for each wish. Responses are [C, N], in the task's order, and NaN if unmeasured."""

    def __init__(self, channels: dict[str, Channel], wishes: dict[str, Response]) -> None:
        for name in wishes:
            if name not in channels:
                hint = suggest(name, channels) if channels else "Leave out responses."
                raise InputError(f"skill.responses: this task does not measure '{name}'. {hint}")
        self.channels, self.wishes = channels, wishes
        rows = [wishes.get(name, _NO_WISH) for name in channels]
        self.target, self.scale, self.weight = (
            _column([getattr(row, key) for row in rows]) for key in ("target", "scale", "weight")
        )
        self._within = _column([torch.inf if row.within is None else row.within for row in rows])
        self.unit = _column([channel.unit for channel in channels.values()])
        self.rises = _column([channel.rises for channel in channels.values()]) > 0.5

    def terms(self, responses: Tensor) -> Tensor:
        """[C, N]: each weight times a bell about the target, or times a rise from zero."""
        known = responses.nan_to_num()
        bell = torch.exp(-((known - self.target) / self.scale).square())
        rise = 1.0 - torch.exp(-(known.relu() / self.scale).square())
        return self.weight * torch.where(self.rises, rise, bell) * ~responses.isnan()

    def reward(self, responses: Tensor) -> Tensor:
        """[N]"""
        return self.terms(responses).sum(dim=0)

    def distance(self, responses: Tensor) -> Tensor:
        """[C, N]: from each target, in units. What was never measured is far off."""
        short = self.target - responses
        units = torch.where(self.rises, short.relu(), short.abs()) / self.unit
        return units.nan_to_num(_UNMEASURED_UNITS)

    def shortfall(self, responses: Tensor) -> Tensor:
        """[C, N]: as `distance`, from what is good enough. 0 for a channel that is not judged."""
        return (self.distance(responses) - self._within / self.unit).relu()


_NO_WISH = Response(target=0.0, scale=1.0, weight=0.0)
_UNMEASURED_UNITS = 3.0


def _column(values: list[float]) -> Tensor:
    return torch.tensor(values, dtype=torch.float32).reshape(-1, 1)
