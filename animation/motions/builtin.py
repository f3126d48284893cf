"""The motions that need no file: the control rig's gaits and stance, and the keyframed ones."""

from pathlib import Path

import numpy as np

from animation.characters.description import Character
from animation.characters.kinematics import Kinematics
from animation.errors import InputError, suggest
from animation.geometry import quaternions as quat
from animation.handling import dribbling
from animation.keyframes import BUILT_IN_FILES
from animation.keyframes.loading import load_keyframes
from animation.motions.grounding import lift_clear
from animation.motions.looping import close_loop, cropped, unrolled
from animation.motions.motion import Motion
from animation.motions.planting import plant_feet
from animation.motions.separating import separate
from animation.retarget.stand_in import StandIn, needs_stand_in
from animation.rig.biped import Biped
from animation.rig.curves import both_sides, curve_rad, read_keys, upper_body
from animation.rig.gait import SAMPLES, Gait
from animation.rig.leap import own_leap
from animation.rig.running import own_run
from animation.rig.synthesis import synthesise

BUILT_IN_MOTIONS = (
    *("walk", "stand", "walk_left", "walk_right", "run", "leap"),
    *dribbling.TURNS_RAD_S,
    *BUILT_IN_FILES,
)

_LONG_FOOT_LEGS = 0.35
_TURNS_RAD_S = {"walk_left": 1.0, "walk_right": -1.0}


def built_in_motion(name: str, character: Character) -> Motion:
    """It faces +X. Any character can stand; walking takes two legs like a person's."""
    if name not in BUILT_IN_MOTIONS:
        raise InputError(f"There is no built-in motion '{name}'. {suggest(name, BUILT_IN_MOTIONS)}")
    if name not in dribbling.TURNS_RAD_S and needs_stand_in(kinematics := Kinematics(character)):
        return _on_robot(name, kinematics)
    if name in BUILT_IN_FILES:
        return load_keyframes(BUILT_IN_FILES[name], character)
    if name in dribbling.TURNS_RAD_S:
        return dribbling.own_dribble(name, character)
    try:
        biped = Biped(character)
        if name in ("run", "leap"):
            return own_run(biped) if name == "run" else own_leap(biped)
        gait = _own_gait(name, biped)
        speed_m_s = 0.0 if name == "stand" else gait.speed_m_s
        turn_rad_s = _TURNS_RAD_S.get(name, 0.0)
        return synthesise(gait, biped, np.array([speed_m_s]), np.array([turn_rad_s]))[0]
    except InputError:
        if name == "stand":
            return _rest_pose(Kinematics(character))
        raise


def _on_robot(name: str, robot: Kinematics) -> Motion:
    stand_in = StandIn(robot)
    motion = stand_in.onto_robot(built_in_motion(name, stand_in.character))
    longer, cycle = unrolled(motion, motion.seconds)
    # The stand-in has no flesh, so only now do the arms find the hips in their way.
    longer = plant_feet(robot, separate(robot, longer, {}))[0]
    clear = cropped(lift_clear(robot, longer), cycle)
    return close_loop(robot, clear) if motion.loops else clear


def _rest_pose(kinematics: Kinematics) -> Motion:
    root_pos = np.array([0.0, 0.0, kinematics.standing_root_height_m])
    pose = root_pos, quat.IDENTITY, np.clip(0.0, *kinematics.dof_range_rad.T)
    root_pos, root_quat, joint_pos = (np.tile(part, (SAMPLES + 1, 1)) for part in pose)
    return Motion("stand", float(SAMPLES), root_pos, root_quat, joint_pos, loops=True)


def _own_gait(name: str, biped: Biped) -> Gait:
    keys = read_keys(Path(__file__).with_name("walk.yaml"))
    pelvis, joint_pos = upper_body(biped, keys)
    # A long foot that rolled as far as a person's would lever its ankle up to the knee.
    roll_share = (
        _LONG_FOOT_LEGS * biped.leg_m / (2.0 * biped.sole_half_length_m.max() + 1e-9)
    ) ** 1.5
    return Gait(
        name=name,
        speed_m_s=keys["speed_m_s"] * biped.time_scale,
        stride_s=keys["stride_s"] * biped.time_scale,
        step_width_m=keys["step_width_m" if name != "stand" else "standing_width_m"]
        * biped.length_scale,
        strike_phase=np.array([0.0, 0.5]),
        stance_share=np.full(2, keys["stance_share"]),
        ahead_strides=np.zeros(2),
        toe_out_rad=np.full(2, np.radians(keys["toe_out_deg"])),
        foot_pitch_rad=both_sides(curve_rad(keys["foot_pitch"])) * min(roll_share, 1.0),
        knee_bend_rad=both_sides(curve_rad(keys["knee_bend"])),
        pelvis_rotvec=pelvis,
        joint_pos=joint_pos,
    )
