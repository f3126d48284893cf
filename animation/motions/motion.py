"""A motion of one character, and a table of such motions."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array


@dataclass(frozen=True)
class BallTrack:
    """A ball in each frame of a motion, in the motion's own axes."""

    position_m: Array  # [F, 3], of its centre
    touching: Array  # [F, 2]: 1 where the left, and the right, hand is on it; else 0

    def at(self, frames: slice | NDArray[np.int_]) -> "BallTrack":
        return BallTrack(self.position_m[frames], self.touching[frames])

    def moved(self, shift_m: Array) -> "BallTrack":
        """`shift_m` is [3] or [F, 3]."""
        return BallTrack(self.position_m + shift_m, self.touching)


@dataclass(frozen=True)
class Motion:
    """F evenly spaced poses above the ground plane z = 0.

    A loop includes its closing frame: the last pose is the first, moved and turned over the
    ground by one cycle.
    """

    name: str
    fps: float
    root_pos: Array  # [F, 3]
    root_quat: Array  # [F, 4]
    joint_pos: Array  # [F, D], radians; see Kinematics
    loops: bool
    ball: BallTrack | None = None

    @property
    def frame_count(self) -> int:
        return len(self.root_pos)

    @property
    def seconds(self) -> float:
        return (self.frame_count - 1) / self.fps

    @property
    def speed_m_s(self) -> float:
        """Ground covered from the first frame to the last, over the time between them."""
        return float(np.linalg.norm(self.root_pos[-1, :2] - self.root_pos[0, :2])) / self.seconds

    @property
    def cycle_turn_rad(self) -> float:
        """How far one cycle turns the character, in [-pi, pi]. Zero unless the motion loops."""
        turn = quat.multiply(self.root_quat[-1], quat.inverse(self.root_quat[0]))
        return float(quat.yaw(turn)) if self.loops else 0.0

    def sample(self, times_s: Array) -> tuple[Array, Array, Array]:
        """Root positions [T, 3], root rotations [T, 4] and joint coordinates [T, D].

        Outside its own time a loop carries on over the ground; any other motion holds its pose.
        """
        cycles = np.floor(times_s / self.seconds) if self.loops else np.zeros_like(times_s)
        frames = np.clip((times_s - cycles * self.seconds) * self.fps, 0, self.frame_count - 1)
        before = np.minimum(frames.astype(int), self.frame_count - 2)
        fraction = frames - before

        def blend(values: Array) -> Array:
            return values[before] + fraction[:, None] * (values[before + 1] - values[before])

        root_pos = blend(self.root_pos)
        root_quat = quat.slerp(self.root_quat[before], self.root_quat[before + 1], fraction)
        # As complex numbers, a cycle maps the ground point p to turn * p + shift.
        turn_rad = self.cycle_turn_rad
        start, end = self.root_pos[[0, -1], :2] @ np.array([1, 1j])
        shift = end - np.exp(1j * turn_rad) * start
        turns = np.exp(1j * turn_rad * cycles)
        shifts = (turns - 1) / np.expm1(1j * turn_rad) if abs(turn_rad) > 1e-9 else cycles
        ground = turns * (root_pos[:, :2] @ np.array([1, 1j])) + shifts * shift
        root_pos[:, 0], root_pos[:, 1] = ground.real, ground.imag
        root_quat = quat.multiply(quat.from_yaw(turn_rad * cycles), root_quat)
        return root_pos, root_quat, blend(self.joint_pos)


@dataclass(frozen=True)
class Axis:
    """One way in which a table's motions differ: `count` even steps from `low` to `high`."""

    name: str
    low: float
    high: float
    count: int

    @property
    def values(self) -> Array:
        return np.linspace(self.low, self.high, self.count)


@dataclass(frozen=True)
class MotionTable:
    """Motions on a grid, the last axis varying fastest. Neighbours blend at equal phase.

    The control rig's axes are speed and turn rate. A set of clips has one axis, and a single
    clip none. After the grid may come moves, such as a jump, which blend with nothing.
    """

    axes: tuple[Axis, ...]
    motions: tuple[Motion, ...]

    @property
    def grid_size(self) -> int:
        return math.prod(axis.count for axis in self.axes)

    @property
    def moves(self) -> tuple[Motion, ...]:
        return self.motions[self.grid_size :]
