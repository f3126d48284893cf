"""Footwork beside the real ML-Agents and the bare engine. Rewrites the table of docs/speed.md.

python -m benchmarks.speed [walk] [baseline] [grpc] [engine] [cores] [brain] [start]

Rows that are not named keep their figures. `baseline` and `grpc` need 'footwork setup-stock'. Run
it on a quiet machine. It exits with 1 if a row that it measured misses its floor.
"""

import functools
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from benchmarks import scenes, training
from benchmarks.doc_tables import read_table, write_table
from benchmarks.runs import (
    RESULTS,
    ROOT,
    Run,
    footwork,
    machine,
    markdown_table,
    publish,
    train,
    training_words,
)
from benchmarks.speed_parts import Timeline, bare_engine_rate, brain_costs_us
from benchmarks.turns import run_by_turns
from env_bridge.cores import keep_to, share_out, usable_cores
from tests.stand_ins.scene_player import SCRIPT, build_player
from trainer.runs.locating import find_brain
from trainer.stock.environment import stock_python

PAGE = ROOT / "docs" / "speed.md"
NOT_MEASURED, MISSED = "Not measured", "**Misses the floor**"
_HELP_TIMES = 5
# With a point in its curves for every update.
_SHORT_RUN = ("--set", "summary_freq=1", "--set", "max_steps=200000")
# Of the brains that ship as weights, and take a while to put together, the one with most in it.
_ASSEMBLED = ("basketball_scoring",)


@dataclass(frozen=True)
class Result:
    words: str
    values: tuple[float, ...]  # one for each of its row's floors


@dataclass(frozen=True)
class Row:
    measure: Callable[[], Result]
    title: str
    floors: tuple[float, ...]
    goals: tuple[float, ...]
    unit: str = ""

    def cells(self, words: str = NOT_MEASURED, verdict: str = "") -> dict[str, str]:
        floor, goal = (
            "; ".join(f"{x:g}{self.unit}" for x in xs) for xs in (self.floors, self.goals)
        )
        return {
            "Row": f"`{self.measure.__name__}`",
            "On two cores": self.title,
            "Measured": words,
            "Floor": floor,
            "Goal": goal,
            "Verdict": verdict,
        }

    def verdict(self, values: Sequence[float]) -> str:
        sign = 1 if self.goals[0] > self.floors[0] else -1
        for marks, words in ((self.goals, "Meets the goal"), (self.floors, "Meets the floor")):
            if all(sign * value >= sign * mark for value, mark in zip(values, marks, strict=True)):
                return words
        return MISSED


@dataclass(frozen=True)
class Walk:
    run: Run
    timeline: Timeline
    engine_rate: float


def walk() -> Result:
    runs = [each.run for each in _walks()]
    are_good = publish("benchmarks.md", "walk", map(training.walk_row, runs))
    slowest_s = max(run.seconds for run in runs)
    closing_s = median(each.run.seconds - each.timeline.last_exam_s for each in _walks())
    words = (
        f"{slowest_s:.0f} s, with {closing_s:.0f} s for the full exam, the export and the report"
    )
    if not are_good:
        return Result(f"{words}, but a run misses a floor of its own", (float("inf"),))
    return Result(words, (slowest_s,))


def baseline() -> Result:
    ours = median(each.timeline.steady_rate for each in _walks())
    return _ratio(ours, _idle_scene_rate("--stock"), "{:.1f} times")


def grpc() -> Result:
    return _ratio(_idle_scene_rate(), _idle_scene_rate("--stock"), "{:.1f} times")


def engine() -> Result:
    rates = [(each.timeline.steady_rate, each.engine_rate) for each in _walks()]
    return _median_ratio(rates, "{:.2f}")


def cores() -> Result:
    return _median_ratio(list(map(_rates_on_two_cores_and_one, training.SEEDS)), "{:.2f} times")


def brain() -> Result:
    whole = sorted(file.parent.name for file in (ROOT / "exports").glob("*/brain.onnx"))
    names = (*whole, *_ASSEMBLED)
    costs_us = brain_costs_us({name: find_brain(str(ROOT / "exports" / name)) for name in names})
    costliest = sorted(costs_us, key=costs_us.__getitem__)[-3:]
    named = (f"`{name}` {costs_us[name]:.1f} µs" for name in dict.fromkeys(["walk", *costliest]))
    return Result(", ".join(named), (max(costs_us.values()),))


def start() -> Result:
    help_s = median(_help_s() for _ in range(_HELP_TIMES))
    timeline = Timeline.of(train("walk", "walk-start", training.SEEDS[0], *_SHORT_RUN))
    words = f"{help_s:.2f} s; {timeline.first_step_s:.1f} s"
    words += f", and the first update of PPO is done at {timeline.updates[0][0]:.1f} s"
    return Result(words, (help_s, timeline.first_step_s))


ROWS = (
    Row(
        walk, "`walk.yaml`, from the command to a brain that meets its floors", (120,), (60,), " s"
    ),
    Row(
        baseline,
        "Its steady samples a second, over the ML-Agents baseline's",
        (8,),
        (15,),
        " times",
    ),
    Row(
        grpc, "One stock config and stand-in editor: Footwork over ML-Agents", (4,), (10,), " times"
    ),
    Row(engine, "The walk's steady samples a second, over the bare engine's", (0.65,), (0.8,)),
    Row(cores, "Two cores over one", (1.7,), (1.95,), " times"),
    Row(brain, "A brain's cost in ONNX Runtime, per character and step", (30,), (10,), " µs"),
    Row(start, "`footwork --help`; the first training step", (0.5, 8), (0.2, 3), " s"),
)


def updated_table(old: str, results: Mapping[Row, Result], hardware: str) -> str:
    """Rows without a result keep what `old` says of them, and of the machine that measured them."""
    lines = old.splitlines()
    before = {cells[0]: cells for line in lines if (cells := line[2:-2].split(" | "))[1:]}
    rows, machines = [], [hardware]
    for row in ROWS:
        if result := results.get(row):
            rows.append(row.cells(result.words, row.verdict(result.values)))
        elif (kept := before.get(row.cells()["Row"])) and kept[2] != NOT_MEASURED:
            rows.append(row.cells(kept[2], kept[-1]))
            machines += [line for line in lines if line.startswith("Measured")]
        else:
            rows.append(row.cells())
    return "\n".join([markdown_table(rows), "", *dict.fromkeys(machines)])


def main() -> int:
    names = set(sys.argv[1:])
    rows = [row for row in ROWS if not names or row.measure.__name__ in names]
    if len(rows) < len(names):
        sys.exit(__doc__)
    if usable_cores() < 2:
        sys.exit("This needs two cores.")
    if {baseline, grpc} & {row.measure for row in rows} and not stock_python():
        sys.exit("The rows 'baseline' and 'grpc' need ML-Agents. Run 'footwork setup-stock' first.")
    keep_to(_first_cores(2))
    old, results = read_table(PAGE, "speed"), {}
    for row in rows:
        results[row] = row.measure()
        print(f"{row.title}: {results[row].words}", flush=True)
        write_table(PAGE, "speed", updated_table(old, results, machine()))
    print(read_table(PAGE, "speed"))
    return int(any(row.verdict(result.values) == MISSED for row, result in results.items()))


@functools.cache
def _walks() -> list[Walk]:
    """The engine is timed straight after each run, since a machine's speed drifts."""
    runs = map(training.train_walk, training.SEEDS)
    return [Walk(run, Timeline.of(run), bare_engine_rate(run)) for run in runs]


def _rates_on_two_cores_and_one(seed: int) -> tuple[float, float]:
    """Each turn is a core's second, so that both runs keep abreast."""
    counts = {"walk-on-2": 2, "walk-on-1": 1}
    commands = [
        footwork(*training_words("walk", name, seed), *_SHORT_RUN, cores=_first_cores(count))
        for name, count in counts.items()
    ]
    clocks = run_by_turns(commands, [1.0 / count for count in counts.values()], ROOT)
    two, one = (
        Timeline.read(RESULTS / name / "Walker", clock).steady_rate
        for name, clock in zip(counts, clocks, strict=True)
    )
    return two, one


@functools.cache
def _idle_scene_rate(*flags: str) -> float:
    script = SCRIPT.with_name("idle_editor.py")
    player = build_player(RESULTS / "idle-player", stock_python() or Path(), script)
    curve = scenes.train(player, "Idle", 1, *flags, config=script.with_name("idle.yaml"))
    return curve.steps_per_second


def _help_s() -> float:
    began = time.perf_counter()
    subprocess.run(footwork("--help"), cwd=ROOT, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - began


def _first_cores(count: int) -> list[int]:
    return [core for (core,) in share_out(usable_cores())[:count]]


def _ratio(ours: float, theirs: float, style: str) -> Result:
    words = f"{style.format(ours / theirs)} ({ours:,.0f} / {theirs:,.0f})"
    return Result(words, (ours / theirs,))


def _median_ratio(pairs: Sequence[tuple[float, float]], style: str) -> Result:
    ordered = sorted(pairs, key=lambda pair: pair[0] / pair[1])
    middle = _ratio(*ordered[len(ordered) // 2], style)
    low, high = (ours / theirs for ours, theirs in (ordered[0], ordered[-1]))
    return Result(f"{middle.words}; over the seeds, {low:.2f} to {high:.2f}", middle.values)


if __name__ == "__main__":
    sys.exit(main())
