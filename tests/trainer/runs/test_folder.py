import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from animation.errors import InputError
from trainer.config.loading import load_config
from trainer.runs.checkpoints import Checkpoint, CheckpointStore
from trainer.runs.curves import Curves
from trainer.runs.folder import RunFolder, check_run, open_run

RECIPE = "behaviors:\n  Walker:\n    max_steps: 1000\n    skill: {motions: [walk]}\n"


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def configure(*assignments, recipe=RECIPE, **flags):
    Path("a.yaml").write_text(recipe)
    return load_config(Path("a.yaml"), *assignments, **flags)


def start(*assignments, **options):
    config = configure(*assignments, **options)
    with open_run(config):
        return config


def files_in(folder):
    files = (file for file in folder.rglob("*") if file.is_file() and file.name != ".lock")
    return {file.relative_to(folder).as_posix() for file in files}


def test_checking_creates_nothing():
    check_run(configure(force=True))
    assert not Path("results").exists()


def test_an_existing_run_is_refused_with_the_three_ways_out():
    start()
    with pytest.raises(InputError, match=r"--resume.*--force.*--run-id"):
        start()


def test_resuming_no_run_lists_the_runs():
    start(run_id="monday")
    with pytest.raises(InputError, match=r"no run 'ppo'.*monday"):
        start(resume=True)
    assert not Path("results/ppo").exists()


def test_a_file_in_the_way_is_refused():
    Path("results").touch()
    with pytest.raises(InputError, match="results is a file"):
        start()


@pytest.mark.parametrize("flag", ["resume", "force"])
def test_a_live_run_is_left_alone(flag):
    with open_run(configure()) as run:
        run.brain_path("Walker").touch()
        with pytest.raises(InputError, match="training right now"):
            start(**{flag: True})
        assert run.brain_path("Walker").exists()


def test_a_killed_run_resumes():
    start()
    holder = "import filelock; lock = filelock.FileLock('results/ppo/.lock'); lock.acquire()"
    command = [sys.executable, "-c", f"{holder}; print(flush=True); input()"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        with pytest.raises(InputError, match="training right now"):
            start(resume=True)
        process.kill()
    Path("results/ppo/Walker/.cut-off.partial").touch()
    start(resume=True)
    assert files_in(Path("results/ppo")) == {"configuration.yaml"}


def test_force_removes_only_what_footwork_wrote():
    with open_run(configure()) as run:
        folder = run.behavior_dir("Walker")
        CheckpointStore(folder, "Walker", 2).save(Checkpoint(5, {}, {}), best=True)
        Curves(folder).close()
        run.brain_path("Walker").touch()
        run.write_summary({})
    kept = {"notes.txt", "Walker-good.onnx", "Walker/Walker-good.safetensors"}
    for name in kept:
        (run.path / name).touch()
    start(recipe=RECIPE.replace("Walker", "Runner"), force=True)
    assert files_in(run.path) == kept | {"configuration.yaml"}


def test_resume_repeats_the_command_line_from_any_folder(tmp_path, monkeypatch):
    Path("x.bvh").touch()
    first = start("strength=1.25", clip=["x.bvh"], initialize_from="other")
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    for _ in range(2):
        resumed = start(resume=True, results_dir=tmp_path / "results")
        assert resumed.behaviors == first.behaviors
        assert resumed.env_settings.seed == first.env_settings.seed
        assert resumed.checkpoint_settings.initialize_from == "other"
    assert resumed.behaviors["Walker"].skill.motions == [str((tmp_path / "x.bvh").resolve())]


def test_resume_takes_new_flags_and_edits_over_old_flags():
    start("max_steps=500", "strength=1.25", "motions=[07_01]", seed=3)
    edited = RECIPE.replace("1000", "9000")
    start("strength=1.75", recipe=edited, resume=True)
    resumed = start(recipe=edited, resume=True)
    walker = resumed.behaviors["Walker"]
    assert (walker.max_steps, walker.skill.strength) == (9000, 1.75)
    assert (walker.skill.motions, resumed.env_settings.seed) == (["07_01"], 3)


def test_force_forgets_the_old_flags():
    start("max_steps=500")
    assert start(force=True).behaviors["Walker"].max_steps == 1000


def test_resuming_with_another_recipe_is_refused():
    start()
    with pytest.raises(InputError, match=r"trains Walker, but a\.yaml describes Runner"):
        start(recipe=RECIPE.replace("Walker", "Runner"), resume=True)


def test_a_damaged_stored_config_has_a_way_out_that_works():
    start()
    stored = Path("results/ppo/configuration.yaml")
    stored.write_text("behaviors: [")
    with pytest.raises(InputError, match=r"delete .*configuration\.yaml"):
        start(resume=True)
    stored.unlink()
    assert start(resume=True).behaviors == load_config(stored).behaviors


def test_the_summary_is_strict_versioned_json(tmp_path):
    run = RunFolder(tmp_path)
    assert run.read_summary() is None
    run.write_summary({"samples": np.int64(2**40), "score": {"slip": np.nan}, "brain": Path("a")})
    expected = {"format_version": 1, "samples": 2**40, "score": {"slip": None}, "brain": "a"}
    assert run.read_summary() == json.loads(Path("summary.json").read_text()) == expected


@pytest.mark.parametrize(("text", "cause"), [("{", "damaged"), ('{"format_version": 2}', "newer")])
def test_an_unreadable_summary_is_named(tmp_path, text, cause):
    Path("summary.json").write_text(text)
    with pytest.raises(InputError, match=rf"summary\.json .*{cause}"):
        RunFolder(tmp_path).read_summary()


def test_a_run_that_was_killed_before_it_had_a_config_starts_by_the_same_command():
    Path("results/ppo").mkdir(parents=True)
    Path("results/ppo/.cut-off.partial").touch()
    with pytest.raises(InputError, match="leave out --resume"):
        start(resume=True)
    start()
    assert files_in(Path("results/ppo")) == {"configuration.yaml"}
