"""`footwork list`."""

import json
import shutil
import subprocess
import sys

import platformdirs

from animation.catalogue import entries
from animation.characters.loading import load_character
from animation.motions.builtin import BUILT_IN_MOTIONS
from trainer.bundled import CONFIGS, EXPORTS
from trainer.cli.main import main


def test_everything_is_listed_without_torch(tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "trainer", "list", "--json"]
    ended = subprocess.run(command, capture_output=True, text=True, check=True, cwd=tmp_path)
    assert not {"torch", "scipy", "mujoco"} & set(ended.stderr.split())
    listed = {
        kind: {item["name"]: item for item in items}
        for kind, items in json.loads(ended.stdout).items()
    }
    assert len(listed["recipes"]) == len(list(CONFIGS.glob("*.yaml")))
    for kind in ("recipes", "characters", "motions"):
        assert all(item["about"].endswith(".") for item in listed[kind].values())
    assert listed["recipes"]["configs/hero.yaml"]["about"].endswith("after a knock-down.")
    scorecard = json.loads((EXPORTS / "walk" / "scorecard.json").read_text())
    assert listed["brains"]["exports/walk"]["pose_error_cm"] == scorecard["pose_error_cm"]
    assert "humanoid" in [load_character(name).name for name in listed["characters"]]
    assert tuple(listed["motions"]) == BUILT_IN_MOTIONS
    assert {file for each in listed["data"].values() for file in each["files"]} == set(entries())


def test_data_says_its_terms_and_what_is_here(tmp_path, monkeypatch, capsys, data_dir):
    monkeypatch.setenv("FOOTWORK_DATA", str(tmp_path / "named"))
    monkeypatch.setattr(platformdirs, "user_cache_path", lambda _: tmp_path)
    for folder, name in (("named", "07_01.bvh"), ("data", "08_01.bvh")):
        (tmp_path / folder / "cmu_bvh").mkdir(parents=True)
        shutil.copy(data_dir / "cmu_bvh" / name, tmp_path / folder / "cmu_bvh")
    assert main(["list", "data"]) == 0
    lines = [line.strip() for line in capsys.readouterr().out.splitlines()]
    assert {"cmu_bvh/07_01.bvh", "cmu_bvh/08_01.bvh", "cmu_bvh/09_01.bvh (to download)"} <= set(
        lines
    )
    assert f"Credit: {entries()['cmu_bvh/07_01.bvh'].credit}" in lines
    assert not any("configs/" in line for line in lines) and main(["list", "dta"]) == 2
