"""Builds walks in the style of a gait, at given speeds and turn rates."""

import numpy as np

from animation.errors import InputError
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.motions.motion import Motion
from animation.retarget.limbs import solve_limb
from animation.rig.balance import imbalance_m, pelvis_shift_m
from animation.rig.biped import Biped
from animation.rig.corrections import keep_in_range, spread_arms
from animation.rig.footsteps import Pace, choose_pace, plan_footsteps, to_space
from animation.rig.gait import PHASES, Gait
from animation.rig.knee_fit import KneeFit

BALANCE_ROUNDS = 4
KNEE_STEPS = 4  # in each round
PELVIS_LEAN_SHARE = 0.1  # the back does the rest: banking lifts the hip that has furthest to reach
MOST_MISS_LEGS = 0.06
KNEE_FOLLOWS_FOOT = 0.7  # the ankle takes the rest of the twist between pelvis and foot


def synthesise(gait: Gait, biped: Biped, speed_m_s: Array, turn_rad_s: Array) -> list[Motion]:
    """One loop for each of the speeds [C] and turn rates [C]."""
    kinematics = biped.kinematics
    pace = choose_pace(gait, biped, speed_m_s, turn_rad_s)
    steps = plan_footsteps(gait, biped, pace)
    pelvis_m, heading_rad = pace.path(PHASES)
    root_quat = quat.multiply(quat.from_yaw(heading_rad), _pelvis_quat(gait, pace))
    hips_m = quat.rotate(root_quat[:, :, None], biped.hips_m)
    upper_body = pace.scaled(gait.joint_pos)
    upper_body += biped.bend_back((1.0 - PELVIS_LEAN_SHARE) * pace.lean_rotvec)[:, None]
    upper_body = upper_body.clip(*kinematics.dof_range_rad.T)
    upper_body[..., biped.leg_dofs] = 0.0

    earlier_m = steps.early_pressure_m - steps.late_pressure_m
    surge_m = to_space(pelvis_shift_m(kinematics, pace, earlier_m))
    fit = KneeFit(gait, biped, pace, steps.ankle_pos, surge_m)
    for rounds_left in reversed(range(BALANCE_ROUNDS)):
        for _ in range(KNEE_STEPS):
            fit.improve(to_space(pelvis_m)[:, :, None] + hips_m)
        root_pos = to_space(pelvis_m) + fit.pelvis_offset_m
        joint_pos = reach_feet(
            biped, root_pos, root_quat, upper_body, fit.ankle_pos, steps.foot_quat
        )
        if rounds_left:
            bodies = kinematics.forward(root_pos, root_quat, joint_pos)
            pressure_m = steps.late_pressure_m + fit.earliness[:, None] * earlier_m
            tipping_m = imbalance_m(kinematics, pace, *bodies, pressure_m)
            pelvis_m -= pelvis_shift_m(kinematics, pace, tipping_m)
    joint_pos = keep_in_range(biped, root_pos, root_quat, spread_arms(biped, joint_pos))
    check_feet(
        gait.name, biped, kinematics.forward(root_pos, root_quat, joint_pos)[0], fit.ankle_pos
    )
    return close_loops(gait.name, pace, root_pos, root_quat, joint_pos)


def _pelvis_quat(gait: Gait, pace: Pace) -> Array:
    """From the path's heading: [C, N, 4]."""
    own_quat = quat.from_rotvec(pace.scaled(gait.pelvis_rotvec))
    return quat.multiply(quat.from_rotvec(PELVIS_LEAN_SHARE * pace.lean_rotvec)[:, None], own_quat)


def reach_feet(
    biped: Biped, root_pos: Array, root_quat: Array, pose: Array, ankle_pos: Array, foot_quat: Array
) -> Array:
    """`pose` [C, N, D] with the legs reaching ankles [C, N, 2, 3] and feet [C, N, 2, 4]."""
    for side, foot in enumerate(biped.feet):
        target = ankle_pos[:, :, side], foot_quat[:, :, side]
        pose = solve_limb(
            biped.kinematics,
            foot,
            root_pos,
            root_quat,
            pose,
            *target,
            follow_end=KNEE_FOLLOWS_FOOT,
            softness=0.0,
        )
    return pose


def check_feet(name: str, biped: Biped, body_pos: Array, ankle_pos: Array) -> None:
    miss_m = np.linalg.norm(body_pos[..., biped.feet, :] - ankle_pos, axis=-1).max()
    if not miss_m < MOST_MISS_LEGS * biped.leg_m:
        raise InputError(
            f"The legs of '{biped.kinematics.character.name}' cannot reach the steps of '{name}' "
            "within their joints' ranges. Widen the ranges, or use a clip with shorter steps."
        )


def close_loops(
    name: str, pace: Pace, root_pos: Array, root_quat: Array, joint_pos: Array
) -> list[Motion]:
    """Motions from poses [C, N, ...], each ending on its first pose, one stride further on."""
    frames = root_pos.shape[1]
    stride_m, stride_rad = pace.path(np.ones(1))
    turn = quat.from_yaw(stride_rad)
    end_pos = to_space(stride_m) + quat.rotate(turn, root_pos[:, :1])
    cycles = zip(
        pace.stride_s,
        np.concatenate([root_pos, end_pos], axis=1),
        np.concatenate([root_quat, quat.multiply(turn, root_quat[:, :1])], axis=1),
        np.concatenate([joint_pos, joint_pos[:, :1]], axis=1),
        strict=True,
    )
    return [
        Motion(name, frames / float(stride_s), positions, rotations, joints, loops=True)
        for stride_s, positions, rotations, joints in cycles
    ]
