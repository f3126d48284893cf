"""sweep.json: which runs a sweep has, and how each came out."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from animation.errors import InputError
from animation.files.atomic import write_atomically
from animation.files.plain_json import from_json, to_json
from animation.files.text import read_text
from trainer.config.settings import FileName
from trainer.sweeping.grid import Facts, Setting, brief
from trainer.sweeping.scoring import Scoring

LEDGER_FILE = "sweep.json"
FORMAT_VERSION = 1
_LONGEST_NAME = 60  # Windows limits a whole path to 260 letters


class Cell(BaseModel):
    """One setting on one seed: an ordinary run, in the folder `name`."""

    name: FileName
    setting: Setting
    seed: int
    state: Literal["waiting", "started", "done", "failed"] = "waiting"
    error: str | None = None
    cores: int | None = None
    minutes: float | None = None  # what it was last given
    scoring: Scoring | None = None
    summary: dict[str, Any] | None = None
    scorecard: dict[str, Any] | None = None
    config: Facts

    @property
    def has_begun(self) -> bool:
        """If not, whatever its folder holds is not its own."""
        return self.cores is not None


class Ledger(BaseModel):
    format_version: int = FORMAT_VERSION
    behavior: FileName
    minutes: float | None
    base: Facts
    cells: list[Cell] = []
    set_aside: list[Cell] = []  # of an earlier grid, kept for when they are asked for again

    def save(self, folder: Path) -> None:
        write_atomically(folder / LEDGER_FILE, f"{to_json(self.model_dump())}\n".encode())


def read_ledger(folder: Path) -> Ledger:
    file = folder / LEDGER_FILE
    text = read_text(file)
    try:
        data = from_json(text)
        if data["format_version"] > FORMAT_VERSION:
            raise InputError(f"{file} comes from a newer Footwork. Upgrade Footwork.")
        return Ledger.model_validate(data)
    except (ValidationError, ValueError, KeyError, TypeError):
        raise InputError(
            f"{file} is damaged. Choose another --run-id, or add --force to train it all afresh."
        ) from None


def name_for(setting: Setting, seed: int, taken: Iterable[str]) -> str:
    """A folder's name that reads well, and is unique even where letter case does not count."""
    words = "_".join(f"{key}-{brief(value)}" for key, value in setting.items())
    stem = re.sub(r"[^A-Za-z0-9_.]+", "-", words)[:_LONGEST_NAME].replace("-_", "_").strip("-_.")
    used = {name.lower() for name in taken}
    name, copy = f"{stem}_seed-{seed}".lstrip("_"), 1
    while name.lower() in used:
        copy += 1
        name = f"{stem}_{copy}_seed-{seed}".lstrip("_")
    return name
