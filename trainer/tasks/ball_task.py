"""What every task with a free ball shares: fitting its motions, and placing it at a start."""

from typing import TYPE_CHECKING

import torch
from torch import Tensor

from animation.characters.description import Character
from animation.characters.kinematics import Kinematics
from animation.handling.fitting import fit_ball
from animation.handling.palms import Palms
from animation.handling.repertoire import build_repertoire
from animation.motions.motion import Motion, MotionTable
from trainer.brain import rotations
from trainer.config.skill import Clip, SkillSettings
from trainer.tasks import drills
from trainer.tasks.ball_steering import Repertoire
from trainer.tasks.dice import Dice
from trainer.tasks.task import Task

if TYPE_CHECKING:
    from trainer.tasks.world import World

BALL = 0  # among the props
_START_NOISE_M, _CLEAR_OF_BOUNCE_S = 0.01, 0.04
_ASTRAY_SHARE = 0.3  # of its distance: how far from the clip's a lying ball may be in practice
_TWIST_RAD_S = 7.0  # a long dribble winds the ball up about the vertical


class BallTask(Task):
    """The ball is placed when an episode starts, and from then on only physics moves it."""

    steering: Repertoire

    @staticmethod
    def fit(
        motion: Motion, clip: Clip, character: Character, settings: SkillSettings
    ) -> tuple[Motion, list[str]]:
        palms = Palms(Kinematics(character), settings.ball.radius_m)
        fitted = fit_ball(palms, motion, settings.ball, clip.apex_m)
        return fitted.motion, fitted.warnings

    @staticmethod
    def prepare(
        motions: list[Motion], character: Character, settings: SkillSettings
    ) -> tuple[MotionTable, SkillSettings]:
        skills = [clip.skill for clip in settings.clip_entries()]
        palms = Palms(Kinematics(character), settings.ball.radius_m)
        return build_repertoire(motions, skills, palms, settings.ball), settings

    def prepare_state(self, count: int) -> None:
        self.log = drills.BallLog(self.state, count, self.step_s)

    def starting_phase(self, world: "World", phase: Tensor, command: Tensor) -> Tensor:
        """Between the two frames of a bounce, the reference has no velocity to give the ball."""
        reference = world.perception.reference
        bouncing = (reference.ball_at(phase, command).clear < 0.01) & (phase > 0.0)
        later = phase + 2.0 * _CLEAR_OF_BOUNCE_S * reference.phase_rate_hz(command)
        return torch.where(bouncing, later % 1.0, phase)

    def after_start(self, world: "World", ids: Tensor, phase: Tensor, command: Tensor) -> None:
        reference, dice, count = world.perception.reference, world.dice, len(ids)
        ball, root_m = reference.ball_at(phase, command), reference.at(phase, command).root_height
        placed = ball.body_state(root_m)
        position = placed[:3]
        free = 1.0 - ball.touching.amax(dim=0)
        luck, bearing = dice.uniform(0.0, 1.0, count), dice.direction(count)
        sought = ball.seeks_ball > 0.5
        moved_m = luck.sqrt() * torch.where(sought, drills.MOVED_M, free * _START_NOISE_M)
        if not self.scoring:
            moved_m += luck * sought * _ASTRAY_SHARE * rotations.length(position[:2])
            placed[12] += free * ~sought * dice.uniform(-_TWIST_RAD_S, _TWIST_RAD_S, count)
        position += moved_m * bearing
        position[:2] = self.ball_spot(ids, position[:2], dice)
        position[2].clamp_(min=self.steering.free_ball.radius_m)
        world.engine.place_prop(ids, BALL, placed.T)
        self.log.start(ids)

    def ball_spot(self, ids: Tensor, as_in_clip: Tensor, dice: Dice) -> Tensor:
        """[2, n]: where over the floor the ball starts."""
        return as_in_clip

    def after_look(self, world: "World") -> None:
        self.touching = world.ball_force_n > drills.TOUCH_N
