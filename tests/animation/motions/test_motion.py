import numpy as np
import pytest
from numpy.testing import assert_allclose

from animation.geometry import quaternions as quat
from animation.motions.motion import Axis, Motion


def lap(times_s, turn_rad_s):
    """Leaning and bobbing along a circle at 1.5 m/s, one cycle a second, away from the origin."""
    turned_rad = turn_rad_s * times_s
    chord = 1.5 * times_s * np.sinc(turned_rad / (2 * np.pi)) * np.exp(0.5j * turned_rad)
    ground = (3 - 2j) + np.exp(2j) * chord
    wave = np.sin(2 * np.pi * times_s)
    root_pos = np.stack([ground.real, ground.imag, 0.9 + 0.02 * wave], axis=1)
    lean = quat.from_rotvec(np.array([0.1, 0.3, 0.0]))
    return root_pos, quat.multiply(quat.from_yaw(2 + turned_rad), lean), 0.5 * wave[:, None]


def motion_of(turn_rad_s, loops=True):
    return Motion("lap", 120.0, *lap(np.arange(121) / 120, turn_rad_s), loops)


def assert_same_poses(ours, expected):
    assert_allclose(ours[0], expected[0], atol=1e-4)
    assert_allclose(np.abs(np.sum(ours[1] * expected[1], axis=1)), 1.0, atol=1e-9)
    assert_allclose(ours[2], expected[2], atol=1e-3)


@pytest.mark.parametrize("turn_rad_s", [0.0, 2e-9, 0.7, -2.9])
def test_a_loop_carries_on_along_its_circle_both_ways(turn_rad_s):
    times_s = np.concatenate([np.linspace(-7.3, 21.9, 200), np.arange(-2.0, 3.0)])
    motion = motion_of(turn_rad_s)
    assert motion.cycle_turn_rad == pytest.approx(turn_rad_s)
    assert_same_poses(motion.sample(times_s), lap(times_s, turn_rad_s))


def test_any_other_motion_holds_its_ends():
    times_s = np.array([-3.0, 0.0, 0.437, 1.0, 5.5])
    motion = motion_of(0.7, loops=False)
    assert motion.cycle_turn_rad == 0.0
    assert_same_poses(motion.sample(times_s), lap(times_s.clip(0, 1), 0.7))


def test_length_and_speed():
    motion = motion_of(0.0)
    assert (motion.frame_count, motion.seconds, motion.speed_m_s) == pytest.approx((121, 1.0, 1.5))


def test_an_axis_includes_both_ends():
    assert Axis("turn", -1.0, 1.0, 5).values.tolist() == [-1.0, -0.5, 0.0, 0.5, 1.0]
