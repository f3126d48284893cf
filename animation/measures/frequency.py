"""The frequency of a short, drifting signal, far finer than an FFT's bins."""

import numpy as np

from animation.geometry.quaternions import Array

_TREND_DEGREE = 2
_STILL = 1e-6
_AGREEMENT = 0.3


def fitted_frequency(windows: Array, candidates: Array) -> float:
    """The mean frequency of the sinusoids that, with a trend, best fit each of `windows` [W, N].

    `candidates` [F] are evenly spaced, in cycles a sample. Windows far from the median are left
    out. The answer is 0 if nothing oscillates.
    """
    samples = np.arange(windows.shape[1])
    trend = np.linalg.qr(np.vander(samples / len(samples), _TREND_DEGREE + 1)).Q
    angles = 2 * np.pi * candidates[:, None] * samples
    cosines, sines = (wave - wave @ trend @ trend.T for wave in (np.cos(angles), np.sin(angles)))
    # Orthonormal, so that the squares of the projections add up to what the fit explains.
    cosines /= np.linalg.norm(cosines, axis=1, keepdims=True)
    sines -= cosines * np.sum(sines * cosines, axis=1, keepdims=True)
    sines /= np.linalg.norm(sines, axis=1, keepdims=True)
    explained = (windows @ cosines.T) ** 2 + (windows @ sines.T) ** 2
    explained = explained[explained.max(axis=1) > len(samples) * _STILL**2]
    if not len(explained):
        return 0.0

    # Between candidates, by the parabola through the best and its neighbours.
    best = explained.argmax(axis=1).clip(1, len(candidates) - 2)
    before, at, after = np.take_along_axis(explained, best[:, None] + [-1, 0, 1], axis=1).T
    shift = (after - before) / np.maximum(2 * (2 * at - before - after), 1e-30)
    found = np.interp(best + shift.clip(-1, 1), np.arange(len(candidates)), candidates)
    middle = np.quantile(found, 0.5, method="higher")
    return float(found[np.abs(found - middle) <= _AGREEMENT * middle].mean())
