"""A run's folder, `results/<run-id>/`, and who may write to it."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from filelock import FileLock, Timeout

from animation.errors import InputError
from animation.files.atomic import PARTIAL_SUFFIX, write_atomically
from animation.files.plain_json import from_json, to_json
from animation.files.text import read_text
from trainer.config.choices import read_earlier_run
from trainer.config.loading import config_as_yaml
from trainer.config.settings import CONFIGURATION_FILE, RunConfig
from trainer.runs.checkpoints import CheckpointStore
from trainer.runs.curves import EVENTS_PREFIX

SUMMARY_FILE = "summary.json"
SUMMARY_VERSION = 1
CHARACTER_FILE = "character.json"
SKIN_FILE = "skin.safetensors"
REPORT_FILE = "report.html"
_LOCK_FILE, _PARTIAL_FILES = ".lock", f".*{PARTIAL_SUFFIX}"
# Long enough to outlast another command's look at the lock.
_LOCK_PATIENCE_S = 0.1


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @property
    def configuration_path(self) -> Path:
        return self.path / CONFIGURATION_FILE

    def brain_path(self, behavior: str) -> Path:
        return self.path / f"{behavior}.onnx"

    def latest_brain_path(self, behavior: str) -> Path:
        """A scene's run keeps this beside its best, since a scene's rewards may be edited."""
        return self.behavior_dir(behavior) / f"{behavior}-latest.onnx"

    def behavior_dir(self, behavior: str) -> Path:
        """Holds the behaviour's checkpoints and TensorBoard events."""
        return self.path / behavior

    def write_summary(self, summary: dict[str, Any]) -> None:
        """A number that is not finite is written as null."""
        text = to_json({"format_version": SUMMARY_VERSION, **summary})
        write_atomically(self.path / SUMMARY_FILE, f"{text}\n".encode())

    def read_summary(self) -> dict[str, Any] | None:
        """None if the run has not written one yet."""
        file = self.path / SUMMARY_FILE
        if not file.exists():
            return None
        try:
            summary = from_json(read_text(file))
            is_newer = summary["format_version"] > SUMMARY_VERSION
        except (InputError, ValueError, KeyError, TypeError):
            raise InputError(f"{file} is damaged. Delete it; --resume writes it again.") from None
        if is_newer:
            raise InputError(f"{file} comes from a newer Footwork. Upgrade Footwork.")
        return summary


def check_run(config: RunConfig) -> None:
    """Refuses what `open_run` would refuse, and changes nothing."""
    path = config.checkpoint_settings.run_path
    if (path / _LOCK_FILE).exists():
        with _locked(path):
            pass
    _check_start(config)


class Reservation(contextlib.AbstractContextManager["Reservation"]):
    """Keeps other runs out of a folder that exists, so that what is read from it stays true.

    Nothing is created or cleared before `hold` or `open`, so bad input costs no earlier run.
    """

    def __init__(self, config: RunConfig) -> None:
        self._config, self._run = config, RunFolder(config.checkpoint_settings.run_path)
        self._lock, self._is_held = contextlib.ExitStack(), False

    def __enter__(self) -> Self:
        check_run(self._config)
        if self._run.path.is_dir():
            self.hold()
        return self

    def __exit__(self, *exception: object) -> None:
        self._lock.close()

    def hold(self) -> None:
        """Creates the folder if need be."""
        if not self._is_held:
            self._run.path.mkdir(parents=True, exist_ok=True)
            with contextlib.ExitStack() as lock:
                lock.enter_context(_locked(self._run.path))
                _check_start(self._config)  # another run may have come and gone since
                self._lock, self._is_held = lock.pop_all(), True

    def open(self) -> RunFolder:
        """Creates, resumes or clears the run."""
        config, run = self._config, self._run
        self.hold()
        if config.checkpoint_settings.force:
            _clear(run, config)
        folders = [run.path, *map(run.behavior_dir, config.behaviors)]
        for abandoned in (file for each in folders for file in each.glob(_PARTIAL_FILES)):
            abandoned.unlink()
        # First, so that whatever looks like a run also remembers its command line.
        write_atomically(run.configuration_path, config_as_yaml(config).encode())
        for folder in folders:
            folder.mkdir(exist_ok=True)
        return run


@contextlib.contextmanager
def open_run(config: RunConfig) -> Iterator[RunFolder]:
    """Creates, resumes or clears the run's folder, and keeps other runs out of it meanwhile."""
    with Reservation(config) as reservation:
        yield reservation.open()


def _check_start(config: RunConfig) -> None:
    settings = config.checkpoint_settings
    path = settings.run_path
    if blocker := next((place for place in (path, *path.parents) if place.is_file()), None):
        raise InputError(
            f"{blocker} is a file, where the run needs a folder. "
            "Choose another --run-id or --results-dir."
        )
    # A run that was killed before it had written its config has not begun.
    in_use = path.is_dir() and any(
        entry.name != _LOCK_FILE and not entry.match(_PARTIAL_FILES) for entry in path.iterdir()
    )
    if settings.resume and not in_use:
        runs = sorted(file.parent.name for file in path.parent.glob(f"*/{CONFIGURATION_FILE}"))
        others = f" Runs there: {', '.join(runs)}." if runs else ""
        raise InputError(
            f"There is no run '{settings.run_id}' to resume in {path.parent}. "
            f"Check --run-id, or leave out --resume to start it.{others}"
        )
    if in_use and not (settings.resume or settings.force):
        raise InputError(
            f"The run '{settings.run_id}' already exists in {path.parent}. Add --resume to carry "
            "it on, add --force to overwrite it, or choose another --run-id."
        )


@contextlib.contextmanager
def _locked(path: Path) -> Iterator[None]:
    # The operating system holds the lock, and so lets go of it when its process dies.
    lock = FileLock(path / _LOCK_FILE)
    try:
        lock.acquire(timeout=_LOCK_PATIENCE_S)
    except Timeout:
        raise InputError(
            f"The run in {path} is training right now. Stop it first, or choose another --run-id."
        ) from None
    try:
        yield
    finally:
        lock.release()


def _clear(run: RunFolder, config: RunConfig) -> None:
    """Removes what Footwork wrote, and leaves whatever else people keep in the folder."""
    behaviors = set(config.behaviors)
    with contextlib.suppress(InputError):
        # Only names that are folders here: a stored name must not lead outside.
        folders = {entry.name for entry in run.path.iterdir() if entry.is_dir()}
        behaviors |= folders & set(read_earlier_run(run.path).behaviors)
    files = [run.path / name for name in (SUMMARY_FILE, CHARACTER_FILE, SKIN_FILE, REPORT_FILE)]
    for behavior in behaviors:
        folder = run.behavior_dir(behavior)
        files += [run.brain_path(behavior), *folder.glob(f"{EVENTS_PREFIX}*")]
        files += [run.latest_brain_path(behavior), *CheckpointStore(folder, behavior).files()]
    for file in files:
        file.unlink(missing_ok=True)
    for behavior in behaviors:
        with contextlib.suppress(OSError):
            run.behavior_dir(behavior).rmdir()
