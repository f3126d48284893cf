"""Draws the ground as a chessboard: level and without end, or on the blocks of a course."""

import math
from typing import TYPE_CHECKING

import numpy as np
import viser

from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from trainer.viewer.meshes import Copies, Mesh

if TYPE_CHECKING:
    from env_bridge.terrain.courses import Course

GROUND_NODE = "/ground"
_TILE = 0.57  # in sizes of the character
_TILES = 120
_LIGHT_RGB, _DARK_RGB, _WALL_RGB = (200, 209, 226), (176, 188, 210), (122, 136, 168)
_OVERLAP_M = 0.001  # every other piece of a beam is this much lower, or joints would flicker


class Floor:
    def __init__(self, server: viser.ViserServer, size_m: float) -> None:
        self._server = server
        # A round number of metres, so that tiles can be counted.
        self._tile_m = 2.0 ** round(math.log2(_TILE * size_m))
        self.reach_m = 0.5 * _TILES * self._tile_m
        self._parts: list[Copies] = []
        self.lay(None, np.zeros((1, 3)))

    def lay(self, course: "Course | None", copies_m: Array) -> None:
        """With a copy of the course at each of `copies_m` [K, 3]."""
        if course is None:
            square = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]])
            tops_m, walls_m = self.reach_m * square[None], np.zeros((0, 4, 3))
            self._slack_m = np.array([np.inf, np.inf, 0.0])
        else:
            tops_m, walls_m = course.top_corners_m(), _walls(course)
            is_beam = any(block.rotation[3] for block in course.blocks)
            tops_m[1::2, :, 2] -= _OVERLAP_M * is_beam
            half_width_m = 0.5 * min(block.size_m[1] for block in course.blocks)
            self._slack_m = np.array([0.0, max(half_width_m - self.reach_m, 0.0), 0.0])
            for quads_m in (tops_m, walls_m):
                quads_m[..., 1] = quads_m[..., 1].clip(-self.reach_m, self.reach_m)
        tiles_m, is_dark = map(np.concatenate, zip(*map(self._tiles, tops_m), strict=True))
        parts = {_LIGHT_RGB: tiles_m[~is_dark], _DARK_RGB: tiles_m[is_dark], _WALL_RGB: walls_m}
        for part in self._parts:
            part.node.remove()
        self._copies_m, self._parts = (
            copies_m,
            [
                Copies(
                    self._server, f"{GROUND_NODE}{index}", _mesh(quads_m), colour, cast_shadow=False
                )
                for index, (colour, quads_m) in enumerate(parts.items())
                if len(quads_m)
            ],
        )

    def show(self, focus_m: Array) -> None:
        """Ground that is larger than what is drawn of it comes along, by whole pairs of tiles."""
        shift_m = (focus_m - focus_m % (2.0 * self._tile_m)).clip(-self._slack_m, self._slack_m)
        for part in self._parts:
            part.show(self._copies_m + shift_m - focus_m)

    def _tiles(self, top_m: Array) -> tuple[Array, np.ndarray]:
        """A block's top [4, 3] as tiles [T, 4, 3], and which of them are dark [T]."""
        corner_m, along_m, across_m = top_m[0], top_m[1] - top_m[0], top_m[3] - top_m[0]
        width_m = float(np.linalg.norm(across_m))
        along, rows = self._cuts(corner_m[0] + 0.5 * across_m[0], along_m[0])
        across, columns = self._cuts(-0.5 * width_m, width_m)
        grid_m = corner_m + along[:, None, None] * along_m + across[:, None] * across_m
        quads_m = np.stack([grid_m[:-1, :-1], grid_m[1:, :-1], grid_m[1:, 1:], grid_m[:-1, 1:]], 2)
        return quads_m.reshape(-1, 4, 3), ((rows[:, None] + columns) % 2 == 1).ravel()

    def _cuts(self, from_m: float, length_m: float) -> tuple[Array, Array]:
        """The shares of a length at which tiles meet, with its ends, and each tile's number."""
        first, last = from_m / self._tile_m, (from_m + length_m) / self._tile_m
        lines = np.arange(math.floor(first), math.ceil(last) + 1.0)
        return (lines.clip(first, last) - first) / (last - first), lines[:-1]


def _walls(course: "Course") -> Array:
    """[K * 4, 4, 3]: the four upright sides of each block."""
    _, half_m, rotation = course.arrays()
    tops_m = course.top_corners_m()
    feet_m = tops_m - quat.rotate(rotation, half_m * [0.0, 0.0, 2.0])[:, None]
    tops_m[..., 2] -= 2.0 * _OVERLAP_M
    quads_m = [feet_m, np.roll(feet_m, -1, axis=1), np.roll(tops_m, -1, axis=1), tops_m]
    return np.stack(quads_m, axis=2).reshape(-1, 4, 3)


def _mesh(quads_m: Array) -> Mesh:
    faces = 4 * np.arange(len(quads_m))[:, None] + np.array([0, 1, 2, 0, 2, 3])
    return Mesh(quads_m.reshape(-1, 3), faces.reshape(-1, 3))
