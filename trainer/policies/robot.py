"""The G1's motors as other people's configs name and number them, and the gains they give them."""

from collections.abc import Collection
from dataclasses import dataclass

from animation.characters.description import Character
from animation.geometry.quaternions import Array

_SIDES = ("left", "right")
_LEG = ("hip_pitch", "hip_roll", "hip_yaw", "knee", "ankle_pitch", "ankle_roll")
_ARM = (
    *("shoulder_pitch", "shoulder_roll", "shoulder_yaw", "elbow"),
    *("wrist_roll", "wrist_pitch", "wrist_yaw"),
)
# In the order of Unitree's SDK, which is also that of the characters' joints.
MOTORS = (
    *(f"{side}_{part}_joint" for side in _SIDES for part in _LEG),
    *(f"waist_{axis}_joint" for axis in ("yaw", "roll", "pitch")),
    *(f"{side}_{part}_joint" for side in _SIDES for part in _ARM),
)
_NOT_IN_23 = (13, 14, 20, 21, 27, 28)
MOTORS_OF = {
    "g1": list(range(len(MOTORS))),
    "g1_23": [motor for motor in range(len(MOTORS)) if motor not in _NOT_IN_23],
}


def robot_with(motors: Collection[int]) -> str:
    """The character that has just these motors. The error is worded for a config's validator."""
    for name, own in MOTORS_OF.items():
        if sorted(motors) == own:
            return name
    raise ValueError(
        "must list each of the G1's 29 motors once, or each of the 23 that are left without "
        f"waist roll and pitch and wrist pitch and yaw. These {len(motors)} are neither"
    )


@dataclass(frozen=True)
class Drives:
    """Each [D], in the order of the character's joints."""

    stiffness_nm_rad: Array
    damping_nms_rad: Array
    torque_limit_nm: Array | None = None  # None leaves the robot's own

    def fitted_to(self, character: Character) -> Character:
        described = character.model_dump()
        joints = [body["joint"] for body in described["bodies"] if body["joint"]]
        for key, values in vars(self).items():
            if values is not None:
                for joint, value in zip(joints, values, strict=True):
                    joint[key] = float(value)
        return Character.model_validate(described)
