"""Lets a run train on while its disk is full or read-only, and save as soon as it can again."""

import contextlib
import math
import os
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any, TextIO, TypeVar

from trainer.runs.interrupts import Interrupts

_RETRY_S, _REMINDER_S = 2.0, 300.0

Result = TypeVar("Result")


class Backlog:
    """Each of `flushes` writes what it holds in memory, or raises OSError and keeps it."""

    def __init__(self) -> None:
        self.flushes: list[Callable[[], None]] = []
        self.say: Callable[[str], None] = print
        self._tried_at = self._warned_at = -math.inf
        self.is_behind = False

    def write(self) -> None:
        """A failure is only a warning."""
        self._tried_at = time.monotonic()
        try:
            self._flush()
        except OSError as error:
            if not self.is_behind or self._tried_at - self._warned_at >= _REMINDER_S:
                self.say(
                    f"Warning: cannot save {_in_words(error)}. Training goes on, earlier "
                    "checkpoints are intact, and it saves as soon as you have put that right."
                )
                self._warned_at = self._tried_at
            self.is_behind = True

    def retry(self) -> None:
        """Cheap enough to call at every step."""
        if time.monotonic() - self._tried_at >= _RETRY_S:
            self.write()

    def finish(self, write: Callable[[], Result], interrupts: Interrupts) -> Result:
        """Writes what is held, and then `write`. Waits for the disk if a person can see why."""
        waits = False
        while True:
            try:
                self._flush()
                return write()
            except OSError as error:
                if not _is_attended() or (waits and interrupts.requested):
                    self.say("Not all was saved. --resume carries on from the last checkpoint.")
                    raise
                if not waits:
                    self.say(
                        f"Training has ended, but cannot save {_in_words(error)}. Waiting for you "
                        "to put that right. Ctrl+C gives up what came after the last checkpoint."
                    )
                    waits, interrupts.requested = True, False
                time.sleep(_RETRY_S)

    def _flush(self) -> None:
        for flush in self.flushes:
            flush()
        if self.is_behind:
            self.is_behind = False
            self.say("Saving works again, and has caught up.")


@contextlib.contextmanager
def printing_what_fits() -> Iterator[None]:
    """A log is often on the same disk as the run, and must not be what ends it."""
    lossy: Any = sys.stdout and _Lossy(sys.stdout)  # under pythonw.exe there is none
    with contextlib.redirect_stdout(lossy):
        yield


class _Lossy:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        with contextlib.suppress(OSError):
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        with contextlib.suppress(OSError):
            self._stream.flush()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def _is_attended() -> bool:
    if not all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout)):
        return False
    try:
        os.get_terminal_size(sys.stdout.fileno())
    except OSError:  # on Windows, NUL says that it is a terminal
        return False
    return True


def _in_words(error: OSError) -> str:
    return f"{error.filename or 'the run'}: {error.strerror or error}"
