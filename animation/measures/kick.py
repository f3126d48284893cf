"""Finds the kick in a motion that has no ball: the foot, the moment, and where the ball lies."""

import numpy as np

from animation.characters.kinematics import Kinematics
from animation.errors import InputError
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.measures.solids import solids_from
from animation.motions.grounding import rest_axes
from animation.motions.motion import Motion

_SLOWEST_M_S = 2.0
_SEARCHED_M = np.arange(1.0, 0.0, -0.002)


def fastest_low_foot(
    kinematics: Kinematics, motion: Motion, feet: list[int], below_m: float
) -> tuple[int, float]:
    """Which of `feet` sweeps fastest with its lowest point `below_m`, and when."""
    pose = kinematics.forward(motion.root_pos, motion.root_quat, motion.joint_pos)
    speed_m_s = np.linalg.norm(np.gradient(pose[0][:, feet, :2], axis=0), axis=2) * motion.fps
    speed_m_s *= kinematics.clearance(*pose)[:, feet] < below_m
    frame, foot = np.unravel_index(speed_m_s.argmax(), speed_m_s.shape)
    if speed_m_s[frame, foot] < _SLOWEST_M_S:
        raise InputError(
            f"'{motion.name}' shows no kick: no foot passes a ball on the ground at "
            f"{_SLOWEST_M_S:g} m/s or more. Give a clip of a kick, or set kick.foot and "
            "kick.moment_s."
        )
    return feet[foot], float(frame / motion.fps)


def ball_spot_m(
    kinematics: Kinematics, motion: Motion, foot: int, moment_s: float, radius_m: float
) -> Array:
    """[2]: where a ball on the ground, in the way of the foot's middle, is touched just then."""
    times_s = moment_s + np.array([-0.5, 0.0, 0.5]) / motion.fps
    body_pos, body_quat = kinematics.forward(*motion.sample(times_s))
    solids = solids_from([kinematics.character.bodies[foot].shapes])
    lows_m, highs_m = solids.bounds_m()
    middle_m = (lows_m.min(axis=0) + highs_m.max(axis=0)) / 2
    before, now, after = body_pos[:, foot] + quat.rotate(body_quat[:, foot], middle_m)
    spots_m = now + _SEARCHED_M[:, None] * quat.unit((after - before) * [1.0, 1.0, 0.0])
    spots_m[:, 2] = radius_m
    solids = solids.posed(body_pos[1, [foot]], body_quat[1, [foot]])
    within = np.einsum("sij,nsj->nsi", solids.axes, spots_m[:, None] - solids.centre_m)
    beyond = (np.abs(within) - solids.half_size_m).clip(min=0.0)
    touches = (np.linalg.norm(beyond, axis=2) - solids.radius_m).min(axis=1) < radius_m
    if not touches.any():
        raise InputError(
            f"At {moment_s:.2f} s of '{motion.name}', '{kinematics.names[foot]}' passes over a "
            "ball on the ground. Set kick.moment_s to when the foot is low."
        )
    return spots_m[touches.argmax(), :2]


def inside_of_foot_m(kinematics: Kinematics, foot: int) -> Array:
    """[3], in the foot's frame: the middle of the side that faces the other foot."""
    axes = rest_axes(kinematics, foot)
    solids = solids_from([kinematics.character.bodies[foot].shapes]).in_frame(np.zeros(3), axes)
    lows_m, highs_m = solids.bounds_m()
    low_m, high_m = lows_m.min(axis=0), highs_m.max(axis=0)
    patch_m = (low_m + high_m) / 2
    patch_m[1] = (high_m if is_right(kinematics, foot) else low_m)[1]
    return patch_m @ axes


def is_right(kinematics: Kinematics, foot: int) -> bool:
    return bool(kinematics.rest_pose()[0][foot, 1] < 0.0)
