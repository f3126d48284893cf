"""The shipped brains still perform, and the main job works from a real capture."""

import json

import numpy as np
import pytest

from animation.measures.overlap import self_overlap_m
from benchmarks.paper_measures import turns
from trainer.bundled import CONFIGS, EXPORTS
from trainer.config.loading import load_config
from trainer.evaluation.brain_file import BrainFile
from trainer.evaluation.scoring import score_brain
from trainer.runs.assembly import outside_sources, read_recipe
from trainer.runs.locating import find_brain
from trainer.training.run import train

SHIPPED = sorted(folder.name for folder in EXPORTS.iterdir())
# They share a player, which is slow to put together, and so they share a test.
PLAYERS = [name for name in SHIPPED if name.startswith("basketball")]
# The keys in which a brain's training differed from its recipe, as benchmarks.md and rise.md state.
TUNED_OTHERWISE = {
    "walk": {
        "hyperparameters": True,
        "skill": {"rewards": {"grip"}, "exam_interval": True, "target": {"min_steps"}},
    },
    "banana_kick": {
        "max_steps": True,
        "skill": {"evolve": {"tries", "least_reliability"}, "exam_interval": True},
    },
}


def opened(name, request):
    """Its path, the file, and its scorecard."""
    folder = EXPORTS / name
    recipes = folder / "recipe.yaml", CONFIGS / f"{name}.yaml"
    if tuning := TUNED_OTHERWISE.get(name):
        ours, theirs = (read_recipe(each)[0].model_dump(exclude=tuning) for each in recipes)
        assert ours == theirs
    else:
        assert recipes[0].read_text() == recipes[1].read_text()
    stored = {file.name for file in folder.iterdir()} - {"recipe.yaml", "scorecard.json"}
    if outside_sources(read_recipe(folder / "recipe.yaml")[1]):
        assert stored == {"weights.safetensors"}, "a brain would embed third-party data"
        request.getfixturevalue("data_offline")
    brain = find_brain(str(folder))
    file, promised = BrainFile(brain), json.loads((folder / "scorecard.json").read_text())
    card = json.loads(brain.with_name("character.json").read_text())
    assert card == file.card.model_dump(mode="json")
    assert promised["strength"] <= 2 and promised["training"]["samples"] > 0
    return brain, file, promised


def test_the_player_and_its_coaches_still_earn_their_scorecards(request):
    assert len(PLAYERS) == 5
    for name in PLAYERS:
        brain, _, promised = opened(name, request)
        scorecard = score_brain(brain, 33 if name == "basketball" else 16, seed=7)
        # Three deviations of so few attempts.
        share, count = min(promised["success"], 0.95), scorecard["attempts"]
        least = share - 3.0 * (share * (1.0 - share) / count) ** 0.5
        assert count >= 16 and scorecard["success"] > max(least, 0.0), name
        assert all(scorecard.get("success_by_drill", {}).values())


@pytest.mark.parametrize("name", sorted(set(SHIPPED) - set(PLAYERS)))
def test_a_shipped_brain_is_its_recipes_and_still_earns_its_scorecard(name, tmp_path, request):
    brain, file, promised = opened(name, request)
    seconds = {"walk": 20, "balance": 20, "terrain_stairs": 20, "strike": 5, "g1_walk": 5}.get(
        name, promised["seconds"] if file.skill.settings.kicks else 10
    )
    scorecard = score_brain(brain, 20, seconds, seed=7, record=tmp_path / "record.npz")
    assert scorecard["survival"] >= (0.95 if promised["survival"] == 1.0 else 0.85)
    assert scorecard["success"] is None or scorecard["success"] >= 0.85
    assert scorecard.get("scored_round_the_wall", 1.0) >= 0.7
    assert scorecard["pose_error_cm"] == pytest.approx(promised["pose_error_cm"], rel=0.2)
    assert scorecard["foot_slip_cm_s"] == pytest.approx(promised["foot_slip_cm_s"], 0.15, 1.0)
    record = np.load(tmp_path / "record.npz")
    poses = (record[key][:6].astype(float) for key in ("body_pos", "body_quat"))
    # Limbs that do not collide overlap as the reference's do, and a tuck presses thighs together.
    kinematics, motion = file.skill.kinematics, file.skill.table.motions[0]
    allowed_m = 0.025 if file.skill.demands.acrobatic else 0.015
    if file.skill.settings.task in ("heading", "hero", "cross", "basketball"):
        allowed_m = 0.045  # a runner's legs can knock together for a step, in a turn or a stumble
    if not file.skill.character.self_collision:
        reference = kinematics.forward(motion.root_pos, motion.root_quat, motion.joint_pos)
        allowed_m += self_overlap_m(kinematics, *reference).max()
    assert self_overlap_m(kinematics, *poses).max() < allowed_m


def test_the_flip_goes_right_round_in_the_air_and_lands():
    flips = turns(EXPORTS / "backflip", episodes=8, seconds=8.0, seed=7)
    assert (flips.turns == 3).all() and (flips.longest_flight_s > 0.45).all()


def test_the_walk_reaches_its_goals_with_a_human_gait_while_being_shoved():
    scorecard = score_brain(EXPORTS / "walk" / "brain.onnx", 30, seed=8, push_newtons=150.0)
    assert scorecard["survival"] >= 0.8 and scorecard["success"] >= 0.9
    assert scorecard["pose_error_cm"] <= 5 and scorecard["foot_slip_cm_s"] <= 10
    gait = scorecard["gait"]
    assert 100 < gait["steps_per_min"] < 125
    assert gait["bob_hz"] / gait["sway_hz"] == pytest.approx(2.0, abs=0.15)


def test_a_captured_walk_becomes_a_brain_that_chases_goals(data_dir, tmp_path):
    clip = str(data_dir / "cmu_bvh" / "07_01.bvh")
    enough = "target={survival: 0.9, push_newtons: 0, pose_error_cm: 5, foot_slip_cm_s: 10}"
    config = load_config(
        CONFIGS / "walk.yaml",
        enough,
        "target.min_steps=0",
        "exam_interval=125000",  # so that a narrow miss does not double the training
        "max_steps=1.5e6",
        clip=[clip],
        seed=1,
        results_dir=str(tmp_path),
    )
    summary = train(config)
    scorecard = score_brain(config.checkpoint_settings.run_path / summary["brain"], 30)
    assert summary["ended_by"] == "target"
    assert scorecard["survival"] >= 0.8 and scorecard["success"] >= 0.8
    assert scorecard["gait"]["speed_m_s"] > 0.8
