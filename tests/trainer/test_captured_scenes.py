import json

import numpy as np
import pytest
import torch

from animation.errors import InputError
from env_bridge.splats.options import SceneSource
from tests import made_splats as made
from tests.made_skills import shipped, tiny_config, tiny_run, world_of
from trainer.cli.main import main
from trainer.config.loading import load_config
from trainer.evaluation.brain_file import BrainFile
from trainer.tasks.stage import build_stage, terrain_of
from trainer.training import run


@pytest.fixture
def hollow(tmp_path):
    """A lawn with a dip at its middle, 0.2 m deep, that is off centre along Y."""
    points = made.yard(15_000, lambda x, y: -0.2 * np.exp(-(x**2 + (y + 0.3) ** 2) / 4))
    (file := tmp_path / "private" / "hollow.spz").parent.mkdir()
    file.write_bytes(made.spz(made.splats_at(made.y_down(points))))
    return file


def test_a_scene_is_written_and_a_brain_is_scored_in_it(hollow, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    command = ["scene", str(hollow), "--size", "20", "--collision", "heightfield", "--json"]
    assert main(command) == 0
    result = json.loads(capsys.readouterr().out)
    assert (result["splats"], result["file"]) == (15_000, "hollow.scene")
    assert result["tilt_deg"] < 0.3
    assert result["scale"] == pytest.approx(2.0, abs=0.03)
    assert main(command) == 2
    assert "--force" in capsys.readouterr().err
    scoring = ["eval", "exports/balance", "--episodes", "2", "--seconds", "1", "--json"]
    assert main([*scoring, "--scene", "hollow.scene"]) == 0
    card = json.loads(capsys.readouterr().out)
    assert (card["scene"]["collision"], card["survival"]) == ("heightfield", 1.0)
    assert main([*scoring, "--scene-size", "3"]) == main([*scoring, "--scene", "gone.ply"]) == 2


def test_a_walker_climbs_out_of_a_hollow_with_its_feet_on_the_height_field(hollow):
    file = shipped("walk")
    source = SceneSource(file=str(hollow), collision="heightfield")
    skill = file.skill.in_scene(None, scene=source)
    world, feet, over_ground_m, feet_m = world_of(skill, 2), skill.perception.legs.feet, [], []
    for _ in range(90):
        world.step(*file(world.inputs, world.memory))
        world.look()
        assert not world.fell.any()
        feet_m.append(world.engine.read().bodies[:, feet, :3].numpy().copy())
        over_ground_m.append((feet_m[-1][..., 2] - skill.scene.heights_m(feet_m[-1])).min(axis=1))
    assert feet_m[0][..., 2].min() < -0.05  # below where a plane would be
    assert feet_m[-1][..., 2].min() > feet_m[0][..., 2].min() + 0.05
    assert 0.0 < np.min(over_ground_m) < np.max(over_ground_m) < 0.16
    assert torch.any(world.on_ground[feet])


def test_a_scene_replaces_slopes_but_not_a_course_to_cross(hollow):
    source = SceneSource(file=str(hollow))
    crosser = shipped("terrain_mixed").skill.in_scene(None, scene=source)
    assert terrain_of(crosser, 1, 0, True).field is None
    assert terrain_of(crosser.with_settings(task="heading"), 1, 0, True) is None


def test_a_free_ball_is_refused_on_a_height_field(hollow):
    source = SceneSource(file=str(hollow), collision="heightfield")
    skill = shipped("walk").skill.with_football(True).in_scene(None, scene=source)
    with pytest.raises(InputError, match="--collision plane"):
        build_stage(skill, "mujoco", 1, 0, True)


def test_a_recipes_scene_lies_beside_it_and_takes_a_size(hollow, tmp_path):
    recipe = hollow.with_name("recipe.yaml")
    recipe.write_text("behaviors:\n  A:\n    skill:\n      scene: hollow.spz\n")
    scene = load_config(recipe, scene_size="12").behaviors["A"].skill.scene
    assert scene == SceneSource(file=str(hollow.resolve()), size_m=12.0)
    with pytest.raises(InputError, match="Give one of them"):
        tiny_config(tmp_path, "scene={file: a.ply, size_m: 3, known_length: [1, 2]}")


def test_a_run_is_examined_in_its_scene_and_its_brain_forgets_it(hollow, tmp_path, monkeypatch):
    examined, real = [], run.full_exam
    monkeypatch.setattr("trainer.training.exams.FULL_EPISODES", 2)
    monkeypatch.setattr(run, "full_exam", lambda f, *rest: examined.append(f) or real(f, *rest))
    scene = f"scene={{file: {json.dumps(str(hollow))}, collision: heightfield}}"
    summary, folder = tiny_run(tmp_path, scene, "max_steps=256")
    assert examined[0].skill.scene.field
    hollow.unlink()
    assert BrainFile(brain := folder / summary["brain"]).skill.scene is None
    assert b"private" not in brain.read_bytes()
