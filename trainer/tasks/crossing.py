"""Cross a course of terrain, from its start to its end."""

from typing import TYPE_CHECKING

import torch
from torch import Tensor

from animation.characters.description import Character
from animation.errors import InputError
from animation.motions.motion import Motion, MotionTable
from env_bridge.terrain.courses import COURSE_LENGTH_M
from trainer.brain.body import BodyModel
from trainer.brain.ground import Heightmap
from trainer.brain.perception import Percept
from trainer.brain.steering import Steering
from trainer.config.skill import SkillSettings
from trainer.tasks.dice import Dice
from trainer.tasks.heading import Heading
from trainer.tasks.stick import Stick
from trainer.tasks.sure_footed import SureFooted

if TYPE_CHECKING:
    from trainer.tasks.world import World

_PRACTICE_END_M = COURSE_LENGTH_M + 3.0
_PRACTICE_ASKEW_RAD, _PRACTICE_SPEED_SHARES = 0.2, (0.85, 1.1)


class Cross(Heading):
    """The stick stays along +X. An episode is one attempt."""

    exam_s = 20.0

    @staticmethod
    def prepare(
        motions: list[Motion], character: Character, settings: SkillSettings
    ) -> tuple[MotionTable, SkillSettings]:
        if settings.terrain is None:
            raise InputError("The task 'cross' needs a course. Add one, such as terrain: mixed.")
        return Heading.prepare(motions, character, settings)

    @staticmethod
    def make_steering(table: MotionTable, settings: SkillSettings, body: BodyModel) -> Steering:
        speed_m_s, grid = settings.heading.speed_m_s, settings.heightmap
        assert speed_m_s is not None
        if grid is None:
            return Stick(table, speed_m_s, settings.control_hz)
        size_m = body.kinematics.standing_root_height_m
        heightmap = Heightmap(grid.along_m, grid.left_m, size_m)
        return SureFooted(table, speed_m_s, settings.control_hz, heightmap, body, grid.plan_steps)

    def start(self, ids: Tensor, anywhere: bool, dice: Dice) -> Tensor:
        count, goals, (low, usual, high) = len(ids), self.state["goals"], self.speed_goal
        yaw, speed = torch.zeros(count), torch.full([count], usual)
        if not self.scoring:
            yaw = dice.uniform(-_PRACTICE_ASKEW_RAD, _PRACTICE_ASKEW_RAD, count)
            speed = (usual * dice.uniform(*_PRACTICE_SPEED_SHARES, count)).clamp(low, high)
        goals[:, ids] = torch.stack([torch.cos(yaw), torch.sin(yaw), 0.0 * yaw, speed])
        # Some set off from the slowest gait, as a game's characters do.
        speed = torch.where(dice.chance(0.15, count), low, speed)
        return torch.stack([speed, 0.0 * yaw]) * anywhere

    def advance(self, seen: Percept, fell: Tensor, seconds_left: Tensor, dice: Dice) -> Tensor:
        crossed = (seen.state.pos[0, 0] >= COURSE_LENGTH_M) & ~fell
        return torch.where(crossed, 1.0, -(fell | (seconds_left <= 0.0)).float())

    def after_look(self, world: "World") -> None:
        end_m = COURSE_LENGTH_M if self.scoring else _PRACTICE_END_M
        world.clip_ended = world.seen.state.pos[0, 0] >= end_m
