"""A height field, with the look-ups of any terrain."""

import numpy as np
import torch
from torch import Tensor

from env_bridge.terrain.courses import Block, Course
from env_bridge.terrain.height_field import HeightField
from env_bridge.terrain.terrain import Terrain

_DEPTH_M = 2.0


class FieldTerrain(Terrain):
    """Its one course is the profile along y = 0, for pictures from the side. The field collides."""

    field: HeightField

    def __init__(self, field: HeightField) -> None:
        super().__init__([_profile(field)])
        self.field = field

    def heights(self, course: Tensor, x: Tensor, y: Tensor) -> Tensor:
        return torch.from_numpy(self.field.at(x.numpy(), y.numpy())).to(x.dtype)

    def level(self, course: Tensor, x: Tensor, y: Tensor | None = None) -> Tensor:
        return self.heights(course, x, torch.zeros_like(x) if y is None else y)


def _profile(field: HeightField) -> Course:
    along_m = field.corner_m[0] + field.cell_m * np.arange(field.heights_m.shape[1])
    tops_m = field.at(along_m, np.zeros_like(along_m))
    size_m = (field.cell_m, float(field.size_m[1]), _DEPTH_M)
    places = zip(along_m.tolist(), tops_m.tolist(), strict=True)
    return Course(tuple(Block((x, 0.0, z - _DEPTH_M / 2), size_m) for x, z in places))
