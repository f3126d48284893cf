"""A ball that is only ever moved by gravity, by the air and by what touches it."""

from pydantic import BaseModel, ConfigDict, Field

BALL_RGB = (226, 112, 38)


class FreeBall(BaseModel):
    """The defaults are a regulation basketball on a wooden floor."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    radius_m: float = Field(default=0.12, ge=0.02, le=0.5)
    mass_kg: float = Field(default=0.62, ge=0.02, le=10.0)
    inertia_share: float = Field(default=2.0 / 3.0, ge=0.2, le=0.67)  # of mass x radius squared
    restitution: float = Field(default=0.77, ge=0.0, le=0.98)  # on the floor
    friction: float = Field(default=0.8, ge=0.0, le=2.0)  # on the floor
    grip: float = Field(default=1.2, ge=0.0, le=2.0)  # its friction on the character
    rolling_m_s2: float = Field(default=0.15, ge=0.0, le=10.0)  # how fast it slows as it rolls
    # Multiples of a football's published coefficients. Files leave out these three's defaults.
    drag: float = Field(default=0.0, ge=0.0, le=10.0, exclude_if=lambda value: not value)
    lift: float = Field(default=0.0, ge=0.0, le=10.0, exclude_if=lambda value: not value)
    # Without it, the character only ever pushes the ball, through the engine's own contact.
    body_restitution: float | None = Field(
        default=None, ge=0.0, le=0.98, exclude_if=lambda value: value is None
    )

    @property
    def feels_air(self) -> bool:
        return bool(self.drag or self.lift)

    @property
    def is_plain(self) -> bool:
        """Whether a game's package or an editor from before air and strikes can build it."""
        return not self.feels_air and self.body_restitution is None
