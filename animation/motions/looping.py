"""Finds the cycle in a motion that repeats, and makes it join up with itself."""

import re
from dataclasses import replace

import numpy as np

from animation.characters.kinematics import Kinematics
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.motions.motion import BallTrack, Motion

_LOOP_WORDS = re.compile("idle|loop|cycle", re.IGNORECASE)
_PERIODS_S = (0.3, 3.0)
# How unlike itself one cycle later a motion may be, against how much its pose varies at all.
_MISMATCH = 0.45
_SEAM_MISMATCH = 0.35
_LEAST_VARIATION, _IDLE_VARIATION = 0.01, 0.025  # of the character's height
_LEAST_OVERLAP = 0.2  # of a cycle
_ENOUGH_FRAMES = 2000
_TURN_SPREAD_RAD = 0.45
_LONGEST_GAP_S = 0.06
_BALL_WEIGHT = 2  # in bodies
_DRIFT_RAD = 0.25
_DRIFT = 0.03  # of the character's height


def find_cycle(kinematics: Kinematics, motion: Motion, ends_meet: bool) -> slice | None:
    """The frames of one cycle with its closing frame, if the whole motion repeats that cycle.

    `ends_meet` says that the source's last pose is exactly its first, as in an animator's cycle.
    """
    heading_rad = np.unwrap(quat.yaw(motion.root_quat))
    features = _features(kinematics, motion, heading_rad)
    count = motion.frame_count
    variation = np.sqrt(features.var(axis=0).sum())
    shortest, longest = (round(period_s * motion.fps) for period_s in _PERIODS_S)
    if count <= shortest or variation < _LEAST_VARIATION * kinematics.height_m:
        return slice(0, count) if ends_meet and count > shortest and variation > 1e-6 else None
    activity = np.linalg.norm(np.gradient(features, axis=0), axis=1)

    def mismatch(period: int, every: int = 1) -> Array:
        gaps = features[period::every] - features[:-period:every]
        return np.linalg.norm(gaps, axis=1) / variation

    periods = range(1, min(longest, int(count / (1.0 + _LEAST_OVERLAP))) + 1)
    means = [np.inf, *(mismatch(period, 1 + count // _ENOUGH_FRAMES).mean() for period in periods)]
    for period in periods[shortest:-1]:
        if means[period] > min(means[period - 1], means[period + 1], _MISMATCH):
            continue
        turns_rad = heading_rad[period:] - heading_rad[:-period]
        repeats = mismatch(period).max() < 2.0 * _MISMATCH and np.ptp(turns_rad) < _TURN_SPREAD_RAD
        # Standing alike before and after a jump is no repetition, and nor is a slow drift.
        lively = activity[:-period].mean() > 0.6 * activity.mean()
        if repeats and lively and max(means[1:period]) > 1.0:
            start = int(mismatch(period).argmin())
            return slice(start, start + period + 1)
    # An animator's cycle is stored once, and ends in mid-movement as it began.
    meets = ends_meet or mismatch(count - 1)[0] < _SEAM_MISMATCH
    is_slight = variation < _IDLE_VARIATION * kinematics.height_m
    idles = ends_meet and (is_slight or bool(_LOOP_WORDS.search(motion.name)))
    ends_m_s = np.linalg.norm(np.diff(motion.root_pos[:, :2], axis=0)[[0, -1]], axis=1) * motion.fps
    strides = (
        ends_m_s.min() > 0.5 * motion.speed_m_s > _DRIFT * kinematics.height_m / motion.seconds
    )
    # A blow that is struck and taken back also ends briskly, but going the other way.
    first, last = np.diff(np.split(features, 2, axis=1)[0][[0, 2, -3, -1]], axis=0)[::2]
    turns_back = first @ last < -0.5 * np.linalg.norm(first) * np.linalg.norm(last)
    carries_on = activity[[0, -1]].min() > 0.4 * activity.mean() and not turns_back
    if idles or (meets and (strides or carries_on)):
        return slice(0, count)
    return None


def _features(kinematics: Kinematics, motion: Motion, heading_rad: Array) -> Array:
    """Per frame [F, N]: where the bodies are and how they move, seen from the root's heading."""
    body_pos, _ = kinematics.forward(motion.root_pos, motion.root_quat, motion.joint_pos)
    if motion.ball is not None:
        # A cycle of the body is none unless the ball repeats too.
        balls_m = np.repeat(motion.ball.position_m[:, None], _BALL_WEIGHT, axis=1)
        body_pos = np.concatenate([body_pos, balls_m], axis=1)
    ahead_m = 0.08 * motion.fps * np.gradient(body_pos, axis=0)
    vectors = np.concatenate([body_pos - body_pos[:, :1], ahead_m], axis=1)
    seen = quat.rotate(quat.from_yaw(-heading_rad)[:, None], vectors)
    return seen.reshape(motion.frame_count, -1) / np.sqrt(vectors.shape[1])


def cropped(motion: Motion, frames: slice) -> Motion:
    return replace(
        motion,
        root_pos=motion.root_pos[frames],
        root_quat=motion.root_quat[frames],
        joint_pos=motion.joint_pos[frames],
        ball=motion.ball and motion.ball.at(frames),
    )


def with_closing_frame(kinematics: Kinematics, cycle: Motion) -> Motion:
    """Many tools export a cycle without the frame that repeats its first. This puts it back."""
    heading_rad = np.unwrap(quat.yaw(cycle.root_quat))
    poses = np.split(_features(kinematics, cycle, heading_rad), 2, axis=1)[0]
    gap, step = poses[0] - poses[-1], 0.5 * (poses[1] - poses[0] + poses[-1] - poses[-2])
    frames = gap @ step / max(step @ step, 1e-18)
    lies_ahead = np.linalg.norm(gap - frames * step) < 0.5 * np.linalg.norm(gap)
    if not (lies_ahead and 0.5 < frames < _LONGEST_GAP_S * cycle.fps):
        return cycle
    share = np.linspace(0.0, 1.0, round(frames) + 1)[1:]
    travel_m = round(frames) * np.diff(cycle.root_pos, axis=0)[[0, -1]].mean(axis=0)
    turn_rad = replace(cycle, loops=True).cycle_turn_rad
    closing = quat.multiply(
        quat.from_yaw(turn_rad * (abs(turn_rad) > _DRIFT_RAD)), cycle.root_quat[0]
    )
    joint_gap = cycle.joint_pos[0] - cycle.joint_pos[-1]
    ball = cycle.ball
    if ball is not None:
        from_root_m = ball.position_m[[0, -1]] - cycle.root_pos[[0, -1]]
        turn = quat.multiply(closing, quat.inverse(cycle.root_quat[0]))
        gap_m = travel_m + quat.rotate(turn, from_root_m[0]) - from_root_m[1]
        shares = np.append(np.zeros(cycle.frame_count), share)
        held = np.minimum(np.arange(len(shares)), cycle.frame_count - 1)
        ball = ball.at(held).moved(shares[:, None] * gap_m)
    return replace(
        cycle,
        ball=ball,
        root_pos=np.vstack([cycle.root_pos, cycle.root_pos[-1] + share[:, None] * travel_m]),
        root_quat=np.vstack([cycle.root_quat, quat.slerp(cycle.root_quat[-1], closing, share)]),
        joint_pos=np.vstack([cycle.joint_pos, cycle.joint_pos[-1] + share[:, None] * joint_gap]),
    )


def close_loop(kinematics: Kinematics, motion: Motion) -> Motion:
    """A loop that ends in its first pose and at its height.

    A slight turn, or slight travel, is drift and is taken out too.
    """
    share = np.linspace(0.0, 1.0, motion.frame_count)[:, None]
    turn_rad = replace(motion, loops=True).cycle_turn_rad
    drift_rad = turn_rad if abs(turn_rad) < _DRIFT_RAD else 0.0
    unbend = quat.from_yaw(-drift_rad * share[:, 0])
    steps = quat.rotate(unbend, np.diff(motion.root_pos, axis=0, prepend=motion.root_pos[:1]))
    path = np.cumsum(steps, axis=0)
    stays = np.linalg.norm(path[-1, :2]) < _DRIFT * kinematics.height_m
    root_pos = motion.root_pos[0] + path - share * path[-1] * [stays, stays, True]

    root_quat = quat.multiply(unbend, motion.root_quat)
    closing = quat.multiply(quat.from_yaw(turn_rad - drift_rad), root_quat[0])
    lean = quat.to_rotvec(quat.multiply(quat.inverse(root_quat[-1]), closing))
    # Each end gives way by half, and the middle of the cycle is left nearly as it was.
    give = 0.5 * (2.0 * share - 1.0) ** 3
    root_quat = quat.multiply(root_quat, quat.from_rotvec(give * lean))
    joint_pos = motion.joint_pos - give * (motion.joint_pos[-1] - motion.joint_pos[0])
    closed = Motion(motion.name, motion.fps, root_pos, root_quat, joint_pos, loops=True)
    if motion.ball is None:
        return closed
    position_m = root_pos + quat.rotate(unbend, motion.ball.position_m - motion.root_pos)
    position_m[:, 2] = motion.ball.position_m[:, 2]
    turn = quat.from_yaw(closed.cycle_turn_rad)
    gap_m = root_pos[-1] + quat.rotate(turn, position_m[0] - root_pos[0]) - position_m[-1]
    # Each end gives way by half, and evenly, which keeps a flight a parabola.
    position_m += 0.5 * (share * gap_m - (1.0 - share) * quat.rotate(quat.inverse(turn), gap_m))
    touching = np.vstack([motion.ball.touching[:-1], motion.ball.touching[:1]])
    return replace(closed, ball=BallTrack(position_m, touching))


def unrolled(motion: Motion, margin_s: float) -> tuple[Motion, slice]:
    """A loop carried on for `margin_s` both ways, and the frames of the cycle itself.

    Filters that know nothing of loops then treat the seam like any other frame.
    """
    margin = round(margin_s * motion.fps) if motion.loops else 0
    times_s = np.arange(-margin, motion.frame_count + margin) / motion.fps
    longer = Motion(motion.name, motion.fps, *motion.sample(times_s), loops=False)
    return longer, slice(margin, margin + motion.frame_count)
