"""What earlier releases stored still opens. Each folder of released/ was written by one of them."""

import shutil
from pathlib import Path

import pytest
import torch

from trainer.config.loading import load_config
from trainer.evaluation.brain_file import BrainFile
from trainer.evaluation.scoring import score_brain
from trainer.runs.checkpoints import CheckpointStore
from trainer.tasks.stage import build_stage
from trainer.tasks.world import World
from trainer.training.run import export_run, train
from trainer.training.saving import stored_skill

RELEASED = Path(__file__).parent / "released"
BRAIN = "run/Old.onnx"


@pytest.fixture(params=sorted(folder.name for folder in RELEASED.iterdir()))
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
