"""Keys over time, and the frames at which they are read."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.readers.limits import MAX_FPS, MAX_JOINT_FRAMES, MAX_SECONDS, check_limit

Part = Literal["translation", "rotation", "scale"]

_XYZW_TO_WXYZ = [3, 0, 1, 2]
_SAME_MOMENT_S = 0.25 / MAX_FPS
_OFF_GRID_SHARE = 0.03
_USUAL_RATES_FPS = (24.0, 25.0, 30.0, 50.0, 60.0, 100.0, 120.0)
_SMOOTH_FPS = 23.9  # straight lines between frames at this rate pass for the curve
_FINE_FPS = 120.0


@dataclass(frozen=True)
class Track:
    """K keys that replace one part of a node's transform. Rotations are x, y, z, w, as stored."""

    node: int
    part: Part
    times_s: NDArray  # [K], never falling
    values: NDArray  # [K, N]
    steps: bool = False
    tangents: tuple[NDArray, NDArray] | None = None  # [K, N] per second, in and out: a cubic

    def at(self, times_s: Array) -> Array:
        """The values [F, N] at rising times. Rotations come as w, x, y, z."""
        span = np.searchsorted(self.times_s, times_s[[0, -1]].astype(self.times_s.dtype))
        first = max(span[0] - 1, 0)
        last = np.searchsorted(
            self.times_s, self.times_s[min(span[1], len(self.times_s) - 1)], "right"
        )
        keys_s = self.times_s[first : last + 1].astype(np.float64)
        before = np.maximum(np.searchsorted(keys_s, times_s, "right") - 1, 0)
        after = np.minimum(before + 1, len(keys_s) - 1)
        gap_s = (keys_s[after] - keys_s[before])[:, None]
        passed_s = (times_s - keys_s[before])[:, None]
        share = np.clip(passed_s / np.where(gap_s > 0, gap_s, np.inf), 0.0, 1.0)
        start = self._keys(self.values, first + before)
        if not self.steps and share.any():
            end = self._keys(self.values, first + after)
            end = np.where(share > 0.0, end, start)  # a lost key must not spoil the one before
            if self.tangents:
                leaving = gap_s * self._keys(self.tangents[1], first + before)
                arriving = gap_s * self._keys(self.tangents[0], first + after)
                start += share**2 * (3 - 2 * share) * (end - start)
                start += share * (1 - share) * ((1 - share) * leaving - share * arriving)
            elif self.part == "rotation":
                start = quat.slerp(quat.unit(start), quat.unit(end), share[:, 0])
            else:
                start += share * (end - start)
        return quat.unit(start) if self.part == "rotation" else start

    def _keys(self, stored: NDArray, keys: NDArray) -> Array:
        values = stored[keys].astype(np.float64)
        return values[:, _XYZW_TO_WXYZ] if self.part == "rotation" else values


def frame_times(path: Path, key_times: Sequence[NDArray], curved: bool, joints: int) -> Array:
    """Evenly spaced times [F] from the first key to the last, and on the keys where they allow.

    `curved` says that straight lines between the keys would miss some of the motion.
    """
    different = {times_s.tobytes(): times_s for times_s in key_times}
    every_s = np.unique(np.concatenate([*different.values()])).astype(np.float64)
    keys_s = every_s[np.diff(every_s, append=np.inf) > _SAME_MOMENT_S]
    if keys_s[0] - every_s[0] > 2 * _SAME_MOMENT_S:
        keys_s = np.insert(keys_s, 0, every_s[0])
    if len(keys_s) < 2:
        return keys_s
    seconds, gaps_s = keys_s[-1] - keys_s[0], np.diff(keys_s)
    check_limit(path, math.ceil(seconds), MAX_SECONDS, "seconds in one take")

    frames = _frames_of_keys(keys_s, gaps_s)
    if frames is None:
        steps = math.ceil(seconds * min(max(_FINE_FPS, len(gaps_s) / seconds), MAX_FPS / 2))
    else:
        fps = frames[-1] / seconds
        coarse = fps < _SMOOTH_FPS and (curved or frames[-1] > len(gaps_s))
        frames *= math.ceil(_FINE_FPS / 2 / fps - 1e-3) if coarse else 1
        steps = int(frames[-1])
    check_limit(path, (steps + 1) * joints, MAX_JOINT_FRAMES, "frames times joints in one take")
    times_s = np.linspace(keys_s[0], keys_s[-1], steps + 1)
    if frames is not None:
        # Stored times are rounded, and a frame just short of a stepped key would miss it.
        times_s[frames] = keys_s
    return times_s


def _frames_of_keys(keys_s: Array, gaps_s: Array) -> NDArray[np.int64] | None:
    """The frame [K] of each key, if an even grid has them all."""
    shortest_s = gaps_s[gaps_s < 1.2 * gaps_s.min()].mean()
    for step_s in (shortest_s, *(1.0 / fps for fps in _USUAL_RATES_FPS)):
        frames = np.concatenate([[0], np.cumsum(np.rint(gaps_s / step_s))]).astype(np.int64)
        needlessly_fine = frames[-1] > 2 * len(gaps_s) and step_s < 0.4 / _FINE_FPS
        if needlessly_fine or not np.diff(frames).all():
            continue
        step_s = (keys_s[-1] - keys_s[0]) / frames[-1]
        off_grid_s = np.abs(keys_s - keys_s[0] - frames * step_s).max()
        if off_grid_s <= _OFF_GRID_SHARE * min(step_s, 1.0 / _SMOOTH_FPS):
            return frames
    return None
