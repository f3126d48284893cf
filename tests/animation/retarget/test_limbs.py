import numpy as np
import pytest

from animation.characters.kinematics import Kinematics
from animation.characters.loading import load_character
from animation.errors import InputError
from animation.geometry import quaternions as quat
from animation.retarget.limbs import Limb, solve_limb

KINEMATICS = Kinematics(load_character("humanoid"))
FOOT = KINEMATICS.feet[0]


@pytest.mark.parametrize("end", [*KINEMATICS.feet, *KINEMATICS.hands])
def test_a_reachable_target_is_met_and_other_limbs_stay(end):
    random = np.random.default_rng(end)
    limb = Limb(KINEMATICS, end)
    root = random.normal(size=(40, 3)), quat.unit(random.normal(size=(40, 4)))
    start = random.uniform(-0.6, 0.6, size=(40, KINEMATICS.dof_count))
    dofs = [dof for body in (limb.upper, limb.lower, end) for dof in KINEMATICS.dofs_of(body)]
    goal = start.copy()
    goal[:, dofs] = random.uniform(-0.6, 0.6, size=(40, len(dofs)))
    goal[:, limb.hinge_dof] = limb.bend_sign * random.uniform(0.3, 2.0, size=40)
    goal_pos, goal_quat = (part[:, end] for part in KINEMATICS.forward(*root, goal))

    solved = solve_limb(KINEMATICS, end, *root, start, goal_pos, goal_quat)

    body_pos, body_quat = KINEMATICS.forward(*root, solved)
    np.testing.assert_allclose(body_pos[:, end], goal_pos, atol=1e-9)
    np.testing.assert_array_equal(np.delete(solved, dofs, 1), np.delete(start, dofs, 1))
    if end in KINEMATICS.feet:
        np.testing.assert_allclose(np.abs(np.sum(body_quat[:, end] * goal_quat, -1)), 1.0)


def test_the_knee_straightens_without_a_snap():
    limb = Limb(KINEMATICS, FOOT)
    drops_m = np.linspace(0.97, 1.05, 200) * limb.length_m
    targets = KINEMATICS.offsets_m[limb.upper] - drops_m[:, None] * [0.0, 0.0, 1.0]
    pose = (
        np.zeros((200, 3)),
        np.tile(quat.IDENTITY, (200, 1)),
        np.zeros((200, KINEMATICS.dof_count)),
    )
    soft, hard = (
        solve_limb(KINEMATICS, FOOT, *pose, targets, **options)[:, limb.hinge_dof]
        for options in ({}, {"softness": 0.0})
    )
    assert np.abs(np.diff(soft, 2)).max() < 0.1 * np.abs(np.diff(hard, 2)).max()
    assert soft[-1] == pytest.approx(0.0, abs=0.01)


def test_the_knee_can_follow_the_foot():
    limb = Limb(KINEMATICS, FOOT)
    pose = np.zeros(3), quat.IDENTITY, np.zeros(KINEMATICS.dof_count)
    target = KINEMATICS.offsets_m[limb.upper] - [0.0, 0.0, 0.7]
    solved = solve_limb(KINEMATICS, FOOT, *pose, target, quat.from_yaw(0.4), follow_end=1.0)
    knee = KINEMATICS.forward(*pose[:2], solved)[0][limb.lower] - target
    assert np.arctan2(knee[1], knee[0]) == pytest.approx(0.4)


def test_a_body_that_ends_no_limb_is_refused():
    with pytest.raises(InputError, match="'head'"):
        Limb(KINEMATICS, KINEMATICS.head)
