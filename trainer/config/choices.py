"""What a run remembers of its command line, so that `--resume` alone carries on the same run."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, field_validator

from animation.errors import InputError
from animation.files.tree import Tree
from animation.files.validation import load_model
from trainer.config.assignments import Override
from trainer.config.settings import CONFIGURATION_FILE, Choice, FileName, RunConfig

SEED = ("env_settings", "seed")
_RESUMED = " (from the run being resumed)"
_START = ("checkpoint_settings", "initialize_from")


class EarlierRun(BaseModel):
    """The little that is needed of a stored config, so that the rest cannot get in the way."""

    format_version: Literal[1] = 1
    behaviors: dict[FileName, Any] = {}
    choices: list[Choice] = []

    @field_validator("choices")
    @classmethod
    def _only_decide_what_is_learned(cls, choices: list[Choice]) -> list[Choice]:
        """Or a run from elsewhere could name a program to launch, or a folder to write to."""
        for choice in choices:
            if not _decides_what_is_learned(choice.key):
                raise ValueError(f"no run remembers '{'.'.join(choice.key)}'. Remove that entry")
        return choices


def read_earlier_run(run_path: Path) -> EarlierRun:
    file = run_path / CONFIGURATION_FILE
    if not file.is_file():
        return EarlierRun()
    try:
        return load_model(file, EarlierRun)
    except InputError as error:
        raise InputError(
            f"{error}\nOr delete {file}, and resume with the flags that the run was started with."
        ) from None


def carried_over(earlier: EarlierRun, file: Tree, given: Sequence[Override]) -> list[Override]:
    """The earlier choices, less those given again and those whose key the file has changed."""
    given_keys = {override.key for override in given}
    return [
        Override(choice.key, Tree.of(choice.value, choice.source + _RESUMED))
        for choice in earlier.choices
        if choice.key not in given_keys
        and file.plain_at(choice.key) in (choice.in_file, choice.value)
    ]


def worth_remembering(overrides: Sequence[Override], file: Tree, config: RunConfig) -> list[Choice]:
    """Those that decide what is learned, as against where and how the command runs."""
    # Values as checked, since YAML alone takes a name such as 07_01 for a number.
    checked = Tree.of(config.model_dump(mode="json"), "")
    return [
        Choice(
            source=value.origin.removesuffix(_RESUMED),
            key=key,
            value=(value if isinstance(value.value, dict) else checked.find(key) or value).plain(),
            in_file=file.plain_at(key),
        )
        for key, value in overrides
        if _decides_what_is_learned(key)
    ]


def _decides_what_is_learned(key: tuple[str, ...]) -> bool:
    return key in (SEED, _START) or (len(key) > 1 and key[0] in ("behaviors", "default_settings"))
