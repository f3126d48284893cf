"""What one task adds to plain imitation. Subclass it, and list the subclass in `skill.TASKS`."""

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import TYPE_CHECKING, ClassVar

import torch
from torch import Tensor

from animation.characters.description import Character
from animation.motions.motion import Motion, MotionTable
from env_bridge.engine import Prop
from trainer.brain.body import BodyModel
from trainer.brain.perception import Percept
from trainer.brain.steering import Steering
from trainer.config.skill import Clip, SkillSettings
from trainer.tasks.dice import Dice
from trainer.tasks.responses import Channel, Objective

if TYPE_CHECKING:
    from trainer.tasks.world import World


class Task(ABC):
    """Sets the goals of N characters. `scoring` asks for the goals that the docs define.

    A task keeps what changes in `self.state`, which checkpoints store.
    """

    practice_s: float | None = None  # how long an episode lasts in practice, if not as in scoring
    exam_s: float | None = None  # how long it takes to judge attempts, if a short exam can
    hold_s = 2.0  # for longer, a one-shot would practise little but holding its last pose
    attempt_names: tuple[str, ...] = ()  # if it sets several kinds: character k gets kind k % len
    props: tuple[Prop, ...] = ()  # its own, after any ball
    ends_for_good = False  # once an episode's time is up, there is nothing more to earn
    roams = False  # practice may start it anywhere on a course
    retries_the_motion = False  # a retry keeps the failure's command, whatever the new goals
    # What it measures of an attempt. Once `state["responded"]` [N] is 1, `state["responses"]`
    # [C, N] holds them, and `state["reliable"]` [N] is 1 if the attempt was made in the right way.
    channels: ClassVar[dict[str, Channel]] = {}

    def __init__(
        self,
        steering: Steering,
        table: MotionTable,
        settings: SkillSettings,
        count: int,
        scoring: bool,
    ) -> None:
        self.steering, self.table, self.settings = steering, table, settings
        self.step_s, self.scoring = 1.0 / settings.control_hz, scoring
        self.state = {"goals": torch.zeros(sum(goal.size for goal in steering.goals), count)}
        self.objective = Objective(self.channels, settings.responses)  # a learner may edit it
        self.prepare_state(count)

    def prepare_state(self, count: int) -> None:  # noqa: B027 (the plainest tasks have goals alone)
        """Adds to `self.state`."""

    @staticmethod
    def fit(
        motion: Motion, clip: Clip, character: Character, settings: SkillSettings
    ) -> tuple[Motion, list[str]]:
        """One motion as the task needs it, and any warnings. Most have no use for its ball."""
        return replace(motion, ball=None), []

    @staticmethod
    @abstractmethod
    def prepare(
        motions: list[Motion], character: Character, settings: SkillSettings
    ) -> tuple[MotionTable, SkillSettings]:
        """The table to follow, and the settings with what they left to the motions filled in."""

    @staticmethod
    @abstractmethod
    def make_steering(table: MotionTable, settings: SkillSettings, body: BodyModel) -> Steering: ...

    @abstractmethod
    def start(self, ids: Tensor, anywhere: bool, dice: Dice) -> Tensor:
        """Sets goals for `ids`, which start above the origin. Returns their commands [A, n].

        With `anywhere`, an episode may start in any part of the table.
        """

    def starting_phase(self, world: "World", phase: Tensor, command: Tensor) -> Tensor:
        """[n]: `phase`, or a moment near it if no episode can start there."""
        return phase

    def posed_as(self, phase: Tensor, command: Tensor, dice: Dice) -> Tensor:
        """[A, n]: the command of the pose that each is placed in, as it starts on `command`."""
        return command

    def after_start(self, world: "World", ids: Tensor, phase: Tensor, command: Tensor) -> None:  # noqa: B027
        """May place props, now that `ids` are on the reference."""

    def advance(self, seen: Percept, fell: Tensor, seconds_left: Tensor, dice: Dice) -> Tensor:
        """Moves the goals on. Returns [N]: 1 where an attempt succeeded, -1 failed, else 0."""
        return torch.zeros(len(fell))

    def before_step(self, world: "World") -> None:  # noqa: B027 (few tasks touch the world)
        """May move props, and add to `world.push_n`."""

    def after_look(self, world: "World") -> None:  # noqa: B027 (likewise)
        """May correct `world.fell`, `excused`, `clip_ended` and `props`. May be called twice."""

    def privileged(self) -> Tensor:
        """[K, N]: what the critic should know of the attempt. It is the same in a mirror."""
        return self.state["goals"][:0]

    def goal_reward(self, seen: Percept, haste: Tensor) -> Tensor:
        """[N], mostly from 0 to 1. Unless overridden: keeping steering's speed and course."""
        drift = (seen.centre_vel_error[:2] / haste).square().sum(dim=0)
        return torch.exp(-5.0 * drift - 10.0 * seen.facing_error.square())
