"""Trains as a designer does, by the command, and measures the whole process."""

import contextlib
import itertools
import json
import platform
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from benchmarks.doc_tables import write_table
from env_bridge.cores import usable_cores

ROOT = Path(__file__).resolve().parents[1]
RESULTS = ROOT / "results" / "benchmarks"
_KEPT_TO = (
    "import runpy; from env_bridge.cores import keep_to; keep_to({}); "
    "runpy.run_module('trainer', run_name='__main__')"
)

# A row of a table, and whether it meets its floors.
Rows = Iterator[tuple[dict[str, str], bool]]


@dataclass(frozen=True)
class Run:
    folder: Path
    seconds: float  # from the command to its exit
    peak_megabytes: float
    summary: dict[str, Any]
    began_at: float = 0.0  # in seconds since 1970, as its curves' points are


@dataclass(frozen=True)
class Sweep:
    by_setting: list[list[dict[str, Any]]]  # the cells of `footwork sweep --json`, by seed
    plot: Path


def sweep(recipe: str, run_id: str, *assignments: str, **options: Any) -> Sweep:
    """One run to a core. The options are `run_sweep`'s. What is done already is not done again."""
    from trainer.sweeping.sweep import run_sweep

    options = {"jobs": usable_cores(), "run_id": run_id, "results_dir": str(RESULTS)} | options
    result = run_sweep(ROOT / "configs" / f"{recipe}.yaml", *assignments, **options)
    if result["failed"] or result["unfinished"]:
        sys.exit(f"The sweep in {result['folder']} did not finish.")
    by_setting = [
        [cell for cell in result["cells"] if cell["setting"] == row["setting"]]
        for row in result["rows"]
    ]
    return Sweep(by_setting, result["files"]["plot"])


def footwork(*arguments: str, cores: Sequence[int] = ()) -> list[str]:
    """The command, to be run in `ROOT`. It is kept to `cores`, if any are given."""
    program = ["-c", _KEPT_TO.format(list(cores))] if cores else ["-m", "trainer"]
    return [sys.executable, *program, *arguments]


def training_words(recipe: str, run_id: str, seed: int) -> list[str]:
    place = ["--results-dir", str(RESULTS), "--run-id", run_id, "--force", "--seed", str(seed)]
    return ["train", f"configs/{recipe}.yaml", *place]


def measure(*arguments: str) -> tuple[str, float, float]:
    """A `footwork` command's output, its seconds, and its peak megabytes with its children's."""
    command = footwork(*arguments)
    with tempfile.TemporaryFile("w+", encoding="utf-8") as output:
        began, peak_bytes, looks = time.monotonic(), 0, itertools.count()
        process = psutil.Popen(command, cwd=ROOT, stdout=output)
        while process.poll() is None:
            with contextlib.suppress(psutil.NoSuchProcess):
                if next(looks) % 10 == 0:  # the search takes time from what is being timed
                    family = (process, *process.children(recursive=True))
                peak_bytes = max(peak_bytes, sum(each.memory_info().rss for each in family))
            time.sleep(0.1)
        seconds = time.monotonic() - began
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)
        output.seek(0)
        return output.read(), seconds, peak_bytes / 1e6


def train(recipe: str, run_id: str, seed: int, *flags: str) -> Run:
    began_at = time.time()
    output, seconds, megabytes = measure(*training_words(recipe, run_id, seed), *flags, "--json")
    return Run(RESULTS / run_id, seconds, megabytes, json.loads(output), began_at)


def score(brain: Path, *flags: str) -> dict[str, Any]:
    """`footwork eval --json`: by default 100 episodes, of the recipe's length."""
    command = footwork("eval", str(brain), "--json", *flags)
    return json.loads(subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE).stdout)


def cost_of(shipped: str) -> dict[str, str]:
    card = json.loads((ROOT / "exports" / shipped / "scorecard.json").read_text(encoding="utf-8"))
    return spent([card["training"]])


def spent(summaries: list[dict[str, Any]]) -> dict[str, str]:
    samples, cpu_s = (sum(each[key] for each in summaries) for key in ("samples", "cpu_seconds"))
    return {"Samples": f"{samples / 1e6:.1f} M", "CPU time": f"{cpu_s / 60:.1f} min"}


def machine() -> str:
    processor, listing = platform.processor() or platform.machine(), Path("/proc/cpuinfo")
    if listing.exists():
        names = [line for line in listing.read_text().splitlines() if "model name" in line]
        processor = names[0].partition(":")[2].strip() if names else processor
    cores = "1 core" if usable_cores() == 1 else f"{usable_cores()} cores"
    return f"Measured on {cores} of an {processor}, under {platform.system()}."


def markdown_table(rows: list[dict[str, str]]) -> str:
    lines = [list(rows[0]), ["---"] * len(rows[0]), *(row.values() for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def run_benchmarks(
    page: str, benchmarks: Sequence[Callable[[], Rows]], usage: str | None, hardware: str = ""
) -> int:
    """Runs those named on the command line, or all, and writes their tables into a page of docs."""
    by_name, missed = {each.__name__: each for each in benchmarks}, False
    if not set(sys.argv[1:]) <= set(by_name):
        sys.exit(usage)
    for name in sys.argv[1:] or by_name:
        missed |= not publish(page, name, by_name[name](), hardware)
    return int(missed)


def publish(page: str, name: str, measured: Rows, hardware: str = "") -> bool:
    """Writes and prints a table of a page of docs. Returns whether every row meets its floors."""
    rows, met = zip(*measured, strict=True)
    verdict = "" if all(met) else " **A floor is missed.**"
    table = f"{markdown_table(list(rows))}\n\n{hardware or machine()}{verdict}"
    write_table(ROOT / "docs" / page, name, table)
    print(table, flush=True)
    return all(met)
