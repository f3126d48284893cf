import numpy as np
import torch
from scipy.spatial.transform import Rotation

from trainer.brain import rotations

A, B = Rotation.random(200, rng=1), Rotation.random(200, rng=2)
VECTORS = np.random.default_rng(3).normal(size=(200, 3))


def tensor(rotation):
    return rotations.constant(rotation.as_quat(scalar_first=True).T)


def assert_same(quat, rotation):
    found = Rotation.from_quat(quat.T.numpy(), scalar_first=True)
    assert (found * rotation.inv()).magnitude().max() < 1e-5


def test_products_match_scipy():
    assert_same(rotations.multiply(tensor(A), tensor(B)), A * B)
    assert_same(rotations.between(tensor(A), tensor(B)), A.inv() * B)
    assert_same(rotations.divide(tensor(A), tensor(B)), A * B.inv())


def test_turning_vectors_matches_scipy():
    vectors = rotations.constant(VECTORS.T)
    np.testing.assert_allclose(rotations.rotate(tensor(A), vectors).T, A.apply(VECTORS), atol=1e-5)
    back = rotations.unrotate(tensor(A), vectors)
    np.testing.assert_allclose(back.T, A.inv().apply(VECTORS), atol=1e-5)


def test_arms_that_are_fixed_in_bodies_turn_as_in_scipy():
    turned = rotations.Arms(VECTORS[:2]).turned_by(torch.stack([tensor(A), tensor(B)]))
    np.testing.assert_allclose(turned.mT, [A.apply(VECTORS[0]), B.apply(VECTORS[1])], atol=1e-5)


def test_rotation_vectors_match_scipy_whatever_the_sign_and_length():
    for scale in (1.0, -1.0, 0.3):
        np.testing.assert_allclose(
            rotations.to_rotvec(scale * tensor(A)).T, A.as_rotvec(), atol=1e-4
        )
    assert_same(rotations.from_rotvec(rotations.constant(A.as_rotvec().T)), A)


def test_no_turn_half_a_turn_and_an_empty_quaternion_stay_finite():
    awkward = torch.tensor([[1.0, 0, 0, 0], [0, 1.0, 0, 0], [0, 0, 0, 0]])
    expected = [[0, 0, 0], [np.pi, 0, 0], [0, 0, 0]]
    np.testing.assert_allclose(rotations.to_rotvec(awkward.T).T, expected, atol=1e-6)
    assert rotations.from_rotvec(torch.zeros(3, 1)).T.tolist() == [[1.0, 0.0, 0.0, 0.0]]


def test_a_heading_is_a_turn_about_the_vertical():
    angles = np.linspace(-3, 3, 200)
    facing, yaw = (
        rotations.constant([np.cos(angles), np.sin(angles)]),
        Rotation.from_rotvec(np.outer(angles, [0, 0, 1])),
    )
    vectors = rotations.constant(VECTORS.T)
    np.testing.assert_allclose(
        rotations.out_of_heading(facing, vectors).T, yaw.apply(VECTORS), atol=1e-5
    )
    np.testing.assert_allclose(
        rotations.into_heading(facing, vectors).T, yaw.inv().apply(VECTORS), atol=1e-5
    )
