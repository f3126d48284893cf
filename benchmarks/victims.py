"""Small runs of each kind, which `benchmarks.mishaps` breaks and then compares with whole ones."""

import contextlib
import itertools
import multiprocessing
import os
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import psutil
from tensorboard.backend.event_processing.plugin_event_accumulator import EventAccumulator

from benchmarks.runs import ROOT
from tests.stand_ins.editor_process import free_port
from tests.stand_ins.scene_player import build_player
from trainer.cli.main import main
from trainer.runs.checkpoints import CheckpointStore
from trainer.runs.curves import EVENTS_PREFIX
from trainer.scenes.learner import REWARD_TAG
from trainer.stock.environment import stock_python

SKILL, SCENE, SWEEP = "A skill", "An ML-Agents scene", "A sweep of two seeds"
RUN_ID = "victim"
# Curves, checkpoints and exams each fall due between the others.
_SKILL = (
    *("hyperparameters.buffer_size=256", "hyperparameters.batch_size=128", "time_horizon=2"),
    *("network_settings.hidden_units=[32,16]", "episode_seconds=1", "target=false"),
    *("summary_freq=768", "checkpoint_interval=512", "exam_interval=5000"),
    *("env_settings.attach=false", "env_settings.no_view=true"),
)
_SCENE = """
behaviors:
  Ball:
    hyperparameters: {batch_size: 128, buffer_size: 1024, learning_rate: 1e-3, beta: 0.001}
    network_settings: {normalize: true, hidden_units: 64}
    time_horizon: 32
    max_steps: 30000
    summary_freq: 1000
    checkpoint_interval: 500
"""
# A scene's episodes cannot be restored, so its curve is judged, where a skill's must be equal.
_MOST_DIP, _LEAST_FINAL_SHARE, _FINAL_POINTS = 0.1, 0.85, 5
_ORPHANS_S = 60.0


@dataclass(frozen=True)
class Victim:
    kind: str
    results: Path
    scratch: Path  # on a disk that stays sound

    @property
    def behavior_dirs(self) -> list[Path]:
        run = self.results / RUN_ID
        if self.kind == SWEEP:
            return sorted(run.glob("*/Balancer"))
        return [run / ("Ball" if self.kind == SCENE else "Walker")]

    @contextlib.contextmanager
    def launched(self) -> Iterator["Launch"]:
        """As a designer would: the same command, with --resume if there is a run."""
        words = [*self._arguments(), "--results-dir", str(self.results), "--run-id", RUN_ID]
        if (self.results / RUN_ID / "configuration.yaml").exists():
            words.append("--resume")
        if self.kind == SCENE:
            words += ["--env-args", "--behaviors", "Ball", "--agents", "16"]
        launch = Launch(words, self.scratch / "output.txt")
        try:
            yield launch
        finally:
            launch.kill()

    def train_to_the_end(self) -> None:
        with self.launched() as launch:
            if launch.wait():
                sys.exit(f"{self.kind} did not finish:\n{launch.output}")

    def saved_steps(self) -> list[int]:
        """Of each behaviour's last checkpoint. A damaged one raises."""
        latest = (CheckpointStore(each, each.name).latest() for each in self.behavior_dirs)
        return [checkpoint.step if checkpoint else 0 for checkpoint in latest]

    def _arguments(self) -> list[str]:
        if self.kind == SCENE:
            python = stock_python() or sys.exit("Run 'footwork setup-stock' first.")
            (config := self.scratch / "scene.yaml").write_text(_SCENE, encoding="utf-8")
            player = ["--env", str(build_player(self.scratch, python))]
            return ["train", str(config), "--seed", "1", *player, "--base-port", str(free_port())]
        words = ["train", "configs/walk.yaml", "--seed", "1"]
        own = ["max_steps=32000", "pretrain.steps=100"]
        if self.kind == SWEEP:
            words = ["sweep", "configs/balance.yaml", "--seeds", "2", "--episodes", "4"]
            own = ["max_steps=6144", "pretrain=false"]
        return words + [word for each in (*_SKILL, *own) for word in ("--set", each)]


class Launch:
    """A `footwork` command, forked from a process that has already imported its code."""

    def __init__(self, words: list[str], log: Path) -> None:
        self.log, forks = log, multiprocessing.get_context("forkserver")
        forks.set_forkserver_preload(["benchmarks.mishaps", "trainer.training.run"])
        log.write_bytes(b"")
        self._fork = forks.Process(target=_command, args=[words, log])
        self._fork.start()
        self.process = psutil.Process(self._fork.pid)

    @property
    def status(self) -> int | None:
        """None while it runs."""
        return self._fork.exitcode

    def wait(self) -> int | None:
        self._fork.join()
        return self.status

    @property
    def output(self) -> str:
        return self.log.read_text(encoding="utf-8", errors="replace")

    def kill(self) -> None:
        """Only the process that the designer started. Its children must then end by themselves."""
        with contextlib.suppress(psutil.NoSuchProcess):
            children = self.process.children(recursive=True)
            self.process.kill()
            self.wait()
            deadline = time.monotonic() + _ORPHANS_S
            while children := [child for child in children if _is_alive(child)]:
                if time.monotonic() > deadline:
                    for child in children:
                        child.kill()
                    sys.exit("A process outlived the run that started it.")
                time.sleep(0.1)


def compare(broken: Victim, whole: Victim, resumed_at: list[int]) -> tuple[dict[str, str], bool]:
    """Two cells of a table, and whether the run came to no harm."""
    ours, theirs = ([_curves(each) for each in run.behavior_dirs] for run in (broken, whole))
    disorder = sum(
        later <= earlier
        for curves in ours
        for curve in curves.values()
        for (earlier, _), (later, _) in itertools.pairwise(curve)
    )
    if broken.kind == SCENE:
        verdict, is_whole = _judged(ours[0][REWARD_TAG], theirs[0][REWARD_TAG], resumed_at)
    else:
        is_whole = bool(theirs[0]) and ours == theirs and _results(broken) == _results(whole)
        verdict = "Curves, last checkpoint and brain are equal" if is_whole else "**They differ**"
    is_whole &= all((each.parent / "report.html").is_file() for each in broken.behavior_dirs)
    cells = {"Doubled or backward steps": str(disorder), "Beside an unbroken run": verdict}
    return cells, is_whole and not disorder


def events_files(folder: Path) -> list[Path]:
    return sorted(folder.glob(f"{EVENTS_PREFIX}*"))


def _command(words: list[str], log: Path) -> None:
    os.chdir(ROOT)
    with log.open("ab") as file:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(file.fileno(), stream.fileno())
    sys.exit(main(words))


def _judged(
    ours: list[tuple[int, float]], theirs: list[tuple[int, float]], resumed_at: list[int]
) -> tuple[str, bool]:
    """By the reward's change from the last point before a resume to the first after it."""
    changes = [
        after - before
        for (step, before), (later, after) in itertools.pairwise(ours)
        if any(step <= resume < later for resume in resumed_at)
    ]
    final, goal = (fmean(value for _, value in each[-_FINAL_POINTS:]) for each in (ours, theirs))
    change = fmean(changes or [0.0])
    verdict = f"Reward changes by {change:+.1f} over a resume, and ends at {final:.1f} ({goal:.1f})"
    return verdict, change > -_MOST_DIP * goal and final > _LEAST_FINAL_SHARE * goal


def _curves(folder: Path) -> dict[str, list[tuple[int, float]]]:
    """As TensorBoard's own reader gives them."""
    events = EventAccumulator(str(folder), tensor_size_guidance={"scalars": 0}).Reload()
    return {
        tag: [(point.step, point.tensor_proto.float_val[0]) for point in events.Tensors(tag)]
        for tag in events.Tags()["tensors"]
    }


def _results(run: Victim) -> list[object]:
    found: list[object] = []
    for folder in run.behavior_dirs:
        checkpoint = CheckpointStore(folder, folder.name).latest()
        assert checkpoint is not None
        found.append({name: x.numpy().tobytes() for name, x in checkpoint.tensors.items()})
        found.append(folder.with_suffix(".onnx").read_bytes())
    return found


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
