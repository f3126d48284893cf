"""Measures `--engine warp` on a CUDA device, and rewrites the tables in docs/gpu.md.

python -m benchmarks.gpu [agreement] [speed] [walk]

It needs the extra `gpu`, and exits with 1 if a floor is missed.
"""

import sys
import time
from typing import Any

import torch

from benchmarks.runs import ROOT, Rows, machine, run_benchmarks, train
from trainer.config.loading import load_config
from trainer.evaluation.brain_file import BrainFile
from trainer.evaluation.scoring import score_brain
from trainer.threads import one_torch_thread
from trainer.training.learner import Learner
from trainer.training.pretraining import pretrain

SEEDS = (1, 2, 3)
SHIPPED = ("walk", "heading", "backflip")
CROWDS = (("mujoco", 1024), ("warp", 1024), ("warp", 4096), ("warp", 16384), ("warp", 65536))
WIDE = ("hyperparameters.buffer_size=32768", "hyperparameters.batch_size=4096")
RECIPES = {"As it is": (), "Wide": WIDE}
_WARM_UPDATES, _TIMED_UPDATES = 5, 8


def agreement() -> Rows:
    for name in SHIPPED:
        brain = ROOT / "exports" / name / "brain.onnx"
        theirs, ours = (score_brain(brain, 100, 10.0, engine=each) for each in ("mujoco", "warp"))
        pairs = zip(_quality(theirs).items(), _quality(ours).values(), strict=True)
        row = {"Brain": f"`{name}`"} | {key: f"{a} / {b}" for (key, a), b in pairs}
        apart = [abs(theirs[key] - ours[key]) for key in ("survival", "pose_error_cm")]
        yield row, apart[0] <= 0.05 and apart[1] <= 0.2


def speed() -> Rows:
    skill = BrainFile(ROOT / "exports" / "walk" / "brain.onnx").skill
    for engine, count in CROWDS:
        sizes = f"hyperparameters.buffer_size={8 * count}", f"hyperparameters.batch_size={count}"
        (behavior,) = load_config(ROOT / "configs" / "walk.yaml", *sizes).behaviors.values()
        with one_torch_thread():
            learner = Learner(skill, behavior, 1, engine)
            with learner.placement:
                pretrain(learner, 200)
            for _ in range(_WARM_UPDATES):
                learner.improve()
            world, steps, began = learner.practice.world, learner.steps, time.perf_counter()
            world.engine_seconds = 0.0
            for _ in range(_TIMED_UPDATES):
                learner.improve()
            seconds, samples = time.perf_counter() - began, learner.steps - steps
        row = {
            "Engine": f"`{engine}`",
            "Characters": f"{count:,}",
            "Samples a second": f"{samples / seconds:,.0f}",
            "Physics alone": f"{samples / world.engine_seconds:,.0f}",
            "An update": f"{1000 * seconds / _TIMED_UPDATES:.0f} ms",
        }
        yield row, learner.practice.blow_ups == 0


def walk() -> Rows:
    for recipe, assignments in RECIPES.items():
        flags = ["--engine", "warp", "--no-view", *(f"--set={each}" for each in assignments)]
        for seed in SEEDS:
            run = train("walk", f"gpu-walk-{seed}", seed, *flags)
            brain = run.folder / run.summary["brain"]
            plain, pushed = (score_brain(brain, push_newtons=push) for push in (0.0, 150.0))
            row = {
                "Recipe": recipe,
                "Seed": str(seed),
                "Command to exit": f"{run.seconds:.0f} s",
                "Training": f"{run.summary['samples'] / run.summary['samples_per_second']:.0f} s",
                "Samples": f"{run.summary['samples'] / 1e6:.2f} M",
                "`success`": f"{plain['success']:.2f}",
                **_quality(plain),
                "Survives 150 N": f"{pushed['survival']:.2f}",
            }
            floors = [
                run.summary["ended_by"] == "target" and pushed["survival"] >= 0.8,
                plain["survival"] >= 0.95 and plain["success"] >= 0.9,
                plain["pose_error_cm"] <= 5 and plain["foot_slip_cm_s"] <= 10,
            ]
            yield row, all(floors)


def _quality(card: dict[str, Any]) -> dict[str, str]:
    return {
        "`survival`": f"{card['survival']:.2f}",
        "Pose error, cm": f"{card['pose_error_cm']:.2f}",
        "Foot slip, cm/s": f"{card['foot_slip_cm_s']:.1f}",
    }


if __name__ == "__main__":
    if not torch.cuda.is_available():
        sys.exit("This benchmark needs a CUDA device, and torch finds none.")
    hardware = f"{machine()} The GPU is an {torch.cuda.get_device_name(0)}."
    sys.exit(run_benchmarks("gpu.md", (agreement, speed, walk), __doc__, hardware))
