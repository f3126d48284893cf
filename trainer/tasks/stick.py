"""Steering by a stick: a direction and a speed."""

import torch
from torch import Tensor

from animation.motions.motion import Axis, MotionTable
from trainer.brain import rotations
from trainer.brain.body import BodyModel
from trainer.brain.features import Feature
from trainer.brain.perception import Percept
from trainer.brain.steering import Cue, Goal, Steering
from trainer.learning.mirror import Mirror
from trainer.tasks.chase import stepping_m_s

DEAD_ZONE = 0.05
_TURNING_PER_S = 3.0  # radians a second for each radian off the bearing
_SPEEDING_UP, _SLOWING_DOWN = rotations.column([2.2, 9.0]), rotations.column([2.6, 9.0])
# Top speed is for bearings up to the first; it falls evenly, and would be none at the second.
_EASY_BEARING_RAD, _HARD_BEARING_RAD, _TURNING_WALK_M_S = 0.4, 2.0, 0.8


def stick_goals(low_m_s: float, high_m_s: float, default_m_s: float) -> tuple[Goal, Goal]:
    direction = "The way to go. Shorter than 1, as a stick half pushed, it goes slower."
    return (
        Goal(name="direction", kind="direction", description=direction),
        Goal(
            name="speed",
            kind="number",
            description="How fast to go with the stick right over, in metres a second.",
            low=low_m_s,
            high=high_m_s,
            default=default_m_s,
        ),
    )


def read_stick(cue: Cue) -> tuple[Tensor, Tensor]:
    """The bearing [N] from the reference's facing, and the speed [N], that the goals ask for."""
    way = cue.goals[:2]
    push = rotations.length(way)
    held = (push > DEAD_ZONE).float()
    ahead = (way * cue.facing).sum(dim=0) / push
    left = (way * rotations.left_of(cue.facing)).sum(dim=0) / push
    # By the half angle, which reaches all the way round. Dead behind goes to the left.
    bearing = 2.0 * torch.atan((left + 0.01 * (-ahead).relu()) / (1.0 + ahead).clamp(min=1e-4))
    return held * bearing, held * push.clamp(max=1.0) * cue.goals[3].relu()


class Stick(Steering):
    """Picks the speed and turn rate that a runner would: slow into a tight turn, fast out of it."""

    sideways_m_s2 = 3.5

    def __init__(self, table: MotionTable, default_speed_m_s: float, control_hz: int) -> None:
        self.speeds: Axis = table.axes[0]
        self._top_turn, self.step_s = table.axes[1].high, 1.0 / control_hz
        self.goals = stick_goals(self.speeds.low, self.speeds.high, default_speed_m_s)

    def steer(self, cue: Cue) -> tuple[Tensor, Tensor]:
        return cue.phase, self.towards(cue, *read_stick(cue))

    def towards(self, cue: Cue, bearing_rad: Tensor, speed_m_s: Tensor) -> Tensor:
        """The next speed and turn rate [2, N]."""
        low, high, last = self.speeds.low, self.speeds.high, cue.last[:2]
        room = (_HARD_BEARING_RAD - bearing_rad.abs()) / (_HARD_BEARING_RAD - _EASY_BEARING_RAD)
        speed = torch.minimum(speed_m_s, (high * room).clamp(_TURNING_WALK_M_S, high))
        speed = torch.maximum(speed, stepping_m_s(cue.state, cue.facing, last[0]))
        top_turn = (self.sideways_m_s2 / (last[0] + 1e-3)).clamp(max=self._top_turn)
        turn = torch.maximum(torch.minimum(_TURNING_PER_S * bearing_rad, top_turn), -top_turn)
        change = torch.minimum(torch.stack([speed, turn]) - last, _SPEEDING_UP * self.step_s)
        command = last + torch.maximum(change, -_SLOWING_DOWN * self.step_s)
        return torch.stack([command[0].clamp(min=low), command[1]])

    def features(self) -> dict[str, Feature]:
        """The table's gaits are all steady, so nothing else says when to lean into a change."""

        def change(seen: Percept, _: BodyModel) -> Tensor:
            return (seen.command[:2] - seen.cue.last[:2]) / self.step_s

        return {"acceleration": Feature(change, lambda _: Mirror.of([1, -1]))}


class NearestClip(Steering):
    """With no control rig: follows whichever clip goes and turns most as the stick asks."""

    def __init__(self, table: MotionTable, default_speed_m_s: float) -> None:
        speeds_m_s = [motion.speed_m_s for motion in table.motions]
        turns_rad_s = [motion.cycle_turn_rad / motion.seconds for motion in table.motions]
        self._speeds_m_s, self._turns_rad_s = map(rotations.column, (speeds_m_s, turns_rad_s))
        self.goals = stick_goals(min(speeds_m_s), max(speeds_m_s), default_speed_m_s)

    def steer(self, cue: Cue) -> tuple[Tensor, Tensor]:
        bearing_rad, speed_m_s = read_stick(cue)
        misfit = (self._turns_rad_s - _TURNING_PER_S * bearing_rad).abs()
        misfit = misfit + (self._speeds_m_s - speed_m_s).abs()
        return cue.phase, misfit.argmin(dim=0, keepdim=True).float()
