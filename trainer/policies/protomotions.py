"""Runs a tracker from ProtoMotions' `unified_pipeline.yaml`, as its deployment code does."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, field_validator

from animation.errors import suggest
from animation.files.tree import Key, Tree
from animation.files.validation import validate
from animation.geometry.quaternions import Array
from trainer.policies.adapter import MOST_HISTORY, Adapter, Block, Gain, History, Readings, StepS
from trainer.policies.network import Network
from trainer.policies.robot import MOTORS, Drives, robot_with

TARGETS, ACTIONS = "joint_pos_targets", "actions"
XYZW = [1, 2, 3, 0]

# By `key`. The second argument puts the joints in the policy's order.
SENSED: dict[str, Callable[[Readings, list[int]], Array]] = {
    "current.anchor_rot": lambda now, _: now.anchor_quat[:, XYZW],
    "current.dof_pos": lambda now, joints: now.joint_pos[:, joints],
    "current.dof_vel": lambda now, joints: now.joint_vel[:, joints],
    "current.root_local_ang_vel": lambda now, _: now.root_spin,
    "mimic.future_anchor_rot": lambda now, _: now.wanted_anchor_quat[..., XYZW],
    "mimic.future_dof_pos": lambda now, joints: now.wanted_joint_pos[..., joints],
    "mimic.future_dof_vel": lambda now, joints: now.wanted_joint_vel[..., joints],
}
# By `key`, the output whose past each holds, newest first.
FED_BACK = {
    "historical.processed_actions": TARGETS,
    "historical.actions": ACTIONS,
    "processed_action_history": TARGETS,
    "raw_action_history": ACTIONS,
    "current_action": ACTIONS,
}

_Count = Annotated[int, Field(ge=1, le=MOST_HISTORY)]
_Positive = Annotated[float, Field(gt=0.0, le=1e5)]


class _Input(Block):
    name: str
    key: str
    shape: list[_Count] = Field(min_length=2, max_length=4)
    steps_back: list[_Count] | None = None
    first_action_lag: _Count = 1
    fill_before_available: Literal["zeros", "pd_action_offset"] | list[float] | None = None
    reset_value: float | None = None


class _Robot(Block):
    anchor_body_name: str = "torso_link"
    root_body_name: Literal["pelvis"] = "pelvis"


class _Control(Block):
    stiffness: list[_Positive]
    damping: list[Gain]
    effort_limits: list[_Positive] | None = None
    pd_action_offset: list[float] | None = None
    pd_target_max_accel: _Positive | None = None  # radians, for each step squared
    action_ema_alpha: float = Field(default=1.0, gt=0.0, le=1.0)


class _Timing(Block):
    control_dt: StepS


class _Motion(Block):
    future_step_indices: list[Annotated[int, Field(ge=0, le=MOST_HISTORY)]] = Field(
        min_length=1, max_length=100
    )


class _Metadata(Block):
    control_type: Literal["BUILT_IN_PD", "PROPORTIONAL"] = "BUILT_IN_PD"


class _Pipeline(Block):
    joint_names: list[str]
    policy_inputs: list[_Input] = Field(min_length=1)
    metadata: _Metadata = _Metadata()
    robot: _Robot = _Robot()
    control: _Control
    timing: _Timing
    motion: _Motion

    @field_validator("joint_names")
    @classmethod
    def _is_a_g1(cls, names: list[str]) -> list[str]:
        for name in names:
            if name not in MOTORS:
                raise ValueError(f"the G1 has no joint '{name}'. {suggest(name, MOTORS)}")
        robot_with([MOTORS.index(name) for name in names])
        return names


class _Feedback:
    def __init__(self, output: str, steps_back: list[int], fill: Array) -> None:
        self.output, self.fill, self.history = output, fill, History(max(steps_back))
        self.rows = [-steps for steps in steps_back]


class ProtoMotions(Adapter):
    format_name, tracks = "protomotions", True

    def __init__(self, tree: Tree, config: Path, network: Network) -> None:
        self._tree, self._network = tree, network
        pipeline = validate(tree, _Pipeline)
        control = self._control = pipeline.control
        motors = [MOTORS.index(name) for name in pipeline.joint_names]
        self.character, self.control_hz = robot_with(motors), round(1 / pipeline.timing.control_dt)
        self.steps_ahead = tuple(pipeline.motion.future_step_indices)
        self.anchor = pipeline.robot.anchor_body_name
        self._joints = [sorted(motors).index(motor) for motor in motors]
        self._own_order = np.argsort(motors)
        self.drives = Drives(
            *(
                self._by_joint(("control", key), values)[self._own_order]
                for key in ("stiffness", "damping", "effort_limits")
                if (values := getattr(control, key)) is not None
            )
        )
        self._sensed: dict[str, str] = {}
        self._feedback: dict[str, _Feedback] = {}
        blank, sizes = Readings.blank(len(motors), len(self.steps_ahead)), {}
        for index, entry in enumerate(pipeline.policy_inputs):
            here = ("policy_inputs", index)
            if entry.key in SENSED:
                self._sensed[entry.name] = entry.key
                sizes[entry.name] = SENSED[entry.key](blank, self._joints).size
            elif entry.key in FED_BACK:
                self._feedback[entry.name] = self._feedback_of(here, entry)
                sizes[entry.name] = len(self._feedback[entry.name].rows) * len(motors)
            else:
                hint = f"Footwork can supply: {', '.join([*SENSED, *FED_BACK])}."
                self._refuse((*here, "key"), f"the input '{entry.key}' is not known. {hint}")
            if np.prod(entry.shape) != sizes[entry.name]:
                sentence = f"{entry.key} has {sizes[entry.name]} numbers here, not {entry.shape}."
                self._refuse((*here, "shape"), sentence)
            network.reshape(entry.name, entry.shape)
        self._outputs = sorted({TARGETS, *(each.output for each in self._feedback.values())})
        network.check(sizes, dict.fromkeys(self._outputs, len(motors)), config)
        self._clamped, self._smoothed = History(2), History(1)

    def targets(self, readings: Readings) -> Array:
        inputs = {name: SENSED[key](readings, self._joints) for name, key in self._sensed.items()}
        for name, each in self._feedback.items():
            inputs[name] = each.history.restart(readings.steps, each.fill)[:, each.rows]
        outputs = self._network(inputs, self._outputs)
        for each in self._feedback.values():
            each.history.add(outputs[each.output])
        targets, steps = outputs[TARGETS], readings.steps
        if most := self._control.pd_target_max_accel:
            before, last = self._clamped.restart(steps, targets).swapaxes(0, 1)
            coasting = 2.0 * last - before
            clamped = targets.clip(coasting - most, coasting + most)
            targets = np.where(steps[:, None] >= 2, clamped, targets)
            self._clamped.add(targets)
        last = self._smoothed.restart(steps, targets)[:, 0]
        targets = last + self._control.action_ema_alpha * (targets - last)
        self._smoothed.add(targets)
        return targets[:, self._own_order]

    def _feedback_of(self, key: Key, entry: _Input) -> _Feedback:
        slots = entry.shape[1] if len(entry.shape) > 2 else 1
        steps_back = entry.steps_back or [entry.first_action_lag + slot for slot in range(slots)]
        fill, key = entry.fill_before_available, (*key, "fill_before_available")
        if fill == "pd_action_offset":
            fill, key = self._control.pd_action_offset or [], ("control", "pd_action_offset")
        elif not isinstance(fill, list):
            fill = [0.0 if fill else entry.reset_value or 0.0] * len(self._joints)
        return _Feedback(FED_BACK[entry.key], steps_back, self._by_joint(key, fill))

    def _by_joint(self, key: Key, values: list[float]) -> Array:
        if len(values) != len(self._joints):
            self._refuse(key, f"must have {len(self._joints)} entries, not {len(values)}.")
        return np.array(values)
