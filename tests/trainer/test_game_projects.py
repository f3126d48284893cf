"""`footwork export --unity` and `--unreal`, by the command, into projects made here."""

import dataclasses
import json
import shutil
from pathlib import Path

import onnx
import pytest

from tests.made_skills import tiny_run
from trainer import bundled, game_projects
from trainer.cli.main import main

PACKAGE = Path("game/Packages/com.footwork.character")
BRAINS = Path("game/Assets/Footwork/Brains")
WALK = bundled.EXPORTS / "walk"


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(text.encode())


def contents(folder):
    files = filter(Path.is_file, Path(folder).rglob("*"))
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def export(*arguments):
    return main(["export", "--unity", "game", *map(str, arguments)])


@pytest.fixture(autouse=True)
def projects(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("game/ProjectSettings/ProjectVersion.txt", "m_EditorVersion: 6000.3.19f1\n")
    write("game/Assets/Mine.cs", "mine")
    write("shooter/Shooter.uproject", '{"FileVersion": 3, "EngineAssociation": "5.6"}')


@pytest.fixture
def source(tmp_path, monkeypatch):
    """A small package in place of the real one, so that a test can bring out a new version."""
    folder = tmp_path / "source"
    for name in ("Runtime/A.cs", "Runtime/A.cs.meta", "Runtime/B.cs", "Old/C.cs", "Old.meta"):
        write(folder / name, f"{name}\nfirst\n")
    monkeypatch.setattr(
        game_projects, "UNITY", dataclasses.replace(game_projects.UNITY, source=folder)
    )
    monkeypatch.setattr(game_projects, "SAMPLE_BRAINS", ("walk",))
    assert export() == 0
    return folder


@pytest.mark.parametrize(
    ("brain", "scene"),
    [
        ("walk", "Walker"),
        ("terrain_gaps", "Terrain"),
        ("throw", "Throw"),
        ("dribble", "Basketball"),
    ],
)
def test_it_names_the_sample_scene_that_suits_the_brain(source, capsys, brain, scene):
    capsys.readouterr()
    assert export(f"exports/{brain}") == 0
    assert f"Build {scene} Scene" in capsys.readouterr().out


def test_both_projects_get_their_code_and_the_samples_brains(capsys):
    assert export("--unreal", "shooter/Shooter.uproject", "--json") == 0
    said = capsys.readouterr()
    plugin, unreal_brains = (
        Path("shooter/Plugins/Footwork"),
        Path("shooter/Content/Footwork/Brains"),
    )
    samples = ("hero", "walk", "backflip", "terrain_mixed", "throw")
    written = [PACKAGE, *(BRAINS / name for name in samples)]
    written += [plugin, *(unreal_brains / name for name in samples)]
    assert json.loads(said.out) == {"files": [folder.as_posix() for folder in written]}
    assert said.err.count("Next") == 2 and "Build Hero Scene" in said.err
    assert json.loads((PACKAGE / "package.json").read_bytes())["name"] == PACKAGE.name
    assert (plugin / "Footwork.uplugin").is_file()
    for copy, original in ((PACKAGE, bundled.UNITY_PACKAGE), (plugin, bundled.UNREAL_PLUGIN)):
        copied = contents(copy)
        del copied[game_projects.RECORD_FILE]
        assert copied == contents(original)
    names = [f"{b}/{f}" for b in samples for f in ("brain.onnx", "character.json")]
    shipped = {name: (bundled.EXPORTS / name).read_bytes() for name in names}
    assert contents(BRAINS) == contents(unreal_brains) == shipped


def test_an_install_that_has_lost_its_brains_says_so(monkeypatch, tmp_path, capsys):
    monkeypatch.setattr(bundled, "EXPORTS", tmp_path / "exports")
    assert export() == 2
    assert "install Footwork again" in capsys.readouterr().err
    assert not PACKAGE.exists()


def test_a_lone_file_gives_its_name_and_its_own_description():
    shutil.copy(bundled.EXPORTS / "balance/brain.onnx", "Guard.ONNX")
    shutil.copy(WALK / "character.json", ".")
    assert export("Guard.ONNX") == 0
    metadata = {entry.key: entry.value for entry in onnx.load("Guard.ONNX").metadata_props}
    described = json.loads((BRAINS / "Guard/character.json").read_bytes())
    assert described == json.loads(metadata["footwork"])
    assert [folder.name for folder in BRAINS.iterdir()] == ["Guard"]


def test_a_run_gives_its_id_and_its_best_checkpoint():
    tiny_run(Path("results"), run_id="mine")
    (trained,) = Path("results/mine").glob("*.onnx")
    trained.unlink()
    assert export("mine") == 0
    assert (BRAINS / "mine/brain.onnx").read_bytes() == trained.read_bytes()


def test_exporting_again_updates_and_leaves_what_is_the_users(source):
    for file in (
        BRAINS / "walk/brain.onnx.meta",
        PACKAGE / "Mine.cs",
        PACKAGE / "Runtime/A.cs.meta",
    ):
        write(file, "by Unity or the user")
    write(PACKAGE / "Runtime/A.cs", "Runtime/A.cs\r\nfirst\r\n")
    write(BRAINS / "walk/brain.onnx", "an older brain")
    (PACKAGE / "Runtime/B.cs").unlink()
    write(source / "Runtime/A.cs", "second")
    write(source / "Runtime/A.cs.meta", "second")
    write(source / "New.cs", "second")
    write(source / "Binaries/built.dll", "not to be copied")
    shutil.rmtree(source / "Old")
    (source / "Old.meta").unlink()
    assert export() == 0
    after = contents(PACKAGE)
    del after[game_projects.RECORD_FILE]
    assert after == {
        "Mine.cs": b"by Unity or the user",
        "New.cs": b"second",
        "Runtime/A.cs": b"second",
        "Runtime/A.cs.meta": b"by Unity or the user",
        "Runtime/B.cs": b"Runtime/B.cs\nfirst\n",
    }
    assert not (PACKAGE / "Old").exists()
    assert (BRAINS / "walk/brain.onnx.meta").read_text() == "by Unity or the user"
    assert (BRAINS / "walk/brain.onnx").read_bytes() == (WALK / "brain.onnx").read_bytes()


def test_an_edit_is_kept_while_footworks_file_is_the_same(source, capsys):
    write(PACKAGE / "Runtime/A.cs", "edited")
    write(source / "Runtime/B.cs", "second")
    for _ in range(2):
        assert export("exports/balance") == 0
        assert "Kept your changes to Runtime/A.cs" in capsys.readouterr().out
        assert (PACKAGE / "Runtime/A.cs").read_text() == "edited"
    assert (PACKAGE / "Runtime/B.cs").read_text() == "second"
    assert export("--force") == 0
    assert (PACKAGE / "Runtime/A.cs").read_text() == "Runtime/A.cs\nfirst\n"


@pytest.mark.parametrize("change", ["updated", "removed", "record damaged"])
def test_an_edit_is_lost_only_by_force(change, source, capsys):
    write(PACKAGE / "Old/C.cs", "edited")
    if change == "updated":
        write(source / "Old/C.cs", "second")
    elif change == "removed":
        (source / "Old/C.cs").unlink()
    else:
        write(PACKAGE / game_projects.RECORD_FILE, "<<<<<<< a merge")
    before = contents(".")
    assert export("exports/balance", "--unreal", "shooter") == 2
    said = capsys.readouterr().err
    assert "Old/C.cs" in said and "--force" in said
    assert contents(".") == before
    assert export("--force") == 0
    assert contents(PACKAGE).get("Old/C.cs") == contents(source).get("Old/C.cs")


def test_a_record_removes_nothing_outside_the_package(source):
    record = json.loads((PACKAGE / game_projects.RECORD_FILE).read_text())
    record["sha256"]["../../Assets/Mine.cs"] = record["sha256"]["Old/C.cs"]
    write(PACKAGE / game_projects.RECORD_FILE, json.dumps(record))
    assert export("--force") == 0
    assert Path("game/Assets/Mine.cs").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "Name a run"),
        ("--unity nowhere", "does not exist"),
        ("--unity shooter", "has no ProjectSettings/ProjectVersion.txt"),
        ("--unreal game", "has no *.uproject"),
        ("--unity game/Assets", "game?"),
        ("--unreal .", "Did you mean shooter?"),
        ("--unity vintage", "Unity 2022.3"),
        ("--unreal vintage", "needs 5.5 or newer"),
        ("--unity game --unreal nowhere", "does not exist"),
        ("--unity game -o out.onnx", "Leave out --output"),
        ("exports/wolk --unity game", "Did you mean 'exports/walk'"),
        ("broken.onnx --unity game", "is damaged"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(arguments, message, capsys):
    write("vintage/ProjectSettings/ProjectVersion.txt", "m_EditorVersion: 2022.3.10f1\n")
    write("vintage/Zombie.uproject", '{"EngineAssociation": "4.27"}')
    write("broken.onnx", "no brain")
    before = contents(".")
    assert main(["export", *arguments.split()]) == 2
    assert message in capsys.readouterr().err
    assert contents(".") == before
