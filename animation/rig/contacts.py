"""One leg's part in a stride with flight: a contact with the ground, then a swing."""

from dataclasses import dataclass

import numpy as np
from scipy.interpolate import CubicSpline

from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.rig.biped import SIDES, Biped
from animation.rig.footsteps import Ground, to_space
from animation.rig.gait import ramp

# A foot that had stopped before it landed would need a knee that bends backwards.
LANDING_RATE_SHARE = 0.65
LEAVING_RATE_SHARE = 0.7
LEAST_LIFT_M = 0.1  # of a sole in mid-swing
ARCHING_SHARE = 0.3  # of the swing, at either end, in which it may be lower
LEAST_APART_M = 0.15  # sideways, between the ankles
EASING_M = 0.015  # within about this of either limit, a foot begins to give way
_HIP, _KNEE, _ANKLE_PITCH = slice(3), 3, 5  # among a leg's seven coordinates
_X, _Y, _Z = np.eye(3)


@dataclass(frozen=True)
class Step:
    """`stance` and `swing` are as in run.yaml."""

    strike: int  # the first frame on the ground
    toe_off: int  # the last
    stance: dict[str, float]
    swing: dict[str, list[float]]

    def progress(self, frames: int) -> Array:
        """0 up to the strike and 1 from toe-off: [N]."""
        return ((np.arange(frames) - self.strike) / (self.toe_off - self.strike)).clip(0.0, 1.0)

    def arch(self, frames: int) -> Array:
        """0 on the ground, and 1 through the middle of the swing: [N]."""
        swung = (np.arange(frames) - self.toe_off) % frames / (self.strike + frames - self.toe_off)
        return np.sin(np.pi * (np.minimum(swung, 1.0 - swung) / ARCHING_SHARE).clip(0.0, 1.0) / 2)

    def pitch_rad(self, frames: int, toe_off_rad: Array) -> Array:
        """The sole against the ground [C, N], positive on the toe, given its last value [C]."""
        progress, rise_from = self.progress(frames), self.stance["heel_rise_from"]
        landing = (1.0 - progress / self.stance["flat_from"]).clip(min=0.0) ** 1.5
        leaving = ((progress - rise_from) / (1.0 - rise_from)).clip(min=0.0) ** 1.8
        strike_rad = np.radians(self.stance["strike_pitch_deg"])
        return strike_rad * landing + np.outer(toe_off_rad, leaving)

    def pressure(self, frames: int) -> Array:
        """Where the sole bears the weight [N], from -1 at the heel to 1 at the toe."""
        on_toe = self.stance["heel_rise_from"] + 0.15
        return 2.0 * ramp(self.progress(frames), -0.15, on_toe) - 1.0


def plant(
    biped: Biped, footprint_m: Ground, yaw_rad: Array, pitch_rad: Array
) -> tuple[Array, Array]:
    """Ankles [C, N, 2, 3] and feet [C, N, 2, 4] that roll [C, N, 2] on footprints [C, 2]."""
    heading = quat.from_yaw(yaw_rad)[:, None]
    ankle_pos = quat.rotate(heading, biped.ankle_from_footprint_m(pitch_rad))
    pitch_quat = quat.from_rotvec(pitch_rad[..., None] * _Y)
    return ankle_pos + to_space(footprint_m)[:, None], quat.multiply(heading, pitch_quat)


def swing(biped: Biped, side: int, step: Step, joint_pos: Array) -> None:
    """Writes into `joint_pos` [C, N, D] the leg's way from its toe-off to its next strike."""
    count, dofs = joint_pos.shape[1], np.reshape(biped.leg_dofs, (2, -1))[side]
    leg = joint_pos[..., dofs]
    start, end = leg[:, step.toe_off], leg[:, step.strike]
    shares = np.array([0.0, *step.swing["percent"], 100.0]) / 100.0
    keys = start + shares[:, None, None] * (end - start)  # [K, C, 7]
    hip, knee, ankle, spread = (
        np.radians(step.swing[part])[:, None] for part in ("hip", "knee", "ankle", "spread")
    )
    # The leg swings in a plane that banks with it. A twist would throw the folded foot sideways.
    bank_rad = _bank_rad(start) + shares[1:-1, None] * (_bank_rad(end) - _bank_rad(start))
    bank = quat.from_rotvec((bank_rad + SIDES[side] * spread)[..., None] * _X)
    keys[1:-1, :, _HIP] = quat.to_rotvec(quat.multiply(bank, quat.from_rotvec(hip[..., None] * _Y)))
    keys[1:-1, :, _ANKLE_PITCH] = ankle
    keys[1:-1, :, _KNEE] = biped.knee_pos(side, knee)
    rates = (
        (1, LEAVING_RATE_SHARE * (start - leg[:, step.toe_off - 1])),
        (1, LANDING_RATE_SHARE * (leg[:, step.strike + 1] - end)),
    )
    length = step.strike + count - step.toe_off
    aloft = np.arange(1, length)
    curves = CubicSpline(shares * length, keys, bc_type=rates)(aloft)
    joint_pos[:, (step.toe_off + aloft[:, None]) % count, dofs] = curves.swapaxes(0, 1)


def give_way(biped: Biped, arch: Array, banked: Array, body_pos: Array, body_quat: Array) -> Array:
    """Ankles [C, N, 2, 3] that clear the ground and each other, as far as `arch` [N, 2] says.

    `banked` [C, N, 4] heads along the path and leans into its turn.
    """
    scale = biped.length_scale

    def eased(short_m: Array) -> Array:
        return EASING_M * scale * np.logaddexp(0.0, short_m / (EASING_M * scale))

    ankle_pos, left = body_pos[:, :, biped.feet], quat.rotate(banked, _Y)[:, :, None]
    clearance_m = biped.kinematics.clearance(body_pos, body_quat)[..., biped.feet]
    lift_m = np.sqrt(arch) * eased(LEAST_LIFT_M * scale * arch - clearance_m)
    apart_m = np.vecdot(ankle_pos, left) @ SIDES
    least_m = max(LEAST_APART_M * scale, 1.4 * biped.sole_width_m)
    outwards_m = SIDES * arch**2 * eased(least_m - apart_m)[..., None]
    return ankle_pos + lift_m[..., None] * _Z + outwards_m[..., None] * left


def _bank_rad(leg: Array) -> Array:
    """How far legs [C, 7] hang to the left of their pelvis: [C]."""
    thigh = quat.rotate(quat.from_rotvec(leg[:, _HIP]), -_Z)
    return np.arctan2(thigh[:, 1], -thigh[:, 2])
