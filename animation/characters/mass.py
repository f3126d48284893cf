"""Mass properties of a body, as stated, or with its mass spread evenly through its shapes."""

import numpy as np

from animation.characters.description import Body, Box, Capsule, Shape
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array

GRAVITY_M_S2 = 9.81


def mass_properties(body: Body, added_inertia_kg_m2: float = 0.0) -> tuple[Array, Array]:
    """The centre of mass [3] and the inertia about it [3, 3], in the body's frame."""
    if stated := body.inertia:
        axes = quat.to_matrix(quat.unit(np.array(stated.rotation)))
        moments = np.array(stated.moments_kg_m2) + added_inertia_kg_m2
        return np.array(stated.centre_m), axes * moments @ axes.T
    volumes, centres, inertias = map(np.array, zip(*map(_solid, body.shapes), strict=True))
    density = body.mass_kg / volumes.sum()
    centre = volumes @ centres / volumes.sum()
    inertia = added_inertia_kg_m2 * np.eye(3)
    for volume, arm, own in zip(volumes, centres - centre, inertias, strict=True):
        inertia += density * (own + volume * (arm @ arm * np.eye(3) - np.outer(arm, arm)))
    return centre, inertia


def volume_m3(shape: Shape) -> float:
    return _solid(shape)[0]


def _solid(shape: Shape) -> tuple[float, Array, Array]:
    """Volume, centre and inertia at unit density."""
    if isinstance(shape, Box):
        squares = np.square(shape.size_m)
        volume = float(np.prod(shape.size_m))
        return volume, np.array(shape.centre_m), np.diag(volume * (squares.sum() - squares) / 12)
    radius = shape.radius_m
    ball = 4 / 3 * np.pi * radius**3
    if not isinstance(shape, Capsule):
        return ball, np.array(shape.centre_m), 0.4 * ball * radius**2 * np.eye(3)
    span = np.subtract(shape.to_m, shape.from_m)
    length = float(np.linalg.norm(span))
    tube = np.pi * radius**2 * length
    along = (tube / 2 + 0.4 * ball) * radius**2
    across = tube * (length**2 / 12 + radius**2 / 4) + ball * (
        0.4 * radius**2 + length**2 / 4 + 3 * length * radius / 8
    )
    on_axis = np.outer(span, span) / length**2
    centre = np.array(shape.from_m) + span / 2
    return tube + ball, centre, along * on_axis + across * (np.eye(3) - on_axis)
