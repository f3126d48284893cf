"""Works out, frame by frame, all that the brain and the rewards ask of a reference motion.

Directions are in the reference's own frame, which turns evenly with a loop's turn. So a loop's
last frame equals its first, and motions that turn at different rates can be blended.
"""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from animation.characters.kinematics import Kinematics
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.motions.motion import Motion
from animation.motions.signals import Mask

# Shares of the character's height.
_MAY_TOUCH_BELOW = 0.03
_PLANTED_BELOW = 0.005
_HOLDABLE_SPEED_PER_S = 0.3
_LYING_M, _TURNING_BLUR_S = 0.51, 0.15  # the first is over the largest ball's radius


def bake(motion: Motion, kinematics: Kinematics, lead_s: float) -> dict[str, Array]:
    """The columns of `ReferenceFrame`, each [frames, ...].

    `lead_s` is how far ahead the joint targets look.
    """
    frames, step_s = motion.frame_count, 1.0 / motion.fps
    times_s: Array = np.arange(frames, dtype=np.float64) * step_s
    # Axis 0 is before, now and after, then the same three ahead.
    offsets_s = np.add.outer([0.0, lead_s], [-step_s, 0.0, step_s]).reshape(6, 1)
    root_pos, root_quat, joint_pos = (
        part.reshape(6, frames, -1) for part in motion.sample((times_s + offsets_s).ravel())
    )
    yaw_rad = frame_yaw_rad(motion, times_s)
    unturn = quat.from_yaw(-yaw_rad)
    root_pos = quat.rotate(unturn, root_pos - root_pos[1] * [1.0, 1.0, 0.0])
    root_quat = quat.multiply(unturn, root_quat)
    body_pos, body_quat = kinematics.forward(root_pos[:3], root_quat[:3], joint_pos[:3])
    centre = kinematics.centre_of_mass(body_pos, body_quat)
    clearance = kinematics.clearance(body_pos[1], body_quat[1])
    joint_quat = quat.from_rotvec(np.tensordot(joint_pos, kinematics.dof_axes, axes=1))

    per_second = np.full((frames, 1), 0.5 / step_s)
    holds = not motion.loops and holds_last_pose(motion, kinematics)
    if not motion.loops:
        per_second[[0, -1]] *= 2  # the ends have a neighbour on one side only
        per_second[-1] *= not holds

    def to_dofs(rotvec: Array) -> Array:
        return np.tensordot(rotvec, kinematics.dof_axes, axes=([-2, -1], [1, 2]))

    def joint_step(start: int) -> Array:
        turn = quat.multiply(quat.inverse(joint_quat[start]), joint_quat[start + 2])
        return to_dofs(quat.to_rotvec(turn))

    # A drive's damping holds a moving joint back by this long, so its target leads by as much.
    lag_s = kinematics.damping_nms_rad / kinematics.stiffness_nm_rad
    joint_target = joint_pos[4] + lag_s * (joint_pos[5] - joint_pos[3]) * (0.5 / step_s)
    if holds:
        joint_target[-1] = joint_pos[1, -1]
    root_step = quat.to_rotvec(quat.multiply(root_quat[2], quat.inverse(root_quat[0])))
    upright = quat.continuous(root_quat[1])
    return {
        "phase_rate_hz": np.full(frames, 1.0 / motion.seconds),
        "turn_rad_s": np.gradient(yaw_rad, step_s),
        "loops": np.full(frames, float(motion.loops)),
        "ends": np.full(frames, float(not motion.loops and not holds)),
        "root_height": root_pos[1, :, 2] - np.minimum(clearance.min(axis=1), 0.0),
        "root_quat": upright * np.copysign(1.0, upright[0, 0]),
        "root_vel": (root_pos[2] - root_pos[0]) * per_second,
        "root_spin": root_step * per_second,
        "joint_quat": joint_quat[1][:, kinematics.jointed],
        "joint_vel": joint_step(0) * per_second,
        "joint_target": joint_target,
        "body_pos": body_pos[1] - root_pos[1, :, None],
        "centre_pos": centre[1] - root_pos[1],
        "centre_vel": (centre[2] - centre[0]) * per_second,
        "foot_vel": (body_pos[2] - body_pos[0])[:, kinematics.feet] * per_second[:, None],
        "planted": 1.0 * (clearance[:, kinematics.feet] < _PLANTED_BELOW * kinematics.height_m),
        "may_touch": np.tile(1.0 * may_touch(kinematics, clearance), (frames, 1)),
    }


def frame_yaw_rad(motion: Motion, times_s: Array) -> Array:
    """How far the reference's own frame has turned.

    On the way to a ball that lies still it turns with the body. Then "ahead" means the same to the
    network whichever way a take goes, and what it learns from one take serves the others.
    """
    ball_m = motion.ball.position_m if motion.ball else None
    if ball_m is None or motion.loops or ball_m[0, 2] > _LYING_M or np.ptp(ball_m[:3], 0).any():
        return motion.cycle_turn_rad / motion.seconds * times_s
    own_rad = np.unwrap(quat.yaw(motion.root_quat))
    own_rad = gaussian_filter1d(own_rad, _TURNING_BLUR_S * motion.fps, mode="nearest")
    return np.interp(times_s * motion.fps, np.arange(motion.frame_count), own_rad - own_rad[0])


def may_touch(kinematics: Kinematics, clearance_m: Array) -> Mask:
    """[B]: the feet, and whatever else a motion of `clearance_m` [F, B] brings to the ground."""
    allowed: Mask = clearance_m.min(axis=0) < _MAY_TOUCH_BELOW * kinematics.height_m
    allowed[kinematics.feet] = True
    return allowed


def holds_last_pose(motion: Motion, kinematics: Kinematics) -> bool:
    """Whether it is nearly still, with its centre of mass over what touches the ground."""
    height_m = kinematics.height_m
    pose = kinematics.forward(motion.root_pos[-2:], motion.root_quat[-2:], motion.joint_pos[-2:])
    before, centre = kinematics.centre_of_mass(*pose)
    velocity, points = (centre - before) * motion.fps, kinematics.hull_points(*pose)[1]
    support = points[points[:, 2] - kinematics.hull_radii_m < _MAY_TOUCH_BELOW * height_m, :2]
    if len(support) == 0 or np.linalg.norm(velocity) > _HOLDABLE_SPEED_PER_S * height_m:
        return False
    angles = np.linspace(0.0, 2 * np.pi, 16, endpoint=False)
    reach_m = ((support - centre[:2]) @ np.array([np.cos(angles), np.sin(angles)])).max(axis=0)
    return bool(reach_m.min() > -0.01 * height_m)
