"""What happens to the ball in a motion: its bounces, and each time that the hands have it."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.ndimage import binary_closing

from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.motions.motion import BallTrack, Motion
from animation.motions.signals import spans

_BOUNCES_BELOW_M, _BOUNCE_M_S, _BOUNCE_S = 0.12, 1.0, 0.06  # the first is of its underside
_LYING_BELOW_M = 0.06
_FLICKER_S = 0.05
_BOTH_HANDS_SHARE = 0.15
_PUSHED_DOWN_M_S = 1.0

Grip = Literal["both", "over", "under"]


@dataclass(frozen=True)
class Touch:
    """From the hands' first frame on the ball to their last."""

    first: int
    last: int
    hands: tuple[int, ...]  # 0 is the left
    grip: Grip  # one hand can only push, so it is over the ball or under it

    @property
    def frames(self) -> slice:
        return slice(self.first, self.last + 1)


def bounce_frames(motion: Motion, radius_m: float) -> list[int]:
    """In a loop, its closing frame is left out."""
    assert motion.ball is not None
    height_m, reach = motion.ball.position_m[:, 2], max(round(_BOUNCE_S * motion.fps), 1)
    if motion.loops:
        height_m = height_m[:-1]
    padded = np.pad(height_m, reach, mode="wrap" if motion.loops else "reflect")
    around = np.lib.stride_tricks.sliding_window_view(padded, 2 * reach + 1)
    rise_m = np.minimum(around[:, 0], around[:, -1]) - height_m
    found = (around.argmin(axis=1) == reach) & (height_m < radius_m + _BOUNCES_BELOW_M)
    return np.flatnonzero(found & (rise_m > _BOUNCE_M_S * reach / motion.fps)).tolist()


def find_touches(motion: Motion) -> list[Touch]:
    """A touch is made with one hand or with both throughout."""
    assert motion.ball is not None
    touching, height_m = motion.ball.touching > 0.5, motion.ball.position_m[:, 2]
    gap = max(round(_FLICKER_S * motion.fps), 1)
    held = binary_closing(np.pad(touching.any(axis=1), gap), np.ones(gap + 1))[gap:-gap]
    found = []
    for span in spans(held):
        if span.stop - span.start <= gap:
            continue
        first, last = span.start, span.stop - 1
        if touching[span].all(axis=1).mean() >= _BOTH_HANDS_SHARE:
            found.append(Touch(first, last, (0, 1), "both"))
            continue
        sinks = (height_m[last - 1] - height_m[last]) * motion.fps > _PUSHED_DOWN_M_S
        hand = int(touching[span].sum(axis=0).argmax())
        found.append(Touch(first, last, (hand,), "over" if sinks else "under"))
    return found


def is_lying(motion: Motion, touches: list[Touch], radius_m: float) -> bool:
    """Whether the ball is on the floor until the first touch."""
    assert motion.ball is not None
    if not touches or motion.loops:
        return False
    before_m = motion.ball.position_m[: touches[0].first + 1, 2]
    return bool(np.quantile(before_m, 0.9) < radius_m + _LYING_BELOW_M)


def frames_of(move: Motion, kept: slice) -> Motion:
    assert move.ball is not None
    pose = move.root_pos[kept], move.root_quat[kept], move.joint_pos[kept]
    return Motion(move.name, move.fps / (kept.step or 1), *pose, False, move.ball.at(kept))


def a_cycle_on(loop: Motion, points_m: Array) -> Array:
    """Points [..., 3], moved and turned over the ground as one cycle moves the character."""
    start_m, end_m = loop.root_pos[[0, -1]] * [1.0, 1.0, 0.0]
    return end_m + quat.rotate(quat.from_yaw(loop.cycle_turn_rad), points_m - start_m)


def begun_at(loop: Motion, frame: int) -> Motion:
    """The same loop, with `frame` as its first."""
    assert loop.ball is not None
    frames = np.arange(loop.frame_count) + frame
    root_pos, root_quat, joint_pos = loop.sample(frames / loop.fps)
    position_m, touching = loop.ball.position_m, loop.ball.touching
    ball = BallTrack(
        np.vstack([position_m[:-1], a_cycle_on(loop, position_m)])[frames],
        np.vstack([touching[:-1], touching])[frames],
    )
    return replace(loop, root_pos=root_pos, root_quat=root_quat, joint_pos=joint_pos, ball=ball)
