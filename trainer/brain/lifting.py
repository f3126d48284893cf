"""Works out, frame by frame, how a reference's legs would change for higher ground."""

import numpy as np

from animation.characters.kinematics import Kinematics
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.motions.motion import Motion
from animation.motions.tracks import has_closed_form
from animation.retarget.limbs import solve_limb

# In heights of the standing root.
_TYPICAL_LIFT, _LANDED_BELOW = 0.17, 0.01
_UPRIGHT_FROM, _UPRIGHT_AT = 0.4, 0.7


def bake_lifts(motion: Motion, kinematics: Kinematics) -> dict[str, Array]:
    """The columns of `Lifts`, each [frames, ...], in the reference's own frame."""
    size_m, root = kinematics.standing_root_height_m, (motion.root_pos, motion.root_quat)
    body_pos, body_quat = kinematics.forward(*root, motion.joint_pos)
    lift_m, joint_pos = _TYPICAL_LIFT * size_m, motion.joint_pos
    for foot in kinematics.feet:
        if has_closed_form(kinematics, foot):
            place = body_pos[:, foot] + [0.0, 0.0, lift_m]
            joint_pos = solve_limb(kinematics, foot, *root, joint_pos, place, body_quat[:, foot])
    joint_pos = joint_pos.clip(*kinematics.dof_range_rad.T)
    moved_m = kinematics.forward(*root, joint_pos)[0] - body_pos
    unturn = quat.from_yaw(-motion.cycle_turn_rad * np.linspace(0.0, 1.0, motion.frame_count))
    height = motion.root_pos[:, 2] / size_m
    return {
        "joint_pos": (joint_pos - motion.joint_pos) / lift_m,
        "body_pos": quat.rotate(unturn[:, None], moved_m) / lift_m,
        "to_landing_m": _to_landing_m(motion, kinematics),
        "clearance_m": kinematics.clearance(body_pos, body_quat)[:, kinematics.feet].clip(min=0.0),
        "upright": ((height - _UPRIGHT_FROM) / (_UPRIGHT_AT - _UPRIGHT_FROM)).clip(0.0, 1.0),
    }


def _to_landing_m(motion: Motion, kinematics: Kinematics) -> Array:
    """[frames, F]. A landing may be in the next cycle."""
    frames = np.arange(2 * motion.frame_count)
    body_pos, body_quat = kinematics.forward(*motion.sample(frames / motion.fps))
    clearance_m = kinematics.clearance(body_pos, body_quat)[:, kinematics.feet]
    landed = clearance_m < _LANDED_BELOW * kinematics.standing_root_height_m
    # Of the frames from this one on, the first that has landed.
    landing = np.minimum.accumulate(np.where(landed, frames[:, None], frames[-1])[::-1])[::-1]
    feet_m = body_pos[:, kinematics.feet, :2]
    way_m = np.take_along_axis(feet_m, landing[..., None], axis=0) - feet_m
    return np.linalg.norm(way_m, axis=2)[: motion.frame_count]
