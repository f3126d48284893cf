"""The path of the centre of mass of a body that bounces from foot to foot, for C loops at once.

The ground pushes only in a contact, and only along the line from the foot to the centre of mass.
"""

import numpy as np

from animation.characters.mass import GRAVITY_M_S2
from animation.geometry.quaternions import Array
from animation.rig.footsteps import Ground, Pace


def second_difference(frames: int) -> Array:
    """Of a curve that repeats: [N, N]."""
    eye = np.eye(frames)
    return np.roll(eye, 1, axis=0) - 2.0 * eye + np.roll(eye, -1, axis=0)


def bounce_m(pace: Pace, pushes: Array, frames: list[int], heights_m: Array) -> Array:
    """Heights [C, N] that pass through `heights_m` [C, K] at `frames`.

    The ground's upward force is whichever mix of the K shapes `pushes` [N, K] does that.
    """
    count = len(pushes)
    system = np.block(
        [[second_difference(count), -pushes], [np.eye(count)[frames], np.zeros((len(frames),) * 2)]]
    )
    fall_m = np.outer(-GRAVITY_M_S2 * (pace.stride_s / count) ** 2, np.ones(count))
    return np.linalg.solve(system, np.hstack([fall_m, heights_m]).T).T[:, :count]


def travel_m(pace: Pace, height_m: Array, pressure_m: Ground) -> Ground:
    """The path [C, N] that repeats with each stride, over centres of pressure [C, N]."""
    count = height_m.shape[1]
    difference = second_difference(count)
    push_m = height_m @ difference + GRAVITY_M_S2 * (pace.stride_s[:, None] / count) ** 2
    toppling = push_m / height_m
    stride_m, stride_rad = pace.path(np.ones(()))
    turn = np.exp(1j * stride_rad)
    system = (difference - toppling[..., None] * np.eye(count)).astype(np.complex128)
    known_m = -toppling * pressure_m
    # The frames beyond either end are those of the strides before and after.
    system[:, 0, -1], system[:, -1, 0] = 1.0 / turn, turn
    known_m[:, 0] += stride_m / turn
    known_m[:, -1] -= stride_m
    return np.linalg.solve(system, known_m[..., None])[..., 0].astype(np.complex128)
