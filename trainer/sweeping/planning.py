"""Sets the grid that is asked for against what the sweep's folder already holds."""

import json
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from animation.errors import InputError
from trainer.config.settings import CONFIGURATION_FILE, RunConfig
from trainer.runs.folder import RunFolder
from trainer.sweeping.grid import MOST_RUNS, Facts, Grid, Setting, facts_of, in_words
from trainer.sweeping.ledger import LEDGER_FILE, Cell, Ledger, Scoring, name_for, read_ledger
from trainer.tasks.skill import load_skill

_WAY_OUT = "Put that back to carry on, choose another --run-id, or add --force to train afresh."


@dataclass(frozen=True)
class Wanted:
    setting: Setting
    seed: int
    config: RunConfig
    facts: Facts


def wanted_runs(grid: Grid, seeds: int) -> list[Wanted]:
    """Seed by seed, so that a sweep that is stopped early has something on every setting."""
    if (count := seeds * math.prod(map(len, grid.varied.values()))) > MOST_RUNS:
        raise InputError(f"That is {count:,} runs; a sweep takes {MOST_RUNS:,}. Vary less.")
    wanted = []
    for seed in range(1, seeds + 1):
        for setting in grid.settings():
            config = grid.config(setting, seed)
            wanted.append(Wanted(setting, seed, config, facts_of(config)))
    grid.varied_keys(*wanted[0].config.behaviors)
    seen: dict[str, Setting] = {}
    for run in wanted:
        first = seen.setdefault(json.dumps(run.facts, sort_keys=True), run.setting)
        if first != run.setting:
            raise InputError(
                f"'{in_words(first)}' and '{in_words(run.setting)}' come to the same config. "
                "Leave one out, or the flag that overrules them."
            )
    return wanted


def earlier_ledger(folder: Path, afresh: bool) -> Ledger | None:
    if blocker := next((place for place in (folder, *folder.parents) if place.is_file()), None):
        raise InputError(
            f"{blocker} is a file, where the sweep needs a folder. "
            "Choose another --run-id or --results-dir."
        )
    if (folder / CONFIGURATION_FILE).exists():
        raise InputError(f"{folder} is a single run, not a sweep. Choose another --run-id.")
    if afresh or not any(not entry.name.startswith(".") for entry in folder.glob("*")):
        return None
    if not (folder / LEDGER_FILE).exists():
        raise InputError(
            f"{folder} is in use, and has no {LEDGER_FILE}. Choose another --run-id, or add "
            "--force to overwrite the runs in it."
        )
    return read_ledger(folder)


def plan(
    grid: Grid, wanted: list[Wanted], minutes: float | None, earlier: Ledger | None, folder: Path
) -> Ledger:
    """One cell for each of `wanted`. An earlier run is reused if its config and seed are equal."""
    (behavior,) = wanted[0].config.behaviors
    ledger = Ledger(behavior=behavior, minutes=minutes, base=grid.base())
    stored = [*earlier.cells, *earlier.set_aside] if earlier else []
    spare = [cell for cell in stored if cell.has_begun]
    if earlier and spare:
        _refuse(_changes(earlier, ledger, grid.varied_keys(behavior), spare), folder)
    names = [cell.name for cell in spare]
    for run in wanted:
        same_seed = [cell for cell in spare if cell.seed == run.seed]
        cell = next((cell for cell in same_seed if not _differences(cell.config, run.facts)), None)
        if cell:
            spare.remove(cell)
            cell.setting = run.setting
        else:
            for namesake in (cell for cell in same_seed if cell.setting == run.setting):
                _refuse(_differences(namesake.config, run.facts), folder)
            names.append(name_for(run.setting, run.seed, names))
            cell = Cell(name=names[-1], setting=run.setting, seed=run.seed, config=run.facts)
        ledger.cells.append(cell)
    ledger.set_aside = spare
    return ledger


def needs_training(cell: Cell, ledger: Ledger, folder: Path) -> bool:
    has_brain = RunFolder(folder / cell.name).brain_path(ledger.behavior).is_file()
    if not (cell.summary and has_brain):
        return True
    return cell.summary["ended_by"] == "minutes" and cell.minutes != ledger.minutes


def is_finished(cell: Cell, ledger: Ledger, folder: Path, scoring: Scoring) -> bool:
    is_scored = cell.state == "done" and cell.scoring == scoring
    return is_scored and not needs_training(cell, ledger, folder)


def check_files(runs: Iterable[Wanted], say: Callable[[str], None]) -> None:
    """Loads each skill once, so that a bad clip shows now and not an hour into the sweep."""
    loaded, said = [], set()
    for run in runs:
        (behavior,) = run.config.behaviors.values()
        if behavior.skill is None or behavior.skill in loaded:
            continue
        loaded.append(behavior.skill)
        notes: list[str] = []
        try:
            load_skill(behavior.skill, notes.append)
        except InputError as error:
            raise InputError(f"With {in_words(run.setting)}: {error}") from None
        for note in notes:
            if note not in said:
                said.add(note)
                say(note)


def _changes(earlier: Ledger, now: Ledger, varied: list[str], cells: list[Cell]) -> list[str]:
    blocks = tuple(f"{name}." for name in varied)
    before, after = (
        {key: value for key, value in base.items() if not f"{key}.".startswith(blocks)}
        for base in (earlier.base, now.base)
    )
    changes = _differences(before, after)
    if earlier.behavior != now.behavior:
        changes.append(f"the behaviour was {earlier.behavior} and is now {now.behavior}")
    # More time carries the runs on. Less would set short runs beside long ones.
    longest = max(cell.minutes or math.inf for cell in cells)
    if now.minutes and now.minutes < longest:
        was = "not given" if math.isinf(longest) else f"{longest:g}"
        changes.append(f"--minutes was {was} and is now {now.minutes:g}")
    return changes


def _differences(before: Facts, now: Facts) -> list[str]:
    def shown(facts: Facts, key: str) -> str:
        return json.dumps(facts[key], ensure_ascii=False) if key in facts else "the default"

    return [
        f"{key} was {shown(before, key)} and is now {shown(now, key)}"
        for key in before | now
        if (key in before, before.get(key)) != (key in now, now.get(key))
    ]


def _refuse(changes: Sequence[str], folder: Path) -> None:
    if changes:
        listed = "".join(f"\n  {change}" for change in changes)
        raise InputError(
            f"The sweep in {folder} was trained with another config:{listed}\n{_WAY_OUT}"
        )
