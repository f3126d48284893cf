"""The shipped dribble, run by the plugin's core with no Python. Units and axes are Unreal's."""

import math

import numpy as np
import pytest

from tests.unreal_project.building import DRIBBLE
from tests.unreal_project.playing import FAR_AWAY, at_least, card_of, changed, path_cm, span_of
from trainer.runs.locating import find_brain

STEPS_PER_S = 120


@pytest.fixture(scope="module")
def brain():
    return find_brain(str(DRIBBLE)).parent


def ask(at, skill):
    return {"at": at, "goal": "skill", "choice": skill}


def dribbles(played):
    """It stays up and keeps the ball near, and a hand pushes that between any two bounces."""
    ball_cm, forces_n = path_cm(played, "ball"), np.array([line[1] for line in played["ball"]])
    rise_cm = np.diff(ball_cm[:, 2])
    bounces = np.flatnonzero((rise_cm[:-1] < 0) & (rise_cm[1:] >= 0) & (ball_cm[1:-1, 2] < 20))
    return (
        not played["fell"]
        and np.linalg.norm((ball_cm - path_cm(played))[:, :2], axis=1).max() < 120
        and np.diff([0, *bounces, len(ball_cm)]).max() < 1.5 * STEPS_PER_S
        and all(flight[:, :2].max() > 1 for flight in np.split(forces_n, bounces)[1:-1])
    )


def turned_rad(played):
    """To the right."""
    heading_rad = np.unwrap([line[0] for line in played["heading"]])
    return heading_rad[-1] - heading_rad[0]


@pytest.mark.parametrize("hard_floor", [False, True])
def test_it_dribbles_ahead_for_ten_seconds_far_from_the_origin(host, brain, hard_floor):
    def goes_ahead(yaw):
        script = [{"at": 0, "restart": FAR_AWAY, "yaw": yaw}, ask(0, "dribble_forward")]
        options = {"script": script, "origin": FAR_AWAY, "hard_floor": hard_floor}
        played = host.run("play", brain=brain, seconds=10, **options)
        ahead_cm = path_cm(played)[-1, :2] @ [math.cos(yaw), math.sin(yaw)]
        return dribbles(played) and ahead_cm > 400

    assert at_least(1, map(goes_ahead, [2.0, -1.0, 0.5]))


@pytest.mark.parametrize(("skill", "way"), [("dribble_left", -1), ("dribble_right", 1)])
def test_it_turns_when_the_game_names_another_skill(host, brain, skill, way):
    def turns(at):
        played = host.run("play", brain=brain, seconds=at + 5, script=[ask(at, skill)])
        assert played["accepted"] == [["skill", True]]
        return dribbles(played) and way * turned_rad(played) > 1.0

    assert at_least(1, map(turns, [1.0, 1.3, 1.6]))


def test_the_brain_is_told_of_the_ball_and_the_palms_and_of_no_target(host, brain):
    card, played = card_of(brain), host.run("play", brain=brain, seconds=1.5, print_inputs=True)
    inputs = np.array([line[0] for line in played["inputs"]])
    ball, palms_n, target = (
        inputs[:, span_of(card["inputs"], name)] for name in ("ball", "palm_forces", "target")
    )
    start = np.array(card["start"]["ball"])
    start[:2] -= card["start"]["root"][:2]
    np.testing.assert_allclose(ball[0, :3], start[:3], atol=0.02)
    np.testing.assert_allclose(ball[0, 3:], start[3:], atol=1e-4)
    felt_n = np.array([line[1][:2] for line in played["ball"]])[:: STEPS_PER_S // 30]
    assert palms_n.max() > 1 and not palms_n[0].any()
    np.testing.assert_allclose(palms_n[1:], felt_n[1:], atol=1e-3)
    np.testing.assert_allclose(target[:, 2], 0, atol=1e-4)


def test_a_restart_may_leave_the_ball_where_it_is(host, brain):
    def jump_cm(places_ball):
        script = [{"at": 0.1, "restart": [1000, 0, 0], "places_ball": places_ball}]
        ball_cm = path_cm(host.run("play", brain=brain, seconds=0.2, script=script), "ball")
        return np.diff(ball_cm[:, 0]).max()

    assert jump_cm(False) < 10 and jump_cm(True) > 900


def test_a_ball_brains_goals_may_have_any_names_and_kinds(host, brain, tmp_path):
    def to_circling(card):
        goals = [{"name": "radius", "kind": "number"}, {"name": "centre", "kind": "position"}]
        for span, goal in zip(card["inputs"][1:3], goals, strict=True):
            span["name"] = goal["name"]
        card["goals"] = goals

    circling = changed(brain, tmp_path, to_circling)
    script = [
        {"at": 0, "goal": "radius", "number": 2.5},
        {"at": 0, "goal": "centre", "position": [300, 200, 305]},
        ask(0, "dribble_left"),
    ]
    played = host.run("play", brain=circling, seconds=0.01, script=script, print_inputs=True)
    assert played["accepted"] == [["radius", True], ["centre", True], ["skill", False]]
    at, (x_m, y_m) = card_of(brain)["inputs"][1]["offset"], card_of(brain)["start"]["root"][:2]
    assert played["inputs"][0][0][at : at + 4] == pytest.approx([2.5, 3 - x_m, -2 - y_m, 3.05])


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (lambda card: card["free_ball"].update(mass_kg=0), "in 'free_ball', 'mass_kg'"),
        (lambda card: card["free_ball"].update(body_restitution=2), "'body_restitution'"),
        (lambda card: card["free_ball"].pop("grip"), "'grip'"),
        (lambda card: card["start"].pop("ball"), "'start.ball'"),
        (lambda card: card["character"]["hands"].pop(), "two 'hands'"),
        (lambda card: card["inputs"].pop(), "'palm_forces'"),
        (lambda card: card.pop("free_ball"), "the input 'ball'"),
    ],
)
def test_a_damaged_ball_card_is_refused_by_name(host, brain, tmp_path, change, named):
    assert named in host.refusal("plan", brain=changed(brain, tmp_path, change))
