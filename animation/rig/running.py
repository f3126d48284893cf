"""Plans runs in a style, at a given speed and turn rates."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from animation.characters.symmetry import find_symmetry
from animation.geometry.quaternions import Array
from animation.motions.motion import Motion
from animation.rig.biped import SIDES, Biped
from animation.rig.contacts import Step
from animation.rig.corrections import spread_arms
from animation.rig.curves import read_keys, step_later, upper_body
from animation.rig.footsteps import Pace
from animation.rig.gait import SAMPLES, RunStyle
from animation.rig.stride import Stride

KEYS_FILE = Path(__file__).with_name("run.yaml")
STRIDE_GROWTH = 0.83  # runners speed up mostly by lengthening their stride, as this power
STRIDE_RANGE_S = 0.62, 0.78
VIGOUR_RANGE = 0.6, 1.2
PELVIS_LEAN_SHARE = 0.5  # the back does the rest
TURN_WIDENING_M = 0.08  # of the step, at a sideways acceleration of 1 g


def own_style(biped: Biped) -> RunStyle:
    keys = read_keys(KEYS_FILE)
    speed_m_s, stride_s = (keys[key] * biped.time_scale for key in ("speed_m_s", "stride_s"))
    return RunStyle("run", speed_m_s, stride_s, *upper_body(biped, keys))


def on_own_pelvis(style: RunStyle, biped: Biped) -> RunStyle:
    """A clip's style on the pelvis that the rig's legs are made for, and alike on both sides."""
    pelvis_rotvec = own_style(biped).pelvis_rotvec
    joint_pos = style.joint_pos + biped.bend_back(style.pelvis_rotvec - pelvis_rotvec)
    if symmetry := find_symmetry(biped.kinematics):
        joint_pos = (joint_pos + step_later(joint_pos)[:, symmetry.dofs] * symmetry.dof_signs) / 2
    return replace(style, pelvis_rotvec=pelvis_rotvec, joint_pos=joint_pos)


def own_stride(biped: Biped) -> Stride:
    style = own_style(biped)
    return plan_run(style, biped, style.speed_m_s, np.zeros(1))


def own_run(biped: Biped) -> Motion:
    return own_stride(biped).solve()[0]


def plan_run(style: RunStyle, biped: Biped, speed_m_s: float, turn_rad_s: Array) -> Stride:
    """One loop for each of the turn rates [C]."""
    keys = read_keys(KEYS_FILE)
    contact_s, swing_share = (
        float(np.interp(speed_m_s / biped.time_scale, keys["speeds_m_s"], keys[key]))
        for key in ("contact_s", "swing_share")
    )
    stride_s = np.clip(
        style.stride_s * (speed_m_s / style.speed_m_s) ** (STRIDE_GROWTH - 1.0),
        *np.multiply(STRIDE_RANGE_S, biped.time_scale),
    )
    half = SAMPLES // 2
    contact = min(round(SAMPLES * contact_s * biped.time_scale / stride_s), half - 3)
    swing = keys["swing"] | {
        part: [swing_share * degrees for degrees in keys["swing"][part]] for part in ("hip", "knee")
    }
    left, right = (Step(at, at + contact, keys["stance"], swing) for at in (0, half))

    each = np.ones_like(turn_rad_s)
    vigour = np.clip(speed_m_s * stride_s / (style.speed_m_s * style.stride_s), *VIGOUR_RANGE)
    width_m = max(keys["step_width_m"] * biped.length_scale, 1.3 * biped.sole_width_m)
    pace = Pace(speed_m_s * each, turn_rad_s, stride_s * each, width_m * each, vigour * each, each)
    on_path_m, heading_rad = pace.path((np.array([0, half]) + contact / 2) / SAMPLES)
    width_m += TURN_WIDENING_M * biped.length_scale * np.abs(pace.lean)
    # Stepping outside the path is what leans the body into a turn.
    outwards_m = biped.kinematics.standing_root_height_m * np.sin(np.arctan(pace.lean))
    left_m = np.outer(width_m / 2, SIDES) - outwards_m[:, None]

    joint_pos = pace.scaled(style.joint_pos)
    joint_pos += biped.bend_back((1.0 - PELVIS_LEAN_SHARE) * pace.lean_rotvec)[:, None]
    joint_pos = joint_pos.clip(*biped.kinematics.dof_range_rad.T)
    joint_pos[..., biped.leg_dofs] = 0.0
    return Stride(
        name=style.name,
        biped=biped,
        pace=pace,
        steps=(left, right),
        footprint_m=on_path_m + 1j * left_m * np.exp(1j * heading_rad),
        foot_yaw_rad=heading_rad + SIDES * np.radians(keys["toe_out_deg"]),
        pelvis_rotvec=pace.scaled(style.pelvis_rotvec)
        + PELVIS_LEAN_SHARE * pace.lean_rotvec[:, None],
        upper_body=spread_arms(biped, joint_pos),
    )
