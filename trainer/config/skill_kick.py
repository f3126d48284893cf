"""The block `skill.kick`. See docs/config.md."""

from typing import Annotated

from pydantic import Field

from animation.handling.ball import FreeBall
from trainer.config.section import Section, Share

_Metres = Annotated[float, Field(ge=-50.0, le=50.0)]


class KickedBall(FreeBall):
    """The defaults are a size 5 football on a lawn, in real air."""

    radius_m: float = Field(default=0.109, ge=0.02, le=0.5)
    mass_kg: float = Field(default=0.43, ge=0.02, le=10.0)
    restitution: float = Field(default=0.6, ge=0.0, le=0.98)
    friction: float = Field(default=0.6, ge=0.0, le=2.0)
    grip: float = Field(default=0.6, ge=0.0, le=2.0)
    rolling_m_s2: float = Field(default=0.7, ge=0.0, le=10.0)
    drag: float = Field(default=1.0, ge=0.0, le=10.0)
    lift: float = Field(default=1.0, ge=0.0, le=10.0)
    body_restitution: float = Field(default=0.6, ge=0.0, le=0.98)

    @property
    def plain(self) -> FreeBall:
        return FreeBall(**dict(self))


class Kick(Section):
    foot: str | None = None  # null: the one that sweeps fastest along the ground
    moment_s: float | None = Field(default=None, gt=0.0)  # null: when it does
    spot_m: tuple[_Metres, _Metres] | None = None  # in the motion; null: in that foot's way
    patch_m: tuple[_Metres, _Metres, _Metres] | None = None  # on the foot; null: its inside
    moved_m: float = Field(default=0.05, ge=0.0, le=0.5)  # the ball, along and across, each way
    cut_short: Share = 0.5  # of practice's episodes, those that end soon after the strike
    both_feet: bool = False
    ball: KickedBall = KickedBall()
