"""When practice gives an episode up, because the character has lost its reference."""

import torch
from torch import Tensor

from trainer.brain import rotations
from trainer.brain.perception import Percept
from trainer.tasks import judging
from trainer.tasks.skill import Skill

# These two are shares of the character's height.
_LOST_POSE_ERROR, _LOST_HEIGHT_ERROR = 0.17, 0.09
_LOST_TILT_RAD = 0.6
_LOST_BALL_M, _WIDE_M = 0.4, 1.2
# Slowing down is the easiest way to stay upright, so a lasting lag also loses the reference.
_LAG_MEMORY_S = 1.5
_LOST_LAG_SHARE, _LOST_LAG_M_S = 0.15, 0.4


class Ending:
    def __init__(self, skill: Skill) -> None:
        self._height_m = skill.kinematics.height_m
        self._lag_share = 1.0 / (_LAG_MEMORY_S * skill.settings.control_hz)
        self._follows_the_clip = skill.settings.early_termination is None

    def lag_m_s(self, seen: Percept, so_far: Tensor) -> Tensor:
        """[N]: by how much the character has lately been slower than its reference."""
        velocity = seen.reference.centre_vel[:2]
        speed = rotations.length(velocity).clamp(min=_LOST_LAG_M_S)
        lag = -(seen.centre_vel_error[:2] * velocity).sum(dim=0) / speed
        return so_far.lerp(lag, self._lag_share)

    def lost(self, seen: Percept, lag_m_s: Tensor) -> Tensor:
        """[N] bool."""
        speed = rotations.length(seen.reference.centre_vel[:2])
        lost = lag_m_s > (_LOST_LAG_SHARE * speed).clamp(min=_LOST_LAG_M_S)
        lost |= judging.pose_error_m(seen) > _LOST_POSE_ERROR * self._height_m
        if seen.ball:
            # If every wide throw ended at its release, nothing would show which was nearer.
            allowed_m = torch.where(seen.ball.frame.after_release_s > 0.0, _WIDE_M, _LOST_BALL_M)
            lost |= rotations.length(seen.ball.error) > allowed_m * seen.ball.leeway
        if self._follows_the_clip:
            # A leap that is too low, or turns too little, is lost long before it lands.
            room = seen.outlook.vigour**0.25
            height_error = torch.abs(seen.height_error + seen.centre_error[2])
            lost |= height_error > _LOST_HEIGHT_ERROR * self._height_m * room
            lost |= rotations.length(seen.tilt_error) > _LOST_TILT_RAD * room
        return lost
