"""Step timing, and where the feet go, for C walks at once.

Points on the ground are complex numbers, x + iy, so that turning one is a multiplication.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import betainc

from animation.characters.mass import GRAVITY_M_S2
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.rig.biped import SIDES, Biped
from animation.rig.gait import PHASES, Gait, ramp

Ground = NDArray[np.complex128]

UP = np.array([0.0, 0.0, 1.0])
STRIDE_GROWTH = 0.55  # people lengthen their stride as this power of their speed
SLOWEST_STRIDE_S = 1.15  # quick steps give a simulated character more chances to catch itself
QUICKEST_STRIDE_S = 0.7
LONGEST_STRIDE_LEGS = 1.75
MOST_TURN_PER_STRIDE_RAD = 1.6  # a hip has to twist through a third of this
SOLE_GAP_M = 0.06  # between the feet as they pass
TURN_WIDENING_M_RAD = 0.05  # of the step, for each radian that a stride turns
SWING_EASE = 2.2  # above 2, a foot lands and leaves with no speed and no acceleration
MOST_VIGOUR = 1.15
ON_EDGE_RAD = np.radians(3.0)  # a sole that is pitched this far bears on its heel or toe alone


@dataclass(frozen=True)
class Pace:
    """How each of C walks moves along its path, an arc from the origin that starts along +X."""

    speed_m_s: Array  # [C]
    turn_rad_s: Array  # [C]
    stride_s: Array  # [C]
    step_width_m: Array  # [C]
    vigour: Array  # [C], stride length over the source's: how much of its movement to keep
    stepping: Array  # [C], 0 for standing still and otherwise 1

    @property
    def lean(self) -> Array:
        """Sideways acceleration, to the left, over gravity: [C]."""
        return self.speed_m_s * self.turn_rad_s / GRAVITY_M_S2

    @property
    def lean_rotvec(self) -> Array:
        """The roll that lines a body up with the ground's push: [C, 3]."""
        return np.outer(-np.arctan(self.lean), [1.0, 0.0, 0.0])

    def scaled(self, curves: Array) -> Array:
        """Curves [N, K] with their swing about the mean fitted to each stride: [C, N, K]."""
        mean = curves.mean(axis=0)
        return mean + np.multiply.outer(self.vigour, curves - mean)

    def path(self, strides: Array) -> tuple[Ground, Array]:
        """Position and heading in radians, each [C, ...], after `strides` [...]."""
        heading_rad = np.multiply.outer(self.turn_rad_s * self.stride_s, strides)
        distance_m = np.multiply.outer(self.speed_m_s * self.stride_s, strides)
        chord_m = distance_m * np.sinc(heading_rad / (2.0 * np.pi))
        return (chord_m * np.exp(0.5j * heading_rad)).astype(np.complex128), heading_rad


@dataclass(frozen=True)
class Footsteps:
    """Both feet in the world, before they are lifted for the swing."""

    ankle_pos: Array  # [C, N, 2, 3], with the sole's lowest edge on the ground
    foot_quat: Array  # [C, N, 2, 4]
    # [C, N]: the centre of pressure, if the weight moves forwards as late or as early as it can.
    late_pressure_m: Ground
    early_pressure_m: Ground


def choose_pace(gait: Gait, biped: Biped, speed_m_s: Array, turn_rad_s: Array) -> Pace:
    """The timing and width of steps for speeds [C] and turn rates [C]."""
    turning_rad_s = np.abs(turn_rad_s)
    width_m = max(gait.step_width_m, biped.sole_width_m + SOLE_GAP_M * biped.length_scale)
    # The outer foot has the furthest to go, so it sets the pace.
    outwards_m = width_m / 2 + biped.leg_m * speed_m_s * turning_rad_s / GRAVITY_M_S2
    outer_m_s = np.maximum(speed_m_s + turning_rad_s * outwards_m, 1e-6)
    stride_s = np.minimum.reduce(
        [
            gait.stride_s * (outer_m_s / gait.speed_m_s) ** (STRIDE_GROWTH - 1.0),
            max(LONGEST_STRIDE_LEGS * biped.leg_m, gait.stride_m) / outer_m_s,
            MOST_TURN_PER_STRIDE_RAD / np.maximum(turning_rad_s, 1e-6),
        ]
    ).clip(
        min(QUICKEST_STRIDE_S * biped.time_scale, gait.stride_s),
        max(SLOWEST_STRIDE_S * biped.time_scale, gait.stride_s),
    )
    widening_m = TURN_WIDENING_M_RAD * biped.length_scale * turning_rad_s * stride_s
    vigour = np.minimum(speed_m_s * stride_s / gait.stride_m, MOST_VIGOUR)
    stepping = (speed_m_s + turning_rad_s > 1e-6).astype(np.float64)
    return Pace(speed_m_s, turn_rad_s, stride_s, width_m + widening_m, vigour, stepping)


def plan_footsteps(gait: Gait, biped: Biped, pace: Pace) -> Footsteps:
    """Each footprint is a pose of the path, moved sideways, and is constant in the stance."""
    mid_stance = PHASES[:, None] - gait.since_strike + gait.stance_share / 2
    swung = betainc(SWING_EASE, SWING_EASE, gait.swing_progress)
    on_path_m, heading_rad = pace.path(mid_stance + gait.ahead_strides + swung)
    # Stepping outside the path is what leans the body into a turn.
    hip_height_m = biped.kinematics.standing_root_height_m
    left_m = np.outer(pace.step_width_m / 2, SIDES) - (hip_height_m * pace.lean)[:, None]
    footprint_m = on_path_m + 1j * left_m[:, None] * np.exp(1j * heading_rad)
    yaw_rad = heading_rad + SIDES * gait.toe_out_rad

    pitch_rad = _foot_pitch_rad(gait, pace)
    ankle_pos = quat.rotate(quat.from_yaw(yaw_rad), biped.ankle_from_footprint_m(pitch_rad))
    pitch_quat = quat.from_rotvec(pitch_rad[..., None] * np.array([0.0, 1.0, 0.0]))

    on_edge = np.clip(pitch_rad / ON_EDGE_RAD, -1.0, 1.0)
    free_to_roll = (1.0 - np.abs(on_edge)) * pace.vigour.clip(max=1.0)[:, None, None]
    to_toe_m = biped.sole_half_length_m * np.exp(1j * yaw_rad)

    def pressure_m(handover_share: float, on_toe_progress: float) -> Ground:
        rolled = on_edge + free_to_roll * (
            2.0 * ramp(gait.stance_progress, 0.0, on_toe_progress) - 1.0
        )
        load = 0.5 + np.multiply.outer(pace.stepping, gait.load_share(handover_share) - 0.5)
        return (load * (footprint_m + rolled * to_toe_m)).sum(axis=-1)

    return Footsteps(
        ankle_pos=ankle_pos + to_space(footprint_m),
        foot_quat=quat.multiply(quat.from_yaw(yaw_rad), pitch_quat),
        late_pressure_m=pressure_m(handover_share=0.9, on_toe_progress=0.8),
        early_pressure_m=pressure_m(handover_share=0.4, on_toe_progress=0.5),
    )


def to_space(ground_m: Ground) -> Array:
    """[...] to [..., 3], with z = 0."""
    return np.stack([ground_m.real, ground_m.imag, np.zeros(ground_m.shape)], axis=-1)


def to_ground(points_m: Array) -> Ground:
    """[..., 3] to [...]."""
    return points_m[..., 0] + 1j * points_m[..., 1]


def _foot_pitch_rad(gait: Gait, pace: Pace) -> Array:
    """The source's pitch [C, N, 2], less of it on short steps, and none in mid-stance."""
    vigour = pace.vigour[:, None, None]
    # On short steps the heel waits for the other foot: a slow body cannot balance on one toe.
    heel_rise = 0.75 - 0.33 * vigour.clip(max=1.0)
    progress = gait.stance_progress
    flat = ramp(progress, 0.12, 0.27) - ramp(progress, heel_rise, heel_rise + 0.2)
    return vigour * (1.0 - flat) * gait.foot_pitch_rad
