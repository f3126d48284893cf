"""Runs commands by turns, so that a machine whose speed drifts treats them alike."""

import contextlib
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import psutil


@dataclass
class OwnClock:
    """Goes only during one command's turns. Moments are in seconds since 1970."""

    turns: list[tuple[float, float]] = field(default_factory=list)

    def __call__(self, moment: float) -> float:
        """The seconds that the command had had by then."""
        return sum(min(end, moment) - start for start, end in self.turns if start < moment)


def run_by_turns(
    commands: Sequence[Sequence[str]], turns_s: Sequence[float], folder: Path
) -> list[OwnClock]:
    """One runs for its `turns_s` while the others are suspended, until all have ended."""
    clocks = [OwnClock() for _ in commands]
    processes: dict[int, psutil.Popen] = {}
    waiting = list(range(len(commands)))
    with contextlib.ExitStack() as stack:
        while waiting:
            index, start = waiting.pop(0), time.time()
            if process := processes.get(index):
                process.resume()
            else:
                process = psutil.Popen(commands[index], cwd=folder, stdout=subprocess.DEVNULL)
                processes[index] = process
                stack.callback(_end, process)
            try:
                if status := process.wait(turns_s[index]):
                    raise subprocess.CalledProcessError(status, commands[index])
            except psutil.TimeoutExpired:
                process.suspend()
                waiting.append(index)
            clocks[index].turns.append((start, time.time()))
    return clocks


def _end(process: psutil.Popen) -> None:
    with contextlib.suppress(psutil.NoSuchProcess):
        process.kill()
