"""Puts a starting pose down on a course."""

import torch
from torch import Tensor

from env_bridge.terrain.terrain import Terrain
from trainer.brain import rotations
from trainer.brain.footing import Legs
from trainer.brain.reference import Lifts, ReferenceFrame

_FOOT_SPAN_M = rotations.column([[-0.08], [0.05], [0.2]])
_LYING_BODY_M = 0.12  # about how high a body's origin is while it rests on the ground


def stand_on(
    terrain: Terrain,
    course: Tensor,
    along: Tensor | None,
    pose: ReferenceFrame,
    lifts: Lifts,
    legs: Legs,
) -> tuple[ReferenceFrame, Tensor, Tensor]:
    """The pose with its legs fitted, its root's state [13, n] and its facing [2, n].

    `along` [n] is the share of the course behind it. None is the origin.
    """
    x = torch.zeros(len(course)) if along is None else terrain.start_x(course, along)
    y, yaw = (x, x) if along is None else terrain.middle(course, x)
    facing = torch.stack([torch.cos(yaw), torch.sin(yaw)])
    offsets_m = rotations.out_of_heading(facing, pose.body_pos)
    bodies_x, bodies_y = x + offsets_m[:, 0], y + offsets_m[:, 1]
    soles_x = bodies_x[legs.feet] + _FOOT_SPAN_M
    soles = soles_x.flatten(0, 1), bodies_y[legs.feet].expand_as(soles_x).flatten(0, 1)
    under_m = terrain.level(course, *soles).view(soles_x.shape).amax(dim=0)
    level_m = under_m.amin(dim=0)
    pose = legs.lifted(pose, lifts, lifts.upright * (under_m - level_m))
    room_m = (pose.root_height + pose.body_pos[:, 2] - _LYING_BODY_M).relu()
    level_m = level_m.maximum((terrain.level(course, bodies_x, bodies_y) - room_m).amax(dim=0))

    position, rotation, velocity, spin = pose.root_state().split([3, 4, 3, 3])
    turn = rotations.from_rotvec(rotations.column([0, 0, 1]) * yaw)
    moving = [rotations.out_of_heading(facing, each) for each in (velocity, spin)]
    position = position + torch.stack([x, y, level_m])
    return pose, torch.cat([position, rotations.multiply(turn, rotation), *moving]), facing
