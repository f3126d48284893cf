"""Where a foot belongs, and what its leg can reach."""

from dataclasses import dataclass

import numpy as np

from animation.characters.kinematics import Kinematics
from animation.geometry.quaternions import IDENTITY, Array
from animation.motions.signals import Mask
from animation.retarget.limbs import Limb, hinged_limb, is_limb

EASY_REACH = 0.99  # of the leg: a knee bent by 16 degrees
EASY_BEND_RAD = 2.0 * np.arccos(EASY_REACH)
_ANGLES_TRIED = 181


@dataclass(frozen=True)
class FootTrack:
    """Where one foot belongs in F frames."""

    body: int
    planted: Mask  # [F]
    freedom: Array  # [F]: 0 while planted, rising smoothly to 1 in the air
    pos: Array  # [F, 3]
    quat: Array  # [F, 4]


def has_closed_form(kinematics: Kinematics, foot: int) -> bool:
    return is_limb(kinematics, foot) and len(kinematics.dofs_of(foot)) == 3


def straightened(kinematics: Kinematics, hip: int, knee: int, foot: int) -> tuple[float, float]:
    """The knee's angle at which `foot` is farthest from `hip`, and that distance in metres."""
    (dof,) = kinematics.dofs_of(knee)
    joint_pos = np.zeros((_ANGLES_TRIED, kinematics.dof_count))
    low, high = kinematics.dof_range_rad[dof]
    joint_pos[:, dof] = np.linspace(low, high, _ANGLES_TRIED)
    pos = kinematics.forward(np.zeros(3), IDENTITY, joint_pos)[0]
    reach_m = np.linalg.norm(pos[:, foot] - pos[:, hip], axis=1)
    return float(joint_pos[reach_m.argmax(), dof]), float(reach_m.max())


def hip_and_length_m(kinematics: Kinematics, foot: int) -> tuple[int, float]:
    if has_closed_form(kinematics, foot):
        limb = Limb(kinematics, foot)
        return limb.upper, limb.length_m
    hip, *below = kinematics.own_chain(foot)
    if leg := hinged_limb(kinematics, foot):
        # Its links zigzag from hinge to hinge, so together they are far longer than it reaches.
        return hip, straightened(kinematics, hip, leg[1], foot)[1]
    return hip, float(np.linalg.norm(kinematics.offsets_m[below], axis=1).sum())
