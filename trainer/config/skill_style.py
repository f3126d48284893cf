"""The `skill.style` block: the discriminator behind `rewards.style`. See docs/config.md."""

from typing import Annotated, Any

from pydantic import Field, model_validator

from trainer.config.section import Section


class Style(Section):
    hidden_units: list[Annotated[int, Field(ge=1, le=4096)]] = Field(
        default=[128, 64], min_length=1, max_length=8
    )
    learning_rate: float = Field(default=1e-3, gt=0.0, le=1.0)
    gradient_penalty: float = Field(default=5.0, ge=0.0, le=1000.0)

    @model_validator(mode="before")
    @classmethod
    def _is_no_switch(cls, value: Any) -> Any:
        if isinstance(value, int | float):
            raise ValueError("this block only tunes it; rewards.style is its weight, and 0 is off")
        return value
