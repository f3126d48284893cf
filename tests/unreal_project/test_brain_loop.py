"""The shipped brains, run by the plugin's core with no Python. Units and axes are Unreal's."""

import json

import numpy as np
import pytest

from tests.made_dragon import write_standing_dragon
from tests.unreal_project.building import BALANCE, FLIP, WALK
from tests.unreal_project.playing import FAR_AWAY, changed, path_cm

COURSE = [[400, 0, 0], [400, 400, 0], [0, 500, 0], [-300, 0, 0], [900, -900, 0]]


@pytest.fixture(scope="module")
def walked(host):
    return host.run("play", brain=WALK, seconds=20, course=COURSE)


def test_the_walk_reaches_goals_for_20_seconds(walked):
    assert not walked["fell"]
    assert len(walked["root"]) >= 20 * 60
    assert path_cm(walked)[:, 2].min() > 80
    assert len(walked["reached"]) >= 3
    for (seconds, name, _), goal in zip(walked["reached"], COURSE, strict=False):
        assert name == "goal"
        assert np.linalg.norm((path_cm(walked)[round(seconds * 60)] - goal)[:2]) < 51


def test_footsteps_alternate_with_the_left_foot_on_unreals_left(walked):
    straight = [step for step in walked["footstep"] if step[0] < walked["reached"][0][0]]
    feet = [foot for _, foot, _ in straight]
    assert len(feet) >= 4 and all(np.array(feet[1:]) != feet[:-1])
    for seconds, foot, (_, y_cm, z_cm) in straight:
        assert (y_cm < path_cm(walked)[round(seconds * 60), 1]) == (foot == "left_foot")
        assert z_cm == 0
    steps_per_min = json.loads((WALK / "scorecard.json").read_text())["gait"]["steps_per_min"]
    assert len(walked["footstep"]) * 3 == pytest.approx(steps_per_min, rel=0.2)


def test_it_walks_the_same_far_from_the_origin_and_high_up(host, walked):
    far = host.run("play", brain=WALK, seconds=3, course=COURSE, origin=FAR_AWAY)
    np.testing.assert_allclose(path_cm(far), path_cm(walked)[: len(far["root"])], atol=0.5)


def test_finer_physics_steps_keep_the_control_rate(host, walked):
    fine = host.run("play", brain=WALK, seconds=5, course=COURSE, step_s=1 / 150)
    assert not fine["fell"]
    assert fine["reached"][0][0] == pytest.approx(walked["reached"][0][0], abs=0.3)


@pytest.mark.parametrize("step_s", [1 / 30, 1 / 100])
def test_a_step_that_does_not_fit_is_named(host, step_s):
    assert "1/60 s" in host.refusal("play", brain=WALK, seconds=1, step_s=step_s)


def test_a_brain_with_other_inputs_runs_too(host):
    script = [{"at": 0, "goal": "goal", "position": [1, 2, 3]}]
    played = host.run("play", brain=BALANCE, seconds=20, script=script)
    assert played["accepted"] == [["goal", False]]
    assert not played["fell"] and path_cm(played)[:, 2].min() > 80


def test_the_backflip_turns_over_and_lands_and_its_actor_keeps_facing_ahead(host):
    played = host.run("play", brain=FLIP, seconds=4.8)
    _, x, y, _ = np.array([rotation for _, rotation in played["root"]]).T
    ups = 1 - 2 * (x * x + y * y)
    assert not played["fell"] and played["footstep"]
    assert np.count_nonzero(np.diff(np.sign(ups))) >= 4
    assert np.cos(played["heading"]).min() > np.cos(np.radians(40))


def test_a_dragon_of_32_bodies_stands(host, tmp_path):
    played = host.run("play", brain=write_standing_dragon(tmp_path), seconds=1, origin=FAR_AWAY)
    assert not played["fell"]
    np.testing.assert_allclose(path_cm(played)[-1], path_cm(played)[0], atol=8)


def test_with_no_goal_it_stays_where_it_was_put(host):
    script = [{"at": 0, "restart": [5000, 3000, 0], "yaw": np.pi / 2}]
    played = host.run("play", brain=WALK, seconds=3, script=script)
    assert np.abs(path_cm(played)[:, :2] - [5000, 3000]).max() < 30
    assert played["root"][0][1] == pytest.approx([0.707, 0, 0, 0.707], abs=0.02)
    assert not played["reached"]


def test_a_number_goal_sets_the_speed(host):
    script = [{"at": 0, "goal": "speed", "number": 0.6}, {"at": 0, "goal": "goal", "number": 1}]
    played = host.run("play", brain=WALK, seconds=6, course=[[5000, 0, 0]], script=script)
    assert played["accepted"] == [["speed", True], ["goal", False]]
    assert (path_cm(played)[359, 0] - path_cm(played)[119, 0]) / 4 == pytest.approx(60, abs=12)


@pytest.mark.parametrize("call", [{"limp": True}, {"strength": 0.03}])
def test_a_limp_or_weak_character_falls_once_and_can_restart(host, call):
    script = [{"at": 1} | call, {"at": 5, "restart": [0, 0, 0], "strength": 1}]
    played = host.run("play", brain=WALK, seconds=7, script=script)
    [(seconds, body, _)] = played["fell"]
    assert 1 < seconds < 4 and "foot" not in body
    assert path_cm(played)[290, 2] < 40 and path_cm(played)[-1, 2] > 80


@pytest.mark.parametrize("body", ["chest", "whichever is nearest"])
def test_a_hard_hit_knocks_it_over_in_the_hits_direction(host, body):
    script = [{"at": 0.5, "body": body, "hit": [0, 20000, 0], "point": [0, 0, 125]}]
    played = host.run("play", brain=WALK, seconds=2.5, script=script)
    assert played["fell"]
    assert path_cm(played)[-1, 1] > 100


def test_a_shove_moves_it_and_it_keeps_its_feet(host):
    script = [{"at": 1, "body": "pelvis", "hit": [0, -3000, 0], "point": [0, 0, 95]}]
    played = host.run("play", brain=WALK, seconds=4, script=script)
    assert not played["fell"]
    assert path_cm(played)[:, 1].min() < path_cm(played)[59, 1] - 5


def test_a_shove_is_worth_its_velocity_however_long_it_lasts(host):
    def drift_cm(seconds):
        script = [{"at": 0, "restart": [0, 0, 5000], "shove": [0, 200, 0], "seconds": seconds}]
        return path_cm(host.run("play", brain=WALK, seconds=1.01, script=script))[60, 1]

    # In free fall, with nothing to push against. The root strays a little from the centre of mass.
    assert drift_cm(0) == pytest.approx(200, abs=15)
    assert drift_cm(0.5) == pytest.approx(150, abs=15)


def add_input(card, name, size):
    end = card["inputs"][-1]["offset"] + card["inputs"][-1]["size"]
    card["inputs"].append({"name": name, "offset": end, "size": size})


def test_goals_are_found_by_the_declared_names_and_kinds(host, tmp_path):
    def change(card):
        card["inputs"][2]["name"] = "pace é😀"
        card["goals"][1] |= {"name": "pace é😀", "kind": "choice", "choices": ["halt", "go"]}
        card["goals"].reverse()

    script = [
        {"at": at, "goal": "pace é😀", "choice": choice}
        for at, choice in [(0, "halt"), (0, "fly"), (2, "go")]
    ]
    brain = changed(WALK, tmp_path, change)
    played = host.run("play", brain=brain, seconds=5, course=[[5000, 0, 0]], script=script)
    assert played["accepted"] == [["pace é😀", known] for known in (True, False, True)]
    assert path_cm(played)[120, 0] < 30 and path_cm(played)[-1, 0] > 180


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (lambda card: add_input(card, "heightmap", 64), "'heightmap'"),
        (lambda card: card["goals"][1].update(kind="colour"), "'colour'"),
        (lambda card: card.update(format_version=5), "newer plugin"),
        (lambda card: card["body_state"].reverse(), "'body_state'"),
        (lambda card: card["inputs"][1].update(offset=10**6), "'inputs'"),
        (lambda card: card["targets"].pop(), "'targets'"),
        (lambda card: card["start"]["joint_pos"].pop(), "'joint_pos'"),
        (lambda card: card["character"]["bodies"][1].update(parent="head"), "'chest'"),
        (lambda card: card["character"]["bodies"][2].update(mass_kg="heavy"), "'mass_kg'"),
        (lambda card: card["colliding_pairs"].append([0, 99]), "'colliding_pairs'"),
        (lambda card: card.update(control_hz=0), "'control_hz'"),
        (lambda card: card["memory"].pop(), "brain.onnx did not run"),
    ],
)
def test_a_card_that_cannot_be_served_is_refused_by_name(host, tmp_path, change, named):
    assert named in host.refusal("play", brain=changed(WALK, tmp_path, change), seconds=1)


@pytest.mark.parametrize(
    "text", ["", '{"a": [1, 2', '{"a": "\\u12', "[" * 10**5, "1e999", "{} x"], ids=len
)
def test_damaged_json_is_refused(host, tmp_path, text):
    (tmp_path / "character.json").write_text(text)
    assert "damaged or cut off" in host.refusal("plan", brain=tmp_path)
