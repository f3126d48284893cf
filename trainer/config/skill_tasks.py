"""The blocks of `skill:` that set a task and its scene. See docs/config.md."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from animation.handling.ball import FreeBall
from trainer.config.section import Section, Share

TaskName = Literal[
    "imitate",
    "chase",
    "heading",
    "cross",
    "strike",
    "throw",
    "select",
    "hero",
    "composite",
    "kick",
    "free_kick",
    "basketball",
    "basketball_heading",
    "basketball_circling",
    "basketball_throwing",
    "basketball_scoring",
]
_MOST_RAYS = 1024


def _rising(pair: tuple[float, float]) -> tuple[float, float]:
    if not pair[0] < pair[1]:
        raise ValueError("must be [low, high], with low < high")
    return pair


_Bearing = Annotated[float, Field(ge=-3.0, le=3.0)]
_Offset = Annotated[float, Field(ge=-2.0, le=2.0)]
_Length = Annotated[float, Field(gt=0.0, le=50.0)]
Bearings = Annotated[tuple[_Bearing, _Bearing], AfterValidator(_rising)]
Lengths = Annotated[tuple[_Length, _Length], AfterValidator(_rising)]


class Chase(Section):
    speed_m_s: float | None = Field(default=None, gt=0.0, le=20.0)  # null: the walk's own


class Heading(Section):
    speed_m_s: float | None = Field(default=None, gt=0.0, le=20.0)  # null: the fastest cycle's


class Strike(Section):
    limbs: list[str] = Field(default_factory=list)  # none: the hand or foot that reaches farthest
    moment_s: float | None = Field(default=None, gt=0.0)  # null: when it does
    aim: bool = True
    # Where its goals lie. The defaults are DeepMimic's.
    bearing_rad: Bearings = (-1.0, 1.0)
    distance_m: Lengths = (0.6, 0.8)
    height_m: Lengths = (0.8, 1.25)

    @field_validator("limbs", mode="before")
    @classmethod
    def _one_or_many(cls, value: Any) -> Any:
        return [value] if isinstance(value, str) else value


class Throw(Section):
    hand: str | None = None  # null: the one that moves fastest
    release_s: float | None = Field(default=None, gt=0.0)  # null: when it does
    aim: bool = True
    bearing_rad: Bearings = (0.7, 0.9)
    distance_m: Lengths = (2.5, 3.5)
    height_m: Lengths = (1.0, 1.25)
    ball_radius_m: float = Field(default=0.037, ge=0.01, le=0.3)
    ball_mass_kg: float = Field(default=0.145, ge=0.01, le=10.0)


class Coach(Section):
    """A high-level controller, which chooses among the skills of a trained player."""

    skills_from: str = Field(default="exports/basketball", min_length=1)
    choices: list[str] = Field(default_factory=list)  # none: every skill
    decision_hz: float = Field(default=5.0, ge=0.5, le=1000.0)  # in practice
    aim_m: tuple[_Offset, _Offset] = (0.0, 0.0)  # beyond the hoop, and to its left
    shoot_from_m: float = Field(default=4.4, ge=1.0, le=20.0)  # what `pretrain` teaches it
    player_units: list[int] = Field(default_factory=list)  # filled in from the player


class Football(FreeBall):
    """A free ball in the character's path, unseen by it. The defaults are a size 5 on a lawn."""

    radius_m: float = Field(default=0.109, ge=0.02, le=0.5)
    mass_kg: float = Field(default=0.43, ge=0.02, le=10.0)
    restitution: float = Field(default=0.6, ge=0.0, le=0.98)
    friction: float = Field(default=0.6, ge=0.0, le=2.0)
    grip: float = Field(default=0.5, ge=0.0, le=2.0)
    rolling_m_s2: float = Field(default=0.7, ge=0.0, le=10.0)
    ahead_m: float = Field(default=1.5, ge=0.5, le=20.0)  # from where the character starts
    left_m: float = Field(default=0.0, ge=-20.0, le=20.0)  # of its path there
    in_practice: bool = False

    @property
    def ball(self) -> FreeBall:
        return FreeBall(**self.model_dump(include=set(FreeBall.model_fields)))


class Terrain(Section):
    kind: Literal["mixed", "gaps", "beam", "stairs", "slopes"]
    difficulty: Share = 0.5
    train_up_to: Share | None = None  # in practice and exams, in place of `difficulty`


class Heightmap(Section):
    """A grid of heights around the root, which turns with the character."""

    behind_m: float = Field(default=0.8, ge=0.1, le=20.0)
    ahead_m: float = Field(default=3.4, ge=0.1, le=20.0)
    step_m: float = Field(default=0.1, ge=0.01, le=2.0)
    side_m: float = Field(default=0.0, ge=0.0, le=20.0)  # 0: one line of points
    side_step_m: float = Field(default=0.15, ge=0.01, le=2.0)
    plan_steps: bool = False  # the task `cross` varies its speed so that no step lands on an edge

    @property
    def along_m(self) -> list[float]:
        return _steps(self.behind_m, self.ahead_m, self.step_m)

    @property
    def left_m(self) -> list[float]:
        return _steps(self.side_m, self.side_m, self.side_step_m)

    @model_validator(mode="after")
    def _is_a_useful_size(self) -> Self:
        if self.step_m > min(self.behind_m, self.ahead_m):
            raise ValueError("step_m must be at most behind_m and ahead_m")
        if (rays := len(self.along_m) * len(self.left_m)) > _MOST_RAYS:
            raise ValueError(
                f"that is {rays} points, each a ray cast in the game, and the most is "
                f"{_MOST_RAYS}. Make the steps longer, or the map smaller"
            )
        return self


def _steps(back_m: float, on_m: float, step_m: float) -> list[float]:
    """One of them is at 0."""
    steps = range(-round(back_m / step_m), round(on_m / step_m) + 1)
    return [round(step * step_m, 6) for step in steps]
