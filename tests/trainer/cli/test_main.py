"""The command line, with training, scoring and exporting replaced by recorders."""

import errno
import json
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path
from unittest.mock import create_autospec

import numpy as np
import pytest

from trainer.cli.main import learn, main
from trainer.config import flags
from trainer.evaluation import scoring
from trainer.training import run

RECIPE = "behaviors:\n  Walker:\n    skill: {motions: [walk]}\n"
SCORECARD = {
    "survival": np.float32(0.5),
    "success": None,
    "foot_slip_cm_s": np.nan,
    "gait": {"stride_s": 1.123456},
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.yaml").write_text(RECIPE)
    Path("brain.onnx").touch()
    Path("results/old").mkdir(parents=True)
    Path("results/old/configuration.yaml").write_text(RECIPE)
    for module, name, result in (
        (run, "train", {"samples": 1}),
        (run, "export_run", [Path("out.onnx")]),
        (scoring, "score_brain", SCORECARD),
    ):
        monkeypatch.setattr(
            module, name, create_autospec(getattr(module, name), return_value=result)
        )


@pytest.mark.parametrize("command", [learn, lambda words: main(["train", *words])])
def test_flags_reach_the_trainer(command):
    line = "a.yaml --run-id=x --seed 7 --clip a --clip b --set max_steps=1e4 --minutes 0.5"
    assert command([*line.split(), "--no-graphics", "--time-scale", "1"]) == 0
    (config,), named = run.train.call_args
    walker = config.behaviors["Walker"]
    assert (walker.max_steps, walker.skill.motions, named["minutes"]) == (10_000, ["a", "b"], 0.5)
    assert (config.checkpoint_settings.run_id, config.env_settings.seed) == ("x", 7)


@pytest.mark.parametrize("name", flags.NO_EFFECT_FLAGS)
def test_window_flags_are_accepted(name):
    value = ["2"] if flags.FLAGS[name].metavar else []
    assert learn(["a.yaml", flags.spelled(name), *value]) == 0


def test_a_missing_recipe_falls_back_to_the_bundled_one_and_says_so(capsys):
    assert learn(["configs/walk.yaml"]) == 0
    assert "bundled recipe" in capsys.readouterr().out
    Path("configs").mkdir()
    Path("configs/walk.yaml").write_text(RECIPE.replace("Walker", "Mine"))
    assert learn(["configs/walk.yaml"]) == 0
    assert "bundled recipe" not in capsys.readouterr().out
    assert list(run.train.call_args.args[0].behaviors) == ["Mine"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "COMMAND"),
        ("train configs/wlak.yaml", "Did you mean 'configs/walk.yaml'?"),
        ("train results", "is a folder"),
        ("train a.yaml --run-id old", "already exists"),
        ("train a.yaml --resume", "no run 'ppo'"),
        ("train a.yaml --run-id old --resume --force", "Choose one"),
        ("train a.yaml --minutes nan", "--minutes: must be a number from"),
        ("train a.yaml --seed -2", "--seed -2: env_settings.seed: must be at least -1"),
        ("train a.yaml --time-scale nan", "must be a finite number"),
        ("train a.yaml --env game.exe", "not support built players (--env)"),
        ("train a.yaml --env-args -x 1", "not support built players (--env)"),
        ("train a.yaml --num-envs 2", "not support several players"),
        ("train a.yaml --inference", "not support --inference"),
        ("train a.yaml --deterministic", "--deterministic"),
        ("train a.yaml --torch-device cuda", "not support the torch device 'cuda'"),
        ("train a.yaml --engine havok", "not support the engine 'havok'"),
        ("eval nothing --json", "'nothing' was not found"),
        ("eval brain.onnx --episodes 1.5", "must be a whole number"),
        ("eval brain.onnx --seconds inf", "--seconds"),
        ("eval brain.onnx --push -1", "--push"),
        ("eval brain.onnx --record brain.onnx", "ends in .npz"),
        ("eval brain.onnx --sheet a.yaml/a.png", "is not a folder"),
        ("export brain.onnx", "is not a run"),
        ("clip nothing.bvh --json", "nothing.bvh"),
        ("clip nothing.bvh --character humanod", "Did you mean 'humanoid'?"),
    ],
)
def test_bad_input_is_status_2_and_a_plain_message(capsys, line, message):
    assert main(line.split()) == 2
    out, err = capsys.readouterr()
    assert message in err
    assert "Traceback" not in err
    assert not (out or run.train.called or scoring.score_brain.called or run.export_run.called)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (OSError(errno.ENOSPC, "No space left", "a.onnx"), "a.onnx: No space left. Free some"),
        (KeyboardInterrupt(), "Interrupted"),
    ],
)
def test_faults_of_the_machine_are_status_1_with_a_traceback_on_request(capsys, fault, message):
    run.train.side_effect = fault
    for debug in ([], ["--debug"]):
        assert learn(["a.yaml", *debug]) == 1
        err = capsys.readouterr().err
        assert message in err
        assert ("Traceback" in err) == bool(debug)


def test_json_is_alone_on_standard_output(capsys):
    scoring.score_brain.side_effect = lambda *_, **__: print("chatter") or SCORECARD
    line = "eval brain.onnx --json --episodes 3 --seconds 2 --seed 4 --push 150 --record new/a.NPZ"
    assert main(line.split()) == 0
    out, err = capsys.readouterr()
    assert json.loads(out) == SCORECARD | {"foot_slip_cm_s": None}
    assert "chatter" in err
    scoring.score_brain.assert_called_once_with(
        Path("brain.onnx"),
        *(3, 2.0, 4, "mujoco", 150.0, Path("new/a.NPZ")),
        *[None] * 5,
        drills=[],
        football=None,
        scene=None,
        policy=None,
    )
    assert Path("new").is_dir()


def test_the_scorecard_reads_as_a_table(capsys):
    assert main(["eval", "brain.onnx"]) == 0
    assert capsys.readouterr().out.splitlines() == [
        "brain.onnx",
        "  survival        0.5",
        "  success         -",
        "  foot_slip_cm_s  -",
        "  gait",
        "    stride_s      1.123",
    ]


def test_export_takes_a_run_id(capsys):
    assert main(["export", "old", "-o", "out.onnx"]) == 0
    run.export_run.assert_called_once_with(Path("results/old"), Path("out.onnx"))
    assert "Wrote out.onnx" in capsys.readouterr().out


@pytest.mark.parametrize("by_path", [True, False])
def test_clip_reports_a_file_or_a_name_in_the_catalogue(capsys, monkeypatch, data_dir, by_path):
    monkeypatch.setenv("FOOTWORK_DATA", str(data_dir))
    name = "cmu_bvh/07_01.bvh"
    assert (data_dir / name).is_file()
    assert main(["clip", str(data_dir / name) if by_path else name, "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["fps"] == pytest.approx(120, abs=0.1)
    assert {"frames", "seconds", "joints", "speed_m_s", "retarget_error_cm", "warnings"} < {*report}


def test_version(capsys):
    assert main(["--version"]) == 0
    assert version("footwork") in capsys.readouterr().out


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "trainer", "train", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "--run-id" in done.stdout
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "argparse" in imported
    assert not imported & {"mujoco", "numpy", "pydantic", "rich", "ruamel.yaml", "torch"}
