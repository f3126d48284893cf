"""A few unit meshes, and many copies of one in a single node of the scene."""

import itertools
from typing import Any, NamedTuple

import numpy as np
import viser
from numpy.typing import ArrayLike, NDArray

from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array

_OUT_OF_SIGHT_M = np.array([[0.0, 0.0, -1e4]])


class Mesh(NamedTuple):
    vertices: Array  # [V, 3]
    faces: NDArray[np.integer]  # [T, 3], anticlockwise from outside


def lathe(profile: ArrayLike, sides: int = 20) -> Mesh:
    """Turns points (radius, height) about Z. The outside is to the right of their path."""
    radius, height = np.array(profile, float).T[:, :, None]
    angle = np.linspace(0.0, 2.0 * np.pi, sides, endpoint=False)
    parts = np.broadcast_arrays(radius * np.cos(angle), radius * np.sin(angle), height)
    index = np.arange(radius.size * sides).reshape(-1, sides)
    beside = np.roll(index, -1, axis=1)
    quads = np.stack([index[:-1], beside[:-1], beside[1:], index[1:]], axis=-1)
    # The browser averages normals over triangles, so diagonals that all leaned one way would show.
    quads[:, 1::2] = np.roll(quads[:, 1::2], 1, axis=-1)
    faces = quads[..., [0, 1, 2, 0, 2, 3]]
    return Mesh(np.stack(parts, axis=-1).reshape(-1, 3), faces.reshape(-1, 3))


def _cube() -> Mesh:
    """Each side has its own corners, so that its edges stay sharp."""
    side = np.array([[-1, -1, 1], [1, -1, 1], [1, 1, 1], [-1, 1, 1]], float)
    sides = [
        np.roll(side * [sign, 1, sign], turn, axis=1)
        for sign, turn in itertools.product((1, -1), range(3))
    ]
    faces = 4 * np.arange(6)[:, None] + [0, 1, 2, 0, 2, 3]
    return Mesh(np.vstack(sides), faces.reshape(-1, 3).astype(int))


# Narrow bands at first make the rim's normals those of the tube that it meets.
_LATITUDES = np.radians([0, 3, 9, 19, 33, 50, 70, 90])
DOME = lathe(np.stack([np.cos(_LATITUDES), np.sin(_LATITUDES)], axis=1))
TUBE = lathe([(1, -1), (1, 1)])
CUBE = _cube()
_MERIDIAN = np.radians(np.linspace(-90.0, 90.0, 13))
BALL = lathe(np.stack([np.cos(_MERIDIAN), np.sin(_MERIDIAN)], axis=1))
DISC = lathe([(1, 0), (0, 0)])


def joined(first: Mesh, second: Mesh) -> Mesh:
    faces = np.vstack([first.faces, second.faces + len(first.vertices)])
    return Mesh(np.vstack([first.vertices, second.vertices]), faces)


class Copies:
    """Copies of a mesh, for the price of two messages a frame however many they are.

    With one sRGB colour [3] their number may change. With one each [K, 3] it may not.
    """

    def __init__(
        self, server: viser.ViserServer, name: str, mesh: Mesh, colours: ArrayLike, **looks: Any
    ) -> None:
        linear = np.round(255.0 * (np.asarray(colours) / 255.0) ** 2.2).astype(np.uint8)
        self._count, self._is_empty = len(np.atleast_2d(linear)), True
        pose = (np.tile(part, (self._count, 1)) for part in (quat.IDENTITY, _OUT_OF_SIGHT_M))
        self.node: Any = server.scene.add_batched_meshes_simple(
            name, *mesh, *pose, batched_colors=linear, lod="off", **looks
        )

    def show(
        self, positions: Array, rotations: Array | None = None, scales: Array | None = None
    ) -> None:
        """[..., 3], [..., 4] and [..., 3]."""
        was_empty, self._is_empty = self._is_empty, not positions.size
        if self._is_empty:
            if not was_empty:  # hiding a node and showing it again would lag by a frame
                self.node.batched_positions = np.tile(_OUT_OF_SIGHT_M, (self._count, 1))
            return
        positions = positions.reshape(-1, 3)
        self.node.batched_positions = positions
        if rotations is not None:
            self.node.batched_wxyzs = rotations.reshape(-1, 4)
        elif len(positions) != self._count:
            self.node.batched_wxyzs = np.tile(quat.IDENTITY, (len(positions), 1))
        if scales is not None:
            self.node.batched_scales = scales.reshape(-1, 3).astype(np.float32)
        self._count = len(positions)
