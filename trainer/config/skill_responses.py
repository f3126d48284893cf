"""What an attempt should bring about, such as a ball's spin. See docs/config.md."""

import math
from typing import Literal, Self

from pydantic import Field, model_validator

from trainer.config.section import Section, Share


class Response(Section):
    """The wish for one of the task's channels. All but `weight` are in the channel's own unit."""

    target: float
    scale: float = Field(gt=0.0)  # the width of its reward
    weight: float = Field(default=1.0, ge=0.0, le=1000.0)  # 0: it is judged, and not rewarded
    within: float | None = Field(default=None, ge=0.0)  # of `target` is enough; null: not judged


class Evolve(Section):
    """The trainer edits the scales and weights of `responses` by itself. See docs/rise.md."""

    method: Literal["rise", "curriculum", "final", "unranked", "unchecked"] = "rise"
    stage_samples: int = Field(default=65_536, ge=1)  # of training, between two probes
    contexts: int = Field(default=256, ge=1, le=16_384)  # the attempts of a probe
    tries: int = Field(default=2, ge=1)  # probes in a row that an edit may fail, falls aside
    radius: float = Field(default=math.log(5.0), gt=0.0, le=10.0)
    least_radius: float = Field(default=0.1, ge=0.0)
    change_penalty: float = Field(default=0.02, ge=0.0)
    least_gain: float = Field(default=0.01, ge=0.0)
    least_progress: float = 0.02  # in the channels' units
    least_reliability: Share = 0.9
    least_upright: Share = 0.9

    @property
    def checks(self) -> bool:
        """Whether a stage has to pass acceptance."""
        return self.method in ("rise", "unranked")

    @model_validator(mode="after")
    def _can_begin(self) -> Self:
        if self.radius < self.least_radius:
            raise ValueError("radius is below least_radius, so nothing would be tried. Raise it")
        return self
