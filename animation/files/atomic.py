"""Writes that leave either the old file or the new one, never a part of either."""

import contextlib
import os
import time
import uuid
from collections.abc import Iterator
from pathlib import Path

PARTIAL_SUFFIX = ".partial"
_REPLACE_ATTEMPTS = 20
_REPLACE_PAUSE_S = 0.05


def write_atomically(path: Path, content: bytes) -> None:
    """Creates or replaces `path`, and its folder if need be."""
    with replacing(path) as partial:
        partial.write_bytes(content)


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a file to write bit by bit, which becomes `path` if the block ends without an error."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex[:12]}{PARTIAL_SUFFIX}")
    try:
        partial.touch(exist_ok=False)
        yield partial
        with partial.open("r+b") as file:
            os.fsync(file.fileno())
        _replace(partial, path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        with contextlib.suppress(OSError):  # a read-only folder would hide the error above
            partial.unlink()


def _replace(source: Path, target: Path) -> None:
    # Windows refuses while a virus scanner or an editor has either file open, usually briefly.
    for _ in range(_REPLACE_ATTEMPTS):
        try:
            source.replace(target)
        except PermissionError:
            time.sleep(_REPLACE_PAUSE_S)
        else:
            return
    source.replace(target)
