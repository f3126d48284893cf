"""Advice in plain words, and the flags that carry it out."""

from dataclasses import dataclass
from typing import Literal

Level = Literal["good", "fair", "bad"]
_MORE_SAMPLES = 1_000_000


@dataclass(frozen=True)
class Advice:
    rule: str
    level: Level
    title: str
    because: str  # quotes the figures
    step: str
    flags: str = ""  # for the command that trained the run
    command: str = ""


@dataclass(frozen=True)
class Standing:
    """How far a behaviour has been trained."""

    samples: int
    max_steps: int
    stopped_at_target: bool = False

    def resume(self, *assignments: str) -> str:
        """Flags that make these changes, and lift whatever would end the run again at once."""
        until = round(self.samples + _MORE_SAMPLES, -5)
        if self.stopped_at_target:
            assignments += (f"target.min_steps={until}",)
        if self.max_steps <= (until if self.stopped_at_target else self.samples):
            assignments += (f"max_steps={max(2 * self.max_steps, until + _MORE_SAMPLES)}",)
        return " ".join(["--resume", *(f"--set {each}" for each in assignments)])


def percent(share: float) -> str:
    """A tenth is kept where rounding would make it look perfect."""
    return f"{share:.1%}" if 0.99 < share < 1.0 else f"{share:.0%}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"
