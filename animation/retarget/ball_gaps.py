"""Finds the frames in which a clip's ball is not where the file says, and bridges them."""

from dataclasses import replace

import numpy as np
from scipy.interpolate import CubicHermiteSpline
from scipy.ndimage import median_filter

from animation.characters.mass import GRAVITY_M_S2
from animation.geometry.quaternions import Array
from animation.handling.tracking import RADIUS_M
from animation.motions.signals import Mask, spans
from animation.retarget.ball_capture import Capture

_LONGEST_GAP_S, _LONGEST_END_S = 0.3, 0.1
_STILL_M, _LEAST_TRAVEL_M = 1e-5, 0.02
_ON_FLOOR_M, _IN_HAND_M = RADIUS_M + 0.1, 0.3
_HALTS_M_S, _CATCHES_UP_M_S = 1.0, 3.0
_SPIKE_M, _JUMP_M = 0.06, 0.2
_HARD_PUSH_M_S2 = 100.0  # at a low frame rate, a hand's push looks like a jump
_NOISE_SPREADS = 8.0
_ROUGHNESS_ORDER, _ROUGHNESS_FRAMES = 5, 21
_ROUGHNESS_GAIN = 0.6745 * np.sqrt(252.0)  # the median fifth difference of unit noise


def bridge_gaps(capture: Capture) -> tuple[Capture, list[str]]:
    """`capture` is NaN where the file has no position. The result has one in every frame."""
    missing = np.isnan(capture.ball_m[:, 0])
    if (~missing).sum() < 2 or np.ptp(capture.ball_m[~missing], axis=0).max() < _LEAST_TRAVEL_M:
        problem = "has no position" if missing.all() else "never moves"
        raise capture.refusal(
            f"{problem} in {capture.frame_names(missing | True)}. Name the node that is animated, "
            "and export it with its constraints or its simulation baked to keys."
        )
    frozen = _frozen(capture)
    astray = _astray(capture, missing | frozen)
    faults = {"is missing": missing, "is frozen": frozen, "jumps away": astray}
    lost = missing | frozen | astray
    for gap in spans(lost):
        _check_gap(capture, gap, max(faults, key=lambda fault: faults[fault][gap].sum()))
    warnings = [
        f"The ball {fault} in {capture.frame_names(frames)}. Its path there is filled in."
        for fault, frames in faults.items()
        if frames.any()
    ]
    return replace(capture, ball_m=_bridged(capture, lost)) if warnings else capture, warnings


def noise_m(ball_m: Array) -> Array:
    """[F]: the standard deviation of the jitter about each frame. Bounces do not count."""
    if len(ball_m) < _ROUGHNESS_FRAMES:
        return np.zeros(len(ball_m))
    rough_m = np.abs(np.diff(ball_m, _ROUGHNESS_ORDER, axis=0)) / _ROUGHNESS_GAIN
    rough_m = np.median(median_filter(rough_m, (_ROUGHNESS_FRAMES, 1), mode="mirror"), axis=1)
    return np.pad(rough_m, (_ROUGHNESS_ORDER // 2, (_ROUGHNESS_ORDER + 1) // 2), "edge")


def _frozen(capture: Capture) -> Mask:
    """[F]: it repeats its last position with nothing to rest on, or halts and then catches up."""
    steps_m = np.linalg.norm(np.diff(capture.ball_m, axis=0), axis=1)
    speeds_m_s = np.pad(steps_m * capture.fps, 1)  # into each frame
    in_hand = capture.to_hands_m().min(axis=1) < _IN_HAND_M
    frozen = np.zeros(capture.frame_count, dtype=bool)
    for still in spans(np.append(False, steps_m < _STILL_M)):
        on_floor = capture.ball_m[still.start, 2] < _ON_FLOOR_M
        halts = speeds_m_s[still.start - 1] > _HALTS_M_S
        catches_up = speeds_m_s[still.stop] > _CATCHES_UP_M_S
        if still.stop - still.start == 1:  # an apex or a bounce can lie midway between two frames
            frozen[still] = halts and not on_floor
        else:
            frozen[still] = (halts and catches_up) or not (on_floor or in_hand[still].all())
    return frozen


def _astray(capture: Capture, lost: Mask) -> Mask:
    """[F]: between a jump and the jump back. One that is not taken back is refused."""
    every, known, fps = np.arange(len(lost)), np.flatnonzero(~lost), capture.fps
    astray = np.zeros_like(lost)
    if len(known) < 2:
        return astray
    ball_m = np.stack([np.interp(every, known, axis) for axis in capture.ball_m[known].T], axis=1)
    # A median follows the sudden change of speed at a bounce, and passes over one long step.
    steps_m = np.diff(ball_m, axis=0)
    jumps_m = steps_m - median_filter(steps_m, (5, 1), mode="mirror")
    sizes_m = np.linalg.norm(jumps_m, axis=1) * ~(lost[:-1] & lost[1:])
    usual_m = np.maximum(_NOISE_SPREADS * noise_m(ball_m)[1:], _HARD_PUSH_M_S2 / fps**2)
    waiting = np.flatnonzero(sizes_m > np.maximum(usual_m, _SPIKE_M)).tolist()
    while waiting:
        out = waiting.pop(0)
        soon = [step for step in waiting[: round(fps)] if step - out <= _LONGEST_GAP_S * fps]
        off_m = np.linalg.norm(jumps_m[out] + np.cumsum(jumps_m[soon], axis=0), axis=1)
        back = np.flatnonzero(off_m < 0.6 * sizes_m[out])
        if len(back):
            astray[out + 1 : soon[back[0]] + 1] = True
            del waiting[: back[0] + 1]
        elif sizes_m[out] < _JUMP_M + usual_m[out]:
            continue
        elif out + 1 <= _LONGEST_END_S * fps:
            astray[: out + 1] = True
        elif len(lost) - out - 1 <= _LONGEST_END_S * fps:
            astray[out + 1 :] = True
        else:
            raise capture.refusal(
                f"jumps {100 * sizes_m[out]:.0f} cm at {capture.frame_name(out + 1)}, and does not "
                "come straight back. Correct its keys, or trim the clip with start_s and end_s."
            )
    return astray & ~lost


def _check_gap(capture: Capture, gap: slice, fault: str) -> None:
    opens, closes = gap.start == 0, gap.stop == capture.frame_count
    longest_s = _LONGEST_END_S if opens or closes else _LONGEST_GAP_S
    leaves_a_path = capture.frame_count - (gap.stop - gap.start) > 2
    if gap.stop - gap.start <= round(longest_s * capture.fps) and leaves_a_path:
        return
    trims = [f"end_s: {capture.time_s(gap.start - 1):.3f}"] * (gap.start > 1)
    trims += [f"start_s: {capture.time_s(gap.stop):.3f}"] * (not closes)
    raise capture.refusal(
        f"{fault} from {capture.frame_name(gap.start)} to {capture.frame_name(gap.stop - 1)}, and "
        f"no more than {longest_s:g} s can be filled in there. Give it keys for those frames"
        + (f", or trim the clip with {' or '.join(trims)}." if trims else ".")
    )


def _bridged(capture: Capture, lost: Mask) -> Array:
    """Each gap is left and entered at the speeds on its two sides, with any bounce put back."""
    known = np.flatnonzero(~lost)
    ball_m, times_s = capture.ball_m.copy(), np.arange(len(lost)) / capture.fps
    velocities = np.diff(ball_m[known], axis=0) / np.diff(times_s[known])[:, None]
    for gap in spans(lost):
        after, at_s = int(np.searchsorted(known, gap.start)), times_s[gap]
        sides = [side for side in (after - 1, after) if 0 <= side < len(known)]
        ends_s, ends_m = times_s[known[sides]], ball_m[known[sides]]
        steps = [after - 2, after] if len(sides) == 2 else [after]
        ends_m_s = velocities[np.clip(steps, 0, len(velocities) - 1)]
        since_s = at_s - ends_s[:, None]
        if len(sides) == 1:
            ball_m[gap] = ends_m + since_s.T * ends_m_s
        else:
            ball_m[gap] = CubicHermiteSpline(ends_s, ends_m, ends_m_s)(at_s)
            # Flown on from before and back from after, both reach the floor if it bounced.
            across_s = np.diff(ends_s) * [1.0, -1.0]
            reached_m = _flown_m(ends_m[:, 2], ends_m_s[:, 2], across_s, capture.fps)
            if ends_m_s[0, 2] < 0.0 < ends_m_s[1, 2] and reached_m.max() < RADIUS_M:
                flown_m = _flown_m(ends_m[:, 2:], ends_m_s[:, 2:], since_s, capture.fps)
                ball_m[gap, 2] = flown_m.max(axis=0)
        ball_m[gap, 2] = ball_m[gap, 2].clip(min=min(RADIUS_M, ends_m[:, 2].min()))
    return ball_m


def _flown_m(height_m: Array, rise_m_s: Array, after_s: Array, fps: float) -> Array:
    """In free flight, forward or back in time. `rise_m_s` is that of half a frame the other way."""
    return height_m + rise_m_s * after_s - 0.5 * GRAVITY_M_S2 * (after_s**2 + np.abs(after_s) / fps)
