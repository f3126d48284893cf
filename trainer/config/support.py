"""Valid ML-Agents settings that Footwork cannot honour. They are named, never ignored."""

from collections.abc import Iterable, Iterator

from animation.errors import InputError
from animation.files.tree import Key, Tree
from animation.files.validation import refuse
from env_bridge.editor.protocol import EDITORS
from env_bridge.engines import ENGINE_NAMES
from trainer.config.behavior import BehaviorSettings
from trainer.config.settings import RunConfig

Problem = tuple[Key, str]
STOCK_HINT = "Or keep the file as it is, and add --stock to train with the real ML-Agents."


class UnsupportedError(InputError):
    """The config asks for what only the real ML-Agents does."""


def refuse_for_stock(tree: Tree, problems: Iterable[Problem]) -> None:
    try:
        refuse(tree, list(problems))
    except InputError as error:
        raise UnsupportedError(f"{error}\n{STOCK_HINT}") from None


def stock_trainers(tree: Tree) -> Iterator[Problem]:
    """Asked before validation, which would only complain of another trainer's hyperparameters."""
    behaviors = tree.find(("behaviors",))
    for name in behaviors.children if behaviors else ():
        key: Key = ("behaviors", name, "trainer_type")
        if (trainer := tree.plain_at(key)) in ("sac", "poca"):
            yield key, f"Footwork does not support {trainer}. Use ppo."


def unknown_engines(tree: Tree) -> Iterator[Problem]:
    behaviors = tree.find(("behaviors",))
    for name in behaviors.children if behaviors else ():
        key: Key = ("behaviors", name, "skill", "engine")
        if isinstance(engine := tree.plain_at(key), str) and engine not in ENGINE_NAMES:
            names = " or ".join(ENGINE_NAMES)
            yield key, f"Footwork does not support the engine '{engine}'. Use {names}."


def stock_settings(config: RunConfig) -> Iterator[Problem]:
    yield from _those_in_use(
        (),
        (
            "checkpoint_settings.inference",
            config.checkpoint_settings.inference,
            "--inference",
            "Run a brain with 'footwork eval'.",
        ),
        (
            "torch_settings.device",
            config.torch_settings.device not in (None, "cpu"),
            f"the torch device '{config.torch_settings.device}'",
            "Use cpu.",
        ),
    )
    for name, behavior in config.behaviors.items():
        yield from _unsupported_in_behavior(("behaviors", name), behavior)


def unsupported_by_either(config: RunConfig) -> Iterator[Problem]:
    if config.has_skill:
        yield from _unsupported_with_a_skill(config)
    for name in [name for name, behavior in config.behaviors.items() if behavior.skill][1:]:
        yield (
            ("behaviors", name),
            "Footwork does not support two skills in a run. Give each a file.",
        )


def _unsupported_with_a_skill(config: RunConfig) -> Iterator[Problem]:
    environment = config.env_settings
    embedded = all(b.skill.engine not in EDITORS for b in config.behaviors.values() if b.skill)
    player = (
        "built players (--env) beside an embedded engine",
        "Add --engine unity or --engine unreal, or remove it.",
    )
    yield from _those_in_use(
        (),
        ("env_settings.env_path", embedded and environment.env_path, *player),
        ("env_settings.env_args", embedded and environment.env_args, *player),
        (
            "env_settings.num_envs",
            environment.num_envs > 1,
            "several players (--num-envs) for a skill",
            "Remove it: one engine steps all the characters.",
        ),
        (
            "environment_parameters",
            config.environment_parameters,
            "environment parameters and curricula for a skill",
            "Remove the block.",
        ),
    )
    for name, behavior in config.behaviors.items():
        if behavior.skill is None:
            yield (
                ("behaviors", name),
                "has no 'skill:' block, and Footwork does not support a skill and an ML-Agents "
                "scene in one run. Give each a file.",
            )


def _unsupported_in_behavior(key: Key, behavior: BehaviorSettings) -> Iterator[Problem]:
    signals, network = behavior.reward_signals, behavior.network_settings
    remove = "Remove it."
    yield from _those_in_use(
        key,
        ("self_play", behavior.self_play is not None, "self-play", remove),
        (
            "behavioral_cloning",
            behavior.skill and behavior.behavioral_cloning,
            "cloning from .demo files for a skill",
            "Use skill.pretrain.",
        ),
        ("reward_signals.curiosity", signals.curiosity is not None, "curiosity", remove),
        ("reward_signals.gail", signals.gail is not None, "GAIL", remove),
        ("reward_signals.rnd", signals.rnd is not None, "RND", remove),
        ("network_settings.memory", network.memory is not None, "recurrent memory", remove),
        ("network_settings.deterministic", network.deterministic, "training without noise", remove),
        (
            "hyperparameters.shared_critic",
            behavior.hyperparameters.shared_critic,
            "a shared critic",
            remove,
        ),
    )


def _those_in_use(block: Key, *features: tuple[str, object, str, str]) -> Iterator[Problem]:
    for key, in_use, feature, way_out in features:
        if in_use:
            yield (*block, *key.split(".")), f"Footwork does not support {feature}. {way_out}"
