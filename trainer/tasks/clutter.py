"""Crates and balls that keep turning up in a character's way."""

from typing import TYPE_CHECKING

import torch
from torch import Tensor

from animation.characters.description import Box, Sphere
from env_bridge.engine import BODY_STATE_SIZE, Prop
from trainer.brain import rotations

if TYPE_CHECKING:
    from trainer.tasks.world import World

_KINDS = (
    (Box(size_m=(0.3, 0.3, 0.3)), 3.0, (190, 150, 100)),
    (Sphere(radius_m=0.12), 0.6, (222, 120, 60)),
)
_EVERY_S, _AHEAD_M, _ASIDE_M, _DROP_M = (4.0, 8.0), (1.5, 3.0), 0.6, 0.2


def loose_props(count: int) -> tuple[Prop, ...]:
    kinds = [_KINDS[index % len(_KINDS)] for index in range(count)]
    return tuple(
        Prop(shape, (-2.0, 1.5 + 0.5 * index, _DROP_M), mass_kg, colour)
        for index, (shape, mass_kg, colour) in enumerate(kinds)
    )


class Clutter:
    def __init__(self, props: int, count: int) -> None:
        self.due_s = torch.zeros(props, count)

    def start(self, ids: Tensor) -> None:
        self.due_s[:, ids] = 0.0

    def before_step(self, world: "World") -> None:
        """Those that are due are dropped ahead of the character, each further than the last."""
        if not len(self.due_s):
            return
        self.due_s -= 1.0 / world.engine.control_hz
        first, dice = int(world.perception.steering.ball is not None), world.dice
        for index, due_s in enumerate(self.due_s):
            if not len(ids := (due_s < 0.0).nonzero()[:, 0]):
                continue
            count, facing = len(ids), world.seen.facing[:, ids]
            ahead_m = dice.uniform(*_AHEAD_M, count) + index * (_AHEAD_M[1] - _AHEAD_M[0] + 0.5)
            aside = dice.uniform(-_ASIDE_M, _ASIDE_M, count) * rotations.left_of(facing)
            state = torch.zeros(BODY_STATE_SIZE, count)
            state[:2] = world.seen.state.pos[0, :2][:, ids] + ahead_m * facing + aside
            state[2], state[3] = _DROP_M, 1.0
            if terrain := world.engine.terrain:
                state[2] += terrain.level(world.course[ids], state[:1], state[1:2])[0]
            world.engine.place_prop(ids, first + index, state.T)
            due_s[ids] = dice.uniform(*_EVERY_S, count)
