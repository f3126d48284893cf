"""The hero, run by the plugin's core with no Python. Units and axes are Unreal's.

A brain may fail one try in ten, so each feat is tried a few times.
"""

import math

import numpy as np
import pytest

from env_bridge.terrain.courses import Block, Course
from tests.unreal_project.building import HERO
from tests.unreal_project.playing import (
    STEPS_PER_S,
    at_least,
    card_of,
    on_course,
    path_cm,
    span_of,
    stick,
)

SLOPE_RAD, FOOT_OF_SLOPE_M = math.radians(10), 1.0


def at(seconds):
    return round(seconds * STEPS_PER_S)


@pytest.fixture(scope="module")
def hillside(tmp_path_factory):
    sin, cos = math.sin(SLOPE_RAD), math.cos(SLOPE_RAD)
    tilt = (math.cos(SLOPE_RAD / 2), 0.0, -math.sin(SLOPE_RAD / 2), 0.0)
    slope = Block((FOOT_OF_SLOPE_M + sin, 0.0, -cos), (80, 80, 2), tilt)
    course = Course((Block((0, 0, -1), (80, 80, 2)), slope))
    return on_course(course, tmp_path_factory.mktemp("hillside"))


def test_it_follows_the_stick_up_across_and_down_a_slope_and_stops(host, hillside):
    def follows(speed_m_s, side):
        ways = {0: (1, 0), 4: (0, side), 7: (-0.6, 0.8 * side)}
        script = [{"at": 0, "goal": "speed", "number": speed_m_s}]
        script += [*(stick(start, *way) for start, way in ways.items()), stick(10, 0)]
        played = host.run("play", brain=HERO, seconds=13, script=script, **hillside)
        path = path_cm(played)
        kept = not played["knocked down"] and np.linalg.norm(path[-1] - path[at(12.5)]) < 15
        for end, way in zip((4, 7, 10), ways.values(), strict=True):
            velocity_m_s = (path[at(end)] - path[at(end - 1)])[:2] / 100
            along_m_s = velocity_m_s @ way
            kept &= along_m_s > max(0.7 * speed_m_s, 0.94 * np.linalg.norm(velocity_m_s))
        return kept and path[at(7), 2] - path[0, 2] > 40

    assert any(map(follows, (1.3, 1.4, 1.2), (1, -1, 1)))
    assert any(map(follows, (3.0, 2.9, 2.8), (-1, 1, -1)))


def pressed(host, button, seconds):
    """The host's lines, and the steps of the move. None unless it makes one move and stays up."""
    script, limbs = [{"at": seconds, "press": button}], ["left_foot", "right_foot", "right_hand"]
    played = host.run("play", brain=HERO, seconds=5, script=script, follow=limbs)
    moves = np.array([move for move, _ in played["move"]])
    steps = np.flatnonzero(moves == button)
    once = len(steps) and steps[0] >= at(seconds) and np.all(np.diff(steps) == 1)
    return (played, steps) if once and set(moves) == {"", button} and not moves[-1] else None


def test_it_jumps_on_a_press(host):
    def jumps(seconds):
        if not (made := pressed(host, "jump", seconds)):
            return False
        played, steps = made
        feet_cm = np.minimum(*(path_cm(played, foot)[:, 2] for foot in ("left_foot", "right_foot")))
        return feet_cm[steps].max() > feet_cm[0] + 12

    assert any(map(jumps, (0.51, 0.8, 1.11)))


def test_it_strikes_on_a_press(host):
    def strikes(seconds):
        if not (made := pressed(host, "strike", seconds)):
            return False
        played, steps = made
        return (path_cm(played, "right_hand") - path_cm(played))[steps, 0].max() > 45

    assert any(map(strikes, (0.51, 0.8, 1.11)))


def test_it_gets_up_after_a_shove(host):
    def gets_up(yaw_rad):
        # 16 N/kg for 0.2 s.
        velocity = [320 * math.cos(yaw_rad), 320 * math.sin(yaw_rad), 0]
        script = [{"at": 0.5, "shove": velocity, "seconds": 0.2}]
        played = host.run("play", brain=HERO, seconds=8, script=script)
        assert not played["fell"]
        if (len(played["knocked down"]), len(played["back up"])) != (1, 1):
            return False
        down, up = (at(played[event][0][0]) for event in ("knocked down", "back up"))
        steps_down = [step for step, (_, is_down) in enumerate(played["move"]) if is_down]
        assert steps_down == list(range(down, up))
        assert not [step for step in played["footstep"] if down < at(step[0]) < up]
        heights_cm = path_cm(played)[:, 2]
        return heights_cm[down:up].min() < 30 and heights_cm[up:].min() > 75

    # A shove that it rides out counts against it too, so there are more of them.
    assert at_least(2, map(gets_up, (3.1, 1.6, 0.3, 2.5, 4.5, 3.8)))


def test_it_runs_over_the_samples_hill(host):
    def gets_over(y_cm):
        script = [stick(0, 1) | {"restart": [0, y_cm, 0]}]
        played = host.run("play", brain=HERO, seconds=10, finish=1800, script=script, level="hero")
        path = path_cm(played)
        return not played["knocked down"] and path[-1, 0] > 1800 and path[:, 2].max() > 180

    assert any(map(gets_over, (0, 50, -50)))


def test_the_brain_is_given_the_stick_mirrored_and_each_press_once(host):
    between_decisions = 0.11
    script = [
        {"at": 0, "goal": "direction", "direction": [3, 4, 12]},
        {"at": between_decisions, "press": "jump"},
        {"at": between_decisions, "press": "speed"},
        stick(0.2, 0, -0.5),
    ]
    played = host.run("play", brain=HERO, seconds=0.3, script=script, print_inputs=True)
    assert [known for _, known in played["accepted"]] == [True, True, False, True]
    inputs, spans = path_cm(played, "inputs"), card_of(HERO)["inputs"]
    directions = inputs[[0, -1], span_of(spans, "direction")]
    np.testing.assert_allclose(directions, [[0.6, -0.8, 0], [0, 0.5, 0]])
    assert np.flatnonzero(inputs[:, span_of(spans, "jump")]).tolist() == [4]
    assert not inputs[:, span_of(spans, "strike")].any()
