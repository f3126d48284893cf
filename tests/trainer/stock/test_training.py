"""The real mlagents-learn, by way of --stock, against Footwork's ragdolls."""

import json
import socket
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
from ruamel.yaml import YAML
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from tests.made_players import as_program, free_port
from trainer.cli.main import learn

SKILL = "behaviors:\n  Stander:\n    skill: {motions: [stand], episode_seconds: 1}\n"
SMALL = "    network_settings: {hidden_units: 16}\n    summary_freq: 1000\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("skill.yaml").write_text(SKILL)


def test_it_trains_against_serve_as_its_player_and_writes_a_model(stock_python, tmp_path, capfd):
    Path("scene.yaml").write_text(
        f"behaviors:\n  Stander:\n{SMALL}"
        "    hyperparameters: {batch_size: 128, buffer_size: 512}\n"
        "    reward_signals: {extrinsic: {}, curiosity: {strength: 1e-2}}\n",
        encoding="utf-8-sig",
    )
    flags = f"--stock --json --run-id no --seed 4 --set max_steps=2100 --base-port {free_port()}"
    player = ["--no-graphics", "--env", str(as_program(tmp_path, "trainer")), "--env-args"]
    assert learn(["scene.yaml", *flags.split(), *player, "serve", "skill.yaml"]) == 0
    (model,) = json.loads(capfd.readouterr().out)["models"]
    assert Path(model) == Path("results/no/Stander.onnx")
    session = onnxruntime.InferenceSession(model)
    (features,) = session.get_inputs()
    inputs = {"obs_0": np.ones((2, features.shape[1]), np.float32)}
    (actions,) = session.run(["deterministic_continuous_actions"], inputs)
    assert actions.shape == (2, 28)
    assert np.isfinite(actions).all()
    assert YAML().load(Path("results/no/configuration.yaml"))["env_settings"]["seed"] == 4
    curves = EventAccumulator("results/no/Stander").Reload()
    assert {"Losses/Policy Loss", "Losses/Curiosity Forward Loss"} <= {*curves.Tags()["scalars"]}
    assert curves.Scalars("Environment/Cumulative Reward")[-1].value > 1.0


def test_a_skill_is_served_to_it_and_a_stop_saves(stock_python, monkeypatch):
    class StopAfterAnUpdate:
        """In place of Ctrl+C."""

        def __enter__(self):
            return self

        def __exit__(self, *error):
            pass

        @property
        def requested(self):
            return any(Path("results/ppo/Stander").glob("Stander-*.onnx"))

    monkeypatch.setattr("trainer.stock.training.Interrupts", StopAfterAnUpdate)
    sac = "    trainer_type: sac\n    hyperparameters: {steps_per_update: 100}\n"
    Path("skill.yaml").write_text(f"{SKILL}{SMALL}{sac}    checkpoint_interval: 500\n")
    assert learn(["skill.yaml", "--stock", "--base-port", str(free_port())]) == 0
    assert Path("results/ppo/Stander.onnx").stat().st_size
    status = json.loads(Path("results/ppo/run_logs/training_status.json").read_text())
    assert 0 < status["Stander"]["final_checkpoint"]["steps"] < 500_000
    stored = YAML().load(Path("results/ppo/configuration.yaml"))["behaviors"]["Stander"]
    assert (stored["trainer_type"], stored["network_settings"]["normalize"]) == ("sac", True)


def test_bad_input_is_named_before_it_starts(stock_python, capsys, tmp_path, monkeypatch):
    Path("scene.yaml").write_text("behaviors:\n  Ball: {trainer_type: sac}\n")
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        for line, message in (
            (f"skill.yaml --base-port {port}", f"Port {port} is busy"),
            ("scene.yaml --env nothing", "no built player"),
            ("scene.yaml --resume", "no run 'ppo'"),
            ("scene.yaml --set hyperparameters.beta=1", "beta: unknown key"),
            ("skill.yaml --set network_settings.hidden_units=[8,8]", "Footwork's own"),
        ):
            assert learn(["--stock", *line.split()]) == 2
            assert message in capsys.readouterr().err
    monkeypatch.setenv("FOOTWORK_TOOLS", str(tmp_path))
    assert learn(["--stock", "scene.yaml"]) == 2
    assert "footwork setup-stock" in capsys.readouterr().err
