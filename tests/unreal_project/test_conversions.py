"""The core's conversions, against reflection matrices and the trainer's own kinematics."""

import json

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from animation.characters.description import Character
from animation.characters.kinematics import Kinematics
from animation.characters.mass import mass_properties
from env_bridge.ragdoll import describe_ragdoll
from tests.unreal_project.building import WALK
from tests.unreal_project.probe import PROBE

MIRROR = np.diag([1.0, -1.0, 1.0])
WALK_CARD = json.loads((WALK / "character.json").read_text())
HUMANOID = Character.model_validate(WALK_CARD["character"])


def matrix(quaternion):
    return Rotation.from_quat(quaternion, scalar_first=True).as_matrix()


def quaternion(turn):
    return Rotation.from_matrix(turn).as_quat(scalar_first=True).tolist()


def in_unreal(kinematics, root_m, root_quat, joint_pos):
    """Positions [B, 3] and rotation matrices [B, 3, 3]."""
    positions, rotations = kinematics.forward(np.array(root_m), np.array(root_quat), joint_pos)
    return 100 * positions @ MIRROR, MIRROR @ matrix(rotations) @ MIRROR


def at_rest(kinematics, joint_pos):
    return in_unreal(kinematics, [0, 0, kinematics.standing_root_height_m], [1, 0, 0, 0], joint_pos)


@pytest.fixture
def probe_plan(host, tmp_path):
    card = WALK_CARD | describe_ragdoll(PROBE, 30, 60).model_dump(mode="json")
    card |= {
        "start": card["start"] | {"joint_pos": [0] * 4, "joint_vel": [0] * 4},
        "may_touch_ground": [],
        "inputs": [{"name": "bodies", "offset": 0, "size": 4 * 13}],
        "targets": [
            {"name": "ball", "offset": 0, "size": 3},
            {"name": "hinge", "offset": 3, "size": 1},
        ],
    }
    (tmp_path / "character.json").write_text(json.dumps(card))
    return host.run("plan", brain=tmp_path)


def test_rest_poses_and_inertias_are_mirrored_into_centimetres(probe_plan):
    positions, rotations = at_rest(Kinematics(PROBE), np.zeros(4))
    assert len(probe_plan["body"]) == 4
    for index, (_, position, rotation, centre, axes, moments) in enumerate(probe_plan["body"]):
        centre_m, tensor = mass_properties(PROBE.bodies[index], PROBE.added_inertia_kg_m2)
        np.testing.assert_allclose(position, positions[index], atol=1e-4)
        np.testing.assert_allclose(matrix(rotation), rotations[index], atol=1e-4)
        np.testing.assert_allclose(centre, 100 * centre_m @ MIRROR, atol=1e-4)
        planned = matrix(axes) @ np.diag(moments) @ matrix(axes).T
        np.testing.assert_allclose(planned, 1e4 * MIRROR @ tensor @ MIRROR, atol=0.05)


def test_a_hinges_symmetric_limits_are_the_ends_of_its_lopsided_range(probe_plan):
    in_parent, in_child, limit_deg = probe_plan["joint"][2]
    for twist_deg, angle_deg in [(-limit_deg, -30), (limit_deg, 110)]:
        twist = Rotation.from_euler("x", twist_deg, degrees=True).as_matrix()
        expected = at_rest(Kinematics(PROBE), np.radians([0, 0, 0, angle_deg]))[1][2]
        planned = matrix(in_parent) @ twist @ matrix(in_child).T
        np.testing.assert_allclose(planned, expected, atol=1e-4)


def test_a_balls_frames_meet_in_the_middle_of_its_ranges(probe_plan):
    in_parent, in_child, limit_deg = probe_plan["joint"][1]
    expected = at_rest(Kinematics(PROBE), np.radians([20, -10, 10, 0]))[1][1]
    np.testing.assert_allclose(matrix(in_parent) @ matrix(in_child).T, expected, atol=1e-4)
    assert limit_deg == pytest.approx(60 * np.sqrt(3))


def test_every_pair_collides_is_joined_or_is_ignored(host):
    ignored = [tuple(map(int, pair)) for pair in host.run("plan", brain=WALK)["ignored"]]
    joined = [(parent, child) for child, parent in enumerate(Kinematics(HUMANOID).parents)][1:]
    colliding = [tuple(pair) for pair in WALK_CARD["colliding_pairs"]]
    count = len(HUMANOID.bodies)
    every = [(first, second) for first in range(count) for second in range(first + 1, count)]
    assert sorted(ignored + joined + colliding) == every


def test_an_a_posed_skeleton_hands_its_motion_to_the_ragdoll_and_gets_it_back(host):
    kinematics, dice = Kinematics(HUMANOID), np.random.default_rng(0)
    origin_cm = np.array([3e6, -2e6, 500])
    # Every bone has axes of its own, and the head has no bone.
    bone_axes = Rotation.random(len(kinematics.names), random_state=1).as_matrix()

    def bones(positions, rotations, shift_cm):
        return [
            None
            if name == "head"
            else {"position": (position + shift_cm).tolist(), "rotation": quaternion(turn)}
            for name, position, turn in zip(
                kinematics.names, positions, rotations @ bone_axes, strict=True
            )
        ]

    a_pose = np.zeros(kinematics.dof_count)
    for arm, angle_rad in [("left_upper_arm", 0.8), ("right_upper_arm", -0.8)]:
        a_pose[kinematics.dofs_of(kinematics.names.index(arm))[0]] = angle_rad
    low, high = kinematics.dof_range_rad.T
    now = low + (high - low) * dice.uniform(0.3, 0.7, kinematics.dof_count)
    now[kinematics.dofs_of(kinematics.head)] = 0
    [knee] = kinematics.dofs_of(kinematics.names.index("left_shin"))
    before = now - 0.1 * np.eye(len(now))[knee]
    turned = [0.8, 0, 0, 0.6]
    posed = bones(*in_unreal(kinematics, [1.0, 2.0, 0.9], turned, now), origin_cm)
    printed = host.run(
        "skin",
        brain=WALK,
        origin=origin_cm.tolist(),
        rest=bones(*at_rest(kinematics, a_pose), 0),
        before=bones(*in_unreal(kinematics, [0.9, 2.05, 0.9], turned, before), origin_cm),
        now=posed,
        seconds=0.05,
    )

    [(root_m, velocity, joint_pos, joint_vel)] = printed["state"]
    np.testing.assert_allclose([root_m, velocity], [[1, 2, 0.9], [2, -1, 0]], atol=1e-4)
    np.testing.assert_allclose(joint_pos, now, atol=1e-4)
    np.testing.assert_allclose(joint_vel, (now - before) / 0.05, atol=1e-3)
    for bone, (position, rotation) in zip(posed, printed["bone"], strict=True):
        if bone:
            np.testing.assert_allclose(position, bone["position"], atol=0.01)
            np.testing.assert_allclose(matrix(rotation), matrix(bone["rotation"]), atol=1e-4)
