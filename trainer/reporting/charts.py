"""Charts as numbers for the page's SVG: in per cent of the plot, from its top left."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from animation.geometry.quaternions import Array
from trainer.reporting.places import ClipProfile
from trainer.reporting.trial import Trial
from trainer.runs.curves import Curve

Ticks = list[tuple[float, str]]
Spans = list[tuple[float, float]]  # left and width
_MOST_POINTS, _MOST_DOTS = 150, 30
_FOOTFALL_S = 6.0
_PLAN_ASPECT = 2.5  # as `.flights` has in the style sheet


@dataclass(frozen=True)
class Chart:
    title: str
    headline: str
    x_ticks: Ticks
    y_ticks: Ticks
    points: list[tuple[float, float]] = field(default_factory=list)
    bars: list[tuple[float, float, float]] = field(default_factory=list)  # left, width and top
    target: float | None = None  # a level line
    mark: float | None = None  # an upright line
    top_ticks: Ticks = field(default_factory=list)

    @property
    def has_dots(self) -> bool:
        return len(self.points) <= _MOST_DOTS


@dataclass(frozen=True)
class Footfalls:
    ticks: Ticks
    feet: list[tuple[str, Spans, Spans]]  # the name, the simulated stances and the reference's
    agreement: float  # the share of the time in which the two are both down or both up


@dataclass(frozen=True)
class Plan:
    """The ground from above, to one scale. X runs to the right, and Y upwards."""

    corner_m: Array  # [2], at the top left
    size_m: Array  # [2], with Y's negative
    x_ticks: Ticks
    y_ticks: Ticks

    def line(self, track_m: Array) -> str:
        return " ".join(
            f"{x:.2f},{y:.2f}" for x, y in 100 * (track_m - self.corner_m) / self.size_m
        )


def plan_of(tracks_m: list[Array]) -> Plan:
    """One that takes in all the tracks, each [points, 2]."""
    points = np.concatenate(tracks_m)
    low, high = points.min(axis=0), points.max(axis=0)
    width = 1.06 * max(*((high - low) * [1.0, _PLAN_ASPECT]), 1.0)
    size = np.array([width, -width / _PLAN_ASPECT])
    corner = (low + high - size) / 2
    (left, top), (right, bottom) = corner, corner + size
    upwards = [(round(100.0 - y, 2), label) for y, label in _level_ticks(bottom, top, 4)]
    return Plan(corner, size, _level_ticks(left, right, 11), upwards)


def learning_chart(
    title: str,
    curve: Curve,
    samples: int,
    exported_at: int | None,
    scale: float = 1.0,
    unit: str = "",
    target: float | None = None,
    span: tuple[float, float] | None = None,
) -> Chart:
    """`scale` multiplies the curve and `target`. Without a `span`, the axis fits the values."""
    points = np.array(list(curve.items())) * [1.0, scale]
    last = points[-1, 1]
    if len(points) > _MOST_POINTS:
        points = np.array([part.mean(axis=0) for part in np.array_split(points, _MOST_POINTS)])
    levels = [*points[:, 1], *(span or ()), *([] if target is None else [scale * target])]
    to_y, y_ticks = _upright_axis(min(levels), max(levels))
    samples = max(samples, max(curve), 1)
    return Chart(
        title,
        f"{short(last)}{unit}",
        _level_ticks(0.0, samples, 3),
        y_ticks,
        [(round(100.0 * x / samples, 2), to_y(y)) for x, y in points.tolist()],
        target=None if target is None else to_y(scale * target),
        mark=round(100.0 * exported_at / samples, 2) if exported_at else None,
    )


def clip_charts(clip: ClipProfile) -> list[Chart]:
    """Falls, if there are any, and pose error."""
    ticks = _level_ticks(0.0, clip.seconds or 100.0, 5, " s" if clip.seconds else "%")
    frames = []
    if clip.source and clip.source.last > clip.source.first:
        frames = _level_ticks(clip.source.first, clip.source.last, 5, whole=True)
    width, error_cm = 100.0 / len(clip.falls), clip.pose_error_cm
    to_y, y_ticks = _upright_axis(0.0, float(np.nan_to_num(error_cm).max()))
    reached = np.flatnonzero(np.isfinite(error_cm)).tolist()
    line = [(round(width * (index + 0.5), 2), to_y(error_cm[index])) for index in reached]
    peak = f"at most {np.nan_to_num(error_cm).max():.1f} cm"
    errors = Chart("Pose error", peak, ticks, y_ticks, line, top_ticks=frames)
    if not clip.falls.any():
        return [errors]
    to_y, y_ticks = _upright_axis(0.0, max(int(clip.falls.max()), 3))
    bars = [
        (round(width * index, 2), round(width, 2), to_y(count))
        for index, count in enumerate(clip.falls.tolist())
        if count
    ]
    total = f"{clip.falls.sum()} of {clip.episodes}"
    return [Chart("Falls", total, ticks, y_ticks, bars=bars, top_ticks=frames), errors]


def footfalls(trial: Trial, episode: int) -> Footfalls:
    """The first seconds of one episode or those before its fall, or the whole of a longer clip."""
    episodes, skill = trial.episodes, trial.skill
    seconds = max(_FOOTFALL_S, skill.table.motions[trial.clip[episode]].seconds)
    count = min(trial.steps_of(episode), round(seconds / trial.step_s))
    first = trial.steps_of(episode) - count if trial.fell[episode] else 0
    steps = slice(first, first + count)
    pose = skill.perception.reference.at(
        episodes.phase[episode, steps], episodes.command[episode, steps].T
    )
    down, planted = episodes.foot_down[episode, steps].numpy().T, pose.planted.numpy() > 0.5
    rows = zip(skill.character.feet, map(_spans, down), map(_spans, planted), strict=True)
    ticks = _level_ticks(steps.start * trial.step_s, steps.stop * trial.step_s, 6, " s")
    return Footfalls(ticks, list(rows), float((down == planted).mean()))


def short(value: float) -> str:
    """Three digits, as in 0.125, 40k and 1.5M."""
    for size, letter in ((1e9, "B"), (1e6, "M"), (1e3, "k")):
        if abs(value) >= 0.9995 * size:
            return f"{value / size:.3g}{letter}"
    return f"{value + 0.0:.3g}"


def _spans(down: NDArray[np.bool_]) -> Spans:
    edges = 100.0 / len(down) * np.flatnonzero(np.diff(np.r_[0, down, 0])).reshape(-1, 2)
    return [(round(start, 2), round(end - start, 2)) for start, end in edges.tolist()]


def _round_step(span: float, most: int) -> float:
    power = 10.0 ** math.floor(math.log10(span / most))
    return next(power * size for size in (1, 2, 5, 10) if span / (power * size) <= most + 1e-9)


def _level_ticks(low: float, high: float, most: int, unit: str = "", whole: bool = False) -> Ticks:
    step = max(_round_step(high - low, most + 1), float(whole))
    values: Array = step * np.arange(math.ceil(low / step), math.floor(high / step + 1e-9) + 1.0)
    return [
        (round(100.0 * (x - low) / (high - low), 2), f"{x:.0f}" if whole else short(x) + unit)
        for x in values.tolist()
    ]


def _upright_axis(low: float, high: float) -> tuple[Callable[[float], float], Ticks]:
    """Out to round numbers that three digits tell apart."""
    span = max(high - low, 0.03 * max(abs(low), abs(high))) or 1.0
    step = _round_step(span, 3)
    first = math.floor(low / step + 1e-9)
    last = max(math.ceil(high / step - 1e-9), first + 1)

    def to_y(value: float) -> float:
        return round(100.0 * (last - float(value) / step) / (last - first), 2)

    return to_y, [(to_y(n * step), short(n * step)) for n in range(first, last + 1)]
