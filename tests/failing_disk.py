"""A folder whose disk fills up, or turns read-only, on cue."""

import errno
import os
from pathlib import Path


class FailingDisk:
    """While `error` is set, nothing in `folder` can be written. A full disk takes `room` bytes."""

    def __init__(self, monkeypatch, folder):
        self.error, self.room, open_file = None, 7, Path.open

        def opened(path, mode="r", *given, **named):
            if not self.error or mode in ("r", "rb") or not path.is_relative_to(folder):
                return open_file(path, mode, *given, **named)
            if self.error != errno.ENOSPC:
                raise OSError(self.error, os.strerror(self.error), str(path))
            return _FullFile(open_file(path, mode, *given, **named), self)

        monkeypatch.setattr(Path, "open", opened)


class _FullFile:
    def __init__(self, file, disk):
        self._file, self._disk = file, disk

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self._file.close()

    def write(self, content):
        """As the system does it: a short write, which a buffered file follows with another."""
        taken = self._file.write(content[: self._disk.room])
        self._disk.room -= taken
        if taken < len(content) and (not taken or hasattr(self._file, "raw")):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return taken
