"""A rule for dribbling up to a hoop and shooting, which a coach copies before it learns."""

import math

import torch
from torch import Tensor

from animation.errors import InputError
from animation.handling.repertoire import DRIBBLES
from trainer.brain import rotations
from trainer.brain.perception import Percept
from trainer.tasks.play_steering import ToHoop
from trainer.tasks.skill import Skill

_LAG_S = 0.3  # from an order to its turn
_STRAIGHT_RAD, _LINED_UP_RAD = 0.07, 0.2
_SPARE_M = 1.5  # of straight run, before it commits to a turn
_ASKEW_RAD = 2.0  # of further turning is worth it, not to come in along the board
_WIDER = 1.08  # than its motion, a player turns
_SIDES = rotations.column([-1, 1])
_SURE = 4.0  # the chosen skill's logit, over the others'


class RunUp:
    """Takes the turn that leaves a straight run at the hoop, or first goes further out."""

    def __init__(self, skill: Skill) -> None:
        steering, coach = skill.perception.steering, skill.settings.coach
        assert isinstance(steering, ToHoop) and coach
        names = [steering.skills[order] for order in steering.orders]
        shots = [name for name in names if name not in DRIBBLES]
        if not (shots and set(DRIBBLES) <= set(names)):
            raise InputError(
                f"The coach's teacher needs {', '.join(DRIBBLES)} and a shot among "
                "coach.choices. Add them, or leave out pretrain."
            )
        self._choices = torch.eye(len(names))[[names.index(n) for n in (*DRIBBLES, shots[0])]]
        loop = steering.motions[0]
        stride_m = float(rotations.constant(loop.root_pos[-1] - loop.root_pos[0])[:2].norm())
        self._speed_m_s = stride_m / loop.seconds
        self._radius_m = _WIDER * self._speed_m_s / max(steering.turns_rad_s)
        # A shot begins only at a bounce, so one of those has to fall between these two.
        self._near_m, self._far_m = (coach.shoot_from_m + s * stride_m for s in (-0.55, 0.55))

    def __call__(self, seen: Percept) -> Tensor:
        """Logits [N, choices]."""
        goals, turn = seen.cue.goals, seen.reference.turn_rad_s
        offsets = torch.stack([goals[:3] - seen.state.pos[0], -goals[3:6]])
        (ahead_m, left_m, _), front = rotations.into_heading(seen.facing, offsets)
        apart_m, bearing_rad = torch.hypot(ahead_m, left_m), torch.atan2(left_m, ahead_m)

        # Each way round [2, N]: an arc, and then its tangent to the hoop.
        x, y = ahead_m - _LAG_S * self._speed_m_s * (1.0 - _SIDES * turn), _SIDES * left_m
        y = y - self._radius_m
        run_m = (x**2 + y**2 - self._radius_m**2).clamp(min=0.0).sqrt()
        arc_rad = (torch.atan2(y, x) + torch.atan2(0.0 * x + self._radius_m, run_m)) % math.tau
        askew = 1.0 - torch.cos(_SIDES * arc_rad - torch.atan2(front[1], front[0]))
        has_room = run_m > self._near_m + _SPARE_M * (0.8 - (_SIDES * turn).clamp(min=0.0))
        cost_rad = (arc_rad + _ASKEW_RAD * askew**2).masked_fill(~has_room, torch.inf)
        outwards = -bearing_rad.sign() * (ahead_m > -0.5 * apart_m)
        side = torch.where(has_room.any(dim=0), _SIDES[cost_rad.argmin(dim=0), 0], outwards)

        lined_up = (bearing_rad.abs() < _LINED_UP_RAD) & (apart_m > self._near_m)
        soon_rad = bearing_rad - _LAG_S * turn
        homing = (bearing_rad.abs() < 3.0 * _LINED_UP_RAD) & (apart_m > self._near_m)
        side = torch.where(homing, soon_rad.sign() * (soon_rad.abs() > _STRAIGHT_RAD), side)
        choice = torch.where(lined_up & (apart_m < self._far_m), 3.0, 1.0 + side)
        return _SURE * self._choices[choice.long()]
