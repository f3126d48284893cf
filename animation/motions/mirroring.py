"""A motion with left and right exchanged."""

from dataclasses import replace

import numpy as np

from animation.characters.kinematics import Kinematics
from animation.characters.symmetry import POSITION_SIGNS, ROTATION_SIGNS
from animation.errors import InputError
from animation.geometry import quaternions as quat
from animation.motions.motion import BallTrack, Motion
from animation.retarget.chains import turned_towards

_QUAT_SIGNS = np.append(1.0, ROTATION_SIGNS)


def mirrored(kinematics: Kinematics, motion: Motion) -> Motion:
    """Across the XZ plane. The character's two sides need be only roughly alike."""
    rest_quat = kinematics.rest_pose()[1]
    body_quat = kinematics.forward(motion.root_pos, motion.root_quat, motion.joint_pos)[1]
    turns = quat.multiply(body_quat, quat.inverse(rest_quat))[:, opposite_bodies(kinematics)]
    targets = dict(enumerate(quat.multiply(turns * _QUAT_SIGNS, rest_quat).swapaxes(0, 1)))
    ball = motion.ball
    return replace(
        motion,
        root_pos=motion.root_pos * POSITION_SIGNS,
        root_quat=targets[0],
        joint_pos=turned_towards(kinematics, targets),
        ball=ball and BallTrack(ball.position_m * POSITION_SIGNS, ball.touching[:, ::-1].copy()),
    )


def opposite_bodies(kinematics: Kinematics) -> list[int]:
    """For each body, the one nearest to its mirror image. One on the middle line is its own."""
    rest_pos, rest_quat = kinematics.rest_pose()
    centres_m = rest_pos + quat.rotate(rest_quat, kinematics.mass_centres_m)
    opposites = [0]
    for body, parent in enumerate(kinematics.parents[1:], start=1):
        distances_m = np.linalg.norm(centres_m - centres_m[body] * POSITION_SIGNS, axis=1)
        in_step = np.equal(kinematics.parents, opposites[parent])
        opposites.append(int(np.where(in_step, distances_m, np.inf).argmin()))
    if lone := [body for body, other in enumerate(opposites) if opposites[other] != body]:
        raise InputError(
            f"The character '{kinematics.character.name}' has nothing opposite its "
            f"'{kinematics.names[lone[0]]}', so a clip cannot be mirrored on it. Leave out "
            "'mirror', or mirror the animation before you export it."
        )
    return opposites
