"""A character's shapes as arrays, in one form that covers spheres, capsules and boxes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from animation.characters.description import Box, Capsule, Character, Shape
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array


@dataclass(frozen=True)
class Solids:
    """S solids, each the points within `radius_m` of a box-shaped core.

    A box has no radius. A capsule's core is a segment along its last axis, a sphere's a point.
    """

    body: NDArray[np.intp]  # [S]
    half_size_m: Array  # [S, 3], of the core
    radius_m: Array  # [S]
    centre_m: Array  # [..., S, 3]
    axes: Array  # [..., S, 3, 3], one unit vector a row

    def posed(self, body_pos: Array, body_quat: Array) -> "Solids":
        """From the bodies' frames to the world, for poses [..., B, 3] and [..., B, 4]."""
        turn = body_quat[..., self.body, :]
        centre_m = body_pos[..., self.body, :] + quat.rotate(turn, self.centre_m)
        return replace(self, centre_m=centre_m, axes=quat.rotate(turn[..., None, :], self.axes))

    def in_frame(self, origin_m: Array, axes: Array) -> "Solids":
        """The same solids in the frame at `origin_m` [3] whose axes are the rows of `axes`."""
        return replace(self, centre_m=(self.centre_m - origin_m) @ axes.T, axes=self.axes @ axes.T)

    def bounds_m(self) -> tuple[Array, Array]:
        """Each solid's lowest and highest coordinates: [..., S, 3] twice."""
        reach_m = (self.half_size_m[..., None] * np.abs(self.axes)).sum(axis=-2)
        reach_m += self.radius_m[:, None]
        return self.centre_m - reach_m, self.centre_m + reach_m


def solids_of(character: Character) -> Solids:
    """Every shape, in its body's frame and in the description's order."""
    return solids_from([body.shapes for body in character.bodies])


def solids_from(bodies: Sequence[Sequence[Shape]]) -> Solids:
    """From each body's shapes."""
    rows = [(index, *_solid(shape)) for index, shapes in enumerate(bodies) for shape in shapes]
    return Solids(*map(np.array, zip(*rows, strict=True)))


def _solid(shape: Shape) -> tuple[Array, float, Array, Array]:
    if isinstance(shape, Box):
        return np.array(shape.size_m) / 2, 0.0, np.array(shape.centre_m), np.eye(3)
    if not isinstance(shape, Capsule):
        return np.zeros(3), shape.radius_m, np.array(shape.centre_m), np.eye(3)
    half_span_m = np.subtract(shape.to_m, shape.from_m) / 2
    half_length_m = np.linalg.norm(half_span_m)
    along = half_span_m / half_length_m
    across = np.cross(along, np.eye(3)[np.abs(along).argmin()])
    across /= np.linalg.norm(across)
    axes = np.array([across, np.cross(along, across), along])
    return np.array([0.0, 0.0, half_length_m]), shape.radius_m, half_span_m + shape.from_m, axes
