"""A cell on a cluster: its process runs on a node, and its folder is kept up to date here."""

import contextlib
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

from animation.errors import InputError
from trainer.cluster.remote import Cluster, LostError
from trainer.sweeping.luggage import Luggage
from trainer.sweeping.mirroring import Changes, Watch
from trainer.sweeping.processes import CellProcess
from trainer.sweeping.worker import Job

_NEWS_INTERVAL_S = 1.0
_SILENCE_S = 120.0
_MOST_TRIES = 3


class CellOnNode:
    """The node's side: the same process as at home, in a temporary folder."""

    def __init__(self, job: Job, so_far: Changes) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="footwork-", ignore_cleanup_errors=True)
        start, (behavior,) = job.config.checkpoint_settings, job.config.behaviors
        start.results_dir = str(Path(self._scratch.name, "results"))
        start.run_path.mkdir(parents=True)
        so_far.apply_to(start.run_path)
        self._watch = Watch(start.run_path, behavior)
        self._watch.changes()
        self._lease = Path(self._scratch.name, "lease")
        self._lease.touch()
        self._process = CellProcess(job, (), self._lease)

    def news(self, should_stop: bool) -> tuple[Changes, dict[str, Any] | None]:
        """What has changed in its folder, and its outcome once it has ended."""
        if should_stop:
            self._lease.unlink(missing_ok=True)
        outcome = self._process.outcome()  # first, so that it comes with the last of the files
        changes = self._watch.changes()
        if outcome is not None:
            self._process.close()
            self._scratch.cleanup()
        return changes, outcome


class RemoteCell:
    """As `CellProcess`. If its node is lost, it resumes on another from what has come back."""

    def __init__(self, job: Job, cluster: Cluster, lease: Path) -> None:
        from trainer.runs.folder import open_run  # it imports torch; a node's side need not

        self.cores = range(cluster.threads)
        self._job = replace(job, luggage=Luggage.of(job.config), threads=cluster.threads)
        self._cluster, self._lease, self._tries = cluster, lease, 0
        with contextlib.ExitStack() as lock:
            self._folder = lock.enter_context(open_run(job.config)).path
            self._start()
            self._lock = lock.pop_all()

    def outcome(self) -> dict[str, Any] | None:
        try:
            return self._poll(should_stop=not self._lease.exists())
        except InputError as error:
            return {"error": str(error)}
        except LostError as lost:
            if self._tries >= _MOST_TRIES or not self._lease.exists():
                return {"error": f"Its worker was lost {self._tries} times: {lost}."}
            print(f"The worker of {self._folder.name} is lost: {lost}. Resuming.", flush=True)
            self._remote.end()
            self._start()
            return None

    def close(self) -> None:
        self._remote.end()
        self._lock.close()

    def _start(self) -> None:
        (behavior,) = self._job.config.behaviors
        so_far = Watch(self._folder, behavior).changes()
        self._remote = self._cluster.host(CellOnNode, self._job, so_far)
        self._tries += 1
        self._has_begun, self._is_asked, self._heard_at = False, True, time.monotonic()

    def _poll(self, should_stop: bool) -> dict[str, Any] | None:
        quiet_s = time.monotonic() - self._heard_at
        if not self._is_asked:
            if quiet_s >= _NEWS_INTERVAL_S:
                self._remote.ask("news", should_stop)
                self._is_asked, self._heard_at = True, time.monotonic()
            return None
        if (answer := self._remote.answer()) is None:
            if self._has_begun and quiet_s > _SILENCE_S:
                raise LostError(f"it has not answered for {quiet_s:.0f} s")
            return {} if should_stop and not self._has_begun else None  # it waits for a free core
        changes, outcome = answer if self._has_begun else (Changes(), None)
        self._has_begun, self._is_asked, self._heard_at = True, False, time.monotonic()
        changes.apply_to(self._folder)
        return outcome
