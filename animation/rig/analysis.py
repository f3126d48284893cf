"""Reads the gait out of a looping walk, and the style out of a looping run."""

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d

from animation.errors import InputError
from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from animation.motions.motion import Motion
from animation.rig.biped import SIDES, Biped
from animation.rig.gait import SAMPLES, Gait, RunStyle

OVERSAMPLING = 8
FINE_SAMPLES = OVERSAMPLING * SAMPLES
SLOWEST_WALK_M_S = 0.2
FASTEST_WALK_M_S = 2.1  # where people break into a run
SHORTEST_STEP_LEGS = 0.15
MOST_LIMP = 0.2  # of a stride, by which a step may be early or late
# A foot is timed as it passes the body's own speed, which is the clearest moment in noisy data.
# It has left the ground this much of a stride earlier, and lands this much later.
SPEED_UP_STRIDES = 0.028
FLAT_FOOT_PROGRESS = 0.35  # of the stance: the toe is down and the heel not yet up
LEAST_DOUBLE_SUPPORT = 0.08
MOST_DOUBLE_SUPPORT = 0.14
WIDEST_STEP_LEGS = 0.28  # the outer leg cannot reach a wider one in a fast turn
MOST_TOE_OUT_RAD = np.radians(10.0)
PAWING_STRIDES = 0.07  # a runner's foot is furthest ahead this long before it lands

_WAY_OUT = "The control rig needs a looping walk; imitate any other clip as it is."


def analyse(cycle: Motion, biped: Biped) -> Gait:
    """The gait of `cycle`, which may start at any phase, head any way and follow a curve."""
    if not cycle.loops:
        raise InputError(f"The motion '{cycle.name}' does not loop. {_WAY_OUT}")
    if cycle.speed_m_s < SLOWEST_WALK_M_S * biped.time_scale:
        raise InputError(
            f"The motion '{cycle.name}' does not travel: {cycle.speed_m_s:.2f} m/s. {_WAY_OUT}"
        )
    if cycle.speed_m_s > FASTEST_WALK_M_S * biped.time_scale:
        raise InputError(
            f"The motion '{cycle.name}' is a run: {cycle.speed_m_s:.1f} m/s. {_WAY_OUT}"
        )
    strides = _count_strides(cycle, biped)
    pelvis_quat, joint_pos, ankle_pos, foot_quat = _mean_stride(cycle, biped, strides)
    across = quat.rotate(foot_quat, np.array([0.0, 1.0, 0.0]))
    yaw_rad = np.arctan2(-across[..., 0], across[..., 1])
    along = quat.rotate(quat.multiply(quat.from_yaw(-yaw_rad), foot_quat), np.eye(3)[0])
    pitch_rad = np.unwrap(np.arctan2(-along[..., 2], along[..., 0]), axis=0)
    footprint_m = ankle_pos - quat.rotate(
        quat.from_yaw(yaw_rad), biped.ankle_from_footprint_m(pitch_rad)
    )
    strike_phase, stance_share = _find_steps(cycle.name, footprint_m[..., 0])

    flat = _index(strike_phase + FLAT_FOOT_PROGRESS * stance_share), np.arange(2)
    stride_m = cycle.speed_m_s * cycle.seconds / strides
    ahead_strides = footprint_m[flat][:, 0] / stride_m - (0.5 - FLAT_FOOT_PROGRESS) * stance_share
    frames = _index(strike_phase[0] + np.arange(SAMPLES) / SAMPLES)
    return Gait(
        name=cycle.name,
        speed_m_s=cycle.speed_m_s,
        stride_s=cycle.seconds / strides,
        step_width_m=min(float(footprint_m[flat][:, 1] @ SIDES), WIDEST_STEP_LEGS * biped.leg_m),
        strike_phase=(strike_phase - strike_phase[0]) % 1.0,
        stance_share=stance_share,
        ahead_strides=ahead_strides - ahead_strides.mean(),
        toe_out_rad=np.clip(SIDES * yaw_rad[flat], 0.0, MOST_TOE_OUT_RAD),
        foot_pitch_rad=_smoothed(pitch_rad - pitch_rad[flat])[frames],
        knee_bend_rad=_smoothed(biped.knee_bend_rad(joint_pos))[frames],
        pelvis_rotvec=_smoothed(quat.to_rotvec(pelvis_quat))[frames],
        joint_pos=_smoothed(joint_pos)[frames],
    )


def analyse_run(cycle: Motion, biped: Biped) -> RunStyle:
    """The style of a loop that runs, from any phase and along any curve."""
    strides = _count_strides(cycle, biped)
    pelvis_quat, joint_pos, ankle_pos, _ = _mean_stride(cycle, biped, strides)
    strike_phase = _smoothed(ankle_pos[:, 0, 0]).argmax() / FINE_SAMPLES + PAWING_STRIDES
    frames = _index(strike_phase + np.arange(SAMPLES) / SAMPLES)
    return RunStyle(
        name=cycle.name,
        speed_m_s=cycle.speed_m_s,
        stride_s=cycle.seconds / strides,
        pelvis_rotvec=_smoothed(quat.to_rotvec(pelvis_quat))[frames],
        joint_pos=_smoothed(joint_pos)[frames],
    )


def _count_strides(cycle: Motion, biped: Biped) -> int:
    """How many times the left foot takes a clear lead over the right."""
    _, _, ankle_pos, _ = _seen_from_path(cycle, biped, FINE_SAMPLES)
    lead_m = ankle_pos[..., 0] @ SIDES
    left_leads = lead_m[np.abs(lead_m) > SHORTEST_STEP_LEGS * biped.leg_m] > 0.0
    strides = np.count_nonzero(left_leads & ~np.roll(left_leads, 1))
    if not strides:
        raise InputError(f"The motion '{cycle.name}' has no alternating steps. {_WAY_OUT}")
    return int(strides)


def _mean_stride(cycle: Motion, biped: Biped, strides: int) -> tuple[Array, Array, Array, Array]:
    """What `_seen_from_path` gives, averaged over the loop's strides."""
    pelvis_quat, joint_pos, ankle_pos, foot_quat = (
        part.reshape(strides, FINE_SAMPLES, *part.shape[1:])
        for part in _seen_from_path(cycle, biped, strides * FINE_SAMPLES)
    )
    pelvis_quat, foot_quat = (
        quat.from_rotvec(quat.to_rotvec(part).mean(axis=0)) for part in (pelvis_quat, foot_quat)
    )
    return pelvis_quat, joint_pos.mean(axis=0), ankle_pos.mean(axis=0), foot_quat


def _seen_from_path(cycle: Motion, biped: Biped, count: int) -> tuple[Array, Array, Array, Array]:
    """Pelvis rotations [T, 4], joints [T, D], ankles [T, 2, 3] and feet [T, 2, 4].

    The path is the even arc that the cycle follows; each frame is in the axes of its own point.
    """
    phases = np.arange(count) / count
    root_pos, root_quat, joint_pos = cycle.sample(phases * cycle.seconds)
    turn_rad, chord_m = cycle.cycle_turn_rad, cycle.root_pos[-1] - cycle.root_pos[0]
    share = phases * np.sinc(turn_rad * phases / (2 * np.pi)) / np.sinc(turn_rad / (2 * np.pi))
    path_m = share[:, None] * quat.rotate(quat.from_yaw(turn_rad * (phases - 1.0) / 2), chord_m)
    unturn = quat.from_yaw(-np.arctan2(chord_m[1], chord_m[0]) - turn_rad * (phases - 0.5))
    root_pos = quat.rotate(unturn, root_pos - path_m - cycle.root_pos[0] * [1.0, 1.0, 0.0])
    root_quat = quat.multiply(unturn, root_quat)
    if np.abs(quat.yaw(root_quat)).mean() > np.pi / 4:
        raise InputError(f"The motion '{cycle.name}' does not travel forwards. {_WAY_OUT}")
    body_pos, body_quat = biped.kinematics.forward(root_pos, root_quat, joint_pos)
    return root_quat, joint_pos, body_pos[:, biped.feet], body_quat[:, biped.feet]


def _find_steps(name: str, ahead_m: Array) -> tuple[Array, Array]:
    """Each foot's strike phase and stance share [2], from how far it is ahead [T, 2]."""
    ahead_m = _smoothed(ahead_m)
    strike = ahead_m.argmax(axis=0) / FINE_SAMPLES + SPEED_UP_STRIDES
    toe_off = ahead_m.argmin(axis=0) / FINE_SAMPLES - SPEED_UP_STRIDES
    to_other = (strike[::-1] - strike) % 1.0
    if abs(to_other[0] - 0.5) > MOST_LIMP:
        raise InputError(f"The motion '{name}' has no evenly alternating steps. {_WAY_OUT}")
    both_down = (toe_off - strike) % 1.0 - to_other
    return strike, to_other + both_down.clip(LEAST_DOUBLE_SUPPORT, MOST_DOUBLE_SUPPORT)


def _index(phase: Array) -> NDArray[np.intp]:
    return np.round(phase * FINE_SAMPLES).astype(int) % FINE_SAMPLES


def _smoothed(curves: Array) -> Array:
    """Curves [T, ...] without the detail that SAMPLES frames cannot hold."""
    return gaussian_filter1d(curves, 0.4 * OVERSAMPLING, axis=0, mode="wrap")
