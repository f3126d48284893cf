"""Lays a football where a character is going to pass. Nothing tells the brain that it is there."""

from dataclasses import replace
from typing import TYPE_CHECKING

import torch
from torch import Tensor

from env_bridge.engine import BODY_STATE_SIZE, Prop
from trainer.brain import rotations
from trainer.brain.perception import Percept
from trainer.config.skill_tasks import Football

if TYPE_CHECKING:
    from trainer.tasks.world import World

# A character that is any slower than this is taken to stay where it is.
_SLOWEST_M_S, _SETTING_OFF_S = 0.3, 2.0
_LEADING = ("position", "direction")  # the kinds of goal that say where to go
_UNMOVED_M, _LEAVING_M = 0.001, 0.4


def football_among(props: tuple[Prop, ...]) -> int | None:
    """Its index, for a skill that has a football. A scene holds just one free ball."""
    return next((index for index, prop in enumerate(props) if prop.ball), None)


class FootballInThePath:
    """It draws no dice, so the episodes are those that the same seed gives without it."""

    def __init__(self, settings: Football | None, props: tuple[Prop, ...], count: int) -> None:
        self._settings, self._index = settings, football_among(props)
        # Where it was laid, X and Y, and the nearest that the root has come to that. NaN: not yet.
        self.laid_m = torch.zeros(3, count)

    def start(self, ids: Tensor) -> None:
        if self._settings:
            self.laid_m[:, ids] = torch.nan

    def after_look(self, world: "World") -> None:
        """Only now are the goals known that those who have just started will follow."""
        settings, index = self._settings, self._index
        if settings is None or index is None or world.props is None:
            return
        is_due = self.laid_m[2].isnan()
        # Goals change, and a brain turns as it likes, so its way can only be guessed.
        if any(goal.kind in _LEADING for goal in world.perception.steering.goals):
            is_due |= self._is_missed(world.seen.state.pos[0, :2], world.props[:, index, :2].T)
        if not len(ids := is_due.nonzero()[:, 0]):
            return
        seen = world.perception(world.inputs[ids], world.memory[ids])
        place_m, facing = _passing_point(seen, settings.ahead_m)
        state = torch.zeros(BODY_STATE_SIZE, len(ids))
        state[:2] = place_m + settings.left_m * rotations.left_of(facing)
        state[2], state[3] = settings.radius_m, 1.0
        world.engine.place_prop(ids, index, state.T)
        world.props[ids, index] = state.T
        self.laid_m[:2, ids], self.laid_m[2, ids] = (
            state[:2],
            settings.ahead_m + abs(settings.left_m),
        )

    def _is_missed(self, root_m: Tensor, ball_m: Tensor) -> Tensor:
        """[N]: nothing has moved it, and the character is leaving. Both are [2, N]."""
        away_m = rotations.length(root_m - self.laid_m[:2])
        self.laid_m[2] = torch.minimum(self.laid_m[2], away_m)
        is_unmoved = rotations.length(ball_m - self.laid_m[:2]) < _UNMOVED_M
        return is_unmoved & (away_m > self.laid_m[2] + _LEAVING_M)


def _passing_point(seen: Percept, away_m: float) -> tuple[Tensor, Tensor]:
    """Where [2, N] the reference first comes `away_m` from here, and its facing [2, N] there.

    It is steered towards the present goals, as if the character followed it exactly. For one that
    never gets so far, the point is straight ahead.
    """
    perception, step_s = seen.perception, seen.perception.step_s
    cue, phase, command, facing = seen.cue, seen.phase, seen.command, seen.facing
    moved_m = torch.zeros(3, len(phase))
    found = torch.cat([away_m * facing, facing])
    is_open = torch.ones(len(phase), dtype=torch.bool)
    for _ in range(round((_SETTING_OFF_S + away_m / _SLOWEST_M_S) / step_s)):
        frame = perception.reference.at(phase, command)
        moved_m[:2] += rotations.out_of_heading(facing, frame.root_vel)[:2] * step_s
        angle = frame.turn_rad_s * step_s
        facing = torch.cos(angle) * facing + torch.sin(angle) * rotations.left_of(facing)
        so_far_m = rotations.length(moved_m)
        is_there = is_open & (so_far_m >= away_m)
        found = torch.cat([moved_m[:2] * away_m / so_far_m, facing]).where(is_there, found)
        is_open &= ~is_there
        if not is_open.any():
            break
        state = replace(
            seen.state,
            pos=seen.state.pos + moved_m,
            centre_pos=seen.state.centre_pos + moved_m,
            centre_vel=rotations.out_of_heading(facing, frame.centre_vel),
        )
        phase = perception.phase_after(phase, frame, 1.0)
        cue = replace(cue, state=state, facing=facing, phase=phase, last=command)
        phase, command = perception.steering.steer(cue)
    return seen.state.pos[0, :2] + found[:2], found[2:]
