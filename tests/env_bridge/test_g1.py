"""The G1 against MuJoCo's own reading of its file, and against its published motors."""

import mujoco
import numpy as np
import pytest
import torch
from pydantic import ValidationError
from ruamel.yaml import YAML
from scipy.spatial import ConvexHull

from animation.characters.description import Body, Character, Joint
from animation.characters.kinematics import Kinematics
from animation.characters.loading import load_character
from animation.measures.overlap import colliding_pairs
from animation.ragdolls.rigging import Rig
from animation.ragdolls.sizing import sized
from animation.ragdolls.writing import write_description
from env_bridge.embedded.engine import MujocoEngine
from env_bridge.embedded.mjcf_model import compile_mjcf
from env_bridge.embedded.model import build_model
from env_bridge.engine import StartState
from env_bridge.ragdoll import describe_ragdoll
from trainer.config.skill import SkillSettings
from trainer.runs.assembly import outside_sources

KNEE, WRIST_YAW = 3, 21


@pytest.fixture
def g1(data_offline):
    return load_character("g1")


@pytest.fixture
def theirs(data_dir):
    return compile_mjcf(data_dir / "g1_model" / "g1.xml", [])[0]


def posed(model, qpos):
    data = mujoco.MjData(model)
    data.qpos = qpos
    mujoco.mj_forward(model, data)
    columns = np.zeros((model.nv, model.nv))
    for column, unit in zip(columns, np.eye(model.nv), strict=True):
        mujoco.mj_mulM(model, data, column, unit)
    return data, columns


def afloat(character, physics_hz, joint_pos, joint_vel=None):
    engine = MujocoEngine(character, len(joint_pos), 50, physics_hz)
    root = torch.zeros(len(joint_pos), 13)
    root[:, 2], root[:, 3] = 100.0, 1.0
    speeds = torch.zeros_like(joint_pos) if joint_vel is None else joint_vel
    engine.place(torch.arange(len(joint_pos)), StartState(root, joint_pos, speeds))
    return engine


def test_it_has_the_files_poses_ranges_and_mass_matrix(g1, theirs):
    kinematics, ours = Kinematics(g1), build_model(describe_ragdoll(g1, 50, 1000))
    assert kinematics.names == [theirs.body(body).name for body in range(1, theirs.nbody)]
    np.testing.assert_allclose(kinematics.dof_range_rad, theirs.jnt_range[1:])
    angles = np.random.default_rng(0).uniform(*kinematics.dof_range_rad.T)
    qpos = np.array([0.1, 0.2, 2.0, 0.5, 0.5, -0.5, 0.5, *angles])
    (data, their_mass), (_, our_mass) = posed(theirs, qpos), posed(ours, qpos)
    pos, rot = kinematics.forward(qpos[:3], qpos[3:7], angles)
    np.testing.assert_allclose(pos, data.xpos[1:], atol=1e-9)
    np.testing.assert_allclose(np.abs(np.vecdot(rot, data.xquat[1:])), 1.0, atol=1e-9)
    leg, arm = [10178, 25102, 10178, 25102, 7219, 7219], [3610] * 5 + [4250] * 2
    armature = 1e-6 * np.array([0] * 6 + 2 * leg + [10178, 7219, 7219] + 2 * arm)
    np.testing.assert_allclose(our_mass, their_mass + np.diag(armature), atol=1e-6)


def test_its_gains_are_those_that_unitree_deploys(g1, data_dir):
    deployed = YAML(typ="safe").load(data_dir / "g1_policies" / "deploy.yaml")
    kinematics = Kinematics(g1)
    np.testing.assert_allclose(kinematics.stiffness_nm_rad, deployed["stiffness"], atol=0.051)
    np.testing.assert_allclose(kinematics.damping_nms_rad, deployed["damping"], atol=0.051)


def test_its_sole_has_the_files_outline(g1, theirs):
    kinematics = Kinematics(g1)
    foot = kinematics.feet[0]
    data = mujoco.MjData(theirs)
    mujoco.mj_kinematics(theirs, data)
    rods = np.flatnonzero(theirs.geom_bodyid == foot + 1)
    half_m = data.geom_xmat[rods][:, 2::3] * theirs.geom_size[rods, 1:2]
    ends_m = np.vstack([data.geom_xpos[rods] + half_m, data.geom_xpos[rods] - half_m])
    ends_m = (ends_m - data.xpos[foot + 1])[:, :2]
    own_m = kinematics.hull_centres_m[kinematics.hull_body == foot, :2]
    for points_m, others_m in ((own_m, ends_m), (ends_m, own_m)):
        sides = ConvexHull(others_m).equations
        assert (points_m @ sides[:, :2].T + sides[:, 2]).max() < 0.005


def test_the_one_with_23_hinges_lacks_the_right_six(g1):
    whole, fewer = Kinematics(g1), Kinematics(load_character("g1_23"))
    assert fewer.jointed == np.delete(whole.jointed, [13, 14, 20, 21, 27, 28]).tolist()


def test_excluded_pairs_do_not_collide(g1):
    pair = (0, Kinematics(g1).names.index("left_knee_link"))
    assert pair in colliding_pairs(Kinematics(g1))
    other = g1.model_copy(update={"excluded_pairs": (("left_knee_link", "pelvis"),)})
    assert pair not in colliding_pairs(Kinematics(other))


def test_torque_is_clamped_in_each_physics_step(g1):
    model = build_model(describe_ragdoll(g1, 50, 1000))
    data = mujoco.MjData(model)
    data.qpos[2], data.ctrl[WRIST_YAW] = 10.0, 1.5  # a spring of 25 N·m
    mujoco.mj_step(model, data)
    assert data.actuator_force[WRIST_YAW] == pytest.approx(5.0)
    assert data.qvel[6 + WRIST_YAW] < 5.0 / 0.00425 * 0.001


def test_a_motor_keeps_to_its_speed_limit(g1):
    """By the angle covered, which capping speeds after the step would not change."""
    engine = afloat(g1, 1000, torch.zeros(1, 29))
    targets, angles = torch.zeros(1, 29), [0.0]
    targets[0, KNEE] = 28.0
    for _ in range(6):
        engine.step(targets, torch.zeros(1, 3))
        thigh, shin = engine.read().bodies[0, KNEE : KNEE + 2, 3:7]
        angles.append(2.0 * float(torch.acos((thigh @ shin).abs().clamp(max=1.0))))
    assert 14.0 < np.diff(angles).max() / 0.02 < 1.06 * 20.0


@pytest.mark.parametrize("physics_hz", [100, 200, 1000])
def test_it_comes_to_rest_after_flailing(g1, physics_hz):
    kinematics, random = Kinematics(g1), np.random.default_rng(0)
    engine = afloat(g1, physics_hz, torch.zeros(3, 29))
    for step in range(110):
        wild = random.uniform(*kinematics.dof_range_rad.T, (3, 29)) * (step < 20)
        engine.step(torch.tensor(wild, dtype=torch.float32), torch.zeros(3, 3))
        state = engine.read()
        spin = state.bodies[..., 10:]
        speeds = (spin[:, 1:] - spin[:, kinematics.parents[1:]]).norm(dim=-1).numpy()
        assert not state.blew_up.any()
        assert (speeds < kinematics.speed_limit_rad_s + 1e-3).all()
    assert speeds.max() < 0.5


def test_its_description_can_be_written_read_and_resized(g1, tmp_path):
    write_description(tmp_path / "robot.yaml", Rig(g1))
    assert load_character(str(tmp_path / "robot.yaml")) == g1
    knee, heavy, large = (c.bodies[KNEE + 1] for c in (g1, sized(g1, None, 66.68), g1.resized(4)))
    assert heavy.inertia.moments_kg_m2[0] == pytest.approx(2 * knee.inertia.moments_kg_m2[0], 1e-3)
    assert heavy.joint.armature_kg_m2 == pytest.approx(2 * 0.025102, 1e-3)
    assert large.joint.speed_limit_rad_s == pytest.approx(10.0)


def test_other_characters_are_stored_without_a_robots_keys():
    text = load_character("humanoid").model_dump_json()
    assert not any(key in text for key in ('"inertia"', "armature", "speed_limit", "excluded"))


def test_what_cannot_be_built_is_refused(g1):
    with pytest.raises(ValidationError, match="or else its 'inertia'"):
        Body(name="link", mass_kg=1.0)
    with pytest.raises(ValidationError, match="larger than the other two"):
        Body(name="link", mass_kg=1.0, inertia={"moments_kg_m2": (1.0, 1.0, 3.0)})
    ball = load_character("humanoid").bodies[1].joint.model_dump()
    with pytest.raises(ValidationError, match="only a hinge"):
        Joint.model_validate(ball | {"armature_kg_m2": 0.01})
    with pytest.raises(ValidationError, match="no body named 'tail'"):
        Character.model_validate(g1.model_dump() | {"excluded_pairs": [["pelvis", "tail"]]})
    with pytest.raises(ValidationError, match="needs a shape to stand on"):
        Character.model_validate(g1.model_dump() | {"feet": ["waist_yaw_link"]})


def test_its_brains_are_made_from_outside_data():
    assert outside_sources(SkillSettings(character="g1_23")) == ["g1_model/g1.xml"]
