"""The part of a kick that ships in the brain: which foot, and how the ball is shown."""

import numpy as np
import torch
from torch import Tensor

from animation.handling.ball import FreeBall
from animation.measures.kick import is_right
from animation.motions.mirroring import opposite_bodies
from animation.motions.motion import MotionTable
from env_bridge.engine import BODY_STATE_SIZE
from trainer.brain import rotations
from trainer.brain.body import BodyModel, BodyState
from trainer.brain.features import FEATURES, Feature
from trainer.brain.perception import Percept
from trainer.brain.sides import VECTOR
from trainer.brain.steering import Goal, Steering
from trainer.config.skill_kick import Kick
from trainer.learning.mirror import Mirror

CURLS = ("left", "right")
_SEEN_UNTIL_S, _FADING_S = 0.1, 0.05  # after the strike; a ball that has gone says nothing
_BEATS_S, _BEAT_REACH_S = rotations.column(np.arange(-0.8, 1.01, 0.08)), 0.12
_OFF_M = 0.2
_UP = rotations.column([0, 0, 1])


class Kicking(Steering):
    """With both feet, the command is 1 for the right foot's kick, and -1 for its mirror image."""

    free_ball: FreeBall

    def __init__(self, table: MotionTable, kick: Kick, body: BodyModel) -> None:
        assert kick.foot and kick.moment_s and kick.spot_m
        kinematics = body.kinematics
        self.free_ball, self.moment_s = kick.ball.plain, kick.moment_s
        self.seconds, self.mirrors_in_step = table.motions[0].seconds, kick.both_feet
        foot = kinematics.names.index(kick.foot)
        self.own_side = 1.0 if is_right(kinematics, foot) else -1.0
        self.feet = foot, (opposite_bodies(kinematics)[foot] if kick.both_feet else foot)
        own = table.motions[int(kick.both_feet and self.own_side > 0.0)]
        # From the ground under the root, frame by frame.
        spots_m = np.array([*kick.spot_m, kick.ball.radius_m]) - own.root_pos * [1.0, 1.0, 0.0]
        self._spots, self._last_frame = rotations.constant(spots_m), own.frame_count - 1.0
        if kick.both_feet:
            about = "Which way the ball is to bend. The right foot bends it left."
            limits = {"low": 0.0, "high": 1.0, "default": 0.0}
            self.goals = (
                Goal(name="curl", kind="choice", description=about, choices=CURLS, **limits),
            )

    def command(self, goals: Tensor, state: BodyState, facing: Tensor, last: Tensor) -> Tensor:
        """The foot is chosen once, at the start."""
        if not self.goals:
            return last
        return torch.where(last.abs() > 0.5, last, 1.0 - 2.0 * (goals > 0.5).float())

    def first_command(self, rows: int) -> Tensor:
        return torch.ones(rows, 1)

    def first_ball(self) -> Tensor:
        return self.ball_at(torch.zeros(1), self.first_command(1))

    def side(self, command: Tensor) -> Tensor:
        """[N]: 1 for a kick with the right foot, and -1 with the left."""
        return command[0] if self.goals else torch.full([command.shape[1]], self.own_side)

    def ball_at(self, phase: Tensor, command: Tensor) -> Tensor:
        """[13, N]: at rest on its spot, with the reference's root above the origin."""
        state = torch.zeros(BODY_STATE_SIZE, len(phase))
        state[:3], state[3] = self._spot(phase, command), 1.0
        return state

    def after_strike_s(self, phase: Tensor) -> Tensor:
        return phase * self.seconds - self.moment_s

    def coming(self, seen: Percept) -> Tensor:
        """[N]: 1 until the reference has kicked, and 0 soon after."""
        return ((_SEEN_UNTIL_S - self.after_strike_s(seen.phase)) / _FADING_S).clamp(0.0, 1.0)

    def astray_m(self, seen: Percept) -> Tensor:
        """[3, N]: the ball's place from the root, less its place from the reference's."""
        assert seen.cue.ball is not None
        own = rotations.into_heading(seen.facing, seen.cue.ball[:3] - seen.state.pos[0])
        return own - self._spot(seen.phase, seen.command) + _UP * seen.reference.root_height

    def features(self) -> dict[str, Feature]:
        def ball(seen: Percept, body: BodyModel) -> Tensor:
            from_root = self.astray_m(seen)
            from_feet = from_root - seen.body_error.index_select(0, body.feet)
            both = torch.cat([from_root, from_feet.flatten(0, 1)])
            return self.coming(seen) * torch.tanh(both / _OFF_M)

        def beats(seen: Percept, _: BodyModel) -> Tensor:
            near = (1.0 - (self.after_strike_s(seen.phase) - _BEATS_S).abs() / _BEAT_REACH_S).relu()
            if not self.goals:
                return near
            return torch.cat([near * seen.command[0].relu(), near * (-seen.command[0]).relu()])

        features = {
            "kicked_ball": Feature(ball, lambda s: Mirror.of(VECTOR) + Mirror.of(VECTOR, s.feet)),
            "beats": Feature(beats, lambda _: Mirror.of([1] * len(_BEATS_S), [1, 0])),
        }
        if self.goals:
            features["phase"] = Feature(FEATURES["phase"].measure, lambda _: Mirror.of([1] * 8))
        return features

    def _spot(self, phase: Tensor, command: Tensor) -> Tensor:
        frame = phase * self._last_frame
        before = torch.floor(frame).clamp(max=self._last_frame - 1.0)
        early, late = (self._spots[(before + on).long()].T for on in (0.0, 1.0))
        spot = early + (frame - before) * (late - early)
        if not self.goals:
            return spot
        return torch.stack([spot[0], spot[1] * (self.own_side * command[0]), spot[2]])
