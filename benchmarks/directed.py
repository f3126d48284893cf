"""Tasks, terrain and many skills, beside DeepMimic's. Rewrites docs/deepmimic-tasks.md.

python -m benchmarks.directed [tasks] [terrain] [hero] [skills] [aiming] [heightmap]

The first three score the brains of exports/. The others train, one core to a run, and carry on
where they stopped: delete results/benchmarks to measure afresh.
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import torch

from benchmarks.runs import RESULTS, ROOT, Rows, cost_of, measure, run_benchmarks, spent, sweep
from trainer.evaluation.brain_file import BrainFile
from trainer.evaluation.episodes import run_episodes
from trainer.evaluation.scoring import score_brain
from trainer.tasks.rewards import Choice, Rewards
from trainer.tasks.world import World
from trainer.threads import one_torch_thread

EPISODES, SEED = 200, 1
# Each is two or three minutes of one core.
ABLATION_SAMPLES = {"strike": 800_000, "throw": 1_200_000, "terrain_mixed": 700_000}
SKILLS = ("jump", "strike", "throw", "backflip")
# The paper's samples, in millions, and its success where it gives one.
PAPER = {
    "heading": "85 M",
    "strike": "0.99, 85 M",
    "throw": "0.75, 221 M",
    "terrain_mixed": "466 M",
    "terrain_gaps": "265 M",
    "terrain_beam": "124 M",
    "terrain_stairs": "174 M (Atlas)",
}
PAPER_ABLATION = {"strike": ("", "0.99", "0.19", "0.55"), "throw": ("", "0.75", "0.05", "0.93")}


def tasks() -> Rows:
    for name, floor in (("heading", 0.9), ("strike", 0.9), ("throw", 0.6)):
        card = _scored(_shipped(name), seconds=9.1)
        row = {"Brain": f"`{name}`", **_survived(card), "Attempts": str(card["attempts"])}
        yield row | cost_of(name) | {"The paper's": PAPER[name]}, card["success"] >= floor


def terrain() -> Rows:
    for name in (name for name in PAPER if name.startswith("terrain")):
        half, whole = (_scored(_shipped(name), difficulty=each) for each in (0.5, 1.0))
        row = {"Brain": f"`{name}`", **_crossed(half, whole)}
        row |= {"Speed": f"{half['gait']['speed_m_s']:.1f} m/s"}
        yield row | cost_of(name) | {"The paper's": PAPER[name]}, half["success"] >= 0.7


def hero() -> Rows:
    scenes = {"Slopes of 10°": 0, "With a crate and a ball as well": 2}
    for label, props in scenes.items():
        card = _scored(_shipped("hero"), episodes=220, loose_props=props)
        row = {"Scene": label, "`survival`": f"{card['survival']:.3f}"}
        row |= {"Back up in 6 s": f"{card['success']:.3f} of {card['attempts']}"}
        met = bool(props) or (card["survival"] >= 0.85 and card["success"] >= 0.8)
        yield row | _motion(card) | cost_of("hero"), met


def skills() -> Rows:
    card = _scored(_shipped("selector"))
    row = {"Brain": "`selector`", **_survived(card), **cost_of("selector")}
    yield row, card["survival"] >= 0.85

    varied = [f"motions={','.join(f'[{name}]' for name in SKILLS)}"]
    changes = "strength=2", "target.min_steps=400000", "first_frame_starts=0.25"
    cells = _cells("imitate", "composite", *changes, vary=varied)
    brain = RESULTS / "composite" / "composite.onnx"
    measure("compose", *(str(Path(cell["brain"]).parent) for cell in cells), "-o", str(brain))
    card = _scored(brain)
    row = {
        "Brain": f"A composite. It chose {_own_choices(brain)}",
        **_survived(card),
        **spent([c["summary"] for c in cells]),
    }
    yield row, card["survival"] >= 0.85

    (cell,) = _cells("multi_clip", "multi-clip")
    card, shares = _scored(cell["brain"]), _best_shares(Path(cell["brain"]))
    row = {"Brain": f"`multi_clip.yaml`. Best were {shares}", **_survived(card)}
    yield row | spent([cell["summary"]]), True


def aiming() -> Rows:
    for task in ("strike", "throw"):
        plain, none = f"{task}: {{aim: false}}", "smoothness: 0, grip: 0"
        changes = {
            "The recipe": "{}",
            "Both rewards, no aiming": f"{{{plain}}}",
            "Imitation alone": f"{{{plain}, rewards: {{goal: 0}}}}",
            "The task's reward alone": f"{{{plain}, rewards: {{imitation: 0, {none}}}}}",
        }
        cells = _ablation(task, changes)
        for label, cell, paper in zip(changes, cells, PAPER_ABLATION[task], strict=True):
            card = _scored(cell["brain"], seconds=3.5)
            row = {"Task": f"`{task}`", "Trained with": label, **_figures(card)}
            yield row | {"The paper's `success`": paper} | spent([cell["summary"]]), True


def heightmap() -> Rows:
    changes = {
        "The recipe": "{}",
        "No planning of steps": "{heightmap: {plan_steps: false}}",
        "No heightmap": "{heightmap: false}",
    }
    for label, cell in zip(changes, _ablation("terrain_mixed", changes), strict=True):
        half, whole = (_scored(cell["brain"], difficulty=each) for each in (0.5, 1.0))
        yield {"`terrain_mixed`": label, **_crossed(half, whole), **spent([cell["summary"]])}, True


def _ablation(recipe: str, changes: dict[str, str]) -> list[dict[str, Any]]:
    budget = f"max_steps={ABLATION_SAMPLES[recipe]}", "target=false", "exam_interval=5000000"
    varied = [f"skill={','.join(changes.values())}"]
    return _cells(recipe, f"ablation-{recipe}", *budget, vary=varied)


def _cells(recipe: str, run_id: str, *changes: str, **options: Any) -> list[dict[str, Any]]:
    runs = sweep(recipe, run_id, *changes, seeds=1, episodes=8, **options)
    return [cell for (cell,) in runs.by_setting]


def _shipped(name: str) -> Path:
    return ROOT / "exports" / name / "brain.onnx"


def _scored(brain: Path | str, episodes: int = EPISODES, **options: Any) -> dict[str, Any]:
    return score_brain(Path(brain), episodes, seed=SEED, **options)


def _own_choices(brain: Path) -> str:
    """How often it draws each skill, where it has no orders."""
    file = BrainFile(brain)
    with one_torch_thread():
        played = run_episodes(
            file.skill, lambda w: file(w.inputs, w.memory), 48, 20.0, SEED, "mujoco", 0.0
        )
    drawn = played.command[::2, 1:, 0][(played.alive & (played.phase == 0.0))[::2, 1:]]
    return _shares(file, drawn.numpy())


def _shares(file: BrainFile, clips: np.ndarray) -> str:
    motions = enumerate(file.skill.table.motions)
    return ", ".join(f"{motion.name} {np.mean(clips == index):.0%}" for index, motion in motions)


def _best_shares(brain: Path) -> str:
    """How often each clip is the one that the reward goes by."""
    file, counts = BrainFile(brain), []
    rewards, still = Rewards(file.skill), Choice(torch.zeros(1, 1), torch.ones(1))

    def act(world: World) -> tuple[torch.Tensor, torch.Tensor]:
        counts.append(rewards.best_imitation(world, still)[1])
        return file(world.inputs, world.memory)

    with one_torch_thread():
        run_episodes(file.skill, act, 32, 12.0, SEED, "mujoco", 0.0)
    return _shares(file, np.concatenate(counts))


def _figures(card: dict[str, Any]) -> dict[str, str]:
    return {f"`{key}`": f"{card[key]:.3f}" for key in ("success", "survival")} | _motion(card)


def _survived(card: dict[str, Any]) -> dict[str, str]:
    return {"Seconds": f"{card['seconds']:g}", **_figures(card)}


def _crossed(half: dict[str, Any], whole: dict[str, Any]) -> dict[str, str]:
    shares = {"Crossed at 0.5": f"{half['success']:.3f}", "At 1": f"{whole['success']:.3f}"}
    return shares | _motion(half)


def _motion(card: dict[str, Any]) -> dict[str, str]:
    slip = f"{card['foot_slip_cm_s']:.0f} cm/s"
    return {"Pose error": f"{card['pose_error_cm']:.1f} cm", "Foot slip": slip}


if __name__ == "__main__":
    benchmarks = tasks, terrain, hero, skills, aiming, heightmap
    sys.exit(run_benchmarks("deepmimic-tasks.md", benchmarks, __doc__))
