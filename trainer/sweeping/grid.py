"""From `--vary` to the checked config of every setting."""

import hashlib
import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from animation.errors import InputError
from env_bridge.editor.protocol import EDITORS
from trainer.config.flags import spelled
from trainer.config.loading import load_config, merged_tree
from trainer.config.overrides import read_overrides
from trainer.config.settings import RunConfig
from trainer.runs.locating import find_brain

Setting = dict[str, str]  # the varied keys and their values, as typed
Facts = dict[str, Any]  # what decides the learning, by dotted key

MOST_RUNS = 1000
_SPELLINGS = {"clip": "motions"}
_UNWATCHED = ("env_settings.no_view=true", "env_settings.attach=false")
_FILE_KEYS = {"motions", "file", "character", "init_path", "initialize_from"}


@dataclass(frozen=True)
class Grid:
    recipe: Path
    assignments: Sequence[str]
    flags: Mapping[str, Any]
    varied: dict[str, list[str]]

    def settings(self) -> list[Setting]:
        """Every combination, with the last key changing fastest."""
        combinations = itertools.product(*self.varied.values())
        return [dict(zip(self.varied, values, strict=True)) for values in combinations]

    def config(self, setting: Setting, seed: int) -> RunConfig:
        """Its run's folder is still the sweep's own."""
        varied = [_assignment(key, value) for key, value in setting.items()]
        flags = {**self.flags, "seed": seed, "force": True}  # so that no earlier run is read
        try:
            config = load_config(self.recipe, *self.assignments, *varied, *_UNWATCHED, **flags)
        except InputError as error:
            raise self._as_typed(error) from None
        if not config.has_skill:
            raise InputError(
                f"{self.recipe} is for an ML-Agents scene, which only that scene can score. "
                "Sweep a recipe with a 'skill:' block, such as configs/imitate.yaml."
            )
        (behavior,) = config.behaviors.values()
        if behavior.skill and behavior.skill.engine in EDITORS:
            raise InputError(
                f"A sweep cannot wait for Play in {behavior.skill.engine}. Use --engine mujoco."
            )
        # A run's id means one beside the sweep, not one of its own runs.
        start = config.checkpoint_settings
        results_dir = Path(start.results_dir)
        if behavior.init_path:
            behavior.init_path = str(find_brain(behavior.init_path, results_dir).resolve())
        if start.initialize_from:
            start.initialize_from = str(find_brain(start.initialize_from, results_dir).resolve())
        return config

    def base(self) -> Facts:
        """The recipe and the flags, without what is varied."""
        tree = merged_tree(self.recipe, *self.assignments, **self.flags)
        (behavior,) = tree.plain_at(("behaviors",)).values()
        start = tree.plain_at(("checkpoint_settings", "initialize_from"))
        return dict(_flat({**behavior, "initialize_from": start}))

    def varied_keys(self, behavior: str) -> list[str]:
        """In full, as facts name them. Refuses a key that could not take effect."""
        fixed = {
            name: read_overrides([], {name: value}, [behavior])[0].key
            for name, value in self.flags.items()
            if value is not None
        }
        found: dict[tuple[str, ...], str] = {}
        for key, values in self.varied.items():
            full = read_overrides([_assignment(key, values[0])], {}, [behavior])[0].key
            if full[0] != "behaviors":
                raise InputError(
                    f"--vary {key}: only a behaviour's keys can vary, such as strength or "
                    "hyperparameters.learning_rate. For seeds, use --seeds N."
                )
            for name, flag_key in fixed.items():
                if full[: len(flag_key)] == flag_key:
                    raise InputError(f"{spelled(name)} would overrule --vary {key}. Keep one.")
            if found.setdefault(full, key) != key:
                raise InputError(f"--vary {found[full]} and --vary {key} are one key. Keep one.")
        return [".".join(full[2:]) for full in found]

    def _as_typed(self, error: InputError) -> InputError:
        message = str(error)
        for key, values in self.varied.items():
            for value in values:
                message = message.replace(
                    f"--set {_assignment(key, value)}", f"--vary {key}={value}"
                )
        return InputError(message)


def read_varied(words: Sequence[str]) -> dict[str, list[str]]:
    """Each of `words` is KEY=A,B,C. A key that comes again gains values."""
    varied: dict[str, list[str]] = {}
    for word in words:
        key, _, text = (part.strip() for part in word.partition("="))
        values = [value.strip() for value in _split(text)]
        if not (all(key.split(".")) and all(values)):
            raise InputError(
                f"--vary {word}: write it as KEY=A,B,C, such as --vary strength=1,1.5,2. "
                "Put it all in quotes if it has spaces or brackets."
            )
        varied[key] = list(dict.fromkeys([*varied.get(key, []), *values]))
    return varied


def facts_of(config: RunConfig) -> Facts:
    """Only what departs from the defaults, so that a newer Footwork's added keys change nothing."""
    (behavior,) = config.behaviors.values()
    start = config.checkpoint_settings.initialize_from
    chosen = behavior.model_dump(mode="json", exclude_defaults=True)
    return dict(_flat({**chosen, "initialize_from": start}))


def in_words(setting: Setting) -> str:
    return ", ".join(f"{key}={brief(value)}" for key, value in setting.items()) or "the recipe"


def brief(value: str) -> str:
    """A file by its name alone, and any other value as it is."""
    is_block = value[0] in "[{"
    return value if is_block else value.strip("'\"").replace("\\", "/").rpartition("/")[2] or value


def _assignment(key: str, value: str) -> str:
    return f"{_SPELLINGS.get(key, key)}={value}"


def _split(text: str) -> Iterator[str]:
    """At the commas that are in no brackets or quotes."""
    start, depth, quote, before = 0, 0, "", ","
    for index, letter in enumerate(text):
        if quote:
            quote = "" if letter == quote else quote
        elif letter in "'\"" and before in (",", "[", "{", ":", letter):  # not in bob's.bvh
            quote = letter
        elif letter in "[{]}":
            depth += 1 if letter in "[{" else -1
        elif letter == "," and depth <= 0:
            yield text[start:index]
            start = index + 1
        before = before if letter.isspace() else letter
    yield text[start:]


def _flat(block: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in block.items():
        if isinstance(value, dict) and value:
            yield from _flat(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", _by_content(name, value)


def _by_content(name: str, value: Any) -> Any:
    """A file counts by what it holds, so that moving it changes nothing and editing it does."""
    if isinstance(value, list):
        return [_by_content(name, item) for item in value]
    if isinstance(value, dict):
        return {key: _by_content(key, item) for key, item in value.items()}
    is_path = name in _FILE_KEYS and isinstance(value, str) and Path(value).is_absolute()
    if is_path and Path(value).is_file():
        with Path(value).open("rb") as file:
            checksum = hashlib.file_digest(file, "sha256").hexdigest()[:12]
        return f"{Path(value).name} (checksum {checksum})"
    return value
