"""Keeps a copy of a run's folder on another machine up to date."""

import contextlib
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath

from animation.files.atomic import write_atomically
from trainer.config.settings import CONFIGURATION_FILE
from trainer.runs.curves import EVENTS_PREFIX


@dataclass(frozen=True)
class Changes:
    """Files by their paths within the folder, in the order in which they were written."""

    written: dict[str, bytes] = field(default_factory=dict)
    deleted: list[str] = field(default_factory=list)

    def apply_to(self, folder: Path) -> None:
        for name in (*self.written, *self.deleted):
            if PureWindowsPath(name).anchor or ".." in PureWindowsPath(name).parts:
                raise ValueError(f"'{name}' is outside the run's folder")
        for name, content in self.written.items():
            write_atomically(folder / name, content)
        for name in self.deleted:
            (folder / name).unlink(missing_ok=True)


class Watch:
    """Each side keeps its own locks, unfinished files and configuration, which names its paths."""

    def __init__(self, folder: Path, behavior: str) -> None:
        self._folder, self._behavior = folder, behavior
        self._seen: dict[str, tuple[int, ...]] = {}

    def changes(self) -> Changes:
        """Since the last call. The run may be writing meanwhile."""
        while True:
            with contextlib.suppress(FileNotFoundError):  # a checkpoint gave way to a newer one
                return self._changes()

    def _changes(self) -> Changes:
        found: dict[str, tuple[int, ...]] = {}
        for file in (*self._folder.glob("*"), *(self._folder / self._behavior).glob("*")):
            is_shared = not file.name.startswith(".") and file.name != CONFIGURATION_FILE
            if is_shared and file.is_file():
                status = file.stat()
                name = file.relative_to(self._folder).as_posix()
                found[name] = status.st_mtime_ns, status.st_size, status.st_ino
        changed = [name for name, stamp in found.items() if self._seen.get(name) != stamp]
        # Curves go first whenever they were written, so that no checkpoint is ahead of them.
        changed.sort(key=lambda name: (EVENTS_PREFIX not in name, found[name]))
        written = {name: (self._folder / name).read_bytes() for name in changed}
        deleted, self._seen = sorted(self._seen.keys() - found.keys()), found
        return Changes(written, deleted)
