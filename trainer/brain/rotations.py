"""Quaternions (w, x, y, z) in torch, from operators that Unity's and Unreal's runtimes have.

Products are written as constant matrices around one element-wise multiply. That is a few large
operations instead of dozens of tiny strided ones, in torch and in the exported graph alike.
"""

import numpy as np
import torch
from torch import Tensor

from animation.geometry import quaternions

_TINY = 1e-12


def constant(values: object) -> Tensor:
    return torch.tensor(np.asarray(values), dtype=torch.float32)


class _Bilinear:
    """out[k] = sum over i and j of table[i, j, k] * a[i] * b[j]."""

    def __init__(self, table: np.ndarray) -> None:
        left, right = np.nonzero(np.abs(table).sum(axis=-1))
        self._spread_left = constant(np.eye(table.shape[0])[:, left])
        self._spread_right = constant(np.eye(table.shape[1])[:, right])
        self._collect = constant(table[left, right])

    def __call__(self, a: Tensor, b: Tensor) -> Tensor:
        return ((a @ self._spread_left) * (b @ self._spread_right)) @ self._collect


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
_SUM_OF_THREE, _VECTOR_PART = torch.ones(3, 1), constant(_UNITS[:, 1:])


def rotate(quat: Tensor, vector: Tensor) -> Tensor:
    """`vector` [..., 3] turned by the unit quaternion `quat` [..., 4]."""
    return _vector_of_divide(_times_vector(quat, vector), quat)


def unrotate(quat: Tensor, vector: Tensor) -> Tensor:
    return _vector_of_product(_inverse_times_vector(quat, vector), quat)


def length(vector: Tensor) -> Tensor:
    """[..., 3] to [..., 1]. Never zero, so it can be divided by."""
    return torch.sqrt((vector * vector) @ _SUM_OF_THREE + _TINY)


def to_rotvec(quat: Tensor) -> Tensor:
    """The shortest rotation vector [..., 3]. `quat` need not have unit length."""
    vector = quat @ _VECTOR_PART
    sine = length(vector)
    return vector * (2.0 * torch.atan(sine / quat[..., :1]) / sine)


def from_rotvec(rotvec: Tensor) -> Tensor:
    angle = length(rotvec)
    half = 0.5 * angle
    return torch.cat([torch.cos(half), rotvec * (torch.sin(half) / angle)], dim=-1)


def turn_flat(direction: Tensor, angle_rad: Tensor) -> Tensor:
    """Ground vectors [N, 2] turned to the left by `angle_rad` [N, 1]."""
    return torch.cos(angle_rad) * direction + torch.sin(angle_rad) * left_of(direction)


_QUARTER_TURN = constant([[0, 1], [-1, 0]])
_YAW_FROM_DIRECTION = constant([[1, 0, 0, 0, 1, 0, 0, 0, 0], [0, -1, 0, 1, 0, 0, 0, 0, 0]])
_YAW_KEEPS_UP = constant([0, 0, 0, 0, 0, 0, 0, 0, 1])


def left_of(direction: Tensor) -> Tensor:
    return direction @ _QUARTER_TURN


def yaw_matrix(direction: Tensor) -> Tensor:
    """[N, 3, 3]. World rows times it are in the frame whose X is the unit `direction` [N, 2]."""
    return (direction @ _YAW_FROM_DIRECTION + _YAW_KEEPS_UP).reshape(-1, 3, 3)
