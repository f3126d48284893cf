"""Brings a one-shot motion to a stand, so that its last pose can be held."""

from dataclasses import replace

import numpy as np

from animation.characters.kinematics import Kinematics
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.motions.motion import Motion
from animation.motions.signals import smoothstep
from animation.retarget.chains import solve_chain

_STEPPING_S, _HALTING_S, _STILL_S = 0.35, 0.6, 0.1
_RAISED_M, _LONGEST_STEP_SHARE, _WIDER = 0.03, 0.25, 1.2
_STANDING_SHARE = 0.95  # of the root's full height, so that the knees stay bent
_BALANCING_ROUNDS = 3


def brought_to_a_stand(kinematics: Kinematics, motion: Motion) -> Motion:
    """A raised foot comes down beside the lowest, and the body settles over their middle."""
    frames = round((_HALTING_S + _STILL_S) * motion.fps)
    times_s = np.arange(1, frames + 1) / motion.fps
    stepped, halted = (smoothstep(times_s, 0.0, each) for each in (_STEPPING_S, _HALTING_S))
    feet, (rest_pos, rest_quat) = kinematics.feet, kinematics.rest_pose()
    last = motion.root_pos[-1], motion.root_quat[-1], motion.joint_pos[-1]
    body_pos, body_quat = kinematics.forward(*last)
    yaws_rad = quat.yaw(quat.multiply(body_quat, quat.inverse(rest_quat)))
    flat_m, heights_m = body_pos[feet], kinematics.clearance(body_pos, body_quat)[feet]
    support = feet[heights_m.argmin()]
    for at in np.flatnonzero(heights_m > heights_m.min() + _RAISED_M):
        yaws_rad[[0, feet[at]]] = yaws_rad[support]
        facing, step_m = quat.from_yaw(yaws_rad[support]), rest_pos[feet[at]] - rest_pos[support]
        ahead_m = quat.rotate(quat.inverse(facing), flat_m[at] - body_pos[support])[0]
        longest_m = _LONGEST_STEP_SHARE * kinematics.standing_root_height_m
        step_m = _WIDER * step_m + [np.clip(ahead_m, -longest_m, longest_m), 0.0, 0.0]
        flat_m[at] = body_pos[support] + quat.rotate(facing, step_m)
    upright = quat.multiply(quat.from_yaw(yaws_rad), rest_quat)
    flat_m[:, 2] = rest_pos[feet, 2] - rest_pos[0, 2] + kinematics.standing_root_height_m
    middle_m = (flat_m + quat.rotate(upright[feet], kinematics.mass_centres_m[feet])).mean(axis=0)

    def eased(start: Array, end: Array, share: Array) -> Array:
        return start + share[:, None] * (end - start)

    def turned(body: int, share: Array) -> Array:
        start, end = (np.tile(each[body], (frames, 1)) for each in (body_quat, upright))
        return quat.slerp(start, end, share)

    end_m = np.append(middle_m[:2], _STANDING_SHARE * kinematics.standing_root_height_m)
    root_quat, joint_pos = turned(0, halted), np.tile(last[2], (frames, 1))
    for _ in range(_BALANCING_ROUNDS):
        root_pos = eased(last[0], end_m, halted)
        for foot, place_m in zip(feet, flat_m, strict=True):
            track = eased(body_pos[foot], place_m, stepped), turned(foot, stepped)
            chain = kinematics.chain(foot)
            joint_pos = solve_chain(kinematics, chain, (root_pos, root_quat), joint_pos, *track)
        pose = kinematics.forward(root_pos[-1], root_quat[-1], joint_pos[-1])
        end_m[:2] += (middle_m - kinematics.centre_of_mass(*pose))[:2]
    return replace(
        motion,
        root_pos=np.vstack([motion.root_pos, root_pos]),
        root_quat=quat.continuous(np.vstack([motion.root_quat, root_quat])),
        joint_pos=np.vstack([motion.joint_pos, joint_pos]),
    )
