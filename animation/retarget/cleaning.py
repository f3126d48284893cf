"""Repairs a captured clip, and brings it to an even frame rate."""

from dataclasses import replace

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.ndimage import median_filter

from animation.errors import InputError
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.motions.signals import smooth
from animation.readers.source import SourceClip

FPS = 60.0
_CUTOFF_HZ = 10.0
# Uneven capture timing shows as jitter in travel, which has little real content this high.
_TRAVEL_CUTOFF_HZ = 6.0
_SET_UP_FROM_REST_RAD = 0.15
_SAME_POSE_RAD = 0.02
_CUT_RAD = 0.15
_LEAD_IN_JUMP_RAD = 0.5
_LEAD_IN_SPEED_RAD_S = 12.0
_SPIKE_WINDOW_S = 0.075
_SPIKE_RAD = 0.3
_SPIKE_ACCELERATION_RAD_S2 = 1000.0


def frames_between(clip: SourceClip, start_s: float, end_s: float | None) -> slice:
    """From the frame nearest to one time to that nearest to the other, or to the last."""
    first, last = (int(np.abs(clip.times_s - at_s).argmin()) for at_s in (start_s, end_s or 1e9))
    if last <= first:
        raise InputError(
            f"{clip.path} lasts {clip.seconds:.3g} s, so start_s and end_s leave fewer than two "
            "frames of it. Give both in seconds from its first frame."
        )
    return slice(first, last + 1)


def cut(clip: SourceClip, frames: slice) -> SourceClip:
    """Only those frames. What the file says about looping holds only for all of it."""
    times_s = clip.times_s[frames]
    return replace(
        clip,
        times_s=times_s - times_s[0],
        local_pos=clip.local_pos[frames],
        local_quat=clip.local_quat[frames],
        loops=clip.loops if len(times_s) == clip.frame_count else None,
        ball=clip.ball and clip.ball.at(frames),
    )


def ends_meet(clip: SourceClip) -> bool:
    """Whether every joint ends as it began. Only an animator's clip does so this exactly."""
    return bool(_angle_between(clip.local_quat[0], clip.local_quat[-1]).max() < _SAME_POSE_RAD)


def with_frame_count(clip: SourceClip, count: int) -> SourceClip:
    """An evenly timed clip that holds its last pose until it has `count` frames."""
    frames = np.minimum(np.arange(count), clip.frame_count - 1)
    local_pos, local_quat = clip.local_pos[frames], clip.local_quat[frames]
    times_s = np.arange(count) / clip.fps
    return replace(clip, times_s=times_s, local_pos=local_pos, local_quat=local_quat)


def drop_set_up_poses(clip: SourceClip, first_frame: int) -> tuple[SourceClip, int, list[str]]:
    """The clip without a T-pose or the like at either end, its first frame, and warnings.

    Frames are counted as in the file, where the clip's first is `first_frame`.
    """
    if clip.loops or clip.is_robot:
        return clip, first_frame, []
    # The root may carry a held pose about, so only the joints count.
    joint_quat, rest_quat = clip.local_quat[:, 1:], clip.skeleton.rest_quat[1:]
    head = _lead_in_frames(joint_quat, rest_quat, clip.fps)
    tail = _lead_in_frames(joint_quat[head:][::-1], rest_quat, clip.fps)
    kept = slice(head, clip.frame_count - tail)
    warnings = [
        f"The clip {ends} a set-up pose, such as a T-pose, so it is read {limit}."
        for count, ends, limit in (
            (head, "opens with", f"from frame {first_frame + head}"),
            (tail, "ends in", f"up to frame {first_frame + kept.stop - 1}"),
        )
        if count
    ]
    return cut(clip, kept) if head or tail else clip, first_frame + head, warnings


def _lead_in_frames(local_quat: Array, rest_quat: Array, fps: float) -> int:
    """How many frames of [F, J, 4] show a set-up pose, or the jump from it into the motion."""
    opening = local_quat[: round(2.0 * fps) + 8]
    steps_rad = _angle_between(opening[:-1], opening[1:])
    largest_rad, mean_rad = steps_rad.max(axis=1), steps_rad.mean(axis=1)
    start = int(np.argmax(largest_rad > 1e-3))  # the pose may be held for a while
    if _angle_between(opening[0], rest_quat).mean() > _SET_UP_FROM_REST_RAD:
        # Any pose but the rest pose may be an animator's start to a sudden move, unless the very
        # next frame is far from it and the one after that is not.
        cuts = len(mean_rad) > 2 and mean_rad[0] > max(_CUT_RAD, 5.0 * mean_rad[1:3].max())
        return int(cuts)
    bleed = max(round(0.06 * fps), 1)
    later = slice(start + bleed, start + bleed + max(round(0.25 * fps), 2))
    if len(mean_rad[later]) < 2 or largest_rad[start] * fps < _LEAD_IN_SPEED_RAD_S:
        return 0
    usual_rad = np.median(mean_rad[later])
    jump_rad = _angle_between(opening[start], opening[start + bleed]).max()
    if mean_rad[start] < 2.5 * usual_rad or jump_rad < _LEAD_IN_JUMP_RAD:
        return 0
    # A filter has often smeared the jump, and its tail is hard to tell from the motion.
    smeared = bleed > 1 and mean_rad[start + 1] > 2.0 * usual_rad
    return start + (bleed if smeared else 1)


def repair_spikes(
    clip: SourceClip, leg_length: float, first_frame: int
) -> tuple[SourceClip, list[str]]:
    """The clip with brief jumps out and back bridged, and a warning that says where."""
    window = 2 * max(round(_SPIKE_WINDOW_S * clip.fps / 2 - 0.5), 1) + 1
    limit_rad = max(_SPIKE_RAD, 0.5 * _SPIKE_ACCELERATION_RAD_S2 / clip.fps**2)
    local_pos, local_quat = clip.local_pos.copy(), quat.continuous(clip.local_quat)

    def median(values: Array) -> Array:
        return np.stack([median_filter(part, window, mode="nearest") for part in values.T], axis=1)

    spikes = np.zeros(local_pos.shape[:2], dtype=bool)
    for joint, (pos, turn) in enumerate(
        zip(*(x.swapaxes(0, 1) for x in (local_pos, local_quat)), strict=True)
    ):
        spikes[:, joint] = _angle_between(turn, quat.unit(median(turn))) > limit_rad
        if (pos != pos[0]).any():
            spikes[:, joint] |= (
                np.linalg.norm(pos - median(pos), axis=1) > 0.3 * limit_rad * leg_length
            )
    if not spikes.any():
        return clip, []
    for joint in np.flatnonzero(spikes.any(axis=0)).tolist():
        good = ~spikes[:, joint]
        # A spike of half a turn can leave the signs on its two sides opposed.
        local_quat[good, joint] = quat.continuous(local_quat[good, joint])
        for channel in (*local_pos[:, joint].T, *local_quat[:, joint].T):
            channel[:] = np.interp(clip.times_s, clip.times_s[good], channel[good])
    frame, joint = np.argwhere(spikes)[0].tolist()
    warning = (
        f"Spikes are smoothed over in {spikes.any(axis=1).sum()} of the frames, first in "
        f"'{clip.skeleton.names[joint]}' at frame {first_frame + frame}."
    )
    return replace(clip, local_pos=local_pos, local_quat=quat.unit(local_quat)), [warning]


def resample(clip: SourceClip, *, smoothed: bool) -> SourceClip:
    """The clip at the even rate nearest to `FPS` that keeps its first and last frames."""
    intervals = max(round(clip.seconds * FPS), 2)
    # Filtering at the file's own rate keeps its noise from folding into the motion.
    stride = max(round(clip.fps / FPS), 1)
    times_s = np.linspace(0.0, clip.seconds, intervals * stride + 1)

    def even(values: Array, cutoff_hz: float) -> Array:
        result = np.empty((intervals + 1, *values.shape[1:]))
        for joint, own in enumerate(values.swapaxes(0, 1)):  # one by one, to spare memory
            if (own == own[0]).all():
                result[:, joint] = own[0]
                continue
            own = CubicSpline(clip.times_s, own)(times_s)
            result[:, joint] = (smooth(own, FPS * stride, cutoff_hz) if smoothed else own)[::stride]
        return result

    return replace(
        clip,
        times_s=times_s[::stride],
        local_pos=even(clip.local_pos, _TRAVEL_CUTOFF_HZ),
        local_quat=quat.unit(even(quat.continuous(clip.local_quat), _CUTOFF_HZ)),
    )


def _angle_between(a: Array, b: Array) -> Array:
    return 2.0 * np.arccos(np.minimum(np.abs(np.sum(a * b, axis=-1)), 1.0))
