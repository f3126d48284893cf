"""Starts a cell's process, and collects what it leaves."""

import contextlib
import json
import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from trainer.cluster.edition import PACKAGES_ROOT
from trainer.sweeping.worker import Job

LOG_FILE = "train.log"
# -P, or a folder called trainer in the user's project would be imported instead.
COMMAND = [sys.executable, "-P", "-m", "trainer.sweeping.worker"]


class CellProcess:
    def __init__(self, job: Job, cores: Sequence[int], lease: Path) -> None:
        self.cores = cores
        self._log = job.config.checkpoint_settings.run_path / LOG_FILE
        self._output = tempfile.TemporaryFile()  # noqa: SIM115 (`close` does)
        paths = filter(None, (os.environ.get("PYTHONPATH"), str(PACKAGES_ROOT)))
        environment = os.environ | {
            "OMP_NUM_THREADS": "1",
            "PYTHONIOENCODING": "utf-8",
            "PYTHONPATH": os.pathsep.join(paths),
        }
        with self._log.open("ab") as log:
            self._log_start = log.tell()
            self._process = subprocess.Popen(
                [*COMMAND, str(os.getpid()), str(lease), *map(str, cores)],
                stdin=subprocess.PIPE,
                stdout=self._output,
                stderr=log,
                env=environment,
            )
        assert self._process.stdin
        # If it has died already, `outcome` tells.
        with contextlib.suppress(OSError), self._process.stdin as pipe:
            pickle.dump(job, pipe)

    def outcome(self) -> dict[str, Any] | None:
        """None while it runs; then what `worker.work` returned, or an `error`."""
        status = self._process.poll()
        if status is None:
            return None
        self._output.seek(0)
        with contextlib.suppress(ValueError, IndexError):
            if isinstance(outcome := json.loads(self._output.read().splitlines()[-1]), dict):
                return outcome
        log = self._log.read_bytes()[self._log_start :] if self._log.exists() else b""
        text = log.decode(errors="replace").strip()
        if status > 0 and "Traceback" in text:
            return {"error": text.splitlines()[-1]}
        return {"error": f"Its process was killed or crashed, with status {status}."}

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        self._output.close()
