"""The self-test's creature and trials. Run this module to record them in the embedded engine."""

import json

import numpy as np
import torch
from scipy.spatial.transform import Rotation

from animation.characters.description import Character
from animation.characters.kinematics import Kinematics
from env_bridge.embedded.engine import MujocoEngine
from env_bridge.engine import StartState
from env_bridge.ragdoll import describe_ragdoll
from tests.unreal_project.building import PLUGIN

RECORDING = PLUGIN / "Resources" / "SelfTest.json"
_CONTROL_HZ, _PHYSICS_HZ, _CONTROL_STEPS = 30, 60, 8
# So soft that a limb is still on its way when measured, and its angle tells the drive's strength.
_DRIVE = {"stiffness_nm_rad": 2.0, "damping_nms_rad": 0.1, "torque_limit_nm": 100}
_LIMB = {"kind": "capsule", "from_m": [0, 0, 0], "to_m": [0.1, -0.05, -0.2], "radius_m": 0.04}

# Every kind of shape and joint, turned rest frames, lopsided ranges and a welded body.
PROBE = Character.model_validate(
    {
        "name": "probe",
        "feet": ["ball"],
        "added_inertia_kg_m2": 0.1,
        "bodies": [
            {
                "name": "trunk",
                "mass_kg": 15,
                "shapes": [{"kind": "box", "centre_m": [0.05, 0.03, 0], "size_m": [0.6, 0.5, 0.3]}],
            },
            {
                "name": "ball",
                "parent": "trunk",
                "position_m": [0.2, 0.35, -0.1],
                "rotation": [0.8, 0.6, 0, 0],
                "mass_kg": 2,
                "shapes": [_LIMB],
                "joint": {"kind": "ball", "range_deg": [[-40, 80], [-70, 50], [-50, 70]], **_DRIVE},
            },
            {
                "name": "hinge",
                "parent": "trunk",
                "position_m": [-0.2, -0.35, -0.1],
                "rotation": [0.6, 0, 0, 0.8],
                "mass_kg": 2,
                "shapes": [_LIMB],
                "joint": {"kind": "hinge", "axis": [1, 2, 2], "range_deg": [[-30, 110]], **_DRIVE},
            },
            {
                "name": "weld",
                "parent": "trunk",
                "position_m": [0, 0.1, 0.25],
                "rotation": [0.8, 0, 0.6, 0],
                "mass_kg": 1,
                "shapes": [{"kind": "sphere", "centre_m": [0, 0.02, 0], "radius_m": 0.08}],
            },
        ],
    }
)

_ALOFT = {
    "root": [0, 0, 3, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0],
    "joint_pos": [0] * 4,
    "joint_vel": [0] * 4,
    "targets": [0] * 4,
    "force_n": [0] * 3,
    "physics_steps": _CONTROL_STEPS * _PHYSICS_HZ // _CONTROL_HZ,
}
_DRIVE_ADVICE = "A wrong sign means mirrored joint frames; a wrong size, the drive's strength."
_TRIALS = [
    {
        "name": "gravity and units",
        "measure": "velocity",
        "tolerance": 0.03,
        "advice": "Gravity should be -981 cm/s^2, and bodies should have no damping.",
    },
    {
        "name": "mass and force",
        "force_n": [60, -30, 0],
        "measure": "velocity",
        "tolerance": 0.06,
        "advice": "If gravity is ok, the bodies did not keep their masses.",
    },
    {
        "name": "axes",
        "root": [0, 0, 3, 1, 0, 0, 0, 0, 0, 0, 0.5, -1.0, 1.5],
        "measure": "turn",
        "tolerance": 0.05,
        "advice": "Spins should be in radians a second, about the world's axes.",
    },
    {
        "name": "ball drive",
        "targets": [0.8, -0.6, 0.7, 0],
        "measure": "ball",
        "tolerance": 0.04,
        "advice": _DRIVE_ADVICE,
    },
    {
        "name": "hinge drive",
        "targets": [0, 0, 0, 1.0],
        "measure": "hinge",
        "tolerance": 0.05,
        "advice": _DRIVE_ADVICE,
    },
]


def record() -> dict:
    trials = [_ALOFT | trial for trial in _TRIALS]
    return {
        "format_version": 1,
        "ragdoll": describe_ragdoll(PROBE, _CONTROL_HZ, _PHYSICS_HZ).model_dump(mode="json"),
        "trials": [trial | {"recorded": _measure(trial).round(4).tolist()} for trial in trials],
    }


def _measure(trial: dict) -> np.ndarray:
    def given(key: str) -> torch.Tensor:
        return torch.tensor([trial[key]], dtype=torch.float32)

    engine, kinematics = MujocoEngine(PROBE, 1, _CONTROL_HZ, _PHYSICS_HZ), Kinematics(PROBE)
    engine.place(torch.tensor([0]), StartState(*map(given, ("root", "joint_pos", "joint_vel"))))
    for _ in range(_CONTROL_STEPS):
        engine.step(given("targets"), given("force_n"))
    bodies = engine.read().bodies[0].double().numpy()
    turns = Rotation.from_quat(bodies[:, 3:7], scalar_first=True)
    if trial["measure"] in kinematics.names:
        joint_pos = kinematics.joint_pos((turns[0].inv() * turns).as_quat(scalar_first=True))
        return joint_pos[kinematics.dofs_of(kinematics.names.index(trial["measure"]))]
    return bodies[0, 7:10] if trial["measure"] == "velocity" else turns[0].as_rotvec()


if __name__ == "__main__":
    RECORDING.write_text(json.dumps(record()) + "\n", encoding="utf-8")
