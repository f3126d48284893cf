"""Aims a strike or a throw at targets.

A target is a row of (bearing_rad, distance_m, height_m), from the ground under the root in the
motion's first frame and the way that it faces there. Positive bearings are to the left.
"""

from collections.abc import Sequence

import numpy as np

from animation.characters.kinematics import Kinematics
from animation.characters.mass import GRAVITY_M_S2
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.measures.momentum import Pose
from animation.motions.motion import Motion
from animation.motions.warping import Warp

# Errors that cost as much as a fair change of pose.
_MISS = 0.004  # of the character's height
_LAUNCH_M_S = 0.03

_WATCHED_S = 0.4  # a clip's thrower is taken to look at where the ball is after this long


def strike_moment(kinematics: Kinematics, motion: Motion, limbs: Sequence[int]) -> tuple[int, int]:
    """The body and the frame at which one of `limbs` is farthest from the root, over the ground."""
    bodies = kinematics.forward(motion.root_pos, motion.root_quat, motion.joint_pos)
    points_m = np.array([_point_m(bodies, limb, kinematics.mass_centres_m[limb]) for limb in limbs])
    reach_m = np.linalg.norm((points_m - motion.root_pos)[:, 1:-1, :2], axis=-1)
    which, frame = np.unravel_index(reach_m.argmax(), reach_m.shape)
    return limbs[which], int(frame) + 1


def aimed_strikes(
    kinematics: Kinematics, motion: Motion, limb: int, frame: int, targets: Array
) -> list[Motion]:
    """For each of `targets` [N, 3], a motion with the limb's centre of mass there at `frame`.

    A target that is out of reach gets as near as the body can.
    """
    warp, targets_m = Warp(kinematics, motion, limb, frame), _in_world_m(motion, targets)
    offset_m, root_m = kinematics.mass_centres_m[limb], motion.root_pos[frame]

    def miss(bodies: Pose) -> Array:
        point_m = _point_m(bodies, limb, offset_m)[..., 1, :]
        return (point_m - targets_m) / (_MISS * kinematics.height_m)

    own_m = _point_m(warp.bodies, limb, offset_m)[frame]
    return warp.towards(miss, own_m, targets_m, _turn_rad(own_m - root_m, targets_m - root_m))


def release_moment(kinematics: Kinematics, motion: Motion, hand: int) -> int:
    """The frame of the hand's top speed."""
    bodies = kinematics.forward(motion.root_pos, motion.root_quat, motion.joint_pos)
    path_m = _point_m(bodies, hand, kinematics.mass_centres_m[hand])
    return int(np.linalg.norm(path_m[2:] - path_m[:-2], axis=1).argmax()) + 1


def aimed_throws(
    kinematics: Kinematics,
    motion: Motion,
    hand: int,
    frame: int,
    ball_offset_m: Array,
    targets: Array,
) -> list[Motion]:
    """For each of `targets` [N, 3], a motion whose ball flies through it if let go at `frame`.

    The ball sits at `ball_offset_m` [3] in the hand's frame, and leaves with its mean velocity from
    the frame before to the frame after. Its speed over the ground stays as it is in `motion`, or
    rises to that of the easiest throw that gets there.
    """
    warp, targets_m = Warp(kinematics, motion, hand, frame), _in_world_m(motion, targets)
    before_m, start_m, after_m = _point_m(warp.bodies, hand, ball_offset_m)[frame - 1 : frame + 2]
    own_m_s = (after_m - before_m) * motion.fps / 2

    def miss(bodies: Pose) -> Array:
        before_m, start_m, after_m = np.moveaxis(_point_m(bodies, hand, ball_offset_m), -2, 0)
        needed_m_s = _launch_m_s(targets_m - start_m, float(np.hypot(*own_m_s[:2])))
        return ((after_m - before_m) * motion.fps / 2 - needed_m_s) / _LAUNCH_M_S

    own_m = start_m + own_m_s * _WATCHED_S - [0.0, 0.0, GRAVITY_M_S2 / 2 * _WATCHED_S**2]
    return warp.towards(miss, own_m, targets_m, _turn_rad(own_m_s, targets_m - start_m))


def _launch_m_s(way_m: Array, least_m_s: float) -> Array:
    """The velocity [..., 3] that carries a ball by `way_m`, with a level speed >= `least_m_s`."""
    easiest_s = np.sqrt(2.0 * np.linalg.norm(way_m, axis=-1, keepdims=True) / GRAVITY_M_S2)
    level_m = np.linalg.norm(way_m[..., :2], axis=-1, keepdims=True)
    flight_s = np.clip(level_m / max(least_m_s, 1e-6), 1e-3, easiest_s)
    return way_m / flight_s + flight_s * np.array([0.0, 0.0, GRAVITY_M_S2 / 2])


def _point_m(bodies: Pose, body: int, offset_m: Array) -> Array:
    return bodies[0][..., body, :] + quat.rotate(bodies[1][..., body, :], offset_m)


def _in_world_m(motion: Motion, targets: Array) -> Array:
    bearing_rad, distance_m, height_m = np.transpose(targets)
    way_rad = bearing_rad + quat.yaw(motion.root_quat[0])
    x, y = motion.root_pos[0, :2, None] + distance_m * np.array([np.cos(way_rad), np.sin(way_rad)])
    return np.stack([x, y, height_m], axis=1)


def _turn_rad(own: Array, wanted: Array) -> Array:
    """[N]: the turn over the ground from the direction `own` [3] to each of `wanted` [N, 3]."""
    turns = (wanted[:, :2] @ [1, 1j]) * complex(own[0], -own[1])
    return np.arctan2(turns.imag, turns.real)
