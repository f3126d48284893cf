"""Trains as a designer does, by the command, and measures the whole process."""

import json
import platform
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from env_bridge.cores import usable_cores

ROOT = Path(__file__).resolve().parents[1]
RESULTS = ROOT / "results" / "benchmarks"


@dataclass(frozen=True)
class Run:
    folder: Path
    seconds: float  # from the command to its exit
    peak_megabytes: float
    summary: dict[str, Any]


def train(recipe: str, run_id: str, seed: int, *flags: str) -> Run:
    place = ["--results-dir", str(RESULTS), "--run-id", run_id, "--force", "--seed", str(seed)]
    command = [sys.executable, "-m", "trainer", "train", f"configs/{recipe}.yaml", *place, *flags]
    began, peak_bytes = time.monotonic(), 0
    process = psutil.Popen(command, cwd=ROOT)
    while process.poll() is None:
        peak_bytes = max(peak_bytes, process.memory_info().rss)
        time.sleep(0.1)
    seconds = time.monotonic() - began
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    folder = RESULTS / run_id
    return Run(folder, seconds, peak_bytes / 1e6, json.loads((folder / "summary.json").read_text()))


def score(brain: Path, *flags: str) -> dict[str, Any]:
    """`footwork eval --json`: by default 100 episodes, of the recipe's length."""
    command = [sys.executable, "-m", "trainer", "eval", str(brain), "--json", *flags]
    return json.loads(subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE).stdout)


def machine() -> str:
    processor, listing = platform.processor() or platform.machine(), Path("/proc/cpuinfo")
    if listing.exists():
        names = [line for line in listing.read_text().splitlines() if "model name" in line]
        processor = names[0].partition(":")[2].strip() if names else processor
    return f"Measured on {usable_cores()} cores of an {processor}, under {platform.system()}."


def markdown_table(rows: list[dict[str, str]]) -> str:
    lines = [list(rows[0]), ["---"] * len(rows[0]), *(row.values() for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
