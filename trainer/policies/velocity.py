"""The task of a policy that has no clip: to move and turn as fast as it is told."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor

from animation.characters.description import Character
from animation.characters.kinematics import Kinematics
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.motions.motion import Axis, Motion, MotionTable
from trainer.brain.body import BodyModel, BodyState
from trainer.brain.perception import Perception
from trainer.brain.reference import Reference
from trainer.brain.rotations import constant
from trainer.brain.steering import Goal, Steering
from trainer.evaluation.episodes import Episodes
from trainer.tasks.dice import Dice
from trainer.tasks.imitate import Imitate
from trainer.tasks.skill import Skill
from trainer.tasks.task import Task

Velocity = tuple[float, float, float]
Ranges = tuple[tuple[float, float], ...]  # of each of its parts

PARTS = {
    "forward": "Speed ahead, in metres a second.",
    "left": "Speed to its left, in metres a second.",
    "turn": "To its left, in radians a second.",
}
FASTEST = 10.0  # of any part
# Of the reference's cycle, which must turn by less than half a turn.
_CYCLE_S, _CYCLE_FRAMES, _MOST_TURN_RAD = 0.7, 31, 3.0
# Each part is a share of the end of its range that it points to.
_TRIALS = {
    "forward": (1.0, 0.0, 0.0),
    "forward_slowly": (0.5, 0.0, 0.0),
    "backward": (-1.0, 0.0, 0.0),
    "left": (0.0, 1.0, 0.0),
    "right": (0.0, -1.0, 0.0),
    "turn_left": (0.0, 0.0, 1.0),
    "turn_right": (0.0, 0.0, -1.0),
    "curve_left": (0.5, 0.0, 0.5),
    "curve_right": (0.5, 0.0, -0.5),
    "stand": (0.0, 0.0, 0.0),
}
_SETTLING_S = 1.0
_NEAR_SHARE, _NEAR_M_S, _NEAR_RAD_S = 0.2, 0.15, 0.2


def trials_within(ranges: Ranges) -> dict[str, Velocity]:
    """By name. One that the ranges make the same as standing, or as another, is left out."""
    low, high = np.array(ranges).T
    named: dict[Velocity, str] = {}
    for name, shares in _TRIALS.items():
        ends = np.where(np.array(shares) > 0.0, high.clip(min=0.0), -low.clip(max=0.0))
        forward, left, turn = ((shares * ends).clip(low, high) + 0.0).tolist()
        if name == "stand" or np.any(shares * ends):
            named.setdefault((forward, left, turn), name)
    return {name: velocity for velocity, name in named.items()}


class _Told(Steering):
    def __init__(self, ranges: Ranges) -> None:
        self.goals = tuple(
            Goal(name=name, kind="number", description=text, low=low, high=high, default=0.0)
            for (name, text), (low, high) in zip(PARTS.items(), ranges, strict=True)
        )

    def command(self, goals: Tensor, state: BodyState, facing: Tensor, last: Tensor) -> Tensor:
        return goals


class _Trials(Imitate):
    """The characters take the trials in turn, each from a standstill."""

    velocities: Tensor  # [3, trials]

    def start(self, ids: Tensor, anywhere: bool, dice: Dice) -> Tensor:
        self.state["goals"][:, ids] = self.velocities[:, ids % self.velocities.shape[1]]
        return torch.zeros(len(PARTS), len(ids))


@dataclass(frozen=True)
class VelocitySkill(Skill):
    """Its reference is the default pose, gliding as commanded. The policy never sees that."""

    ranges: Ranges = ()
    trials: Mapping[str, Velocity] = field(default_factory=dict)

    @cached_property
    def perception(self) -> Perception:
        reference, steering = Reference(self.table, self.kinematics, 0.0), _Told(self.ranges)
        body, control_hz = BodyModel(self.kinematics), self.settings.control_hz
        return Perception(body, reference, steering, control_hz, remembers_targets=True)

    def make_task(self, count: int, scoring: bool) -> Task:
        task = _Trials(self.perception.steering, self.table, self.settings, count, scoring)
        task.velocities = constant(list(self.trials.values())).T
        return task

    def figures(self, episodes: Episodes) -> dict[str, Any]:
        """Those of the scorecard that differ from a tracker's, and each command's own."""
        upright, count = ~episodes.fell[:, -1].numpy(), len(episodes.alive)
        measured = measured_velocities(episodes, 1.0 / self.settings.control_hz)
        wanted = episodes.goals[:, 0].double().numpy()
        followed = upright & is_near(measured, wanted)
        commands = {}
        for first, (name, velocity) in enumerate(list(self.trials.items())[:count]):
            own = slice(first, None, len(self.trials))
            known = measured[own][~np.isnan(measured[own, 0])]
            commands[name] = {
                "commanded": list(velocity),
                "measured": (known.mean(axis=0).round(3) + 0.0).tolist() if len(known) else None,
                "survival": round(float(upright[own].mean()), 4),
                "success": round(float(followed[own].mean()), 4),
            }
        return {
            "survival": round(float(upright.mean()), 4),
            "success": round(float(followed.mean()), 4),
            "attempts": count,
            "pose_error_cm": None,
            "pace": None,
            "commands": commands,
        }


def measured_velocities(episodes: Episodes, step_s: float) -> Array:
    """[E, 3]: the root's mean, by the way that it faces. NaN if it fell while still settling."""
    yaw = np.unwrap(quat.yaw(episodes.body_quat[:, :, 0].double().numpy()), axis=1)
    facing = quat.from_yaw(-0.5 * (yaw[:, 1:] + yaw[:, :-1]))
    steps = quat.rotate(facing, np.diff(episodes.body_pos[:, :, 0].double().numpy(), axis=1))
    steps[..., 2] = np.diff(yaw, axis=1)
    counted = episodes.alive[:, 1:].numpy().copy()
    counted[:, : min(round(_SETTLING_S / step_s), counted.shape[1] // 2)] = False
    seconds = np.where(counted.any(axis=1), counted.sum(axis=1) * step_s, np.nan)
    return (steps * counted[..., None]).sum(axis=1) / seconds[:, None]


def is_near(measured: Array, wanted: Array) -> Array:
    """[E] bool, from two [E, 3]."""
    off, speed = measured - wanted, np.linalg.norm(wanted[:, :2], axis=1)
    moves = np.linalg.norm(off[:, :2], axis=1) <= np.maximum(_NEAR_SHARE * speed, _NEAR_M_S)
    return moves & (np.abs(off[:, 2]) <= np.maximum(_NEAR_SHARE * abs(wanted[:, 2]), _NEAR_RAD_S))


def gliding_table(character: Character, joint_pos: Array, ranges: Ranges) -> MotionTable:
    """The pose `joint_pos` [D] at the corners of a box of velocities that holds `ranges` and 0."""
    kinematics = Kinematics(character)
    height_m = -kinematics.clearance(*kinematics.forward(np.zeros(3), quat.IDENTITY, joint_pos))
    ends = np.abs(ranges).max(axis=1).clip(min=0.1).tolist()
    cycle_s = min(_CYCLE_S, _MOST_TURN_RAD / ends[2])
    times_s, fps = np.linspace(0.0, cycle_s, _CYCLE_FRAMES), (_CYCLE_FRAMES - 1) / cycle_s
    axes = tuple(Axis(name, -end, end, 2) for name, end in zip(PARTS, ends, strict=True))
    motions, poses = [], np.tile(joint_pos, (_CYCLE_FRAMES, 1))
    for forward, left, turn in itertools.product(*(axis.values for axis in axes)):
        arc = (forward + 1j * left) * np.expm1(1j * turn * times_s) / (1j * turn)
        root_pos = np.stack([arc.real, arc.imag, np.full(_CYCLE_FRAMES, height_m.max())], axis=1)
        motions.append(Motion("glide", fps, root_pos, quat.from_yaw(turn * times_s), poses, True))
    return MotionTable(axes, tuple(motions))
