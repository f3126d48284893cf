"""What ten times the characters, clip length or clips cost, for `benchmarks.reliability`.

python -m benchmarks.tenfold FLAGS...   measures one run of imitate.yaml, and prints JSON
"""

import contextlib
import json
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from animation.catalogue import find_data
from animation.readers.formats import read_clip
from animation.writers.formats import write_clip
from benchmarks.runs import RESULTS, ROOT, Rows

FOLDER = RESULTS / "tenfold"
CHARACTERS, HORIZON, UPDATES, CLIP_SECONDS, CLIPS = 1024, 4, 2, 5.0, 3
MOST_RATIO = 10.0


def tenfold() -> Rows:
    FOLDER.mkdir(parents=True, exist_ok=True)
    usual = _cost(CHARACTERS, CLIP_SECONDS, 1)
    for what, before, after in (
        (f"{CHARACTERS:,} characters", usual, _cost(10 * CHARACTERS, CLIP_SECONDS, 1)),
        (f"A clip of {CLIP_SECONDS:g} s", usual, _cost(CHARACTERS, 10 * CLIP_SECONDS, 1)),
        (
            f"{CLIPS} such clips",
            _cost(CHARACTERS, CLIP_SECONDS, CLIPS),
            _cost(CHARACTERS, CLIP_SECONDS, 10 * CLIPS),
        ),
    ):
        row, ratios = {"Usual": what}, []
        for name, unit, small, large in zip(
            ("CPU time", "Memory"), ("{:.1f} s", "{:,.0f} MB"), before, after, strict=True
        ):
            ratios.append(large / small)
            row[name] = unit.format(small)
            row[f"{name}, ten times as much"] = f"{unit.format(large)} ({ratios[-1]:.1f} times)"
        yield row, max(ratios) <= MOST_RATIO


def _cost(characters: int, seconds: float, clips: int) -> list[float]:
    buffer = characters * HORIZON
    settings = (
        *(f"time_horizon={HORIZON}", f"hyperparameters.buffer_size={buffer}", "pretrain=false"),
        *(f"max_steps={UPDATES * buffer}", "target=false", "env_settings.attach=false"),
    )
    flags = [word for setting in settings for word in ("--set", setting)]
    flags += [word for take in range(clips) for word in ("--clip", str(_take(seconds, take)))]
    command = [sys.executable, "-m", "benchmarks.tenfold", *flags]
    return json.loads(subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE).stdout)


def _take(seconds: float, number: int) -> Path:
    """A captured walk, played to and fro from a frame of its own."""
    clip, path = read_clip(find_data("cmu_bvh/07_01.bvh")), FOLDER / f"{seconds:g}-{number}.bvh"
    frame_s, there = clip.times_s[1] - clip.times_s[0], np.arange(10, clip.frame_count)
    frames = np.resize(np.roll(np.append(there, there[::-1]), -number), round(seconds / frame_s))
    poses = {"local_pos": clip.local_pos[frames], "local_quat": clip.local_quat[frames]}
    write_clip(path, replace(clip, times_s=frame_s * np.arange(len(frames)), **poses))
    return path


def _measure(flags: list[str]) -> None:
    """Python's and torch's own start is left out, or it would hide a cost that grows too fast."""
    from trainer.cli.main import main
    from trainer.training import run

    def used() -> tuple[float, float]:
        # The peak of `getrusage` would begin at that of the process that started this one.
        status = Path("/proc/self/status").read_text(encoding="utf-8")
        return time.process_time(), int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6

    before, train = used(), run.train
    # The full exam costs the same at any size, and so would only flatter the ratios.
    run.train = lambda *given, **named: train(*given, **named, last_exam=False)  # type: ignore[assignment]
    place = ["--results-dir", str(FOLDER), "--force", "--no-view", "--seed", "1"]
    with contextlib.redirect_stdout(sys.stderr):
        if status := main(["train", "configs/imitate.yaml", *place, *flags]):
            sys.exit(status)
    print(json.dumps([after - first for after, first in zip(used(), before, strict=True)]))


if __name__ == "__main__":
    _measure(sys.argv[1:])
