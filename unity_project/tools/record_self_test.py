"""Records, in the trainer's own physics, the trials that the Unity package's self-test repeats.

python -m unity_project.tools.record_self_test
"""

import json
from dataclasses import dataclass
from typing import Any

import torch

from animation.characters.description import Character
from env_bridge.embedded.engine import MujocoEngine
from env_bridge.engine import StartState
from env_bridge.ragdoll import describe_ragdoll
from unity_project.tools.write_meta_files import PACKAGE

RECORDED = PACKAGE / "Editor" / "self-test.json"
# Fine enough that any sound integrator gives the same answer.
_PHYSICS_HZ = 1000
_DRIVE = {"stiffness_nm_rad": 2.0, "damping_nms_rad": 0.1, "torque_limit_nm": 100.0}

# Nothing about it is symmetric, so that no wrong sign or swapped axis cancels out.
PROBE = {
    "name": "probe",
    "feet": ["tip"],
    "added_inertia_kg_m2": 0.05,
    "self_collision": False,
    "bodies": [
        {
            "name": "root",
            "mass_kg": 8.0,
            "shapes": [{"kind": "box", "centre_m": [0.2, -0.1, 0.1], "size_m": [0.6, 0.4, 0.2]}],
        },
        {
            "name": "ball",
            "parent": "root",
            "position_m": [0.1, 0.3, -0.2],
            "rotation": [0.8, 0.6, 0.0, 0.0],
            "mass_kg": 2.0,
            "shapes": [
                {"kind": "capsule", "from_m": [0, 0, 0], "to_m": [0.1, 0, -0.3], "radius_m": 0.05}
            ],
            "joint": {"kind": "ball", "range_deg": [[-50, 80], [-70, 30], [-20, 60]], **_DRIVE},
        },
        {
            "name": "hinge",
            "parent": "ball",
            "position_m": [0.1, 0.0, -0.3],
            "rotation": [0.6, 0.0, 0.0, 0.8],
            "mass_kg": 1.0,
            "shapes": [{"kind": "box", "centre_m": [0.1, 0, 0], "size_m": [0.2, 0.1, 0.04]}],
            "joint": {"kind": "hinge", "axis": [0, 3, 4], "range_deg": [[-20, 100]], **_DRIVE},
        },
        {
            "name": "tip",
            "parent": "hinge",
            "position_m": [0.2, 0.05, 0.0],
            "rotation": [0.8, 0.0, 0.6, 0.0],
            "mass_kg": 0.5,
            "shapes": [{"kind": "sphere", "radius_m": 0.05}],
        },
    ],
}
_ROOT_POSE = (0.5, -0.25, 4.0, 0.8, 0.2, -0.4, 0.4)
_BENT, _ZERO = (0.5, -0.6, 0.4, 0.9), (0.0, 0.0, 0.0, 0.0)


@dataclass(frozen=True)
class Trial:
    name: str
    field: str  # of a body's state, which is compared
    tolerance: float
    advice: str
    steps: int = 1
    gain_scale: float = 0.0
    root_velocities: tuple[float, ...] = (0.0,) * 6
    joint_pos: tuple[float, ...] = _ZERO
    joint_vel: tuple[float, ...] = _ZERO
    targets: tuple[float, ...] = _ZERO


_SPINNING = (1.0, -0.5, 0.25, 1.0, 2.0, -1.5)
TRIALS = [
    Trial("lengths", "position", 0.002, "Suspect the anchors' positions, or the root's teleport."),
    Trial(
        "joint axes",
        "rotation",
        0.01,
        "Suspect the anchors' rotations, the limits, or how a ball joint's position is read.",
        joint_pos=_BENT,
    ),
    Trial(
        "spin units",
        "angular_velocity",
        0.05,
        "A factor of 57.3 is degrees for radians.",
        root_velocities=_SPINNING,
    ),
    Trial(
        "velocity",
        "linear_velocity",
        0.03,
        "Suspect the centres of mass, or which point's velocity is reported.",
        root_velocities=_SPINNING,
    ),
    Trial(
        "joint velocity",
        "angular_velocity",
        0.05,
        "Suspect the axes or units of a joint's velocity.",
        joint_pos=_BENT,
        joint_vel=(1.0, -2.0, 1.5, 1.0),
    ),
    Trial("gravity", "linear_velocity", 0.02, "Suspect gravity, or drag on the bodies.", steps=300),
    Trial(
        "drive stiffness",
        "angular_velocity",
        0.05,
        "Suspect the drives' stiffness, the units of their targets, or the inertias.",
        steps=40,
        gain_scale=1.0,
        targets=_BENT,
    ),
    Trial(
        "drive damping",
        "angular_velocity",
        0.05,
        "Suspect the drives' damping, or friction in the joints.",
        steps=30,
        gain_scale=10.0,
        joint_vel=(1.0, -2.0, 1.5, 3.0),
    ),
]


def record() -> dict[str, Any]:
    probe = Character.model_validate(PROBE)
    return {
        "format_version": 1,
        "ragdoll": describe_ragdoll(probe, _PHYSICS_HZ, _PHYSICS_HZ).model_dump(mode="json"),
        "trials": [_run(probe, trial) for trial in TRIALS],
    }


def _run(probe: Character, trial: Trial) -> dict[str, Any]:
    engine, first = MujocoEngine(probe, 1, _PHYSICS_HZ, _PHYSICS_HZ), torch.tensor([0])
    start = {
        "root": _ROOT_POSE + trial.root_velocities,
        "joint_pos": trial.joint_pos,
        "joint_vel": trial.joint_vel,
    }
    engine.place(first, StartState(**{name: torch.tensor([row]) for name, row in start.items()}))
    engine.vary(first, torch.tensor([trial.gain_scale]), torch.ones(1))
    for _ in range(trial.steps):
        engine.step(torch.tensor([trial.targets]), torch.zeros(1, 3))
    kept = ("name", "field", "tolerance", "advice", "steps", "gain_scale", "targets")
    bodies = engine.read().bodies[0].double().numpy().round(5).tolist()
    return {name: getattr(trial, name) for name in kept} | {"start": start, "bodies": bodies}


if __name__ == "__main__":
    recorded = record()
    trials = ",\n".join(json.dumps(trial) for trial in recorded.pop("trials"))
    RECORDED.write_bytes(f'{json.dumps(recorded)[:-1]}, "trials": [\n{trials}\n]}}\n'.encode())
