from dataclasses import replace

import numpy as np
import pytest

from animation.characters.kinematics import Kinematics
from animation.clips import load_clip
from animation.errors import InputError
from animation.geometry import quaternions as quat
from animation.motions.builtin import built_in_motion
from animation.motions.motion import Motion
from animation.rig.walk_table import build_walk_table
from tests.animation.rig import measuring

CLIPS = [
    "cmu_bvh/02_01.bvh",
    "cmu_bvh/07_01.bvh",
    "cmu_bvh/08_01.bvh",
    "deepmimic/motions/humanoid3d_walk.txt",
]
STANDING, TURNING_ON_THE_SPOT, STROLL, BRISK, BRISK_LEFT = 3, 6, 24, 59, 62


@pytest.fixture(scope="module", params=["built-in", *CLIPS])
def rigged(request, humanoid, walk, table):
    """A walk cycle and its table."""
    if request.param == "built-in":
        return walk, table
    cycle, _ = load_clip(request.getfixturevalue("data_dir") / request.param, humanoid)
    return cycle, build_walk_table(cycle, humanoid)


def resampled(motion, times_s):
    return Motion("resampled", 1 / (times_s[1] - times_s[0]), *motion.sample(times_s), loops=True)


def test_every_cell_keeps_to_its_speed_and_turn_rate(rigged):
    cycle, table = rigged
    assert [(a.name, a.count) for a in table.axes] == [("speed_m_s", 9), ("turn_rad_s", 7)]
    assert table.axes[0].high == pytest.approx(max(1.6, cycle.speed_m_s))
    for motion, (speed, turn) in zip(table.motions, measuring.commands(table), strict=True):
        assert motion.loops
        assert motion.frame_count == 33
        assert motion.cycle_turn_rad == pytest.approx(turn * motion.seconds, abs=1e-9)
        times_s = np.linspace(0.0, 20.0, 50)
        path_pos, _ = measuring.arc(speed, turn, times_s)
        assert np.abs(motion.sample(times_s)[0] - path_pos)[:, :2].max() < 0.12


def test_feet_are_planted_and_lifted_clear(rigged, kinematics):
    _, table = rigged
    assert measuring.slip_m_s(kinematics, table.motions, 1e-4).max() < 0.001
    heights_m = measuring.foot_corners(kinematics, table.motions)[..., 2].min(axis=-1)
    assert np.abs(heights_m.min(axis=-1)).max() < 5e-4
    stepping_m = np.delete(heights_m, STANDING, axis=0)
    assert stepping_m[:, 24:28, 0].min() > 0.03
    assert stepping_m[:, 8:12, 1].min() > 0.03
    assert stepping_m[:, 0, 0].max() < 5e-4 < stepping_m[:, -2, 0].min(), "left strike at phase 0"


def test_blends_of_neighbours_stay_planted(rigged, kinematics):
    blends = measuring.midway_blends(rigged[1])
    assert measuring.slip_m_s(kinematics, blends, 3e-3).max() < 0.03
    lowest_m = measuring.foot_corners(kinematics, blends)[..., 2].min(axis=(2, 3))
    assert np.abs(lowest_m).max() < 0.005


def test_no_body_passes_through_another(rigged, kinematics):
    _, table = rigged
    motions = [*table.motions, *measuring.midway_blends(table)]
    assert measuring.deepest_overlap_m(kinematics, motions) < 1e-3


def test_joints_stay_in_range_and_move_smoothly(rigged, kinematics):
    joint_pos = np.array([motion.joint_pos for motion in rigged[1].motions])
    low, high = kinematics.dof_range_rad.T
    assert ((low <= joint_pos) & (joint_pos <= high)).all()
    knees = [kinematics.dofs_of(kinematics.parents[foot])[0] for foot in kinematics.feet]
    assert joint_pos[..., knees].min() > np.radians(5), "never locked"
    assert np.abs(np.diff(joint_pos, 2, axis=1, append=joint_pos[:, 1:2])).max() < np.radians(15)


def test_the_grounds_push_comes_from_under_the_feet(rigged, kinematics):
    outside_m = [
        measuring.zero_moment_point_outside_m(kinematics, m) for m in rigged[1].motions[::2]
    ]
    assert np.mean(outside_m) < 0.003
    assert np.max(outside_m) < 0.07


def test_the_source_keeps_its_style(rigged, kinematics):
    cycle, table = rigged
    nearest = table.motions[7 * np.abs(table.axes[0].values - cycle.speed_m_s).argmin() + 3]
    assert nearest.seconds == pytest.approx(cycle.seconds, rel=0.06)
    (rigged_pos,), _ = measuring.poses(kinematics, [nearest])
    errors_m = []
    for start in np.arange(64) / 64:
        source = resampled(cycle, (start + np.arange(33) / 32) * cycle.seconds)
        (source_pos,), _ = measuring.poses(kinematics, [source])
        offsets_m = (source_pos - source_pos[:, :1]) - (rigged_pos - rigged_pos[:, :1])
        errors_m.append(np.sqrt((offsets_m**2).sum(axis=-1).mean()))
    assert min(errors_m) < 0.04


def test_standing_is_still_and_turning_on_the_spot_steps(table, kinematics):
    corners = measuring.foot_corners(kinematics, table.motions)
    assert np.ptp(corners[STANDING], axis=0).max() < 1e-6
    assert np.ptp(table.motions[STANDING].joint_pos, axis=0).max() < 1e-5
    assert (corners[TURNING_ON_THE_SPOT, ..., 2].min(axis=-1).max(axis=0) > 0.03).all()


def test_faster_walks_take_longer_quicker_steps_and_swing_more(table, kinematics):
    stroll, brisk = table.motions[STROLL], table.motions[BRISK]
    assert brisk.seconds < 0.9 * stroll.seconds
    body_pos, _ = measuring.poses(kinematics, [stroll, brisk])
    swing_m = np.ptp(body_pos[..., kinematics.hands[0], 0] - body_pos[..., 0, 0], axis=1)
    assert swing_m[1] > 1.8 * swing_m[0]


def test_the_body_leans_into_a_turn(table, kinematics):
    motion = table.motions[BRISK_LEFT]
    (body_pos,), _ = measuring.poses(kinematics, [motion])
    centre = np.array([0.0, 1.6 / 1.8])
    radii_m = np.linalg.norm(body_pos[..., :2] - centre, axis=-1).mean(axis=0)
    inwards_m = radii_m[kinematics.feet].mean() - radii_m[kinematics.head]
    lean = inwards_m / body_pos[:, kinematics.head, 2].mean()
    assert lean == pytest.approx(1.6 * 1.8 / 9.81, rel=0.2)


def test_starting_phase_place_heading_and_stride_count_do_not_matter(walk, humanoid, table):
    later = resampled(walk, (11 + np.arange(65)) / walk.fps)
    turn = quat.from_yaw(2.5)
    root_pos = quat.rotate(turn, later.root_pos) + np.array([3.0, -2.0, 0.0])
    moved = replace(later, root_pos=root_pos, root_quat=quat.multiply(turn, later.root_quat))
    for ours, theirs in zip(table.motions, build_walk_table(moved, humanoid).motions, strict=True):
        np.testing.assert_allclose(theirs.joint_pos, ours.joint_pos, atol=1e-4)


def test_a_walk_along_a_curve_gives_straight_walks_too(table, humanoid, kinematics):
    straight = build_walk_table(table.motions[STROLL + 1], humanoid).motions[STROLL]
    body_pos, _ = measuring.poses(kinematics, [straight, table.motions[STROLL]])
    assert np.abs(body_pos[0] - body_pos[1]).max() < 0.08


def test_an_arm_that_hits_the_body_is_held_further_out(walk, humanoid, kinematics):
    joint_pos = walk.joint_pos.copy()
    joint_pos[:, kinematics.dofs_of(kinematics.names.index("left_upper_arm"))[0]] -= np.radians(12)
    tight = replace(walk, joint_pos=joint_pos)
    assert measuring.deepest_overlap_m(kinematics, [tight]) > 0.01
    assert measuring.deepest_overlap_m(kinematics, build_walk_table(tight, humanoid).motions) == 0.0


def test_a_small_character_gets_a_table_of_its_own_size(humanoid):
    child = measuring.resized(humanoid, 0.64)
    kinematics, table = Kinematics(child), build_walk_table(built_in_motion("walk", child), child)
    assert table.axes[0].high == pytest.approx(1.6 * 0.8)
    assert measuring.slip_m_s(kinematics, table.motions, 1e-4).max() < 0.001
    assert measuring.deepest_overlap_m(kinematics, table.motions) == 0.0


def test_a_crouch_beyond_the_ankles_range_stays_above_the_floor(data_dir, humanoid, kinematics):
    cycle, _ = load_clip(data_dir / "deepmimic/motions/humanoid3d_stealthy_walk.txt", humanoid)
    table = build_walk_table(cycle, humanoid)
    assert measuring.foot_corners(kinematics, table.motions)[..., 2].min() > -1e-3


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda m: replace(m, loops=False), "does not loop"),
        (lambda m: replace(m, root_pos=m.root_pos * [0, 1, 1]), "does not travel: 0.00 m/s"),
        (lambda m: replace(m, root_pos=m.root_pos * [-1, 1, 1]), "does not travel forwards"),
        (lambda m: replace(m, joint_pos=0 * m.joint_pos), "no alternating steps"),
        (lambda m: replace(m, fps=2 * m.fps), "is a run"),
    ],
)
def test_anything_but_a_looping_walk_is_refused(spoil, message, walk, humanoid):
    with pytest.raises(InputError, match=message):
        build_walk_table(spoil(walk), humanoid)
