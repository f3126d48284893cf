"""The named observation terms: what the network is shown. None depends on place or heading."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from trainer.brain import rotations
from trainer.brain.body import BodyModel
from trainer.brain.footing import AROUND_LANDING
from trainer.brain.perception import Percept, Perception
from trainer.brain.sides import SPIN, VECTOR, Sides
from trainer.learning.mirror import Mirror

_UP = rotations.column([0, 0, 1])
_HARMONICS = rotations.column([1, 2, 4, 8]) * (2.0 * math.pi)
_HEIGHTMAP_SCALE = 5.0
_DRIBBLE_BEATS_S, _PALM_N = 1.6, 20.0
_BEAT_S, _MOST_BEATS, _BEAT_REACH = 0.1, 48, 1.5


@dataclass(frozen=True)
class Feature:
    measure: Callable[[Percept, BodyModel], Tensor]  # gives [size, N]
    mirror: Callable[[Sides], Mirror] | None = None  # None: left and right are never tied


def _root(seen: Percept, _: BodyModel) -> Tensor:
    numbers = torch.stack([seen.facing_error, seen.height_error])
    return torch.cat([seen.tilt_error[:2], numbers, seen.root_spin_error])


def _extremities(seen: Percept, body: BodyModel) -> Tensor:
    return (seen.body_error.index_select(0, body.extremities) - seen.centre_error).flatten(0, 1)


def _feet(seen: Percept, body: BodyModel) -> Tensor:
    """Height, the sole's slope and the velocity error: enough to tell what is on the ground."""
    state = seen.state
    height = state.pos.index_select(0, body.feet)[:, 2:]
    if seen.footing:
        height = height - seen.footing.under_feet_m.unsqueeze(1)
    up = seen.footing.normals if seen.footing else _UP
    slope = rotations.unrotate(state.quat.index_select(0, body.feet), up)[:, :2]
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
    """A heightmap comes first, where the network's convolutions look for it."""
    features = dict(FEATURES)
    if perception.heightmap:
        features = {"heightmap": _heightmap(*perception.heightmap.shape)} | features
        features["footing"] = Feature(_footing, _footing_mirror)
    if perception.hands:
        features |= {"ball": Feature(_ball), "reference_ball": Feature(_reference_ball)}
    if perception.foresight:
        features |= {
            "momentum": Feature(lambda seen, _: seen.momentum_error, lambda _: Mirror.of(SPIN)),
            "outlook": Feature(_outlook, lambda _: Mirror.of([*VECTOR, *SPIN] * 2 + [*SPIN, 1])),
            "beats": _beats(perception.reference.longest_s),
        }
    if perception.hands:
        # The longest motion may be any move, and steering gives each move beats of its own.
        features["beats"] = _beats(_DRIBBLE_BEATS_S)
    return features | perception.steering.features()


def _heightmap(rows: int, columns: int) -> Feature:
    """Already scaled, since every point must have the same scale."""

    def measure(seen: Percept, _: BodyModel) -> Tensor:
        assert seen.footing is not None
        return _HEIGHTMAP_SCALE * seen.footing.relief_m.flatten(0, 1)

    return Feature(measure, lambda _: Mirror.of([1] * rows) * Mirror.of([1], range(columns)[::-1]))


def _footing(seen: Percept, _: BodyModel) -> Tensor:
    footing = seen.footing
    assert footing is not None
    feet = torch.cat([footing.lift_m.unsqueeze(1), footing.landing_m], dim=1)
    return torch.cat([feet.flatten(0, 1), footing.slope])


def _footing_mirror(sides: Sides) -> Mirror:
    return Mirror.of([1] * (1 + len(AROUND_LANDING)), sides.feet) + Mirror.of([1, -1])


def _ball(seen: Percept, _: BodyModel) -> Tensor:
    """A ball that is far off says no more than one that is a little way off."""
    ball = seen.ball
    assert ball is not None
    frame, matters = ball.frame, ball.frame.matters
    off_seats = (ball.from_seats - frame.from_seats) * frame.engaged.unsqueeze(1)
    parts = [3.0 * ball.error, 0.7 * ball.vel_error, 6.0 * off_seats.flatten(0, 1)]
    parts += [matters * 2.0 * ball.from_seats.flatten(0, 1), matters * 0.05 * ball.spin]
    return torch.tanh(torch.cat([*parts, ball.palm_n / _PALM_N]))


def _reference_ball(seen: Percept, body: BodyModel) -> Tensor:
    ball = seen.ball
    assert ball is not None
    frame = ball.frame
    hands = seen.reference.body_pos.index_select(0, body.extremities).flatten(0, 1)
    state = frame.matters * torch.tanh(0.3 * ball.reference)
    return torch.cat([state, frame.touching, frame.touching_soon, frame.engaged, ball.aim, hands])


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


def beats_of_each(seconds: Sequence[float], row: int, first: int) -> Feature:
    """As one clip's beats, for the motions that the command's `row` numbers from `first`."""
    counts = [min(max(round(each / _BEAT_S), 2), _MOST_BEATS) for each in seconds]
    beats = [(k, at / (n - 1), n - 1) for k, n in enumerate(counts, first) for at in range(n)]
    owners, centres, spans = map(rotations.column, zip(*beats, strict=True))

    def measure(seen: Percept, _: BodyModel) -> Tensor:
        near = (1.0 - torch.abs(seen.phase - centres) * (spans / _BEAT_REACH)).relu()
        return near * (1.0 - torch.abs(seen.command[row] - owners)).relu()

    return Feature(measure)
