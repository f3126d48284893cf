import re
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from animation.characters.kinematics import Kinematics
from animation.characters.loading import load_character
from animation.errors import InputError
from animation.keyframes.curves import looped_curve, open_curve
from animation.keyframes.loading import load_keyframes

HUMANOID = load_character("humanoid")
KINEMATICS = Kinematics(HUMANOID)


@pytest.fixture
def load(tmp_path):
    def loaded(text, character=HUMANOID):
        (tmp_path / "move.yaml").write_text(text)
        return load_keyframes(tmp_path / "move.yaml", character)

    return loaded


def pose(motion):
    return KINEMATICS.forward(motion.root_pos, motion.root_quat, motion.joint_pos)


def joint_deg(motion, name):
    return np.degrees(motion.joint_pos[:, KINEMATICS.dofs_of(KINEMATICS.names.index(name))])


@pytest.mark.parametrize("seed", range(5))
def test_curves_meet_their_keys_and_stay_between_them(seed):
    random = np.random.default_rng(seed)
    at_s, values = np.sort(random.uniform(0, 1, 7)), random.integers(-2, 3, 7).astype(float)
    keys, times_s = dict(zip(at_s, values, strict=True)), np.linspace(at_s[:-1], at_s[1:], 20)
    low, high = np.sort([values[:-1], values[1:]], axis=0)
    for curve in (open_curve(keys, times_s), looped_curve(keys, times_s + 2.0, 1.0, 3.0) - 6.0):
        np.testing.assert_allclose(curve[0], values[:-1], atol=1e-9)
        assert (curve > low - 1e-9).all() and (curve < high + 1e-9).all()


def test_a_loop_has_no_kink_and_even_travel_stays_even():
    before, at, after = looped_curve({0: 0, 0.2: 1, 0.7: -2}, np.array([-1e-6, 0, 1e-6]), 1.0, 0.0)
    assert after - at == pytest.approx(at - before, rel=1e-3) and after > at
    times_s = np.linspace(-1, 2, 31)
    np.testing.assert_allclose(looped_curve({0.1: 0.2, 0.4: 0.8}, times_s, 1.0, 2.0), 2 * times_s)


def test_a_one_shot_keeps_its_angles_and_rests_on_the_ground(load):
    motion = load("""
        seconds: 1
        keys:
          - {time_s: 0, root_deg: [0, 0, 0], joints_deg: {left_shin: 0, chest: 0}}
          - {time_s: 0.8, root_deg: [10, -90, 30], joints_deg: {left_shin: 170, chest: 20}}
    """)
    assert (motion.name, motion.loops, motion.seconds) == ("move", False, pytest.approx(1))
    np.testing.assert_allclose(joint_deg(motion, "chest")[-1], [0, 20, 0], atol=1e-9)
    assert joint_deg(motion, "left_shin").max() == pytest.approx(150)
    keyed = Rotation.from_euler("ZXY", [30, 10, -90], degrees=True)
    assert (
        Rotation.from_quat(motion.root_quat[-1], scalar_first=True) * keyed.inv()
    ).magnitude() < 0.01
    lowest_m = KINEMATICS.clearance(*pose(motion)).min(axis=1)
    assert lowest_m.min() > -0.002 and abs(lowest_m[-1]) < 0.005


def test_twice_the_size_is_twice_as_far_and_slower_by_the_root_of_two(load):
    text = """
        height_m: 1.75
        mirror: sides
        seconds: 0.2
        keys: [{time_s: 0, centre_m: [0, 0, -0.2], feet: {left_foot: {at_m: [0.1, 0, 0]}}}]
    """
    small, large = load(text), load(text, HUMANOID.resized(2))
    assert large.seconds == pytest.approx(0.2 * 2**0.5)
    np.testing.assert_allclose(large.root_pos, 2 * small.root_pos, atol=1e-4)
    np.testing.assert_allclose(pose(small)[0][0, KINEMATICS.feet[0]], [0.1, 0.09, 0.075], atol=1e-4)


def test_the_manuals_hop_rises_as_high_as_its_time_in_the_air_allows(load):
    manual = (Path(__file__).parents[3] / "docs" / "keyframes.md").read_text(encoding="utf-8")
    motion = load(re.search("```yaml(.*?)```", manual, re.DOTALL)[1])
    height_m = KINEMATICS.centre_of_mass(*pose(motion))[:, 2]
    assert height_m[39] - height_m[[30, 48]].mean() == pytest.approx(9.81 * 0.3**2 / 8, abs=1e-4)
    right = joint_deg(motion, "right_upper_arm")[39]
    np.testing.assert_allclose(right, [-20, -60, 0], atol=1e-6)


@pytest.mark.parametrize(
    ("top", "key", "message"),
    [
        ("", "time_s: 0, joints_deg: {chets: 5}", "line 4.*no such body.*'chest'"),
        ("", "time_s: 0, joints_deg: {pelvis: 5}", "line 4.*'root_deg'"),
        ("", "time_s: 0, joints_deg: {chest: [1, 2]}", "line 4.*chest"),
        ("", "time_s: 0, feet: {left_hand: {}}", "line 4.*no such foot"),
        ("", "time_s: 0, feet: {left_foot: {pitch: 5}}", "line 4.*pitch_deg"),
        ("", "time_s: 0, centre_m: [0, .nan, 0]", "line 4.*finite"),
        ("", "time_s: 2", "line 4.*after the end"),
        ("loop: true", "time_s: 0.2", "line 4.*Key that pose at 0"),
        ("format_version: 2", "time_s: 0", "line 2.*newer"),
        ("mirror: halves", "time_s: 0", "line 2.*for a loop"),
        ("mirror: sides", "time_s: 0, root_deg: [0, 0, 9]", "line 4.*mirror image"),
        ("flights_s: [[0.1, 0]]", "time_s: 0", "line 2.*take-off, landing"),
        ("flights_s: [[0, 0.2]]", "time_s: 0, feet: {left_foot: {}}", "line 2.*on the ground"),
        ("", "time_s: 0, feet: {left_foot: {at_m: [3, 0, 0]}, right_foot: {}}", "line 4.*reach"),
    ],
)
def test_errors_give_the_line_and_the_cause(load, top, key, message):
    with pytest.raises(InputError, match=message):
        load(f"seconds: 0.2\n{top}\nkeys:\n  - {{{key}}}\n")
