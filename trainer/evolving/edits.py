"""The edits that may be made to an objective, and the ways of ranking them."""

import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel
from torch import Tensor

from trainer.config.skill_responses import Response
from trainer.evolving.sensitivity import STARVED_BELOW, excitation, need
from trainer.tasks.responses import Objective

Parameter = Literal["scale", "weight"]
Merit = Callable[[Objective], float]  # a logarithm, so that a gain is a share
_STEPS = (1.1, 1.25, 1.5, 2.0, 3.0, 5.0, 7.0, 10.0)
_FACTORS = (*_STEPS, *(1.0 / step for step in _STEPS))
# The admissible domain, as multiples of what the recipe says.
_DOMAIN: dict[Parameter, tuple[float, float]] = {"scale": (0.2, 50.0), "weight": (0.25, 4.0)}
_ROUNDING = 1e-3  # so that a radius typed as 1.609 takes in a factor of 5
_NO_LEARNING = 1e-3  # of the whole reward


class Edit(BaseModel, frozen=True):
    channel: str
    parameter: Parameter
    before: float
    after: float

    def __str__(self) -> str:
        return f"{self.channel} {self.parameter} {self.before:.3g} to {self.after:.3g}"


@dataclass(frozen=True)
class Candidate:
    edit: Edit
    objective: Objective
    size: float  # the length of the change in the parameters' logarithms


def candidates(wish: Objective, current: Objective, radius: float) -> Iterator[Candidate]:
    """Each admissible change, within `radius`, to one rewarded channel's scale or weight."""
    rewarded = [name for name, each in wish.wishes.items() if each.weight > 0.0]
    for name, parameter, factor in itertools.product(rewarded, _DOMAIN, _FACTORS):
        edited = _edited(current.wishes, name, parameter, factor)
        new, old, own = (
            [getattr(each[channel], parameter) for channel in rewarded]
            for each in (edited, current.wishes, wish.wishes)
        )
        size = math.dist([*map(math.log, new)], [*map(math.log, old)])
        low, high = _DOMAIN[parameter]
        inside = all(
            low - _ROUNDING <= a / b <= high + _ROUNDING for a, b in zip(new, own, strict=True)
        )
        if inside and _ROUNDING < size <= radius + _ROUNDING:
            at = rewarded.index(name)
            edit = Edit(channel=name, parameter=parameter, before=old[at], after=new[at])
            yield Candidate(edit, Objective(wish.channels, edited), size)


def by_excitation(wish: Objective, responses: Tensor) -> Merit:
    """RISE's. The logarithm puts a starved channel before one that already shows the way."""
    shares = need(wish, responses)
    return lambda each: float(shares @ (excitation(each, responses) + STARVED_BELOW).log())


def by_learning_progress(earlier: Tensor, responses: Tensor) -> Merit:
    """The curriculum's: how much an objective's terms changed over the last stage, either way."""

    def merit(objective: Objective) -> float:
        change = (objective.terms(responses) - objective.terms(earlier)).mean(dim=1)
        return math.log(float(change.abs().sum() / objective.weight.sum()) + _NO_LEARNING)

    return merit


def _edited(
    wishes: dict[str, Response], name: str, parameter: Parameter, factor: float
) -> dict[str, Response]:
    """The weights keep their sum. Otherwise more of any would always excite more."""

    def times(wish: Response, key: Parameter, by: float) -> Response:
        return wish.model_copy(update={key: by * getattr(wish, key)})

    edited = wishes | {name: times(wishes[name], parameter, factor)}
    before, after = (sum(wish.weight for wish in each.values()) for each in (wishes, edited))
    return {channel: times(wish, "weight", before / after) for channel, wish in edited.items()}
