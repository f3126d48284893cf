"""Moves a whole motion about as one rigid thing."""

from dataclasses import replace

import numpy as np

from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.motions.motion import Motion


def turned(motion: Motion, turn: Array) -> Motion:
    """The motion rotated about the origin by the quaternion `turn` [4]."""
    root_quat = quat.continuous(quat.multiply(turn, motion.root_quat))
    ball = motion.ball and replace(
        motion.ball, position_m=quat.rotate(turn, motion.ball.position_m)
    )
    root_pos = quat.rotate(turn, motion.root_pos)
    return replace(motion, root_pos=root_pos, root_quat=root_quat, ball=ball)


def moved(motion: Motion, shift_m: Array) -> Motion:
    """The motion, with its ball, elsewhere by `shift_m` [3] or [F, 3]."""
    ball = motion.ball and motion.ball.moved(shift_m)
    return replace(motion, root_pos=motion.root_pos + shift_m, ball=ball)


def raised(motion: Motion, lift_m: Array) -> Motion:
    """The motion with its root higher by `lift_m` [F]. A ball stays where it is."""
    return replace(motion, root_pos=motion.root_pos + lift_m[..., None] * np.array([0.0, 0.0, 1.0]))


def from_origin(motion: Motion, least_travel_m: float) -> Motion:
    """The motion starting above the origin, and travelling along +X or else facing that way."""
    motion = moved(motion, -motion.root_pos[0] * [1.0, 1.0, 0.0])
    x, y, _ = motion.root_pos[-1]
    travels = np.hypot(x, y) > least_travel_m
    heading_rad = np.arctan2(y, x) if travels else quat.yaw(motion.root_quat[0])
    return turned(motion, quat.from_yaw(-heading_rad))
