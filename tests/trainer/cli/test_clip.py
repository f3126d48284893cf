"""What `footwork clip` and training make of creatures, keys and built-in motions."""

import dataclasses
import json
import re
from pathlib import Path

import pytest
from PIL import Image

from animation.clips import ClipReport
from animation.errors import InputError
from tests.animation.ragdolls import made_models as made
from tests.animation.retarget.test_other_builds import treading
from trainer.cli.main import main
from trainer.config.skill import SkillSettings
from trainer.tasks.skill import load_skill


@pytest.fixture
def horse(tmp_path):
    treading(tmp_path / "horse.glb", made.horse())
    return str(tmp_path / "horse.glb")


def test_a_creature_is_shown_on_its_own_rig_unless_another_is_named(horse, capsys):
    assert main(["clip", horse, "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["matched_by"] == "rig"
    assert f'--character "{horse}"' in report["warnings"][0]
    assert main(["clip", horse, "--character", "humanoid"]) == 2


def test_training_needs_the_character_and_says_how_it_was_rigged(horse):
    with pytest.raises(InputError, match="add --character"):
        load_skill(SkillSettings(motions=[horse]))
    said = []
    load_skill(SkillSettings(character=horse, motions=[horse]), said.append)
    assert said[0].startswith("horse.glb: It is a creature with 4 legs.")


def reported(capsys, *words):
    assert main(["clip", *map(str, words), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


@pytest.fixture
def hop(tmp_path):
    """The manual's example."""
    manual = (Path(__file__).parents[3] / "docs/keyframes.md").read_text("utf-8")
    (tmp_path / "hop.YAML").write_text(re.search(r"```yaml\n(.*?)```", manual, re.S)[1])
    return tmp_path / "hop.YAML"


def test_keys_get_a_clips_report_and_a_sheet(hop, capsys):
    report = reported(capsys, hop, "--sheet", hop.with_suffix(".png"))
    assert report.keys() == {field.name for field in dataclasses.fields(ClipReport)}
    assert report["loops"] and report["seconds"] == pytest.approx(1.2, abs=0.01)
    assert report["flight_s"] == pytest.approx(0.3, abs=0.04)
    assert report["contacts"].keys() == {"left_foot", "right_foot"}
    assert report["warnings"] == []
    assert Image.open(hop.with_suffix(".png")).height > 800


def test_keys_that_hang_in_the_air_are_told_what_keys_can_do_about_it(tmp_path, capsys):
    keys = tmp_path / "float.yaml"
    heights = "{time_s: 0, centre_m: [0, 0, 0]}, {time_s: 0.5, centre_m: [0, 0, 0.3]}"
    keys.write_text(f"seconds: 1\nloop: true\nkeys: [{heights}]")
    warnings = reported(capsys, keys)["warnings"]
    assert "defies gravity" in warnings[0] and all("'flights_s'" in each for each in warnings[:2])
    hovering = reported(capsys, keys, "--set", "speed=0.2")["warnings"]
    assert "cannot hover" in hovering[0] and "start_s" not in hovering[0]


def test_a_built_in_motion_takes_a_speed_and_a_character(capsys):
    usual = reported(capsys, "walk")
    slow = reported(capsys, "walk", "--set", "speed=0.5")
    assert slow["speed_m_s"] == pytest.approx(usual["speed_m_s"] / 2, abs=1e-5)
    assert slow["seconds"] == pytest.approx(usual["seconds"])
    assert reported(capsys, "stand", "--character", "dragon")["joints"] == 32


def test_a_creatures_built_in_motion_is_shown_on_that_creature(capsys):
    report = reported(capsys, "trex_walk")
    assert "--character trex" in report["warnings"][0]
    assert report["speed_m_s"] == pytest.approx(1.0, abs=0.02)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("bakflip", "Did you mean 'backflip'"),
        ("backflip --set mirror=true", "takes only 'speed'. Remove mirror"),
        ("trex_walk --character humanoid", "has no such body"),
        ("missing.yaml", "missing.yaml"),
    ],
)
def test_bad_keys_exit_2(words, message, capsys):
    assert main(["clip", *words.split()]) == 2
    assert message in capsys.readouterr().err
