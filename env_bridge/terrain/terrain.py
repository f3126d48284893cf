"""Look-ups on many courses at once, from a table with a column for every centimetre along X."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from animation.geometry.quaternions import Array
from env_bridge.terrain.courses import GRID_M, Course
from env_bridge.terrain.height_field import HeightField

BOTTOMLESS_M = -1000.0
_START_PLACES = 1024
_YAW_OVER_M = 0.2


class Terrain:
    """`course` [N] is each character's index into `courses`. Characters are the last axis.

    A column holds what is true at its middle: a 20° slope is up to 2 mm out, a beam's edge 4 mm.
    """

    field: HeightField | None = None  # what collides, if not the courses' blocks

    def __init__(self, courses: Sequence[Course]) -> None:
        self.courses = tuple(courses)
        firsts, tables = zip(*map(_columns, self.courses), strict=True)
        counts = torch.tensor([table.shape[1] for table in tables])
        self._first = torch.tensor(firsts, dtype=torch.float32)
        self._last = self._first + counts - 1
        self._origin = (counts.cumsum(0) - counts - torch.tensor(firsts)).int()
        self._level_m, self._middle_m, self._half_width_m = torch.from_numpy(np.hstack(tables))
        self._starts_m = torch.tensor(np.array([_starts_m(c) for c in self.courses])).float()

    def heights(self, course: Tensor, x: Tensor, y: Tensor) -> Tensor:
        """[P, N]: the z that a ray cast straight down at [P, N] hits, or `BOTTOMLESS_M`."""
        column = self._column(course, x)
        inside_m = _at(self._half_width_m, column).sub_(_at(self._middle_m, column).sub_(y).abs_())
        # A ceiling far above the way, and far below beside it: quicker than a mask.
        ceiling_m = torch.copysign(torch.tensor(BOTTOMLESS_M), inside_m, out=inside_m)
        return _at(self._level_m, column).clamp_(max=ceiling_m)

    def level(self, course: Tensor, x: Tensor, y: Tensor | None = None) -> Tensor:
        """[P, N]: the way's height at x [P, N], over walls and gaps. Only a field heeds y."""
        return _at(self._level_m, self._column(course, x))

    def middle(self, course: Tensor, x: Tensor) -> tuple[Tensor, Tensor]:
        """The y [N] and the yaw [N] of the way's centre line at x [N]."""
        around = torch.stack([x - _YAW_OVER_M / 2, x, x + _YAW_OVER_M / 2])
        behind, here, ahead = _at(self._middle_m, self._column(course, around))
        return here, torch.atan((ahead - behind) / _YAW_OVER_M)

    def start_x(self, course: Tensor, share: Tensor) -> Tensor:
        """[N]: places to put a runner down, spread over the course by `share` [N], from 0 to 1."""
        return self._starts_m[course, (share * (_START_PLACES - 1)).round().long()]

    def _column(self, course: Tensor, x: Tensor) -> Tensor:
        along = (x * (1 / GRID_M)).floor_().nan_to_num_()
        return (
            along.clamp_(self._first[course], self._last[course]).int().add_(self._origin[course])
        )


def _at(table: Tensor, column: Tensor) -> Tensor:
    return table.index_select(0, column.reshape(-1)).view(column.shape)


def _columns(course: Course) -> tuple[int, np.ndarray]:
    """The first column's number, and the level, middle and half width [3, columns].

    Where there is no ground, as in the first and the last column, the half width is negative.
    """
    corners_m = course.top_corners_m()
    first = int(np.floor(corners_m[..., 0].min() / GRID_M)) - 1
    x = (np.arange(first, np.ceil(corners_m[..., 0].max() / GRID_M) + 1) + 0.5) * GRID_M
    level, left, right = np.full((3, len(x)), [[-np.inf], [-np.inf], [np.inf]])
    spans = np.searchsorted(x, np.sort(corners_m[..., 0])[:, [0, -1]]).tolist()
    for corners, span in zip(corners_m.tolist(), spans, strict=True):
        own = slice(*span)
        # The outline has two chains from its rearmost corner to its foremost.
        rear = corners.index(min(corners))
        xs, ys, zs = zip(*corners[rear:], *corners[: rear + 1], strict=True)
        np.minimum(right[own], np.interp(x[own], xs[:3], ys[:3]), out=right[own])
        np.maximum(left[own], np.interp(x[own], xs[:1:-1], ys[:1:-1]), out=left[own])
        np.maximum(level[own], np.interp(x[own], xs[:3], zs[:3]), out=level[own])
    solid = np.isfinite(level)
    table = np.full((3, len(x)), -1.0, dtype=np.float32)
    left, right = left[solid], right[solid]
    for row, values in zip(table, (level[solid], (left + right) / 2), strict=False):
        row[solid], row[~solid] = values, np.interp(x[~solid], x[solid], values)
    table[2, solid] = (left - right) / 2
    return first, table


def _starts_m(course: Course) -> Array:
    """Each span gets as many places as the stretch of the course that is nearest to it."""
    from_m, to_m = np.array(course.starts_m).T
    borders_m = np.r_[from_m[0], (to_m[:-1] + from_m[1:]) / 2, to_m[-1]]
    even_m = np.linspace(from_m[0], to_m[-1], _START_PLACES)
    span = np.searchsorted(borders_m[1:-1], even_m)
    share = (even_m - borders_m[span]) / np.maximum(np.diff(borders_m)[span], GRID_M)
    return from_m[span] + share * (to_m - from_m)[span]
