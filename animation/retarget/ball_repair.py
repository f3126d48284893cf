"""Makes a clip's ball one that can be followed, or says in which frame it cannot be."""

from dataclasses import replace

import numpy as np

from animation.geometry import quaternions as quat
from animation.handling.tracking import RADIUS_M
from animation.motions.signals import envelope, smooth, spans
from animation.retarget.ball_capture import Capture
from animation.retarget.ball_contact import push_m_s2
from animation.retarget.ball_gaps import bridge_gaps, noise_m

_FAIR_NOISE_M, _MOST_NOISE_M = 0.004, 0.05
_FAIR_JOLT_M_S2 = 6.0  # at a low frame rate, a path that is true looks rough
_CUTOFF_HZ, _FADE_S = 6.0, 0.15
# Heights of the ball's centre. A skeleton tells the floor's to no better than about 5 cm.
_SUNK_M, _BURIED_M = 0.04, -0.3
# From a point of the palm, under the skin, to the ball's centre.
_INSIDE_M, _SEATED_M = 0.06, RADIUS_M + 0.02
_LEANING_M, _LEAN_HZ = 0.06, 3.0


def repair_ball(capture: Capture) -> tuple[Capture, list[str]]:
    """With a warning for each kind of repair. A sound ball comes back as it is."""
    warnings: list[str] = []
    for step in (bridge_gaps, _steadied, _out_of_the_hands, _checked_for_depth):
        capture, found = step(capture)
        warnings += found
    return capture, warnings


def _steadied(capture: Capture) -> tuple[Capture, list[str]]:
    """Each arc is smoothed alone, so that a bounce stays sharp."""
    spread_m, fps = noise_m(capture.ball_m), capture.fps
    noisy = spread_m > max(_FAIR_NOISE_M, _FAIR_JOLT_M_S2 / fps**2)
    if not noisy.any():
        return capture, []
    if spread_m.max() > _MOST_NOISE_M:
        raise capture.refusal(
            f"jitters by {100 * spread_m.max():.0f} cm about "
            f"{capture.frame_name(int(spread_m.argmax()))}, which hides its path. Clean up the "
            "capture, or trim the clip with start_s and end_s."
        )
    smooth_m = capture.ball_m.copy()
    for arc in capture.arcs():
        smooth_m[arc] = smooth(capture.ball_m[arc], fps, _CUTOFF_HZ)
    share = envelope(noisy.astype(float), fps, 2.0 * _FADE_S)[:, None]
    warning = (
        f"The ball jitters by {1000 * np.median(spread_m[noisy]):.0f} mm in "
        f"{capture.frame_names(noisy)}, and is smoothed."
    )
    return replace(capture, ball_m=capture.ball_m + share * (smooth_m - capture.ball_m)), [warning]


def _out_of_the_hands(capture: Capture) -> tuple[Capture, list[str]]:
    """A ball that is parented to a hand often has its centre there."""
    ball_m, fps = capture.ball_m, capture.fps
    depths_m = np.linalg.norm(ball_m[:, None, None] - capture.palms_m, axis=-1).min(axis=2)
    nearest_m = depths_m.min(axis=1)
    inside = nearest_m < _INSIDE_M
    if not inside.any():
        return capture, []
    # A hand can only push, so the ball is on the side of it that it is pushed to.
    pushed = quat.unit(smooth(push_m_s2(capture, _LEAN_HZ), fps, _LEAN_HZ))
    every = np.arange(len(ball_m))
    wrist_m, _, knuckles_m = capture.palms_m[every, depths_m.argmin(axis=1)].swapaxes(0, 1)
    from_palm_m, along = ball_m - knuckles_m, quat.unit(knuckles_m - wrist_m)
    shift_m = np.zeros_like(ball_m)
    for touch in spans(inside):
        outward = from_palm_m[touch] + _LEANING_M * pushed[touch]
        outward -= along[touch] * np.sum(outward * along[touch], axis=1, keepdims=True)
        outward = quat.unit(smooth(outward, fps, _LEAN_HZ))
        shift_m[touch] = _SEATED_M * outward - from_palm_m[touch]
    # It is back on its own path by the next bounce, or soon.
    pinned = inside | (envelope(inside * 1.0, fps, 2.0 * _FADE_S) < 1e-6)
    pinned[capture.bounces()] = True
    known = np.flatnonzero(pinned)
    shift_m = np.stack([np.interp(every, known, axis) for axis in shift_m[known].T], axis=1)
    hands = " and the ".join(np.array(["left", "right"])[(depths_m < _INSIDE_M).any(axis=0)])
    warning = (
        f"The ball's centre is inside the {hands} hand in {capture.frame_names(inside)}, so it is "
        "moved out onto the palm."
    )
    return replace(capture, ball_m=ball_m + shift_m), [warning]


def _checked_for_depth(capture: Capture) -> tuple[Capture, list[str]]:
    """Any ball is put on the floor later, once the character stands on it."""
    heights_m = capture.ball_m[:, 2]
    depth_cm, deepest = 100 * (RADIUS_M - heights_m.min()), int(heights_m.argmin())
    if heights_m.min() < _BURIED_M:
        raise capture.refusal(
            f"is {depth_cm:.0f} cm under the floor at {capture.frame_name(deepest)}. Correct its "
            "keys, or trim the clip with start_s and end_s."
        )
    if heights_m.min() > _SUNK_M:
        return capture, []
    return capture, [
        f"The ball sinks up to {depth_cm:.0f} cm into the floor in "
        f"{capture.frame_names(heights_m <= _SUNK_M)}, and is lifted onto it. Check that the "
        "origin of its node is its centre."
    ]
