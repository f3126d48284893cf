"""The Unitree G1's tracker, scored with physics at 1 kHz. Rewrites docs/g1.md.

python -m benchmarks.g1 [walk] [gait] [clips] [garden]

The last two train, one core to a run, and carry on where they stopped: delete
results/benchmarks to measure afresh.
"""

import json
import sys
from pathlib import Path
from typing import Any

from benchmarks.runs import ROOT, Rows, cost_of, run_benchmarks, spent, sweep
from trainer.evaluation.scoring import score_brain
from trainer.runs.assembly import read_recipe
from trainer.runs.locating import find_brain

EPISODES, SEED = 100, 1
WALK = ROOT / "exports" / "g1_walk"
CLIPS = (
    "cmu_bvh/07_01.bvh",
    *(f"g1_motions/output_{name}.csv" for name in ("wave", "high5", "dance", "jumpjack")),
)
SOURCE_GAIT = {"steps": 8, "distance_m": 3.3, "stride_s": 0.99, "steps_per_min": 121}


def walk() -> Rows:
    card = _scored(find_brain(str(WALK)))
    wall_s = json.loads((WALK / "scorecard.json").read_text("utf-8"))["training"]["wall_seconds"]
    ratio = card["gait"]["bob_per_sway"]
    row = _figures(card) | {"Bob ÷ sway": f"{ratio:.2f}"} | cost_of("g1_walk")
    met = card["survival"] >= 0.95 and abs(ratio - 2.0) <= 0.1 and wall_s <= 900.0
    yield row | {"Command to brain": f"{wall_s / 60:.1f} min"}, met


def gait() -> Rows:
    own = score_brain(find_brain(str(WALK)), 20, 3.7, SEED)["gait"]
    for name, figures in (("Footwork's", own), ("The source's", SOURCE_GAIT | {"bob_per_sway": 2})):
        keys = (*SOURCE_GAIT, "bob_per_sway")
        yield {"In 3.7 s": name} | {f"`{key}`": f"{figures[key]:.3g}" for key in keys}, True


def clips() -> Rows:
    """The floor is the person's walk, and three of the other four."""
    cells = [tracking(clip) for clip in CLIPS]
    person, *others = (cell["scorecard"]["survival"] >= 0.9 for cell in cells)
    for clip, cell in zip(CLIPS, cells, strict=True):
        row = {"Clip": f"`{clip}`", **_figures(cell["scorecard"]), **spent([cell["summary"]])}
        yield row, person and sum(others) >= 3


def tracking(clip: str) -> dict[str, Any]:
    changes = "max_steps=2000000", "episode_seconds=6", "exam_interval=125000"
    options = {
        "clip": [clip],
        "initialize_from": "exports/g1_walk",
        "seeds": 1,
        "episodes": EPISODES,
    }
    ((cell,),) = sweep("g1_walk", f"g1-{Path(clip).stem}", *changes, **options).by_setting
    return cell


def garden() -> Rows:
    scene = read_recipe(ROOT / "configs" / "g1_garden.yaml")[1].scene
    ((cell,),) = sweep("g1_garden", "g1-garden", seeds=1, episodes=2).by_setting
    ball = _scored(Path(cell["brain"]), scene=scene)["football"]
    met = 0.4 <= ball["slowing_m_s2"] <= 1.0 and min(ball["met"], ball["walks_on"]) >= 0.95
    yield {f"`{key}`": f"{value:.2f}" for key, value in ball.items()}, met and ball["stops"] > 0.5


def _scored(brain: Path, **options: Any) -> dict[str, Any]:
    return score_brain(brain, EPISODES, seed=SEED, **options)


def _figures(card: dict[str, Any]) -> dict[str, str]:
    row = {"Seconds": f"{card['seconds']:g}", "`survival`": f"{card['survival']:.2f}"}
    row["Pose error"] = f"{card['pose_error_cm']:.1f} cm"
    return row | {"Foot slip": f"{card['foot_slip_cm_s']:.0f} cm/s"}


if __name__ == "__main__":
    sys.exit(run_benchmarks("g1.md", (walk, gait, clips, garden), __doc__))
