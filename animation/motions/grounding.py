"""Finds the floor under a motion, and when each body rests on it."""

import copy
from dataclasses import dataclass, replace

import numpy as np

from animation.characters.kinematics import Kinematics
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.motions.motion import Motion
from animation.motions.placing import moved, raised, turned
from animation.motions.ranges import clamped
from animation.motions.signals import Mask, envelope, fill_gaps, smooth, spans, trend

UP = np.array([0.0, 0.0, 1.0])
# Lengths and speeds are in statures of the character.
_STILL_PER_S = 0.22
_STILL_SHARE_OF_TRAVEL = 0.2
_NEAR_FLOOR = 0.06
_STEEPEST_FLOOR = 0.06
_LARGEST_SOLE_OFFSET_RAD = 0.35
_COURSE_S = 0.5
_FALLING_M_S2 = -3.0
_TOES = 0.25  # of the foot's length ahead of the ankle


@dataclass(frozen=True)
class Footing:
    """How each of B bodies stands to the ground in F frames."""

    body_pos: Array  # [F, B, 3]
    body_quat: Array  # [F, B, 4]
    clearance_m: Array  # [F, B]
    stillness: Array  # [F, B]: the speed of its slowest point, over what still counts as at rest
    travels: Mask  # [F]: whether the root keeps going one way
    overtaking: Mask  # [F, B]: gaining on a root that travels, as a foot in its swing does

    @classmethod
    def of(cls, kinematics: Kinematics, motion: Motion) -> "Footing":
        pose = kinematics.forward(motion.root_pos, motion.root_quat, motion.joint_pos)
        bent = _with_bent_toes(kinematics)
        velocities = np.gradient(bent.hull_points(*pose), axis=0) * motion.fps
        starts = np.searchsorted(kinematics.hull_body, np.arange(len(kinematics.names)))
        speeds = np.minimum.reduceat(np.linalg.norm(velocities, axis=-1), starts, axis=1)
        # Captured feet slip more the faster the performer goes.
        travel = np.linalg.norm(np.gradient(motion.root_pos[:, :2], axis=0), axis=1) * motion.fps
        rest_m_s = _STILL_PER_S * kinematics.stature_m + _STILL_SHARE_OF_TRAVEL * travel
        body_vel = np.gradient(pose[0][..., :2], axis=0) * motion.fps
        gaining = np.vecdot(body_vel - body_vel[:, :1], body_vel[:, :1]) > 0.0
        course = trend(body_vel[:, 0], np.ones(motion.frame_count), motion.fps, _COURSE_S)
        travels = np.linalg.norm(course, axis=1) > _STILL_PER_S * kinematics.stature_m
        stillness, overtaking = speeds / rest_m_s[:, None], gaining & travels[:, None]
        return cls(*pose, bent.clearance(*pose), stillness, travels, overtaking)

    def resting(self, below_m: float) -> Mask:
        """[F, B]: at rest, and no higher than `below_m`."""
        return (self.stillness < 1.0) & (self.clearance_m < below_m)


def lowest_points(kinematics: Kinematics, motion: Motion) -> tuple[Array, Array]:
    """The height [F, B] of each body's lowest point, and its velocity over the ground [F, B, 2]."""
    bent = _with_bent_toes(kinematics)
    points_m = bent.hull_points(*bent.forward(motion.root_pos, motion.root_quat, motion.joint_pos))
    heights_m = points_m[..., 2] - bent.hull_radii_m
    hulls = [np.flatnonzero(bent.hull_body == body) for body in range(len(bent.names))]
    lowest = np.stack([hull[heights_m[:, hull].argmin(axis=1)] for hull in hulls], axis=1)
    frames = np.arange(motion.frame_count)[:, None]
    velocities = np.gradient(points_m[..., :2], axis=0) * motion.fps
    return heights_m[frames, lowest], velocities[frames, lowest]


def _with_bent_toes(kinematics: Kinematics) -> Kinematics:
    """Feet that end at the ball, on which a performer rises. A rigid toe would dig in."""
    bent = copy.copy(kinematics)
    bent.hull_centres_m = kinematics.hull_centres_m.copy()
    for foot in kinematics.feet:
        own, ahead = kinematics.hull_body == foot, rest_axes(kinematics, foot)[0]
        toes_m = _TOES * np.maximum(kinematics.hull_centres_m[own] @ ahead, 0.0)
        bent.hull_centres_m[own] -= toes_m[:, None] * ahead
    return bent


def level(kinematics: Kinematics, motion: Motion) -> Motion:
    """The motion with its floor at z = 0. A capture's floor is often a degree or so off level."""
    footing = Footing.of(kinematics, motion)
    lowest = np.arange(motion.frame_count), footing.clearance_m.argmin(axis=1)
    heights_m, places_m = footing.clearance_m[lowest], footing.body_pos[lowest][:, :2]
    near_m = _NEAR_FLOOR * kinematics.stature_m
    still = footing.stillness[lowest] < 1.0
    if not still.any():
        return moved(motion, -np.quantile(heights_m, 0.1) * UP)
    heights_m, places_m = heights_m[still], places_m[still] - places_m[still].mean(axis=0)
    # Damped, so that footprints that are close together say nothing about the slope.
    damping = len(heights_m) * (0.1 * kinematics.stature_m) ** 2 * np.eye(2)
    slope = np.linalg.solve(places_m.T @ places_m + damping, places_m.T @ heights_m)
    flat = np.std(heights_m - places_m @ slope) < 0.25 * near_m
    if flat and np.linalg.norm(slope) < _STEEPEST_FLOOR:
        motion = turned(motion, quat.between(np.append(-slope, 1.0), UP))
        heights_m = Footing.of(kinematics, motion).clearance_m.min(axis=1)[still]
    on_floor = heights_m < np.quantile(heights_m, 0.1) + near_m
    return moved(motion, -np.median(heights_m[on_floor]) * UP)


def calibrate_soles(kinematics: Kinematics, motion: Motion) -> Motion:
    """Takes out the constant pitch and roll that marker placement gives a standing foot."""
    footing = Footing.of(kinematics, motion)
    resting = footing.resting(0.5 * _NEAR_FLOOR * kinematics.stature_m)
    local = kinematics.local_quat(motion.joint_pos)
    for foot in kinematics.feet:
        sole_up = rest_axes(kinematics, foot)[2]
        ups = quat.rotate(quat.inverse(footing.body_quat[:, foot]), UP)
        heights_m = footing.body_pos[:, foot, 2]
        # The sole is down while the ankle is at its lowest.
        down = np.zeros(motion.frame_count, dtype=bool)
        for stance in spans(resting[:, foot]):
            down[stance] = (
                heights_m[stance] < heights_m[stance].min() + 0.005 * kinematics.stature_m
            )
        down &= ups @ sole_up > np.cos(_LARGEST_SOLE_OFFSET_RAD)
        if down.any():
            offset = quat.between(sole_up, np.median(ups[down], axis=0))
            local[:, foot] = quat.multiply(local[:, foot], offset)
    ankles = np.isin(kinematics.dof_body, kinematics.feet)
    joint_pos = np.where(ankles, kinematics.joint_pos(local), motion.joint_pos)
    return replace(motion, joint_pos=clamped(kinematics, joint_pos))


def rest_axes(kinematics: Kinematics, body: int) -> Array:
    """The rest pose's front, left and up [3, 3], in the body's frame."""
    return quat.rotate(quat.inverse(kinematics.rest_pose()[1][body]), np.eye(3))


def settle(kinematics: Kinematics, motion: Motion) -> Motion:
    """Eases the root up or down so that whatever bears the weight is at the ground.

    The character's feet, arms and trunk are not the performer's size. Flight keeps its height.
    """
    footing, fps = Footing.of(kinematics, motion), motion.fps
    near_m, lowest_m = _NEAR_FLOOR * kinematics.stature_m, footing.clearance_m.min(axis=1)
    height_m = smooth(
        kinematics.centre_of_mass(footing.body_pos, footing.body_quat)[:, 2], fps, 4.0
    )
    falling = np.gradient(np.gradient(height_m)) * fps**2 < _FALLING_M_S2
    supported = footing.resting(near_m).any(axis=1) | (~falling & (lowest_m < near_m))
    gap_m = fill_gaps(-lowest_m, supported, fps)
    # Legs take up quick changes. Nothing does for a body that lies, or stands on its hands.
    slow_m, quick_m = smooth(gap_m, fps, 0.7), smooth(gap_m, fps, 3.0)
    legged = [foot for foot in kinematics.feet if len(kinematics.own_chain(foot)) > 1]
    off_feet = supported & ~np.isin(footing.clearance_m.argmin(axis=1), legged)
    lift_m = slow_m + envelope(off_feet * 1.0, fps, 0.3) * (quick_m - slow_m)
    others_m = np.delete(footing.clearance_m, kinematics.feet, axis=1).min(axis=1) + lift_m
    return raised(motion, lift_m + envelope(np.maximum(-others_m, 0.0), fps, 0.1))


def lift_clear(kinematics: Kinematics, motion: Motion) -> Motion:
    """Raises the root wherever a body is still more than a few millimetres under the ground."""
    pose = kinematics.forward(motion.root_pos, motion.root_quat, motion.joint_pos)
    depth_m = -kinematics.clearance(*pose).min(axis=1) - 0.002 * kinematics.stature_m
    return raised(motion, envelope(np.maximum(depth_m, 0.0), motion.fps, 0.1))
