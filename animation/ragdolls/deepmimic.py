"""A DeepMimic character file, with the gains of its controller file, as a character."""

from pathlib import Path

import numpy as np

from animation.catalogue import find_data, locate
from animation.characters.description import Body, Box, Capsule, Character, Joint, Shape, Sphere
from animation.characters.kinematics import Kinematics
from animation.errors import InputError
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.ragdolls.drives import UNSET_DRIVE, with_fitted_drives
from animation.ragdolls.hints import hints
from animation.ragdolls.rigging import Rig
from animation.ragdolls.roles import find_roles, standing_bodies
from animation.ragdolls.shapes import rounded_solid, vector
from animation.ragdolls.sizing import FINE_DIGITS, rounded
from animation.readers.deepmimic import character_of
from animation.readers.deepmimic_files import (
    BodyEntry,
    CharacterFile,
    ControllerFile,
    JointEntry,
    companion,
    kind_of,
    read_as,
)

_TO_Z_UP = quat.from_rotvec(np.array([np.pi / 2, 0.0, 0.0]))
# DeepMimic does not limit its ball joints. Its clips reach 144 degrees, in a backflip's tuck.
_BALL_RANGE_DEG = ((-160.0, 160.0),) * 3
_FOOT_HEIGHT = 0.15  # of the character's: an end that is higher at rest is a hand
_CONTROLLERS = ("ctrl", "phase_rot_ctrl", "phase_ctrl", "rot_ctrl")


def read_deepmimic_character(name_or_file: str) -> Rig:
    """Bodies are named after their joints. A motion's file stands for its character's."""
    path = locate(name_or_file)
    if kind_of(path) == "motion":
        own = character_of(path)
        # What came from the catalogue may lie in a cache that lacks the controller so far.
        is_listed = path != Path(name_or_file)
        return read_deepmimic_character(
            f"deepmimic/characters/{Path(own).name}" if is_listed else own
        )
    file = read_as(path, CharacterFile)
    if path == Path(name_or_file):
        controller = companion(path, "controllers", [f"{path.stem}_{c}" for c in _CONTROLLERS])
    else:
        controller = find_data(f"deepmimic/controllers/{path.stem}_ctrl.txt")
    bodies = _bodies(file)
    character = Character(
        name=path.stem, bodies=bodies, feet=(bodies[0].name,), self_collision=False
    )
    character = _with_ends(character, file.skeleton.joints)
    roles = find_roles(Kinematics(character))
    character, notes = _with_stated_drives(with_fitted_drives(character, roles), file, controller)
    return Rig(rounded(character, FINE_DIGITS), tuple(roles), tuple(notes))


def _bodies(file: CharacterFile) -> tuple[Body, ...]:
    """Each has the world's axes at rest, unless it is a tilted box, which needs its own."""
    skeleton = file.as_skeleton()
    pos, rot = skeleton.rest_pose()
    origins_m, joint_quat = quat.rotate(_TO_Z_UP, pos), quat.multiply(_TO_Z_UP, rot)
    frames: list[Array] = []
    bodies = []
    for index, (joint, solid) in enumerate(zip(file.skeleton.joints, file.body_defs, strict=True)):
        solid_quat = quat.multiply(joint_quat[index], solid.turn)
        is_tilted = index and solid.shape == "box" and not _is_square(solid_quat)
        frames.append(
            quat.multiply(solid_quat, quat.inverse(_TO_Z_UP)) if is_tilted else quat.IDENTITY
        )
        above = max(joint.parent, 0)
        to_parent = quat.inverse(frames[above])
        joint_in_body = quat.multiply(quat.inverse(frames[index]), joint_quat[index])
        centre_m = quat.rotate(joint_in_body, solid.place_m)
        bodies.append(
            Body(
                name=joint.name,
                parent=skeleton.names[above] if index else None,
                position_m=vector(quat.rotate(to_parent, origins_m[index] - origins_m[above])),
                rotation=quat.multiply(to_parent, frames[index]).tolist(),
                mass_kg=solid.mass,
                shapes=tuple(_shapes(solid, centre_m, quat.multiply(joint_in_body, solid.turn))),
                joint=_joint(joint, joint_in_body) if index else None,
            )
        )
    return tuple(bodies)


def _is_square(turn: Array) -> bool:
    axes = quat.to_matrix(turn)
    return bool(np.abs(axes - np.round(axes)).max() < 1e-3)


def _shapes(solid: BodyEntry, centre_m: Array, turn: Array) -> list[Shape]:
    """`centre_m` [3] and `turn` [4] place it in its body."""
    axes, radius_m = quat.rotate(turn, np.eye(3)), solid.param0 / 2
    if solid.shape == "sphere" or (solid.param1 < 1e-3 * radius_m and solid.shape != "box"):
        return [Sphere(centre_m=vector(centre_m), radius_m=radius_m)]
    if solid.shape == "capsule":
        start, end = (vector(centre_m + half * solid.param1 * axes[1]) for half in (-0.5, 0.5))
        return [Capsule(from_m=start, to_m=end, radius_m=radius_m)]
    is_box = solid.shape == "box"
    sides_m = np.array([solid.param0, solid.param1, solid.param2 if is_box else solid.param0])
    if is_box and _is_square(turn):
        return [Box(centre_m=vector(centre_m), size_m=vector(sides_m @ np.abs(np.round(axes))))]
    along_m = axes @ centre_m
    return rounded_solid(axes, along_m - sides_m / 2, along_m + sides_m / 2, 1e-4, -np.inf)


def _joint(joint: JointEntry, in_body: Array) -> Joint | None:
    """With its drive unset. `in_body` [4] is the joint's own frame in its body's."""
    if joint.type == "spherical":
        return Joint(kind="ball", range_deg=_BALL_RANGE_DEG, **UNSET_DRIVE)
    if joint.type != "revolute":
        return None
    low, high = np.degrees([joint.lim_low0, joint.lim_high0]).clip(-180.0, 180.0)
    if low > high:
        low, high = -180.0, 180.0
    elif high - low < 1.0:  # a locked hinge keeps a little play, since a range cannot be empty
        low, high = max(low - 0.5, -180.0), min(high + 0.5, 180.0)
    axis = vector(quat.rotate(in_body, np.array([0.0, 0.0, 1.0])))
    return Joint(kind="hinge", axis=axis, range_deg=((low, high),), **UNSET_DRIVE)


def _with_ends(character: Character, joints: list[JointEntry]) -> Character:
    """The file's end effectors are feet where they reach the ground, and otherwise hands."""
    kinematics = Kinematics(character)
    names, every = kinematics.names, range(len(joints))
    heights_m = kinematics.clearance(*kinematics.rest_pose()) + kinematics.standing_root_height_m
    ends = [body for body in every if joints[body].is_end_effector]
    feet = [body for body in ends if heights_m[body] < _FOOT_HEIGHT * kinematics.height_m]
    feet = feet or standing_bodies(kinematics, every)
    # The humanoid's head is the body of its neck joint.
    heads = [body for body in every if "head" in hints(names[body])][:1]
    heads = heads or [body for body in every if "neck" in hints(names[body])][-1:]
    hands = [b for b in ends if b not in feet + heads and "tail" not in hints(names[b])]
    return character.model_copy(
        update={
            "feet": tuple(names[body] for body in feet),
            "hands": tuple(names[body] for body in hands),
            "head": names[heads[0]] if heads else None,
        }
    )


def _with_stated_drives(
    fitted: Character, file: CharacterFile, controller: Path | None
) -> tuple[Character, list[str]]:
    """The files' gains and torque limits in place of the fitted ones, and what they left out."""
    joints, described = file.skeleton.joints, fitted.model_dump()
    gains = read_as(controller, ControllerFile).gains if controller else []
    if controller and len(gains) != len(joints):
        raise InputError(
            f"{controller} has {len(gains)} PDControllers, but '{fitted.name}' has {len(joints)} "
            "joints. Give each joint one, the root too, in the same order."
        )
    unstated = []
    for index, body in enumerate(described["bodies"]):
        if drive := body["joint"]:
            if gains and gains[index].kp:
                drive |= {"stiffness_nm_rad": gains[index].kp, "damping_nms_rad": gains[index].kd}
            drive["torque_limit_nm"] = joints[index].torque_lim or drive["torque_limit_nm"]
            if not joints[index].torque_lim or (gains and not gains[index].kp):
                unstated.append(body["name"])
    notes = [
        f"Its gains are from {controller.name}."
        if controller
        else f"There is no {fitted.name}_ctrl.txt beside it or in ../controllers, so its gains "
        "follow from its weight."
    ]
    if unstated:
        notes.append(f"With no Kp or no TorqueLim, {', '.join(unstated)} got one for its load.")
    return Character.model_validate(described), notes
