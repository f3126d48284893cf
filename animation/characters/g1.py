"""The Unitree G1: its links from the data catalogue's MJCF file, and its motors."""

import functools
import math
from typing import Any
from xml.etree import ElementTree

from animation.catalogue import find_data
from animation.characters.description import (
    Body,
    Capsule,
    Character,
    Joint,
    Shape,
    Sphere,
    StatedInertia,
)

MODEL_FILE = "g1_model/g1.xml"
ROBOTS = {
    "g1": "The Unitree G1, of 33.3 kg, with 29 hinges and its real motors.",
    "g1_23": "The G1 with 23 hinges: its waist only turns, and its wrists only roll.",
}
_WELDED_IN_23 = ("waist_roll", "waist_pitch", "wrist_pitch", "wrist_yaw")
# By a part of the joint's name: armature in kg·m², torque limit in N·m and speed limit in rad/s.
# BeyondMimic, mjlab and ProtoMotions share these, and the gains that follow from them.
_MOTORS = {
    ("hip_pitch", "hip_yaw", "waist_yaw"): (0.010177520, 88.0, 32.0),
    ("hip_roll", "knee"): (0.025101925, 139.0, 20.0),
    ("ankle", "waist_roll", "waist_pitch"): (0.007219450, 50.0, 37.0),
    ("shoulder", "elbow", "wrist_roll"): (0.003609725, 25.0, 37.0),
    ("wrist_pitch", "wrist_yaw"): (0.00425, 5.0, 22.0),
}
_NATURAL_RAD_S, _DAMPING_RATIO = 20.0 * math.pi, 2.0
# The file's seven rods touch the ground at 14 points, each of which costs time. These three, two
# sides and the toe, have the same outline to within 5 mm.
_SOLE = tuple(
    Capsule(from_m=(*start, -0.025), to_m=(*end, -0.025), radius_m=0.01)
    for start, end in (
        ((-0.052, 0.0165), (0.103, 0.0285)),
        ((-0.052, -0.0165), (0.103, -0.0285)),
        ((0.1305, -0.0135), (0.1305, 0.0135)),
    )
)
_FEET = ("left_ankle_roll_link", "right_ankle_roll_link")


@functools.cache
def load_g1(name: str = "g1") -> Character:
    """Bodies, their frames and their order are the file's, and so is every zero angle."""
    model = ElementTree.parse(find_data(MODEL_FILE))
    parents = {child: link.get("name") for link in model.iter("body") for child in link}
    welded = _WELDED_IN_23 if name == "g1_23" else ()
    return Character(
        name=name,
        bodies=tuple(_body(link, parents.get(link), welded) for link in model.iter("body")),
        feet=_FEET,
        hands=("left_wrist_yaw_link", "right_wrist_yaw_link"),
        added_inertia_kg_m2=0.0,
        excluded_pairs=tuple((e.attrib["body1"], e.attrib["body2"]) for e in model.iter("exclude")),
    )


def joint_name(body: str) -> str:
    """Unitree's name for the hinge that turns `body`."""
    return "waist_pitch_joint" if body == "torso_link" else body.replace("_link", "_joint")


def _body(link: ElementTree.Element, parent: str | None, welded: tuple[str, ...]) -> Body:
    name, (inertial,) = link.attrib["name"], link.findall("inertial")
    hinges = [j for j in link.findall("joint") if not any(w in j.attrib["name"] for w in welded)]
    solid = link.findall("geom[@class='collision']")
    return Body(
        name=name,
        parent=parent,
        position_m=_numbers(link, "pos", "0 0 0") if parent else (0.0, 0.0, 0.0),
        rotation=_rotation(link),
        mass_kg=float(inertial.attrib["mass"]),
        inertia=StatedInertia(
            centre_m=_numbers(inertial, "pos"),
            moments_kg_m2=_numbers(inertial, "diaginertia"),
            rotation=_rotation(inertial),
        ),
        shapes=_SOLE if name in _FEET else tuple(map(_shape, solid)),
        joint=_joint(hinges[0]) if hinges else None,
    )


def _shape(geom: ElementTree.Element) -> Shape:
    radius_m = float(geom.attrib["size"])
    if geom.get("type") == "sphere":
        return Sphere(centre_m=_numbers(geom, "pos"), radius_m=radius_m)
    ends_m = _numbers(geom, "fromto")
    return Capsule(from_m=ends_m[:3], to_m=ends_m[3:], radius_m=radius_m)


def _joint(hinge: ElementTree.Element) -> Joint:
    armature_kg_m2, torque_nm, speed_rad_s = next(
        motor for parts, motor in _MOTORS.items() if any(p in hinge.attrib["name"] for p in parts)
    )
    low_deg, high_deg = map(math.degrees, _numbers(hinge, "range"))
    return Joint(
        kind="hinge",
        axis=_numbers(hinge, "axis"),
        range_deg=((low_deg, high_deg),),
        stiffness_nm_rad=armature_kg_m2 * _NATURAL_RAD_S**2,
        damping_nms_rad=2.0 * _DAMPING_RATIO * armature_kg_m2 * _NATURAL_RAD_S,
        torque_limit_nm=torque_nm,
        armature_kg_m2=armature_kg_m2,
        speed_limit_rad_s=speed_rad_s,
    )


def _rotation(element: ElementTree.Element) -> Any:
    parts = _numbers(element, "quat", "1 0 0 0")
    return tuple(part / math.hypot(*parts) for part in parts)


def _numbers(element: ElementTree.Element, key: str, default: str = "") -> Any:
    return tuple(map(float, element.get(key, default).split()))
