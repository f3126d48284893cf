"""What earlier releases stored still opens. Each folder of released/ was written by one of them."""

import shutil
from pathlib import Path

import onnxruntime
import pytest
import torch

from animation.characters.kinematics import Kinematics
from animation.characters.loading import load_character
from trainer.config.loading import load_config
from trainer.evaluation.brain_file import BrainFile
from trainer.evaluation.scoring import score_brain
from trainer.evolving.history import History
from trainer.runs.checkpoints import CheckpointStore
from trainer.runs.curves import read_curves
from trainer.tasks.stage import build_stage
from trainer.tasks.world import World
from trainer.training.run import export_run, train
from trainer.training.saving import stored_skill

RELEASED = Path(__file__).parent / "released"
BRAIN = "run/Old.onnx"


@pytest.fixture(params=sorted(folder.name for folder in RELEASED.glob("format-*")))
def release(request, tmp_path):
    return shutil.copytree(RELEASED / request.param, tmp_path / request.param)


def test_a_stored_run_exports_the_brain_that_it_did_then_and_both_score_alike(release, tmp_path):
    (exported,) = export_run(release / "run", tmp_path / "now.onnx")
    then, now, count = BrainFile(release / BRAIN), BrainFile(exported), 8
    engine = build_stage(then.skill, "mujoco", count, 0, scoring=True)
    world = World(then.skill, engine, 0, 200.0, False)
    world.start(torch.arange(count), anywhere=True)
    for _ in range(45):  # past the end of the clip
        world.look()
        outputs = then(world.inputs, world.memory)
        torch.testing.assert_close(now(world.inputs, world.memory), outputs, rtol=0, atol=1e-4)
        world.step(*outputs)

    old, new = (score_brain(brain, 2, seconds=0.5) for brain in (release / BRAIN, exported))
    assert old["survival"] == new["survival"] and new["seconds_upright"] == 0.5
    assert new["pose_error_cm"] == pytest.approx(old["pose_error_cm"], abs=0.01)


@pytest.mark.parametrize("release", [f"format-{n}" for n in (1, 2, 3, 4, 5, 7)], indirect=True)
def test_a_stored_run_resumes_without_its_files(release):
    store = CheckpointStore(release / "run" / "Old", "Old")
    checkpoint = store.latest()
    assert checkpoint.step == {"format-2": 16_000}.get(release.name, 64)
    flags = {"results_dir": str(release), "run_id": "run", "resume": True}
    config = load_config(release / "recipe.yaml", f"max_steps={checkpoint.step + 64}", **flags)
    assert stored_skill(checkpoint, config.behaviors["Old"].skill) is not None
    assert train(config)["samples"] == checkpoint.step + 64 == store.latest().step


def test_the_second_releases_brain_keeps_its_skeleton_frames_and_options():
    skill = BrainFile(RELEASED / "format-2" / BRAIN).skill
    (binding,), (frames,) = skill.bindings, skill.source_frames
    assert len(binding.joint_of) == 15 and frames.fps == pytest.approx(30.0)
    (clip,) = skill.settings.clip_entries()
    assert (clip.file, clip.mirror, clip.loop, clip.speed) == ("stroll.bvh", True, True, 0.9)
    assert (skill.settings.height_m, skill.settings.randomisation.push_m_s2) == (1.6, 1.43)


@pytest.mark.parametrize("release", ["format-6"], indirect=True)
def test_a_stored_evolving_kick_carries_on_its_stages_and_its_curves(release):
    folder, flags = release / "run" / "Old", {"results_dir": str(release), "run_id": "run"}
    before = History.of(CheckpointStore(folder, "Old").latest()).log
    config = load_config(release / "recipe.yaml", "max_steps=400", resume=True, **flags)
    # One update, as the verdict's probe and whole episode, of 30 steps each, then fill the budget.
    assert train(config, last_exam=False, report=False)["samples"] == 336 + 32 + 60
    after = History.of(CheckpointStore(folder, "Old").latest()).log
    assert len(after.stages) == 4 and after.stages[:3] == before.stages
    assert list(read_curves(folder)["Evolve/score"]) == [60, 152, 244, 336, 428]


@pytest.mark.parametrize("release", ["scene-1"], indirect=True)
def test_a_stored_scene_run_resumes_in_its_lesson_and_exports_the_same_brain(release):
    def decisions():
        brain = onnxruntime.InferenceSession(release / "run" / "Aim.onnx")
        feed = {each.name: torch.ones(3, each.shape[1]).numpy() for each in brain.get_inputs()}
        feed["obs_0"] *= [[-0.5], [0.1], [0.7]]
        kinds = ("continuous", "discrete")
        return brain.run([f"deterministic_{kind}_actions" for kind in kinds], feed)

    then, flags = decisions(), {"results_dir": str(release), "run_id": "run", "editor_port": 0}
    (release / "run" / "Aim.onnx").unlink()
    summary = train(load_config(release / "recipe.yaml", resume=True, **flags))
    assert (summary["samples"], summary["lessons"]) == (101, {"prize": 1})
    torch.testing.assert_close(decisions(), then)


def test_a_stored_character_and_a_stored_card_mean_what_they_did():
    lamp = Kinematics(load_character(str(RELEASED / "character-1" / "lamp.yaml")))
    assert (lamp.dof_count, lamp.masses_kg.sum()) == (4, 4.5)
    base, _, head = lamp.rest_pose()[0]
    assert head - base == pytest.approx([0.0, 0.0, 0.5])
    card = BrainFile(RELEASED / "format-6" / BRAIN).card
    assert card.model_validate_json((RELEASED / "format-6/run/character.json").read_bytes()) == card
