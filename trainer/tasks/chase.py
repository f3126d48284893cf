"""Walk to a goal that may move, and stand on arriving."""

import torch
from torch import Tensor

from animation.characters.description import Character
from animation.errors import InputError
from animation.motions.motion import Motion, MotionTable
from animation.rig.walk_table import build_walk_table
from trainer.brain import rotations
from trainer.brain.body import BodyModel, BodyState
from trainer.brain.perception import Percept
from trainer.brain.steering import Goal, Steering
from trainer.config.skill import SkillSettings
from trainer.config.skill_tasks import Chase as ChaseSettings
from trainer.tasks.dice import Dice
from trainer.tasks.task import Task

# The criterion of `success`.
GOAL_DISTANCE_M = (3.0, 8.0)
REACHED_WITHIN_M = 0.5
ALLOWED_SPEED_M_S, ALLOWED_EXTRA_S = 0.8, 4.0

_STOP_WITHIN_M = 0.35
_SLOWEST_WALK_M_S = 0.35  # any slower, and the feet hardly leave the ground
_SHOVED_M_S, _STEPPING_M_S = 0.25, 0.2
_BRAKING_PER_S = 1.2  # metres a second allowed for each metre still to go
_TURNING_PER_S = 2.0  # radians a second for each radian off the bearing
_SIDEWAYS_ACCELERATION_M_S2 = 1.4
_ACCELERATION = rotations.column([1.0, 4.0])  # of speed, m/s², and of turn rate, rad/s²


def stepping_m_s(state: BodyState, facing: Tensor, speed_m_s: Tensor) -> Tensor:
    """[N]: the least speed. A character that stands can only sway, so a shove sets it stepping."""
    shoved = rotations.length(state.centre_vel[:2] - facing * speed_m_s) > _SHOVED_M_S
    return _STEPPING_M_S * shoved.float()


class GoalSeeking(Steering):
    """Picks the speed and turn rate that a person would: slow in tight turns and on arrival."""

    def __init__(self, table: MotionTable, default_speed_m_s: float, control_hz: int) -> None:
        speeds, turns = table.axes
        self._top_speed, self._top_turn = speeds.high, turns.high
        self._largest_change = _ACCELERATION / control_hz
        self.goals = (
            Goal(name="goal", kind="position", description="Where to walk to. Height is ignored."),
            Goal(
                name="speed",
                kind="number",
                description="How fast to walk, in metres a second. At 0 it only turns.",
                low=0.0,
                high=speeds.high,
                default=default_speed_m_s,
            ),
        )

    def command(self, goals: Tensor, state: BodyState, facing: Tensor, last: Tensor) -> Tensor:
        offset = goals[:2] - state.pos[0, :2]
        distance = rotations.length(offset)
        ahead = (offset * facing).sum(dim=0) / distance
        left = (offset * rotations.left_of(facing)).sum(dim=0) / distance
        # Bearings past a right angle all mean a full turn; one dead behind goes to the left.
        bearing = torch.atan((left + 0.05 * (-ahead).relu()) / ahead.clamp(min=1e-3))
        asked = goals[3].clamp(0.0, self._top_speed)
        room = torch.minimum(asked * ahead, _BRAKING_PER_S * distance * ahead * ahead.abs())
        speed = torch.minimum(asked, room.clamp(min=_SLOWEST_WALK_M_S))
        top_turn = (_SIDEWAYS_ACCELERATION_M_S2 / (last[0] + 1e-3)).clamp(max=self._top_turn)
        turn = torch.maximum(torch.minimum(_TURNING_PER_S * bearing, top_turn), -top_turn)
        going = (distance > _STOP_WITHIN_M).float()
        speed = torch.maximum(speed * going, stepping_m_s(state, facing, last[0]))
        change = torch.stack([speed, turn * going]) - last
        limit = self._largest_change
        return last + torch.maximum(torch.minimum(change, limit), -limit)


class Chase(Task):
    def prepare_state(self, count: int) -> None:
        self.state |= {
            "goal_velocity": torch.zeros(3, count),
            "goal_seconds_left": torch.zeros(count),
        }

    @staticmethod
    def prepare(
        motions: list[Motion], character: Character, settings: SkillSettings
    ) -> tuple[MotionTable, SkillSettings]:
        if len(motions) != 1:
            raise InputError(
                f"The task 'chase' builds its steps from one walk, but {len(motions)} motions were "
                "given. Keep one, or use configs/imitate.yaml, which takes several."
            )
        table = build_walk_table(motions[0], character)
        speed, top_speed = settings.chase.speed_m_s or motions[0].speed_m_s, table.axes[0].high
        if speed > top_speed + 1e-6:
            raise InputError(
                f"skill.chase.speed_m_s is {speed:g}, but this character walks at most "
                f"{top_speed:.2f} m/s. Lower it, or give a faster walk with --clip."
            )
        return table, settings.model_copy(update={"chase": ChaseSettings(speed_m_s=speed)})

    @staticmethod
    def make_steering(table: MotionTable, settings: SkillSettings, body: BodyModel) -> Steering:
        assert settings.chase.speed_m_s is not None
        return GoalSeeking(table, settings.chase.speed_m_s, settings.control_hz)

    def start(self, ids: Tensor, anywhere: bool, dice: Dice) -> Tensor:
        count = len(ids)
        self._set_goals(ids, torch.zeros(3, count), dice)
        if not anywhere:
            return torch.zeros(2, count)
        speed = dice.uniform(0.0, self.table.axes[0].high, count)
        return torch.stack([speed, dice.uniform(-0.5, 0.5, count)])

    def advance(self, seen: Percept, fell: Tensor, seconds_left: Tensor, dice: Dice) -> Tensor:
        goals, goal_seconds_left = self.state["goals"], self.state["goal_seconds_left"]
        goals[:3] += self.state["goal_velocity"] * self.step_s
        goal_seconds_left -= self.step_s
        root_pos = seen.state.pos[0]
        late = goal_seconds_left <= 0.0
        if not self.scoring:
            self._set_goals(late.nonzero()[:, 0], root_pos[:, late], dice)
            return torch.zeros(len(fell))
        reached = (rotations.length(goals[:2] - root_pos[:2]) <= REACHED_WITHIN_M) & ~fell
        # An attempt that the episode's end could cut short cannot be late. Counting its
        # success would flatter the score.
        counts = goal_seconds_left <= seconds_left
        result = torch.where(reached, counts.float(), -(fell | late).float())
        over = reached | late
        self._set_goals(over.nonzero()[:, 0], root_pos[:, over], dice)
        return result

    def _set_goals(self, ids: Tensor, origin: Tensor, dice: Dice) -> None:
        count = len(ids)
        if count == 0:
            return
        speed_goal = self.steering.goals[1]
        assert speed_goal.default is not None and speed_goal.high is not None
        speed = torch.full((count,), speed_goal.default)
        if self.scoring:
            distance = dice.uniform(*GOAL_DISTANCE_M, count)
            seconds = distance / ALLOWED_SPEED_M_S + ALLOWED_EXTRA_S
        else:
            # Near goals teach stopping and standing; short times teach changes of mind.
            near = dice.chance(0.25, count)
            distance = torch.where(near, 1.0, GOAL_DISTANCE_M[1]) * dice.uniform(0.0, 1.0, count)
            seconds = dice.uniform(2.0, 7.0, count)
            any_speed = dice.uniform(-0.1, 1.2, count).clamp(0.0, 1.0) * speed_goal.high
            speed = torch.where(dice.chance(0.5, count), speed, any_speed)
            drift = dice.chance(0.25, count) * dice.uniform(0.0, 1.0, count)
            self.state["goal_velocity"][:, ids] = dice.direction(count) * drift
        place = origin * rotations.column([1, 1, 0]) + dice.direction(count) * distance
        self.state["goals"][:, ids] = torch.cat([place, speed[None]])
        self.state["goal_seconds_left"][ids] = seconds
