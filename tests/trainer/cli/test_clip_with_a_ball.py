"""A designer's own dribble, from the flags to a basketball skill."""

import json
from pathlib import Path

import numpy as np
import pytest

from animation.errors import InputError
from tests.animation.made_dribbles import cycle, dribbling, write
from trainer.cli.main import main
from trainer.cli.parser import learn_parser
from trainer.config.flags import FLAGS
from trainer.config.loading import load_config
from trainer.config.skill import SkillSettings
from trainer.tasks.skill import load_skill

RECIPE = Path(__file__).parents[3] / "configs/dribble.yaml"


@pytest.fixture
def file(tmp_path):
    return str(write(dribbling().with_ball(slice(27, 33), np.nan), tmp_path / "mine.bvh"))


def test_the_report_tells_about_the_ball(file, capsys):
    assert main(["clip", file, "--ball", "Ball", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    ball = report["ball"]
    assert ball["node"] == "Ball" and ball["touches_inferred"] and len(ball["bounces_s"]) == 1
    assert [touch.partition(",")[0] for touch in ball["touches"]] == ["right hand"]
    assert ball["highest_m"] == pytest.approx(dribbling().ball_m[:, 2].max(), abs=0.03)
    assert "missing in frames 27 to 32" in report["warnings"][0]


def test_the_flags_make_it_the_recipes_dribble(file):
    options = learn_parser().parse_args([str(RECIPE), "--clip", file, "--ball", "Ball"])
    config = load_config(options.config, **{name: getattr(options, name) for name in FLAGS})
    settings = config.behaviors["Dribbler"].skill
    said = []
    forward = load_skill(settings, said.append).table.motions[1]
    assert forward.name == "dribble_forward" and forward.loops
    found_m, true_m = (each.ball.position_m - each.root_pos for each in (forward, cycle()))
    assert np.linalg.norm(found_m - true_m, axis=1).max() < 0.03
    assert (forward.ball.touching != cycle().ball.touching).sum() <= 4  # of 15 frames in the hand
    assert any("missing in frames 27 to 32" in line for line in said)


def test_a_recipe_names_the_ball_of_each_motion(tmp_path):
    file = str(write(dribbling(), tmp_path / "mine.fbx", "RightHand"))
    move = {"file": file, "ball": "Ball", "loop": False, "skill": "two_steps"}
    asked = {"character": "player", "task": "basketball", "strength": 2}
    table = load_skill(SkillSettings(**asked, motions=["dribble", move])).table
    assert [motion.name for motion in table.moves] == ["two_steps"]
    assert table.moves[0].ball.touching[:, 1].any()


def test_with_no_ball_named_training_says_how(tmp_path):
    file = str(write(dribbling(1), tmp_path / "mine.glb"))
    with pytest.raises(InputError, match="Name its node with `ball`"):
        load_skill(SkillSettings(character="player", task="basketball", motions=[file]))
