"""Lays the ball of a clip over the motion that the clip has become.

The ball first goes wherever the whole motion is moved. It is then shifted onto the floor and to
the character's hands. Between two contacts that shift changes evenly, so a parabola stays one.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.ndimage import minimum_filter1d

from animation.characters.kinematics import Kinematics
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.handling.ball import FreeBall
from animation.motions.motion import BallTrack, Motion
from animation.motions.signals import Mask, envelope, smoothstep

RADIUS_M = FreeBall().radius_m
# A ball's lowest points are on the floor if they are this near to it: feet differ in thickness.
_NEAR_FLOOR_M = 0.12
_BOUNCE_S = 0.07
_RESTING_M, _RESTING_M_S = 0.025, 0.2
_LIFTED_M = 0.35  # from this high above the floor, the ball is wholly where the hands have it
_JOINING_S = 0.15


@dataclass(frozen=True)
class HandledBall:
    """The ball in F frames of a clip, with Z up and at the character's scale."""

    times_s: Array  # [F]
    position_m: Array  # [F, 3]
    from_wrists_m: Array  # [F, 2, 3]: from the left, and the right, wrist to its centre
    touching: Array  # [F, 2], as in `BallTrack`

    def at(self, times_s: Array) -> "HandledBall":
        """At other times, unfiltered and with no overshoot at a bounce."""
        position_m, from_wrists_m = (
            PchipInterpolator(self.times_s, values)(times_s)
            for values in (self.position_m, self.from_wrists_m)
        )
        touching = [np.interp(times_s, self.times_s, hand) >= 0.5 for hand in self.touching.T]
        return HandledBall(times_s, position_m, from_wrists_m, np.stack(touching, axis=1) * 1.0)


def sided_hands(kinematics: Kinematics) -> list[int]:
    """The left and the right hand. Empty unless the character has just those."""
    sideways_m = kinematics.rest_pose()[0][:, 1]
    hands = sorted(kinematics.hands, key=lambda hand: -sideways_m[hand])
    return hands if len(hands) == 2 else []


def on_floor(heights_m: Array, fps: float) -> Mask:
    """[F]: the lowest frame of each bounce, and the frames in which the ball lies or rolls."""
    window = 2 * round(_BOUNCE_S * fps) + 1
    is_lowest = heights_m == minimum_filter1d(heights_m, window, mode="nearest")
    is_level = np.abs(np.gradient(heights_m)) * fps < _RESTING_M_S
    rests = is_level & (heights_m < heights_m.min() + _RESTING_M)
    return (is_lowest | rests) & (heights_m < RADIUS_M + _NEAR_FLOOR_M)


def ball_on_character(
    kinematics: Kinematics, motion: Motion, from_wrists_m: Array, posed_quat: Array
) -> Motion:
    """The finished motion, with its ball on the floor and at the hands when the source's is.

    `from_wrists_m` [F, 2, 3] is in the axes in which the root had the rotations `posed_quat`.
    """
    assert motion.ball is not None
    position_m, touching = motion.ball.position_m.copy(), motion.ball.touching
    grounded = on_floor(position_m[:, 2], motion.fps)
    position_m[:, 2] += _bridged(motion, (RADIUS_M - position_m) * [0, 0, 1], grounded)[:, 2]

    heading = quat.from_yaw(quat.yaw(quat.multiply(motion.root_quat, quat.inverse(posed_quat))))
    body_pos = kinematics.forward(motion.root_pos, motion.root_quat, motion.joint_pos)[0]
    wanted_m = body_pos[:, sided_hands(kinematics)] + quat.rotate(heading[:, None], from_wrists_m)
    # A second hand has its say gradually, or the ball would jump as it joins.
    shares = envelope(touching, motion.fps, _JOINING_S) + 1e-9
    shift_m = np.einsum("fh,fhx->fx", shares / shares.sum(axis=1, keepdims=True), wanted_m)
    shift_m -= position_m
    shift_m[:, 2] *= smoothstep(position_m[:, 2] - RADIUS_M, 0.0, _LIFTED_M)
    held = np.asarray(touching.any(axis=1))
    position_m[:, :2] += _bridged(motion, shift_m, held)[:, :2]
    position_m[:, 2] += _bridged(motion, shift_m, held | grounded)[:, 2]
    position_m[:, 2] = np.maximum(position_m[:, 2], RADIUS_M)
    if motion.loops:
        turn = quat.from_yaw(motion.cycle_turn_rad)
        position_m[-1] = motion.root_pos[-1] + quat.rotate(turn, position_m[0] - motion.root_pos[0])
    return replace(motion, ball=BallTrack(position_m, touching))


def _bridged(motion: Motion, shift_m: Array, known: Mask) -> Array:
    """`shift_m` [F, 3] where it is `known`, and straight lines between, also across a seam."""
    period = motion.frame_count - 1
    if motion.loops and known[-1] and not known[0]:
        first_m = quat.rotate(quat.from_yaw(-motion.cycle_turn_rad), shift_m[-1])
        shift_m, known = np.vstack([first_m, shift_m[1:]]), np.append(True, known[1:])
    frames = np.flatnonzero(known[:period] if motion.loops else known)
    if not len(frames):
        return np.zeros_like(shift_m)
    cycles = np.array([-1, 0, 1] if motion.loops else [0])[:, None]
    values_m = quat.rotate(quat.from_yaw(cycles * motion.cycle_turn_rad), shift_m[frames])
    frames = (frames + cycles * period).ravel()
    every = np.arange(motion.frame_count)
    return np.stack([np.interp(every, frames, axis) for axis in values_m.reshape(-1, 3).T], axis=1)
