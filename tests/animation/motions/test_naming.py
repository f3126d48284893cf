"""No two of a skill's motions are called alike."""

from dataclasses import replace

import numpy as np
import pytest

from animation.motions.motion import BallTrack, Motion
from animation.motions.naming import told_apart

STILL = Motion("", 30.0, np.zeros((2, 3)), np.eye(4)[[0, 0]], np.zeros((2, 1)), loops=False)


def names_of(takes, files, motion=STILL):
    return [each.name for each in told_apart([replace(motion, name=n) for n in takes], files)]


@pytest.mark.parametrize(
    ("takes", "files", "expected"),
    [
        (["Walk", "Run"], ["Hero.fbx", "Hero.fbx"], ["Walk", "Run"]),
        (["Take", "Idle", "Take"], ["a/Bow.fbx", "b.glb", "Jab.fbx"], ["Bow", "Idle", "Jab"]),
        (["Kick"] * 3, ["Hero.fbx"] * 3, ["Kick", "Kick 2", "Kick 3"]),
        (["Take 001"] * 2, ["old/run.fbx", "new/run.fbx"], ["Take 001", "Take 001 2"]),
        (["hop", "hop", "hop 2"], ["hop.bvh", "hop.bvh", "hop 2.bvh"], ["hop", "hop 3", "hop 2"]),
    ],
)
def test_a_name_changes_only_if_it_is_shared(takes, files, expected):
    assert names_of(takes, files) == expected


def test_any_names_come_out_all_different():
    rng = np.random.default_rng(0)
    for takes, files in rng.choice(["a", "b", "a 2", "a 3"], (200, 2, 5)).tolist():
        assert len(set(names_of(takes, files))) == 5


def test_moves_with_a_ball_stay_takes_of_one_skill():
    handled = replace(STILL, ball=BallTrack(np.zeros((2, 3)), np.zeros((2, 2))))
    assert names_of(["shot", "shot"], ["one.fbx", "two.fbx"], handled) == ["shot", "shot"]
