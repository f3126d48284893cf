from dataclasses import replace

import numpy as np
import pytest

from animation.characters.kinematics import Kinematics
from animation.characters.symmetry import find_symmetry
from animation.clips import load_clip
from animation.errors import InputError
from animation.geometry import quaternions as quat
from animation.measures.momentum import angular_momentum
from animation.motions.builtin import built_in_motion
from animation.retarget.review import review
from animation.rig.gait_table import build_gait_table
from tests.animation.rig import measuring

RUNS = slice(20, None)


@pytest.fixture(scope="module")
def run(humanoid):
    return built_in_motion("run", humanoid)


@pytest.fixture(scope="module")
def leap(humanoid):
    return built_in_motion("leap", humanoid)


@pytest.fixture(scope="module")
def gaits(walk, run, humanoid):
    return build_gait_table([run, walk], humanoid)


def sole_heights_m(kinematics, motion):
    """[F, 2]"""
    return measuring.foot_corners(kinematics, [motion])[0, ..., 2].min(axis=-1)


def ground_force_g(kinematics, motion):
    """The force [F - 1, 3] that the centre of mass's path takes, across the seam too."""
    times_s = np.arange(-1, motion.frame_count) / motion.fps
    centre_m = kinematics.centre_of_mass(*kinematics.forward(*motion.sample(times_s)))
    return (np.diff(centre_m, 2, axis=0) * motion.fps**2 + measuring.GRAVITY) / 9.81


def mirror_mismatch_m(kinematics, motion, opposite):
    """Between one's bodies and the other's half a stride later, each seen from its own root."""

    def from_root(each, phases):
        body_pos, body_quat = kinematics.forward(*each.sample(phases * each.seconds))
        unturn = quat.from_yaw(-quat.yaw(body_quat[:, :1]))
        return quat.rotate(unturn, body_pos - body_pos[:, :1] * [1, 1, 0])

    phases = np.arange(32) / 32
    image = from_root(opposite, phases + 0.5)[:, find_symmetry(kinematics).bodies] * [1, -1, 1]
    return np.abs(from_root(motion, phases) - image).max()


def test_each_cell_keeps_its_speed_and_turn(gaits):
    speed, turn = gaits.axes
    np.testing.assert_allclose(speed.values, np.arange(8) / 2)
    np.testing.assert_allclose(turn.values, [-2.4, -1.2, 0, 1.2, 2.4])
    for motion, (speed_m_s, turn_rad_s) in zip(
        gaits.motions, measuring.commands(gaits), strict=True
    ):
        if speed_m_s * abs(turn_rad_s) > 4.5:
            turn_rad_s = np.sign(turn_rad_s) * 4.5 / speed_m_s
        assert motion.frame_count == 33
        assert motion.cycle_turn_rad == pytest.approx(turn_rad_s * motion.seconds)
        end_m, turned = measuring.arc(speed_m_s, turn_rad_s, np.array([motion.seconds]))
        moved_m = end_m + quat.rotate(turned, motion.root_pos[:1])
        np.testing.assert_allclose(motion.root_pos[-1:], moved_m, atol=1e-9)
    strides_m = [motion.speed_m_s * motion.seconds for motion in gaits.motions[2::5]]
    assert np.diff(strides_m).min() > 0.0


def test_the_built_in_run_is_a_cell_of_the_table(gaits, run):
    cell = gaits.motions[6 * 5 + 2]
    assert (run.speed_m_s, run.fps) == pytest.approx((3.0, cell.fps))
    np.testing.assert_allclose(cell.joint_pos, run.joint_pos, atol=1e-9)
    np.testing.assert_allclose(cell.root_pos, run.root_pos, atol=1e-9)


def test_each_step_mirrors_the_last_of_the_opposite_turn(gaits, kinematics):
    for index, motion in enumerate(gaits.motions):
        opposite = gaits.motions[index + 4 - 2 * (index % 5)]
        assert mirror_mismatch_m(kinematics, motion, opposite) < 1e-3


def test_feet_are_planted_and_limbs_keep_apart(gaits, leap, kinematics):
    straight = [*gaits.motions[22::5], leap]
    assert max(measuring.slip_m_s(kinematics, [motion], 1e-3)[0] for motion in straight) < 1e-3
    assert (
        measuring.slip_m_s(kinematics, gaits.motions, 1e-3).max() < 0.05
    )  # ankles at their limits
    assert measuring.foot_corners(kinematics, gaits.motions)[..., 2].min() > -1e-3
    assert measuring.deepest_overlap_m(kinematics, gaits.motions) == 0.0
    assert measuring.deepest_overlap_m(kinematics, [leap]) == 0.0
    for motion in straight:
        ankles_m = measuring.poses(kinematics, [motion])[0][0, :, kinematics.feet, 1]
        assert (ankles_m[0] - ankles_m[1]).min() > 0.1


def test_flight_is_ballistic_and_the_ground_only_pushes(gaits, leap, kinematics):
    for motion in (*gaits.motions[RUNS], leap):
        force_g = ground_force_g(kinematics, motion)
        aloft = sole_heights_m(kinematics, motion)[:-1].min(axis=1) > 1e-3
        assert aloft.sum() >= 6
        assert np.abs(force_g[aloft]).max() < 0.07
        assert (np.linalg.norm(force_g[:, :2], axis=1) < 0.7 * force_g[:, 2] + 0.15).all()


def test_the_ground_pushes_from_under_the_foot(run, kinematics):
    centre_m = kinematics.centre_of_mass(*measuring.poses(kinematics, [run]))[0]
    force_g, corners = ground_force_g(kinematics, run), measuring.foot_corners(kinematics, [run])
    for frame in range(1, 11):
        push_m = centre_m[frame] - force_g[frame] * centre_m[frame, 2] / force_g[frame, 2]
        sole_m = corners[0, frame, 0, :, :2]
        np.testing.assert_array_less(sole_m.min(axis=0) - 0.01, push_m[:2])
        np.testing.assert_array_less(push_m[:2], sole_m.max(axis=0) + 0.01)


def test_angular_momentum_is_steady_in_the_air(run, leap, kinematics):
    for motion, flight in ((run, slice(11, 16)), (leap, slice(10, 27))):
        body_pos, body_quat = (part[0] for part in measuring.poses(kinematics, [motion]))
        before, after = (body_pos[:-1], body_quat[:-1]), (body_pos[1:], body_quat[1:])
        momentum = angular_momentum(kinematics, before, after, motion.fps)[flight]
        np.testing.assert_array_less(np.ptp(momentum, axis=0), [0.2, 0.2, 3.0])


def test_the_run_has_a_runners_timing_and_clearance(run, kinematics):
    left_m = sole_heights_m(kinematics, run)[:-1, 0]
    assert np.flatnonzero(left_m < 1e-3).tolist() == list(range(12))
    assert 160 < 120 / run.seconds < 175
    assert 2.1 < ground_force_g(kinematics, run)[:, 2].max() < 2.6
    assert 0.06 < np.ptp(run.root_pos[:, 2]) < 0.1
    assert left_m[13:30].min() > 0.06
    body_pos = measuring.poses(kinematics, [run])[0][0]
    hand_m, foot_m = (body_pos[:, end[0], 0] for end in (kinematics.hands, kinematics.feet))
    assert np.corrcoef(hand_m - body_pos[:, 0, 0], foot_m - body_pos[:, 0, 0])[0, 1] < -0.8


def test_a_run_leans_into_its_turn(gaits, kinematics):
    motion = gaits.motions[6 * 5 + 4]
    body_pos, body_quat = (part[0] for part in measuring.poses(kinematics, [motion]))
    spine_m = quat.rotate(
        quat.from_yaw(-quat.yaw(body_quat[:, 0])), body_pos[:, kinematics.head] - body_pos[:, 0]
    )
    assert np.mean(spine_m[:, 1] / spine_m[:, 2]) == pytest.approx(4.5 / 9.81, abs=0.1)


def test_the_blend_of_walk_and_run_is_a_gait(gaits, kinematics):
    blends = measuring.midway_blends(gaits)[12:16]
    assert measuring.deepest_overlap_m(kinematics, blends) == 0.0
    assert measuring.slip_m_s(kinematics, blends, 0.005).max() < 0.2
    for blend in blends:
        heights_m = sole_heights_m(kinematics, blend)
        assert np.abs(heights_m.min(axis=1)).max() < 0.03
        assert heights_m[22:28, 0].min() > 0.025


def test_the_leap_takes_the_place_of_a_stride(leap, run, kinematics):
    assert (leap.fps, leap.speed_m_s, leap.cycle_turn_rad) == pytest.approx((run.fps, 3.0, 0.0))
    for ends in ([0, 1], [-2, -1]):
        np.testing.assert_array_equal(leap.joint_pos[ends], run.joint_pos[ends])
        np.testing.assert_array_equal(leap.root_quat[ends], run.root_quat[ends])
        np.testing.assert_allclose(*(np.diff(m.root_pos[ends], axis=0) for m in (leap, run)))
    down = sole_heights_m(kinematics, leap) < 1e-3
    take_off, landing = np.flatnonzero(down[:-1, 0])[-1], np.flatnonzero(down[:, 1])[0]
    assert 0.35 < (landing - take_off) / leap.fps < 0.45
    height_m = kinematics.centre_of_mass(*measuring.poses(kinematics, [leap]))[0, :, 2]
    assert 0.2 < height_m.max() - height_m[0] < 0.3
    assert review(kinematics, leap, is_authored=True).strength_needed < 2.0


def test_another_size_runs_and_leaps_alike(humanoid, run, leap):
    child = measuring.resized(humanoid, 0.6)
    for ours in (run, leap):
        theirs = built_in_motion(ours.name, child)
        assert theirs.seconds == pytest.approx(ours.seconds * 0.6**0.5)
        np.testing.assert_allclose(theirs.root_pos, 0.6 * ours.root_pos, atol=0.01)
        assert measuring.slip_m_s(Kinematics(child), [theirs], 1e-4) < 0.01


@pytest.mark.parametrize(("name", "turn_rad_s"), [("walk_left", 1.0), ("walk_right", -1.0)])
def test_the_turning_walks_turn(name, turn_rad_s, humanoid, kinematics, walk):
    motion = built_in_motion(name, humanoid)
    end_m, turned = measuring.arc(walk.speed_m_s, turn_rad_s, np.array([motion.seconds]))
    moved_m = end_m + quat.rotate(turned, motion.root_pos[:1])
    np.testing.assert_allclose(motion.root_pos[-1:], moved_m, atol=1e-9)
    assert measuring.slip_m_s(kinematics, [motion], 1e-4) < 1e-3


def test_a_captured_run_lends_its_cadence_and_arms(data_dir, humanoid, kinematics):
    clip, _ = load_clip(data_dir / "cmu_bvh" / "09_01.bvh", humanoid)
    table = build_gait_table([clip], humanoid, slowest_m_s=3.0)
    assert table.axes[0].values.tolist() == [3.0, 3.5]
    ours = table.motions[7]
    assert ours.seconds == pytest.approx(clip.seconds, abs=0.01)
    elbows = [kinematics.dofs_of(kinematics.parents[hand])[0] for hand in kinematics.hands]
    assert ours.joint_pos[:, elbows].mean() == pytest.approx(
        clip.joint_pos[:, elbows].mean(), abs=0.03
    )
    assert mirror_mismatch_m(kinematics, table.motions[0], table.motions[4]) < 1e-3
    assert measuring.deepest_overlap_m(kinematics, table.motions) < 0.005


@pytest.mark.parametrize("name", ["02_03", "09_01"])
def test_the_run_has_the_leg_curves_of_people(name, data_dir, humanoid, kinematics, run):
    clip, _ = load_clip(data_dir / "cmu_bvh" / f"{name}.bvh", humanoid)

    def thigh_and_knee_deg(motion):
        pose = motion.sample(np.arange(32) / 32 * motion.seconds)
        body_pos, _ = kinematics.forward(*pose)
        thigh, shin, _ = kinematics.chain(kinematics.feet[0])
        ahead_m, _, up_m = (body_pos[:, shin] - body_pos[:, thigh]).T
        return np.degrees([np.arctan2(ahead_m, -up_m), pose[2][:, kinematics.dofs_of(shin)[0]]])

    ours, theirs = thigh_and_knee_deg(run), thigh_and_knee_deg(clip)
    errors_deg = [np.sqrt(np.mean((ours - np.roll(theirs, by, 1)) ** 2, 1)) for by in range(32)]
    np.testing.assert_array_less(min(errors_deg, key=sum), [10, 12])


def test_a_walk_alone_gives_walks(walk, humanoid):
    table = build_gait_table([walk], humanoid, slowest_m_s=0.8)
    assert table.axes[0].values.tolist() == [1.0, 1.5]
    assert len(table.motions) == 10


def test_anything_else_is_refused(walk, run, leap, humanoid):
    for cycles, slowest_m_s, message in [
        ([], 0.0, "no motion"),
        ([walk, walk], 0.0, "both walks"),
        ([run, walk, run], 0.0, "both runs"),
        ([walk, leap], 0.0, "is a jump"),
        ([replace(run, loops=False)], 0.0, "does not loop"),
        ([built_in_motion("stand", humanoid)], 0.0, "does not travel"),
        ([walk], 1.2, "Lower it to 1 or less, or add a run"),
    ]:
        with pytest.raises(InputError, match=message):
            build_gait_table(cycles, humanoid, slowest_m_s)
