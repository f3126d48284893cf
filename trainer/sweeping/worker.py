"""One cell's process: `python -m trainer.sweeping.worker PARENT_PID LEASE_FILE CORE...`.

It takes a `Job` from the sweep on standard input, logs to standard error, and ends with one line
of JSON on standard output. Imports wait until the process keeps to its cores.
"""

import contextlib
import json
import os
import pickle
import signal
import sys
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import psutil

from env_bridge.cores import keep_to, limit_to

if TYPE_CHECKING:
    from trainer.config.settings import RunConfig
    from trainer.sweeping.luggage import Luggage
    from trainer.sweeping.scoring import Scoring

_WATCH_INTERVAL_S = 0.1
_LEAST_MINUTES = 1e-6  # trains nothing, and still exports


@dataclass(frozen=True)
class Job:
    """It holds the config as checked, so editing the recipe does not touch a sweep under way."""

    config: "RunConfig"
    minutes: float | None  # in all, with what the run has already used
    trains: bool
    scoring: "Scoring"
    report: bool = True
    # On a cluster's node, which has none of the config's files, and does not say which cores.
    luggage: "Luggage | None" = None
    threads: int | None = None


def work(job: Job, started_at: float) -> dict[str, Any]:
    """The run's `summary` and `scorecard`, or nothing if it was interrupted."""
    from trainer.evaluation.scoring import score_brain
    from trainer.runs.checkpoints import CheckpointStore
    from trainer.runs.folder import REPORT_FILE, RunFolder
    from trainer.training import loop
    from trainer.training.run import train
    from trainer.training.saving import is_half_cloned

    (name,) = job.config.behaviors
    run, minutes = RunFolder(job.config.checkpoint_settings.run_path), job.minutes
    summary = run.read_summary()
    has_ended = summary and summary["ended_by"] in loop.FINISHED
    has_ended = has_ended and ((run.path / REPORT_FILE).is_file() or not job.report)
    if not (summary and run.brain_path(name).is_file()) or (job.trains and not has_ended):
        saved = CheckpointStore(run.behavior_dir(name), name).latest()
        if saved and minutes and not is_half_cloned(saved):
            minutes = max(minutes - saved.state["record"]["wall_seconds"] / 60.0, _LEAST_MINUTES)
        inputs = run.path.parent.with_name("inputs")
        loaded = job.luggage.unpack(job.config, inputs) if job.luggage else None
        summary = train(
            job.config, minutes, started_at, last_exam=False, report=job.report, loaded=loaded
        )
        if summary["ended_by"] == loop.INTERRUPTED:
            return {}
    scorecard = score_brain(run.brain_path(name), **job.scoring.model_dump())
    return {"summary": run.read_summary(), "scorecard": scorecard}


def watch(parent_pid: int, lease: Path) -> None:
    """Saves and stops once `lease` is deleted, and ends at once if the sweep's process is gone.

    Windows has no signal by which one process could ask another to save.
    """
    with contextlib.suppress(psutil.Error):
        parent = psutil.Process(parent_pid)
        while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
            if not lease.exists():
                signal.raise_signal(signal.SIGTERM)
            time.sleep(_WATCH_INTERVAL_S)
    os._exit(1)


def main(parent_pid: str, lease: str, *cores: str) -> None:
    started_at = time.monotonic()
    if cores:
        keep_to([int(core) for core in cores])
    job = pickle.load(sys.stdin.buffer)
    if job.threads:
        limit_to(job.threads)
    threading.Thread(target=watch, args=[int(parent_pid), Path(lease)], daemon=True).start()

    from animation.errors import InputError
    from animation.files.plain_json import plain

    try:
        with contextlib.redirect_stdout(sys.stderr):
            outcome = work(job, started_at)
    except (InputError, OSError) as error:  # on a full disk, the log could not tell
        outcome = {"error": str(error)}
    print(f"\n{json.dumps(plain(outcome))}")


if __name__ == "__main__":
    main(*sys.argv[1:])
