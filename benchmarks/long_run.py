"""An hour of training, with editors that come and go, for `benchmarks.reliability`."""

import itertools
import json
import subprocess
import sys
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import psutil

from benchmarks.runs import RESULTS, ROOT, Rows
from tests.stand_ins.editor_process import EditorProcess, free_port
from trainer.stock.environment import stock_python

HOUR_S, MOST_GROWTH = 3600.0, 0.05
# Memory swings with each update and exam, so each end of the hour is the median of this long.
WINDOW_S = 300.0
BUFFER, EXAM_INTERVAL = 2048, 50_000
SETTINGS = (
    *("target=false", "pretrain=false", "max_steps=1e12", f"exam_interval={EXAM_INTERVAL}"),
    *(f"hyperparameters.buffer_size={BUFFER}", f"summary_freq={BUFFER}"),
    f"checkpoint_interval={5 * BUFFER}",
)
STEPS_IN_PLAY, PAUSE_S = 15, 5.0
# Of every ten visits, one ends with a message cut in half and one with the editor killed.
VISITS = (
    *[("unity", "stop"), ("unreal", "stop")] * 4,
    *(("unreal", "cut off"), ("unity", "killed")),
)


@dataclass(frozen=True)
class Reading:
    at_s: float
    private_bytes: int  # resident, less the libraries that are mapped from files
    cpu_s: float
    visits: int
    saved_steps: frozenset[int]  # of the checkpoints that are there


class Visitor(threading.Thread):
    """Presses Play in the stand-in editor, and leaves it, again and again."""

    def __init__(self, python: Path, unity_port: int) -> None:
        super().__init__(daemon=True)
        self._python, self._ports = python, {"unity": unity_port, "unreal": unity_port - 1}
        self.visits, self.leaving = 0, threading.Event()

    def run(self) -> None:
        with EditorProcess(self._python) as editor:
            for name, fault in itertools.cycle(VISITS):
                editor.play(name, self._ports[name], fault=fault, at_step=STEPS_IN_PLAY)
                try:
                    self.visits += editor.report()["steps"] == STEPS_IN_PLAY
                except json.JSONDecodeError:  # a killed editor makes no report
                    self.visits += fault == "killed"
                    editor.reopen_if_in_play()
                if self.leaving.wait(PAUSE_S):
                    return


def memory() -> Rows:
    """The hour begins once the first exam is over, and both editors have been."""
    python = stock_python() or sys.exit("Run 'footwork setup-stock' first.")
    port, run = free_port(), RESULTS / "an-hour"
    command = [sys.executable, "-m", "trainer", "train", "configs/walk.yaml", "--force"]
    command += ["--results-dir", str(run.parent), "--run-id", run.name, "--editor-port", str(port)]
    command += [word for setting in SETTINGS for word in ("--set", setting)]
    visitor, began = Visitor(python, port), time.time()
    readings: list[Reading] = []
    with psutil.Popen(command, cwd=ROOT, stdout=subprocess.DEVNULL) as trainer:
        try:
            while not readings or readings[-1].at_s - readings[0].at_s < HOUR_S:
                time.sleep(1.0)
                if trainer.poll() is not None:
                    sys.exit("The training stopped before its hour was over.")
                reading = _read(trainer, run, visitor.visits, began)
                if reading.saved_steps and not visitor.ident:
                    visitor.start()
                if reading.visits >= 2 and max(reading.saved_steps) > EXAM_INTERVAL:
                    readings.append(reading)
            visitor.leaving.set()
            visitor.join()
        finally:
            trainer.terminate()
    first, last = readings[0], readings[-1]
    early = median(each.private_bytes for each in readings if each.at_s < first.at_s + WINDOW_S)
    late = median(each.private_bytes for each in readings if each.at_s > last.at_s - WINDOW_S)
    start, end = max(first.saved_steps), max(last.saved_steps)
    saved = {step for each in readings for step in each.saved_steps if step > start}
    row = {
        "CPU time": f"{(last.cpu_s - first.cpu_s) / 60:.0f} min",
        "Samples": f"{end - start:,}",
        "Updates": f"{(end - start) // BUFFER:,}",
        "Exams": f"{end // EXAM_INTERVAL - start // EXAM_INTERVAL:,}",
        "Checkpoints": f"{len(saved):,}",
        "Attachments": f"{last.visits - first.visits:,}",
        "First 5 min": f"{early / 1e6:.1f} MB",
        "Last 5 min": f"{late / 1e6:.1f} MB",
        "Growth": f"{late / early - 1:+.1%}",
    }
    yield row, late / early - 1 < MOST_GROWTH and last.visits > readings[-int(WINDOW_S)].visits


def _read(trainer: psutil.Process, run: Path, visits: int, since_s: float) -> Reading:
    held, cpu = trainer.memory_info(), trainer.cpu_times()
    is_new = (file := run / "configuration.yaml").exists() and file.stat().st_mtime > since_s
    labels = [each.stem.rpartition("-")[2] for each in run.glob("*/*.safetensors") if is_new]
    steps = frozenset(int(label) for label in labels if label.isdigit())
    return Reading(time.monotonic(), held.rss - held.shared, cpu.user + cpu.system, visits, steps)
