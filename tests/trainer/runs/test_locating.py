from pathlib import Path

import pytest

from animation.errors import InputError
from trainer import bundled
from trainer.runs.locating import find_brain, find_run

FILES = (
    "here/Copy.ONNX",
    "here/notes.txt",
    "here/monday/clip.bvh",
    "here/exports/mine/brain.onnx",
    "here/results/monday/configuration.yaml",
    "here/results/monday/Walker.onnx",
    "here/results/monday/Walker - Copy.onnx",
    "here/results/monday/Walker/Walker-1.safetensors",
    "here/results/young/configuration.yaml",
    "here/pair/A.onnx",
    "here/pair/B.onnx",
    "installed/exports/walk/brain.onnx",
)


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    for name in FILES:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    monkeypatch.chdir(tmp_path / "here")
    monkeypatch.setattr(bundled, "_ROOT", tmp_path / "installed")
    monkeypatch.setattr(bundled, "EXPORTS", tmp_path / "installed" / "exports")


@pytest.mark.parametrize(
    ("text", "brain"),
    [
        ("Copy.ONNX", "here/Copy.ONNX"),
        ("results/monday", "here/results/monday/Walker.onnx"),
        ("monday", "here/results/monday/Walker.onnx"),
        ("exports/mine", "here/exports/mine/brain.onnx"),
        ("exports/walk", "installed/exports/walk/brain.onnx"),
        ("exports/walk/brain.onnx", "installed/exports/walk/brain.onnx"),
        ("walk", "installed/exports/walk/brain.onnx"),
    ],
)
def test_brains_are_found(tmp_path, text, brain):
    assert find_brain(text).samefile(tmp_path / brain)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("notes.txt", "not an .onnx file"),
        ("young", "no brain yet.*footwork export"),
        ("pair", "several brains.*A.onnx, B.onnx"),
        ("results", "holds no .onnx file"),
        ("results/mondy", "Did you mean 'results/monday'"),
        ("exports/wlak", "Did you mean 'exports/walk'"),
        ("", "was not found"),
    ],
)
def test_what_is_no_brain_is_explained(text, message):
    with pytest.raises(InputError, match=message):
        find_brain(text)


def test_runs_are_found_by_folder_or_id():
    assert find_run("monday") == find_run("results/monday") == Path("results/monday")
    with pytest.raises(InputError, match="is not a run"):
        find_run("exports/mine")
    with pytest.raises(InputError, match="Did you mean 'young'"):
        find_run("yung")
