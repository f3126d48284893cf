"""What a designer may ask of a clip. See docs/clips.md."""

from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator


class ClipOptions(BaseModel):
    """Null leaves a choice to the clip. Times are the file's own, from its first frame."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    take: str | None = None
    start_s: float = Field(default=0.0, ge=0.0)
    end_s: float | None = Field(default=None, gt=0.0)
    mirror: bool = False
    speed: float = Field(default=1.0, ge=0.1, le=10.0)
    loop: bool | None = None
    in_place: bool | None = None  # whether its travel has to be worked out from the feet
    bones: dict[str, str] = Field(default_factory=dict)  # from a part or a body to a joint
    ball: str | None = Field(default=None, min_length=1)  # the node that is the ball
    # What a robot's CSV file does not say of itself.
    quaternions: Literal["wxyz", "xyzw"] | None = Field(
        default=None, exclude_if=lambda v: v is None
    )
    fps: float | None = Field(default=None, ge=1.0, le=2000.0, exclude_if=lambda v: v is None)
    # Whether a robot's own motion is mended like any other, and so loses its exact angles.
    repair: bool = Field(default=False, exclude_if=lambda v: not v)

    @model_validator(mode="after")
    def _ends_after_it_starts(self) -> Self:
        if self.end_s is not None and self.end_s <= self.start_s:
            raise ValueError(f"end_s ({self.end_s:g}) must come after start_s ({self.start_s:g})")
        return self
