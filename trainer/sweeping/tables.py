"""One row for each setting: for a terminal, as Markdown and as CSV."""

import csv
import io
import re
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Any

from trainer.reporting.charts import short
from trainer.sweeping.grid import Setting, brief, in_words
from trainer.sweeping.ledger import Cell, Scoring
from trainer.sweeping.processes import LOG_FILE

Row = dict[str, Any]

_FIGURES: dict[str, tuple[str, Callable[[float], str]]] = {
    "survival": ("Survival", "{:.0%}".format),
    "success": ("Success", "{:.0%}".format),
    "pose_error_cm": ("Pose error, cm", "{:.1f}".format),
    "foot_slip_cm_s": ("Foot slip, cm/s", "{:.1f}".format),
    "samples": ("Samples", short),
    "wall_seconds": ("Time, s", "{:.0f}".format),
}
_SPREAD = ("mean", "low", "high")


def by_setting(cells: Sequence[Cell]) -> list[tuple[Setting, list[Cell]]]:
    groups: dict[tuple[tuple[str, str], ...], list[Cell]] = {}
    for cell in cells:
        groups.setdefault(tuple(cell.setting.items()), []).append(cell)
    return [(dict(setting), group) for setting, group in groups.items()]


def shown_settings(settings: Sequence[Setting]) -> list[Setting]:
    """With files by their names alone, unless that would make two of them look alike."""
    values = {key: {setting[key] for setting in settings} for key in settings[0]}
    is_clear = {key: len(set(map(brief, each))) == len(each) for key, each in values.items()}
    return [
        {key: brief(value) if is_clear[key] else value for key, value in setting.items()}
        for setting in settings
    ]


def rows_of(cells: Sequence[Cell]) -> list[Row]:
    """Each figure is the `mean`, `low` and `high` of the finished seeds, or None."""
    rows = []
    for setting, group in by_setting(cells):
        done = [cell.summary | cell.scorecard for cell in group if cell.summary and cell.scorecard]
        failed = sum(cell.state == "failed" for cell in group)
        row: Row = {"setting": setting, "seeds": len(group), "done": len(done), "failed": failed}
        for key in _FIGURES:
            values = [figures[key] for figures in done if figures.get(key) is not None]
            spread = (round(fmean(values), 4), min(values), max(values)) if values else None
            row[key] = spread and dict(zip(_SPREAD, spread, strict=True))
        rows.append(row)
    return rows


def notes_on(cells: Sequence[Cell], scoring: Scoring) -> list[str]:
    """The method, and whatever the table should not be read without."""
    length = f"{scoring.seconds:g} s" if scoring.seconds else "the recipe's length"
    pushed = f", pushed with {scoring.push_newtons:g} N" if scoring.push_newtons else ""
    notes = [
        "Each figure is the mean of the seeds, with their range. Each brain was scored on "
        f"{scoring.episodes} new episodes of {length}{pushed}."
    ]
    if len({cell.cores for cell in cells if cell.state == "done"}) > 1:
        notes.append("The runs had different numbers of cores, so their times do not compare.")
    return notes + [
        f"Seed {cell.seed} of {in_words(cell.setting)} failed (see {cell.name}/{LOG_FILE}): "
        f"{cell.error}"
        for cell in cells
        if cell.state == "failed"
    ]


def as_text(rows: Sequence[Row]) -> str:
    """Ranges go under their means, to fit a terminal."""
    headings, body = _worded(rows)
    lines = [headings]
    for row in body:
        lines += [[mean for mean, _ in row], [spread for _, spread in row]]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join(
        "  ".join(map(str.ljust, line, widths)).rstrip() for line in lines if any(line)
    )


def as_markdown(rows: Sequence[Row], notes: Sequence[str]) -> str:
    headings, body = _worded(rows)
    worded = [[f"{mean} ({spread})" if spread else mean for mean, spread in row] for row in body]
    lines = [headings, ["---"] * len(headings), *worded]
    table = "\n".join(f"| {' | '.join(map(_escaped, line))} |" for line in lines)
    return "\n\n".join([table, *map(_escaped, notes)]) + "\n"


def as_csv(rows: Sequence[Row]) -> str:
    text = io.StringIO()
    writer, counts = csv.writer(text), ("seeds", "done", "failed")
    columns = [(key, part) for key in _FIGURES for part in _SPREAD]
    writer.writerow([*rows[0]["setting"], *counts, *(f"{key}_{part}" for key, part in columns)])
    for row in rows:
        values = map(_not_a_formula, row["setting"].values())
        figures = (row[key] and row[key][part] for key, part in columns)
        writer.writerow([*values, *(row[count] for count in counts), *figures])
    return f"\ufeff{text.getvalue()}"  # Excel takes a file without this mark for a code page


def _worded(rows: Sequence[Row]) -> tuple[list[str], list[list[tuple[str, str]]]]:
    """The headings, and for each row and column a value and its range."""
    keys = [key for key in _FIGURES if key != "success" or any(row[key] for row in rows)]
    body = []
    for row, setting in zip(rows, shown_settings([row["setting"] for row in rows]), strict=True):
        seeds = str(row["done"]) if row["done"] == row["seeds"] else "{done} of {seeds}"
        line = [(value, "") for value in setting.values()]
        line.append((seeds.format(**row), f"{row['failed']} failed" if row["failed"] else ""))
        for key in keys:
            mean, low, high = (_FIGURES[key][1](row[key][p]) if row[key] else "-" for p in _SPREAD)
            line.append((mean, "" if low == high else f"{low} to {high}"))
        body.append(line)
    return [*rows[0]["setting"], "Seeds", *(_FIGURES[key][0] for key in keys)], body


def _escaped(text: str) -> str:
    marks = r"[\\`*<>\[\]|&~$]|(?<![^\W_])_|_(?![^\W_])"
    return re.sub(marks, lambda mark: f"\\{mark[0]}", " ".join(text.split()))


def _not_a_formula(value: str) -> str:
    return f"'{value}" if re.match(r"[=@]|[-+](?![\d.e]+$)", value) else value
