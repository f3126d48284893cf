"""A character with everything worked out that a game engine needs to build it."""

import numpy as np
from pydantic import BaseModel
from scipy.spatial.transform import Rotation

from animation.characters.description import Body, Character
from animation.characters.kinematics import Kinematics
from animation.characters.mass import GRAVITY_M_S2, mass_properties
from animation.measures.overlap import colliding_pairs
from env_bridge.engine import GROUND_FRICTION


class Inertia(BaseModel):
    """In the body's frame, with the character's added inertia included.

    So is its joint's armature, about every axis, for the engines that have none.
    """

    centre_m: list[float]
    moments_kg_m2: list[float]  # about the principal axes
    rotation: list[float]  # from those axes to the body's


class Ragdoll(BaseModel):
    character: Character
    control_hz: int
    physics_hz: int
    gravity_m_s2: float
    ground_friction: float  # between themselves, limbs have none
    standing_root_height_m: float
    inertias: list[Inertia]  # one for each body
    colliding_pairs: list[tuple[int, int]]  # no other two bodies collide


def describe_ragdoll(character: Character, control_hz: int, physics_hz: int) -> Ragdoll:
    kinematics = Kinematics(character)
    return Ragdoll(
        character=character,
        control_hz=control_hz,
        physics_hz=physics_hz,
        gravity_m_s2=GRAVITY_M_S2,
        ground_friction=GROUND_FRICTION,
        standing_root_height_m=kinematics.standing_root_height_m,
        inertias=[_inertia(body, character.added_inertia_kg_m2) for body in character.bodies],
        colliding_pairs=colliding_pairs(kinematics) if character.self_collision else [],
    )


def armature_kg_m2(body: Body) -> float:
    return body.joint.armature_kg_m2 if body.joint else 0.0


def _inertia(body: Body, added_kg_m2: float) -> Inertia:
    centre_m, tensor = mass_properties(body, added_kg_m2 + armature_kg_m2(body))
    moments, axes = np.linalg.eigh(tensor)
    axes[:, 2] = np.cross(axes[:, 0], axes[:, 1])
    rotation = Rotation.from_matrix(axes).as_quat(scalar_first=True)
    return Inertia(
        centre_m=centre_m.tolist(), moments_kg_m2=moments.tolist(), rotation=rotation.tolist()
    )
