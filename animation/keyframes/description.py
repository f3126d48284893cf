"""A keyframed motion as it is written. See docs/keyframes.md."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from animation.characters.description import Vector


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class FootKey(_Part):
    """`at_m` moves the footprint from where it is at rest, and its Z lifts the lowest point.

    A positive pitch lifts the heel about the toe's edge, a negative one the toe about the heel's.
    """

    at_m: Vector = (0.0, 0.0, 0.0)
    pitch_deg: float = Field(default=0.0, ge=-120.0, le=120.0)
    yaw_deg: float = 0.0


class Key(_Part):
    """What a key leaves out is interpolated between the keys that have it."""

    time_s: float = Field(ge=0.0)
    centre_m: Vector | None = None  # the centre of mass, from where it is at rest
    root_deg: Vector | None = None  # roll, pitch and yaw
    joints_deg: dict[str, float | Vector] = Field(default_factory=dict)
    feet: dict[str, FootKey | Literal["free"]] = Field(default_factory=dict)


class Keyframes(_Part):
    format_version: Literal[1] = 1
    seconds: float = Field(ge=0.1, le=30.0)
    height_m: float | None = Field(default=None, ge=0.1, le=30.0)  # of whom it was keyed for
    loop: bool = False
    travel_m: tuple[float, float] = (0.0, 0.0)  # of one cycle
    mirror: Literal["none", "sides", "halves"] = "none"
    flights_s: tuple[tuple[float, float], ...] = ()
    contacts_s: dict[str, tuple[tuple[float, float], ...]] = Field(default_factory=dict)
    balance: bool = False
    keys: tuple[Key, ...] = Field(min_length=1)
