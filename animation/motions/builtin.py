"""The motions that need no file: the control rig's walk and stance, and the keyframed ones."""

from pathlib import Path

import numpy as np
from ruamel.yaml import YAML
from scipy.interpolate import CubicSpline

from animation.characters.description import Character
from animation.characters.kinematics import Kinematics
from animation.errors import InputError, suggest
from animation.files.text import read_text
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.keyframes import BUILT_IN_FILES
from animation.keyframes.loading import load_keyframes
from animation.motions.motion import Motion
from animation.rig.biped import Biped
from animation.rig.gait import PHASES, SAMPLES, Gait
from animation.rig.synthesis import synthesise

BUILT_IN_MOTIONS = ("walk", "stand", *BUILT_IN_FILES)

Keys = dict[float, float]  # percent of the stride to degrees

_LONG_FOOT_LEGS = 0.35
_MIRROR = {"roll": -1.0, "pitch": 1.0, "yaw": -1.0}


def built_in_motion(name: str, character: Character) -> Motion:
    """It faces +X. Any character can stand; walking takes two legs like a person's."""
    if name not in BUILT_IN_MOTIONS:
        raise InputError(f"There is no built-in motion '{name}'. {suggest(name, BUILT_IN_MOTIONS)}")
    if name in BUILT_IN_FILES:
        return load_keyframes(BUILT_IN_FILES[name], character)
    try:
        biped = Biped(character)
        gait = _own_gait(name, biped)
        speed_m_s = gait.speed_m_s if name == "walk" else 0.0
        return synthesise(gait, biped, np.array([speed_m_s]), np.zeros(1))[0]
    except InputError:
        if name == "stand":
            return _rest_pose(Kinematics(character))
        raise


def _rest_pose(kinematics: Kinematics) -> Motion:
    root_pos = np.array([0.0, 0.0, kinematics.standing_root_height_m])
    pose = root_pos, quat.IDENTITY, np.clip(0.0, *kinematics.dof_range_rad.T)
    root_pos, root_quat, joint_pos = (np.tile(part, (SAMPLES + 1, 1)) for part in pose)
    return Motion("stand", float(SAMPLES), root_pos, root_quat, joint_pos, loops=True)


def _own_gait(name: str, biped: Biped) -> Gait:
    keys = YAML(typ="safe").load(read_text(Path(__file__).with_name("walk.yaml")))
    pelvis, chest, head = (_trunk_rotvec(keys[part]) for part in ("pelvis", "chest", "head"))
    joint_pos = _spine_pose(biped, quat.from_rotvec(np.array([pelvis, chest, head])))
    shoulder_rotvec = np.stack([_curve_rad(keys["shoulder"][axis]) for axis in _MIRROR], axis=-1)
    _pose_arms(biped, joint_pos, shoulder_rotvec, _curve_rad(keys["elbow_bend"]))
    # A long foot that rolled as far as a person's would lever its ankle up to the knee.
    roll_share = (
        _LONG_FOOT_LEGS * biped.leg_m / (2.0 * biped.sole_half_length_m.max() + 1e-9)
    ) ** 1.5
    return Gait(
        name=name,
        speed_m_s=keys["speed_m_s"] * biped.time_scale,
        stride_s=keys["stride_s"] * biped.time_scale,
        step_width_m=keys["step_width_m" if name == "walk" else "standing_width_m"]
        * biped.length_scale,
        strike_phase=np.array([0.0, 0.5]),
        stance_share=np.full(2, keys["stance_share"]),
        ahead_strides=np.zeros(2),
        toe_out_rad=np.full(2, np.radians(keys["toe_out_deg"])),
        foot_pitch_rad=_both_sides(_curve_rad(keys["foot_pitch"])) * min(roll_share, 1.0),
        knee_bend_rad=_both_sides(_curve_rad(keys["knee_bend"])),
        pelvis_rotvec=pelvis,
        joint_pos=joint_pos,
    )


def _spine_pose(biped: Biped, trunk_quat: Array) -> Array:
    """Joint coordinates [N, D] from the rotations of pelvis, chest and head [3, N, 4]."""
    waist, neck = quat.to_rotvec(quat.multiply(quat.inverse(trunk_quat[:-1]), trunk_quat[1:]))
    kinematics = biped.kinematics
    return biped.bend_back(waist) + neck @ kinematics.dof_axes[:, kinematics.head or 0].T


def _pose_arms(biped: Biped, joint_pos: Array, shoulder_rotvec: Array, elbow_rad: Array) -> None:
    """Writes both arms into `joint_pos` [N, D], from the left shoulder [N, 3] and elbow [N]."""
    kinematics = biped.kinematics
    for arm in biped.arms:
        rotvec, bend_rad = shoulder_rotvec, elbow_rad
        if biped.rest_position_m(arm.upper)[1] < 0.0:
            rotvec, bend_rad = _step_later(rotvec) * list(_MIRROR.values()), _step_later(bend_rad)
        # The curves are for an arm that hangs down, which one that rests in a T does not.
        hang = quat.between(kinematics.offsets_m[arm.lower], np.array([0.0, 0.0, -1.0]))
        rest = kinematics.rest_quat[arm.upper]
        turn = quat.multiply(quat.inverse(rest), quat.multiply(quat.from_rotvec(rotvec), hang))
        joint_pos[:, kinematics.dofs_of(arm.upper)] = quat.to_rotvec(turn)
        joint_pos[:, arm.hinge_dof] = arm.straight_rad + arm.bend_sign * bend_rad


def _curve_rad(keys: Keys) -> Array:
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
    return np.stack([_curve_rad(keys) for keys in strides], axis=-1)


def _step_later(curve: Array) -> Array:
    return np.roll(curve, SAMPLES // 2, axis=0)


def _both_sides(left: Array) -> Array:
    return np.stack([left, _step_later(left)], axis=-1)
