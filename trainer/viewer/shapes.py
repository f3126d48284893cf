"""Draws spheres, capsules and boxes that are fixed to moving bodies."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import viser
from scipy.spatial.transform import Rotation

from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.measures.solids import Solids
from trainer.viewer.meshes import CUBE, DOME, TUBE, Copies

_MESHES = {"domes": DOME, "tubes": TUBE, "cubes": CUBE}
_UPSIDE_DOWN = np.array([0.0, 1.0, 0.0, 0.0])


class Shapes:
    """Three nodes draw any number of characters. `colours` [S, 3] has a row for each solid.

    With `as_wires`, capsules are drawn without their ends, which are most of their triangles.
    """

    def __init__(
        self,
        server: viser.ViserServer,
        name: str,
        solids: Solids,
        colours: Array,
        as_wires: bool = False,
        **looks: Any,
    ) -> None:
        self._server, self._name, self._looks = server, name, looks
        pieces = [
            (body, colours[index], *piece)
            for index, body in enumerate(solids.body)
            for piece in _cut_up(solids, index)
            if not (as_wires and piece[0] == "domes" and solids.half_size_m[index, 2])
        ]
        self._body, self._colour, kinds, self._position_m, self._rotation, self._scale_m = map(
            np.array, zip(*pieces, strict=True)
        )
        self._pieces_of = {kind: np.flatnonzero(kinds == kind) for kind in _MESHES if kind in kinds}
        self._copies: dict[str, Copies] = {}
        self._count = 0

    def show(self, poses: Array) -> None:
        """[N, B, 7]: each body's position and rotation."""
        if not len(poses):
            for copies in self._copies.values():
                copies.show(poses)
            return
        if len(poses) != self._count:
            self._build(len(poses))
        position, rotation = poses[:, self._body, :3], poses[:, self._body, 3:]
        position = position + quat.rotate(rotation, self._position_m)
        rotation = quat.multiply(rotation, self._rotation)
        for kind, pieces in self._pieces_of.items():
            self._copies[kind].show(position[:, pieces], rotation[:, pieces])

    def _build(self, count: int) -> None:
        self._count = count
        for kind, pieces in self._pieces_of.items():
            if kind in self._copies:
                self._copies[kind].node.remove()
            self._copies[kind] = Copies(
                self._server,
                f"{self._name}/{kind}",
                _MESHES[kind],
                np.tile(self._colour[pieces], (count, 1)),
                batched_scales=np.tile(self._scale_m[pieces], (count, 1)),
                **self._looks,
            )


def _cut_up(solids: Solids, index: int) -> Iterator[tuple[str, Array, Array, Array]]:
    """Kind, position, rotation and scale. No piece is inside another, as a ghost would show."""
    centre_m, half_m, axes = solids.centre_m[index], solids.half_size_m[index], solids.axes[index]
    rotation = Rotation.from_matrix(axes.T).as_quat(scalar_first=True)
    if not (radius_m := solids.radius_m[index]):
        yield "cubes", centre_m, rotation, half_m
        return
    to_end_m, ball_m = half_m[2] * axes[2], np.full(3, radius_m)
    yield "domes", centre_m + to_end_m, rotation, ball_m
    yield "domes", centre_m - to_end_m, quat.multiply(rotation, _UPSIDE_DOWN), ball_m
    if half_m[2]:
        yield "tubes", centre_m, rotation, np.array([radius_m, radius_m, half_m[2]])
