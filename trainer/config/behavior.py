"""One entry of `behaviors:`, with ML-Agents' keys and defaults."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from animation.files.tree import Tree
from trainer.config.section import Section
from trainer.config.skill import SkillSettings
from trainer.config.skill_defaults import SKILL_DEFAULTS

Schedule = Literal["linear", "constant"]
LayerSize = Annotated[int, Field(ge=1, le=16384)]
# A block that is recognised only so that it can be refused by name.
Unsupported = dict[str, Any] | None


class Hyperparameters(Section):
    batch_size: int = Field(default=1024, ge=1)
    buffer_size: int = Field(default=10240, ge=1)
    learning_rate: float = Field(default=3e-4, gt=0.0, le=1.0)
    beta: float = Field(default=0.005, ge=0.0)
    epsilon: float = Field(default=0.2, gt=0.0, le=1.0)
    lambd: float = Field(default=0.95, ge=0.0, le=1.0)
    num_epoch: int = Field(default=3, ge=1)
    shared_critic: bool = False
    # `adaptive` steers the rate so that an update moves the policy by about `target_kl`.
    learning_rate_schedule: Literal["linear", "constant", "adaptive"] = "linear"
    target_kl: float = Field(default=0.03, gt=0.0, le=1.0)
    # In this last share of `max_steps` that target dies away, so that the last policy is no fluke.
    settling_share: float = Field(default=0.0, ge=0.0, le=1.0)
    # In deviations. Keeps a few falls from drowning out what every other step teaches.
    advantage_clip: float | None = Field(default=None, gt=0.0)
    # With two, a skill's characters practise in halves, which take turns at thinking.
    crowds: int = Field(default=1, ge=1, le=2)
    # Steps are taken as if each layer's inputs were uncorrelated.
    whitening: bool = False
    beta_schedule: Schedule = "linear"
    epsilon_schedule: Schedule = "linear"

    @model_validator(mode="after")
    def _batch_fits_in_buffer(self) -> Self:
        if self.batch_size > self.buffer_size:
            raise ValueError(
                f"batch_size ({self.batch_size}) must not exceed buffer_size ({self.buffer_size})"
            )
        return self

    @model_validator(mode="after")
    def _omitted_schedules_follow_the_learning_rate(self) -> Self:
        for name in {"beta_schedule", "epsilon_schedule"} - self.model_fields_set:
            setattr(self, name, "linear" if self.learning_rate_schedule == "linear" else "constant")
        return self


class NetworkSettings(Section):
    normalize: bool = False
    hidden_units: LayerSize | Annotated[list[LayerSize], Field(min_length=1)] = 128
    num_layers: int | None = Field(default=None, ge=1, le=64)
    vis_encode_type: Literal["simple", "nature_cnn", "resnet", "match3", "fully_connected"] = (
        "simple"
    )
    goal_conditioning_type: Literal["hyper", "none"] = "hyper"
    deterministic: bool = False
    memory: Unsupported = None

    @model_validator(mode="after")
    def _layer_counts_agree(self) -> Self:
        if self.num_layers not in (None, len(self.layer_sizes())):
            raise ValueError(
                f"num_layers is {self.num_layers}, but hidden_units is {self.hidden_units}. "
                "Set hidden_units to one number, or to one number per layer"
            )
        return self

    def layer_sizes(self) -> list[int]:
        if isinstance(self.hidden_units, list):
            return list(self.hidden_units)
        return [self.hidden_units] * (self.num_layers or 2)


class RewardSignal(Section):
    gamma: float = Field(default=0.99, ge=0.0, le=1.0)
    strength: float = Field(default=1.0, ge=0.0)
    # ML-Agents writes this for every signal, though the extrinsic one has no network.
    network_settings: NetworkSettings | None = None


class RewardSignals(Section):
    extrinsic: RewardSignal = RewardSignal()
    curiosity: Unsupported = None
    gail: Unsupported = None
    rnd: Unsupported = None


class Cloning(Section):
    """Imitates recorded `.demo` files after each update."""

    demo_path: str = Field(min_length=1)  # a file, or a folder of them
    steps: int = Field(default=0, ge=0)  # over which it fades out; 0: never
    strength: float = Field(default=1.0, ge=0.0)  # a factor on the learning rate
    samples_per_update: int = Field(default=0, ge=0)  # in an epoch; 0: all
    num_epoch: int | None = Field(default=None, ge=1)  # null: as in hyperparameters
    batch_size: int | None = Field(default=None, ge=1)


class BehaviorSettings(Section):
    trainer_type: Literal["ppo", "sac", "poca"] = "ppo"
    hyperparameters: Hyperparameters = Hyperparameters()
    network_settings: NetworkSettings = NetworkSettings()
    reward_signals: RewardSignals = RewardSignals()
    max_steps: int = Field(default=500_000, ge=1)
    time_horizon: int = Field(default=64, ge=1)
    summary_freq: int = Field(default=50_000, ge=1)
    checkpoint_interval: int = Field(default=500_000, ge=1)
    keep_checkpoints: int = Field(default=5, ge=1)
    even_checkpoints: bool = False
    init_path: str | None = None
    threaded: bool = False
    self_play: Unsupported = None
    behavioral_cloning: Cloning | None = None
    skill: SkillSettings | None = None

    @model_validator(mode="before")
    @classmethod
    def _skills_have_their_own_defaults(cls, data: Any) -> Any:
        if isinstance(data, dict) and data.get("skill") is not None:
            return Tree.of(SKILL_DEFAULTS, "").overlaid(Tree.of(data, "")).plain()
        return data

    @model_validator(mode="after")
    def _spread_even_checkpoints(self) -> Self:
        if self.even_checkpoints:
            self.checkpoint_interval = max(1, self.max_steps // self.keep_checkpoints)
        return self
