"""Throw a ball at a sphere that is placed anew for each throw."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor

from animation.characters.description import Character
from animation.characters.kinematics import Kinematics
from animation.characters.mass import GRAVITY_M_S2
from animation.errors import InputError
from animation.geometry.quaternions import Array
from animation.motions.aiming import aimed_throws, release_moment
from animation.motions.motion import Motion, MotionTable
from trainer.brain import rotations
from trainer.brain.body import BodyModel, BodyState
from trainer.brain.features import Feature
from trainer.brain.perception import Percept
from trainer.brain.steering import Ball, Cue, Steering
from trainer.config.skill import SkillSettings
from trainer.tasks.aiming import (
    HIT_WITHIN_M,
    Aimed,
    Aiming,
    Spans,
    body_named,
    frame_at,
    grid_of,
    only_motion,
    point_of,
)
from trainer.tasks.dice import Dice

if TYPE_CHECKING:
    from trainer.tasks.world import World

_CELLS = (2, 3, 2)
_MISS_WIDTHS_M = rotations.column([HIT_WITHIN_M, 0.7])  # the wide one guides a poor throw
_BALL = 0  # among the props
_HALF_GRAVITY = rotations.column([0.0, 0.0, -0.5 * GRAVITY_M_S2])
_SIGHTING_S = 0.15  # for so long before the release, the network is shown where the ball would go


def miss_m(position: Tensor, velocity: Tensor, goal: Tensor) -> Tensor:
    """[3, N]: from `goal` to a free ball as it passes, which is at once if it flies away."""
    flat = velocity[:2]
    seconds = ((goal - position)[:2] * flat).sum(dim=0) / (flat.square().sum(dim=0) + 0.1)
    seconds = seconds.clamp(0.0, 2.0)
    return position + seconds * (velocity + seconds * _HALF_GRAVITY) - goal


class Throwing(Aiming):
    notes = ("holding",)
    ball: Ball

    def __init__(self, table: MotionTable, settings: SkillSettings, kinematics: Kinematics) -> None:
        throw = settings.throw
        assert throw.hand is not None and throw.release_s is not None
        super().__init__(table, settings, _spans(settings), throw.release_s)
        self.hand = kinematics.names.index(throw.hand)
        offset_m = _ball_offset_m(kinematics, self.hand, throw.ball_radius_m)
        self._offset_m = rotations.column(offset_m)
        self._sighting = _SIGHTING_S / table.motions[0].seconds
        self.ball = Ball(
            hand=throw.hand,
            offset_m=tuple(offset_m.tolist()),
            radius_m=throw.ball_radius_m,
            mass_kg=throw.ball_mass_kg,
            passes_through=[kinematics.names[body] for body in kinematics.own_chain(self.hand)],
        )

    def steer(self, cue: Cue) -> tuple[Tensor, Tensor]:
        phase, aim = super().steer(replace(cue, last=cue.last[:-1]))
        holding = (phase < self.moment + 0.5 * self.phase_step).float().unsqueeze(0)
        return phase, torch.cat([aim, holding]) if self.aims else holding

    def in_hand(self, state: BodyState) -> Tensor:
        """[13, N]: the ball's state while it is held."""
        position, velocity = point_of(state, self.hand, self._offset_m)
        return torch.cat([position, state.quat[self.hand], velocity, state.spin[self.hand]])

    def features(self) -> dict[str, Feature]:
        def sighting(seen: Percept, _: BodyModel) -> Tensor:
            position, velocity = point_of(seen.state, self.hand, self._offset_m)
            miss = miss_m(position, velocity, seen.cue.goals).clamp(-1.5, 1.5)
            nearing = (1.0 - (self.moment - seen.phase) / self._sighting).relu() * seen.command[-1]
            both = rotations.into_heading(seen.facing, torch.stack([miss, velocity]))
            return nearing * both.flatten(0, 1)

        return super().features() | {"sighting": Feature(sighting)}


class Throw(Aimed):
    """While it is held, the ball is set to the hand's state each step, and the hand bears that."""

    steering: Throwing

    @staticmethod
    def prepare(
        motions: list[Motion], character: Character, settings: SkillSettings
    ) -> tuple[MotionTable, SkillSettings]:
        motion, kinematics = only_motion(motions, "throw"), Kinematics(character)
        throw, hand = settings.throw, _throwing_hand(motion, kinematics, settings.throw.hand)
        release_s = throw.release_s or release_moment(kinematics, motion, hand) / motion.fps
        release_s = round(release_s * settings.control_hz) / settings.control_hz
        frame = frame_at(release_s, motion, "skill.throw.release_s")
        found = {"hand": kinematics.names[hand], "release_s": release_s}
        settings = settings.model_copy(update={"throw": throw.model_copy(update=found)})
        if not throw.aim:
            return MotionTable((), (motion,)), settings
        axes = _spans(settings).axes(_CELLS)
        offset_m = _ball_offset_m(kinematics, hand, throw.ball_radius_m)
        aimed = aimed_throws(kinematics, motion, hand, frame, offset_m, grid_of(axes))
        return MotionTable(axes, tuple(aimed)), settings

    @staticmethod
    def make_steering(table: MotionTable, settings: SkillSettings, body: BodyModel) -> Steering:
        return Throwing(table, settings, body.kinematics)

    def prepare_state(self, count: int) -> None:
        super().prepare_state(count)
        self.state |= {
            "carried": torch.zeros(count, dtype=torch.bool),
            "promise": torch.zeros(count),
        }

    def start(self, ids: Tensor, anywhere: bool, dice: Dice) -> Tensor:
        self.state["carried"][ids] = False
        return torch.cat([super().start(ids, anywhere, dice), torch.ones(1, len(ids))])

    def after_look(self, world: "World") -> None:
        seen, state = world.seen, self.state
        self._held, self._in_hand = seen.command[-1] > 0.5, self.steering.in_hand(seen.state)
        # An editor that only watches has no ball.
        self._loose = self._in_hand if world.props is None else world.props[:, _BALL].T.clone()
        ball = torch.where(self._held | state["fresh"], self._in_hand, self._loose)
        if world.props is not None:
            world.props[:, _BALL] = ball.T
        self._points = ball[None, :3]
        miss = rotations.length(miss_m(ball[:3], ball[7:10], state["goals"]))
        # The throw is judged as it leaves the hand, long before the ball gets there.
        leaving = self._held & (seen.phase > self.steering.moment - 0.5 * self.steering.phase_step)
        closeness = (1.0 / (1.0 + (miss / _MISS_WIDTHS_M) ** 2)).mean(dim=0)
        promise = torch.where(leaving, closeness, state["promise"])
        state["promise"] = promise * (leaving | ~self._held) * ~state["fresh"]

    def before_step(self, world: "World") -> None:
        if world.props is None:
            return
        bearing = (self._held & self.state["carried"]).nonzero()[:, 0]
        change_m_s = (self._in_hand - self._loose)[7:10, bearing]
        force_n = -self.steering.ball.mass_kg * change_m_s / self.step_s
        hands = torch.full_like(bearing, self.steering.hand)
        world.engine.push(bearing, hands, force_n.T, self._in_hand[:3, bearing].T)
        ids = (self._held | self.state["fresh"]).nonzero()[:, 0]
        world.engine.place_prop(ids, _BALL, self._in_hand[:, ids].T)
        self.state["carried"] = self._held

    def goal_reward(self, seen: Percept, haste: Tensor) -> Tensor:
        return self.state["promise"]

    def privileged(self) -> Tensor:
        return self.state["promise"][None]


def _spans(settings: SkillSettings) -> Spans:
    throw = settings.throw
    return Spans(throw.bearing_rad, throw.distance_m, throw.height_m)


def _throwing_hand(motion: Motion, kinematics: Kinematics, name: str | None) -> int:
    if name:
        return body_named(name, kinematics, "skill.throw.hand")
    if not kinematics.hands:
        raise InputError("This character has no hands. Name what throws in skill.throw.hand.")
    body_pos = kinematics.forward(motion.root_pos, motion.root_quat, motion.joint_pos)[0]
    steps_m = np.linalg.norm(np.diff(body_pos[:, kinematics.hands], axis=0), axis=2)
    return kinematics.hands[int(steps_m.max(axis=0).argmax())]


def _ball_offset_m(kinematics: Kinematics, hand: int, radius_m: float) -> Array:
    """Beyond the middle of the hand, where fingers would hold it."""
    centre_m = kinematics.mass_centres_m[hand]
    outward = centre_m + kinematics.offsets_m[hand]
    return np.round(centre_m + (0.02 + radius_m) * outward / np.linalg.norm(outward), 4)
