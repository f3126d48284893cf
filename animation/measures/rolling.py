"""What befell a ball that lay on level ground, from its recorded path alone."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from animation.geometry.quaternions import Array
from animation.measures.solids import Solids

Flags = NDArray[np.bool_]

_STILL_M_S, _AT_REST_S = 0.02, 0.2
_STRUCK_M_S = 0.05  # gained in one step
# A touch is often over before the next frame, by when the ball has got this far from the limb.
_JUST_LEFT_M = 0.08
_CLEAR_M, _ON_GROUND_M = 0.03, 0.005
_SLIP_SHARE, _SHORTEST_ROLL_S = 0.05, 0.3


@dataclass(frozen=True)
class Roll:
    struck_at: NDArray[np.intp]  # [K]: the frames that follow a blow from a body
    struck_by: NDArray[np.intp]  # [K]: those bodies
    slowing_m_s2: float | None  # while it rolls free; None if it never does for long enough
    stops: bool  # it comes to rest at some time after the first blow
    distance_m: float  # along its path


def measure_roll(
    dt_s: float, radius_m: float, ball_pos: Array, ball_spin: Array, bodies: Solids
) -> Roll:
    """From its centre [T, 3] and spin [T, 3], and the character's shapes in those T frames."""
    steps_m = np.diff(ball_pos[:, :2], axis=0)
    steps_m[~ball_spin[1:].any(axis=1)] = 0.0  # only a ball that is put elsewhere has no spin
    speed_m_s = np.linalg.norm(steps_m, axis=1) / dt_s  # [T - 1], between frames
    gaps_m = _distances_m(bodies, ball_pos) - radius_m
    gap_m = gaps_m.min(axis=1)
    gains = np.diff(speed_m_s, prepend=0.0) > _STRUCK_M_S
    struck_at = 1 + np.flatnonzero(gains & (gap_m[1:] < _JUST_LEFT_M))

    surface_m_s = radius_m * np.stack([ball_spin[:, 1], -ball_spin[:, 0]], axis=1)
    slip_m_s = np.linalg.norm(steps_m / dt_s - (surface_m_s[1:] + surface_m_s[:-1]) / 2, axis=1)
    is_alone = (gap_m > _CLEAR_M) & (ball_pos[:, 2] < radius_m + _ON_GROUND_M)
    is_free = is_alone[1:] & is_alone[:-1] & ~gains & (speed_m_s > 2.0 * _STILL_M_S)
    is_free &= slip_m_s < _SLIP_SHARE * speed_m_s + _STILL_M_S

    rests = _runs(speed_m_s < _STILL_M_S, _AT_REST_S / dt_s)
    return Roll(
        struck_at,
        bodies.body[gaps_m[struck_at].argmin(axis=1)],
        _slowing_m_s2(dt_s, speed_m_s, is_free),
        stops=bool(len(struck_at) and (rests[:, 0] >= struck_at[0]).any()),
        distance_m=float(speed_m_s.sum() * dt_s),
    )


def _distances_m(solids: Solids, point_m: Array) -> Array:
    """[T, S]: from the point [T, 3] to each solid's surface."""
    local_m = np.einsum("tsij,tsj->tsi", solids.axes, point_m[:, None] - solids.centre_m)
    outside_m: Array = np.linalg.norm((np.abs(local_m) - solids.half_size_m).clip(0.0), axis=-1)
    return outside_m - solids.radius_m


def _slowing_m_s2(dt_s: float, speed_m_s: Array, is_free: Flags) -> float | None:
    """The slope of a line through the speeds of each free roll, weighted by how long that is."""
    rolls = _runs(is_free, max(_SHORTEST_ROLL_S / dt_s, 3))
    if not len(rolls):
        return None
    slopes = [np.polyfit(np.arange(a, b) * dt_s, speed_m_s[a:b], 1)[0] for a, b in rolls]
    return -float(np.average(slopes, weights=rolls[:, 1] - rolls[:, 0]))


def _runs(flags: Flags, shortest: float) -> NDArray[np.intp]:
    """[R, 2]: the start of each run of at least `shortest` set flags, and the index after it."""
    runs = np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)
    return runs[runs[:, 1] - runs[:, 0] >= shortest]
