import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation, Slerp

from animation.geometry import quaternions as quat

RNG = np.random.default_rng(0)
A, B = quat.unit(RNG.normal(size=(2, 50, 4)))
U, V = RNG.normal(size=(2, 50, 3))


def rotation(quaternion):
    return Rotation.from_quat(quaternion, scalar_first=True)


def assert_same(quaternion, expected):
    assert_allclose(np.linalg.norm(quaternion, axis=-1), 1.0)
    assert_allclose(rotation(quaternion).as_matrix(), expected.as_matrix(), atol=1e-9)


def test_products_inverses_and_turned_vectors_match_scipy():
    assert_same(quat.multiply(A, B), rotation(A) * rotation(B))
    assert_same(quat.inverse(A), rotation(A).inv())
    assert_allclose(quat.rotate(A, U), rotation(A).apply(U))


def test_leading_axes_broadcast():
    assert_same(quat.multiply(A[:, None], B)[3], rotation(A[3]) * rotation(B))
    assert_allclose(quat.rotate(A[:, None], U)[3], rotation(A[3]).apply(U))


@pytest.mark.parametrize("angle_rad", [0.0, 1e-9, 1.0, np.pi - 1e-6, 5.0])
def test_rotation_vectors_match_scipy_for_either_sign(angle_rad):
    rotvec = angle_rad * quat.unit(U)
    expected = Rotation.from_rotvec(rotvec)
    assert_same(quat.from_rotvec(rotvec), expected)
    for sign in (1, -1):
        assert_allclose(quat.to_rotvec(sign * quat.from_rotvec(rotvec)), expected.as_rotvec())


def test_yaw_is_the_twist_whatever_the_tilt():
    yaw_rad = np.linspace(-3.1, 3.1, 50)
    twist = Rotation.from_rotvec(yaw_rad[:, None] * [0, 0, 1])
    assert_same(quat.from_yaw(yaw_rad), twist)
    tilted = twist * Rotation.from_rotvec(2.5 * quat.unit(U * [1, 1, 0]))
    for sign in (1, -1):
        assert_allclose(quat.yaw(sign * tilted.as_quat(scalar_first=True)), yaw_rad)


def test_slerp_matches_scipy():
    fractions = np.linspace(0, 1, 5)
    for a, b in zip(A[:10], B[:10], strict=True):
        assert_same(quat.slerp(a, b, fractions), Slerp([0, 1], rotation([a, b]))(fractions))


def test_continuous_undoes_flips_of_sign():
    smooth = quat.from_rotvec(np.linspace(0, 12, 40)[:, None, None] * quat.unit(U))
    signs = np.sign(np.random.default_rng(1).normal(size=(40, 50, 1)))
    assert_allclose(quat.continuous(smooth * signs), smooth * signs[0])


def test_between_is_the_shortest_turn_also_for_opposites():
    shortest = [Rotation.align_vectors(v, u)[0] for u, v in zip(U, V, strict=True)]
    assert_same(quat.between(U, V), Rotation.concatenate(shortest))
    assert_allclose(quat.rotate(quat.between(U, -2 * U), U), -U)


def test_angle_about_recovers_a_turn():
    axis, angle_rad = quat.unit(U), np.linspace(-3.1, 3.1, 50)
    turned = Rotation.from_rotvec(axis * angle_rad[:, None]).apply(V)
    assert_allclose(quat.angle_about(axis, V, 2 * turned + axis), angle_rad)
