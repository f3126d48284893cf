"""Hit a sphere that is placed anew for each blow."""

from typing import TYPE_CHECKING

import torch
from torch import Tensor

from animation.characters.description import Character
from animation.characters.kinematics import Kinematics
from animation.motions.aiming import aimed_strikes, strike_moment
from animation.motions.motion import Motion, MotionTable
from trainer.brain import rotations
from trainer.brain.body import BodyModel, BodyState
from trainer.brain.features import Feature
from trainer.brain.perception import Percept
from trainer.brain.steering import Steering
from trainer.config.skill import SkillSettings
from trainer.tasks.aiming import (
    Aimed,
    Aiming,
    Spans,
    body_named,
    frame_at,
    grid_of,
    only_motion,
    point_of,
)

if TYPE_CHECKING:
    from trainer.tasks.world import World

_CELLS = (5, 2, 3)


class Striking(Aiming):
    def __init__(self, table: MotionTable, settings: SkillSettings, kinematics: Kinematics) -> None:
        strike = settings.strike
        assert strike.moment_s is not None
        super().__init__(table, settings, _spans(settings), strike.moment_s)
        self._limbs = [kinematics.names.index(name) for name in strike.limbs]
        self._centres_m = rotations.column(kinematics.mass_centres_m)

    def limb_points(self, state: BodyState) -> Tensor:
        """[limbs, 3, N]: each one's centre of mass."""
        return torch.stack([point_of(state, k, self._centres_m[k])[0] for k in self._limbs])

    def features(self) -> dict[str, Feature]:
        def gaps(seen: Percept, _: BodyModel) -> Tensor:
            gap_m = seen.cue.goals - self.limb_points(seen.state)
            return rotations.into_heading(seen.facing, gap_m).flatten(0, 1).clamp(-1.5, 1.5)

        return super().features() | {"limbs_to_goal": Feature(gaps)}


class Strike(Aimed):
    steering: Striking

    @staticmethod
    def prepare(
        motions: list[Motion], character: Character, settings: SkillSettings
    ) -> tuple[MotionTable, SkillSettings]:
        motion, kinematics = only_motion(motions, "strike"), Kinematics(character)
        strike = settings.strike
        limbs = [body_named(name, kinematics, "skill.strike.limbs") for name in strike.limbs]
        limb, frame = strike_moment(kinematics, motion, limbs or kinematics.hands + kinematics.feet)
        frame = frame_at(strike.moment_s or frame / motion.fps, motion, "skill.strike.moment_s")
        found = {"limbs": strike.limbs or [kinematics.names[limb]], "moment_s": frame / motion.fps}
        settings = settings.model_copy(update={"strike": strike.model_copy(update=found)})
        if not strike.aim:
            return MotionTable((), (motion,)), settings
        axes = _spans(settings).axes(_CELLS)
        aimed = aimed_strikes(kinematics, motion, limb, frame, grid_of(axes))
        return MotionTable(axes, tuple(aimed)), settings

    @staticmethod
    def make_steering(table: MotionTable, settings: SkillSettings, body: BodyModel) -> Steering:
        return Striking(table, settings, body.kinematics)

    def after_look(self, world: "World") -> None:
        self._points = self.steering.limb_points(world.seen.state)

    def goal_reward(self, seen: Percept, haste: Tensor) -> Tensor:
        """DeepMimic's."""
        gap_m = rotations.length(self._points - self.state["goals"]).amin(dim=0)
        return torch.where(self.hit, 1.0, torch.exp(-4.0 * gap_m.square()))


def _spans(settings: SkillSettings) -> Spans:
    strike = settings.strike
    return Spans(strike.bearing_rad, strike.distance_m, strike.height_m)
