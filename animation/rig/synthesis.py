"""Builds walks in the style of a gait, at given speeds and turn rates."""

import numpy as np

from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.motions.motion import Motion
from animation.retarget.limbs import solve_limb
from animation.rig.balance import balancing_shift_m
from animation.rig.biped import Biped
from animation.rig.footsteps import Footsteps, Pace, choose_pace, plan_footsteps, to_space
from animation.rig.gait import PHASES, SAMPLES, Gait
from animation.rig.heights import HeightFit

BALANCE_ROUNDS = 4
HEIGHT_STEPS = 4  # in each round
PELVIS_LEAN_SHARE = 0.5  # a fully banked pelvis would make one leg much the shorter
KNEE_FOLLOWS_FOOT = 0.7  # the ankle takes the rest of the twist between pelvis and foot
_UP = np.array([0.0, 0.0, 1.0])


def synthesise(gait: Gait, biped: Biped, speed_m_s: Array, turn_rad_s: Array) -> list[Motion]:
    """One loop for each of the speeds [C] and turn rates [C]."""
    kinematics = biped.kinematics
    pace = choose_pace(gait, biped, speed_m_s, turn_rad_s)
    steps = plan_footsteps(gait, biped, pace)
    pelvis_m, heading_rad = pace.path(PHASES)
    root_quat = quat.multiply(quat.from_yaw(heading_rad), _pelvis_quat(gait, pace))
    hips_m = quat.rotate(root_quat[:, :, None], biped.hips_m)
    upper_body = np.clip(_scaled(gait.joint_pos, pace), *kinematics.dof_range_rad.T)
    upper_body[..., biped.leg_dofs] = 0.0

    heights = HeightFit(gait, biped, pace)
    for rounds_left in reversed(range(BALANCE_ROUNDS)):
        for _ in range(HEIGHT_STEPS):
            heights.improve(to_space(pelvis_m)[:, :, None] + hips_m, steps.ankle_pos)
        root_pos = to_space(pelvis_m) + heights.pelvis_m[..., None] * _UP
        joint_pos = _reach_feet(biped, root_pos, root_quat, upper_body, steps, heights.lift_m)
        if rounds_left:
            bodies = kinematics.forward(root_pos, root_quat, joint_pos)
            pelvis_m += balancing_shift_m(kinematics, pace, *bodies, steps.pressure_centre_m)
    return _close_loops(gait.name, pace, root_pos, root_quat, joint_pos)


def _scaled(curves: Array, pace: Pace) -> Array:
    """Curves [N, K] with their swing about the mean fitted to each stride: [C, N, K]."""
    mean = curves.mean(axis=0)
    return mean + np.multiply.outer(pace.vigour, curves - mean)


def _pelvis_quat(gait: Gait, pace: Pace) -> Array:
    """From the path's heading: [C, N, 4]."""
    bank_rotvec = np.outer(-PELVIS_LEAN_SHARE * np.arctan(pace.lean), [1.0, 0.0, 0.0])
    own_quat = quat.from_rotvec(_scaled(gait.pelvis_rotvec, pace))
    return quat.multiply(quat.from_rotvec(bank_rotvec)[:, None], own_quat)


def _reach_feet(
    biped: Biped, root_pos: Array, root_quat: Array, pose: Array, steps: Footsteps, lift_m: Array
) -> Array:
    """`pose` [C, N, D] with the legs reaching the footsteps, raised by `lift_m` [C, N, 2]."""
    ankle_pos = steps.ankle_pos + lift_m[..., None] * _UP
    for side, foot in enumerate(biped.feet):
        target = ankle_pos[:, :, side], steps.foot_quat[:, :, side]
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


def _close_loops(
    name: str, pace: Pace, root_pos: Array, root_quat: Array, joint_pos: Array
) -> list[Motion]:
    """Motions from poses [C, N, ...], each ending on its first pose, one stride further on."""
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
    return [Motion(name, SAMPLES / float(time_s), *pose, loops=True) for time_s, *pose in cycles]
