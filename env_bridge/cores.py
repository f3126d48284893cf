"""How many threads are worth starting, and sharing the cores out among processes."""

import contextlib
import os
from collections.abc import Sequence

import psutil

_kept_to: list[int] = []


def usable_cores() -> int:
    """The cores that this process may run on."""
    return len(_core_numbers())


def share_out(processes: int) -> list[list[int]]:
    """Equal shares of the cores, by number: one for each process, or each core if fewer."""
    cores = _core_numbers()
    count = min(processes, len(cores))
    size = len(cores) // count
    return [cores[index * size : (index + 1) * size] for index in range(count)]


def keep_to(cores: Sequence[int]) -> None:
    """Call it before starting threads. Where no process can be pinned, it only limits them."""
    _kept_to[:] = cores
    # macOS pins nothing, and Windows only within a group of 64.
    with contextlib.suppress(AttributeError, ValueError, OSError, psutil.Error):
        psutil.Process().cpu_affinity(list(cores))


def limit_to(threads: int) -> None:
    """For a process that was promised so many cores, and not told which."""
    _kept_to[:] = _core_numbers()[:threads]


def _core_numbers() -> list[int]:
    if _kept_to:
        return list(_kept_to)
    if hasattr(os, "sched_getaffinity"):
        return sorted(os.sched_getaffinity(0))
    return list(range(os.cpu_count() or 1))
