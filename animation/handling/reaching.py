"""Bends the arms and the back so that the palms are on the ball."""

import numpy as np

from animation.geometry.quaternions import Array
from animation.handling.palms import Palms
from animation.keyframes.least_squares import Series, each_frame, minimise
from animation.motions.motion import Motion

# Each of these errors costs as much as the others.
_SEAT_M, _NORMAL_RAD, _RANGE_RAD = 0.004, 0.08, 0.01
_ARM_RAD, _BACK_RAD = 0.7, 0.08  # from the motion's own pose
_ARM_RAD_S, _ARM_RAD_S2 = 5.0, 120.0  # likewise; the back's are in proportion
_MARGIN_RAD = 0.12  # a drive cannot push a joint that is at the end of its range
_ROUNDS = 12


def reach(palms: Palms, motion: Motion, seats_m: Array, normals: Array, weights: Array) -> Array:
    """Joint coordinates [F, D] for seats and normals [F, 2, 3], where they have weights [F, 2]."""
    kinematics = palms.kinematics
    frames = slice(motion.frame_count - motion.loops)
    dofs = [*palms.back_dofs, *palms.arm_dofs[0], *palms.arm_dofs[1]]
    root_pos, root_quat, own = (
        each[frames] for each in (motion.root_pos, motion.root_quat, motion.joint_pos)
    )
    low, high = kinematics.dof_range_rad[dofs].T
    low = np.minimum(low + _MARGIN_RAD, own[:, dofs])
    high = np.maximum(high - _MARGIN_RAD, own[:, dofs])
    stiffness = np.where(np.isin(dofs, palms.back_dofs), _ARM_RAD / _BACK_RAD, 1.0)
    # In a one-shot, the last frames are not followed by the first.
    left = np.arange(len(own))[::-1, None] + 2 * motion.loops

    def posed(change: Array) -> Array:
        joint_pos = np.broadcast_to(own, (*change.shape[:-1], own.shape[1])).copy()
        joint_pos[..., dofs] += change
        return joint_pos

    def misfit(change: Array) -> Array:
        seat_m, normal = palms.in_world(*kinematics.forward(root_pos, root_quat, posed(change)))
        errors = [(seat_m - seats_m[frames]) / _SEAT_M, (normal - normals[frames]) / _NORMAL_RAD]
        weighted = np.concatenate(errors, axis=-1) * weights[frames, :, None]
        return weighted.reshape(*change.shape[:-1], -1)

    def errors(change: Series) -> list[Series]:
        angles = own[:, dofs] + change.values
        within = angles.clip(low, high)
        speed = change.later() - change
        return [
            each_frame(misfit, change),
            (change - (within - own[:, dofs])) * ((angles != within) / _RANGE_RAD),
            change * (stiffness / _ARM_RAD),
            speed * ((left > 0) * stiffness * motion.fps / _ARM_RAD_S),
            (speed.later() - speed) * ((left > 1) * stiffness * motion.fps**2 / _ARM_RAD_S2),
        ]

    joint_pos = posed(minimise(errors, np.zeros((len(own), len(dofs))), _ROUNDS))
    joint_pos = joint_pos.clip(*kinematics.dof_range_rad.T)
    return np.vstack([joint_pos, joint_pos[:1]]) if motion.loops else joint_pos
