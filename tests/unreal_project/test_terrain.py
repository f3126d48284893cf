"""A terrain brain on the trainer's courses, with the host's own physics and rays and no Python."""

import numpy as np
import pytest
import torch

from env_bridge.terrain.courses import COURSE_LENGTH_M, Block, Course, make_course
from env_bridge.terrain.terrain import Terrain
from tests.unreal_project.building import HERO, MIXED, WALK
from tests.unreal_project.playing import (
    FAR_AWAY,
    TO_UNREAL,
    at_least,
    card_of,
    changed,
    on_course,
    path_cm,
    span_of,
    stick,
)
from trainer.brain.ground import Heightmap


def crosses(host, finish_cm, **options):
    """The host's lines, if it does."""
    played = host.run("play", brain=MIXED, seconds=12, finish=finish_cm, **options)
    return played if not played["fell"] and path_cm(played)[-1, 0] > finish_cm else None


def test_the_terrain_brain_crosses_unseen_courses(host, tmp_path):
    def crosses_course(seed):
        course = on_course(make_course("mixed", 0.5, np.random.default_rng(seed)), tmp_path)
        return crosses(host, 100 * COURSE_LENGTH_M, script=[stick(0, 1)], **course)

    assert at_least(3, map(crosses_course, range(6)))


def test_it_crosses_the_samples_course_and_its_actor_stays_out_of_the_gap(host):
    starts = [[stick(0, 1) | {"restart": [x_cm, 0, 0]}] for x_cm in (0, -40, -80)]
    level = {"level": "course", "floor_depth": 300}
    played = next(filter(None, (crosses(host, 2000, script=each, **level) for each in starts)))
    assert {round(height_cm) for (height_cm,) in played["ground"]} - {16} == {0, 15}


def test_running_into_a_chasm_is_a_fall(host, tmp_path):
    ledge = on_course(Course((Block((0, 0, -1), (4, 4, 2)),)), tmp_path)
    script = [{"at": 0, "goal": "goal", "position": [900, 0, 0]}]
    played = host.run("play", brain=WALK, seconds=4, script=script, **ledge)
    seconds, _, (x_cm, _, z_cm) = played["fell"][0]
    assert seconds > 1.5 and x_cm > 150 and z_cm == pytest.approx(0, abs=1e-3)


@pytest.mark.parametrize(
    ("brain", "kind", "way"),
    [(MIXED, "gaps", (1, 0.2)), (HERO, "beam", (1, 0)), (HERO, "slopes", (0.8, -0.6))],
    ids=["gaps", "beam", "slopes"],
)
def test_the_heightmap_is_the_trainers_and_ignores_a_crate(host, tmp_path, brain, kind, way):
    course, card = make_course(kind, 0.5, np.random.default_rng(1)), card_of(brain)
    crate = {"pose": [-60, 0, 15, 1, 0, 0, 0], "size": [30, 30, 30], "mass": 3}
    options = on_course(course, tmp_path, crate) | {"origin": FAR_AWAY, "print_inputs": True}
    script = [stick(0, *way) | {"restart": FAR_AWAY, "yaw": 0.1}]
    played = host.run("play", brain=brain, seconds=3, script=script, **options)

    inputs, memory = (torch.tensor(each).T for each in zip(*played["inputs"], strict=True))
    root_m = torch.tensor(path_cm(played)[::2] / TO_UNREAL).float().T
    rays = card["heightmap"]
    grid = Heightmap(rays["along_m"], rays["left_m"], card["standing_root_height_m"])
    facing = grid.facing(inputs[3:7], memory[span_of(card["memory"], "facing")])
    x, y = grid.points_m(root_m, facing)
    heights_m = Terrain([course]).heights(torch.zeros(x.shape[1], dtype=torch.long), x, y)
    expected_m = (heights_m - root_m[2]).clamp(-rays["below_m"], rays["above_m"])
    sensed_m = inputs[span_of(card["inputs"], "heightmap")] - inputs[2]
    # The trainer's table has a column for each centimetre, so it rounds slopes and slanting edges.
    assert ((sensed_m - expected_m).abs() < 0.002).float().mean() > 0.99
    assert (expected_m.amax(dim=0) - expected_m.amin(dim=0)).max() > 0.2


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (lambda card: card["heightmap"]["along_m"].pop(), "does not fit its grid"),
        (lambda card: card["heightmap"].update(below_m=0), "'below_m'"),
        (lambda card: card["memory"][1].update(name="other"), "'facing'"),
    ],
)
def test_a_damaged_heightmap_is_refused_by_name(host, tmp_path, change, named):
    assert named in host.refusal("plan", brain=changed(MIXED, tmp_path, change))
