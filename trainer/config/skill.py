"""The `skill:` block, which makes a behaviour a Footwork character."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class Section(BaseModel):
    """A block of the config. Unknown keys and non-finite numbers are errors."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class PretrainSettings(Section):
    steps: int = Field(default=0, ge=0)


class SkillSettings(Section):
    character: str = "humanoid"
    motions: list[str] = Field(default_factory=list)
    task: Literal["imitate", "chase"] = "imitate"
    strength: float = Field(default=1.0, gt=0.0, le=10.0)
    pretrain: PretrainSettings = PretrainSettings()
