"""The named observation terms: what the network is shown. None depends on place or heading."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

from trainer.brain import rotations
from trainer.brain.body import BodyModel
from trainer.brain.perception import Percept, Perception
from trainer.brain.sides import SPIN, VECTOR, Sides
from trainer.learning.mirror import Mirror

_UP = rotations.column([0, 0, 1])
_HARMONICS = rotations.column([1, 2, 4, 8]) * (2.0 * math.pi)
_BEAT_S, _MOST_BEATS, _BEAT_REACH = 0.1, 48, 1.5


@dataclass(frozen=True)
class Feature:
    measure: Callable[[Percept, BodyModel], Tensor]  # gives [size, N]
    mirror: Callable[[Sides], Mirror]


def _root(seen: Percept, _: BodyModel) -> Tensor:
    numbers = torch.stack([seen.facing_error, seen.height_error])
    return torch.cat([seen.tilt_error[:2], numbers, seen.root_spin_error])


def _extremities(seen: Percept, body: BodyModel) -> Tensor:
    return (seen.body_error.index_select(0, body.extremities) - seen.centre_error).flatten(0, 1)


def _feet(seen: Percept, body: BodyModel) -> Tensor:
    """Height, the sole's slope and the velocity error: enough to tell what is on the ground."""
    state = seen.state
    height = state.pos.index_select(0, body.feet)[:, 2:]
    slope = rotations.unrotate(state.quat.index_select(0, body.feet), _UP)[:, :2]
    velocity = rotations.into_heading(seen.facing, state.vel.index_select(0, body.feet))
    return torch.cat([height, slope, velocity - seen.reference.foot_vel], dim=1).flatten(0, 1)


def _phase(seen: Percept, _: BodyModel) -> Tensor:
    angles = _HARMONICS * seen.phase
    return torch.cat([torch.sin(angles), torch.cos(angles)])


def _reference(seen: Percept, body: BodyModel) -> Tensor:
    reference = seen.reference
    feet = reference.body_pos.index_select(0, body.feet)
    parts = [reference.planted, feet.flatten(0, 1), reference.foot_vel.flatten(0, 1)]
    return torch.cat([*parts, reference.centre_vel, reference.turn_rad_s.unsqueeze(0)])


def _reference_mirror(sides: Sides) -> Mirror:
    each_foot = Mirror.of(VECTOR, sides.feet)
    return Mirror.of([1], sides.feet) + each_foot + each_foot + Mirror.of([*VECTOR, -1])


FEATURES = {
    "root": Feature(_root, lambda _: Mirror.of([*SPIN, 1, *SPIN])),
    "centre_velocity": Feature(lambda seen, _: seen.centre_vel_error, lambda _: Mirror.of(VECTOR)),
    "joints": Feature(lambda seen, _: seen.joint_error, lambda sides: sides.dofs),
    "joint_velocities": Feature(lambda seen, _: seen.joint_vel_error, lambda sides: sides.dofs),
    "extremities": Feature(_extremities, lambda sides: Mirror.of(VECTOR, sides.extremities)),
    "feet": Feature(_feet, lambda sides: Mirror.of([1, 1, -1, *VECTOR], sides.feet)),
    # The mirror image is half a cycle later, which only the first harmonic notices.
    "phase": Feature(_phase, lambda _: Mirror.of([-1, 1, 1, 1] * 2)),
    "reference": Feature(_reference, _reference_mirror),
}


def features_of(perception: Perception) -> dict[str, Feature]:
    if not perception.foresight:
        return FEATURES
    return FEATURES | {
        "momentum": Feature(lambda seen, _: seen.momentum_error, lambda _: Mirror.of(SPIN)),
        "outlook": Feature(_outlook, lambda _: Mirror.of([*VECTOR, *SPIN] * 2 + [*SPIN, 1])),
        "beats": _beats(perception.reference.longest_s),
    }


def _outlook(seen: Percept, _: BodyModel) -> Tensor:
    outlook, reference = seen.outlook, seen.reference
    height = reference.root_height + reference.centre_pos[2:]
    coming = [outlook.velocity_change, outlook.momentum_change]
    return torch.cat([outlook.up, outlook.momentum, *coming, reference.root_spin, height])


def _beats(seconds: float) -> Feature:
    """One number for each short stretch of the clip, so that each can learn a move of its own."""
    count = 2 * min(max(round(0.5 * seconds / _BEAT_S), 2), _MOST_BEATS // 2)
    centres = rotations.column([beat / count for beat in range(count)])

    def measure(seen: Percept, _: BodyModel) -> Tensor:
        away = torch.abs(seen.phase - centres)
        away = torch.minimum(away, 2.0 - seen.reference.loops - away)  # round a loop's seam
        return (1.0 - away * (count / _BEAT_REACH)).relu()

    half_a_cycle_on = [(beat + count // 2) % count for beat in range(count)]
    return Feature(measure, lambda _: Mirror.of([1], half_a_cycle_on))
