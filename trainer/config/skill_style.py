"""The `skill.style` block: the discriminator behind `rewards.style`. See docs/config.md."""

from typing import Annotated

from pydantic import Field

from trainer.config.section import Section


class Style(Section):
    hidden_units: list[Annotated[int, Field(ge=1, le=4096)]] = Field(
        default=[128, 64], min_length=1, max_length=8
    )
    learning_rate: float = Field(default=1e-3, gt=0.0, le=1.0)
    gradient_penalty: float = Field(default=5.0, ge=0.0, le=1000.0)
