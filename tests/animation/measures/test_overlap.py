import itertools

import mujoco
import numpy as np
import pytest
from numpy.testing import assert_allclose

from animation.characters.description import Body, Box, Capsule, Character, Joint, Sphere
from animation.characters.kinematics import Kinematics
from animation.characters.loading import load_character
from animation.geometry import quaternions as quat
from animation.measures.overlap import colliding_pairs, self_overlap_m

HINGE = Joint(
    kind="hinge",
    axis=(0, 1, 0),
    range_deg=((-90, 90),),
    stiffness_nm_rad=1,
    damping_nms_rad=0,
    torque_limit_nm=1,
)
BALL = Sphere(radius_m=0.1)
SHAPES = {
    "sphere": (Sphere(centre_m=(0.02, 0, 0), radius_m=0.08), 'pos="0.02 0 0" size="0.08"'),
    "capsule": (
        Capsule(from_m=(0, 0.05, -0.1), to_m=(0.1, 0, 0.15), radius_m=0.05),
        'fromto="0 0.05 -0.1 0.1 0 0.15" size="0.05"',
    ),
    "box": (
        Box(centre_m=(0, 0, 0.03), size_m=(0.24, 0.1, 0.06)),
        'pos="0 0 0.03" size="0.12 0.05 0.03"',
    ),
}


def body(name, parent, x_m, *shapes, joint=HINGE):
    shapes = shapes or (BALL,)
    return Body(
        name=name, parent=parent, position_m=(x_m, 0, 0), mass_kg=1, shapes=shapes, joint=joint
    )


def creature(*limbs):
    bodies = (body("root", None, 0, joint=None), *limbs)
    return Kinematics(Character(name="test", bodies=bodies, feet=("root",)))


def depth_m(first, second, pos, turn):
    """Of two bodies with these shapes, at `pos` [..., 2, 3] and `turn` [..., 2, 4]."""
    kinematics = creature(body("a", "root", 1, *first), body("b", "root", -1, *second))
    return self_overlap_m(kinematics, pos[..., [0, 0, 1], :], turn[..., [0, 0, 1], :])[..., 0]


@pytest.mark.parametrize("kinds", list(itertools.product(SHAPES, repeat=2)), ids="-".join)
def test_depths_match_mujoco(kinds):
    geoms = (f'<geom type="{kind}" {SHAPES[kind][1]}/>' for kind in kinds)
    bodies = "".join(f"<body><freejoint/>{geom}</body>" for geom in geoms)
    model = mujoco.MjModel.from_xml_string(f"<mujoco><worldbody>{bodies}</worldbody></mujoco>")
    data = mujoco.MjData(model)
    rng = np.random.default_rng(0)
    pos, turn = rng.normal(scale=0.06, size=(200, 2, 3)), quat.unit(rng.normal(size=(200, 2, 4)))
    theirs_m = np.zeros(200)
    for pose, qpos in enumerate(np.concatenate([pos, turn], axis=-1)):
        data.qpos = qpos.ravel()
        mujoco.mj_kinematics(model, data)
        theirs_m[pose] = max(-mujoco.mj_geomDistance(model, data, 0, 1, 1.0, None), 0.0)
    ours_m = depth_m(*([SHAPES[kind][0]] for kind in kinds), pos, turn)
    assert 40 < np.count_nonzero(theirs_m) < 180
    assert_allclose(ours_m, theirs_m, atol=1e-5)


ROD = Capsule(from_m=(-1 / 4, 0, 0), to_m=(1 / 4, 0, 0), radius_m=0.05)
CUBE = Box(size_m=(0.2, 0.2, 0.2))


@pytest.mark.parametrize(
    ("first", "second", "offset_m", "expected_m"),
    [
        ([BALL], [BALL], (0, 0, 0), 0.2),
        ([ROD], [ROD], (0.1, 0.03, 0.04), 0.05),
        ([ROD], [ROD], (0.58, 0, 0), 0.02),
        ([CUBE], [ROD], (0, 0.07, 0), 0.08),
        ([CUBE], [CUBE], (0.19, 0.05, 0), 0.01),
        ([CUBE], [CUBE], (0.21, 0, 0), 0.0),
        ([BALL, ROD, CUBE], [BALL], (0.19, 0, 0), 0.15),
    ],
)
def test_aligned_shapes_in_a_single_pose(first, second, offset_m, expected_m):
    pos, turn = np.array([(0, 0, 0), offset_m], dtype=float), np.tile(quat.IDENTITY, (2, 1))
    assert depth_m(first, second, pos, turn) == pytest.approx(expected_m, abs=1e-6)


def test_pairs_leave_out_the_joined_the_welded_and_those_that_overlap_at_rest():
    kinematics = creature(
        body("arm", "root", 1),
        body("hand", "arm", 1, joint=None),
        body("finger", "hand", 1),
        body("tail", "root", 3.15),
    )
    assert colliding_pairs(kinematics) == [(0, 3), (1, 4), (2, 4)]


def test_the_humanoids_crossed_legs_are_found():
    kinematics = Kinematics(load_character("humanoid"))
    left, right = map(kinematics.names.index, ("left_shin", "right_shin"))
    joint_pos = np.zeros((2, 1, kinematics.dof_count))
    joint_pos[1, 0, kinematics.dofs_of(kinematics.parents[left])[0]] = -0.3
    poses = kinematics.forward(np.zeros((2, 1, 3)), np.tile(quat.IDENTITY, (2, 1, 1)), joint_pos)
    depths_m = self_overlap_m(kinematics, *poses)
    assert not depths_m[0].any()
    assert depths_m[1, 0, colliding_pairs(kinematics).index((left, right))] > 0.09
