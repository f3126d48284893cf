"""Gives a clip that plays on the spot its travel back, from how its feet move over the floor."""

import numpy as np
from scipy.integrate import cumulative_trapezoid

from animation.characters.kinematics import Kinematics
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.motions.grounding import lowest_points, rest_axes
from animation.motions.motion import Motion
from animation.motions.placing import moved
from animation.motions.signals import trend

# Lengths and speeds are in statures of the character.
_NEAR_FLOOR = 0.04
_BESIDE_LOWEST = 0.15  # of that: how far above the lowest body another still touches
_SLOWEST_TRAVEL_PER_S = 0.06
_SHORTEST_TRAVEL, _STRIDE = 0.2, 0.5
_CARRIED_SHARE = 0.65
_SLIP_PER_S = 0.1
_WINDOW_S = 1.5
_STEADY_FOR_S = 0.4
_ROUNDS = 3
_UPRIGHT = 0.8


def recover_travel(
    kinematics: Kinematics, motion: Motion, in_place: bool | None
) -> tuple[Motion, bool]:
    """The motion over a floor that stays put, and whether the floor had been moving under it."""
    if in_place is False:
        return motion, False
    heights_m, velocities = lowest_points(kinematics, motion)
    if (quat.rotate(motion.root_quat, rest_axes(kinematics, 0)[2])[:, 2] > _UPRIGHT).all():
        # Long arms may swing through the floor, but an upright figure does not walk on them.
        arms = [body for hand in kinematics.hands for body in kinematics.own_chain(hand)]
        heights_m[:, arms] += kinematics.height_m
    lowest_m, near_m = heights_m.min(axis=1, keepdims=True), _NEAR_FLOOR * kinematics.stature_m
    # Feet of another shape than the source's do not keep to one level as they roll.
    aloft_m = np.maximum(lowest_m - np.quantile(lowest_m, 0.2), 0.0)
    above_m = (heights_m - lowest_m) / _BESIDE_LOWEST
    touching = 1.0 / (1.0 + (above_m**6 + aloft_m**6) / near_m**6)
    floor_vel = _floor_velocity(
        velocities, touching, motion.fps, _SLIP_PER_S * kinematics.stature_m
    )
    if in_place is None and not _is_treadmill(kinematics, motion, velocities, touching, floor_vel):
        return motion, False
    floor_m = cumulative_trapezoid(floor_vel, dx=1.0 / motion.fps, axis=0, initial=0)
    return moved(motion, np.pad(-floor_m, ((0, 0), (0, 1)))), True


def _floor_velocity(velocities: Array, touching: Array, fps: float, slip_m_s: float) -> Array:
    """[F, 2]: what most of the points [F, B, 2] that are `touching` [F, B] agree on."""
    frames, half = np.arange(len(velocities)), round(0.5 * _WINDOW_S * fps)
    # A foot that skims forward is outvoted, since it is quicker and so is there for less time.
    centres = np.unique(np.append(frames[::half], frames[-1]).clip(half, max(frames[-half:][0], 0)))
    windows = [slice(max(centre - half, 0), centre + half + 1) for centre in centres]
    medians = np.array([_median(velocities[window], touching[window]) for window in windows])
    floor_vel = np.stack([np.interp(frames, centres, axis) for axis in medians.T], axis=1)
    for _ in range(_ROUNDS):
        # A keyframed foot eases in and out, so any speed up to three times the floor's counts.
        spread_m_s = slip_m_s + 1.5 * np.linalg.norm(floor_vel, axis=1, keepdims=True)
        misfit = np.linalg.norm(velocities - 1.6 * floor_vel[:, None], axis=-1) / spread_m_s
        votes = touching / (1.0 + misfit**12) + 1e-9
        mean = np.einsum("fb,fbx->fx", votes, velocities) / votes.sum(axis=1, keepdims=True)
        floor_vel = trend(mean, np.minimum(votes.sum(axis=1), 1.0), fps, _STEADY_FOR_S)
    return floor_vel


def _median(velocities: Array, weights: Array) -> Array:
    points, weights = velocities.reshape(-1, 2), weights.ravel() + 1e-12
    return np.quantile(points, 0.5, axis=0, weights=weights, method="inverted_cdf")


def _is_treadmill(
    kinematics: Kinematics, motion: Motion, velocities: Array, touching: Array, floor_vel: Array
) -> bool:
    """Whether the floor moves briskly and far, and takes along nearly all that touches it.

    The feet of a lunge or a recoil slide too, but not all one way from start to end.
    """
    mean_vel = floor_vel.mean(axis=0)
    floor_m_s = float(np.linalg.norm(mean_vel))
    least_m_s = kinematics.stature_m * max(_SLOWEST_TRAVEL_PER_S, _SHORTEST_TRAVEL / motion.seconds)
    if floor_m_s < max(least_m_s, 2.0 * motion.speed_m_s):
        return False
    along = np.vecdot(velocities, floor_vel[:, None])
    if floor_m_s * motion.seconds < _STRIDE * kinematics.stature_m:
        # So short a way has to be plainly walked: on feet that each lift, and do not slide back.
        own = touching[:, kinematics.feet]
        steps = own.min(axis=0).max() < 0.5 and own.sum() > _CARRIED_SHARE * touching.sum()
        if not steps or np.average(along, weights=touching) < _CARRIED_SHARE * floor_m_s**2:
            return False
    carried = along > 0.1 * np.vecdot(floor_vel, floor_vel)[:, None]
    feet = [foot for foot in kinematics.feet if touching[:, foot].max() > 0.5]
    shares = [np.average(carried[:, foot], weights=touching[:, foot]) for foot in feet]
    return np.average(carried, weights=touching) > _CARRIED_SHARE and min(shares, default=1) > 0.5
