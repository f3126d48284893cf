"""Whole runs, of a few seconds each."""

import json
import signal

import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from animation.errors import InputError
from tests.made_skills import tiny_config, tiny_run
from trainer.cli.main import main
from trainer.evaluation.brain_file import BrainFile
from trainer.runs.checkpoints import CheckpointStore
from trainer.runs.folder import open_run
from trainer.tasks.skill import load_skill
from trainer.training.learner import Learner
from trainer.training.pretraining import pretrain
from trainer.training.run import export_run
from trainer.training.warm_start import warm_start


def store(run, behavior="Balancer"):
    return CheckpointStore(run / behavior, behavior)


def learner_for(tmp_path, *assignments, recipe="balance"):
    (behavior,) = tiny_config(tmp_path, *assignments, recipe=recipe).behaviors.values()
    return Learner(load_skill(behavior.skill), behavior, seed=0)


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    return tiny_run(tmp_path_factory.mktemp("results"), "summary_freq=256")


def test_a_run_leaves_its_brain_summary_and_curves(finished):
    summary, run = finished
    assert json.loads((run / "summary.json").read_text()) == {"format_version": 1, **summary}
    assert summary["samples"] == 1024 and summary["ended_by"] == "max_steps"
    assert 0 < summary["samples_per_second"] < summary["engine_samples_per_second"]
    assert summary["wall_seconds"] > 1024 / summary["samples_per_second"]
    assert summary["cpu_seconds"] > 0
    assert BrainFile(run / summary["brain"]).card.character.name == "humanoid"
    curves = EventAccumulator(str(run / "Balancer")).Reload()
    assert [point.step for point in curves.Scalars("Reward/balance")] == [256, 512, 768, 1024]
    expected = {"Environment/Cumulative Reward", "Losses/Value Loss", "Exam/survival"}
    assert expected <= set(curves.Tags()["scalars"])


def test_the_seed_decides_the_brain(finished, tmp_path):
    def brain(run):
        return (run / "Balancer.onnx").read_bytes()

    assert brain(tiny_run(tmp_path, run_id="same")[1]) == brain(finished[1])
    assert brain(tiny_run(tmp_path, run_id="other", seed=4)[1]) != brain(finished[1])


def test_a_resumed_run_is_the_run_that_was_never_stopped(tmp_path):
    settings = ("episode_seconds=0.5",)
    _, straight = tiny_run(tmp_path, *settings, recipe="walk", run_id="straight")
    tiny_run(tmp_path, *settings, "max_steps=512", recipe="walk")
    summary, resumed = tiny_run(tmp_path, *settings, recipe="walk", resume=True)
    assert summary["samples"] == 1024
    ours, theirs = (store(run, "Walker").latest() for run in (resumed, straight))
    torch.testing.assert_close(ours.tensors, theirs.tensors, rtol=0, atol=0)


def test_resume_works_before_the_first_checkpoint_and_after_the_end(finished, tmp_path):
    with open_run(tiny_config(tmp_path)):
        pass
    for _ in range(2):
        summary, run = tiny_run(tmp_path, resume=True)
        assert summary["samples"] == 1024
        assert (run / "Balancer.onnx").read_bytes() == (finished[1] / "Balancer.onnx").read_bytes()


def test_resume_needs_no_clip_takes_new_settings_and_refuses_another_network(tmp_path, data_dir):
    clip = tmp_path / "secret folder" / "Stroll.BVH"
    clip.parent.mkdir()
    clip.write_bytes((data_dir / "cmu_bvh" / "07_01.bvh").read_bytes())
    tiny_run(tmp_path, "max_steps=256", clip=[str(clip)])
    clip.unlink()
    changes = ("max_steps=768", "hyperparameters.buffer_size=512", "rewards.grip=0")
    summary, run = tiny_run(tmp_path, *changes, resume=True)
    assert summary["samples"] == 768
    assert BrainFile(run / "Balancer.onnx").skill.table.motions[0].name == "Stroll"
    assert b"secret folder" not in (run / "Balancer.onnx").read_bytes()
    before = (run / "configuration.yaml").read_text()
    with pytest.raises(InputError, match=r"hidden_units \[32, 16\]"):
        tiny_run(tmp_path, "network_settings.hidden_units=[8,8]", resume=True)
    assert (run / "configuration.yaml").read_text() == before


def test_ctrl_c_saves_and_exports(tmp_path, monkeypatch):
    improve = Learner.improve

    def interrupted_midway(learner):
        if learner.steps == 256:
            signal.raise_signal(signal.SIGINT)
        return improve(learner)

    monkeypatch.setattr(Learner, "improve", interrupted_midway)
    summary, run = tiny_run(tmp_path)
    assert (summary["ended_by"], summary["samples"]) == ("interrupted", 512)
    assert store(run).latest().step == 512 and (run / "Balancer.onnx").is_file()


def test_a_time_limit_that_has_already_passed_still_gives_a_brain(tmp_path):
    summary, run = tiny_run(tmp_path, "max_steps=1e9", "pretrain=true", minutes=1e-4)
    assert summary["ended_by"] == "minutes" and (run / "Balancer.onnx").is_file()


def test_training_stops_at_its_target_and_goes_on_under_a_stricter_one(tmp_path):
    easy = ("exam_interval=256", "episode_seconds=0.5", "target={survival: 0.9}")
    for resume in (False, True):
        summary, _ = tiny_run(tmp_path, *easy, resume=resume)
        assert (summary["ended_by"], summary["samples"]) == ("target", 256)
    summary, _ = tiny_run(tmp_path, *easy[:2], "target={pose_error_cm: 0.001}", resume=True)
    assert (summary["ended_by"], summary["samples"]) == ("max_steps", 1024)


def test_a_target_waits_for_its_least_steps(tmp_path):
    target = "target={survival: 0.9, min_steps: 700}"
    summary, _ = tiny_run(tmp_path, "exam_interval=256", "episode_seconds=0.5", target)
    assert (summary["ended_by"], summary["samples"]) == ("target", 768)


def test_a_run_that_gets_worse_exports_its_best(tmp_path, monkeypatch):
    improve = Learner.improve

    def ruined_late(learner):
        figures = improve(learner)
        if learner.steps > 256:
            learner.brain.actor[-1].bias.data += 2.0
        return figures

    monkeypatch.setattr(Learner, "improve", ruined_late)
    summary, run = tiny_run(tmp_path, "exam_interval=256", "max_steps=768")
    assert (summary["brain_samples"], store(run).latest().step) == (256, 768)
    (written,) = export_run(run, tmp_path / "best.onnx")
    assert written.read_bytes() == (run / "Balancer.onnx").read_bytes()
    assert BrainFile(written).weights()["actor.4.bias"].abs().max() < 0.5


def test_a_damaged_checkpoint_stops_a_resume_with_the_way_out(tmp_path):
    _, run = tiny_run(tmp_path, "max_steps=256")
    latest = store(run).files()[-1]
    latest.write_bytes(latest.read_bytes()[:-100])
    with pytest.raises(InputError, match=r"Balancer-256\.safetensors is damaged\. Delete it"):
        tiny_run(tmp_path, resume=True)
    latest.unlink()
    assert tiny_run(tmp_path, resume=True)[0]["samples"] == 1024


def test_a_bad_clip_exits_2_and_costs_no_earlier_run(finished, tmp_path, capsys):
    _, run = finished
    (tmp_path / "empty.bvh").touch()
    place = ["--results-dir", str(run.parent), "--force", "--clip", str(tmp_path / "empty.bvh")]
    assert main(["train", "configs/balance.yaml", *place]) == 2
    assert "empty.bvh" in capsys.readouterr().err
    assert (run / "Balancer.onnx").is_file() and store(run).latest().step == 1024


def test_a_warm_start_acts_as_its_source_and_a_mismatch_is_named(finished, tmp_path):
    source = finished[1] / "Balancer.onnx"
    learner = learner_for(tmp_path)
    warm_start(learner, source)
    world = learner.practice.world
    with torch.no_grad():
        targets, _ = learner.brain.act(world.seen)
    np.testing.assert_allclose(targets, BrainFile(source)(world.inputs, world.memory)[0], atol=1e-4)
    with pytest.raises(InputError, match=r"hidden_units: \[32, 16\]"):
        warm_start(learner_for(tmp_path, "network_settings.hidden_units=[8]"), source)
    with pytest.raises(InputError, match=r"actions: residual"):
        warm_start(learner_for(tmp_path, "actions=absolute"), source)


def test_another_recipe_can_start_from_a_run_id(finished):
    _, source = finished
    options = {"recipe": "imitate", "run_id": "next", "initialize_from": source.name}
    _, run = tiny_run(source.parent, "max_steps=256", "pretrain=true", **options)
    # So early, only the critic has learned, and cloning has left the weights alone.
    ours, theirs = BrainFile(run / "Imitator.onnx"), BrainFile(source / "Balancer.onnx")
    assert torch.equal(ours.weights()["actor.2.weight"], theirs.weights()["actor.2.weight"])


@pytest.mark.parametrize("actions", ["residual", "absolute"])
def test_cloning_the_teacher_keeps_a_walker_up_for_longer(tmp_path, actions):
    settings = ("hyperparameters.buffer_size=1024", "network_settings.hidden_units=[128,128]")
    learner = learner_for(
        tmp_path, *settings, f"actions={actions}", "episode_seconds=100", recipe="imitate"
    )
    practice = learner.practice

    @torch.no_grad()
    def falls():
        still = torch.zeros(learner.count, learner.brain.action_size)
        steps = (practice.step(*learner.brain.act(practice.world.seen), still) for _ in range(90))
        return sum(outcome.failed.sum() for outcome in steps)

    before = falls()
    assert pretrain(learner, 300) < 0.05
    assert falls() < 0.8 * before  # the teacher also loses episodes by lagging
