"""Games with a ball, one attempt to an episode. docs/basketball.md states the same criteria."""

import math
from abc import abstractmethod
from typing import TYPE_CHECKING

import torch
from torch import Tensor

from animation.motions.motion import MotionTable
from env_bridge.court import hoop_prop, went_through
from env_bridge.engine import BODY_STATE_SIZE
from trainer.brain import rotations
from trainer.brain.body import BodyModel
from trainer.brain.perception import Percept
from trainer.brain.steering import Steering
from trainer.config.skill import SkillSettings
from trainer.tasks import play_steering
from trainer.tasks.ball_task import BALL, BallTask
from trainer.tasks.dice import Dice
from trainer.tasks.drills import CONTROL_M
from trainer.tasks.play_steering import CIRCLE_RADIUS_M, Play, rim_over

if TYPE_CHECKING:
    from trainer.tasks.world import World

HOOP = BALL + 1  # among the props
GOAL_DISTANCE_M, REACHED_WITHIN_M = (2.0, 8.0), 0.5
OFF_CIRCLE_M, ON_CIRCLE_M = 1.0, 0.75
THROWN_ABOVE_M, IN_THE_AIR_M = 2.5, 2.3
_SUCCESS_REWARD = 30.0  # as much as so many metres of progress
_LINGER_S = 0.6  # after a verdict, so that a film shows it
_NEAR_MISS_M, _SHAPING_SHARE = 0.6, 0.5
_DROPPED_BELOW_M = 1.0


class Game(BallTask):
    """A fall fails the attempt, and so does running out of time."""

    steering: Play
    kind: type[Play]
    pays_progress = True  # so the critic is told of it
    hold_s, exam_s, ends_for_good = math.inf, math.inf, True

    @classmethod
    def make_steering(
        cls, table: MotionTable, settings: SkillSettings, body: BodyModel
    ) -> Steering:
        return cls.kind(table, body, settings)

    def prepare_state(self, count: int) -> None:
        super().prepare_state(count)
        self._counters = ("clock_s", "since_verdict_s", "earned", "progress", "seconds_left")
        self.state |= {name: torch.zeros(count) for name in self._counters}
        self.state["ball_before"] = torch.zeros(3, count)

    def start(self, ids: Tensor, anywhere: bool, dice: Dice) -> Tensor:
        for name in self._counters:
            self.state[name][ids] = 0.0
        self.state["seconds_left"][ids] = self.settings.episode_seconds
        self.state["goals"][:, ids] = self.draw_goals(len(ids), dice)
        takes = torch.tensor(self.steering.serving(self.steering.first_skill())).float()
        return self.steering.command_to_start(takes[dice.uniform(0, len(takes), len(ids)).long()])

    def advance(self, seen: Percept, fell: Tensor, seconds_left: Tensor, dice: Dice) -> Tensor:
        assert seen.cue.ball is not None
        state, ball = self.state, seen.cue.ball[:3]
        self.log.note(seen, self.touching, self.steering.free_ball.radius_m)
        before = torch.where(state["clock_s"] > 0.0, state["ball_before"], ball)
        won, lost, earned = self.judge(seen, before, ball)
        won = won & ~fell
        undecided = state["since_verdict_s"] == 0.0
        verdict = undecided & (won | lost | fell | (seconds_left <= 0.0))
        state["since_verdict_s"] += self.step_s * (verdict | ~undecided)
        state["earned"] = (earned + _SUCCESS_REWARD * won) * undecided
        state["ball_before"], state["clock_s"] = ball.clone(), state["clock_s"] + self.step_s
        state["seconds_left"] = seconds_left.expand_as(fell).clone()
        return verdict * (2.0 * won - 1.0)

    def after_look(self, world: "World") -> None:
        super().after_look(world)
        world.clip_ended = self.state["since_verdict_s"] > _LINGER_S * self.scoring
        if not self.scoring:
            world.excused = torch.ones_like(world.fell)

    def privileged(self) -> Tensor:
        left = self.state["seconds_left"] / self.settings.episode_seconds
        return torch.stack([left, self.state["progress"]] if self.pays_progress else [left])

    def goal_reward(self, seen: Percept, haste: Tensor) -> Tensor:
        return self.state["earned"]

    def draw_goals(self, count: int, dice: Dice) -> Tensor:
        """[G, n]"""
        return dice.uniform(*GOAL_DISTANCE_M, count) * dice.direction(count)

    @abstractmethod
    def judge(self, seen: Percept, before: Tensor, ball: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Who has won, who has lost, and the step's reward, as the ball [3, N] has moved."""

    def _apart_m(self, ball: Tensor) -> Tensor:
        return rotations.length((ball - self.state["goals"][:3])[:2])


class Heading(Game):
    kind = play_steering.ToTarget

    def judge(self, seen: Percept, before: Tensor, ball: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        lost, apart_m = self.state["lost"] > 0.5, self._apart_m(ball)
        return (apart_m < REACHED_WITHIN_M) & ~lost, lost, self._apart_m(before) - apart_m


class Circling(Game):
    """Practice carries on past half a lap, as a game will."""

    kind, pays_progress = play_steering.RoundCircle, False

    def draw_goals(self, count: int, dice: Dice) -> Tensor:
        radius_m = dice.uniform(*CIRCLE_RADIUS_M, count)
        apart_m = radius_m + dice.uniform(-OFF_CIRCLE_M, OFF_CIRCLE_M, count)
        return torch.cat([apart_m * dice.direction(count), radius_m[None]])

    def judge(self, seen: Percept, before: Tensor, ball: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        state, goals = self.state, self.state["goals"]
        off_m = (self._apart_m(ball) - goals[3]).abs()
        was, now = (before - goals[:3])[:2], (ball - goals[:3])[:2]
        turn_rad = torch.atan2((rotations.left_of(was) * now).sum(dim=0), (was * now).sum(dim=0))
        state["progress"] = (state["progress"] + turn_rad / math.pi) * (off_m < ON_CIRCLE_M)
        lost = state["lost"] > 0.5
        won = (state["progress"].abs() >= 1.0) & ~lost & self.scoring
        return won, lost, 5.0 * self.step_s / (1.0 + (off_m / 0.4).square())


class Throwing(Game):
    kind = play_steering.UpInTheAir

    def draw_goals(self, count: int, dice: Dice) -> Tensor:
        return torch.zeros(0, count)

    def judge(self, seen: Percept, before: Tensor, ball: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        state, highest = self.state, self.state["progress"]
        state["progress"] = torch.maximum(highest, ball[2] / THROWN_ABOVE_M)
        won = (ball[2] > THROWN_ABOVE_M) & (state["thrown"] > 0.5)
        gone = rotations.length((ball - seen.state.pos[0])[:2]) > 2.0 * CONTROL_M
        return won, gone & (highest > 0.3) & (ball[2] < before[2]), state["progress"] - highest


class Scoring(Game):
    """One shot. The hoop faces the place where the player starts."""

    kind = play_steering.ToHoop
    props = (hoop_prop(),)

    def prepare_state(self, count: int) -> None:
        super().prepare_state(count)
        self._hoops = torch.zeros(6, count)

    def draw_goals(self, count: int, dice: Dice) -> Tensor:
        place = super().draw_goals(count, dice)
        return torch.cat([place, -place / rotations.length(place)])

    def after_start(self, world: "World", ids: Tensor, phase: Tensor, command: Tensor) -> None:
        super().after_start(world, ids, phase, command)
        self._stand_hoops(world, ids)

    def before_step(self, world: "World") -> None:
        """A hoop follows its goals, whoever has moved them."""
        self._stand_hoops(world, (self._hoops != self.state["goals"]).any(dim=0).nonzero()[:, 0])

    def judge(self, seen: Percept, before: Tensor, ball: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        state, rim = self.state, rim_over(self.state["goals"][:3])
        thrown = (state["apex_m"] > IN_THE_AIR_M) & (state["thrown"] > 0.5)
        gone = rotations.length((ball - seen.state.pos[0])[:2]) > CONTROL_M
        missed = ball[2] < before[2].clamp(max=IN_THE_AIR_M)
        lost = torch.where(thrown, missed, gone & (ball[2] < _DROPPED_BELOW_M))
        lost |= (state["lost"] > 0.5) & (seen.reference.loops > 0.5)
        lost |= went_through(ball, before, rim)  # from below
        # Before any shot goes in, the near misses have to show the way.
        near = torch.exp(-rotations.length(ball - rim) / _NEAR_MISS_M) * thrown
        nearer = (near - state["progress"]).relu()
        state["progress"] = state["progress"] + nearer
        approach_m = (self._apart_m(before) - self._apart_m(ball)) * ~thrown
        earned = _SHAPING_SHARE * (approach_m + _SUCCESS_REWARD * nearer)
        return went_through(before, ball, rim) & thrown & ~lost, lost, earned

    def _stand_hoops(self, world: "World", ids: Tensor) -> None:
        if not len(ids):
            return
        goals = self._hoops[:, ids] = self.state["goals"][:, ids]
        placed = torch.zeros(BODY_STATE_SIZE, len(ids))
        half_turn = 0.5 * torch.atan2(goals[4], goals[3])
        placed[:3], placed[3], placed[6] = (
            rim_over(goals[:3]),
            half_turn.cos(),
            half_turn.sin(),
        )
        world.engine.place_prop(ids, HOOP, placed.T)
