"""What each part of the recipe is worth. Rewrites the ablations of docs/deepmimic.md.

python -m benchmarks.ablations [episodes] [timing] [balance] [cloning]

Each setting trains on three seeds for a fixed number of samples, one core to a run, so a busy
machine changes only the times. An interrupted table carries on where it stopped: delete
results/benchmarks to measure afresh.
"""

import shutil
import sys
from statistics import fmean
from typing import Any

from benchmarks import paper_measures
from benchmarks.runs import ROOT, Rows, Sweep, run_benchmarks, sweep
from trainer.evaluation.scoring import score_brain

WALK_SAMPLES, FLIP_SAMPLES = 400_000, 600_000  # each up to two minutes of one core
EPISODES = 50
FLIP, WALK = (f"deepmimic/motions/humanoid3d_{name}.txt" for name in ("backflip", "walk"))
CLONING_STEPS = (0, 20, 200, 10_000)


def episodes() -> Rows:
    changes = {
        "imitate.yaml": "{}",
        "Without RSI": "{reference_state_init: false}",
        "Without early termination": "{early_termination: false}",
    }
    runs = _sweep("episodes", "imitate", [f"skill={','.join(changes.values())}"], clip=[FLIP])
    shutil.copyfile(runs.plot, ROOT / "docs" / "images" / "ablations.svg")
    for label, cells in zip(changes, runs.by_setting, strict=True):
        returns = [paper_measures.normalised_return(c["brain"], 16, 10.0)["code"] for c in cells]
        turned = [paper_measures.turns(c["brain"], 16, 10.0).share.mean() for c in cells]
        extra = {"Flips landed": f"{fmean(turned):.0%}", "Return": f"{fmean(returns):.2f}"}
        yield {"Backflip": label, **_outcome(cells), **extra}, True


def timing() -> Rows:
    varied = ["timing=fixed,adaptive"]
    runs = _sweep("timing", "imitate", varied, "randomisation.push_m_s2=3.5", clip=[WALK])
    for kind, cells in zip(("fixed", "adaptive"), runs.by_setting, strict=True):
        pushes = [paper_measures.largest_push_n(cell["brain"]) for cell in cells]
        row = {"`timing`": f"`{kind}`", **_outcome(cells), **_pushed(cells, 200, 300)}
        for way in ("forwards", "sideways"):
            row[f"Largest push {way}"] = ", ".join(str(each[way]) for each in pushes) + " N"
        yield row, True


def balance() -> Rows:
    with_it = _cloning("residual").by_setting[CLONING_STEPS.index(200)]
    (without,) = _sweep("balance", "walk", [], "rewards.balance=0").by_setting
    for label, cells in (("walk.yaml", with_it), ("Without the balance reward", without)):
        yield {"Walk": label, **_outcome(cells), **_pushed(cells, 100)}, True


def cloning() -> Rows:
    for actions in ("residual", "absolute"):
        for steps, cells in zip(CLONING_STEPS, _cloning(actions).by_setting, strict=True):
            cpu_s = fmean(cell["summary"]["cpu_seconds"] for cell in cells)
            setting = {"`actions`": f"`{actions}`", "`pretrain.steps`": f"{steps:,}"}
            yield setting | _outcome(cells) | {"CPU time": f"{cpu_s:.0f} s"}, True


def _cloning(actions: str) -> Sweep:
    varied = [f"pretrain.steps={','.join(map(str, CLONING_STEPS))}"]
    return _sweep(f"cloning-{actions}", "walk", varied, f"actions={actions}")


def _sweep(name: str, recipe: str, vary: list[str], *changes: str, **flags: Any) -> Sweep:
    samples = FLIP_SAMPLES if flags.get("clip") == [FLIP] else WALK_SAMPLES
    budget = f"max_steps={samples}", "target=false", "exam_interval=100000"
    return sweep(
        recipe, f"ablation-{name}", *budget, *changes, vary=vary, episodes=EPISODES, **flags
    )


def _outcome(cells: list[dict[str, Any]]) -> dict[str, str]:
    cards = [cell["scorecard"] for cell in cells]
    return {
        "`survival`, by seed": _listed([card["survival"] for card in cards]),
        "Upright, of 20 s": f"{fmean(card['seconds_upright'] for card in cards):.1f} s",
        "Pose error": f"{fmean(card['pose_error_cm'] for card in cards):.1f} cm",
    }


def _pushed(cells: list[dict[str, Any]], *forces_n: int) -> dict[str, str]:
    return {
        f"Survives {newtons} N": _listed(
            [score_brain(c["brain"], EPISODES, push_newtons=newtons)["survival"] for c in cells]
        )
        for newtons in forces_n
    }


def _listed(shares: list[float]) -> str:
    return ", ".join(f"{share:.2f}" for share in shares)


if __name__ == "__main__":
    sys.exit(run_benchmarks("deepmimic.md", (episodes, timing, balance, cloning), __doc__))
