"""Turns the key curves of a built-in gait into poses."""

from pathlib import Path
from typing import Any

import numpy as np
from ruamel.yaml import YAML
from scipy.interpolate import CubicSpline

from animation.files.text import read_text
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.rig.biped import Biped
from animation.rig.gait import PHASES, SAMPLES

Keys = dict[float, float]  # percent of the stride to degrees

_MIRROR = {"roll": -1.0, "pitch": 1.0, "yaw": -1.0}


def read_keys(path: Path) -> Any:
    return YAML(typ="safe").load(read_text(path))


def upper_body(biped: Biped, keys: dict[str, Any]) -> tuple[Array, Array]:
    """The pelvis's rotation [N, 3] and the joints above it [N, D]."""
    pelvis, chest, head = (_trunk_rotvec(keys[part]) for part in ("pelvis", "chest", "head"))
    joint_pos = _spine_pose(biped, quat.from_rotvec(np.array([pelvis, chest, head])))
    shoulder_rotvec = np.stack([curve_rad(keys["shoulder"][axis]) for axis in _MIRROR], axis=-1)
    _pose_arms(biped, joint_pos, shoulder_rotvec, curve_rad(keys["elbow_bend"]))
    return pelvis, joint_pos


def _spine_pose(biped: Biped, trunk_quat: Array) -> Array:
    """Joint coordinates [N, D] from the rotations of pelvis, chest and head [3, N, 4]."""
    waist, neck = quat.to_rotvec(quat.multiply(quat.inverse(trunk_quat[:-1]), trunk_quat[1:]))
    return biped.bend_back(waist) + biped.turn_head(neck)


def _pose_arms(biped: Biped, joint_pos: Array, shoulder_rotvec: Array, elbow_rad: Array) -> None:
    """Writes both arms into `joint_pos` [N, D], from the left shoulder [N, 3] and elbow [N]."""
    kinematics = biped.kinematics
    for arm in biped.arms:
        rotvec, bend_rad = shoulder_rotvec, elbow_rad
        if biped.rest_position_m(arm.upper)[1] < 0.0:
            rotvec, bend_rad = step_later(rotvec) * list(_MIRROR.values()), step_later(bend_rad)
        # The curves are for an arm that hangs down, which one that rests in a T does not.
        hang = quat.between(kinematics.offsets_m[arm.lower], np.array([0.0, 0.0, -1.0]))
        rest = kinematics.rest_quat[arm.upper]
        turn = quat.multiply(quat.inverse(rest), quat.multiply(quat.from_rotvec(rotvec), hang))
        joint_pos[:, kinematics.dofs_of(arm.upper)] = quat.to_rotvec(turn)
        joint_pos[:, arm.hinge_dof] = arm.straight_rad + arm.bend_sign * bend_rad


def curve_rad(keys: Keys) -> Array:
    """The smooth, periodic curve through `keys`, at each of PHASES: [N]."""
    percents, degrees = zip(*sorted(keys.items()), strict=True)
    spline = CubicSpline([*percents, percents[0] + 100], [*degrees, degrees[0]], bc_type="periodic")
    return np.radians(spline(100 * PHASES))


def _trunk_rotvec(step: dict[str, Keys]) -> Array:
    """A whole stride [N, 3] from the keys of its first step."""
    strides = (
        step[axis] | {percent + 50: sign * degrees for percent, degrees in step[axis].items()}
        for axis, sign in _MIRROR.items()
    )
    return np.stack([curve_rad(keys) for keys in strides], axis=-1)


def step_later(curve: Array) -> Array:
    return np.roll(curve, SAMPLES // 2, axis=0)


def both_sides(left: Array) -> Array:
    return np.stack([left, step_later(left)], axis=-1)
