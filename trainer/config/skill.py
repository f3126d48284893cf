"""The `skill:` block, which makes a behaviour a Footwork character. See docs/config.md."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PlainSerializer,
    SerializerFunctionWrapHandler,
    field_validator,
    model_serializer,
    model_validator,
)

from animation.clip_options import ClipOptions
from animation.errors import InputError
from animation.handling.ball import FreeBall
from env_bridge.splats.options import SceneSource
from trainer.config.flags import MOST_LOOSE_PROPS
from trainer.config.section import Section, Share
from trainer.config.skill_kick import Kick
from trainer.config.skill_responses import Evolve, Response
from trainer.config.skill_style import Style
from trainer.config.skill_tasks import (
    Chase,
    Coach,
    Football,
    Heading,
    Heightmap,
    Strike,
    TaskName,
    Terrain,
    Throw,
)

LONGEST_EPISODE_S = 3600.0
# What a coach has from its player.
_PLAYERS_KEYS = (
    *("character", "height_m", "strength", "damping", "self_collision", "motions", "clips"),
    *("ball", "control_hz", "physics_hz", "actions", "timing", "foresight"),
)


def _low_then_high(pair: tuple[float, float]) -> tuple[float, float]:
    if not 0.0 < pair[0] <= pair[1]:
        raise ValueError("must be [low, high], with 0 < low <= high")
    return pair


Span = Annotated[tuple[float, float], AfterValidator(_low_then_high)]
Weight = Annotated[float, Field(ge=0.0, le=1000.0)]
AUTO = "auto"


def _auto_as_none(value: Any) -> Any:
    return None if isinstance(value, str) and value.strip().lower() == AUTO else value


# Marks a key whose value `auto`, which is None here, leaves it to the motions.
_READ_AUTO = BeforeValidator(_auto_as_none)
_WRITE_AUTO = PlainSerializer(lambda value: AUTO if value is None else value)


class Rewards(Section):
    """Only the weights' ratios matter. Zero switches a term off."""

    imitation: Weight = 0.65
    balance: Weight = 0.0
    goal: Weight = 0.15
    smoothness: Weight = 0.05
    grip: Weight = 0.15
    pace: Weight = 0.0
    style: Weight = 0.0
    ball: Weight = 0.0
    relative: Weight = 0.0
    contact: Weight = 0.0

    @model_validator(mode="after")
    def _rewards_something(self) -> Self:
        if not any(self.model_dump().values()):
            raise ValueError("every weight is 0; give at least one a positive weight")
        return self


class Imitation(Section):
    """How `rewards.imitation` is shared out."""

    pose: Weight = 0.2
    velocity: Weight = 0.1
    hands_and_feet: Weight = 0.3
    centre_of_mass: Weight = 0.2
    root: Weight = 0.2
    momentum: Weight = 0.0
    heading: Weight = 0.0

    @model_validator(mode="after")
    def _shares_something(self) -> Self:
        if not any(self.model_dump().values()):
            raise ValueError("every share is 0; to switch imitation off, set rewards.imitation: 0")
        return self


class Randomisation(Section):
    """Drawn anew for each episode, so that the brain also works in other engines."""

    gain_scale: Span = (0.7, 1.2)
    friction: Span = (0.6, 1.2)
    push_m_s2: float = Field(default=150.0 / 70.0, ge=0.0, le=100.0)  # newtons for each kilogram
    push_newtons: float | None = Field(default=None, ge=0.0, le=100_000.0)  # wins where given
    target_noise_rad: float = Field(default=0.01, ge=0.0, le=1.0)
    loose_props: int = Field(default=0, ge=0, le=MOST_LOOSE_PROPS)  # beyond the scene's own
    ramp: bool = False  # an acrobatic motion starts with none, and gets more as it is learned

    def strongest_push_n(self, mass_kg: float) -> float:
        return (
            round(self.push_m_s2 * mass_kg, 6) if self.push_newtons is None else self.push_newtons
        )


class Pretraining(Section):
    """Behaviour cloning of a balancing teacher, before PPO. `steps` counts gradient steps."""

    steps: Annotated[int | None, _READ_AUTO, _WRITE_AUTO] = Field(default=200, ge=0)
    loads: bool = False  # the teacher also offsets each drive by the torque that the motion takes


class Target(Section):
    """Training stops at the first exam that meets all of these. Null leaves one out."""

    survival: Share | None = 0.99
    success: Share | None = None
    pose_error_cm: Annotated[float, Field(gt=0.0)] | Literal["auto"] | None = None
    foot_slip_cm_s: float | None = Field(default=None, gt=0.0)
    push_newtons: float = Field(default=0.0, ge=0.0, le=100_000.0)  # during the exam
    min_steps: int = Field(default=0, ge=0)

    @property
    def pose_limit_cm(self) -> float | None:
        """`pose_error_cm`, once `Skill.settled` has put a number for `auto`."""
        return None if isinstance(self.pose_error_cm, str) else self.pose_error_cm


class Clip(ClipOptions):
    """An entry of `motions` that says more than the file's name."""

    file: str
    skill: str | None = Field(default=None, min_length=1)  # its label, in the task `basketball`
    apex_m: float | None = Field(default=None, gt=0.5, le=6.0)  # of its throw, in place of its own

    @model_serializer(mode="wrap")
    def _only_what_was_given(self, serialise: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """So that a stored config still takes the rest from `clips`."""
        return {
            key: value for key, value in serialise(self).items() if key in self.model_fields_set
        }


class SkillSettings(Section):
    character: str = "humanoid"
    height_m: float | None = Field(default=None, ge=0.1, le=30.0)  # null: the character's own
    strength: Annotated[float | None, _READ_AUTO, _WRITE_AUTO] = Field(default=1.0, gt=0.0, le=10.0)
    damping: float = Field(default=1.0, ge=0.1, le=10.0)
    self_collision: bool | None = None  # null: as the character's description says
    motions: list[str | Clip] = Field(default_factory=list)
    clips: ClipOptions = ClipOptions()  # for every entry of `motions` that does not say otherwise
    task: TaskName = "imitate"
    chase: Chase = Chase()
    heading: Heading = Heading()
    strike: Strike = Strike()
    throw: Throw = Throw()
    kick: Kick = Kick()
    ball: FreeBall = FreeBall()
    drills: list[str] = Field(default_factory=list)  # what scoring sets; none: every skill
    coach: Coach | None = None
    terrain: Terrain | None = None
    scene: SceneSource | None = None
    heightmap: Heightmap | None = None
    loose_props: int = Field(default=0, ge=0, le=MOST_LOOSE_PROPS)
    football: Football | None = None

    engine: str = "mujoco"
    editor_characters: int = Field(default=128, ge=1, le=4096)  # the most that an editor builds
    control_hz: int = Field(default=30, ge=10, le=1000)
    physics_hz: int = Field(default=60, ge=30, le=10_000)
    scoring_physics_hz: int | None = Field(default=None, ge=30, le=10_000)  # null: as in practice
    episode_seconds: float = Field(default=20.0, ge=0.5, le=LONGEST_EPISODE_S)

    actions: Literal["residual", "absolute"] = "residual"
    timing: Literal["fixed", "adaptive"] = "fixed"
    foresight: bool = False
    senses: Literal["everything", "onboard"] = "everything"
    exploration_rad: Annotated[float | None, _READ_AUTO, _WRITE_AUTO] = Field(
        default=0.12, gt=0.0, le=2.0
    )
    least_exploration_rad: float = Field(default=0.0, ge=0.0, le=2.0)
    tolerance: Literal["fixed", "auto"] = "fixed"
    rewards: Rewards = Rewards()
    responses: dict[str, Response] = Field(default_factory=dict)  # paid through `rewards.goal`
    evolve: Evolve | None = None
    imitation: Imitation = Imitation()
    style: Style = Style()
    best_of_clips: bool = False
    combine_rewards: Literal["sum", "product"] = "sum"
    symmetry: bool = True  # used only where character and motion are both symmetric
    reference_state_init: bool = True
    retry_failures: Share = 0.0
    first_frame_starts: Share = 0.0
    early_termination: Annotated[bool | None, _READ_AUTO, _WRITE_AUTO] = True
    randomisation: Randomisation | None = Randomisation()
    pretrain: Pretraining | None = None
    target: Target | None = Target()
    exam_interval: int = Field(default=150_000, ge=1)

    @field_validator(
        *("randomisation", "pretrain", "target", "heightmap", "coach", "football", "evolve"),
        mode="before",
    )
    @classmethod
    def _switch(cls, value: Any) -> Any:
        """A block may also be written as `false`, for off, or `true`, for its defaults."""
        return ({} if value else None) if isinstance(value, bool) else value

    @field_validator("terrain", mode="before")
    @classmethod
    def _kind_alone(cls, value: Any) -> Any:
        return {"kind": value} if isinstance(value, str) else None if value is False else value

    @field_validator("scene", mode="before")
    @classmethod
    def _file_alone(cls, value: Any) -> Any:
        return {"file": value} if isinstance(value, str) else None if value is False else value

    @field_validator("motions", mode="before")
    @classmethod
    def _one_or_many(cls, value: Any) -> Any:
        return [value] if isinstance(value, str | dict) else value

    @property
    def kicks(self) -> bool:
        return self.task.endswith("kick")

    @property
    def handled_ball(self) -> FreeBall | None:
        """A free ball that the motions themselves hold."""
        return self.ball if self.task.startswith("basketball") else None

    @property
    def free_ball(self) -> FreeBall | None:
        return self.kick.ball.plain if self.kicks else self.handled_ball

    @property
    def built_terrain(self) -> Terrain | None:
        """A scene's ground takes its place, unless the task is to cross it."""
        return None if self.scene and self.task != "cross" else self.terrain

    def with_player(self, player: "SkillSettings", layer_sizes: list[int]) -> Self:
        """A coach's, with its player's body, motions and physics."""
        assert self.coach is not None
        theirs, plain = {key: getattr(player, key) for key in _PLAYERS_KEYS}, SkillSettings()
        for key, value in theirs.items():
            if getattr(self, key) not in (value, getattr(plain, key)):
                raise InputError(
                    f"A coach has skill.{key} from its player, {self.coach.skills_from}. Leave it "
                    "out, or train a player with it and name that in coach.skills_from."
                )
        coach = self.coach.model_copy(update={"player_units": layer_sizes})
        return self.model_copy(update=theirs | {"coach": coach})

    def physics_hz_in(self, scoring: bool) -> int:
        return (scoring and self.scoring_physics_hz) or self.physics_hz

    def loose_props_in(self, scoring: bool) -> int:
        extra = 0 if scoring or self.randomisation is None else self.randomisation.loose_props
        return self.loose_props + extra

    def football_in(self, scoring: bool) -> Football | None:
        return self.football if self.football and (scoring or self.football.in_practice) else None

    def why_no_football(self) -> str | None:
        if self.free_ball:
            return f"a scene takes one free ball, and the task '{self.task}' has its own"
        return "a football rolls on level ground only, and not on terrain" if self.terrain else None

    def clip_entries(self) -> list[Clip]:
        """Each of `motions`, with what it leaves out taken from `clips`."""
        entries = [Clip(file=entry) if isinstance(entry, str) else entry for entry in self.motions]
        shared = self.clips.model_dump()
        return [Clip(**shared | entry.model_dump()) for entry in entries]

    @model_validator(mode="after")
    def _suits_the_task(self) -> Self:
        if self.best_of_clips and self.task != "heading":
            raise ValueError(f"best_of_clips is for task: heading. Leave it out of '{self.task}'")
        if self.coach and not self.task.startswith("basketball_"):
            raise ValueError(
                f"a coach is for a task such as basketball_scoring. Leave it out of '{self.task}'"
            )
        if self.task.startswith("basketball_") and self.combine_rewards == "product":
            raise ValueError(f"'{self.task}' has rewards below 0. Set combine_rewards: sum")
        if self.kicks and self.ball != FreeBall():
            raise ValueError("a kick's ball is set in kick.ball. Move the keys of ball there")
        plain = self.task in ("imitate", "kick") and self.timing == "fixed" and not self.heightmap
        if self.senses == "onboard" and not plain:
            raise ValueError(
                "senses: onboard is for task: imitate or kick, timing: fixed and no heightmap"
            )
        if self.coach and self.pretrain and self.task != "basketball_scoring":
            raise ValueError("only a coach that scores has a teacher to copy. Leave out pretrain")
        if self.free_ball and (self.terrain or self.heightmap):
            raise ValueError("a ball bounces on level ground only. Leave out terrain and heightmap")
        if self.football and (reason := self.why_no_football()):
            raise ValueError(f"{reason}. Leave out football")
        for name in ("ball", "relative", "contact"):
            if getattr(self.rewards, name) and not self.handled_ball:
                raise ValueError(f"rewards.{name} is for task: basketball. Leave it out")
        if self.terrain and self.terrain.kind != "slopes" and self.task != "cross":
            raise ValueError(
                f"'{self.task}' would leave the edge of the course '{self.terrain.kind}'. Use "
                "task: cross, or terrain: slopes"
            )
        return self

    @model_validator(mode="after")
    def _has_rewards_to_evolve(self) -> Self:
        if self.evolve and not any(wish.weight for wish in self.responses.values()):
            raise ValueError(
                "evolve edits the rewards of responses, and none has a weight. Add a wish to "
                "responses, or leave out evolve"
            )
        if self.evolve and not self.rewards.goal:
            raise ValueError("evolve edits what rewards.goal pays, which is 0. Give it a weight")
        return self

    @model_validator(mode="after")
    def _whole_substeps(self) -> Self:
        for key in ("physics_hz", "scoring_physics_hz"):
            if (getattr(self, key) or 0) % self.control_hz:
                raise ValueError(
                    f"{key} ({getattr(self, key)}) must be a multiple of control_hz "
                    f"({self.control_hz}), such as {2 * self.control_hz}"
                )
        return self
