"""The ground that a playground's characters share, and where each one's world lies on it."""

import numpy as np
import torch

from animation.geometry.quaternions import Array
from env_bridge.terrain.field import FieldTerrain
from env_bridge.terrain.terrain import Terrain

# In sizes of the character.
_SPACING, _BEAM_SPACING, _SLOPE_REACH = 0.75, 1.3, 0.03
_GOLDEN_ANGLE_RAD = np.pi * (3.0 - np.sqrt(5.0))
_CROWD_SHARE_OF_WIDTH, _WIDEST_CROWD = 0.8, 24.0
_STEEPEST_SLOPE = 0.5  # anything steeper is the edge of a step
_RAY_POINTS = 2000


class Land:
    """Level ground, a height field, or one course. Points are in a character's own world."""

    def __init__(self, terrain: Terrain | None, count: int, size_m: float) -> None:
        self._terrain, self._size_m = terrain, size_m
        is_field = isinstance(terrain, FieldTerrain)
        self.course = terrain.courses[0] if terrain and not is_field else None
        index = np.arange(count)
        self.origins_m = np.zeros((count, 3))  # where each world lies in the picture
        self.copies_m = self.origins_m[:1]  # and where the course is drawn
        if is_field:  # set apart, their feet would miss the ground that is seen
            return
        if self.course is None:
            # The seeds of a sunflower: evenly spread, and with the first in the middle.
            spiral = np.sqrt(index + (index > 0)) * np.exp(1j * _GOLDEN_ANGLE_RAD * index)
            self.origins_m[:, :2] = _SPACING * size_m * np.stack([spiral.real, spiral.imag], 1)
            return
        # Abreast, since a course is the same all the way across. A beam has room for one.
        width_m = min(block.size_m[1] for block in self.course.blocks)
        spacing_m = _BEAM_SPACING * size_m
        if width_m < spacing_m:
            self.copies_m = self.origins_m
        else:
            room_m = min(_CROWD_SHARE_OF_WIDTH * width_m, _WIDEST_CROWD * size_m)
            spacing_m = min(_SPACING * size_m, room_m / count)
        self.origins_m[:, 1] = spacing_m * ((index + 1) // 2) * (-1.0) ** index

    def heights_m(self, points_m: Array) -> Array:
        """[...]: of the ground under points [..., 3]. Where there is none, it is far below."""
        if self._terrain is None:
            return np.zeros(points_m.shape[:-1])
        x, y = (_column(points_m[..., axis]) for axis in range(2))
        return self._terrain.heights(_first(), x, y).double().numpy().reshape(points_m.shape[:-1])

    def levels_m(self, points_m: Array) -> Array:
        """Likewise, but carried across gaps and out to the sides."""
        if self._terrain is None:
            return np.zeros(points_m.shape[:-1])
        x, y = (_column(points_m[..., axis]) for axis in range(2))
        return self._terrain.level(_first(), x, y).double().numpy().reshape(points_m.shape[:-1])

    def poses_under(self, points_m: Array) -> Array:
        """[..., 7]: of something flat that lies on the level, under points [..., 3]."""
        reach_m = _SLOPE_REACH * self._size_m
        along_m = reach_m * np.array([[-1.0, 0.0, 0.0], [0.0, 0.0, 0.0], [1.0, 0.0, 0.0]])
        behind_m, here_m, ahead_m = np.moveaxis(
            self.levels_m(points_m[..., None, :] + along_m), -1, 0
        )
        slope = (ahead_m - behind_m) / (2.0 * reach_m)
        half_rad = -0.5 * np.arctan(slope * (np.abs(slope) < _STEEPEST_SLOPE))
        turn = [np.cos(half_rad), 0.0 * half_rad, np.sin(half_rad), 0.0 * half_rad]
        return np.stack([points_m[..., 0], points_m[..., 1], here_m, *turn], axis=-1)

    def hit(self, origin_m: Array, direction: Array, farthest_m: float) -> Array | None:
        """[3]: where a ray meets the level. One that goes down ends at `farthest_m` at most."""
        points_m = origin_m + np.linspace(0.0, farthest_m, _RAY_POINTS)[:, None] * direction
        is_above = points_m[:, 2] > self.levels_m(points_m)
        crossings = np.flatnonzero(is_above != is_above[0])
        if not len(crossings) and (direction[2] >= 0.0) == is_above[0]:
            return None
        return self.poses_under(points_m[crossings[0] if len(crossings) else -1])[:3]


def _column(values: Array) -> torch.Tensor:
    return torch.tensor(values, dtype=torch.float32).reshape(-1, 1)


def _first() -> torch.Tensor:
    return torch.zeros(1, dtype=torch.long)
