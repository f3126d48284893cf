"""The throw and its ball, run by the plugin's core with no Python. Units and axes are Unreal's."""

import math

import numpy as np
import pytest

from tests.unreal_project.building import THROW
from tests.unreal_project.playing import FAR_AWAY, STEPS_PER_S, at_least, card_of, changed, path_cm


def goal_cm(bearing_rad, distance_cm, height_cm):
    """The bearing is to the left."""
    ahead_cm, left_cm = distance_cm * math.cos(bearing_rad), distance_cm * math.sin(bearing_rad)
    return np.array([ahead_cm, -left_cm, height_cm])


def test_the_thrown_ball_reaches_its_goal(host):
    def hits(place):
        goal = goal_cm(*place)
        script = [{"at": 0, "goal": "goal", "position": list(goal + FAR_AWAY)}]
        played = host.run("play", brain=THROW, seconds=3, script=script, origin=FAR_AWAY)
        seconds, hand, _ = played["thrown"][0]
        assert hand == card_of(THROW)["ball"]["hand"]
        flight = path_cm(played, "ball")[round(seconds * STEPS_PER_S) :]
        between_steps = np.linspace(flight[:-1], flight[1:], 10)
        return not played["fell"] and np.linalg.norm(between_steps - goal, axis=-1).min() < 20

    places = [
        (0.72, 260, 105),
        (0.88, 340, 120),
        (0.8, 300, 110),
        (0.75, 330, 102),
        (0.85, 270, 122),
    ]
    assert at_least(2, map(hits, places))


def test_with_no_goal_it_keeps_the_ball_until_it_goes_limp(host):
    ball = card_of(THROW)["ball"]
    script = [{"at": 1.99, "limp": True}]
    played = host.run("play", brain=THROW, seconds=3.5, script=script, follow=[ball["hand"]])
    held = [is_held for _, is_held in played["ball"]]
    assert all(held[:120]) and not any(held[120:]) and not played["thrown"]
    away_cm = np.linalg.norm(path_cm(played, "ball") - path_cm(played, ball["hand"]), axis=1)
    np.testing.assert_allclose(away_cm[:120:2], 100 * np.linalg.norm(ball["offset_m"]), atol=0.01)
    assert path_cm(played, "ball")[120:, 2].min() < 10


def test_the_hand_bears_the_balls_weight(host, tmp_path):
    def lowest_cm(mass_kg):
        brain = changed(THROW, tmp_path, lambda card: card["ball"].update(mass_kg=mass_kg))
        script = [{"at": 0, "strength": 0.3}]
        played = host.run("play", brain=brain, seconds=0.3, script=script)
        return path_cm(played, "ball")[-2, 2]

    assert lowest_cm(1.0) < lowest_cm(0.01) - 0.2


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (lambda card: card["ball"].update(hand="paw"), "'paw'"),
        (lambda card: card["ball"].update(mass_kg=0), "'mass_kg'"),
        (lambda card: card["memory"].pop(), "'holding'"),
    ],
)
def test_a_damaged_ball_is_refused_by_name(host, tmp_path, change, named):
    assert named in host.refusal("plan", brain=changed(THROW, tmp_path, change))
