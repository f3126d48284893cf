"""Gives a clip's throw another height, as when it was captured under a low ceiling."""

from dataclasses import replace

import numpy as np

from animation.characters.mass import GRAVITY_M_S2
from animation.errors import InputError
from animation.geometry.quaternions import Array
from animation.handling.events import Touch
from animation.motions.motion import Motion

_LEAP_M_S = 1.0
_OVER_SHOULDER_M = 0.4  # above this, an arm that is under the ball can hardly lift it
_LEAST_LEVEL_M_S = 1.2  # a steeper lob would meet a rim from below


def lobbed(motion: Motion, throw: Touch, shoulders_m: Array, apex_m: float) -> tuple[Touch, Array]:
    """The touch, which may end sooner, and the ball's path [F, 3]. `shoulders_m` is [F], up."""
    assert motion.ball is not None
    path_m, last = motion.ball.position_m.copy(), throw.last
    if motion.loops or last > motion.frame_count - 4 or throw.grip == "over":
        raise InputError(f"'{motion.name}' does not end with a throw. Leave out apex_m.")
    level_m_s = (path_m[last + 3, :2] - path_m[last, :2]) * motion.fps / 3.0
    if throw.grip == "under":
        leap_m_s = np.gradient(shoulders_m)[throw.frames] * motion.fps
        if leap_m_s[1:].max() > _LEAP_M_S:  # the legs then do their share
            last = throw.first + 1 + int(leap_m_s[1:].argmax())
        path_m[last, 2] = min(path_m[last, 2], shoulders_m[last] + _OVER_SHOULDER_M)
    if np.linalg.norm(level_m_s) < _LEAST_LEVEL_M_S:
        ahead_m = (path_m - motion.root_pos)[last, :2]
        level_m_s = ahead_m * _LEAST_LEVEL_M_S / np.linalg.norm(ahead_m)
    if apex_m <= path_m[last, 2]:
        raise InputError(
            f"'{motion.name}' lets go of the ball at {path_m[last, 2]:.2f} m. Raise apex_m."
        )
    rising_m_s = np.sqrt(2.0 * GRAVITY_M_S2 * (apex_m - path_m[last, 2]))
    flown_s = np.arange(motion.frame_count - last) / motion.fps
    path_m[last:] = path_m[last] + np.outer(flown_s, [*level_m_s, rising_m_s])
    path_m[last:, 2] -= 0.5 * GRAVITY_M_S2 * flown_s**2
    return replace(throw, last=last), path_m
