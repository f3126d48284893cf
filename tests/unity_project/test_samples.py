"""The shipped brains on the samples' own ground, driven as the samples' components drive them."""

import re
from functools import partial

import numpy as np
import pytest

from tests.unity_project.worlds import Blocks, SimulatedWorld
from trainer.game_projects import SAMPLE_BRAINS
from unity_project.tools.write_meta_files import PACKAGE

HOME, STEP_S = np.zeros(3), 1 / 60


def play(core, seconds, until):
    """The events other than footsteps, up to the moment when `until` holds."""
    events = []
    for _ in range(round(seconds * 10)):
        events += [event for event in core.Run(6, STEP_S) if event[0] != "footstep"]
        if until(events):
            return events
    pytest.fail(f"After {seconds} s, it is at {root(core)}, with the events {events}")


def root(core):
    return np.array(core.Poses(1)[0]["Position"])


def test_the_menus_offer_the_brains_that_export_brings():
    listed = re.search("SampleBrains = {(.*)}", (PACKAGE / "Editor/BrainLibrary.cs").read_text())
    assert tuple(re.findall(r"\w+", listed[1])) == SAMPLE_BRAINS


def test_the_hills_rise_at_10_degrees_with_no_step(core):
    hills, along = Blocks(core.Hills()), np.arange(-25, 25, 0.01)
    for line in ([[0, 5, z] for z in along], [[x, 5, -1] for x in along]):
        heights = np.array([max(y or 0, 0) for y in hills.cast(line, 10)])
        slopes_deg = np.degrees(np.arctan(np.diff(heights) / 0.01))
        np.testing.assert_allclose([slopes_deg.min(), slopes_deg.max()], [-10, 10], atol=1e-6)


def test_the_hero_runs_up_the_hill(core, shipped):
    core.world_kind = partial(SimulatedWorld, blocks=core.Hills())
    shipped("hero", HOME)
    core.Enter([0, 0, 3], 0)
    core.SetDirection(None, [0, 0, 1])
    assert play(core, 8, lambda _: root(core)[2] > 12) == [] and root(core)[1] > 1.8


@pytest.mark.parametrize("button", ["jump", "strike"])
def test_the_hero_does_what_a_button_asks(core, shipped, button):
    shipped("hero", HOME)
    core.Enter(HOME, 0)
    core.Press(button)
    assert play(core, 4, lambda events: events and not core.Doing()[0]) == [["move", button]]


def test_the_hero_gets_up_after_the_samples_blow(core, shipped):
    shipped("hero", HOME)
    core.Enter(HOME, 0)
    controls = (PACKAGE / "Runtime/PlayerControls.cs").read_text()
    blow_ns = float(re.search(r"knockDownNs = (\d+)", controls)[1])
    core.Hit([0, 0, blow_ns], root(core) * [1, 0, 1] + [0, 1.3, 0])
    events = play(core, 12, lambda events: ["up"] in events)
    assert events[0] == ["down"] and events[1][1].startswith("get_up_") and root(core)[1] > 0.8


def test_the_terrain_brain_crosses_the_course(core, shipped):
    blocks, length_m = core.Course()
    core.world_kind = partial(SimulatedWorld, blocks=blocks, floor=False)
    shipped("terrain_mixed", HOME)
    core.Enter(HOME, 0)
    core.SetDirection(None, [0, 0, 1])
    assert play(core, 16, lambda _: root(core)[2] > length_m) == []


def test_the_thrower_hits_a_target_ahead_and_to_its_left(core, shipped):
    shipped("throw", HOME)
    core.Enter(HOME, 0)
    bearing_rad = np.radians(46)
    target = np.array([-3 * np.sin(bearing_rad), 1.1, 3 * np.cos(bearing_rad)])
    core.SetPosition("goal", target)
    assert play(core, 4, lambda events: events) == [["threw"]]
    (position, velocity), seconds = core.worlds[0].ball, np.linspace(0, 1.5, 1000)[:, None]
    flight = position + seconds * velocity + seconds**2 * [0, -9.81 / 2, 0]
    assert np.linalg.norm(flight - target, axis=1).min() < 0.2
