"""Speed, cadence, bob and sway of a walk or a run that may turn, speed up and pause."""

import itertools
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d

from animation.geometry.quaternions import Array
from animation.measures.frequency import fitted_frequency

Flags = NDArray[np.bool_]

_DEBOUNCE_S = 0.1
_LONGEST_SCUFF_S = 0.2
_FEWEST_STRIDES = 3
_WINDOW_STRIDES = 3.0
_SEARCHED_CYCLES_PER_STRIDE = np.arange(0.45, 4.5, 0.025)
_ON_THE_SPOT_M_S = 0.05


@dataclass(frozen=True)
class Gait:
    """Averages over the time spent stepping: pauses count towards none of them."""

    speed_m_s: float  # along the path, without the sway
    stride_s: float  # between touchdowns of one foot
    steps_per_min: float  # of all feet together
    bob_hz: float  # of the root's height; 0 if it has no bob
    sway_hz: float  # of the root, across the direction of travel; 0 if it has no sway


def measure_gait(dt_s: float, root_pos: Array, foot_contacts: Flags) -> Gait | None:
    """The gait of one episode: root positions [T, 3] and contacts [T, feet], `dt_s` apart.

    None if it holds fewer than three whole strides, counting every foot's, or is not finite.
    """
    if dt_s <= 0.0 or foot_contacts.ndim != 2 or root_pos.shape != (len(foot_contacts), 3):
        raise ValueError(
            "a gait needs a positive time step, positions [T, 3] and contacts [T, feet], "
            f"not {dt_s}, {root_pos.shape} and {foot_contacts.shape}"
        )
    feet, starts, ends = _strides(foot_contacts.astype(bool), dt_s).T
    if len(starts) < _FEWEST_STRIDES or not np.isfinite(root_pos).all():
        return None
    # In a run of strides, each touchdown's rounding to a frame cancels in the next stride.
    stride_frames = float(np.mean(ends - starts))
    stride_s = stride_frames * dt_s
    frames = np.arange(len(root_pos))
    stepping = ((frames >= starts[:, None]) & (frames < ends[:, None])).any(axis=0)

    margin = int(np.ceil(stride_frames / 2))
    inner = frames[margin:-margin]
    if stepping[inner].sum() < max(stride_frames, 8):
        return None
    ground_m = np.asarray(root_pos[:, :2] @ [1, 1j], dtype=np.complex128)
    speed_m_s, sway_m = _speed_and_sway(ground_m, inner, stride_frames, stride_s)
    return Gait(
        speed_m_s=float(speed_m_s[stepping[inner]].mean()),
        stride_s=stride_s,
        steps_per_min=60.0 * len(set(feet)) / stride_s,
        bob_hz=_cycles_per_frame(root_pos[:, 2], stepping, stride_frames) / dt_s,
        sway_hz=_cycles_per_frame(sway_m, stepping[inner], stride_frames) / dt_s,
    )


def _strides(foot_contacts: Flags, dt_s: float) -> NDArray[np.intp]:
    """Rows of foot, first frame and last frame [N, 3], without pauses and stumbles."""
    strides = np.array(
        [
            (foot, *span)
            for foot, contact in enumerate(foot_contacts.T)
            for span in itertools.pairwise(_touchdowns(contact, dt_s))
        ],
        dtype=np.intp,
    ).reshape(-1, 3)
    if not len(strides):
        return strides
    lengths = strides[:, 2] - strides[:, 1]
    usual = np.median(lengths)
    return strides[(lengths > 0.6 * usual) & (lengths < 1.6 * usual)]


def _touchdowns(contact: Flags, dt_s: float) -> NDArray[np.intp]:
    """The frames at which one foot's stances begin."""
    downs, ups = np.flatnonzero(np.diff(contact, prepend=False, append=False)).reshape(-1, 2).T
    if not len(downs):
        return downs
    swings = downs[1:] - ups[:-1] >= round(_DEBOUNCE_S / dt_s)
    downs, ups = downs[np.append(True, swings)], ups[np.append(swings, True)]
    # A walker's scuff can last as long as a sprinter's stance, so judge by this foot's others.
    shortest = min(_LONGEST_SCUFF_S / dt_s, 0.35 * np.percentile(ups - downs, 75))
    cut_short = ups == len(contact)
    return downs[(downs > 0) & ((ups - downs >= shortest) | cut_short)]


def _speed_and_sway(
    ground_m: NDArray[np.complex128],
    frames: NDArray[np.intp],
    stride_frames: float,
    stride_s: float,
) -> tuple[Array, Array]:
    """At `frames` [N] of the path x + iy [T]: speed along and offset from its one-stride mean."""
    around = frames[:, None] + stride_frames * np.linspace(-0.5, 0.5, 17)
    nearby_m = np.interp(around, np.arange(len(ground_m)), ground_m)
    velocity_m_s = (nearby_m[:, -1] - nearby_m[:, 0]) / stride_s
    offset_m = ground_m[frames] - np.trapezoid(nearby_m, dx=1 / 16)

    # A chord is shorter than its arc: by 6% in a turn of 1.2 rad a stride.
    turn_rad = np.gradient(np.unwrap(np.angle(velocity_m_s))) * stride_frames
    speed_m_s = np.abs(velocity_m_s) / np.sinc(np.clip(turn_rad, -2.0, 2.0) / (2 * np.pi))

    # On the spot there is no direction of travel, so take the line of widest movement.
    across_rad = np.where(
        speed_m_s > _ON_THE_SPOT_M_S,
        np.angle(1j * velocity_m_s),
        np.angle(np.sum(offset_m**2)) / 2,
    )
    return speed_m_s, (offset_m * np.exp(-1j * across_rad)).real


def _cycles_per_frame(signal_m: Array, stepping: Flags, stride_frames: float) -> float:
    """The main frequency of `signal_m` [T]. The stride only bounds the search, and widely."""
    # Short windows, since a change of pace or a pause breaks the phase of a long one.
    length = min(len(signal_m), round(_WINDOW_STRIDES * stride_frames))
    hop = max(length // 6, 1)
    if length < len(signal_m) / 2:
        # Steering shifts the root off its mean path by several times the sway.
        for _ in range(2):
            signal_m = signal_m - gaussian_filter1d(signal_m, 0.35 * stride_frames, mode="nearest")
    busy = sliding_window_view(stepping, length)[::hop].mean(axis=1)
    windows = sliding_window_view(signal_m, length)[::hop][busy >= 0.85 * busy.max()]
    candidates = _SEARCHED_CYCLES_PER_STRIDE / stride_frames
    return fitted_frequency(windows, candidates[candidates < 0.48])
