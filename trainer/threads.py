"""Keeps torch's threads out of the physics' way, and shares a learner's work between two cores."""

import contextlib
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

import torch

_Result = TypeVar("_Result")


class SecondThread:
    """One lasting thread, since each new one would warm up, and keep, a heap of its own."""

    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(1)

    def both(
        self, here: Callable[[], _Result], there: Callable[[], _Result]
    ) -> tuple[_Result, _Result]:
        """Runs the two at once. Neither outlasts the call, even if the other fails."""
        other = self._pool.submit(there)
        try:
            return here(), other.result()
        finally:
            wait([other])


@contextlib.contextmanager
def one_torch_thread() -> Iterator[None]:
    """A step's tensors are too small to share out, and idle torch threads spin on the cores."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)
