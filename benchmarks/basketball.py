"""Skills with a ball, beside SkillMimic's. Rewrites docs/skillmimic.md.

python -m benchmarks.basketball [skills] [games] [anywhere] [rewards] [from_scratch]

The first two score the brains of exports/. The others train, one core to a run, and carry on
where they stopped: delete results/benchmarks to measure afresh.
"""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.heat_maps import Attempts, draw_heat_maps
from benchmarks.runs import ROOT, Rows, cost_of, run_benchmarks, spent, sweep
from trainer.evaluation.brain_file import BrainFile
from trainer.evaluation.episodes import run_episodes
from trainer.evaluation.scoring import score_brain
from trainer.runs.assembly import read_recipe
from trainer.runs.locating import find_brain
from trainer.tasks.ball_task import BALL
from trainer.tasks.drills import ANYWHERE, ANYWHERE_M
from trainer.threads import one_torch_thread

ATTEMPTS, MAP_ATTEMPTS, SEED = 200, 400, 1
COMPARED_SAMPLES = 1_800_000  # about ten minutes of one core
PICK_UP_SAMPLES = {1: 500_000, 10: 2_400_000, 26: 2_000_000}  # by the number of clips
# The floor, and the paper's success where it gives one.
DRILLS = {
    "dribble_forward": (0.7, "0.796"),
    **dict.fromkeys(("dribble_left", "dribble_right", "switch", "pass", "catch"), (0.6, "")),
    "pick_up": (0.7, "0.867"),
    "shot": (0.7, "0.979"),
    "layup": (0.7, "0.991"),
}
GAMES = {
    "heading": (0.6, "0.930"),
    "circling": (0.5, "0.799"),
    "throwing": (0.6, "0.934"),
    "scoring": (0.3, "0.803, with no rim"),
}
_STYLE_ALONE = "imitation: 0, ball: 0, relative: 0, contact: 0, style: 0.77"
# The change to dribble.yaml, and the paper's success at dribbling.
REWARDS = {
    "product": ("The recipe: a product", "combine_rewards=product", "0.796"),
    "sum": ("Added up, as in DeepMimic", "combine_rewards=sum", "0.685"),
    "amp": ("AMP in place of tracking", f"skill={{rewards: {{{_STYLE_ALONE}}}}}", "0.136"),
    "no-contact": ("No contact graph", "rewards.contact=0", ""),
}
FROM_SCRATCH = (
    "task=basketball_scoring",
    "episode_seconds=12",
    "actions=absolute",
    "pretrain=false",
    "randomisation=false",
    "exploration_rad=0.3",
    "combine_rewards=sum",
    "skill={rewards: {imitation: 0, ball: 0, relative: 0, contact: 0, smoothness: 0, grip: 0}}",
)


def skills() -> Rows:
    for drill, (floor, paper) in DRILLS.items():
        card = _scored(_shipped("basketball"), drills=[drill])
        row = {"Drill": f"`{drill}`", "`success`": f"{card['success']:.3f}", "Floor": f"{floor}"}
        row |= {"The paper's": paper, "Pose error": f"{card['pose_error_cm']:.1f} cm"}
        yield row | {"Foot slip": f"{card['foot_slip_cm_s']:.0f} cm/s"}, card["success"] >= floor


def games() -> Rows:
    for game, (floor, paper) in GAMES.items():
        card = _scored(_shipped(name := f"basketball_{game}"))
        row = {"Brain": f"`{name}`", "`success`": f"{card['success']:.3f}", "Floor": f"{floor}"}
        yield row | {"The paper's": paper} | cost_of(name), card["success"] >= floor


def anywhere() -> Rows:
    maps, before = {}, -1.0
    for count in PICK_UP_SAMPLES:
        cell = picking_up(count)
        brain, cost = Path(cell["brain"]), spent([cell["summary"]])
        attempts = maps[f"{count} clip{'s' * (count > 1)}"] = _balls_anywhere(brain)
        own, success = _scored(brain, drills=["pick_up"])["success"], attempts.succeeded.mean()
        row = {"Clips": str(count), "Anywhere": f"{success:.3f}", "At its clips' own": f"{own:.3f}"}
        yield row | cost, bool(success > before + 0.05)
        before = success
    draw_heat_maps(maps, ANYWHERE_M, ROOT / "docs" / "images" / "pick-up.png")


def rewards() -> Rows:
    for name, (label, change, paper) in REWARDS.items():
        card = _scored(Path((cell := compared(name, change))["brain"]))
        row = {"Reward": label, **_figures(card), "Pose error": f"{card['pose_error_cm']:.1f} cm"}
        yield row | {"The paper's": paper} | spent([cell["summary"]]), True


def from_scratch() -> Rows:
    cell = compared("from-scratch", *FROM_SCRATCH)
    card = _scored(Path(cell["brain"]))
    row = {"Learner": "Plain PPO", "`success`": f"{card['success']:.3f}"}
    row |= {"Seconds until the end": f"{card['seconds_upright']:.1f}", "The paper's": "0"}
    yield row | spent([cell["summary"]]), True


def compared(name: str, *changes: str) -> dict[str, Any]:
    return _trained("dribble", f"dribble-{name}", COMPARED_SAMPLES, *changes)


def picking_up(count: int) -> dict[str, Any]:
    """From `count` clips, spread evenly through the recipe's."""
    clips = _pick_ups()
    chosen = [clips[at] for at in np.linspace(0, len(clips) - 1, count).round().astype(int)]
    changes = [f"motions={json.dumps(chosen)}"]
    if count == len(clips):  # from the dribbler, so many would take half an hour
        changes.append("checkpoint_settings.initialize_from=exports/basketball")
    return _trained("basketball", f"pick-up-{count}", PICK_UP_SAMPLES[count], *changes)


def _pick_ups() -> list[dict[str, Any]]:
    clips = read_recipe(ROOT / "configs" / "basketball.yaml")[1].clip_entries()
    return [{"file": clip.file, "skill": clip.skill} for clip in clips if clip.skill == "pick_up"]


def _trained(recipe: str, run_id: str, samples: int, *changes: str) -> dict[str, Any]:
    budget = f"max_steps={samples}", "target=false", f"exam_interval={samples}"
    ((cell,),) = sweep(recipe, run_id, *budget, *changes, seeds=1, episodes=4).by_setting
    return cell


def _balls_anywhere(brain: Path) -> Attempts:
    file = BrainFile(brain)
    skill = file.skill.in_scene(None, drills=["pick_up" + ANYWHERE])
    with one_torch_thread():
        played = run_episodes(
            skill, lambda w: file(w.inputs, w.memory), MAP_ATTEMPTS, 10.0, SEED, "mujoco", 0.0
        )
    return Attempts(played.props[:, 0, BALL, :2].numpy(), (played.attempts.sum(dim=1) > 0).numpy())


def _shipped(name: str) -> Path:
    return find_brain(str(ROOT / "exports" / name))


def _scored(brain: Path, **options: Any) -> dict[str, Any]:
    return score_brain(brain, ATTEMPTS, seed=SEED, **options)


def _figures(card: dict[str, Any]) -> dict[str, str]:
    return {f"`{key}`": f"{card[key]:.3f}" for key in ("success", "survival")}


if __name__ == "__main__":
    benchmarks = skills, games, anywhere, rewards, from_scratch
    sys.exit(run_benchmarks("skillmimic.md", benchmarks, __doc__))
