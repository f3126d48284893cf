"""What a strike and a throw share: one go at a goal in each cycle, with the motion bent to it."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from animation.characters.kinematics import Kinematics
from animation.errors import InputError, suggest
from animation.geometry.quaternions import Array
from animation.motions.motion import Axis, Motion, MotionTable
from trainer.brain import rotations
from trainer.brain.body import BodyModel, BodyState
from trainer.brain.features import Feature
from trainer.brain.perception import Percept
from trainer.brain.rotations import column
from trainer.brain.steering import SURE_STEPS, Cue, Goal, Steering
from trainer.config.skill import SkillSettings
from trainer.tasks.dice import Dice
from trainer.tasks.task import Task

HIT_WITHIN_M = 0.2  # the criterion of `success`

_COMMITTED = 0.3  # of the time to the moment of truth: until then, the aim follows the goal
_OVER_AT_PHASE = 0.9
_IN_REACH = 0.5  # a goal may be this share of each span outside it, and still be tried for
_IDLE_SHARE, _IDLE_S = 0.05, 1.0
_FAR_M = 100.0


@dataclass(frozen=True)
class Spans:
    """Where goals lie, from the ground under the root and its facing. Each is low and high."""

    bearing_rad: tuple[float, float]
    distance_m: tuple[float, float]
    height_m: tuple[float, float]

    @property
    def bounds(self) -> Array:
        """[3, 2]."""
        return np.array([self.bearing_rad, self.distance_m, self.height_m])

    def axes(self, counts: Sequence[int]) -> tuple[Axis, ...]:
        spans = zip(vars(self).items(), counts, strict=True)
        return tuple(Axis(name, low, high, count) for (name, (low, high)), count in spans)


def grid_of(axes: Sequence[Axis]) -> Array:
    """[cells, axes], in a table's order."""
    return np.array(list(itertools.product(*(axis.values for axis in axes))))


def only_motion(motions: list[Motion], task: str) -> Motion:
    if len(motions) != 1:
        raise InputError(f"The task '{task}' takes one motion, not {len(motions)}. Keep one.")
    return motions[0]


def body_named(name: str, kinematics: Kinematics, key: str) -> int:
    if name not in kinematics.names:
        raise InputError(f"{key} names no body: '{name}'. {suggest(name, kinematics.names)}")
    return kinematics.names.index(name)


def frame_at(seconds: float, motion: Motion, key: str) -> int:
    if not 0 < round(seconds * motion.fps) < _OVER_AT_PHASE * (motion.frame_count - 1):
        raise InputError(
            f"{key} is {seconds:.2f} s, but '{motion.name}' lasts {motion.seconds:.2f} s. It must "
            "be after the first frame and before the last tenth. Set it, or keep more of the clip."
        )
    return round(seconds * motion.fps)


class Aiming(Steering):
    """Plays its motion again and again while the goal is in reach, and else waits at its start."""

    def __init__(
        self, table: MotionTable, settings: SkillSettings, spans: Spans, moment_s: float
    ) -> None:
        self.spans, self.aims = spans, bool(table.axes)
        seconds = table.motions[0].seconds
        self.phase_step, self.moment = 1.0 / (settings.control_hz * seconds), moment_s / seconds
        self._keeps_time = settings.timing == "fixed"
        self._middle, self._width = (
            column(spans.bounds.mean(axis=1)),
            column(np.ptp(spans.bounds, 1)),
        )
        description = "What to hit. While it is far out of reach, the character waits."
        self.goals = (Goal(name="goal", kind="position", description=description),)

    def steer(self, cue: Cue) -> tuple[Tensor, Tensor]:
        offset = rotations.into_heading(cue.facing, cue.goals - cue.state.pos[0])
        distance = rotations.length(offset[:2])
        bearing = 2.0 * torch.atan(offset[1] / (distance + offset[0] + 1e-6))
        height = cue.goals[2] - cue.ground.level_m if cue.ground else cue.goals[2]
        place = torch.stack([bearing, distance, height])
        outside = ((place - self._middle).abs() / self._width).amax(dim=0) - 0.5

        phase, sure = cue.phase, SURE_STEPS * self.phase_step
        if self._keeps_time:  # so that the moment always falls on a step, wherever it began
            phase = torch.floor(phase / self.phase_step + 0.5) * self.phase_step
        waits = (phase < sure).float() * (outside > _IN_REACH).float()
        phase = phase * (1.0 - waits) * (phase < 1.0 - 0.5 * sure).float()
        if not self.aims:
            return phase, cue.last
        return phase, torch.where(phase < _COMMITTED * self.moment, place, cue.last)

    def features(self) -> dict[str, Feature]:
        def goal(seen: Percept, _: BodyModel) -> Tensor:
            offset = rotations.into_heading(seen.facing, seen.cue.goals - seen.state.pos[0])
            most_m = 2.0 * self.spans.distance_m[1]
            return offset.clamp(-most_m, most_m)

        return {"goal": Feature(goal)}


def point_of(state: BodyState, body: int, offset_m: Tensor) -> tuple[Tensor, Tensor]:
    """The position and the velocity [3, N] of `offset_m` [3, 1] in a body's frame."""
    arm = rotations.rotate(state.quat[body], offset_m)
    return state.pos[body] + arm, state.vel[body] + rotations.cross(state.spin[body], arm)


class Aimed(Task):
    """A subclass sets `_points` [K, 3, N] after each look: what flies or swings at the goal."""

    steering: Aiming
    exam_s = 6.0

    def prepare_state(self, count: int) -> None:
        self.state |= {
            "closest_m": torch.full([count], _FAR_M),
            "under_way": torch.zeros(count, dtype=torch.bool),
            "fresh": torch.zeros(count, dtype=torch.bool),
            "idle_s": torch.zeros(count),
            "points": torch.zeros(1, 3, count),
        }
        self._points = self.state["points"]

    def start(self, ids: Tensor, anywhere: bool, dice: Dice) -> Tensor:
        count = len(ids)
        place = self._set_goals(ids, torch.zeros(2, count), column([1, 0]), dice)
        self.state["fresh"][ids], self.state["idle_s"][ids] = True, 0.0
        return place[: len(self.table.axes)]

    def advance(self, seen: Percept, fell: Tensor, seconds_left: Tensor, dice: Dice) -> Tensor:
        state, goals = self.state, self.state["goals"]
        # A start after the moment could only miss, through no fault of the policy's.
        late = state["fresh"] & (seen.phase > self.steering.moment)
        before = torch.where(state["fresh"], self._points, state["points"])
        miss_m = _closest_m(before - goals, self._points - goals).amin(dim=0)
        miss_m = miss_m.masked_fill(~state["under_way"], _FAR_M)
        state["closest_m"] = state["closest_m"].minimum(miss_m).masked_fill(late, 0.0)
        state["points"], state["fresh"] = self._points, torch.zeros_like(fell)
        # A brief motion would step right over its last tenth.
        ending = seen.phase >= min(_OVER_AT_PHASE, 1.0 - 2.2 * self.steering.phase_step)
        state["under_way"] |= ~ending

        over = state["under_way"] & ending
        result = torch.where(over & self.hit & ~fell, 1.0, -(over | fell).float())
        idle_over = (state["idle_s"] > 0.0) & (state["idle_s"] <= self.step_s)
        state["idle_s"] = (state["idle_s"] - self.step_s).relu()
        ids = (over | idle_over).nonzero()[:, 0]
        self._set_goals(ids, seen.state.pos[0, :2][:, ids], seen.cue.facing[:, ids], dice)
        if not self.scoring:
            idle = over & dice.chance(_IDLE_SHARE, len(over))
            goals[:, idle] += _FAR_M * dice.direction(int(idle.sum()))
            state["idle_s"][idle] = _IDLE_S
        return result

    @property
    def hit(self) -> Tensor:
        """[N] bool, in the attempt under way."""
        return self.state["closest_m"] <= HIT_WITHIN_M

    def privileged(self) -> Tensor:
        return torch.stack([self.hit.float(), self.state["closest_m"].clamp(max=1.0)])

    def _set_goals(self, ids: Tensor, origin: Tensor, facing: Tensor, dice: Dice) -> Tensor:
        """Returns their places [3, n], as in `Spans`."""
        spans = self.steering.spans.bounds
        place = torch.stack([dice.uniform(low, high, len(ids)) for low, high in spans])
        way = torch.cos(place[0]) * facing + torch.sin(place[0]) * rotations.left_of(facing)
        self.state["goals"][:, ids] = torch.cat([origin + place[1] * way, place[2:]])
        self.state["closest_m"][ids], self.state["under_way"][ids] = _FAR_M, False
        return place


def _closest_m(before: Tensor, after: Tensor) -> Tensor:
    """[K, N]: how near to the origin a straight path between two points [K, 3, N] comes."""
    step = after - before
    share = -(before * step).sum(dim=1) / rotations.length(step).square()
    return rotations.length(before + share.clamp(0.0, 1.0).unsqueeze(1) * step)
