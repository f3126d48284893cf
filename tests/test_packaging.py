"""Footwork as people install it: from a wheel or a git URL, and away from any checkout."""

import csv
import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
PACKAGES = ("animation", "env_bridge", "trainer")
UNITY_PACKAGE = "unity_project/Packages/com.footwork.character"
UNREAL_PLUGIN = "unreal_project/Plugins/Footwork"
BUNDLED = ("configs", "exports", UNITY_PACKAGE, UNREAL_PLUGIN)
WHERE_FROM = """
import json, animation, env_bridge, trainer
from trainer.runs.locating import find_brain
brain = str(find_brain("exports/walk"))
print(json.dumps([animation.__file__, env_bridge.__file__, trainer.__file__, brain]))
"""


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def install(requirement, folder):
    alone = ("--no-deps", "--no-index", "--no-build-isolation", "--no-compile")
    run(sys.executable, "-m", "pip", "install", *alone, "--target", folder, requirement)
    return folder


def files_under(root, folders):
    files = (file for folder in folders for file in (root / folder).rglob("*"))
    return {file.relative_to(root).as_posix() for file in files if file.is_file()}


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A repository of the working tree, so that no build leaves anything in the checkout."""
    copy = tmp_path_factory.mktemp("source")
    for folder in (*PACKAGES, *BUNDLED):
        built = shutil.ignore_patterns("__pycache__", "Binaries", "Intermediate")
        shutil.copytree(ROOT / folder, copy / folder, ignore=built)
    for file in ROOT.iterdir():
        if file.is_file() and file.name != ".git":
            shutil.copy(file, copy)
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    git = ("git", "-C", copy, "-c", "user.name=Test", "-c", "user.email=test@example.invalid")
    run(*git, "init")
    run(*git, "add", ".")
    run(*git, "commit", "--no-gpg-sign", "--message", "Copy")
    return copy


@pytest.fixture(scope="module")
def wheel(source, tmp_path_factory):
    """Built by way of the source distribution, which tests that too."""
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, source)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def site(wheel, tmp_path_factory):
    return install(wheel, tmp_path_factory.mktemp("site"))


def test_the_wheel_holds_every_file_and_only_the_three_packages(source, wheel):
    with zipfile.ZipFile(wheel) as archive:
        held = {name for name in archive.namelist() if ".dist-info/" not in name}
    bundled = {f"trainer/_bundled/{name}" for name in files_under(source, BUNDLED)}
    assert held == files_under(source, PACKAGES) | bundled


def test_a_git_url_installs_the_same_bytes_as_the_wheel(source, site, tmp_path):
    def checksums(folder):
        """Of every installed file, commands included, but not pip's note of where it came from."""
        (record,) = folder.glob("*.dist-info/RECORD")
        rows = csv.reader(record.read_text(encoding="utf-8").splitlines())
        return {name: digest for name, digest, _ in rows if not name.endswith("/direct_url.json")}

    from_git = checksums(install(f"git+{source.as_uri()}", tmp_path / "site"))
    assert from_git["trainer/_bundled/exports/walk/brain.onnx"].startswith("sha256=")
    assert from_git == checksums(site)


def test_an_install_trains_and_exports_from_an_empty_folder(source, site, tmp_path):
    empty = tmp_path
    # PYTHONPATH comes before the editable install, and the dependencies stay where they are.
    installed = {"cwd": empty, "env": os.environ | {"PYTHONPATH": str(site)}}
    for file in json.loads(run(sys.executable, "-c", WHERE_FROM, **installed)):
        assert Path(file).resolve().is_relative_to(site.resolve())

    learn = next(site.glob("*/mlagents-learn*"))
    said = run(
        learn,
        "configs/walk.yaml",
        "--set",
        "max_steps=8192",
        "--set",
        "episode_seconds=1",
        **installed,
    )
    assert "bundled recipe" in said
    summary = json.loads((empty / "results/ppo/summary.json").read_text())
    assert summary["samples"] >= 8192
    assert (empty / "results/ppo" / summary["brain"]).stat().st_size > 0
    assert (empty / "results/ppo/report.html").is_file()

    (empty / "Game.uproject").write_text("{}")
    run(learn.with_stem("footwork"), "export", "--unreal", empty, **installed)
    assert files_under(source / UNREAL_PLUGIN, ["."]) < files_under(
        empty / "Plugins/Footwork", ["."]
    )
    assert (empty / "Content/Footwork/Brains/walk/brain.onnx").is_file()
