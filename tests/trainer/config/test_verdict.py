"""`footwork check`, and the file that `--stock` hands to the real ML-Agents."""

import json
import subprocess
from pathlib import Path

import pytest

from trainer.cli.main import main
from trainer.config.loading import merged_tree
from trainer.config.stock import check_for_stock

# For each pair of a file and what Footwork made of it: does the real package read them alike?
COMPARE = """
import json, sys, yaml
from mlagents.plugins.trainer_type import register_trainer_plugins
from mlagents.trainers.settings import RunOptions, TrainerSettings
register_trainer_plugins()
def read(data):
    TrainerSettings.default_override = None
    options = RunOptions.from_dict(data).as_dict()
    return [options[key] for key in ("behaviors", "default_settings", "environment_parameters")]
pairs = json.load(sys.stdin).items()
print(json.dumps([file for file, data in pairs if read(yaml.safe_load(open(file))) != read(data)]))
"""


@pytest.fixture
def check(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FOOTWORK_TOOLS", str(tmp_path))

    def check(config, *flags):
        if isinstance(config, str):
            Path("a.yaml").write_text(f"behaviors:\n  Ball:\n    {config}\n")
        status = main(["check", "a.yaml" if isinstance(config, str) else str(config), *flags])
        return status, *capsys.readouterr()

    return check


@pytest.fixture
def samples(data_dir):
    files = sorted((data_dir / "mlagents" / "config").rglob("*.yaml"))
    assert len(files) > 30
    return files


def test_every_sample_of_ml_agents_passes_with_the_right_trainer(check, samples):
    words = ("sac", "poca", "memory:", "gail:", "curiosity:", "rnd:", "self_play:")
    for file in samples:
        status, out, _ = check(file, "--json")
        needs_stock = any(word in file.read_text() for word in words)
        assert (status, json.loads(out)["trainer"]) == (0, "stock" if needs_stock else "footwork")
    assert not Path("results").exists()


def test_the_real_package_reads_our_copy_of_each_sample_as_the_original(stock_python, samples):
    copies = {str(file): check_for_stock(merged_tree(file))[1] for file in samples}
    command = [stock_python, "-I", "-c", COMPARE]
    said = subprocess.run(command, input=json.dumps(copies), stdout=subprocess.PIPE, text=True)
    assert json.loads(said.stdout) == []


def test_it_says_why_and_training_points_to_stock(check, capsys):
    status, out, _ = check("self_play: {window: 3}\n    reward_signals: {gail: {demo_path: x}}")
    assert status == 0
    for part in ("add --stock", "line 3", "support self-play.\n", "demo_path x", "setup-stock"):
        assert part in out
    assert main(["train", "a.yaml"]) == 2
    assert "add --stock" in capsys.readouterr().err


def test_a_blank_memory_block_is_off_for_either_trainer(check):
    assert "Footwork trains it" in check("network_settings:\n      memory:")[1]
    _, data = check_for_stock(merged_tree(Path("a.yaml")))
    assert data["behaviors"]["Ball"]["network_settings"] == {}


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("trainer_type: sac\n    hyperparameters: {init_entcof: 1}", "Did you mean 'init_entcoef'"),
        ("trainer_type: sac\n    hyperparameters: {num_epoch: 1}", "num_epoch: unknown key"),
        ("trainer_type: sac\n    hyperparameters: {tau: 2}", "tau: must be above 0 and at most 1"),
        ("trainer_type: poca\n    hyperparameters: {tau: 1}", "tau: unknown key"),
        ("trainer_type: poca\n    hyperparameters: {shared_critic: true}", "not for poca"),
        ("trainer_type: poca\n    hyperparameters: {target_kl: 0.1}", "Footwork's own"),
        ("trainer_type: dqn", "'dqn' is not a choice"),
        ("self_play: {windw: 3}", "line 3: behaviors.Ball.self_play.windw: unknown key. Did you"),
        ("reward_signals: {curiosity: {strenght: 1}}", "Did you mean 'strength'?"),
        ("reward_signals: {rnd: {network_settings: {units: 1}}}", "Did you mean 'hidden_units'?"),
        ("reward_signals: {gail: {use_vail: true}}", "demo_path: is missing"),
        ("network_settings: {memory: {memory_size: 7}}", "multiple of 2"),
        ("network_settings: {memory: {sequence_length: 2000}}", "must not exceed batch_size"),
        ("skill: {motions: [wlak]}", "Did you mean 'walk'?"),
        ("skill: {motions: [nothing.bvh]}\n    trainer_type: sac", "nothing.bvh"),
        ("skill: {motions: [walk], engine: unity}\n    trainer_type: sac", "cannot be served"),
    ],
)
def test_what_neither_trainer_takes_is_status_2(check, config, message):
    status, out, err = check(config, "--json")
    assert (status, out) == (2, "")
    assert message in err


def test_a_skill_is_checked_down_to_its_clips(check, data_dir):
    clip = (data_dir / "cmu_bvh" / "07_01.bvh").as_posix()
    status, out, _ = check(f"skill: {{motions: ['{clip}']}}")
    assert status == 0
    assert "Footwork trains it" in out
    assert "07_01.bvh: a " in out


def test_footworks_own_settings_do_not_reach_the_real_package(samples):
    own = ("attach=false", "editor_port=6000", "no_view=true", "view_port=0", "seed=4")
    tree = merged_tree(next(iter(samples)), *(f"env_settings.{each}" for each in own))
    assert check_for_stock(tree)[1]["env_settings"] == {"seed": 4}


def test_the_real_package_writes_to_the_folder_that_footwork_checks(tmp_path):
    file = tmp_path / "home.yaml"
    file.write_text("default_settings: {}\ncheckpoint_settings: {results_dir: ~/runs}")
    _, data = check_for_stock(merged_tree(file))
    assert Path(data["checkpoint_settings"]["results_dir"]) == Path.home() / "runs"
