"""Stands changed copies of a motion on its own feet again, all frames of all copies at once."""

import numpy as np

from animation.characters.kinematics import Kinematics
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.motions.motion import Motion
from animation.retarget.chains import follow_chain

Poses = tuple[Array, Array, Array]  # root positions, root rotations and joint coordinates

# A change stops short of a joint's limit, and so no knee or elbow snaps straight.
_BALL_MARGIN_RAD, _HINGE_MARGIN_RAD = np.radians([2.0, 15.0])
_ROOT_MOBILITY = np.array([0.1, 0.2, 0.2, 0.4])  # its rise and turns, where a leg's joint has 1
_TURN_WEIGHT = 0.15  # a radian of a foot's turn counts for this share of the character's height
_DAMPING = 1e-5
_LARGEST_STEP_RAD = 0.2
_ROUNDS = 8


class Footing:
    def __init__(self, kinematics: Kinematics, motion: Motion) -> None:
        self._kinematics = kinematics
        self.bodies = kinematics.forward(motion.root_pos, motion.root_quat, motion.joint_pos)
        self._centre_m = kinematics.centre_of_mass(*self.bodies)
        is_hinge = np.bincount(kinematics.dof_body)[kinematics.dof_body] == 1
        low, high = kinematics.dof_range_rad.T
        margin = np.where(is_hinge, _HINGE_MARGIN_RAD, _BALL_MARGIN_RAD)
        margin = np.minimum(margin, 0.1 * (high - low))
        limits = (
            np.minimum(low + margin, motion.joint_pos),
            np.maximum(high - margin, motion.joint_pos),
        )
        self.range_rad = np.array(limits)  # [2, F, D]
        self._legs = [kinematics.own_chain(foot) for foot in kinematics.feet]
        self._leg_dofs = [[d for b in leg for d in kinematics.dofs_of(b)] for leg in self._legs]

    def centred(self, poses: Poses, frames: slice = slice(None)) -> Poses:
        """`poses` [..., frames] moved level, until their weight is over the original's."""
        centre_m = self._kinematics.centre_of_mass(*self._kinematics.forward(*poses))
        return poses[0] + (self._centre_m[frames] - centre_m) * [1.0, 1.0, 0.0], *poses[1:]

    def stood(self, poses: Poses, freedom: Array) -> Poses:
        """`poses` [N, F], centred, in range and with the feet where the original has them.

        By its `freedom` [F, feet], from 0 to 1, a foot instead stays where `poses` has it.
        """
        kinematics, feet = self._kinematics, self._kinematics.feet
        poses = self.centred((*poses[:2], np.clip(poses[2], *self.range_rad)))
        (was_pos, was_rot), (pos, rot) = self.bodies, kinematics.forward(*poses)
        floor_m = np.minimum(kinematics.clearance(was_pos, was_rot), 0.0)
        pos[..., 2] += np.maximum(floor_m - kinematics.clearance(pos, rot), 0.0)
        wanted_pos = was_pos[:, feet] + freedom[..., None] * (pos - was_pos)[..., feet, :]
        wanted_rot = quat.slerp(was_rot[:, feet], rot[..., feet, :], freedom)
        for _ in range(_ROUNDS):
            poses = self.centred(self._nearer(poses, wanted_pos, wanted_rot))
        return poses

    def _nearer(self, poses: Poses, wanted_pos: Array, wanted_rot: Array) -> Poses:
        """One step of damped least squares. The root gives what the legs cannot."""
        kinematics, size_m = self._kinematics, self._kinematics.height_m
        leading = poses[0].shape[:-1]
        root_pos, root_quat, joint_pos = (part.reshape(-1, part.shape[-1]) for part in poses)
        body_pos, body_quat = kinematics.forward(root_pos, root_quat, joint_pos)
        centre_m = kinematics.centre_of_mass(body_pos, body_quat)
        dofs = [dof for leg in self._leg_dofs for dof in leg]
        count, first = len(root_pos), len(_ROOT_MOBILITY)
        effects: Array = np.zeros((count, first + len(dofs), len(self._legs), 6))
        miss: Array = np.zeros((count, len(self._legs), 6))
        # The root turns about the centre of mass's upright, since it is centred again afterwards.
        root_pivots = np.repeat(centre_m[:, None], 3, axis=1)
        root_axes = np.tile(np.eye(3), (count, 1, 1))
        for index, leg in enumerate(self._legs):
            hip = kinematics.parents[leg[0]]
            base = body_pos[:, hip], body_quat[:, hip]
            pos, rot, pivots, axes = follow_chain(kinematics, leg, base, joint_pos)
            rows = [1, 2, 3, *range(first, first + axes.shape[1])]
            first += axes.shape[1]
            pivots, axes = np.hstack([root_pivots, pivots]), np.hstack([root_axes, axes])
            moves = np.cross(axes, pos[:, None] - pivots) / size_m
            effects[:, rows, index] = np.concatenate([moves, _TURN_WEIGHT * axes], axis=-1)
            effects[:, 0, index, 2] = 1.0
            turn = quat.multiply(wanted_rot[..., index, :].reshape(-1, 4), quat.inverse(rot))
            miss[:, index, :3] = (wanted_pos[..., index, :].reshape(-1, 3) - pos) / size_m
            miss[:, index, 3:] = _TURN_WEIGHT * quat.to_rotvec(turn)
        effects, miss = effects.reshape(count, first, -1), miss.reshape(count, -1, 1)

        low, high = np.tile(self.range_rad[..., dofs], (1, leading[0], 1))
        now = joint_pos[:, dofs]
        mobility = np.tile(np.r_[_ROOT_MOBILITY, np.ones(len(dofs))] ** 2, (count, 1))
        # What runs into a limit is held, and the rest is solved again to make up for it.
        for _ in range(2):
            ready = mobility[..., None] * effects
            matrix = effects.mT @ ready + _DAMPING * np.eye(miss.shape[1])
            step = (ready @ np.linalg.solve(matrix, miss))[..., 0]
            turns = step[:, 4:]
            mobility[:, 4:] *= ~(((now <= low) & (turns < 0.0)) | ((now >= high) & (turns > 0.0)))
        step /= np.maximum(np.abs(step).max(axis=1, keepdims=True) / _LARGEST_STEP_RAD, 1.0)
        turn = quat.from_rotvec(step[:, 1:4])
        root_pos = centre_m + quat.rotate(turn, root_pos - centre_m)
        root_pos[:, 2] += size_m * step[:, 0]
        joint_pos = joint_pos.copy()
        joint_pos[:, dofs] = np.clip(now + step[:, 4:], low, high)
        stepped = root_pos, quat.multiply(turn, root_quat), joint_pos
        root_pos, root_quat, joint_pos = (part.reshape(*leading, -1) for part in stepped)
        return root_pos, root_quat, joint_pos
