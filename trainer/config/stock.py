"""A config as the real ML-Agents takes it: the blocks that only it knows, and none of ours."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from animation.files.tree import Key, Tree
from animation.files.validation import refuse, validate
from trainer.config.behavior import (
    BehaviorSettings,
    Hyperparameters,
    NetworkSettings,
    RewardSignal,
    Schedule,
)
from trainer.config.loading import lessons_without_a_behavior
from trainer.config.section import Section
from trainer.config.settings import FileName, RunConfig
from trainer.config.support import Problem, unsupported_by_either

_DEFAULTS = "default_settings"
_OURS_ALONE = "is Footwork's own, and the real ML-Agents (--stock) does not take it."


class Memory(Section):
    sequence_length: int = Field(default=64, ge=1)
    memory_size: int = Field(default=128, ge=2, multiple_of=2)


class StockNetwork(NetworkSettings):
    memory: Memory | None = None  # type: ignore[assignment]


class StockSignal(RewardSignal):
    network_settings: StockNetwork | None = None


class LearnedSignal(StockSignal):
    """Curiosity or RND."""

    learning_rate: float | None = Field(default=None, gt=0.0, le=1.0)
    encoding_size: int | None = Field(default=None, ge=1)


class Gail(LearnedSignal):
    demo_path: str = Field(min_length=1)
    use_actions: bool = False
    use_vail: bool = False


class StockSignals(Section):
    extrinsic: StockSignal | None = None
    curiosity: LearnedSignal | None = None
    gail: Gail | None = None
    rnd: LearnedSignal | None = None


class SelfPlay(Section):
    save_steps: int = Field(default=20_000, ge=1)
    team_change: int | None = Field(default=None, ge=1)
    swap_steps: int = Field(default=2000, ge=1)
    window: int = Field(default=10, ge=1)
    play_against_latest_model_ratio: float = Field(default=0.5, ge=0.0, le=1.0)
    initial_elo: float = 1200.0


class SacHyperparameters(Section):
    batch_size: int = Field(default=128, ge=1)
    buffer_size: int = Field(default=50_000, ge=1)
    learning_rate: float = Field(default=3e-4, gt=0.0, le=1.0)
    learning_rate_schedule: Schedule = "constant"
    buffer_init_steps: int = Field(default=0, ge=0)
    tau: float = Field(default=0.005, gt=0.0, le=1.0)
    steps_per_update: float = Field(default=1.0, gt=0.0)
    save_replay_buffer: bool = False
    init_entcoef: float = Field(default=1.0, gt=0.0)
    reward_signal_steps_per_update: float | None = Field(default=None, gt=0.0)


class StockBehavior(BehaviorSettings):
    network_settings: StockNetwork = StockNetwork()
    reward_signals: StockSignals = StockSignals()  # type: ignore[assignment]
    self_play: SelfPlay | None = None  # type: ignore[assignment]

    @model_validator(mode="before")
    @classmethod
    def _skills_have_their_own_defaults(cls, data: Any) -> Any:
        """Ours are tuned for our PPO. All that carries over is that the features need scaling."""
        if isinstance(data, dict) and data.get("skill") is not None:
            normalised = Tree.of({"network_settings": {"normalize": True}}, "")
            return normalised.overlaid(Tree.of(data, "")).plain()
        return data

    @model_validator(mode="after")
    def _sequences_fit_in_a_batch(self) -> Self:
        memory, batch_size = self.network_settings.memory, self.hyperparameters.batch_size
        if memory and memory.sequence_length > batch_size:
            raise ValueError(
                f"memory.sequence_length ({memory.sequence_length}) must not exceed "
                f"batch_size ({batch_size})"
            )
        return self


class OnPolicyBehavior(StockBehavior):
    trainer_type: Literal["ppo", "poca"]


class SacBehavior(StockBehavior):
    trainer_type: Literal["sac"]
    hyperparameters: SacHyperparameters = SacHyperparameters()  # type: ignore[assignment]


AnyBehavior = Annotated[OnPolicyBehavior | SacBehavior, Field(discriminator="trainer_type")]


class StockConfig(RunConfig):
    default_settings: AnyBehavior | None = None  # type: ignore[assignment]
    behaviors: dict[FileName, AnyBehavior] = Field(default_factory=dict)  # type: ignore[assignment]


def check_for_stock(tree: Tree) -> tuple[StockConfig, dict[str, Any]]:
    """From `loading.merged_tree`: the checked config, and the data of a file for ML-Agents."""
    listed = tree.find(("behaviors",))
    keys: list[Key] = [("behaviors", name) for name in (listed.children if listed else ())]
    for key in [*keys, *([(_DEFAULTS,)] if tree.plain_at((_DEFAULTS,)) is not None else [])]:
        tree = _as_ml_agents_reads(tree, key)
    config = validate(tree, StockConfig)
    refuse(tree, list(unsupported_by_either(config)))
    refuse(tree, [*lessons_without_a_behavior(config), *_problems(config)])
    skill = {"skill"}
    data = config.model_dump(
        mode="json",
        exclude_unset=True,
        exclude_none=True,
        exclude={
            "format_version": True,
            "choices": True,
            "environment_parameters": True,
            "env_settings": {"attach", "editor_port", "no_view", "view_port"},
            "behaviors": {"__all__": skill},
            _DEFAULTS: skill,
        },
    )
    if "results_dir" in (start := data.get("checkpoint_settings", {})):
        # ML-Agents takes ~ for a folder's name, and must write where Footwork holds the lock.
        start["results_dir"] = str(config.checkpoint_settings.run_path.parent)
    if config.environment_parameters:
        data["environment_parameters"] = tree.plain_at(("environment_parameters",))
    return config, data


def _as_ml_agents_reads(tree: Tree, behavior: Key) -> Tree:
    """To it, `memory:` or `self_play:` with nothing beneath is switched off."""
    for key in ((*behavior, "network_settings", "memory"), (*behavior, "self_play")):
        if (block := tree.find(key)) and block.is_blank:
            tree = tree.with_value(key, Tree(None, block.origin))
    block, key = tree.find(behavior), (*behavior, "trainer_type")
    if block and (block.is_blank or isinstance(block.value, dict)) and not tree.find(key):
        tree = tree.with_value(key, Tree("ppo", block.origin))
    return tree


def _problems(config: StockConfig) -> Iterator[Problem]:
    blocks: dict[Key, StockBehavior] = {
        ("behaviors", name): behavior for name, behavior in config.behaviors.items()
    }
    if config.default_settings and not blocks:
        blocks[_DEFAULTS,] = config.default_settings
    for key, behavior in blocks.items():
        if isinstance(behavior.network_settings.hidden_units, list):
            yield (*key, "network_settings", "hidden_units"), f"a list {_OURS_ALONE} Give a number."
        if isinstance(chosen := behavior.hyperparameters, Hyperparameters):
            key = (*key, "hyperparameters")
            ours = {"target_kl", "settling_share", "advantage_clip", "crowds", "whitening"}
            for name in sorted(ours & chosen.model_fields_set):
                yield (*key, name), f"{_OURS_ALONE} Remove it."
            if chosen.learning_rate_schedule == "adaptive":
                yield (*key, "learning_rate_schedule"), f"adaptive {_OURS_ALONE} Use linear."
            if behavior.trainer_type == "poca" and "shared_critic" in chosen.model_fields_set:
                yield (*key, "shared_critic"), "is for ppo, not for poca. Remove it."
