"""Analytic inverse kinematics for a limb of a ball joint, a hinge, and a foot or hand."""

import numpy as np

from animation.characters.kinematics import Kinematics
from animation.errors import InputError
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array

# The last share of a limb's reach is approached gradually, or the knee would snap straight.
SOFTNESS = 0.004


def is_limb(kinematics: Kinematics, end_body: int) -> bool:
    """Whether `end_body` hangs on a hinge that hangs on a ball joint."""
    above = kinematics.chain(end_body)[-3:-1]
    return [len(kinematics.dofs_of(body)) for body in above] == [3, 1]


def hinged_limb(kinematics: Kinematics, end_body: int) -> tuple[list[int], int, list[int]] | None:
    """A robot's limb: the three motors of its hip or shoulder, its knee or elbow, and the rest."""
    chain = kinematics.own_chain(end_body)
    joints = [kinematics.character.bodies[body].joint for body in chain[:4]]
    if len(chain) < 5 or not all(joint and joint.is_motor for joint in joints):
        return None
    return chain[:3], chain[3], chain[4:]


class Limb:
    """The geometry of the two bones above `end_body`."""

    def __init__(self, kinematics: Kinematics, end_body: int) -> None:
        if not is_limb(kinematics, end_body):
            raise InputError(
                f"'{kinematics.names[end_body]}' of the character '{kinematics.character.name}' "
                "cannot be placed: its parent needs a hinge, and that one's parent a ball joint."
            )
        self.upper, self.lower, self.end = kinematics.chain(end_body)[-3:]
        (self.hinge_dof,) = kinematics.dofs_of(self.lower)
        self._rest_quat = kinematics.rest_quat[self.lower]
        self._upper_m, self._lower_m = kinematics.offsets_m[[self.lower, self.end]]
        self._axis = kinematics.dof_axes[self.hinge_dof, self.lower]
        self.hinge_axis = quat.rotate(self._rest_quat, self._axis)  # in the upper bone's frame
        self._range_rad = kinematics.dof_range_rad[self.hinge_dof]
        upper_m = quat.rotate(quat.inverse(self._rest_quat), self._upper_m)
        self.straight_rad = float(quat.angle_about(self._axis, self._lower_m, upper_m))
        # A limb bends to the side on which its hinge has more room.
        self.bend_sign = 1.0 if self._range_rad.mean() >= self.straight_rad else -1.0
        extremes = self.span(self.straight_rad + np.array([0.0, np.pi]))
        self.length_m, self._folded_m = np.linalg.norm(extremes, axis=-1).tolist()

    def bend(self, hinge_rad: Array) -> Array:
        """The lower bone's rotation in the upper one's frame: [...] to [..., 4]."""
        return quat.multiply(self._rest_quat, quat.from_rotvec(hinge_rad[..., None] * self._axis))

    def span(self, hinge_rad: Array) -> Array:
        """From the ball joint to the end, in the upper bone's frame: [...] to [..., 3]."""
        return self._upper_m + quat.rotate(self.bend(hinge_rad), self._lower_m)

    def hinge_for(self, distance_m: Array) -> Array:
        """The hinge angle [...], within its range, that puts the end that far from the ball."""
        share = (distance_m**2 - self._folded_m**2) / (self.length_m**2 - self._folded_m**2)
        bend_rad = np.arccos(np.clip(2.0 * share - 1.0, -1.0, 1.0))
        return np.clip(self.straight_rad + self.bend_sign * bend_rad, *self._range_rad)


def solve_limb(
    kinematics: Kinematics,
    end_body: int,
    root_pos: Array,
    root_quat: Array,
    joint_pos: Array,
    end_pos: Array,
    end_quat: Array | None = None,
    *,
    follow_end: float = 0.0,
    softness: float = SOFTNESS,
) -> Array:
    """`joint_pos` [..., D] with `end_body` moved to `end_pos` [..., 3] and `end_quat` [..., 4].

    The knee points as it does in the given pose, or, as `follow_end` goes to 1, the way the foot
    faces. Targets within (1 - softness) of the limb's length are met exactly. The hinge stays in
    its range; the ball joints are not limited. Without `end_quat` the end keeps its own joint.
    """
    limb = Limb(kinematics, end_body)
    body_pos, body_quat = kinematics.forward(root_pos, root_quat, joint_pos)
    reach = end_pos - body_pos[..., limb.upper, :]
    distance_m = np.linalg.norm(reach, axis=-1)
    soft_m = max(softness * limb.length_m, 1e-9)
    excess_m = np.maximum(distance_m - (limb.length_m - soft_m), 0.0)
    hinge_rad = limb.hinge_for(distance_m - excess_m - soft_m * np.expm1(-excess_m / soft_m))

    upper_quat = body_quat[..., limb.upper, :]
    swing = quat.between(quat.rotate(upper_quat, limb.span(hinge_rad)), reach)
    upper_quat = quat.multiply(swing, upper_quat)
    if follow_end and end_quat is not None:
        rest = quat.multiply(kinematics.rest_quat[limb.lower], kinematics.rest_quat[limb.end])
        wanted = quat.rotate(quat.multiply(end_quat, quat.inverse(rest)), limb.hinge_axis)
        line = quat.unit(reach)
        twist_rad = quat.angle_about(line, quat.rotate(upper_quat, limb.hinge_axis), wanted)
        twist = quat.from_rotvec(follow_end * twist_rad[..., None] * line)
        upper_quat = quat.multiply(twist, upper_quat)

    solved = joint_pos.copy()
    solved[..., limb.hinge_dof] = hinge_rad
    parent_quat = body_quat[..., kinematics.parents[limb.upper], :]
    kinematics.aim(solved, limb.upper, parent_quat, upper_quat)
    if end_quat is not None:
        lower_quat = quat.multiply(upper_quat, limb.bend(hinge_rad))
        kinematics.aim(solved, limb.end, lower_quat, end_quat)
    return solved
