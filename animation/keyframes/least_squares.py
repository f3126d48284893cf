"""Least squares over all frames at once, for errors that each depend on a few frames."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from animation.geometry.quaternions import Array

_NUDGE = 1e-7
_LONGEST_STEP = 0.4
_HALVINGS = 8


@dataclass(frozen=True)
class Series:
    """M numbers in each of N frames, and if asked for, their derivatives by the unknowns."""

    values: Array  # [N, M]
    jacobian: sparse.csr_array | None  # [N * M, unknowns]

    def later(self, frames: int = 1) -> "Series":
        """The last frame is followed by the first."""
        return self._picked(np.roll(self._entries(), -frames, axis=0))

    def part(self, columns: slice) -> "Series":
        return self._picked(self._entries()[:, columns])

    def __sub__(self, other: "Series | Array") -> "Series":
        if not isinstance(other, Series):
            return Series(self.values - other, self.jacobian)
        slopes = None if self.jacobian is None else self.jacobian - other.jacobian
        return Series(self.values - other.values, slopes)

    def __mul__(self, weights: Array | float) -> "Series":
        if self.jacobian is None:
            return Series(self.values * weights, None)
        rows = sparse.diags_array(np.broadcast_to(weights, self.values.shape).ravel(), dtype=float)
        return Series(self.values * weights, rows.tocsr() @ self.jacobian)

    def _entries(self) -> np.ndarray:
        return np.arange(self.values.size).reshape(self.values.shape)

    def _picked(self, entries: np.ndarray) -> "Series":
        slopes = None if self.jacobian is None else self.jacobian[entries.ravel()]
        return Series(self.values.ravel()[entries], slopes)


def each_frame(function: Callable[..., Array], *inputs: Series) -> Series:
    """`function` maps arrays [..., N, K] to [..., N, M], and treats every frame by itself."""
    plain = [series.values for series in inputs]
    values = function(*plain)
    if inputs[0].jacobian is None:
        return Series(values, None)
    frames, parts = np.arange(len(values) + 1), []
    for index, series in enumerate(inputs):
        nudged = series.values + _NUDGE * np.eye(series.values.shape[1])[:, None]
        slopes = (function(*plain[:index], nudged, *plain[index + 1 :]) - values) / _NUDGE
        blocks = sparse.bsr_array((slopes.transpose(1, 2, 0), frames[:-1], frames)).tocsr()
        blocks.eliminate_zeros()
        parts.append(blocks @ series.jacobian)
    return Series(values, sum(parts[1:], parts[0]))


def minimise(errors: Callable[[Series], list[Series]], start: Array, rounds: int) -> Array:
    """Gauss-Newton from `start` [N, K], until a round gains next to nothing."""

    def cost(unknowns: Array) -> float:
        return sum(float(np.sum(error.values**2)) for error in errors(Series(unknowns, None)))

    best, identity = start, sparse.eye_array(start.size, format="csr")
    for _ in range(rounds):
        found = errors(Series(best, identity))
        values = np.concatenate([error.values.ravel() for error in found])
        jacobian = sparse.vstack([error.jacobian for error in found], format="csr")
        # In the order of the frames, the matrix is already banded.
        factors = splu((jacobian.T @ jacobian).tocsc(), "NATURAL", diag_pivot_thresh=0.0)
        step = factors.solve(-jacobian.T @ values).reshape(start.shape)
        step *= _LONGEST_STEP / max(np.abs(step).max(), _LONGEST_STEP)
        before = values @ values
        trials = (best + step / 2**halving for halving in range(_HALVINGS))
        better = next(((each, now) for each in trials if (now := cost(each)) < before), None)
        if better is None:
            break
        best, after = better
        if before - after < 1e-4 * before:
            break
    return best
