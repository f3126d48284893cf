"""The speed table's verdicts, and what a partial run keeps."""

import pytest

from benchmarks.speed import MISSED, NOT_MEASURED, ROWS, Result, updated_table
from benchmarks.speed_parts import Timeline

ROW = {row.measure.__name__: row for row in ROWS}


@pytest.mark.parametrize(
    ("name", "values", "verdict"),
    [
        ("walk", [121], MISSED),
        ("walk", [120], "Meets the floor"),
        ("walk", [59], "Meets the goal"),
        ("engine", [0.64], MISSED),
        ("engine", [0.7], "Meets the floor"),
        ("engine", [float("nan")], MISSED),
        ("start", [0.1, 8.1], MISSED),
        ("start", [0.3, 2.0], "Meets the floor"),
    ],
)
def test_a_figure_is_judged_in_its_own_direction(name, values, verdict):
    assert ROW[name].verdict(values) == verdict


def test_rows_that_are_not_run_keep_their_figures_and_their_machine():
    first = updated_table("", {ROW["cores"]: Result("1.5 times", (1.5,))}, "Measured on A.")
    second = updated_table(first, {ROW["grpc"]: Result("11 times", (11,))}, "Measured on B.")
    assert f"| 1.5 times | 1.7 times | 1.95 times | {MISSED} |" in second
    assert "| 11 times | 4 times | 10 times | Meets the goal |" in second
    assert second.count(NOT_MEASURED) == 5 and second.endswith("Measured on B.\nMeasured on A.")
    assert "on A" not in updated_table(
        first, {ROW["cores"]: Result("2 times", (2,))}, "Measured on B."
    )


def test_the_steady_rate_leaves_out_the_start_and_the_last_exam():
    updates = [(5.0, 1000), (6.0, 3000), (8.0, 7000), (20.0, 7500)]
    assert Timeline(2.0, updates, last_exam_s=9.0).steady_rate == 2000
