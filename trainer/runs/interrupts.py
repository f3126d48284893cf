"""Turns Ctrl+C into a request, so that a run can save and export before it stops."""

import signal
import threading
from types import FrameType
from typing import Any, Self

_STOP_SIGNALS = ("SIGINT", "SIGTERM", "SIGBREAK")


class Interrupts:
    """Inside `with`, a stop signal sets `requested`, and a Ctrl+C after that raises."""

    def __init__(self) -> None:
        self.requested = False
        self._replaced: dict[int, Any] = {}

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread():
            for number in (
                getattr(signal, name) for name in _STOP_SIGNALS if hasattr(signal, name)
            ):
                self._replaced[number] = signal.signal(number, self._handle)
        return self

    def __exit__(self, *exception: object) -> None:
        while self._replaced:
            number, handler = self._replaced.popitem()
            signal.signal(number, signal.SIG_DFL if handler is None else handler)

    def _handle(self, number: int, frame: FrameType | None) -> None:
        # Supervisors repeat SIGTERM, which must not cut the save short.
        if self.requested and number != signal.SIGTERM:
            raise KeyboardInterrupt
        self.requested = True
