"""Retargeting, on the catalogue's motion capture."""

import functools

import numpy as np
import pytest

from animation.catalogue import entries
from animation.clips import load_clip
from animation.errors import InputError
from animation.geometry import quaternions as quat
from animation.measures.overlap import self_overlap_m
from animation.motions.flight import find_flights
from animation.retarget.review import foot_slip_m_s
from tests.animation.made_clips import HUMANOID, KINEMATICS, pose_of

CLIPS = [name for name in entries() if name.endswith(".bvh") or "motions/humanoid" in name]
# Stride in seconds, speed in metres a second, and whether both feet leave the ground.
GAITS = {
    "02_01": (1.10, 1.2, False),
    "07_01": (1.09, 1.4, False),
    "08_01": (1.00, 1.6, False),
    "02_03": (0.77, 2.7, True),
    "09_01": (0.74, 3.6, True),
}


@functools.cache
def load(path):
    return load_clip(path, HUMANOID)


@pytest.mark.parametrize("name", CLIPS)
def test_every_clip_gives_a_reference_that_a_body_can_take(data_dir, name):
    motion, report = load(data_dir / name)
    low, high = KINEMATICS.dof_range_rad.T
    assert report.retarget_error_cm < 6.0
    assert motion.fps == pytest.approx(60.0, abs=1.0)
    assert ((low <= motion.joint_pos) & (motion.joint_pos <= high)).all()
    assert np.abs(np.diff(motion.joint_pos, axis=0)).max() * motion.fps < 30.0
    assert abs(KINEMATICS.clearance(*pose_of(motion)).min()) < 0.005
    assert self_overlap_m(KINEMATICS, *pose_of(motion)).max() < 0.015
    np.testing.assert_allclose(motion.root_pos[0, :2], 0.0, atol=1e-12)
    if name.startswith("deepmimic"):
        assert motion.loops == ('"wrap"' in (data_dir / name).read_text())
        assert motion.seconds == pytest.approx(report.seconds)
    elif name.startswith("cmu_bvh"):
        assert motion.loops == (motion.name in GAITS)
        assert "T-pose" in report.warnings[0]
        assert motion.loops or motion.seconds > report.seconds - 0.1
    if motion.loops:
        np.testing.assert_allclose(motion.joint_pos[-1], motion.joint_pos[0], atol=1e-12)
        assert motion.root_pos[-1, 2] == pytest.approx(motion.root_pos[0, 2])


@pytest.mark.parametrize("name", GAITS)
def test_walks_and_runs_loop_straight_on_planted_feet(data_dir, name):
    motion, _ = load(data_dir / "cmu_bvh" / f"{name}.bvh")
    stride_s, speed_m_s, flies = GAITS[name]
    assert motion.seconds == pytest.approx(stride_s, abs=0.04)
    assert motion.root_pos[-1, :2] / motion.seconds == pytest.approx([speed_m_s, 0.0], abs=0.1)
    assert motion.cycle_turn_rad == pytest.approx(0.0, abs=1e-9)
    assert foot_slip_m_s(KINEMATICS, motion) < 0.02

    body_pos, body_quat = pose_of(motion)
    clearance_m = KINEMATICS.clearance(body_pos, body_quat)
    flight = (clearance_m.min(axis=1) > 0.005).mean()
    assert 0.2 < flight < 0.55 if flies else flight == 0.0
    up = quat.rotate(body_quat, np.array([0.0, 0.0, 1.0]))
    flat = (clearance_m < 0.002) & (up[..., 2] > np.cos(np.radians(1.0)))
    assert flat[:, KINEMATICS.feet].mean(axis=0).min() > (0.04 if flies else 0.2)
    assert up[:, [0, 1, KINEMATICS.head], 2].min() > np.cos(np.radians(25 if flies else 15))

    # Across the seam too, where a mismatch would show as a pop.
    root_pos, _, joint_pos = motion.sample(np.arange(2 * motion.frame_count) / motion.fps)
    assert np.abs(np.diff(joint_pos, 2, axis=0)).max() * motion.fps**2 < 400.0
    assert np.abs(np.diff(root_pos, 2, axis=0)).max() * motion.fps**2 < 25.0


def test_the_report_describes_the_file_as_stored(data_dir):
    _, report = load(data_dir / "cmu_bvh" / "07_01.bvh")
    assert (report.frames, report.fps, report.joints) == (317, 120.0, 43)
    assert (report.up_axis, report.metres_per_unit) == ("+Y", 0.01)
    assert (report.bone_match["chest"], report.bone_match["left_upper_arm"]) == ("chest", "lShldr")


def test_the_dog_is_no_figure(data_dir):
    with pytest.raises(InputError, match=r"does not stand on two legs.*--character"):
        load(data_dir / "deepmimic" / "motions" / "dog3d_trot.txt")


def test_a_flips_push_off_and_landing_are_no_part_of_its_flight(data_dir):
    motion, _ = load(data_dir / "deepmimic" / "motions" / "humanoid3d_backflip.txt")
    (flight,) = find_flights(KINEMATICS, motion)
    times_s = flight.start / motion.fps, (flight.stop - 1) / motion.fps
    assert times_s == pytest.approx((0.69, 1.19), abs=0.05)  # when the source's own feet are aloft
