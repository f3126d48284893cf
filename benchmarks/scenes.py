"""Trains the stand-in scenes with the real ML-Agents and with Footwork, and compares their steps.

    python -m benchmarks.scenes

It rewrites the table in docs/ml-agents.md, and exits with 1 if the floor is missed.
"""

import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from benchmarks.doc_tables import write_table
from benchmarks.runs import RESULTS, ROOT, machine, markdown_table
from tests.stand_ins.editor_process import free_port
from tests.stand_ins.scene_player import CONFIG, build_player
from trainer.stock.environment import stock_python

SCENES = {"Ball": "Ball balancing, continuous", "Grid": "Grid, masked and discrete"}
SEEDS = (1, 2)
MOST_STEP_RATIO = 1.5
# A curve that has levelled off crosses its own mean by chance, so the mark is a little below it.
_SHARE_OF_THE_GAIN = 0.95
_LAST_SUMMARIES = 3
_SUMMARY = re.compile(r"Step: (\d+)\. Time Elapsed: (\S+) s\. Mean Reward: (-?[\d.]*\d)\.")


@dataclass(frozen=True)
class Curve:
    rewards: dict[int, float]  # by step
    steps_per_second: float

    @property
    def final_reward(self) -> float:
        return fmean(list(self.rewards.values())[-_LAST_SUMMARIES:])

    def steps_to(self, reward: float) -> float:
        """To the first summary at `reward`, from the worst one on."""
        worst = min(self.rewards, key=self.rewards.__getitem__)
        reached = (step for step, got in self.rewards.items() if step > worst and got >= reward)
        return next(reached, float("inf"))


def train(player: Path, scene: str, seed: int, *flags: str, config: Path = CONFIG) -> Curve:
    """Both trainers print their summaries in one form."""
    port = free_port()
    run_id = f"{scene}{''.join(flags)}-{seed}"
    command = [sys.executable, "-m", "trainer", "train", str(config), *flags, "--seed", str(seed)]
    command += ["--results-dir", str(RESULTS), "--run-id", run_id, "--force"]
    command += ["--base-port", str(port), "--env", str(player), "--env-args", "--behaviors", scene]
    run = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    if run.returncode:
        sys.exit(run.stdout + run.stderr)
    points = [tuple(map(float, point)) for point in _SUMMARY.findall(run.stdout + run.stderr)]
    speed = (points[-1][0] - points[0][0]) / (points[-1][1] - points[0][1])
    return Curve({int(step): reward for step, _, reward in points}, speed)


def compare(player: Path, scene: str, seed: int) -> tuple[dict[str, str], bool]:
    real, ours = train(player, scene, seed, "--stock"), train(player, scene, seed)
    worst = min(real.rewards.values())
    mark = worst + _SHARE_OF_THE_GAIN * (real.final_reward - worst)
    ratio = ours.steps_to(mark) / real.steps_to(mark)
    row = {
        "Scene": SCENES[scene],
        "Seed": str(seed),
        "Mark": f"{mark:.2f}",
        "Steps to it": f"{real.steps_to(mark):,.0f} / {ours.steps_to(mark):,.0f}",
        "Ratio": f"{ratio:.2f}",
        "Final reward": f"{real.final_reward:.2f} / {ours.final_reward:.2f}",
        "Steps a second": f"{real.steps_per_second:,.0f} / {ours.steps_per_second:,.0f}",
    }
    print(row, flush=True)
    return row, ratio <= MOST_STEP_RATIO


def main() -> int:
    python = stock_python() or sys.exit("Run 'footwork setup-stock' first.")
    player = build_player(RESULTS / "player", python)
    results = [compare(player, scene, seed) for scene in SCENES for seed in SEEDS]
    rows, met = zip(*results, strict=True)
    verdict = "" if all(met) else " **The floor is missed.**"
    table = f"{markdown_table(list(rows))}\n\n{machine()}{verdict}"
    write_table(ROOT / "docs" / "ml-agents.md", "scenes", table)
    print(table)
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
