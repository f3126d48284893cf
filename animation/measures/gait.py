"""Steps, speed, cadence, bob and sway of a walk or a run that may turn, speed up and pause."""

import itertools
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d

from animation.characters.mass import GRAVITY_M_S2
from animation.geometry.quaternions import Array
from animation.measures.frequency import fitted_frequency

Flags = NDArray[np.bool_]

_DEBOUNCE_S = 0.1
_LONGEST_SCUFF_S = 0.2
_FEWEST_STRIDES = 3
# A beat is the time that a pendulum as long as the leg takes to swing across: about a second for
# a person. It sets the scale of the search for bob and sway, so that the stride need not.
_WINDOW_BEATS = 3.0
_SEARCHED_CYCLES_PER_BEAT = np.arange(0.35, 6.0, 0.025)
_PERSON_HIP_M = 0.9
_ON_THE_SPOT_M_S = 0.05


@dataclass(frozen=True)
class Gait:
    """Two totals, and averages over the time spent stepping, towards which no pause counts."""

    speed_m_s: float  # along the path, without the sway
    stride_s: float  # between touchdowns of one foot
    steps_per_min: float  # of all feet together
    bob_hz: float  # of the root's height; 0 if it has no bob
    sway_hz: float  # of the root, across the direction of travel; 0 if it has no sway
    steps: int  # touchdowns, of all feet together
    distance_m: float  # along the path, without the sway


def measure_gait(
    dt_s: float, root_pos: Array, foot_contacts: Flags, hip_height_m: float = _PERSON_HIP_M
) -> Gait | None:
    """The gait of one episode: root positions [T, 3] and contacts [T, feet], `dt_s` apart.

    Bob and sway each come from one coordinate of the root. The feet only tell them of pauses.
    None if it holds fewer than three whole strides, counting every foot's, or is not finite.
    """
    if dt_s <= 0.0 or foot_contacts.ndim != 2 or root_pos.shape != (len(foot_contacts), 3):
        raise ValueError(
            "a gait needs a positive time step, positions [T, 3] and contacts [T, feet], "
            f"not {dt_s}, {root_pos.shape} and {foot_contacts.shape}"
        )
    touchdowns = [_touchdowns(contact, dt_s) for contact in foot_contacts.astype(bool).T]
    feet, starts, ends = _strides(touchdowns).T
    if len(starts) < _FEWEST_STRIDES or not np.isfinite(root_pos).all():
        return None
    # In a run of strides, each touchdown's rounding to a frame cancels in the next stride.
    stride_frames = float(np.mean(ends - starts))
    stride_s = stride_frames * dt_s
    frames = np.arange(len(root_pos))
    stepping = ((frames >= starts[:, None]) & (frames < ends[:, None])).any(axis=0)

    beat_frames = np.pi * np.sqrt(hip_height_m / GRAVITY_M_S2) / dt_s
    inner, swaying = _inner(frames, stride_frames), _inner(frames, beat_frames)
    if stepping[inner].sum() < max(stride_frames, 8) or len(swaying) < max(beat_frames, 8):
        return None
    ground_m = np.asarray(root_pos[:, :2] @ [1, 1j], dtype=np.complex128)
    speed_m_s, _ = _speed_and_sway(ground_m, inner, stride_frames, dt_s)
    _, sway_m = _speed_and_sway(ground_m, swaying, beat_frames, dt_s)
    # The strides that the record's ends cut short are no pauses.
    moving = stepping.copy()
    for cut in (moving[: starts.min()], moving[ends.max() :]):
        cut[:] = len(cut) <= stride_frames + 1
    ends_m = np.abs(ground_m[[0, -1]] - ground_m[inner[[0, -1]]]).sum()
    return Gait(
        speed_m_s=float(speed_m_s[stepping[inner]].mean()),
        stride_s=stride_s,
        steps_per_min=60.0 * len(set(feet)) / stride_s,
        bob_hz=_cycles_per_frame(root_pos[:, 2], moving, beat_frames) / dt_s,
        sway_hz=_cycles_per_frame(sway_m, moving[swaying], beat_frames) / dt_s,
        steps=sum(map(len, touchdowns)),
        distance_m=float(np.trapezoid(speed_m_s, dx=dt_s) + ends_m),
    )


def _inner(frames: NDArray[np.intp], span_frames: float) -> NDArray[np.intp]:
    """Those that have half of the span on either side."""
    margin = int(np.ceil(span_frames / 2))
    return frames[margin:-margin]


def _strides(touchdowns: list[NDArray[np.intp]]) -> NDArray[np.intp]:
    """Rows of foot, first frame and last frame [N, 3], without pauses and stumbles."""
    strides = np.array(
        [
            (foot, *span)
            for foot, frames in enumerate(touchdowns)
            for span in itertools.pairwise(frames)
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
    span_frames: float,
    dt_s: float,
) -> tuple[Array, Array]:
    """At `frames` [N] of the path x + iy [T]: speed along and offset from its mean over a span."""
    around = frames[:, None] + span_frames * np.linspace(-0.5, 0.5, 17)
    nearby_m = np.interp(around, np.arange(len(ground_m)), ground_m)
    velocity_m_s = (nearby_m[:, -1] - nearby_m[:, 0]) / (span_frames * dt_s)
    offset_m = ground_m[frames] - np.trapezoid(nearby_m, dx=1 / 16)

    # A chord is shorter than its arc: by 6% in a turn of 1.2 rad a stride.
    turn_rad = np.gradient(np.unwrap(np.angle(velocity_m_s))) * span_frames
    speed_m_s = np.abs(velocity_m_s) / np.sinc(np.clip(turn_rad, -2.0, 2.0) / (2 * np.pi))

    # On the spot there is no direction of travel, so take the line of widest movement.
    across_rad = np.where(
        speed_m_s > _ON_THE_SPOT_M_S,
        np.angle(1j * velocity_m_s),
        np.angle(np.sum(offset_m**2)) / 2,
    )
    return speed_m_s, (offset_m * np.exp(-1j * across_rad)).real


def _cycles_per_frame(signal_m: Array, stepping: Flags, beat_frames: float) -> float:
    """The main frequency of `signal_m` [T]."""
    # Short windows, since a change of pace or a pause breaks the phase of a long one.
    length = min(len(signal_m), round(_WINDOW_BEATS * beat_frames))
    hop = max(length // 6, 1)
    if length < len(signal_m) / 2:
        # Steering shifts the root off its mean path by several times the sway.
        for _ in range(2):
            signal_m = signal_m - gaussian_filter1d(signal_m, 0.35 * beat_frames, mode="nearest")
    busy = sliding_window_view(stepping, length)[::hop].mean(axis=1)
    windows = sliding_window_view(signal_m, length)[::hop][busy >= 0.85 * busy.max()]
    candidates = _SEARCHED_CYCLES_PER_BEAT / beat_frames
    return fitted_frequency(windows, candidates[candidates < 0.48])
