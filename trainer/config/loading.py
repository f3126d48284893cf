"""A config file and the command line, into a checked `RunConfig`."""

import io
import secrets
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from animation.errors import InputError
from animation.files.parsing import read_tree
from animation.files.tree import Tree
from animation.files.validation import refuse, validate
from trainer.config import choices, support
from trainer.config.overrides import Override, apply_overrides, read_overrides, with_files_resolved
from trainer.config.settings import RANDOM_SEED, CheckpointSettings, RunConfig

_RANDOM_SEEDS = 10_000
_CHECKPOINTS = "checkpoint_settings"


def load_config(path: Path, *assignments: str, **flags: Any) -> RunConfig:
    """`assignments` are as `--set` takes them, and `flags` are named as in `flags.FLAGS`.

    For example: `load_config(path, "max_steps=1e5", clip=["run.bvh"], run_id="run", resume=True)`.
    """
    file = with_files_resolved(read_tree(path), [path.parent, Path.cwd()])
    behaviors = _behavior_names(file)
    overrides = read_overrides(assignments, flags, behaviors)
    start = _how_to_start(file, overrides)
    if start.resume:
        earlier = choices.read_earlier_run(start.run_path)
        if earlier.behaviors and set(earlier.behaviors) != set(behaviors):
            raise InputError(
                f"{start.run_path} trains {', '.join(earlier.behaviors)}, but {path} describes "
                f"{', '.join(behaviors)}. Resume it with its own config, or use another --run-id."
            )
        overrides = choices.carried_over(earlier, file, overrides) + overrides

    config = _checked(_with_default_settings(apply_overrides(file, overrides)))
    if config.env_settings.seed == RANDOM_SEED:
        seed = config.env_settings.seed = secrets.randbelow(_RANDOM_SEEDS)
        overrides = [override for override in overrides if override.key != choices.SEED]
        overrides.append(Override(choices.SEED, Tree(seed, f"--seed {seed}")))
    config.checkpoint_settings.resume = start.resume
    config.checkpoint_settings.force = start.force
    config.choices = choices.worth_remembering(overrides, file, config)
    return config


def config_as_yaml(config: RunConfig) -> str:
    """Text that `load_config` reads back, and that never resumes or overwrites a run by itself."""
    data = config.model_dump(mode="json", exclude={_CHECKPOINTS: {"resume", "force", "load_model"}})
    yaml = YAML(typ="safe", pure=True)
    yaml.width = 4096
    yaml.default_flow_style = False
    yaml.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    text = io.StringIO()
    yaml.dump(data, text)
    return text.getvalue()


def _behavior_names(file: Tree) -> list[str]:
    behaviors = file.find(("behaviors",))
    if behaviors and isinstance(behaviors.value, dict) and behaviors.value:
        return list(behaviors.value)
    for name in file.children:
        if name != "behaviors" and str(name).lower().startswith("behav"):
            refuse(file, [((name,), "unknown key. Did you mean 'behaviors'?")])
    raise InputError(
        f"{file.origin_of(('behaviors',))}: a config lists its behaviours by name, "
        "indented under 'behaviors:', like this:\n"
        "behaviors:\n  Walker:\n    skill:\n      motions: [walk]"
    )


def _how_to_start(file: Tree, overrides: list[Override]) -> CheckpointSettings:
    """Settles `resume` and `force`: a way of starting that is typed displaces the file's."""
    block = apply_overrides(file, overrides).find((_CHECKPOINTS,))
    alone = Tree({_CHECKPOINTS: block} if block else {}, file.origin)
    start = validate(alone, RunConfig).checkpoint_settings
    ways = {"resume", "load_model", "force", "initialize_from"}
    chosen = {way for way in ways if getattr(start, way)}
    typed = {key[-1] for key, _ in overrides if key[0] == _CHECKPOINTS}
    if typed & chosen - {"initialize_from"}:
        chosen &= typed
    elif "initialize_from" in typed:
        chosen &= {"force"}
    start.resume, start.force = bool(chosen & {"resume", "load_model"}), "force" in chosen
    if start.resume and start.force:
        refuse(alone, [((_CHECKPOINTS, "force"), "would erase the run to be resumed. Choose one.")])
    return start


def _with_default_settings(tree: Tree) -> Tree:
    defaults, behaviors = tree.find(("default_settings",)), tree.find(("behaviors",))
    if defaults and behaviors and isinstance(defaults.value, dict):
        for name, behavior in behaviors.children.items():
            tree = tree.with_value(("behaviors", name), defaults.overlaid(behavior))
    return tree


def _checked(tree: Tree) -> RunConfig:
    refuse(tree, list(support.unsupported_trainers_and_engines(tree)))
    config = validate(tree, RunConfig)
    refuse(tree, list(support.unsupported_settings(config)))
    return config
