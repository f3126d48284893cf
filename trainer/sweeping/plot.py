"""The sweep's one picture: what the exams found, as training went on."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from trainer.reporting.charts import Chart, learning_chart
from trainer.runs.curves import Curve, read_curves
from trainer.runs.folder import RunFolder
from trainer.sweeping.ledger import Ledger
from trainer.sweeping.tables import by_setting, shown_settings

# The exam's figure, the title, which way is better, the scale and the least top of the axis.
_PANELS = (
    ("survival", "Survival, %", "higher", 100.0, 100.0),
    ("seconds_upright", "Time upright, s", "higher", 1.0, 0.0),
    ("pose_error_cm", "Pose error, cm", "lower", 1.0, 0.0),
    ("foot_slip_cm_s", "Foot slip, cm/s", "lower", 1.0, 0.0),
)
# Okabe and Ito's colours, which colour-blind readers can tell apart, less their pale yellow.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333")
_DASHES = ("none", "7 4", "1 4", "9 4 1 4")
_LEGEND_LETTERS, _LEGEND_MARGIN_LETTERS, _MOST_LEGEND_COLUMNS = 122, 9, 4


@dataclass(frozen=True)
class Spread:
    mean: Curve
    low: Curve
    high: Curve


def spread_of(curves: Sequence[Curve]) -> Spread:
    """From where every seed has a value. One that has ended keeps its last, as its brain does."""
    first = max(min(curve) for curve in curves)
    steps = sorted({step for curve in curves for step in curve if step >= first})
    values = np.array([np.interp(steps, list(curve), list(curve.values())) for curve in curves])
    lines = (values.mean(axis=0), values.min(axis=0), values.max(axis=0))
    return Spread(*(dict(zip(steps, line.tolist(), strict=True)) for line in lines))


def plot_svg(folder: Path, ledger: Ledger) -> str:
    groups = by_setting(ledger.cells)
    runs = [
        [
            read_curves(RunFolder(folder / cell.name).behavior_dir(ledger.behavior))
            for cell in cells
            if cell.state == "done"
        ]
        for _, cells in groups
    ]
    panels = []
    for key, title, better, scale, top in _PANELS:
        tag = f"Exam/{key}"
        curves = [[run[tag] for run in seeds if tag in run] for seeds in runs]
        panels.append({"title": title, "better": better, **_panel(curves, scale, top)})
    labels = [
        ", ".join(f"{key}={value}" for key, value in setting.items()) or "the recipe"
        for setting in shown_settings([setting for setting, _ in groups])
    ]
    labels = [_printable(label) for label in labels]
    widest = max(map(len, labels)) + _LEGEND_MARGIN_LETTERS
    columns = min(max(_LEGEND_LETTERS // widest, 1), _MOST_LEGEND_COLUMNS)
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("plot.svg.jinja").render(
        title=_printable(folder.name),
        panels=panels,
        legend=[{"label": label, **_style(index)} for index, label in enumerate(labels)],
        legend_columns=columns,
        legend_rows=math.ceil(len(labels) / columns),
    )


def _panel(settings: list[list[Curve]], scale: float, top: float) -> dict[str, Any]:
    """Points are in per cent of the panel, from its top left."""
    curves = [curve for seeds in settings for curve in seeds]
    if not curves:
        return {"x_ticks": [], "y_ticks": [], "series": []}
    samples = max(map(max, curves))
    span = (0.0, max(top, *(scale * max(curve.values()) for curve in curves)))

    def chart(curve: Curve) -> Chart:
        return learning_chart("", curve, samples, None, scale, span=span)

    series = []
    for index, seeds in enumerate(settings):
        if seeds:
            spread = spread_of(seeds)
            drawn = {
                "line": chart(spread.mean).points,
                "band": chart(spread.high).points + chart(spread.low).points[::-1],
                "ends": [chart({max(curve): curve[max(curve)]}).points[0] for curve in seeds],
            }
            series.append(drawn | _style(index))
    axes = chart(curves[0])
    return {"x_ticks": axes.x_ticks, "y_ticks": axes.y_ticks, "series": series}


def _style(index: int) -> dict[str, Any]:
    lap, colour = divmod(index, len(_COLOURS))
    return {"colour": _COLOURS[colour], "dashes": _DASHES[lap % len(_DASHES)]}


def _printable(text: str) -> str:
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    return text if len(text) <= _LEGEND_LETTERS else f"{text[: _LEGEND_LETTERS - 3]}..."
