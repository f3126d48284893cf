"""Last touches for styles and bodies that would otherwise hit the floor or themselves."""

import numpy as np

from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.measures.overlap import colliding_pairs, self_overlap_m
from animation.retarget.limbs import solve_limb
from animation.rig.biped import Biped
from animation.rig.footsteps import UP

ROUNDS = 8
SUNK_M = 5e-4
ARM_SPREAD_STEP_RAD = np.radians(3.0)


def keep_in_range(biped: Biped, root_pos: Array, root_quat: Array, joint_pos: Array) -> Array:
    """`joint_pos` [C, N, D] within its limits. A foot that this tips is stood on its edge."""
    kinematics = biped.kinematics
    joint_pos = joint_pos.clip(*kinematics.dof_range_rad.T)
    for _ in range(ROUNDS):
        body_pos, body_quat = kinematics.forward(root_pos, root_quat, joint_pos)
        depth_m = -kinematics.clearance(body_pos, body_quat)[..., biped.feet]
        if depth_m.max() < SUNK_M:
            break
        for side, foot in enumerate(biped.feet):
            sunk = depth_m[..., side] > 0.5 * SUNK_M
            ankle_pos = body_pos[sunk, foot] + depth_m[sunk, side, None] * UP
            pose = root_pos[sunk], root_quat[sunk], joint_pos[sunk]
            lifted = solve_limb(kinematics, foot, *pose, ankle_pos, body_quat[sunk, foot])
            joint_pos[sunk] = lifted.clip(*kinematics.dof_range_rad.T)
    return joint_pos


def spread_arms(biped: Biped, joint_pos: Array) -> Array:
    """`joint_pos` [C, N, D] with each arm held out, all cycle long, until it clears the body."""
    kinematics = biped.kinematics
    pairs = np.array(colliding_pairs(kinematics)).reshape(-1, 2)
    joint_pos = joint_pos.copy()
    walks = np.arange(len(joint_pos))
    for _ in range(ROUNDS):
        root_pos = np.zeros((*joint_pos[walks].shape[:2], 3))
        root_quat = quat.from_rotvec(root_pos)
        bodies = kinematics.forward(root_pos, root_quat, joint_pos[walks])
        overlaps = self_overlap_m(kinematics, *bodies).max(axis=1) > 0.0
        spread_rad = np.zeros((len(walks), kinematics.dof_count))
        for arm in biped.arms:
            hits = overlaps[:, np.isin(pairs, [arm.upper, arm.lower, arm.end]).any(axis=1)]
            outwards = np.sign(biped.rest_position_m(arm.upper)[1])
            roll = outwards * kinematics.dof_axes[:, arm.upper, 0]
            spread_rad += ARM_SPREAD_STEP_RAD * np.outer(hits.any(axis=1), roll)
        joint_pos[walks] += spread_rad[:, None]
        walks = walks[spread_rad.any(axis=1)]
        if not len(walks):
            break
    return joint_pos
