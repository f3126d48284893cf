"""Ground of any gentle shape, as heights on a grid."""

from dataclasses import dataclass

import numpy as np

from animation.geometry.quaternions import Array


@dataclass(frozen=True, eq=False)
class HeightField:
    """Its rim is at z = 0, and so is the level ground all around it."""

    heights_m: Array  # [nodes along Y, nodes along X]
    corner_m: tuple[float, float]  # the x and y of the first node
    cell_m: float

    @property
    def size_m(self) -> Array:
        """[2]: along X and Y."""
        return self.cell_m * (np.array(self.heights_m.shape[::-1]) - 1.0)

    def at(self, x_m: Array, y_m: Array) -> Array:
        """[...]: on the very triangles that collide, two to a cell."""
        rows, columns = self.heights_m.shape
        u = np.nan_to_num((x_m - self.corner_m[0]) / self.cell_m).clip(0, columns - 1)
        v = np.nan_to_num((y_m - self.corner_m[1]) / self.cell_m).clip(0, rows - 1)
        column, row = np.minimum(u.astype(int), columns - 2), np.minimum(v.astype(int), rows - 2)
        u, v, z = u - column, v - row, self.heights_m
        beside = np.where(u > v, z[row, column + 1], z[row + 1, column])
        most, least = np.maximum(u, v), np.minimum(u, v)
        return (
            (1 - most) * z[row, column] + (most - least) * beside + least * z[row + 1, column + 1]
        )
