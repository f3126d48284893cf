"""Quaternions [..., 4, N] and vectors [..., 3, N], in operators that game runtimes have.

Each product is one outer product and one constant matrix: a few large operations instead of
dozens of small ones, in torch and in the exported graph alike.
"""

import numpy as np
import torch
from torch import Tensor

from animation.geometry import quaternions

_TINY = 1e-12


def constant(values: object) -> Tensor:
    """On the CPU even if a GPU run asks first, since exams and exports share it."""
    return torch.tensor(np.array(values, order="C"), dtype=torch.float32, device="cpu")


def column(values: object) -> Tensor:
    """A constant that is the same for every character: [..., 1]."""
    return constant(values).unsqueeze(-1)


class _Bilinear:
    """out[k] = sum over i and j of table[i, j, k] * a[i] * b[j]."""

    def __init__(self, table: np.ndarray) -> None:
        self._collect = constant(table.reshape(-1, table.shape[-1]).T)

    def __call__(self, a: Tensor, b: Tensor) -> Tensor:
        return self._collect @ (a.unsqueeze(-2) * b.unsqueeze(-3)).flatten(-3, -2)


_UNITS, _AXES = np.eye(4), np.eye(3)
_CONJUGATES = quaternions.inverse(_UNITS)
_PRODUCT = quaternions.multiply(_UNITS[:, None], _UNITS)
_INVERSE_FIRST = quaternions.multiply(_CONJUGATES[:, None], _UNITS)
_INVERSE_SECOND = quaternions.multiply(_UNITS[:, None], _CONJUGATES)

multiply = _Bilinear(_PRODUCT)
between = _Bilinear(_INVERSE_FIRST)  # inverse(a) * b
divide = _Bilinear(_INVERSE_SECOND)  # a * inverse(b)
cross = _Bilinear(np.cross(_AXES[:, None], _AXES))
_times_vector, _vector_of_divide = _Bilinear(_PRODUCT[:, 1:]), _Bilinear(_INVERSE_SECOND[..., 1:])
_inverse_times_vector = _Bilinear(_INVERSE_FIRST[:, 1:])
_vector_of_product = _Bilinear(_PRODUCT[..., 1:])


def rotate(quat: Tensor, vector: Tensor) -> Tensor:
    """`vector` turned by the unit quaternion `quat`."""
    return _vector_of_divide(_times_vector(quat, vector), quat)


def unrotate(quat: Tensor, vector: Tensor) -> Tensor:
    return _vector_of_product(_inverse_times_vector(quat, vector), quat)


class Arms:
    """Vectors [B, 3] that are fixed in B bodies. Turning them is linear in quat times quat."""

    def __init__(self, vectors: np.ndarray) -> None:
        pure = np.pad(vectors, [(0, 0), (1, 0)])[:, None, None]
        table = quaternions.multiply(quaternions.multiply(_UNITS[:, None], pure), _CONJUGATES)
        self._collect = constant(table[..., 1:].reshape(len(vectors), 16, 3).mT)

    def turned_by(self, quat: Tensor) -> Tensor:
        """[B, 3, N]: as `rotate` gives them, for `quat` [B, 4, N]."""
        return self._collect @ (quat.unsqueeze(-2) * quat.unsqueeze(-3)).flatten(-3, -2)


def length(vector: Tensor) -> Tensor:
    """[..., size, N] to [..., N]. Never zero, so it can be divided by."""
    return torch.sqrt((vector * vector).sum(dim=-2) + _TINY)


def to_rotvec(quat: Tensor) -> Tensor:
    """The shortest rotation vector. `quat` need not have unit length."""
    cosine, vector = quat.split([1, 3], dim=-2)
    sine = length(vector).unsqueeze(-2)
    return vector * (2.0 * torch.atan(sine / cosine) / sine)


def from_rotvec(rotvec: Tensor) -> Tensor:
    angle = length(rotvec).unsqueeze(-2)
    half = 0.5 * angle
    return torch.cat([torch.cos(half), rotvec * (torch.sin(half) / angle)], dim=-2)


_QUARTER_TURN = constant([[0, -1], [1, 0]])


def left_of(direction: Tensor) -> Tensor:
    """Ground vectors [2, N], turned to the left by a right angle."""
    return _QUARTER_TURN @ direction


def into_heading(facing: Tensor, vector: Tensor) -> Tensor:
    """World vectors in the frame whose X is the unit ground vector `facing` [2, N]."""
    x, y, z = vector.split([1, 1, 1], dim=-2)
    cosine, sine = facing[0], facing[1]
    return torch.cat([cosine * x + sine * y, cosine * y - sine * x, z], dim=-2)


def out_of_heading(facing: Tensor, vector: Tensor) -> Tensor:
    return into_heading(torch.stack([facing[0], -facing[1]]), vector)
