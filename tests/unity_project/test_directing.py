"""Sticks, buttons and moves, with the brain's memory scripted."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from tests.unity_project.csharp import RefusedError
from tests.unity_project.worlds import ScriptedWorld

GROUND, STEP_S = np.array([700.0, -40.0, 300.0]), 1 / 60


class Puppet:
    """The hero's card, with a brain that remembers whatever it is told to."""

    def __init__(self, core, shipped):
        core.world_kind = ScriptedWorld
        self.core, self.card = core, shipped("hero", GROUND)
        self._memory = np.zeros(sum(span["size"] for span in self.card["memory"]))
        core.network = lambda *_: [np.zeros(len(self.card["start"]["joint_pos"])), self._memory]
        core.Enter(GROUND, 1)
        core.worlds[0].links = core.Poses(1)
        core.worlds[0].cast = lambda starts, _: [GROUND[1]] * len(starts)

    def decide(self, move=None, down_s=0.0):
        offsets = {span["name"]: span["offset"] for span in self.card["memory"]}
        self._memory[offsets["move"]] = [None, *self.card["moves"]].index(move)
        self._memory[offsets["down_s"]] = down_s
        return self.core.Run(2, STEP_S)

    def given(self, name):
        [span] = [span for span in self.card["inputs"] if span["name"] == name]
        return [i[span["offset"] :][: span["size"]] for i, _ in self.core.network_inputs]


@pytest.fixture
def puppet(core, shipped):
    return Puppet(core, shipped)


def test_a_direction_is_level_at_most_1_long_and_the_same_anywhere(core, puppet):
    puppet.decide()
    for name, way in [("direction", [0.3, 5, 0.4]), (None, [-30, 0, 40]), (None, [0, 0, 0])]:
        core.SetDirection(name, way)
        puppet.decide()
    expected = [[0, 0, 0], [0.4, -0.3, 0], [0.8, 0.6, 0], [0, 0, 0]]
    np.testing.assert_allclose(puppet.given("direction"), expected, atol=1e-6)


def test_a_press_between_decisions_reaches_the_brain_once(core, puppet):
    core.Run(1, STEP_S)
    core.Press("jump")
    core.Run(5, STEP_S)
    assert (puppet.given("jump"), puppet.given("strike")) == ([[0], [1], [0]], [[0]] * 3)


def test_a_press_is_forgotten_while_limp_and_by_a_respawn(core, puppet):
    core.SetLimp(True)
    core.Press("jump")
    puppet.decide()
    core.SetLimp(False)
    puppet.decide()
    core.Press("jump")
    core.Enter(GROUND, 0)
    puppet.decide()
    assert puppet.given("jump") == [[0], [0]]


def test_wrong_buttons_and_directions_are_named(core, shipped, puppet):
    with pytest.raises(RefusedError, match=r"no Button goal named 'duck'.*jump \(Button\)"):
        core.Press("duck")
    with pytest.raises(RefusedError, match="'direction' was given NaN"):
        core.SetDirection(None, [np.nan, 0, 0])
    shipped("walk", GROUND)
    with pytest.raises(RefusedError, match=r"no Direction goal\. Its goals: goal \(Position\)"):
        core.SetDirection(None, [1, 0, 0])


def test_it_is_down_from_the_knock_to_the_end_of_getting_up(core, puppet):
    story = [
        (None, 0.0, [], [None, False]),
        ("jump", 0.0, [["move", "jump"]], ["jump", False]),
        ("jump", 0.0, [], ["jump", False]),
        ("get_up_front", 0.03, [["down"]], [None, True]),
        ("get_up_back", 0.5, [], [None, True]),
        ("get_up_back", 0.0, [["move", "get_up_back"]], ["get_up_back", True]),
        ("get_up_back", 0.03, [], [None, True]),
        (None, 0.0, [["up"]], [None, False]),
    ]
    for move, down_s, events, doing in story:
        assert (puppet.decide(move, down_s), core.Doing()[:2]) == (events, doing)


def test_going_limp_is_not_getting_up_but_a_respawn_is(core, puppet):
    assert puppet.decide("get_up_back", 0.1) == [["down"]]
    core.SetLimp(True)
    assert puppet.decide() == [] and core.Doing()[1]
    core.Enter(GROUND, 0)
    assert not core.Doing()[1] and puppet.decide() == [["up"]]


def test_the_object_follows_a_fall_into_a_void(core, puppet):
    heights = [core.Footing({"Position": GROUND + np.array([0, y, 0])})[1] for y in (0.2, -30)]
    np.testing.assert_allclose(heights - GROUND[1], [0, -30])


@pytest.mark.parametrize("pitch_deg", [0, 20, 90])
def test_the_stick_goes_by_the_camera(core, pitch_deg):
    along_x = Rotation.from_euler("YX", [90, pitch_deg], degrees=True).as_quat()
    np.testing.assert_allclose(core.StickInWorld(0.6, 0.8, along_x), [0.8, 0, -0.6], atol=1e-9)
