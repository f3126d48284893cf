"""Steering by a skill's name: which dribble or move serves it, and when to change over."""

import numpy as np
import torch
from torch import Tensor

from animation.errors import InputError
from animation.geometry import quaternions as quat
from animation.handling.ball import FreeBall
from animation.handling.events import find_touches, is_lying
from animation.handling.repertoire import DRIBBLES, TURNS, Situation, situation, skill_of
from animation.motions.motion import Motion, MotionTable
from trainer.brain import rotations
from trainer.brain.body import BodyModel
from trainer.brain.features import Feature, beats_of_each
from trainer.brain.perception import Percept
from trainer.brain.rotations import column, constant
from trainer.brain.steering import Cue, Goal, Steering
from trainer.tasks.selecting import skill_goal

TURN, MOVE, FRESH = range(3)  # the command's rows
_TURNING_PER_S = 6.0
_BEFORE_CATCH_S, _BEFORE_RELEASE_S = 0.1, 0.05  # a ball in the air cannot follow a new turn
_DROPPED_M = 0.6
# What it costs to go on with a motion, beside how far the ball is from where that expects it.
_DETOUR, _DRIBBLING_ON, _WAITING, _NEVER = 40.0, 60.0, 80.0, 1000.0
# For each metre along, across and up, and each metre a second. A ball that lies is walked to.
_NEAR, _LYING, _FLYING = (
    [4.0] * 3 + [0.0] * 3,
    [2.0, 2.0, 200.0] + [40.0] * 3,
    [90.0] * 3 + [15.0] * 3,
)
_UNASKED = 30.0  # at the start
_POSE_COST = 0.3  # for each radian, between takes of one skill


class Repertoire(Steering):
    """Motion 0 is the dribble, and the moves count from 1. The ball decides between takes."""

    free_ball: FreeBall
    notes: tuple[str, ...] = ("fresh",)  # 1 in the first step of another motion

    def __init__(
        self, table: MotionTable, body: BodyModel, ball: FreeBall, control_hz: int
    ) -> None:
        self.free_ball, self._body, self._step_s = ball, body, 1.0 / control_hz
        self.motions = motions = (table.motions[1], *table.moves)
        self.begins, self.ends = (
            [situation(each, frame, ball.radius_m) for each in motions] for frame in (0, -1)
        )
        self.lying = [is_lying(each, find_touches(each), ball.radius_m) for each in motions]
        self.dribbles = motions[0].loops
        looping = {each.name for each in table.motions if each.loops}
        # A move that ends in a dribble only leads into it.
        moves = (m for m, end in zip(motions, self.ends, strict=True) if end != Situation.BOUNCING)
        ordered = (DRIBBLES[1], *DRIBBLES[::-2])
        self.skills = (
            *(name for name in ordered if name in looping),
            *dict.fromkeys(map(skill_of, moves)),
        )
        for each, begin, end in zip(motions, self.begins, self.ends, strict=True):
            if not each.loops and end == Situation.BOUNCING and (begin == end or not self.skills):
                raise InputError(
                    f"'{each.name}' ends in a dribble, so it is no skill of its own. Set loop: "
                    "true, or end it with the ball held or thrown."
                )
        aim = "Where a pass or a shot is to come down. On the floor, it is thrown as in its clip."
        self.goals = (
            skill_goal(self.skills, "What to do, as soon as the ball allows."),
            Goal(name="target", kind="position", description=aim),
        )

        self._numbers, self._labels = column(range(len(motions))), column(range(len(self.skills)))
        # A captured dribble seldom runs straight, so forward is the blend that does.
        rates = [each.cycle_turn_rad / each.seconds for each in table.motions[: len(DRIBBLES)]]
        straight = np.interp(0.0, rates, TURNS.values) if rates[0] < rates[1] < rates[2] else 0.0
        places = {DRIBBLES[0]: TURNS.low, DRIBBLES[2]: TURNS.high}
        turns = [places.get(name, straight) for name in self.skills]
        self.turns_rad_s: list[float] = np.interp(turns, TURNS.values, rates).tolist()
        self._turns = constant([turns])
        self._seconds = constant([[each.seconds for each in motions]])
        self._ends = constant([self.ends])
        self._next = constant(
            [[self._costs(end, name) for name in self.skills] for end in Situation]
        )
        self._first = constant([self._first_costs(name) for name in self.skills]).T
        self._balls, self._last_balls = (
            column([_ball_of(m, at) for m in motions]) for at in (0, -1)
        )
        self._poses = constant([each.joint_pos[0] for each in motions])
        self._weights = column(
            [
                _LYING if lying else _FLYING if begin == Situation.LOOSE else _NEAR
                for begin, lying in zip(self.begins, self.lying, strict=True)
            ]
        )
        touch, loop = find_touches(motions[0])[0], motions[0]
        self._steerable = (
            (touch.first / loop.fps - _BEFORE_CATCH_S) / loop.seconds,
            (find_touches(loop)[-1].last / loop.fps - _BEFORE_RELEASE_S) / loop.seconds,
        )

    def serving(self, skill: str) -> list[int]:
        """The motions that show `skill`."""
        if skill in DRIBBLES:
            return [0]
        return [at for at, each in enumerate(self.motions) if at and skill_of(each) == skill]

    def first_command(self, rows: int) -> Tensor:
        command = super().first_command(rows)
        if not self.dribbles:
            command[MOVE] = 1.0
        return command

    def asked(self, cue: Cue) -> Tensor:
        """[N]: the number of the skill that is wanted."""
        return cue.goals[0]

    def steer(self, cue: Cue) -> tuple[Tensor, Tensor]:
        assert cue.ball is not None
        asked = _one_hot(self.asked(cue).clamp(0.0, len(self.skills) - 1.0), self._labels)
        move = cue.last[MOVE] if len(self.motions) > 1 else 0.0 * cue.phase
        active, starting = _one_hot(move, self._numbers), rotations.length(cue.facing) < 0.5
        seconds = (self._seconds @ active)[0]
        over = (1.0 - cue.phase) * seconds < 0.5 * self._step_s
        if self.dribbles:
            over = over | ((move < 0.5) & (cue.phase * seconds < 0.5 * self._step_s))

        ball = self._ball_from_root(cue)
        end = (self._ends @ active)[0]
        astray_m = rotations.length(ball[:3] - (self._last_balls * active[:, None]).sum(0)[:3])
        end = end + ((end - Situation.HELD).abs() < 0.5).float() * (astray_m > _DROPPED_M).float()
        now = (_one_hot(end, _SITUATIONS)[:, None] * asked).flatten(0, 1)
        cost = torch.where(starting, self._first @ asked, self._next.flatten(0, 1).T @ now)
        cost = cost + rotations.length(self._weights * (ball - self._balls))
        pose = self._body.coordinates(cue.state.joint_quat)
        apart = self._poses.square().sum(1, keepdim=True) - 2.0 * self._poses @ pose
        cost = cost + _POSE_COST * (apart + pose.square().sum(dim=0)).clamp(min=1e-6).sqrt()
        best = cost.argmin(dim=0).float()
        changes = over & ((cost * _one_hot(best, self._numbers)).sum(dim=0) < _WAITING)
        fresh = (starting | (changes & (best + move > 0.5))).float()
        phase, move = cue.phase * (1.0 - fresh), move + fresh * (best - move)

        turn, wish = cue.last[TURN], (self._turns @ asked)[0]
        in_hand = (phase > self._steerable[0]) & (phase < self._steerable[1])
        turn = turn + in_hand.float() * (_TURNING_PER_S * self._step_s) * (wish - turn)
        rows = [turn * (move < 0.5).float(), *[move] * (len(self.motions) > 1), fresh]
        return phase, torch.stack(rows)

    def off_course(self, facing_error: Tensor, command: Tensor) -> Tensor:
        """Each motion has a frame of its own, so it sets off the way that the character faces."""
        return facing_error * (1.0 - command[-1])

    def target(self, cue: Cue, command: Tensor) -> Tensor:
        return cue.goals[1:4]

    def features(self) -> dict[str, Feature]:
        def asked(seen: Percept, _: BodyModel) -> Tensor:
            turn = seen.command[:1]
            return torch.cat([turn, (turn - seen.cue.last[:1]) / self._step_s])

        features = {"turning": Feature(asked)}
        for skill in dict.fromkeys(map(skill_of, self.motions[1:])):
            takes = self.serving(skill)
            if len(takes) == 1 and not self.lying[takes[0]]:
                seconds = [self.motions[takes[0]].seconds]
                features[f"skill.{skill}"] = beats_of_each(seconds, MOVE, takes[0])
            else:
                features[f"skill.{skill}"] = is_one_of(takes)
        return features

    def _ball_from_root(self, cue: Cue) -> Tensor:
        """[6, N]: place and velocity, the way that the root faces. Height is over the floor."""
        assert cue.ball is not None
        w, z = cue.state.quat[0, 0], cue.state.quat[0, 3]
        facing = torch.stack([w * w - z * z, 2.0 * w * z]) / (w * w + z * z + 1e-12)
        place = cue.ball[:3] - cue.state.pos[0] * _LEVEL
        return rotations.into_heading(facing, torch.stack([place, cue.ball[7:10]])).flatten(0, 1)

    def _costs(self, now: Situation, skill: str) -> list[float]:
        """Of each motion, as the next one."""
        serving = self.serving(skill)
        wanted = {self.begins[at] for at in serving}
        if now == Situation.HELD and all(self.ends[at] == now for at in serving):
            wanted = set()  # it has the ball, so there is no point in letting go to get it again
        costs = []
        for at, (begin, end) in enumerate(zip(self.begins, self.ends, strict=True)):
            if begin != now or not (at or self.dribbles):
                costs.append(_NEVER)
            elif at in serving:
                costs.append(0.0)
            elif at and end in wanted and Situation.LOOSE not in (begin, end) and begin != end:
                costs.append(_DETOUR)
            else:
                costs.append(_NEVER if at else _DRIBBLING_ON)
        return costs

    def _first_costs(self, skill: str) -> list[float]:
        serving = self.serving(skill)
        costs = [0.0 if at in serving else _UNASKED for at in range(len(self.motions))]
        return [costs[0] if self.dribbles else _NEVER, *costs[1:]]


_SITUATIONS, _LEVEL = column(list(Situation)), column([1, 1, 0])


def _one_hot(value: Tensor, numbers: Tensor) -> Tensor:
    return (1.0 - (torch.floor(value + 0.5) - numbers).abs()).relu()


def is_one_of(takes: list[int]) -> Feature:
    numbers = column(takes)
    return Feature(lambda seen, _: _one_hot(seen.command[MOVE], numbers).sum(dim=0, keepdim=True))


def _ball_of(motion: Motion, frame: int) -> list[float]:
    """As `_ball_from_root` sees it, at the first frame or the last."""
    assert motion.ball is not None
    path_m, pair = motion.ball.position_m, slice(-2, None) if frame else slice(2)
    velocity = np.diff(path_m[pair], axis=0)[0] * motion.fps
    place_m = path_m[frame] - motion.root_pos[frame] * [1.0, 1.0, 0.0]
    unturn = quat.from_yaw(-quat.yaw(motion.root_quat[frame]))
    return [*quat.rotate(unturn, place_m), *quat.rotate(unturn, velocity)]
