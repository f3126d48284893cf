"""Writes Footwork's own tracker in ProtoMotions' interface, without its reference motion."""

import io
from pathlib import Path
from typing import Any

import onnx
import torch
from ruamel.yaml import YAML
from torch import Tensor, nn

from animation.characters.g1 import joint_name
from animation.characters.kinematics import Kinematics
from animation.errors import InputError
from animation.files.atomic import write_atomically
from trainer.brain import export
from trainer.brain.onboard import FUTURE_STEPS, Sensed, anchor_of
from trainer.brain.rotations import constant
from trainer.brain.tracker import Tracker
from trainer.evaluation.brain_file import BrainFile
from trainer.policies.adapter import PHYSICS_HZ
from trainer.policies.protomotions import ACTIONS, TARGETS
from trainer.policies.robot import MOTORS, MOTORS_OF

NAME = "unified_pipeline"
_OUTPUTS = [ACTIONS, TARGETS, "stiffness_targets", "damping_targets"]
_LAST_TARGETS = "historical.processed_actions"
_WXYZ = torch.tensor([3, 0, 1, 2])
# ProtoMotions' own model of the G1 has three more bodies, each after one of ours.
_THEIR_MODEL = "mjcf/g1_holo_compat.xml"
_THEIR_BODIES = {
    "pelvis": ["head"],
    "left_wrist_yaw_link": ["left_rubber_hand"],
    "right_wrist_yaw_link": ["right_rubber_hand"],
}


class _Pipeline(nn.Module):
    def __init__(self, brain: Tracker, kinematics: Kinematics) -> None:
        super().__init__()
        self.brain = brain
        self._stiffness = constant(kinematics.stiffness_nm_rad)
        self._damping = constant(kinematics.damping_nms_rad)

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        """As `_inputs` lists them, the batch first. Each output is [N, D]."""
        anchor, pos, vel, spin, last, anchors, coming_pos, coming_vel = (
            each.permute(*range(1, each.dim()), 0) for each in inputs
        )
        anchor, anchors = anchor.index_select(0, _WXYZ), anchors.index_select(1, _WXYZ)
        sensed = Sensed(anchor, pos, vel, spin, last[0], anchors, coming_pos, coming_vel)
        targets = self.brain.targets(sensed)
        zeros = 0.0 * pos.T
        return (
            (targets - coming_pos[0]).T,
            targets.T,
            zeros + self._stiffness,
            zeros + self._damping,
        )


def export_tracker(brain_path: Path, folder: Path) -> list[Path]:
    """Returns the ONNX file and its config."""
    file = BrainFile(brain_path)
    skill, kinematics = file.skill, file.skill.kinematics
    is_onboard = skill.settings.senses == "onboard"
    brain = skill.make_brain(file.layer_sizes()) if is_onboard else None
    joints = [joint_name(kinematics.names[body]) for body in kinematics.dof_body]
    is_g1 = any(joints == [MOTORS[motor] for motor in own] for own in MOTORS_OF.values())
    if not (isinstance(brain, Tracker) and is_g1) or skill.settings.free_ball:
        raise InputError(
            f"{brain_path} is not a tracker for the G1. ProtoMotions' interface takes a brain with "
            "character: g1 or g1_23, senses: onboard and no ball, as configs/g1_walk.yaml trains."
        )
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Name a folder for --protomotions.")
    file.load_into(brain)
    config = _config(kinematics, joints, skill.settings.control_hz)
    examples = {each["name"]: torch.ones(2, *each["shape"][1:]) for each in config["policy_inputs"]}
    model = export.trace(_Pipeline(brain, kinematics), examples, _OUTPUTS)
    model.ir_version, model.producer_name = export.IR_VERSION, "footwork"
    onnx.checker.check_model(model)
    yaml, text = YAML(typ="rt", pure=True), io.BytesIO()
    yaml.default_flow_style = None
    yaml.dump(config, text)
    paths = [folder / f"{NAME}.onnx", folder / f"{NAME}.yaml"]
    write_atomically(paths[0], model.SerializeToString())
    write_atomically(paths[1], text.getvalue())
    return paths


def _inputs(joints: list[str], anchor: str) -> list[dict[str, Any]]:
    count, ahead, parts = len(joints), len(FUTURE_STEPS), ["x", "y", "z", "w"]
    by_joint, future = {"element_names": [joints]}, {"future_steps": ahead}
    # ProtoMotions' runners differ on how old the last targets are, unless they are told.
    last = {"output_key": "robot_action", "steps_back": [1], "fill_before_available": "zeros"}
    anchors = future | {"element_names": [[anchor], parts]}
    rows: list[tuple[str, list[int], str, dict[str, Any]]] = [
        ("current.anchor_rot", [4], "anchor_rot", {"element_names": [parts]}),
        ("current.dof_pos", [count], "joint_pos", by_joint),
        ("current.dof_vel", [count], "joint_vel", by_joint),
        ("current.root_local_ang_vel", [3], "local_root_ang_vel", {}),
        (_LAST_TARGETS, [1, count], "last_actions", last | {"first_action_lag": 1}),
        ("mimic.future_anchor_rot", [ahead, 4], "reference_motion_body_rot", anchors),
        ("mimic.future_dof_pos", [ahead, count], "reference_motion_joint_pos", future | by_joint),
        ("mimic.future_dof_vel", [ahead, count], "reference_motion_joint_vel", future | by_joint),
    ]
    return [
        {"name": key.replace(".", "_"), "key": key, "shape": [1, *shape], "kind": kind} | more
        for key, shape, kind, more in rows
    ]


def _config(kinematics: Kinematics, joints: list[str], control_hz: int) -> dict[str, Any]:
    anchor, is_whole = kinematics.names[anchor_of(kinematics)], len(joints) == len(MOTORS)
    more = _THEIR_BODIES if is_whole else {}
    bodies = [each for name in kinematics.names for each in (name, *more.get(name, []))]
    stiffness, damping = kinematics.stiffness_nm_rad.tolist(), kinematics.damping_nms_rad.tolist()
    inputs, substeps = _inputs(joints, anchor), max(1, round(PHYSICS_HZ / control_hz))
    return {
        "type": NAME,
        "dt": 1.0 / control_hz,
        "joint_names": joints,
        "body_names": bodies,
        "default_joint_stiffness": stiffness,
        "default_joint_damping": damping,
        "policy_inputs": inputs,
        "policy_outputs": [
            {"name": name, "kind": name, "key": name, "shape": [1, len(joints)]}
            | ({} if name == ACTIONS else {"joint_names": joints})
            for name in _OUTPUTS
        ],
        "_runtime": {
            "onnx_in_names": [each["name"] for each in inputs],
            "onnx_out_names": _OUTPUTS,
            "onnx_name_to_in_key": {each["name"]: each["key"] for each in inputs},
            "passthrough_keys": [],
            "obs_context_keys": [each["key"] for each in inputs],
        },
        "metadata": {"control_type": "BUILT_IN_PD"},
        "robot": {
            "mjcf_path": _THEIR_MODEL if is_whole else None,
            "num_bodies": len(bodies),
            "num_dofs": len(joints),
            "anchor_body_name": anchor,
            "anchor_body_index": bodies.index(anchor),
            "root_body_name": bodies[0],
            "root_body_index": 0,
            "body_names": bodies,
            "joint_names": joints,
        },
        "control": {
            "stiffness": stiffness,
            "damping": damping,
            "effort_limits": kinematics.torque_limit_nm.tolist(),
            "pd_target_max_accel": None,
            "action_ema_alpha": 1.0,
        },
        "timing": {
            "control_dt": 1.0 / control_hz,
            "physics_dt": 1.0 / (control_hz * substeps),
            "decimation": substeps,
        },
        "motion": {
            "future_step_indices": list(FUTURE_STEPS),
            "future_dt_seconds": [steps / control_hz for steps in FUTURE_STEPS],
        },
    }
