"""Follow a clip. With several, the game chooses which through the goal `clip`."""

import torch
from torch import Tensor

from animation.characters.description import Character
from animation.motions.motion import Axis, Motion, MotionTable
from trainer.brain.body import BodyModel, BodyState
from trainer.brain.steering import Goal, Steering
from trainer.config.skill import SkillSettings
from trainer.tasks.dice import Dice
from trainer.tasks.task import Task


class ClipChoice(Steering):
    def __init__(self, names: tuple[str, ...]) -> None:
        self._last = float(len(names) - 1)
        self.goals = (
            Goal(
                name="clip",
                kind="choice",
                description="Which clip to follow, counted from 0.",
                low=0.0,
                high=self._last,
                default=0.0,
                choices=names,
            ),
        )

    def command(self, goals: Tensor, state: BodyState, facing: Tensor, last: Tensor) -> Tensor:
        return torch.floor(goals + 0.5).clamp(0.0, self._last)


class Imitate(Task):
    @staticmethod
    def prepare(
        motions: list[Motion], character: Character, settings: SkillSettings
    ) -> tuple[MotionTable, SkillSettings]:
        axes = (Axis("clip", 0.0, len(motions) - 1.0, len(motions)),) if len(motions) > 1 else ()
        return MotionTable(axes, tuple(motions)), settings

    @staticmethod
    def make_steering(table: MotionTable, settings: SkillSettings, body: BodyModel) -> Steering:
        return ClipChoice(tuple(m.name for m in table.motions)) if table.axes else Steering()

    def start(self, ids: Tensor, anywhere: bool, dice: Dice) -> Tensor:
        goals = self.state["goals"]
        # Each character keeps to one clip, so clips get equal shares of samples and of episodes.
        goals[:, ids] = (ids % len(self.table.motions)).float()
        return goals[:, ids]
