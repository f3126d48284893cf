"""Smooth curves through keys, which never overshoot them."""

import numpy as np
from scipy.interpolate import CubicHermiteSpline, CubicSpline

from animation.geometry.quaternions import Array


def open_curve(keys: dict[float, float], times_s: Array) -> Array:
    """[F]: eases out of the first key and into the last, and holds still outside them."""
    at_s, values = np.array(sorted(keys.items())).T
    if len(at_s) == 1:
        return np.full(len(times_s), values[0])
    slopes = CubicSpline(at_s, values, bc_type="clamped")(at_s, 1)
    return _through(at_s, values, slopes)(np.clip(times_s, at_s[0], at_s[-1]))


def looped_curve(keys: dict[float, float], times_s: Array, period_s: float, gain: float) -> Array:
    """[F]: the keys repeat every `period_s`, each time greater by `gain`."""
    at_s, values = np.array(sorted(keys.items())).T
    at_s, values = np.append(at_s, at_s[0] + period_s), np.append(values, values[0] + gain)
    level = values - gain / period_s * at_s
    level[-1] = level[0]
    slopes = CubicSpline(at_s, level, bc_type="periodic")(at_s, 1) + gain / period_s
    cycles, within_s = np.divmod(times_s - at_s[0], period_s)
    return _through(at_s, values, slopes)(at_s[0] + within_s) + gain * cycles


def _through(at_s: Array, values: Array, slopes: Array) -> CubicHermiteSpline:
    """Hyman's filter: flat where the keys turn or repeat, so that a planted foot stays put."""
    secants = np.diff(values) / np.diff(at_s)
    before, after = np.append(secants[-1], secants), np.append(secants, secants[0])
    steepest = 3.0 * np.minimum(np.abs(before), np.abs(after)) * (before * after > 0.0)
    way = np.sign(after)
    return CubicHermiteSpline(at_s, values, way * np.clip(way * slopes, 0.0, steepest))
