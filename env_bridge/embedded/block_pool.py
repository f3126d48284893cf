"""A few box geoms in each simulation, which stand in for the blocks near one moving thing."""

import numpy as np
from mujoco.batch import Batch

from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from env_bridge.terrain.terrain import Terrain

# MuJoCo skips a pair whose bounding spheres are apart. The sphere of a very deep box barely rises
# above its top, so only what is about to touch the ground is tested, as with a plane.
_HALF_DEPTH_M = 50.0
_UNUSED_Z_M = -1e6
# Courses are laid end to end, this far apart, so that one search serves them all.
_COURSE_SPACING_M = 1e5


class BlockTable:
    """Every block of a terrain, in order of course and then of where it begins along X."""

    def __init__(self, terrain: Terrain) -> None:
        courses = terrain.courses
        shift_m = np.repeat(np.arange(len(courses)), [len(c.blocks) for c in courses])
        corners_m = np.concatenate([course.top_corners_m() for course in courses])
        x_m = corners_m[..., 0] + _COURSE_SPACING_M * shift_m[:, None]
        order = np.argsort(x_m.min(axis=1), kind="stable")
        parts = zip(*(course.arrays() for course in courses), strict=True)
        _, half_m, self.rotation = (np.concatenate(part)[order] for part in parts)
        self.half_m, self.top_m = half_m[:, :2], corners_m.mean(axis=1)[order]
        self.axes = quat.rotate(self.rotation[:, None], np.eye(3))  # [K, 3, 3], one a row
        self.lowest_m = float(corners_m[..., 2].min())
        self._from_m = x_m.min(axis=1)[order]
        self._to_m = np.maximum.accumulate(x_m.max(axis=1)[order])

    def most_within(self, length_m: float) -> int:
        """The most blocks that `between` gives for a stretch of this length."""
        ends = np.searchsorted(self._from_m, self._to_m + length_m)
        return int((ends - np.arange(len(ends))).max())

    def between(self, course: np.ndarray, from_m: Array, to_m: Array) -> tuple[np.ndarray, ...]:
        """The first block [n] in each stretch of x, and how many there are [n]."""
        shift_m, most_m = _COURSE_SPACING_M * course, _COURSE_SPACING_M / 2
        first = np.searchsorted(self._to_m, from_m.clip(-most_m, most_m) + shift_m)
        return first, np.searchsorted(self._from_m, to_m.clip(-most_m, most_m) + shift_m) - first


class BlockPool:
    def __init__(self, table: BlockTable, batch: Batch, geoms: slice) -> None:
        self._table, self._slots = table, np.arange(geoms.stop - geoms.start)
        self._pos, self._quat, self._size, self._bound = (
            batch.expand(f"geom_{field}")[:, geoms] for field in ("pos", "quat", "size", "rbound")
        )

    def empty(self, rows: np.ndarray) -> None:
        self._pos[rows, :, 2] = _UNUSED_Z_M

    def fill(self, rows: np.ndarray, course: np.ndarray, low_m: Array, high_m: Array) -> None:
        """Gives the simulations `rows` [n] all the ground between two corners [n, 3]."""
        table = self._table
        first, count = table.between(course, low_m[:, 0], high_m[:, 0])
        # Only a runaway speed asks for more than there is room for. The middle ones matter most.
        first += np.maximum(count - len(self._slots), 0) // 2
        own, slot = np.nonzero(self._slots < count[:, None])
        block = first[own] + slot
        axes, top_m, half_m = table.axes[block], table.top_m[block], table.half_m[block]

        # Each block is cut down, along its own length and width, to what lies between the corners.
        middle_m = np.einsum("kij,kj->ki", axes[:, :2], (low_m + high_m)[own] / 2 - top_m)
        reach_m = np.einsum("kij,kj->ki", np.abs(axes[:, :2]), (high_m - low_m)[own] / 2)
        # A cut that is close to a deep contact would be the nearest way out of the block.
        reach_m += 0.5
        from_m = np.maximum(middle_m - reach_m, -half_m)
        to_m = np.minimum(middle_m + reach_m, half_m)
        size_m = np.column_stack([(to_m - from_m) / 2, np.full(len(block), _HALF_DEPTH_M)])
        centre_m = np.column_stack([(to_m + from_m) / 2, -size_m[:, 2]])
        centre_m = top_m + np.einsum("kij,ki->kj", axes, centre_m)

        kept = np.minimum(size_m[:, 0], size_m[:, 1]) > 0.0
        at, size_m = (rows[own[kept]], slot[kept]), size_m[kept]
        self.empty(rows)
        self._pos[at], self._quat[at] = centre_m[kept], table.rotation[block[kept]]
        self._size[at], self._bound[at] = size_m, np.sqrt(np.einsum("ki,ki->k", size_m, size_m))
