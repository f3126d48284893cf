"""Cuts a loop where its ball closes too, which is after a whole number of bounces."""

from dataclasses import replace

import numpy as np

from animation.characters.kinematics import Kinematics
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.handling.events import bounce_frames
from animation.handling.tracking import RADIUS_M
from animation.motions.motion import Motion

_CLOSES = 0.2  # in heights of the character
_BOUNCING_M = 0.3
_AHEAD_S = 0.06  # how much a difference in speed counts
_WEIGHTS = np.array([0.5, 0.5, 1.0])  # a sway of the hips alone moves it sideways
_PERIODS_S = (0.3, 3.0)
_MOST_STARTS = 600
_BESIDE_BOUNCE_S = 0.05


def ball_closes(kinematics: Kinematics, cycle: Motion) -> bool:
    """Whether the ball ends near where it began, seen from the character, and going that way."""
    ball = _seen(kinematics, cycle)[1]
    return bool(_ball_gap_m(ball[0], ball[-1]) < _closing_m(kinematics))


def is_dribble(cycle: Motion) -> bool:
    return bool(bounce_frames(replace(cycle, loops=True), RADIUS_M))


def onto_bounce(motion: Motion, cycle: slice) -> slice:
    """A seam just beside a bounce is moved onto it, or it would be taken for the bounce."""
    for bounce in bounce_frames(motion, RADIUS_M):
        for shift in (bounce - cycle.start, bounce + 1 - cycle.stop):
            fits = -cycle.start <= shift <= motion.frame_count - cycle.stop
            if fits and abs(shift) <= _BESIDE_BOUNCE_S * motion.fps:
                return slice(cycle.start + shift, cycle.stop + shift)
    return cycle


def closing_cycle(kinematics: Kinematics, motion: Motion) -> slice | None:
    """Of the stretches in which the ball bounces and closes, that in which the body best closes."""
    body, ball = _seen(kinematics, motion)
    bounces = bounce_frames(motion, RADIUS_M)
    shortest, longest = (round(period_s * motion.fps) for period_s in _PERIODS_S)
    best_m, best, closing_m = np.inf, None, _closing_m(kinematics)
    periods = np.arange(shortest, min(longest + 1, motion.frame_count))
    if len(bounces) > 1:  # or the body would close better at the cost of the ball's rhythm
        periods = np.intersect1d(periods, np.subtract.outer(bounces, bounces))
    for period in periods.tolist():
        starts = np.arange(0, motion.frame_count - period, 1 + motion.frame_count // _MOST_STARTS)
        ends = starts + period
        ball_gaps_m = _ball_gap_m(ball[starts], ball[ends])
        gaps_m = ball_gaps_m + np.linalg.norm(body[starts] - body[ends], axis=-1).mean(axis=(1, 2))
        # A ball that lingers in the hand is also where it began.
        bounced = np.searchsorted(bounces, starts) < np.searchsorted(bounces, ends, "right")
        gaps_m[(ball_gaps_m >= closing_m) | ~bounced] = np.inf
        if gaps_m.min() < best_m:
            start = int(starts[gaps_m.argmin()])
            best_m, best = gaps_m.min(), slice(start, start + period + 1)
    return best and onto_bounce(motion, best)


def _closing_m(kinematics: Kinematics) -> float:
    return _CLOSES * kinematics.height_m


def _ball_gap_m(first: Array, last: Array) -> Array:
    """Between states [..., 2, 3]. At a bounce the ball leaves going the other way."""
    off_m, ahead_m = np.moveaxis(np.linalg.norm((last - first) * _WEIGHTS, axis=-1), -1, 0)
    is_bounce = np.maximum(first[..., 0, 2], last[..., 0, 2]) < _BOUNCING_M
    return off_m + ahead_m * ~is_bounce


def _seen(kinematics: Kinematics, motion: Motion) -> tuple[Array, Array]:
    """The bodies [F, B, 2, 3] and the ball [F, 2, 3]: a place by the root, and a short way on."""
    assert motion.ball is not None
    body_pos = kinematics.forward(motion.root_pos, motion.root_quat, motion.joint_pos)[0]
    points_m = np.concatenate([body_pos, motion.ball.position_m[:, None]], axis=1)
    points_m -= motion.root_pos[:, None] * [1.0, 1.0, 0.0]
    states = np.stack([points_m, _AHEAD_S * motion.fps * np.gradient(points_m, axis=0)], axis=2)
    seen = quat.rotate(quat.from_yaw(-quat.yaw(motion.root_quat))[:, None, None], states)
    return seen[:, :-1], seen[:, -1]
