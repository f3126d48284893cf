"""How a recipe and its flags choose the character and the clips."""

import json
import shutil

import numpy as np
import pytest

from animation.errors import InputError
from tests.animation.made_clips import bvh_text, walk
from tests.made_skills import tiny_config, tiny_run
from trainer.cli.main import main
from trainer.config.loading import load_config
from trainer.config.skill import SkillSettings
from trainer.evaluation.brain_file import BrainFile
from trainer.runs.skins import find_skin
from trainer.tasks.skill import load_skill
from trainer.tasks.storing import skill_from_text, skill_to_text

RECIPE = """
behaviors:
  Walker:
    skill:
      clips: {speed: 0.5, mirror: true}
      motions:
        - my take.bvh
        - {file: my take.bvh, mirror: false, end_s: 0.5, bones: {head: head}}
"""


def test_entries_take_what_they_leave_out_from_clips(tmp_path):
    (tmp_path / "my take.bvh").write_text(bvh_text(walk(0.7)))
    (tmp_path / "head").write_text("a file that a joint's name must not be taken for")
    (tmp_path / "recipe.yaml").write_text(RECIPE)
    skill = load_skill(load_config(tmp_path / "recipe.yaml").behaviors["Walker"].skill)
    whole, part = skill.table.motions
    assert (whole.seconds, part.seconds) == pytest.approx((2 * walk(0.7).seconds, 1.0), abs=0.01)
    text = skill_to_text(skill)
    assert tmp_path.name not in text
    stored = skill_from_text(text).settings.clip_entries()
    assert [(c.file, c.mirror, c.speed) for c in stored] == [
        ("my take.bvh", True, 0.5),
        ("my take.bvh", False, 0.5),
    ]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("mirror: false", "miror: false", r"line 8.*unknown key.*'mirror'"),
        ("end_s: 0.5", "end_s: 0.5, start_s: 1", r"line 8.*must come after"),
        ("file: my take.bvh, ", "", r"line 8.*file: is missing"),
        ("speed: 0.5", "speed: 0", r"line 5.*at least 0\.1"),
    ],
)
def test_a_wrong_option_is_named_with_its_line(tmp_path, old, new, message):
    (tmp_path / "recipe.yaml").write_text(RECIPE.replace(old, new))
    with pytest.raises(InputError, match=message):
        load_config(tmp_path / "recipe.yaml")


def test_flags_set_the_take_the_bones_and_the_height(tmp_path):
    flags = {"take": "07_01", "bone": ["head=Bip01 Head", "chest = a=b"], "character_height": "3.5"}
    (behavior,) = tiny_config(tmp_path, **flags).behaviors.values()
    clips = behavior.skill.clips
    assert (clips.take, clips.bones) == ("07_01", {"head": "Bip01 Head", "chest": "a=b"})
    with pytest.raises(InputError, match="no file to find the take '07_01' in"):
        load_skill(behavior.skill)
    with pytest.raises(InputError, match="--bone head: write it as PART=JOINT"):
        tiny_config(tmp_path, bone=["head"])


def test_pushes_grow_with_the_character_unless_given_in_newtons():
    skill = load_skill(SkillSettings(motions=["stand"], height_m=3.5))
    mass_kg = skill.kinematics.masses_kg.sum()
    assert (skill.kinematics.height_m, mass_kg) == pytest.approx((3.5, 8 * 70))
    assert skill.settings.randomisation.strongest_push_n(mass_kg) == pytest.approx(8 * 150)
    given = SkillSettings(randomisation={"push_newtons": 0}).randomisation
    assert given.strongest_push_n(mass_kg) == 0


def test_a_model_trains_on_its_own_take_and_keeps_its_skin(tmp_path, data_dir):
    fox = data_dir / "gltf_fox" / "Fox.glb"
    summary, run = tiny_run(tmp_path, recipe="imitate", character=str(fox), take="Walk")
    copy = tmp_path / "game" / "fox.onnx"
    assert main(["export", str(run), "-o", str(copy)]) == 0
    file = BrainFile(copy)
    assert (file.skill.table.motions[0].name, len(file.skill.character.feet)) == ("Walk", 4)
    assert data_dir.name.encode() + b"/" not in (run / summary["brain"]).read_bytes()
    skin = find_skin(copy, file.skill.character)
    assert np.ptp(skin.vertices_m, axis=0)[[0, 2]] == pytest.approx([1.55, 0.79], abs=0.02)
    assert find_skin(copy, file.skill.character.resized(2.0)) is None


def test_the_clip_command_takes_options_and_draws(tmp_path, capsys):
    (tmp_path / "take.bvh").write_text(bvh_text(walk(0.7)))
    sheet = tmp_path / "new" / "sheet.PNG"
    words = ["clip", str(tmp_path / "take.bvh"), "--json", "--character-height", "0.875"]
    assert main([*words, "--set", "speed=2", "--sheet", str(sheet)]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["speed_m_s"] == pytest.approx(walk(0.7).speed_m_s, rel=0.05)
    assert sheet.read_bytes().startswith(b"\x89PNG")
    assert main([*words, "--set", "sped=2"]) == 2
    assert "'speed'" in capsys.readouterr().err


def test_files_whose_takes_share_a_name_are_chosen_by_their_own(tmp_path, data_dir):
    names = ("Stroll", "March")
    files = [
        str(shutil.copy(data_dir / "cmu_fbx/07_01_cmu.fbx", tmp_path / f"{n}.fbx")) for n in names
    ]
    (goal,) = load_skill(SkillSettings(motions=files)).perception.steering.goals
    assert goal.choices == names
