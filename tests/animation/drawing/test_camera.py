import numpy as np
import pytest
from numpy.testing import assert_allclose

from animation.drawing.camera import camera_at, headings_rad
from animation.geometry import quaternions as quat

TIMES_S = np.linspace(0.0, 1.0, 10)


def headings(root_turn, travel_m=(0.0, 0.0, 0.0), seconds=1.0):
    return headings_rad(TIMES_S * seconds, TIMES_S[:, None] * travel_m, root_turn, size_m=1.75)


def tumble(axis):
    """One whole turn about `axis` of a character that faces +Y."""
    roll = quat.from_rotvec(2 * np.pi * TIMES_S[:, None] * axis)
    return quat.multiply(quat.from_yaw(np.pi / 2), roll)


def test_ahead_is_to_the_right_from_the_side_and_towards_the_viewer_from_the_front():
    ahead, root_pos = np.array([np.cos(2.0), np.sin(2.0), 0.0]), np.array([1.0, 2.0, 0.9])
    side, front = camera_at(root_pos, 2.0, "side"), camera_at(root_pos, 2.0, "front")
    assert_allclose(side.axes[0], ahead, atol=1e-12)
    assert front.axes[2] @ ahead > 0.95
    assert np.linalg.det(front.axes) == pytest.approx(1.0)
    assert front.target_m.tolist() == [1.0, 2.0, 0.0]


@pytest.mark.parametrize("seconds", [1.0, 8.0])
def test_it_follows_a_steady_turn_past_a_half_circle(seconds):
    facing_rad = 2.5 + 1.2 * seconds * TIMES_S
    assert_allclose(headings(quat.from_yaw(facing_rad), seconds=seconds), facing_rad)


def test_it_does_not_twist_with_the_pelvis():
    assert np.abs(headings(quat.from_yaw(0.15 * np.cos(2 * np.pi * TIMES_S)))).max() < 0.03


@pytest.mark.parametrize(
    ("axis", "travel_m", "expected_rad"),
    [
        pytest.param((0, -1, 0), (0, -1.5, 0), np.pi / 2, id="backflip"),
        pytest.param((0, 0, 1), (0.2, 0, 0), np.pi / 2, id="spin"),
        pytest.param((1, 0, 0), (2, 0, 0), 0.0, id="cartwheel"),
    ],
)
def test_it_holds_still_for_acrobatics(axis, travel_m, expected_rad):
    assert_allclose(headings(tumble(axis), travel_m), expected_rad, atol=1e-9)
