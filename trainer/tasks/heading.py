"""Go the way that the stick points, at the speed that it asks."""

import math

import torch
from torch import Tensor

from animation.characters.description import Character
from animation.errors import InputError
from animation.motions.motion import Motion, MotionTable
from animation.rig.gait_table import build_gait_table
from trainer.brain import rotations
from trainer.brain.body import BodyModel
from trainer.brain.perception import Percept
from trainer.brain.steering import Goal, Steering
from trainer.config.skill import SkillSettings
from trainer.config.skill_tasks import Heading as HeadingSettings
from trainer.tasks.dice import Dice
from trainer.tasks.imitate import Imitate
from trainer.tasks.stick import NearestClip, Stick
from trainer.tasks.task import Task

# The criterion of `success`: by the mean velocity over the last part of the time allowed.
ALLOWED_S, AVERAGED_S = 3.0, 0.5
WITHIN_RAD, LEAST_SPEED_SHARE = math.radians(20.0), 0.8
SLOWEST_ASKED_SHARE = 0.3  # of the top speed

_SPEED_WIDTH_M_S, _SLOWEST_M_S = 0.25, 0.05


def with_speed(settings: SkillSettings, own_m_s: float, top_m_s: float) -> SkillSettings:
    """With the default speed checked, or else set to the motions' own."""
    speed = settings.heading.speed_m_s or min(own_m_s, top_m_s)
    if speed > top_m_s + 1e-6:
        raise InputError(
            f"skill.heading.speed_m_s is {speed:g}, but these motions go at most "
            f"{top_m_s:.2f} m/s. Lower it, or add a run to skill.motions."
        )
    return settings.model_copy(update={"heading": HeadingSettings(speed_m_s=round(speed, 6))})


class Heading(Task):
    exam_s: float | None = 9.1
    roams = True

    def prepare_state(self, count: int) -> None:
        self.state |= {"change_in_s": torch.zeros(count), "velocity_sum": torch.zeros(3, count)}
        self.state["under_way"] = torch.zeros(count, dtype=torch.bool)

    @staticmethod
    def prepare(
        motions: list[Motion], character: Character, settings: SkillSettings
    ) -> tuple[MotionTable, SkillSettings]:
        own_m_s = max(motion.speed_m_s for motion in motions)
        if settings.best_of_clips:
            if len(motions) < 2 or not all(m.loops for m in motions) or own_m_s < _SLOWEST_M_S:
                raise InputError(
                    "With best_of_clips, give two or more looping clips that go and turn in "
                    "different ways, such as [walk, walk_left, walk_right]."
                )
            table, top_m_s = Imitate.prepare(motions, character, settings)[0], own_m_s
        else:
            table = build_gait_table(motions, character)
            top_m_s = table.axes[0].high
        return table, with_speed(settings, own_m_s, top_m_s)

    @staticmethod
    def make_steering(table: MotionTable, settings: SkillSettings, body: BodyModel) -> Steering:
        assert settings.heading.speed_m_s is not None
        if settings.best_of_clips:
            return NearestClip(table, settings.heading.speed_m_s)
        return Stick(table, settings.heading.speed_m_s, settings.control_hz)

    @property
    def speed_goal(self) -> tuple[float, float, float]:
        """Its lowest, default and highest."""
        goal: Goal = self.steering.goals[1]
        assert goal.low is not None and goal.default is not None and goal.high is not None
        return goal.low, goal.default, goal.high

    def start(self, ids: Tensor, anywhere: bool, dice: Dice) -> Tensor:
        self.move_stick(ids, dice)
        self.state["under_way"][ids] = False
        places = [dice.uniform(axis.low, axis.high, len(ids)) for axis in self.table.axes]
        if len(places) == 1:
            return places[0].round()[None] * anywhere
        return torch.stack([places[0], 0.25 * places[1]]) * anywhere

    def advance(self, seen: Percept, fell: Tensor, seconds_left: Tensor, dice: Dice) -> Tensor:
        goals, change_in_s = self.state["goals"], self.state["change_in_s"]
        change_in_s -= self.step_s
        self.state["velocity_sum"] += seen.state.centre_vel * (change_in_s < AVERAGED_S - 1e-4)
        due = change_in_s < 1e-4
        velocity = self.state["velocity_sum"][:2] / math.ceil(AVERAGED_S / self.step_s - 1e-3)
        along_m_s = (velocity * goals[:2]).sum(dim=0)
        met = along_m_s >= math.cos(WITHIN_RAD) * rotations.length(velocity)
        met &= (along_m_s >= LEAST_SPEED_SHARE * goals[3]) & ~fell
        self.move_stick(due.nonzero()[:, 0], dice)
        # Setting off from rest is easier than a change of course, and is no attempt.
        counts = due & self.state["under_way"]
        self.state["under_way"] |= due
        return torch.where(counts & met, 1.0, -(counts | fell).float())

    def move_stick(self, ids: Tensor, dice: Dice) -> None:
        if not (count := len(ids)):
            return
        (low, _, high), goals = self.speed_goal, self.state["goals"]
        way, seconds = dice.direction(count), torch.full([count], ALLOWED_S)
        speed = dice.uniform(max(low, SLOWEST_ASKED_SHARE * high), high, count)
        if not self.scoring:
            way, speed, seconds = self.fidget(ids, way, dice)
        goals[:4, ids] = torch.cat([way, speed[None]])
        self.state["change_in_s"][ids], self.state["velocity_sum"][:, ids] = seconds, 0.0

    def fidget(self, ids: Tensor, way: Tensor, dice: Dice) -> tuple[Tensor, Tensor, Tensor]:
        """A player's next stick [3, n], speed and time: also small corrections, and letting go."""
        (low, _, high), count = self.speed_goal, len(ids)
        nudged = self.state["goals"][:3, ids] + 0.5 * way
        way = torch.where(dice.chance(0.4, count), nudged / rotations.length(nudged), way)
        speed = low + (high - low) * dice.uniform(0.0, 1.15, count).clamp(max=1.0)
        return way * dice.chance(0.85, count), speed, dice.uniform(1.0, 4.0, count)

    def goal_reward(self, seen: Percept, haste: Tensor) -> Tensor:
        if not isinstance(self.steering, NearestClip):
            # Running slowly is easier, so the speed gets no more room as it grows.
            speed = 1.0 / (1.0 + (seen.centre_vel_error[0] / _SPEED_WIDTH_M_S).square())
            return 0.5 * (speed + super().goal_reward(seen, haste))
        # No steering sets a course here, so this is DeepMimic's own term.
        goals = self.state["goals"]
        lack_m_s = goals[3] - (seen.state.centre_vel * goals[:3]).sum(dim=0)
        return torch.exp(-2.5 * (lack_m_s.relu() * rotations.length(goals[:3])).square())
