"""Works out when a performer has the ball, where the file does not say."""

import numpy as np
from scipy.ndimage import maximum_filter1d

from animation.characters.mass import GRAVITY_M_S2
from animation.geometry.quaternions import Array
from animation.handling.tracking import RADIUS_M
from animation.motions.signals import Mask, smooth, spans
from animation.retarget.ball_capture import Capture

# From a hand to the ball's centre: where it touches, and where it does if the ball is pushed.
_TOUCHING_M, _PUSHING_M = 0.175, 0.215
_PUSHED_M_S2, _CUTOFF_HZ = 4.0, 10.0
_NEAR_FLOOR_M, _BOUNCE_S = RADIUS_M + 0.05, 0.035
_FLICKER_S = 0.035


def infer_contact(capture: Capture) -> Mask:
    """[F]: a hand is at the ball, or near it while it neither flies freely nor is on the floor."""
    nearest_m, fps = capture.to_hands_m().min(axis=1), capture.fps
    on_floor = maximum_filter1d(
        capture.ball_m[:, 2] < _NEAR_FLOOR_M, 2 * round(_BOUNCE_S * fps) + 1
    )
    is_pushed = np.linalg.norm(push_m_s2(capture, _CUTOFF_HZ), axis=1) > _PUSHED_M_S2
    contact = (nearest_m < _TOUCHING_M) | ((nearest_m < _PUSHING_M) & is_pushed & ~on_floor)
    for state in (False, True):
        for span in spans(contact == state):
            is_inner = span.start > 0 and span.stop < len(contact)
            if is_inner and span.stop - span.start < _FLICKER_S * fps:
                contact[span] = not state
    return contact


def push_m_s2(capture: Capture, cutoff_hz: float) -> Array:
    """[F, 3]: the ball's acceleration, less gravity's. It is 0 in free flight."""
    ball_m, fps = capture.ball_m, capture.fps
    bends_m = np.zeros_like(ball_m)
    # Arc by arc, or the floor's blow would be smeared into the hand's.
    for arc in capture.arcs():
        if arc.stop - arc.start > 2:
            bends_m[arc][1:-1] = np.diff(smooth(ball_m[arc], fps, cutoff_hz), 2, axis=0)
    bends_m[[0, -1]] = bends_m[[1, -2]]
    return bends_m * fps**2 + [0.0, 0.0, GRAVITY_M_S2]
