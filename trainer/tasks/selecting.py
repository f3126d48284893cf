"""One skill after another: each runs to its end, and then the next begins."""

import torch
from torch import Tensor

from animation.characters.description import Character
from animation.errors import InputError
from animation.motions.motion import Motion, MotionTable
from trainer.brain import rotations
from trainer.brain.body import BodyModel, BodyState
from trainer.brain.features import Feature, beats_of_each
from trainer.brain.perception import Percept
from trainer.brain.steering import SURE_STEPS, Cue, Goal, Steering
from trainer.config.skill import SkillSettings
from trainer.tasks.dice import Dice
from trainer.tasks.imitate import Imitate
from trainer.tasks.task import Task

ANY_SKILL = "any"


def skill_goal(choices: tuple[str, ...], description: str) -> Goal:
    high = len(choices) - 1.0
    return Goal(
        name="skill",
        kind="choice",
        description=description,
        low=0.0,
        high=high,
        default=0.0,
        choices=choices,
    )


def last_phases(motions: tuple[Motion, ...], control_hz: int) -> Tensor:
    """[motions]: from this phase on, a motion is in its last step."""
    return rotations.constant([1.0 - SURE_STEPS / (control_hz * m.seconds) for m in motions])


class Selector(Steering):
    def __init__(self, table: MotionTable, control_hz: int) -> None:
        self._seconds = [motion.seconds for motion in table.motions]
        self._last_phases = last_phases(table.motions, control_hz)
        names = tuple(motion.name for motion in table.motions)
        self.goals = (skill_goal(names, "What to do once the skill under way is over."),)

    def steer(self, cue: Cue) -> tuple[Tensor, Tensor]:
        asked, clip = (
            torch.floor(each[0] + 0.5).clamp(0.0, len(self._seconds) - 1.0)
            for each in (cue.goals, cue.last)
        )
        over = cue.phase > self._last_phases[clip.long()]
        starting = rotations.length(cue.facing) < 0.5
        clip = torch.where(over, asked, torch.where(starting, asked, clip))
        return cue.phase * (1.0 - over.float()), clip.unsqueeze(0)

    def features(self) -> dict[str, Feature]:
        return {"beats": beats_of_each(self._seconds, row=0, first=0)}


class Select(Task):
    retries_the_motion = True
    practice_s = 10.0
    exam_s = 10.0

    @staticmethod
    def prepare(
        motions: list[Motion], character: Character, settings: SkillSettings
    ) -> tuple[MotionTable, SkillSettings]:
        if len(motions) < 2:
            raise InputError("The task 'select' chooses among motions. Give it two or more.")
        return Imitate.prepare(motions, character, settings)

    @staticmethod
    def make_steering(table: MotionTable, settings: SkillSettings, body: BodyModel) -> Steering:
        return Selector(table, settings.control_hz)

    def start(self, ids: Tensor, anywhere: bool, dice: Dice) -> Tensor:
        self.state["goals"][:, ids] = self._draw(len(ids), dice)
        return self._draw(len(ids), dice) if anywhere else self.state["goals"][:, ids]

    def advance(self, seen: Percept, fell: Tensor, seconds_left: Tensor, dice: Dice) -> Tensor:
        began = seen.phase == 0.0
        self.state["goals"][:, began] = self._draw(int(began.sum()), dice)
        return attempts_of(seen.cue.phase > seen.phase, fell)

    def _draw(self, count: int, dice: Dice) -> Tensor:
        return dice.uniform(0.0, len(self.table.motions), 1, count).floor()


def attempts_of(finished: Tensor, fell: Tensor) -> Tensor:
    """Each skill that is begun is an attempt."""
    return torch.where(fell, -1.0, finished.float())


class Composed(Steering):
    """Keeps up with a composite, whose own graph picks each skill after the first."""

    def __init__(self, table: MotionTable) -> None:
        names = (ANY_SKILL, *(motion.name for motion in table.motions))
        description = f"What to do next. At '{ANY_SKILL}' it draws a skill that suits its state."
        self.goals = (skill_goal(names, description),)

    def command(self, goals: Tensor, state: BodyState, facing: Tensor, last: Tensor) -> Tensor:
        return torch.where(rotations.length(facing) < 0.5, (goals - 1.0).relu().round(), last)


class Composite(Task):
    """Left to itself it could shun a hard skill, so every second character is given orders."""

    @staticmethod
    def prepare(
        motions: list[Motion], character: Character, settings: SkillSettings
    ) -> tuple[MotionTable, SkillSettings]:
        raise InputError(
            "A composite is not trained. Train each skill alone and join the runs with "
            "'footwork compose', or train them together with task: select."
        )

    @staticmethod
    def make_steering(table: MotionTable, settings: SkillSettings, body: BodyModel) -> Steering:
        return Composed(table)

    def start(self, ids: Tensor, anywhere: bool, dice: Dice) -> Tensor:
        self._give_orders(ids, dice)
        return (self.state["goals"][:, ids] - 1.0).relu()

    def advance(self, seen: Percept, fell: Tensor, seconds_left: Tensor, dice: Dice) -> Tensor:
        self._give_orders((seen.phase == 0.0).nonzero()[:, 0], dice)
        return attempts_of((seen.phase == 0.0) & (rotations.length(seen.cue.facing) > 0.5), fell)

    def _give_orders(self, ids: Tensor, dice: Dice) -> None:
        skills = dice.uniform(1.0, len(self.table.motions) + 1.0, len(ids)).floor()
        self.state["goals"][0, ids] = skills * (ids % 2)
