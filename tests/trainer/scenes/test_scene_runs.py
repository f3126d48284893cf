"""Whole runs, against a stand-in editor in another process."""

import random
import re
import signal
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from tests.stand_ins.scene_agents import Ball
from tests.stand_ins.scene_player import CONFIG, build_player
from trainer.cli.main import main
from trainer.runs.checkpoints import CheckpointStore
from trainer.scenes.learner import SceneLearner

SMALL = """
behaviors:
  Grid:
    hyperparameters: {batch_size: 64, buffer_size: 256}
    network_settings: {hidden_units: 16, normalize: true}
    time_horizon: 8
    max_steps: 1000
"""
GRID = "--behaviors Grid"


def curves(folder):
    events = EventAccumulator(str(folder)).Reload()
    return {tag: [p.value for p in events.Scalars(tag)] for tag in events.Tags()["scalars"]}


def latest(run, name="Grid"):
    return CheckpointStore(run / name, name).latest()


def keeps_the_ball_up(brain, seed):
    ball = Ball(random.Random(seed), None, None)
    ball.begin()
    for tick in range(ball.max_ticks):
        if tick % ball.decision_period == 0:
            feed = {"obs_0": np.array([*ball.observe().values()], "f4")}
            action = brain.run(["deterministic_continuous_actions"], feed)[0][0]
        if ball.act(action, ()):
            return False
    return True


def test_the_ball_is_balanced(studio):
    # The editor crashes on a continuous action beyond 1.
    assert studio.train(CONFIG, plays=["--behaviors Ball --agents 48"]) == 0
    logged = curves(studio.run / "Ball")
    rewards = logged["Environment/Cumulative Reward"]
    assert rewards[0] < 3.0
    assert max(rewards) > 9.0
    brain = onnxruntime.InferenceSession(studio.run / "Ball.onnx")
    assert sum(keeps_the_ball_up(brain, seed) for seed in range(10)) >= 8
    assert {"Losses/Value Loss", "Policy/Entropy", "Environment/Episode Length"} < set(logged)
    assert re.search(r"\[INFO\] Ball. Step: 5000. Time Elapsed: \S+ s. Mean Reward:", studio.output)
    assert "The config lists 'Grid', but no agent" in studio.output


def test_the_masked_grid_is_solved(studio):
    # The editor crashes on a forbidden choice.
    assert studio.train(CONFIG, plays=[f"{GRID} --agents 48"]) == 0
    rewards = curves(studio.run / "Grid")["Environment/Cumulative Reward"]
    assert min(rewards) < 0.0
    assert rewards[-1] > 0.75
    grid = onnxruntime.InferenceSession(studio.run / "Grid.onnx")
    place, way = np.zeros((2, 2), "f4"), np.array([[1, -1], [-1, 1]], "f4")
    feed = {"obs_0": place, "obs_1": way, "action_masks": np.ones((2, 6), "f4")}
    assert grid.run(["deterministic_discrete_actions"], feed)[0].tolist() == [[2, 1], [1, 2]]


def test_each_behaviour_trains_to_its_own_steps(studio):
    config = SMALL + "default_settings: {max_steps: 400}"
    assert studio.train(config, plays=["--behaviors Ball Grid"]) == 0
    assert "which lists 'Grid', has no entry for 'Ball'" in studio.output
    behaviors = studio.summary()["behaviors"]
    assert 400 <= behaviors["Ball"]["samples"] < 424
    assert 1000 <= behaviors["Grid"]["samples"] < 1024
    before = (studio.run / "Ball.onnx").read_bytes()
    Path("out").mkdir()
    assert main(["export", "ppo", "-o", "out"]) == 0
    assert Path("out/Ball.onnx").read_bytes() == before
    assert main(["export", "ppo", "-o", "both.onnx"]) == 2


def test_mixed_actions_a_curriculum_and_agents_that_come_and_go(studio, capsys):
    config = """
default_settings:
  hyperparameters: {batch_size: 64, buffer_size: 256, learning_rate: 3e-3}
  network_settings: {hidden_units: 32}
  max_steps: 6000
  summary_freq: 500
engine_settings: {time_scale: 7, width: 320}
environment_parameters:
  prize:
    curriculum:
      - name: Small
        value: 1
        completion_criteria:
          {behavior: Aim, threshold: 0.6, min_lesson_length: 200, require_reset: true}
      - {name: Large, value: 2}
"""
    assert studio.train(config, plays=["--behaviors Aim"]) == 0
    assert [entry["constant"] for entry in studio.heard("parameter")] == [1, 2]
    assert len(studio.heard("reset")) == 2
    settings = [entry["engine"] for entry in studio.heard("engine")]
    assert settings == [[0, 320, 84], [1, 5], [2, 7.0], [3, -1], [4, 60]]
    logged = curves(studio.run / "Aim")
    assert logged["Environment/Cumulative Reward"][-1] > 1.4
    assert logged["Aim/Miss"][-1] < 0.6 * logged["Aim/Miss"][0]
    assert set(logged["Environment/Episode Length"]) == {1.0}

    Path("editor.log").unlink()
    more = ("--resume", "--set", "max_steps=6100")
    assert studio.train(config, *more, plays=["--behaviors Aim"]) == 0
    assert [entry["constant"] for entry in studio.heard("parameter")] == [2]
    assert 6100 <= studio.summary()["samples"] < 6130
    assert main(["eval", "ppo"]) == 2
    assert "trained in an ML-Agents scene" in capsys.readouterr().err


def test_stop_a_kill_and_nans_lose_no_training(studio):
    plays = [
        f"{GRID} --fault stop --at-tick 15",
        f"{GRID} --fault die --at-tick 15",
        f"{GRID} --fault nan-observation --at-tick 3",
    ]
    assert studio.train(SMALL, plays=plays) == 0
    assert studio.output.count("Press Play") == 3
    assert studio.output.count("No training is lost") == 2
    assert "Play was stopped" in studio.output
    assert "'Grid' sent NaN or infinity as value 1 of the sensor 'way'" in studio.output
    # Each of the first two plays made 14 steps of 24 agents, which were saved as it ended.
    saved = [file.stem for file in CheckpointStore(studio.run / "Grid", "Grid").files()]
    assert saved[1:3] == ["Grid-336", "Grid-672"]
    assert studio.summary()["behaviors"]["Grid"]["dropped_records"] >= 24


def test_resume_force_and_initialize_from(studio, monkeypatch):
    learn = SceneLearner.learn_if_ready

    def learn_until_ctrl_c(learner):
        learn(learner)
        if learner.steps > 700:
            signal.raise_signal(signal.SIGINT)

    with monkeypatch.context() as patch:
        patch.setattr(SceneLearner, "learn_if_ready", learn_until_ctrl_c)
        assert studio.train(SMALL, plays=[GRID]) == 0
    assert studio.summary()["ended_by"] == "interrupted"
    first = latest(studio.run)
    assert first.tensors["policy_optimiser/steps"] > 0

    # With its steps already made, the run needs no editor, and stores what it restored.
    assert studio.train(SMALL, "--resume", "--set", "max_steps=500") == 0
    again = latest(studio.run)
    assert all(torch.equal(again.tensors[name], each) for name, each in first.tensors.items())
    assert studio.train(SMALL, "--resume", "--set", "network_settings.hidden_units=8") == 2
    assert "hidden_units [8, 8] in place of [16, 16]" in studio.output
    assert studio.train(SMALL) == 2

    weight = "brain/policy.network.0.layers.0.weight"
    for start in ("ppo", "results/ppo/Grid/Grid-latest.onnx"):
        flags = ("--run-id", "next", "--force", "--initialize-from", start, "--set", "max_steps=1")
        assert studio.train(SMALL, *flags, plays=[GRID]) == 0
        started = latest(Path("results/next"))
        assert started.step == 24
        assert torch.equal(started.tensors[weight], first.tensors[weight])
        means = (each.tensors["brain/normaliser.mean"] for each in (started, first))
        assert torch.allclose(*means, atol=0.05)


def test_with_no_config_players_train_on_the_defaults(studio):
    player = build_player(Path("build"), studio.stock_python)
    flags = ("--env", player, "--num-envs", 2, "--no-graphics-monitor", "--set", "max_steps=500")
    assert studio.train(None, *flags, "--env-args", "--behaviors", "Grid") == 0
    logs = [studio.run / "run_logs" / f"Player-{worker}.log" for worker in (0, 1)]
    assert [studio.heard("seed", log)[0]["seed"] for log in logs] == [1, 2]
    assert [studio.heard("nographics", log)[0]["nographics"] for log in logs] == [False, True]
    assert (studio.run / studio.summary()["brain"]).is_file()


def test_a_player_is_restarted_within_the_limits(studio):
    player = build_player(Path("build"), studio.stock_python)
    dying = f"--env-args {GRID} --fault die --at-tick 10".split()
    assert studio.train(SMALL, "--env", player, *dying) == 2
    assert "--restarts-rate-limit-n 1" in studio.output
    assert studio.summary()["samples"] == latest(studio.run).step == 2 * 9 * 24
    assert (studio.run / "Grid.onnx").is_file()


@pytest.mark.parametrize(
    ("flags", "play", "message"),
    [
        ("--timeout-wait 1", None, "Nobody connected within 1 s"),
        ("--timeout-wait 3", f"{GRID} --fault freeze", "connected, but no agent asks for decis"),
        ("", "--behaviors Ball", "has the behaviour 'Ball', but the config lists 'Grid'"),
        ("", f"{GRID} --fault camera", "a camera or grid sensor, 'eye' .* --stock"),
        ("", f"{GRID} --fault list", "a variable-length sensor, 'eye' .* --stock"),
        ("--num-envs 2", None, "Name one with --env"),
        ("--set behavioral_cloning.demo_path=none", None, "no .demo file at"),
    ],
)
def test_a_fault_is_named(studio, flags, play, message):
    assert studio.train(SMALL, *flags.split(), plays=[play] if play else []) == 2
    assert re.search(message, studio.output)


def test_minutes_end_the_wait_for_play(studio):
    assert studio.train(SMALL, "--minutes", "0.01") == 0
    assert (studio.summary()["ended_by"], studio.summary()["samples"]) == ("minutes", 0)
