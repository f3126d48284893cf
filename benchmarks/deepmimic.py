"""DeepMimic's clips and bodies, beside its figures. Rewrites the tables of docs/deepmimic.md.

python -m benchmarks.deepmimic [headline] [other_clips] [bodies] [paper]

Run it on a quiet machine. `paper` measures the brains that the other three leave in
results/benchmarks. It exits with 1 if a floor is missed.
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import paper_measures
from benchmarks.runs import RESULTS, Rows, run_benchmarks, score, sweep, train
from trainer.runs.folder import RunFolder

HEADLINE = ("walk", "run", "spinkick", "cartwheel", "backflip")
OTHERS = (
    *("spin", "sideflip", "dance_b", "dance_a", "dance_spin", "roll", "jump", "kick", "punch"),
    *("getup_facedown", "getup_faceup", "crawl", "jog", "stealthy_walk", "zombie_walk"),
)
SEED, MINUTES, LEAST_SURVIVAL, LEAST_OTHERS = 1, 10, 0.9, 11
_PAPERS_BODY = "deepmimic/characters/humanoid3d.txt"
# The recipe, and for imitate.yaml the character and the clip.
BODIES = {
    "The paper's humanoid, walk": ("imitate", _PAPERS_BODY, "walk"),
    "The paper's humanoid, backflip": ("imitate", _PAPERS_BODY, "backflip"),
    "Atlas, backflip": ("imitate", "atlas", "backflip"),
    "`atlas.yaml`": ("atlas",),
    "`trex.yaml`": ("trex",),
    "`dragon.yaml`": ("dragon",),
    "`dog.yaml`": ("dog",),
}
# From the paper's tables: return, millions of samples, and the push forwards / sideways.
PUBLISHED = {
    "Walk": ("deepmimic-walk", 0.985, 61, "240 / 300"),
    "Run": ("deepmimic-run", 0.951, 53, "720 / 300"),
    "Spin kick": ("deepmimic-spinkick", 0.748, 67, "690 / 600"),
    "Cartwheel": ("deepmimic-cartwheel", 0.804, 51, "200 / 470"),
    "Backflip": ("deepmimic-backflip", 0.729, 72, "440 / 100"),
    "Walk, the paper's body": ("humanoid3d-walk", 0.985, 61, "240 / 300"),
    "Backflip, the paper's body": ("humanoid3d-backflip", 0.729, 72, "440 / 100"),
    "Atlas, walk": (f"atlas-{SEED}", 0.988, 44, ""),
    "Atlas, backflip": ("atlas-backflip", 0.630, 63, ""),
    "T-Rex": (f"trex-{SEED}", 0.979, 140, ""),
    "Dragon": (f"dragon-{SEED}", 0.990, 139, ""),
}


def clip_file(name: str) -> str:
    return f"deepmimic/motions/humanoid3d_{name}.txt"


def headline() -> Rows:
    for name in HEADLINE:
        flags = "--clip", clip_file(name), "--minutes", str(MINUTES)
        run = train("imitate", f"deepmimic-{name}", SEED, *flags)
        cells, met = _judged(run.folder, run.seconds, run.summary, score(run.folder))
        yield {"Clip": name, **cells}, met


def other_clips() -> Rows:
    varied = [f"clip={','.join(map(clip_file, OTHERS))}"]
    runs = sweep("imitate", "deepmimic-others", vary=varied, seeds=1, minutes=MINUTES)
    judged = [
        _judged(cell["run"], cell["summary"]["wall_seconds"], cell["summary"], cell["scorecard"])
        for (cell,) in runs.by_setting
    ]
    enough = sum(met for _, met in judged) >= LEAST_OTHERS
    for name, (cells, _) in sorted(zip(OTHERS, judged, strict=True)):
        yield {"Clip": name, **cells}, enough


def bodies() -> Rows:
    for label, (recipe, *asked) in BODIES.items():
        run_id, flags = f"{recipe}-{SEED}", []
        if asked:
            character, clip = asked
            run_id = f"{Path(character).stem}-{clip}"
            flags = ["--character", character, "--clip", clip_file(clip)]
        run = train(recipe, run_id, SEED, *flags, "--minutes", str(MINUTES))
        cells, met = _judged(run.folder, run.seconds, run.summary, score(run.folder))
        yield {"Body": label, **cells}, met or "backflip" in asked


def paper() -> Rows:
    for label, (run_id, published, millions, pushes) in PUBLISHED.items():
        folder = RESULTS / run_id
        summary = RunFolder(folder).read_summary() or sys.exit(f"{folder} is missing. {__doc__}")
        returns = paper_measures.normalised_return(folder)
        largest = paper_measures.largest_push_n(folder).values() if pushes else []
        row = {
            "Skill": label,
            "Return, paper's formula": f"{returns['paper']:.3f}",
            "Its code's": f"{returns['code']:.3f}",
            "Published": f"{published:.3f}",
            "Samples": f"{summary['samples'] / 1e6:.1f} M",
            "Published samples": f"{millions} M",
            "Largest push, N": " / ".join(str(newtons or 0) for newtons in largest),
            "Published push": pushes,
        }
        yield row, True


def _judged(
    run: Path, seconds: float, summary: dict[str, Any], card: dict[str, Any]
) -> tuple[dict[str, str], bool]:
    """A clip that goes right round counts only if the body does too, and lands."""
    landed = paper_measures.turns(run, episodes=16).share.mean()
    joint, peak_nm = max(card["peak_torque_nm"].items(), key=lambda peak: peak[1])
    cells = {
        "Time": f"{seconds:.0f} s",
        "Samples": f"{summary['samples'] / 1e6:.1f} M",
        "`survival`": f"{card['survival']:.2f}",
        "Turns landed": "" if np.isnan(landed) else f"{landed:.0%}",
        "Pose error": f"{card['pose_error_cm']:.1f} cm",
        "Foot slip": f"{card['foot_slip_cm_s']:.0f} cm/s",
        "`strength`": f"{card['strength']:g}",
        "Peak torque": f"{peak_nm:.0f} N·m, {joint}",
    }
    in_time = seconds <= 60 * MINUTES and card["strength"] <= 2
    return cells, in_time and card["survival"] >= LEAST_SURVIVAL and not landed < LEAST_SURVIVAL


if __name__ == "__main__":
    sys.exit(run_benchmarks("deepmimic.md", (headline, other_clips, bodies, paper), __doc__))
