"""A walk's or a run's style, apart from its speed and its path."""

from dataclasses import dataclass

import numpy as np

from animation.geometry.quaternions import Array

SAMPLES = 32
PHASES = np.arange(SAMPLES) / SAMPLES  # 0 is the left heel's strike


@dataclass(frozen=True)
class Gait:
    """Curves hold N = SAMPLES values, one for each of PHASES. Pairs are left, right."""

    name: str
    speed_m_s: float
    stride_s: float
    step_width_m: float
    strike_phase: Array  # [2]
    stance_share: Array  # [2], of the stride
    ahead_strides: Array  # [2], how far each footprint is ahead of the path at mid-stance
    toe_out_rad: Array  # [2]
    foot_pitch_rad: Array  # [N, 2], positive with the heel above the toe
    knee_bend_rad: Array  # [N, 2]
    pelvis_rotvec: Array  # [N, 3], from the path's heading
    joint_pos: Array  # [N, D]; the rig replaces the legs' coordinates

    @property
    def stride_m(self) -> float:
        return self.speed_m_s * self.stride_s

    @property
    def since_strike(self) -> Array:
        """Strides since each heel last struck: [N, 2]."""
        return (PHASES[:, None] - self.strike_phase) % 1.0

    @property
    def stance_progress(self) -> Array:
        """0 at heel strike, 1 at toe-off, more in the swing: [N, 2]."""
        return self.since_strike / self.stance_share

    @property
    def swing_progress(self) -> Array:
        """0 through the stance, rising to 1 at the next heel strike: [N, 2]."""
        return np.maximum(self.since_strike - self.stance_share, 0.0) / (1.0 - self.stance_share)

    def load_share(self, handover_share: float) -> Array:
        """The weight on each foot [N, 2], if it moves over in that share of double support."""
        to_other_strike = (self.strike_phase[::-1] - self.strike_phase) % 1.0
        handover = handover_share * (self.stance_share - to_other_strike)
        taken = ramp(self.since_strike, 0.0, handover[::-1])
        return taken - ramp(self.since_strike, to_other_strike, to_other_strike + handover)


@dataclass(frozen=True)
class RunStyle:
    """What a run keeps of its source, as in `Gait`. The legs are the rig's own."""

    name: str
    speed_m_s: float
    stride_s: float
    pelvis_rotvec: Array  # [N, 3]
    joint_pos: Array  # [N, D]


def ramp(value: Array, start: Array | float, end: Array | float) -> Array:
    """Eases from 0 at `start` to 1 at `end`, and is level outside them."""
    share = np.clip((value - start) / (end - start), 0.0, 1.0)
    return share * share * (3.0 - 2.0 * share)
