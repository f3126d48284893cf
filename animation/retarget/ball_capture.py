"""A clip's ball and hands in the terms in which they are judged: an adult's metres, with Z up."""

from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from animation.errors import InputError
from animation.geometry.quaternions import Array
from animation.motions.signals import Mask, spans

_BOUNCES_BELOW_M, _LEAST_BOUNCE_M = 0.35, 0.1
_MOST_NAMED = 3


@dataclass(frozen=True)
class Capture:
    """F evenly spaced frames. The floor is at height 0."""

    path: Path
    node: str | None
    first_frame: int  # in the file
    fps: float
    ball_m: Array  # [F, 3]
    palms_m: Array  # [F, 2, 3, 3]: each hand's wrist, palm and knuckles
    hands_m: tuple[Array, ...]  # [F, N, 3] for the left, and the right: points out to the fingers

    @property
    def frame_count(self) -> int:
        return len(self.ball_m)

    def to_hands_m(self) -> Array:
        """[F, 2]: from the ball's centre to the nearest point of each hand."""
        gaps_m = (np.linalg.norm(hand - self.ball_m[:, None], axis=-1) for hand in self.hands_m)
        return np.stack([each.min(axis=1) for each in gaps_m], axis=1)

    def bounces(self) -> NDArray[np.intp]:
        from scipy.signal import find_peaks  # slow to import, and seldom needed

        return find_peaks(-self.ball_m[:, 2], -_BOUNCES_BELOW_M, prominence=_LEAST_BOUNCE_M)[0]

    def arcs(self) -> list[slice]:
        """From each bounce to the next, with both."""
        ends = [0, *self.bounces().tolist(), self.frame_count - 1]
        return [slice(first, last + 1) for first, last in pairwise(ends)]

    def time_s(self, frame: int) -> float:
        """As `start_s` and `end_s` take it."""
        return (self.first_frame + frame) / self.fps

    def frame_name(self, frame: int) -> str:
        return f"frame {self.first_frame + frame} ({self.time_s(frame):.2f} s)"

    def frame_names(self, marked: Mask) -> str:
        """Such as "frames 3 to 5, 9", counted as in the file."""
        ends = [(self.first_frame + s.start, self.first_frame + s.stop - 1) for s in spans(marked)]
        named = [f"{first} to {last}" if last > first else str(first) for first, last in ends]
        more = f" and {len(named) - _MOST_NAMED} more places" * (len(named) > _MOST_NAMED)
        return f"frame{'s' * int(marked.sum() > 1)} {', '.join(named[:_MOST_NAMED])}{more}"

    def refusal(self, problem: str) -> InputError:
        name = f" '{self.node}'" if self.node else ""
        return InputError(f"{self.path}: the ball{name} {problem}")
