"""Whole runs in the stand-in editor. A tiny run has 32 characters, and 8 steps to an update."""

import json
import shlex
import signal
import sys

import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from animation.errors import InputError
from env_bridge.link.link import Link
from tests.made_skills import tiny_config, tiny_run
from tests.stand_ins.editor_process import ROOT, editor_command, free_port
from trainer.bundled import CONFIGS
from trainer.config.loading import load_config
from trainer.evaluation.brain_file import BrainFile
from trainer.runs.checkpoints import CheckpointStore
from trainer.runs.progress import Progress
from trainer.training import pretraining


def saved_steps(run):
    files = CheckpointStore(run / "Balancer", "Balancer").files()
    return [int(step) for file in files if (step := file.stem.rpartition("-")[2]).isdigit()]


def in_editor(name, port):
    return {"engine": name, "editor_port": port, "timeout_wait": 120}


def test_a_player_needs_an_editor_engine():
    with pytest.raises(InputError, match="Add --engine unity"):
        load_config(CONFIGS / "walk.yaml", env="Game.exe")


def test_stop_and_play_again_loses_no_update_and_scores_no_exam_cut_short(
    stand_in, tmp_path, capsys
):
    port = free_port()
    stand_in.play("unity", port, fault="stop", at_step=12)  # in the second update
    stand_in.play("unity", port, fault="stop", at_setup=2, at_step=5)  # in the exam
    stand_in.play("unity", port, fault="nan", at_setup=3, at_step=4)
    settings = ("exam_interval=512", "max_steps=768", "summary_freq=256", "episode_seconds=0.5")
    summary, run = tiny_run(tmp_path, *settings, time_scale=50, **in_editor("unity", port))
    reports, said = [stand_in.report() for _ in range(3)], capsys.readouterr().out
    assert (summary["samples"], summary["ended_by"], summary["blow_ups"]) == (768, "max_steps", 1)
    assert said.count("Press Play in Unity") == 3 and "Saved step 256" in said, (said, reports)
    assert reports[0]["time_scale"] == 50 and not reports[0]["setups"][0]["real_time"]
    assert {256, 512} <= set(saved_steps(run))
    curves = EventAccumulator(str(run / "Balancer")).Reload()
    assert [point.step for point in curves.Scalars("Exam/survival")] == [512, 768]
    failures = curves.Scalars("Environment/Failures per 1000 Steps")
    assert [point.value > 0 for point in failures] == [False, False, True]  # only the NaN
    assert summary["exam"]["survival"] > 0.9


def test_fine_tuning_outlives_a_killed_editor_and_ctrl_c_while_waiting(
    stand_in, tmp_path, monkeypatch, capsys
):
    port, say = free_port(), Progress.say

    def interrupting(progress, text):
        say(progress, text)
        if "Press Play" in text and saved_steps(tmp_path / "ppo"):
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(Progress, "say", interrupting)
    stand_in.play("unreal", port, fault="killed", at_step=20)
    source = ROOT / "exports" / "balance"
    options = in_editor("unreal", port) | {"initialize_from": str(source)}
    summary, run = tiny_run(tmp_path, "network_settings.hidden_units=[128,128]", **options)
    assert (summary["samples"], summary["ended_by"]) == (512, "interrupted")
    assert "crashed or was killed" in capsys.readouterr().out
    # So early, only the critic has learned.
    ours, theirs = BrainFile(run / "Balancer.onnx"), BrainFile(source / "brain.onnx")
    assert torch.equal(ours.weights()["actor.2.weight"], theirs.weights()["actor.2.weight"])


def test_a_run_that_nobody_joins_ends_in_time_and_can_still_be_cloned_and_trained(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(pretraining, "_RECORDED_SAMPLES", 96)
    cloning = ("pretrain={steps: 2}", "episode_seconds=0.5", "max_steps=1")
    summary, run = tiny_run(tmp_path, *cloning, engine="unity", editor_port=0, minutes=1e-4)
    assert (summary["samples"], summary["ended_by"]) == (0, "minutes")
    with pytest.raises(InputError, match="Nobody connected"):
        tiny_run(tmp_path, *cloning, resume=True, editor_port=0, timeout_wait=1)
    assert json.loads((run / "summary.json").read_text())["ended_by"] == "no_editor"
    assert (run / "Balancer.onnx").is_file()
    assert tiny_run(tmp_path, *cloning, resume=True, engine="mujoco")[0]["samples"] == 96


def test_a_busy_port_is_refused_before_the_run_is_touched(tmp_path):
    with Link("tcp", 0) as other, pytest.raises(InputError, match="is busy"):
        tiny_run(tmp_path, engine="unreal", editor_port=other.port)
    assert not tiny_config(tmp_path).checkpoint_settings.run_path.exists()


def test_a_built_player_is_launched_and_trained_in(stock_python, tmp_path):
    command = [*editor_command(stock_python), "unity"]
    player = tmp_path / ("Game.bat" if sys.platform == "win32" else "Game.x86_64")
    if sys.platform == "win32":
        player.write_text(f'cd /d "{ROOT}"\n' + " ".join(f'"{word}"' for word in command) + " %*")
    else:
        player.write_text(
            f'#!/bin/sh\ncd {shlex.quote(str(ROOT))}\nexec {shlex.join(command)} "$@"'
        )
        player.chmod(0o755)
    flags = {"engine": "unity", "env": str(player), "base_port": free_port(), "timeout_wait": 120}
    settings = ("max_steps=256", "episode_seconds=0.5", "editor_characters=10")
    summary, _ = tiny_run(tmp_path, *settings, **flags)
    # Ten characters take 25 steps to fill a buffer of 256.
    assert (summary["samples"], summary["ended_by"]) == (500, "max_steps") and summary["exam"]
