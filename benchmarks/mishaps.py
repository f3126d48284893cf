"""Kills, full disks and read-only folders, for `benchmarks.reliability`."""

import contextlib
import errno
import functools
import os
import random
import shutil
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import psutil
from tensorboard.backend.event_processing.event_file_loader import EventFileLoader

from animation.files.atomic import PARTIAL_SUFFIX
from benchmarks.runs import RESULTS, Rows
from benchmarks.victims import RUN_ID, SCENE, SKILL, SWEEP, Launch, Victim, compare, events_files
from trainer.runs.curves import EVENTS_PREFIX

START, CLONING, TRAINING, SAVING, EXPORT, REPORT = PHASES = (
    *("start-up", "cloning", "training", "mid-checkpoint", "export", "report"),
)
# Chance alone would hardly ever hit the short phases, so each kill waits for its own.
PLANS = {
    SKILL: [
        *(START, START, CLONING, START, CLONING, CLONING),
        *[TRAINING, SAVING] * 10,
        *(START, EXPORT, EXPORT, EXPORT, EXPORT, REPORT, REPORT, REPORT),
    ],
    SCENE: [START, *[TRAINING, TRAINING, SAVING] * 3, EXPORT],
    SWEEP: [START, TRAINING, SAVING, EXPORT, REPORT],
}
# ...and then for a random share of this much CPU time, which a busy machine does not distort.
LONGEST_S = {START: 1.0, CLONING: 0.8, TRAINING: 0.05, SAVING: 0.0, EXPORT: 0.2, REPORT: 0.1}
CLONED_STEPS = 16_000
LAST_STEPS = {SKILL: 32_000, SCENE: 30_000, SWEEP: 6_144}
FOLDER = RESULTS / "mishaps"
_POLL_S = 0.02
# A run may end before a kill in its short last phase. It is then resumed, and killed sooner.
_SHARES_OF_THE_WAIT = (1.0, 0.5, 0.0)


class Moment(NamedTuple):
    phase: str
    step: int  # that must have been saved
    cpu_s: float  # from then on


def kills() -> Rows:
    dice = random.Random(0)
    for kind in PLANS:
        victim, hit, resumed_at, lost = _fresh(kind, FOLDER / "killed"), Counter[str](), [], 0
        for moment in _moments(kind, dice):
            for share in _SHARES_OF_THE_WAIT:
                with _resuming(victim, resumed_at) as wrongly_resumed:
                    phase = _kill_at(victim, moment._replace(cpu_s=share * moment.cpu_s))
                lost += len(wrongly_resumed)
                if phase in PHASES:
                    break
            hit[phase] += 1
        with _resuming(victim, resumed_at) as wrongly_resumed:
            victim.train_to_the_end()
        lost += len(wrongly_resumed)
        cells, is_whole = compare(victim, _unbroken(kind), resumed_at)
        row = {
            "Run": kind,
            "Kills": str(sum(hit[phase] for phase in PHASES)),
            "During": ", ".join(f"{phase} {hit[phase]}" for phase in PHASES if hit[phase]),
            "Resumed elsewhere than at the last checkpoint": str(lost),
        }
        yield row | cells, is_whole and not lost and set(hit) <= set(PHASES)


def disks() -> Rows:
    """A fault passes, and then comes again to stay until the run has ended."""
    for kind in (SKILL, SCENE, SWEEP):
        for name, fault in (("Full", _filled), ("Read-only", _read_only)):
            disk, resumed_at, caught_up = FOLDER / "disk", list[int](), True
            victim = _fresh(kind, disk)
            with _mounted(disk, "-t", "tmpfs", "-o", "size=64m", "tmpfs"):
                with victim.launched() as launch:
                    _until_saved(victim, launch, LAST_STEPS[kind] // 4)
                    if kind != SWEEP:
                        with fault(disk):
                            _until(launch, lambda: "Warning: cannot save" in launch.output)
                        caught_up = _until(launch, lambda: "has caught up" in launch.output)
                        _until_saved(victim, launch, LAST_STEPS[kind] * 3 // 4)
                    with fault(disk):
                        status = launch.wait()
                    cause = os.strerror(errno.ENOSPC if fault is _filled else errno.EROFS)
                    is_told = cause in launch.output and "Traceback" not in launch.output
                with _resuming(victim, resumed_at) as wrongly_resumed:
                    victim.train_to_the_end()
                cells, is_whole = compare(victim, _unbroken(kind), resumed_at)
            passing = "Trains on, and catches up" if caught_up else "**Does not recover**"
            row = {
                "Run": kind,
                "Disk": name,
                "For a while": "Not tried" if kind == SWEEP else passing,
                "To the end": f"Status {status}, {'names' if is_told else '**hides**'} the cause",
            }
            is_clear = caught_up and status == 1 and is_told
            yield row | cells, is_whole and is_clear and not wrongly_resumed


def _fresh(kind: str, results: Path) -> Victim:
    shutil.rmtree(results, ignore_errors=True)
    results.mkdir(parents=True)
    return Victim(kind, results, FOLDER)


@functools.cache
def _unbroken(kind: str) -> Victim:
    victim = _fresh(kind, FOLDER / f"unbroken-{list(PLANS).index(kind)}")
    victim.train_to_the_end()
    return victim


@contextlib.contextmanager
def _resuming(victim: Victim, resumed_at: list[int]) -> Iterator[list[Path]]:
    """Afterwards the list holds the new curves that do not begin at the last checkpoint."""
    saved = dict(zip(victim.behavior_dirs, victim.saved_steps(), strict=True))
    earlier, wrong = {file for folder in saved for file in events_files(folder)}, list[Path]()
    yield wrong
    for folder, step in saved.items():
        resumed_at.append(step)
        for file in set(events_files(folder)) - earlier:
            starts = [
                e.step for e in EventFileLoader(str(file)).Load() if e.HasField("session_log")
            ]
            if starts and starts != [step + 1]:
                wrong.append(file)


def _moments(kind: str, dice: random.Random) -> Iterator[Moment]:
    first, last = CLONED_STEPS * (kind == SKILL), LAST_STEPS[kind]
    count = sum(phase in (TRAINING, SAVING) for phase in PLANS[kind])
    steps = iter(sorted(dice.randint(first + 1, int(0.9 * last)) for _ in range(count)))
    for phase in PLANS[kind]:
        step = next(steps) if phase in (TRAINING, SAVING) else 0
        yield Moment(phase, step, dice.uniform(0.0, LONGEST_S[phase]))


def _kill_at(victim: Victim, moment: Moment) -> str:
    """Freezes the run for its kill, and returns the phase that its files then show."""
    earlier = {file for folder in victim.behavior_dirs for file in events_files(folder)}
    since_ns, entered_s, is_near = time.time_ns(), None, False
    with victim.launched() as launch:
        while launch.status is None:
            time.sleep(_POLL_S / 10 if is_near and moment.phase == SAVING else _POLL_S)
            phase, saved = _phase(victim, earlier, since_ns)
            is_near = phase != START and saved >= moment.step
            if saved < moment.step or PHASES.index(phase) < PHASES.index(moment.phase):
                continue
            with contextlib.suppress(psutil.NoSuchProcess):
                workers = launch.process.children() if victim.kind == SWEEP else []
                family = [launch.process, *workers]
                cpu_s = sum(sum(each.cpu_times()[:2]) for each in family)
                entered_s = cpu_s if entered_s is None else entered_s
                is_over = phase != moment.phase and (phase, moment.phase) != (SAVING, TRAINING)
                if cpu_s - entered_s < moment.cpu_s and not is_over:
                    continue
                for each in family:
                    each.suspend()
                phase, _ = _phase(victim, earlier, since_ns)
                if (phase, moment.phase) != (TRAINING, SAVING):
                    for worker in workers:
                        worker.kill()
                    return phase
                for each in family:
                    each.resume()
        if launch.status:
            sys.exit(f"{victim.kind} did not resume:\n{launch.output}")
    return "too late"


def _phase(victim: Victim, earlier: set[Path], since_ns: int) -> tuple[str, int]:
    """And the last step saved. `earlier` are the curves' files from before this launch."""
    for folder in reversed(victim.behavior_dirs):
        names = _names_in(folder)
        newest = max((name for name in names if name.startswith(EVENTS_PREFIX)), default=None)
        if not newest or folder / newest in earlier:
            continue
        if (saved := _last_saved(names)) >= LAST_STEPS[victim.kind]:
            summary = folder.parent / "summary.json"
            is_summed_up = summary.exists() and summary.stat().st_mtime_ns > since_ns
            return REPORT if is_summed_up else EXPORT, saved
        if any(name.endswith(PARTIAL_SUFFIX) for name in names):
            return SAVING, saved
        return CLONING if victim.kind == SKILL and not saved else TRAINING, saved
    return START, 0


def _names_in(folder: Path) -> list[str]:
    try:
        return os.listdir(folder)  # noqa: PTH208 (it is polled, and paths cost far more)
    except FileNotFoundError:
        return []


def _last_saved(names: list[str]) -> int:
    labels = (name.removesuffix(".safetensors").rpartition("-")[2] for name in names)
    return max((int(label) for label in labels if label.isdigit()), default=0)


def _until(launch: Launch, holds: Callable[[], bool]) -> bool:
    """False if the run ends first."""
    while not holds():
        if launch.status is not None:
            return holds()
        time.sleep(_POLL_S)
    return True


def _until_saved(victim: Victim, launch: Launch, step: int) -> None:
    _until(launch, lambda: any(_last_saved(_names_in(f)) >= step for f in victim.behavior_dirs))


@contextlib.contextmanager
def _mounted(folder: Path, *arguments: str) -> Iterator[None]:
    subprocess.run(["mount", *arguments, str(folder)], check=True)
    try:
        yield
    finally:
        subprocess.run(["umount", "--lazy", str(folder)], check=True)


@contextlib.contextmanager
def _filled(disk: Path) -> Iterator[None]:
    """Twice, since the run frees a checkpoint's room as it deletes an old one."""
    with (disk / "ballast").open("wb", buffering=0) as ballast:
        for _ in range(2):
            with contextlib.suppress(OSError):
                while True:
                    ballast.write(bytes(2**20))
            time.sleep(0.1)
    try:
        yield
    finally:
        (disk / "ballast").unlink()


def _read_only(disk: Path) -> contextlib.AbstractContextManager[None]:
    """A mount on top, since one with an open lock file cannot itself be made read-only."""
    return _mounted(disk / RUN_ID, "--bind", "-o", "ro", str(disk / RUN_ID))
