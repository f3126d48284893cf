import mujoco
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from animation.characters.kinematics import Kinematics
from animation.geometry import quaternions as quat


def posed(model, root_pos, root_quat, joint_pos):
    data = mujoco.MjData(model)
    ball = Rotation.from_rotvec(joint_pos[:3]).as_quat(scalar_first=True)
    data.qpos = [*root_pos, *root_quat, *ball, joint_pos[3]]
    mujoco.mj_forward(model, data)
    return data


def heights_m(model, data):
    """Of each body's lowest point."""
    gaps_m = [mujoco.mj_geomDistance(model, data, 0, g, 99, None) for g in range(1, model.ngeom)]
    return [np.array(gaps_m)[model.geom_bodyid[1:] == body].min() for body in range(1, model.nbody)]


def test_poses_centre_of_mass_and_clearance_match_mujoco(oddity, oddity_in_mujoco):
    kinematics, model = Kinematics(oddity), oddity_in_mujoco
    model.body_mass[1:] = [6, 2, 1, 0.5]
    mujoco.mj_setConst(model, mujoco.MjData(model))
    rng = np.random.default_rng(0)
    root_pos, root_quat = rng.normal(size=(2, 5, 3)), quat.unit(rng.normal(size=(2, 5, 4)))
    joint_pos = rng.uniform(-1.5, 1.5, size=(2, 5, 4))
    body_pos, body_quat = kinematics.forward(root_pos, root_quat, joint_pos)
    centres_m = kinematics.centre_of_mass(body_pos, body_quat)
    clearance_m = kinematics.clearance(body_pos, body_quat)
    for pose in np.ndindex(2, 5):
        data = posed(model, root_pos[pose], root_quat[pose], joint_pos[pose])
        assert_allclose(body_pos[pose], data.xpos[1:])
        assert_allclose(np.abs(np.sum(body_quat[pose] * data.xquat[1:], axis=1)), 1.0)
        assert_allclose(centres_m[pose], data.subtree_com[1])
        assert_allclose(clearance_m[pose], heights_m(model, data))


def test_the_rest_pose_stands_on_the_ground(oddity, oddity_in_mujoco):
    kinematics = Kinematics(oddity)
    root_z_m = kinematics.standing_root_height_m
    data = posed(oddity_in_mujoco, [0, 0, root_z_m], quat.IDENTITY, np.zeros(4))
    assert min(heights_m(oddity_in_mujoco, data)) == pytest.approx(0.0, abs=1e-9)
    assert kinematics.height_m == pytest.approx(root_z_m + 0.3)


def test_joint_coordinates_come_back_from_rotations(oddity):
    kinematics = Kinematics(oddity)
    joint_pos = np.random.default_rng(0).uniform(-1.7, 1.7, size=(20, 4))
    for sign in (1, -1):
        assert_allclose(kinematics.joint_pos(sign * kinematics.local_quat(joint_pos)), joint_pos)


def test_coordinates_and_chains_follow_the_description(oddity):
    kinematics = Kinematics(oddity)
    assert [kinematics.dofs_of(body) for body in range(4)] == [[], [0, 1, 2], [3], []]
    assert [kinematics.chain(body) for body in range(4)] == [[], [1], [1, 2], [3]]
    assert_allclose(kinematics.dof_range_rad[3], [-np.pi / 4, np.pi / 2])
