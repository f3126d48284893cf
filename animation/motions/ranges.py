"""Keeps joint coordinates inside their ranges, and free of jumps."""

from dataclasses import replace

import numpy as np

from animation.characters.kinematics import Kinematics
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.motions.motion import Motion
from animation.motions.signals import envelope, smooth

MAX_JOINT_SPEED_RAD_S = 25.0
_CUTOFF_HZ = 10.0


def clamped(kinematics: Kinematics, joint_pos: Array) -> Array:
    return np.clip(joint_pos, *kinematics.dof_range_rad.T)


def fit_ranges(kinematics: Kinematics, motion: Motion) -> Motion:
    """The nearest motion that the joints can make."""
    joint_pos = motion.joint_pos.copy()
    for body in range(len(kinematics.names)):
        if len(dofs := kinematics.dofs_of(body)) == 3:
            joint_pos[:, dofs] = _fit_ball(joint_pos[:, dofs], kinematics.dof_range_rad[dofs])
    joint_pos = _slowed(clamped(kinematics, joint_pos), motion.fps)
    # A limit that is met at speed leaves a kink, which is rounded off where it happens.
    changed = envelope((np.abs(joint_pos - motion.joint_pos) > 1e-3).astype(float), motion.fps, 0.1)
    joint_pos += changed * (smooth(joint_pos, motion.fps, _CUTOFF_HZ) - joint_pos)
    return replace(motion, joint_pos=clamped(kinematics, joint_pos))


def _fit_ball(rotvec: Array, range_rad: Array) -> Array:
    """The rotation vectors [F, 3] in range that are nearest as rotations, not as numbers."""
    outside = ((rotvec < range_rad[:, 0]) | (rotvec > range_rad[:, 1])).any(axis=1)
    if not outside.any():
        return rotvec
    wanted = quat.from_rotvec(rotvec[outside])
    # Near half a turn the same rotation can be reached the other way round.
    other_way = rotvec[outside] - 2.0 * np.pi * quat.unit(rotvec[outside])
    tries = np.clip(np.stack([rotvec[outside], other_way]), *range_rad.T)
    for _ in range(12):
        miss = quat.to_rotvec(quat.multiply(wanted, quat.inverse(quat.from_rotvec(tries))))
        # A change of coordinates turns the body about an axis half way along its rotation.
        step = quat.rotate(quat.from_rotvec(-0.5 * tries), miss)
        tries = np.clip(tries + step, *range_rad.T)
    misses_rad = np.linalg.norm(miss, axis=-1)
    fitted = rotvec.copy()
    fitted[outside] = np.where((misses_rad[1] < misses_rad[0] - 0.05)[:, None], *tries[::-1])
    return fitted


def _slowed(joint_pos: Array, fps: float) -> Array:
    """Spreads steps that are too fast for a joint over the frames on both sides."""
    limit_rad = MAX_JOINT_SPEED_RAD_S / fps
    if np.abs(np.diff(joint_pos, axis=0)).max() <= limit_rad:
        return joint_pos
    # The mean of the highest curve below and the lowest curve above that keep to the limit.
    ramp = limit_rad * np.arange(len(joint_pos))[:, None]

    def below(values: Array) -> Array:
        rising = np.minimum.accumulate(values - ramp) + ramp
        return np.minimum.accumulate((rising + ramp)[::-1])[::-1] - ramp

    return 0.5 * (below(joint_pos) - below(-joint_pos))
