"""A brain that ships as weights alone becomes the brain that was trained."""

import json
import shutil
from pathlib import Path

import platformdirs
import pytest
import safetensors.torch
import torch

from animation.errors import InputError
from benchmarks import ship
from tests.made_skills import TINY, stool
from trainer.cli.main import main
from trainer.config.loading import load_config
from trainer.evaluation.brain_file import BrainFile
from trainer.evaluation.scoring import score_brain
from trainer.runs import assembly
from trainer.runs.locating import find_brain
from trainer.training.run import train

RECIPE = """behaviors:
  Stool:
    network_settings: {hidden_units: [32, 16]}
    skill: {character: %s, motions: [stand], episode_seconds: 1}
"""


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """With a run on a character of the user's, and its export."""
    home = tmp_path_factory.mktemp("home")
    (home / "stool.json").write_text(stool().model_dump_json())
    (home / "stool.yaml").write_text(RECIPE % (home / "stool.json").as_posix())
    train(load_config(home / "stool.yaml", *TINY, seed=3, run_id="run", results_dir=str(home)))
    (home / "exports/stool").mkdir(parents=True)
    (home / "exports/stool/brain.onnx").write_text("shipped earlier")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(platformdirs, "user_cache_path", lambda _: home / "cache")
        patch.setattr(ship, "score", lambda brain: score_brain(brain, 2))
        ship.ship(home / "stool.yaml", home / "run", home / "exports/stool")
        yield home


@pytest.fixture
def folder(home, tmp_path):
    return shutil.copytree(home / "exports/stool", tmp_path / "stool")


@pytest.fixture
def builds(monkeypatch):
    """The paths that were assembled, without the cost of it."""
    paths = []
    monkeypatch.setattr(assembly, "_assemble", lambda *arguments: paths.append(arguments[-1]))
    return paths


def test_it_is_the_trained_brain_and_ships_nothing_but_its_network(home, folder):
    path = find_brain(str(folder))
    names = sorted(file.name for file in folder.iterdir())
    assert names == ["recipe.yaml", "scorecard.json", "weights.safetensors"]
    stored = safetensors.torch.load_file(folder / "weights.safetensors")
    assert {name.partition(".")[0] for name in stored} == {"actor", "normaliser"}
    assert path.is_relative_to(home / "cache")

    whole, trained = BrainFile(path), BrainFile(find_brain(str(home / "run")))
    assert whole.card == trained.card
    generator = torch.Generator().manual_seed(0)
    inputs, memory = (
        torch.rand(5, sum(span.size for span in spans), generator=generator)
        for spans in (whole.card.inputs, whole.card.memory)
    )
    torch.testing.assert_close(whole(inputs, memory), trained(inputs, memory), rtol=0, atol=0)
    scorecard = json.loads((folder / "scorecard.json").read_text())
    assert scorecard["pose_error_cm"] == score_brain(path, 2)["pose_error_cm"]


def test_it_is_built_once_and_again_when_anything_changes(home, folder, builds, monkeypatch):
    find_brain(str(folder))
    assert not builds
    own = folder / "own.json"
    own.write_text(stool().model_dump_json())
    for change in (
        lambda: (folder / "recipe.yaml").write_text(RECIPE % own.name),
        lambda: own.write_text(stool().with_drives(2.0).model_dump_json()),
        lambda: (folder / "weights.safetensors").write_bytes(b"others"),
        lambda: monkeypatch.setattr(assembly, "_code_digest", lambda: b"newer"),
    ):
        change()
        find_brain(str(folder))
    assert len(set(builds)) == 4


def test_the_catalogues_data_is_not_read_to_find_the_cached_brain(folder, builds, monkeypatch):
    (folder / "recipe.yaml").write_text(RECIPE % "deepmimic/characters/dog3d.txt")
    monkeypatch.setattr(assembly, "_load", lambda _: "a skill")
    path = find_brain(str(folder))
    path.parent.mkdir(parents=True)
    path.touch()
    assert builds == [find_brain(str(folder))] * 2, "it was cut short before its character.json"
    path.with_name("character.json").touch()
    monkeypatch.delattr(assembly, "_load")
    assert find_brain(str(folder)) == path and len(builds) == 2


def test_export_hands_over_the_whole_file(folder, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    whole = find_brain("stool")
    for output, written in (("new/Mine.onnx", "new/Mine.onnx"), (".", "stool.onnx")):
        assert main(["export", "stool", "--output", output, "--json"]) == 0
        assert list(map(Path, json.loads(capsys.readouterr().out)["files"])) == [Path(written)]
        assert Path(written).read_bytes() == whole.read_bytes()
    assert Path("new/character.json").read_bytes() == whole.with_name("character.json").read_bytes()
    assert main(["export", "stool"]) == 2 and "add --output" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "spoil", "message"),
    [
        ("weights.safetensors", lambda data: data[:-9], "is damaged"),
        ("weights.safetensors", lambda data: data[:-1] + bytes([data[-1] ^ 1]), "is damaged"),
        ("weights.safetensors", lambda data: data.replace(b'n":"1"', b'n":"9"'), "newer Footwork"),
        ("recipe.yaml", lambda data: data.replace(b"32, 16", b"32, 8"), "does not fit"),
        ("recipe.yaml", lambda data: data.replace(b"32, 16", b"32, 16, 8"), "does not fit"),
        ("recipe.yaml", lambda data: data[: data.index(b"    skill")], "no 'skill:' block"),
    ],
)
def test_what_does_not_fit_is_refused(folder, name, spoil, message):
    (folder / name).write_bytes(spoil((folder / name).read_bytes()))
    with pytest.raises(InputError, match=message):
        find_brain(str(folder))


def test_a_brain_of_built_in_parts_ships_whole(home, folder, monkeypatch):
    (home / "plain.yaml").write_text(RECIPE % "humanoid")
    monkeypatch.setattr(ship, "score", lambda brain: {})
    ship.ship(home / "plain.yaml", home / "run", folder)
    assert (folder / "brain.onnx").read_bytes() == find_brain(str(home / "run")).read_bytes()
    assert (folder / "character.json").is_file() and not (folder / "weights.safetensors").exists()
