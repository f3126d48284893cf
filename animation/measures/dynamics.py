"""The joint torques that a motion would take, estimated by inverse dynamics."""

import numpy as np

from animation.characters.kinematics import Kinematics
from animation.characters.mass import GRAVITY_M_S2, mass_properties
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.motions.motion import Motion
from animation.motions.signals import smooth

_CUTOFF_HZ = 6.0  # a simulated body rounds off whatever is quicker
_TOUCHING = 0.006  # of the character's height
_SHARING_ROUNDS = 30


def joint_torques_nm(kinematics: Kinematics, motion: Motion) -> Array:
    """[F, B]: the size of the torque at each body's joint, about the axes that it drives."""
    by_body = np.equal.outer(kinematics.dof_body, range(len(kinematics.names)))
    return np.sqrt(np.square(drive_torques_nm(kinematics, motion)) @ by_body)


def drive_torques_nm(kinematics: Kinematics, motion: Motion) -> Array:
    """[F, D]: the torque about each joint coordinate.

    The ground's force is shared among the points that touch it, so as to balance the body.
    """
    body_pos, body_quat = kinematics.forward(motion.root_pos, motion.root_quat, motion.joint_pos)
    centres_m = body_pos + quat.rotate(body_quat, kinematics.mass_centres_m)

    def rate(values: Array) -> Array:
        return np.gradient(values, axis=0, edge_order=2) * motion.fps

    acceleration = rate(rate(smooth(centres_m, motion.fps, _CUTOFF_HZ)))
    force_n = kinematics.masses_kg[:, None] * (acceleration + np.array([0, 0, GRAVITY_M_S2]))
    turning = quat.unit(smooth(quat.continuous(body_quat), motion.fps, _CUTOFF_HZ))
    own_spin = 2.0 * quat.multiply(quat.inverse(turning), rate(turning))[..., 1:]
    character = kinematics.character
    inertias = [mass_properties(b, character.added_inertia_kg_m2)[1] for b in character.bodies]
    momentum = quat.rotate(turning, np.einsum("bij,fbj->fbi", inertias, own_spin))
    # All moments are about the ground under the root.
    origin_m = motion.root_pos[:, None] * [1.0, 1.0, 0.0]
    moment_nm = rate(momentum) + np.cross(centres_m - origin_m, force_n)

    points_m = kinematics.hull_points(body_pos, body_quat) - origin_m
    points_m[..., 2] -= kinematics.hull_radii_m
    total_n = force_n.sum(axis=1)
    shares = _ground_shares(
        points_m / kinematics.height_m, total_n, moment_nm.sum(axis=1) / kinematics.height_m
    )
    for body in np.unique(kinematics.hull_body[shares.any(axis=0)]):
        own = kinematics.hull_body == body
        force_n[:, body] -= shares[:, own].sum(axis=1, keepdims=True) * total_n
        arm_m = np.einsum("fh,fhx->fx", shares[:, own], points_m[:, own])
        moment_nm[:, body] -= np.cross(arm_m, total_n)

    for body in range(len(kinematics.names) - 1, 0, -1):
        force_n[:, kinematics.parents[body]] += force_n[:, body]
        moment_nm[:, kinematics.parents[body]] += moment_nm[:, body]
    torque_nm = moment_nm - np.cross(body_pos - origin_m, force_n)
    own_nm = quat.rotate(quat.inverse(body_quat), torque_nm)
    return np.einsum("dbi,fbi->fd", kinematics.dof_axes, own_nm)


def _ground_shares(points: Array, force: Array, moment: Array) -> Array:
    """[F, H]: shares of `force` [F, 3] whose centre is as near as can be to giving `moment`."""
    touching = points[..., 2] < _TOUCHING
    used = touching.any(axis=0)
    shares = np.zeros(touching.shape)
    if not used.any():
        return shares
    upward = np.maximum(force[:, 2:], 0.1 * np.abs(force[:, 2]).max() + 1e-12)
    wanted = np.stack([-moment[:, 1], moment[:, 0]], axis=1) / upward
    arms = points[:, used, :2] - wanted[:, None]
    own = touching[:, used] / np.maximum(touching.sum(axis=1, keepdims=True), 1)
    for _ in range(_SHARING_ROUNDS):
        miss = np.einsum("fh,fhx->fx", own, arms)
        pull = np.vecdot(arms - miss[:, None], miss[:, None])
        spread = np.einsum("fh,fh->f", own, np.vecdot(arms, arms))[:, None] + 1e-12
        own = own * np.exp(-np.clip(pull / spread, -2.0, 2.0))
        own /= np.maximum(own.sum(axis=1, keepdims=True), 1e-300)
    shares[:, used] = own
    return shares
