"""What a user may say about a capture. Free of heavy imports, since the config holds it."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

Up = Literal["x", "-x", "y", "-y", "z", "-z"]
_Length = Annotated[float, Field(ge=1e-6, le=1e6)]
_Place = Annotated[float, Field(ge=-1e4, le=1e4)]


class SceneOptions(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, frozen=True)

    up: Up | None = None  # null: along Y, whichever way has things standing on the ground
    size_m: float | None = Field(default=None, ge=0.1, le=10_000.0)  # the ground's longer side
    known_length: tuple[_Length, _Length] | None = None  # in the file's units, and in metres
    start_m: tuple[_Place, _Place] = (0.0, 0.0)  # from the middle of the ground
    facing_deg: float = Field(default=0.0, ge=-360.0, le=360.0)
    collision: Literal["plane", "heightfield"] | None = None  # null: a scene's own, or a plane

    @model_validator(mode="after")
    def _one_scale(self) -> Self:
        if self.size_m and self.known_length:
            raise ValueError("a size and a known length both set the scale. Give one of them")
        return self


class SceneSource(SceneOptions):
    """`skill.scene`: a scene, a splat, or a name in the data catalogue."""

    file: str = Field(min_length=1)
