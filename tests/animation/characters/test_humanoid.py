import numpy as np
import pytest
from numpy.testing import assert_allclose

from animation.characters.kinematics import Kinematics
from animation.characters.loading import load_character

HUMANOID = Kinematics(load_character("humanoid"))
DEEPMIMIC_LIMITS_NM = {
    "chest": 200,
    "head": 50,
    "thigh": 200,
    "shin": 150,
    "foot": 90,
    "upper_arm": 100,
    "forearm": 60,
}


def test_it_is_an_average_adult():
    assert HUMANOID.height_m == pytest.approx(1.75, abs=0.01)
    assert HUMANOID.masses_kg.sum() == pytest.approx(70.0)


def test_its_feet_are_no_larger_than_shoes():
    assert len(HUMANOID.feet) == 2
    for foot in HUMANOID.feet:
        (sole,) = HUMANOID.character.bodies[foot].shapes
        assert sole.size_m[0] <= 0.27
        assert sole.size_m[1] <= 0.10


def test_torque_limits_are_deepmimics_scaled_by_mass_and_height():
    parts = [HUMANOID.names[body] for body in HUMANOID.dof_body]
    limits_nm = [DEEPMIMIC_LIMITS_NM[p.removeprefix("left_").removeprefix("right_")] for p in parts]
    scale = (70 * 1.75) / (45 * 1.62)
    assert_allclose(HUMANOID.torque_limit_nm, scale * np.array(limits_nm), atol=0.5)


def test_its_right_side_mirrors_its_left():
    lefts = [body for body, name in enumerate(HUMANOID.names) if name.startswith("left_")]
    assert len(lefts) == 6
    for left in lefts:
        right = HUMANOID.names.index(HUMANOID.names[left].replace("left_", "right_"))
        assert HUMANOID.masses_kg[left] == HUMANOID.masses_kg[right]
        assert_allclose(HUMANOID.offsets_m[left] * [1, -1, 1], HUMANOID.offsets_m[right])
        for ours, theirs in zip(HUMANOID.dofs_of(left), HUMANOID.dofs_of(right), strict=True):
            # A mirror reverses turns about X and Z.
            sign = HUMANOID.dof_axes[ours, left] @ [-1, 1, -1]
            mirrored = np.sort(sign * HUMANOID.dof_range_rad[ours])
            assert_allclose(mirrored, HUMANOID.dof_range_rad[theirs])
