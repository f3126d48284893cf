"""A whole sweep: check every setting, train and score what is missing, and write the results."""

import contextlib
import time
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from animation.errors import InputError
from animation.files.atomic import write_atomically
from env_bridge.cores import share_out
from trainer.cluster.connection import connected
from trainer.cluster.gathering import check_spreadable
from trainer.cluster.remote import Cluster
from trainer.cluster.request import Workers
from trainer.config.settings import RunConfig
from trainer.runs.folder import RunFolder, open_run
from trainer.runs.interrupts import Interrupts
from trainer.sweeping import planning, tables
from trainer.sweeping.grid import Grid, read_varied
from trainer.sweeping.ledger import LEDGER_FILE, Cell, Ledger, Scoring
from trainer.sweeping.nodes import RemoteCell
from trainer.sweeping.plot import plot_svg
from trainer.sweeping.processes import CellProcess
from trainer.sweeping.worker import Job
from trainer.training.exams import in_words

FILES = {"markdown": "sweep.md", "csv": "sweep.csv", "plot": "sweep.svg", "ledger": LEDGER_FILE}
_LOCK_FILE, _LEASE_FILE = ".lock", ".training"
_POLL_S = 0.05


def run_sweep(
    recipe: Path,
    *assignments: str,
    vary: Sequence[str] = (),
    seeds: int = 3,
    minutes: float | None = None,
    jobs: int = 1,
    episodes: int = 100,
    seconds: float | None = None,
    push_newtons: float = 0.0,
    force: bool = False,
    reports: bool = True,
    workers: Workers | None = None,
    **flags: Any,
) -> dict[str, Any]:
    """Returns what `footwork sweep --json` prints, also when runs failed or it was stopped.

    `assignments` and `flags` are as `load_config` takes them, and `vary` as `--vary` does.
    """
    if workers and jobs != 1:
        raise InputError("With --workers or --ray-address, each worker is a job. Leave out --jobs.")
    grid = Grid(recipe, assignments, flags, read_varied(vary))
    wanted = planning.wanted_runs(grid, seeds)
    if workers:
        for run in wanted:
            check_spreadable(run.config)
    folder = wanted[0].config.checkpoint_settings.run_path
    scoring = Scoring(episodes=episodes, seconds=seconds, push_newtons=push_newtons)
    planning.earlier_ledger(folder, force)  # refuses a folder that is not ours, before any lock
    with _locked(folder):
        ledger = planning.plan(
            grid, wanted, minutes, planning.earlier_ledger(folder, force), folder
        )
        to_do = [
            (cell, run)
            for cell, run in zip(ledger.cells, wanted, strict=True)
            if not planning.is_finished(cell, ledger, folder, scoring)
        ]
        planning.check_files((run for _, run in to_do), _say)
        for cell, _ in to_do:
            cell.scorecard = cell.error = None
            cell.state = "started" if cell.has_begun else "waiting"
        with _places(jobs, workers, len(to_do)) as (cluster, shares):
            sweep = _Sweep(folder, ledger, scoring, reports, cluster)
            sweep.run([(cell, run.config) for cell, run in to_do], shares)
    return sweep.result()


@contextlib.contextmanager
def _places(
    jobs: int, workers: Workers | None, runs: int
) -> Iterator[tuple[Cluster | None, Sequence[Sequence[int]]]]:
    """The cluster, if any, and the cores of each run that trains at one time."""
    if not (workers and runs):
        yield None, share_out(jobs)
        return
    with connected(replace(workers, count=workers.count and min(workers.count, runs))) as cluster:
        if not cluster.free_cores:
            _say("The cluster has no free core just now, so the runs wait for one.")
        count = min(workers.count or max(1, cluster.free_cores), runs)
        yield cluster, [range(cluster.threads)] * count


class _Sweep:
    def __init__(
        self, folder: Path, ledger: Ledger, scoring: Scoring, reports: bool, cluster: Cluster | None
    ) -> None:
        self._cluster = cluster
        self._folder, self._ledger, self._scoring = folder, ledger, scoring
        self._lease, self._reports = folder / _LEASE_FILE, reports

    def run(self, to_do: list[tuple[Cell, RunConfig]], shares: Sequence[Sequence[int]]) -> None:
        waiting, free = deque(to_do), list(shares)
        running: list[tuple[Cell, CellProcess | RemoteCell]] = []
        cores = "1 core" if len(free[0]) == 1 else f"{len(free[0])} cores"
        how = f", {len(free)} at a time on {cores} each" if to_do else ""
        _say(f"{self._folder}: {len(to_do)} of {len(self._ledger.cells)} runs to do{how}.")
        self._write()
        self._lease.touch()
        try:
            with Interrupts() as interrupts:
                while running or (waiting and not interrupts.requested):
                    while waiting and free and not interrupts.requested:
                        cell, config = waiting.popleft()
                        try:
                            running.append((cell, self._start(cell, config, free[0])))
                            free.pop(0)
                        except InputError as error:
                            self._finish(cell, {"error": str(error)})
                    time.sleep(_POLL_S)
                    if interrupts.requested and self._lease.exists():
                        _say("Saving, then stopping. Ctrl+C again stops at once.")
                        self._lease.unlink()
                    for cell, process in list(running):
                        if (outcome := process.outcome()) is None:
                            continue
                        running.remove((cell, process))
                        process.close()
                        free.append(process.cores)
                        if "scorecard" in outcome or not interrupts.requested:
                            self._finish(cell, outcome)
        finally:
            for _, process in running:
                process.close()
            self._lease.unlink(missing_ok=True)

    def result(self) -> dict[str, Any]:
        cells, rows = self._ledger.cells, tables.rows_of(self._ledger.cells)

        def described(cell: Cell) -> dict[str, Any]:
            run = RunFolder(self._folder / cell.name)
            brain = run.brain_path(self._ledger.behavior) if cell.state == "done" else None
            return {"run": run.path, "brain": brain, **cell.model_dump(exclude={"config"})}

        return {
            "format_version": self._ledger.format_version,
            "folder": self._folder,
            "files": {kind: self._folder / name for kind, name in FILES.items()},
            "failed": sum(cell.state == "failed" for cell in cells),
            "unfinished": sum(cell.state in ("waiting", "started") for cell in cells),
            "rows": rows,
            "notes": tables.notes_on(cells, self._scoring),
            "cells": [described(cell) for cell in cells],
        }

    def _start(
        self, cell: Cell, config: RunConfig, cores: Sequence[int]
    ) -> CellProcess | RemoteCell:
        start, ledger = config.checkpoint_settings, self._ledger
        start.results_dir, start.run_id = str(self._folder), cell.name
        if not cell.has_begun or not start.run_path.is_dir():
            # Cleared before the ledger owns it, so that no kill can leave an older run to resume.
            with open_run(config):
                pass
        start.force, start.resume, cell.state = False, True, "started"
        if trains := planning.needs_training(cell, ledger, self._folder):
            cell.summary, cell.cores, cell.minutes = None, len(cores), ledger.minutes
        ledger.save(self._folder)
        _say(f"{'Training' if trains else 'Scoring'} {cell.name}")
        job = Job(config, ledger.minutes, trains, self._scoring, self._reports)
        if self._cluster:
            return RemoteCell(job, self._cluster, self._lease)
        return CellProcess(job, cores, self._lease)

    def _finish(self, cell: Cell, outcome: dict[str, Any]) -> None:
        if "scorecard" in outcome:
            cell.state, cell.scoring = "done", self._scoring
            cell.summary, cell.scorecard = outcome["summary"], outcome["scorecard"]
            news = in_words(outcome["scorecard"])
        else:
            cell.state, cell.error = "failed", outcome.get("error", "It was stopped from outside.")
            news = f"failed. {cell.error}"
        ended = sum(each.state in ("done", "failed") for each in self._ledger.cells)
        _say(f"[{ended}/{len(self._ledger.cells)}] {cell.name}: {news}")
        self._write()

    def _write(self) -> None:
        folder, ledger = self._folder, self._ledger
        ledger.save(folder)
        rows = tables.rows_of(ledger.cells)
        for kind, content in (
            ("markdown", tables.as_markdown(rows, tables.notes_on(ledger.cells, self._scoring))),
            ("csv", tables.as_csv(rows)),
            ("plot", plot_svg(folder, ledger)),
        ):
            try:
                write_atomically(folder / FILES[kind], content.encode(errors="replace"))
            except PermissionError:  # a spreadsheet holds its file, which must not end the sweep
                _say(f"{FILES[kind]} is out of date. Close it, and give the same command again.")


@contextlib.contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """A folder that was made only for the lock goes again, so bad input leaves nothing behind."""
    is_new, lock = not folder.exists(), FileLock(folder / _LOCK_FILE)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise InputError(
            f"The sweep in {folder} is running right now. Stop it, or choose another --run-id."
        ) from None
    try:
        yield
    finally:
        lock.release()
        if is_new and not (folder / LEDGER_FILE).exists():
            with contextlib.suppress(OSError):
                (folder / _LOCK_FILE).unlink(missing_ok=True)
                folder.rmdir()


def _say(text: str) -> None:
    print(text, flush=True)
