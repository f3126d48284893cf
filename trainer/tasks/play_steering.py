"""Steering for a game with a ball. The goals say what to achieve, and a coach names the skills."""

import math

import torch
from torch import Tensor

from animation.errors import InputError, suggest
from animation.handling.repertoire import skill_of
from animation.motions.motion import MotionTable
from env_bridge.court import RIM_HEIGHT_M
from trainer.brain import rotations
from trainer.brain.body import BodyModel
from trainer.brain.coach import ORDER
from trainer.brain.features import Feature
from trainer.brain.perception import Percept
from trainer.brain.steering import Cue, Goal
from trainer.config.skill import SkillSettings
from trainer.tasks.ball_steering import TURN, Repertoire, is_one_of

CIRCLE_RADIUS_M = (2.0, 5.0)
_LEVEL, _RIM = rotations.column([1, 1, 0]), rotations.column([0, 0, RIM_HEIGHT_M])


class Play(Repertoire):
    """The skill that is asked for is in the memory. With no coach, it stays the first."""

    notes = (ORDER, *Repertoire.notes)
    play_goals: tuple[Goal, ...] = ()

    def __init__(self, table: MotionTable, body: BodyModel, settings: SkillSettings) -> None:
        super().__init__(table, body, settings.ball, settings.control_hz)
        self.goals, self._coached = self.play_goals, settings.coach is not None
        self._aim_m = rotations.column([*(settings.coach.aim_m if settings.coach else (0, 0)), 0])
        self.first_order = self.skills.index(self.first_skill())
        choices = (settings.coach.choices if settings.coach else None) or self.skills
        for name in choices:
            if name not in self.skills:
                raise InputError(
                    f"coach.choices: the player has no skill '{name}'. {suggest(name, self.skills)}"
                )
        self.orders = [self.skills.index(name) for name in choices]

    def first_skill(self) -> str:
        if not self.dribbles:
            raise InputError("This task needs a player that dribbles, such as exports/basketball.")
        return self.skills[0]

    def first_command(self, rows: int) -> Tensor:
        return self.command_to_start(torch.tensor(self.serving(self.first_skill())[:1]).float())

    def command_to_start(self, move: Tensor) -> Tensor:
        """[A, n], for motions `move` [n] of the first skill."""
        none = torch.zeros_like(move)
        return torch.stack([none, *[move] * (len(self.motions) > 1), none + self.first_order, none])

    def asked(self, cue: Cue) -> Tensor:
        starting = (rotations.length(cue.facing) < 0.5).float()
        return cue.last[-2] + starting * self.first_order

    def steer(self, cue: Cue) -> tuple[Tensor, Tensor]:
        phase, command = super().steer(cue)
        return phase, torch.cat([command[:-1], self.asked(cue)[None], command[-1:]])

    def target(self, cue: Cue, command: Tensor) -> Tensor:
        return 0.0 * cue.state.pos[0]

    def features(self) -> dict[str, Feature]:
        return super().features() | ({} if self._coached else self.goal_features())

    def goal_features(self) -> dict[str, Feature]:
        return {"place": Feature(_place)} if self.goals else {}

    def coach_features(self) -> dict[str, Feature]:
        skills = dict.fromkeys(map(skill_of, self.motions[1:]))
        doing = {f"doing.{skill}": is_one_of(self.serving(skill)) for skill in skills}
        return {"player": Feature(_player), **doing, **self.goal_features()}


class ToTarget(Play):
    play_goals = (
        Goal(name="target", kind="position", description="Where to dribble. Height is ignored."),
    )


class RoundCircle(Play):
    play_goals = (
        Goal(name="centre", kind="position", description="What to circle. Height is ignored."),
        Goal(
            name="radius",
            kind="number",
            description="How far from it to keep the ball, in metres.",
            low=CIRCLE_RADIUS_M[0],
            high=CIRCLE_RADIUS_M[1],
            default=3.0,
        ),
    )

    def goal_features(self) -> dict[str, Feature]:
        def circle(seen: Percept, _: BodyModel) -> Tensor:
            radius_m = seen.cue.goals[3].clamp(*CIRCLE_RADIUS_M)
            outside_m = rotations.length(_from_root(seen)) - radius_m
            return torch.stack([outside_m.tanh(), (outside_m / 3.0).tanh(), 2.0 / radius_m])

        return super().goal_features() | {"circle": Feature(circle)}


class UpInTheAir(Play):
    def first_skill(self) -> str:
        for skill in self.skills:
            if self.lying[self.serving(skill)[0]]:
                return skill
        raise InputError("This task needs a player that picks a ball up, as exports/basketball.")


class ToHoop(Play):
    play_goals = (
        Goal(name="hoop", kind="position", description="The rim's centre. Height is ignored."),
        Goal(name="court", kind="direction", description="From the board towards the rim."),
    )

    def target(self, cue: Cue, command: Tensor) -> Tensor:
        return rim_over(cue.goals[:3]) + rotations.out_of_heading(
            cue.facing, self._aim_m + 0.0 * cue.phase
        )

    def goal_features(self) -> dict[str, Feature]:
        def board(seen: Percept, _: BodyModel) -> Tensor:
            court = rotations.into_heading(seen.facing, seen.cue.goals[3:6])[:2]
            return _against(_unit(_from_root(seen)), _unit(court))

        return super().goal_features() | {"board": Feature(board)}


def rim_over(place: Tensor) -> Tensor:
    """[3, N]"""
    return place * _LEVEL + _RIM


def _player(seen: Percept, _: BodyModel) -> Tensor:
    assert seen.ball is not None
    angle = math.tau * seen.phase
    moment = torch.stack([seen.command[TURN], seen.phase, angle.sin(), angle.cos()])
    velocity = rotations.into_heading(seen.facing, seen.state.centre_vel)[:2]
    return torch.cat([moment, velocity, seen.ball.own[:3].tanh(), seen.ball.palm_n.tanh()])


def _place(seen: Percept, _: BodyModel) -> Tensor:
    """The first goal, as the player meets it."""
    offset = _from_root(seen)
    apart_m, towards = rotations.length(offset), _unit(offset)
    velocity = rotations.into_heading(seen.facing, seen.state.centre_vel)[:2]
    closing = _against(towards, velocity)
    bend = closing[1] / (apart_m + 0.1)  # in step with the turn that would lead through it
    ranges = [(apart_m / 8.0).tanh(), (apart_m / 2.0).tanh(), (apart_m - 3.0).tanh(), bend.tanh()]
    return torch.cat([towards, (offset / 2.0).tanh(), closing, torch.stack(ranges)])


def _from_root(seen: Percept) -> Tensor:
    return rotations.into_heading(seen.facing, seen.cue.goals[:3] - seen.state.pos[0])[:2]


def _unit(level: Tensor) -> Tensor:
    return level / rotations.length(level).clamp(min=1e-3)


def _against(axis: Tensor, level: Tensor) -> Tensor:
    """[2, N]: `level` along `axis`, and to its left."""
    return torch.stack([(axis * level).sum(dim=0), (rotations.left_of(axis) * level).sum(dim=0)])
