"""The built-in jump, strike and throw, and how such moves are aimed and put on a gait."""

import itertools
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from animation.characters.kinematics import Kinematics
from animation.characters.loading import load_character
from animation.clips import load_clip
from animation.errors import InputError
from animation.geometry import quaternions as quat
from animation.measures.dynamics import joint_torques_nm
from animation.measures.overlap import self_overlap_m
from animation.motions.aiming import aimed_strikes, aimed_throws, release_moment, strike_moment
from animation.motions.builtin import built_in_motion
from animation.motions.placing import turned
from animation.motions.splicing import with_upper_body

HUMANOID = Kinematics(load_character("humanoid"))
HAND = HUMANOID.names.index("right_hand")
BALL_M = np.array([0.05, 0.0, -0.08])


@cache
def made(name):
    return built_in_motion(name, HUMANOID.character)


def bodies(motion, kinematics=HUMANOID):
    return kinematics.forward(motion.root_pos, motion.root_quat, motion.joint_pos)


def path_m(motion, body=HAND, offset_m=None, kinematics=HUMANOID):
    """In the frame of the motion's start."""
    pos, rot = (part[:, body] for part in bodies(motion, kinematics))
    offset_m = kinematics.mass_centres_m[body] if offset_m is None else offset_m
    world_m = pos + quat.rotate(rot, offset_m) - motion.root_pos[0] * [1, 1, 0]
    return quat.rotate(quat.from_yaw(-quat.yaw(motion.root_quat[0])), world_m)


def place_m(target):
    bearing_rad, distance_m, height_m = target
    return np.array([distance_m * np.cos(bearing_rad), distance_m * np.sin(bearing_rad), height_m])


def target_at(point_m):
    return np.array([np.arctan2(point_m[1], point_m[0]), np.hypot(*point_m[:2]), point_m[2]])


def ball_miss_m(motion, frame, target, offset_m):
    before, start, after = path_m(motion, offset_m=offset_m)[frame - 1 : frame + 2]
    times_s = np.linspace(0, 1.5, 3000)[:, None]
    flight_m = start + (after - before) * motion.fps / 2 * times_s - [0, 0, 4.905] * times_s**2
    return np.linalg.norm(flight_m - place_m(target), axis=1).min()


def assert_doable(motion):
    torques_nm = joint_torques_nm(HUMANOID, motion)[:, HUMANOID.dof_body]
    assert (torques_nm / HUMANOID.torque_limit_nm).max() < 1.3
    assert self_overlap_m(HUMANOID, *bodies(motion)).max() == 0.0


def assert_same_footing(motion, original, kinematics=HUMANOID):
    now, was = bodies(motion, kinematics), bodies(original, kinematics)
    down = kinematics.clearance(*was)[:, kinematics.feet] < 0.002
    for new, old in zip(now, was, strict=True):
        assert np.abs(new - old)[:, kinematics.feet][down].max() < 2e-3
        np.testing.assert_allclose(new[[0, -1]], old[[0, -1]], atol=1e-9)
    moved_m = kinematics.centre_of_mass(*now) - kinematics.centre_of_mass(*was)
    assert np.abs(moved_m[:, :2]).max() < 1e-9
    low, high = kinematics.dof_range_rad.T
    assert (low - 1e-9 <= motion.joint_pos).all() and (motion.joint_pos <= high + 1e-9).all()
    assert np.abs(np.diff(motion.joint_pos - original.joint_pos, axis=0)).max() < 0.3


@pytest.mark.parametrize("name", ["jump", "strike", "throw"])
def test_a_move_is_doable_and_begins_and_ends_as_stand_does(name):
    motion = made(name)
    assert_doable(motion)
    assert motion.loops
    assert np.abs(bodies(motion)[0][[0, -1]] - bodies(made("stand"))[0][0]).max() < 0.015


def test_the_jump_falls_freely_for_half_a_second():
    pose = bodies(made("jump"))
    aloft = HUMANOID.clearance(*pose).min(axis=1) > 0.002
    assert (aloft.sum() + 1) / 60 == pytest.approx(0.5)
    fall_m_s2 = np.diff(HUMANOID.centre_of_mass(*pose), 2, axis=0)[aloft[1:-1]] * 60**2
    assert np.abs(fall_m_s2 - [0, 0, -9.81]).max() < 0.05


def test_the_strike_lands_straight_ahead():
    assert strike_moment(HUMANOID, made("strike"), HUMANOID.feet + HUMANOID.hands) == (HAND, 27)
    assert np.abs(path_m(made("strike"))[26:32] - [0.72, 0, 1.1]).max() < 0.03


def test_the_throw_is_steady_around_its_release():
    motion = made("throw")
    assert release_moment(HUMANOID, motion, HAND) == 42
    assert ball_miss_m(motion, 42, (0.8, 3.0, 1.1), None) < 0.05
    velocity_m_s = np.gradient(path_m(motion), axis=0) * motion.fps
    assert np.linalg.norm(velocity_m_s[40:45] - velocity_m_s[42], axis=1).max() < 0.7


def test_aimed_strikes_reach_every_corner_and_look_there():
    motion = turned(made("strike"), quat.from_yaw(2.0))
    motion = replace(motion, root_pos=motion.root_pos + np.array([3.0, -1.0, 0.0]))
    targets = np.array(list(itertools.product([-1.1, 1.1], [0.55, 0.85], [0.75, 1.3])))
    aimed = aimed_strikes(HUMANOID, motion, HAND, 27, targets)
    for target, each in zip(targets, aimed, strict=True):
        assert np.linalg.norm(path_m(each)[27] - place_m(target)) < 0.015
        assert_same_footing(each, motion)
        assert_doable(each)
        eyes, nose = (path_m(each, HUMANOID.head, np.array([x, 0.0, 0.0]))[27] for x in (0, 1))
        gaze, way = (quat.unit(end[:2] - eyes[:2]) for end in (nose, place_m(target)))
        assert gaze @ way > np.cos(0.3)


def test_a_target_out_of_reach_keeps_the_feet_and_spoils_no_other():
    motion = made("strike")
    targets = np.array([[0.0, 3.0, 1.1], [0.5, 0.7, 0.9], target_at(path_m(motion)[27])])
    far, near, own = aimed_strikes(HUMANOID, motion, HAND, 27, targets)
    assert path_m(far)[27, 0] > 0.85
    assert_same_footing(far, motion)
    assert np.linalg.norm(path_m(near)[27] - place_m(targets[1])) < 0.005
    np.testing.assert_allclose(own.joint_pos, motion.joint_pos, atol=1e-5)


def test_aimed_throws_fly_through_every_corner_and_faster_where_they_must():
    motion = made("throw")
    targets = np.array([*itertools.product([0.5, 1.1], [2.2, 3.8], [0.8, 1.45]), (0.8, 6.5, 1.5)])
    aimed = aimed_throws(HUMANOID, motion, HAND, 42, BALL_M, targets)
    for target, each in zip(targets, aimed, strict=True):
        assert ball_miss_m(each, 42, target, BALL_M) < 0.005 * target[1]
        assert_same_footing(each, motion)
    steps_m = [
        np.ptp(path_m(each, offset_m=BALL_M)[41:44, :2], axis=0) for each in (motion, *aimed)
    ]
    own, *speeds = np.linalg.norm(steps_m, axis=1)
    np.testing.assert_allclose(speeds[:-1], own, rtol=0.01)

    slow = replace(motion, fps=0.6 * motion.fps)  # it could not carry 3 m at any angle
    (faster,) = aimed_throws(HUMANOID, slow, HAND, 42, BALL_M, np.array([[0.8, 3.8, 1.45]]))
    assert ball_miss_m(faster, 42, (0.8, 3.8, 1.45), BALL_M) < 0.1


def test_a_captured_kick_is_aimed_on_another_body(data_dir):
    atlas = Kinematics(load_character("atlas"))
    motion = load_clip(data_dir / "deepmimic/motions/humanoid3d_kick.txt", atlas.character)[0]
    foot, frame = strike_moment(atlas, motion, atlas.feet)
    assert atlas.names[foot] == "right_foot"
    target = target_at(path_m(motion, foot, kinematics=atlas)[frame]) + np.array([0.15, -0.1, -0.2])
    (aimed,) = aimed_strikes(atlas, motion, foot, frame, target[None])
    assert np.linalg.norm(path_m(aimed, foot, kinematics=atlas)[frame] - place_m(target)) < 0.02
    assert_same_footing(aimed, motion, atlas)


@pytest.mark.parametrize("cycles", [1, 2])
def test_a_strike_on_the_move_keeps_the_gaits_legs_and_ends(cycles):
    walk = made("walk")
    motion = with_upper_body(HUMANOID, walk, made("strike"), cycles)
    assert motion.seconds == pytest.approx(cycles * walk.seconds)
    walked_m = HUMANOID.forward(*walk.sample(np.arange(motion.frame_count) / walk.fps))[0]
    moved_m = np.abs(bodies(motion)[0] - walked_m)
    assert moved_m[[0, -1]].max() < 1e-9 and moved_m[:, HUMANOID.feet].max() < 1e-9
    limb, frame = strike_moment(HUMANOID, motion, HUMANOID.hands)
    assert (limb, frame / (motion.frame_count - 1)) == (HAND, pytest.approx(27 / 72, abs=0.04))
    reach_m = bodies(motion)[0][frame, HAND] - motion.root_pos[frame]
    assert reach_m[0] > 0.7 and abs(reach_m[1]) < 0.08
    assert_doable(motion)


def test_what_cannot_be_done_is_refused():
    walk, strike = made("walk"), made("strike")
    with pytest.raises(InputError, match="cannot be aimed at frame 0"):
        aimed_strikes(HUMANOID, strike, HAND, 0, np.array([[0.0, 0.7, 1.0]]))
    with pytest.raises(InputError, match="not a loop"):
        with_upper_body(HUMANOID, replace(walk, loops=False), strike, 1)
    with pytest.raises(InputError, match="1 or more cycles"):
        with_upper_body(HUMANOID, walk, strike, 0)
