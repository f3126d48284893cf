"""The whole character's angular momentum."""

import numpy as np

from animation.characters.kinematics import Kinematics
from animation.characters.mass import mass_properties
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array

Pose = tuple[Array, Array]  # body positions [..., B, 3] and rotations [..., B, 4]


def angular_momentum(kinematics: Kinematics, before: Pose, after: Pose, fps: float) -> Array:
    """[..., 3] in kg m²/s, about the centre of mass, midway between two poses a frame apart."""
    character, masses_kg = kinematics.character, kinematics.masses_kg

    def arms_m(body_pos: Array, body_quat: Array) -> Array:
        centres_m = body_pos + quat.rotate(body_quat, kinematics.mass_centres_m)
        return centres_m - (masses_kg @ centres_m)[..., None, :] / masses_kg.sum()

    inertias = [mass_properties(b, character.added_inertia_kg_m2)[1] for b in character.bodies]
    own_turn = quat.to_rotvec(quat.multiply(quat.inverse(before[1]), after[1]))
    own = np.einsum("bij,...bj->...bi", inertias, own_turn, optimize=True)
    spins = 0.5 * (quat.rotate(before[1], own) + quat.rotate(after[1], own))
    return fps * (spins.sum(axis=-2) + masses_kg @ np.cross(arms_m(*before), arms_m(*after)))


def standing_inertia_kg_m2(kinematics: Kinematics) -> float:
    """The rest pose's largest moment of inertia, which turns a momentum into a rate of spin."""
    body_pos, body_quat = rest = kinematics.rest_pose()
    turns = quat.from_rotvec(1e-3 * np.eye(3))[:, None]
    turned = quat.rotate(turns, body_pos), quat.multiply(turns, body_quat)
    return float(np.diag(angular_momentum(kinematics, rest, turned, 1e3)).max())
