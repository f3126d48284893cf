"""The heightmap: where its points lie, and what they say of the ground."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from trainer.brain import rotations
from trainer.brain.body import BodyState
from trainer.brain.rotations import column, constant

# In heights of the standing root.
_RAY_ABOVE, _RAY_BELOW, _HOLE_BELOW = 0.6, 2.5, 1.7
_FILLING_REACH, _LEVEL_REACH, _SLOPE_REACH = 0.15, 0.4, 0.6
_TINY = 1e-12
_FORWARD = column([1, 0, 0])


@dataclass(frozen=True)
class Ground:
    """R rows ahead by C columns to the left. Heights are in the bodies' frame."""

    grid: "Heightmap"
    facing: Tensor  # [2, N]: the way that the rows run
    filled_m: Tensor  # [R, C, N], with each hole at the height of the ground around it
    holes: Tensor  # [R, C, N], 1 or 0
    level_m: Tensor  # [N]: smoothed, under the root
    slope: Tensor  # [2, N]: the rise in a metre, ahead and to the left


class Heightmap:
    """Its lengths are for a character whose root stands `size_m` high."""

    def __init__(self, along_m: list[float], left_m: list[float], size_m: float) -> None:
        self.along_m, self.left_m, self.size_m = along_m, left_m, size_m
        self.above_m, self.below_m = round(_RAY_ABOVE * size_m, 3), round(_RAY_BELOW * size_m, 3)
        self.shape = len(along_m), len(left_m)
        self.size = len(along_m) * len(left_m)
        self.step_m = along_m[1] - along_m[0]
        along, left = np.array(along_m), np.array(left_m)
        self.grid_m = np.stack(np.meshgrid(along, left, indexing="ij")).reshape(2, -1)
        self._points_m, self._left_m = column(self.grid_m), column(left)
        self._spread_along, self._spread_across = (
            constant(np.exp(-np.abs(each - each[:, None]) / (_FILLING_REACH * size_m)))
            for each in (along, left)
        )
        away = np.linalg.norm(self.grid_m, axis=0) / size_m
        level = np.maximum(1.0 - away / _LEVEL_REACH, 0.0)
        tilting = self.grid_m * np.maximum(1.0 - away / _SLOPE_REACH, 0.0)
        slopes = tilting / ((tilting * self.grid_m).sum(axis=1, keepdims=True) + _TINY)
        self._plane = constant(np.vstack([level / level.sum(), slopes]))

    def facing(self, root_quat: Tensor, wanted: Tensor) -> Tensor:
        """[2, N]: the memory's facing, `wanted`. While that is still zero, the root's own."""
        own = rotations.rotate(root_quat, _FORWARD)[:2]
        return torch.where(rotations.length(wanted) > 0.5, wanted, own / rotations.length(own))

    def points_m(self, root_pos: Tensor, facing: Tensor) -> Tensor:
        """[2, R * C, N]: where the rays are cast, in the world."""
        along, left = self._points_m[0], self._points_m[1]
        steps = along * facing[:, None] + left * rotations.left_of(facing)[:, None]
        return root_pos[:2, None] + steps

    def read(self, heights_m: Tensor, state: BodyState, wanted_facing: Tensor) -> Ground:
        """`heights_m` is [R * C, N]."""
        root_z = state.pos[0, 2]
        from_root = (heights_m - root_z).reshape(*self.shape, -1)
        holes = (from_root < -_HOLE_BELOW * self.size_m).float()
        solid = (1.0 - holes) * from_root
        # With no ground in sight at all, it is taken to be where the feet would be.
        around = (self._spread(solid) - _TINY * self.size_m) / (self._spread(1.0 - holes) + _TINY)
        filled = solid + holes * around
        plane = self._plane @ filled.flatten(0, 1)
        facing = self.facing(state.quat[0], wanted_facing)
        return Ground(self, facing, filled + root_z, holes, plane[0] + root_z, plane[1:])

    def lanes(self, values: Tensor, left_m: Tensor) -> Tensor:
        """[L, R, N]: the lines of `values` [R, C, N] that lie `left_m` [L, N] to the left."""
        if len(self.left_m) == 1:
            return values[:, 0] + 0.0 * left_m.unsqueeze(1)
        step_m = self.left_m[1] - self.left_m[0]
        left_m = left_m.clamp(self.left_m[0], self.left_m[-1]).unsqueeze(1)
        shares = (1.0 - torch.abs(left_m - self._left_m) / step_m).relu()
        return (shares.unsqueeze(1) * values).sum(dim=2)

    def along(self, lanes: Tensor, ahead_m: Tensor) -> Tensor:
        """[L, K, N]: `lanes` [L, R, N], read between their points at `ahead_m` [L, K, N]."""
        place = ((ahead_m - self.along_m[0]) / self.step_m).clamp(0.0, self.shape[0] - 1.001)
        row = torch.floor(place)
        before, after = (lanes.gather(1, (row + shift).long()) for shift in (0.0, 1.0))
        return before + (place - row) * (after - before)

    def _spread(self, values: Tensor) -> Tensor:
        rows, columns = self.shape
        along = self._spread_along @ values.reshape(rows, -1)
        return self._spread_across @ along.reshape(rows, columns, -1)
