"""Where the pelvis must be for the ground's push to come from under the feet."""

import numpy as np

from animation.characters.kinematics import Kinematics
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.rig.footsteps import GRAVITY_M_S2, Ground, Pace, to_ground
from animation.rig.gait import PHASES, SAMPLES

# The feet stay behind when the pelvis moves, so only this share of the mass goes with it.
CARRIED_SHARE = 0.86


def balancing_shift_m(
    kinematics: Kinematics, pace: Pace, body_pos: Array, body_quat: Array, pressure_m: Ground
) -> Ground:
    """The move of the pelvis [C, N] that takes the zero-moment point to `pressure_m` [C, N].

    The moment left over by all bodies [C, N, B, ...] is cancelled as if by an inverted pendulum,
    whose periodic motion has one solution for each harmonic of the stride.
    """
    shares = kinematics.masses_kg / kinematics.masses_kg.sum()
    centres_m = body_pos + quat.rotate(body_quat, kinematics.mass_centres_m)
    ground_m, height_m = to_ground(centres_m), centres_m[..., 2]
    stride_m, stride_rad = pace.path(np.ones((1, 1)))
    turn = np.exp(1j * stride_rad)
    before_m, after_m = (ground_m[:, -1:] - stride_m) / turn, ground_m[:, :1] * turn + stride_m
    step_s = pace.stride_s[:, None, None] / SAMPLES
    sideways_g = np.diff(ground_m, 2, 1, before_m, after_m) / step_s**2 / GRAVITY_M_S2
    upwards_g = (
        np.diff(height_m, 2, 1, height_m[:, -1:], height_m[:, :1]) / step_s**2 / GRAVITY_M_S2
    )
    arm_m = ground_m - pressure_m[..., None]
    moment_m = (arm_m * (1.0 + upwards_g) - height_m * sideways_g) @ shares

    # Only when seen from the turning path does the moment repeat with each stride.
    heading = np.exp(1j * pace.path(PHASES)[1])
    harmonics_rad = 2.0 * np.pi * np.fft.fftfreq(SAMPLES) + stride_rad[..., 0] / SAMPLES
    rate_squared = (2.0 - 2.0 * np.cos(harmonics_rad)) / step_s[..., 0] ** 2
    pendulum_m = (height_m @ shares).mean(axis=1, keepdims=True)
    response = CARRIED_SHARE + pendulum_m / GRAVITY_M_S2 * rate_squared
    return -heading * np.fft.ifft(np.fft.fft(moment_m / heading) / response)
