"""Sentences about what is still wrong with a finished motion."""

import numpy as np

from animation.characters.kinematics import Kinematics
from animation.measures.overlap import colliding_pairs, self_overlap_m
from animation.motions.motion import Motion

_FAIR_ERROR_M = 0.06
_FAIR_SLIP_M_S = 0.05
_FAIR_OVERLAP_M = 0.01
_FAIR_SEAM_RAD = 0.6
_TOUCHING_M = 0.003


def foot_slip_m_s(kinematics: Kinematics, motion: Motion) -> float:
    """The mean horizontal speed of a foot's lowest point, while that is on the ground."""
    pose = kinematics.forward(motion.root_pos, motion.root_quat, motion.joint_pos)
    points_m = kinematics.hull_points(*pose)
    heights_m = points_m[..., 2] - kinematics.hull_radii_m
    heights_m = np.maximum(heights_m[1:], heights_m[:-1])
    speeds_m_s = np.linalg.norm(np.diff(points_m[..., :2], axis=0), axis=-1) * motion.fps
    slips: list[float] = []
    for foot in kinematics.feet:
        own_m = np.where(kinematics.hull_body == foot, heights_m, np.inf)
        lowest = np.arange(len(own_m)), own_m.argmin(axis=1)
        slips.extend(speeds_m_s[lowest][own_m[lowest] < _TOUCHING_M])
    return float(np.mean(slips)) if slips else 0.0


def review_seam(kinematics: Kinematics, cycle: Motion) -> list[str]:
    """For a cycle that has not been closed yet."""
    gaps_rad = np.abs(cycle.joint_pos[-1] - cycle.joint_pos[0])
    if gaps_rad.max() <= _FAIR_SEAM_RAD:
        return []
    body = kinematics.names[kinematics.dof_body[gaps_rad.argmax()]]
    return [
        f"The loop's first and last poses differ by {np.degrees(gaps_rad.max()):.0f} degrees at "
        f"{body}, and were blended to meet."
    ]


def review(kinematics: Kinematics, motion: Motion, error_m: float) -> list[str]:
    warnings = []
    if error_m > _FAIR_ERROR_M:
        warnings.append(
            f"Hands, feet and head are {100 * error_m:.0f} cm from the source's on average. "
            "The character's joint ranges may be too narrow for this clip."
        )
    if (slip_m_s := foot_slip_m_s(kinematics, motion)) > _FAIR_SLIP_M_S:
        warnings.append(
            f"The feet slide or pivot on the ground at {100 * slip_m_s:.0f} cm/s on average, "
            "which is hard to imitate. If the clip runs in place, export it with root motion."
        )
    pose = kinematics.forward(motion.root_pos, motion.root_quat, motion.joint_pos)
    depths_m = self_overlap_m(kinematics, *pose)
    if depths_m.max(initial=0.0) > _FAIR_OVERLAP_M:
        frame, pair = np.unravel_index(depths_m.argmax(), depths_m.shape)
        first, second = (kinematics.names[body] for body in colliding_pairs(kinematics)[pair])
        warnings.append(
            f"At {frame / motion.fps:.2f} s, {first} and {second} overlap by "
            f"{100 * depths_m.max():.0f} cm, which a body with self-collision cannot follow."
        )
    return warnings
