"""The controller's pieces, on states that the physics really produced."""

import functools
import operator
from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy.spatial.transform import Rotation

from animation.characters.symmetry import find_symmetry
from animation.geometry import quaternions as quat
from animation.motions.motion import MotionTable
from env_bridge.engines import make_engine
from tests.made_skills import skill
from trainer.brain.brain import Brain
from trainer.brain.sides import find_sides
from trainer.tasks import judging
from trainer.tasks.world import World


def world_of(own, count=48, steps=0):
    engine = make_engine("mujoco", own.character, count, 30, 60)
    world = World(own, engine, seed=1, push_newtons=0.0, scoring=False)
    world.start(torch.arange(count), anywhere=True)
    world.look()
    for _ in range(steps):
        noise = world.dice.normal(0.1, count, 28)
        world.step(world.seen.reference.joint_target.T + noise, world.seen.next_memory)
        world.look()
    return world


def blank_brain(own):
    return Brain(own.perception, [16], "residual", torch.Generator().manual_seed(0))


def with_motion(own, **changes):
    return replace(own, table=MotionTable((), (replace(own.table.motions[0], **changes),)))


@pytest.fixture(scope="module")
def chase():
    return skill("chase")


def test_a_character_placed_on_the_reference_sees_almost_no_error(chase):
    seen = world_of(chase).seen
    assert judging.pose_error_m(seen).mean() < 0.012
    assert seen.joint_error.abs().mean() < 0.015
    assert seen.joint_vel_error.abs().mean() < 0.15
    assert seen.centre_vel_error.norm(dim=0).mean() < 0.12
    assert seen.tilt_error.abs().max() < 0.03


def test_the_table_returns_its_own_motions(chase):
    speeds, turns = (axis.values for axis in chase.table.axes)
    for row, column, frame in [(0, 3, 0), (8, 6, 32), (5, 1, 11), (2, 0, 20)]:
        motion = chase.table.motions[row * len(turns) + column]
        command = torch.tensor([[speeds[row]], [turns[column]]]).float()
        pose = chase.perception.reference.at(torch.tensor([frame / 32]), command)
        found = chase.perception.body.coordinates(pose.joint_quat)[:, 0]
        np.testing.assert_allclose(found, motion.joint_pos[frame], atol=1e-4)
        assert pose.turn_rad_s.item() == pytest.approx(turns[column], abs=1e-4)
        assert pose.phase_rate_hz.item() == pytest.approx(1 / motion.seconds, rel=1e-4)


def test_between_cells_the_reference_moves_at_the_commanded_speed(chase):
    phase = torch.arange(64) / 64
    pose = chase.perception.reference.at(phase, torch.tensor([[0.93], [0.25]]).expand(2, 64))
    assert pose.root_vel[0].mean().item() == pytest.approx(0.93, abs=0.02)
    assert pose.turn_rad_s.mean().item() == pytest.approx(0.25, abs=1e-4)


def test_features_do_not_depend_on_place_or_heading(chase):
    world, brain = world_of(chase, steps=6), blank_brain(chase)
    turn, shift = quat.from_yaw(2.4), np.array([7.0, -3.0, 0.0])
    inputs, memory = world.inputs.double().numpy(), world.memory.double().numpy()
    bodies = inputs[:, :195].reshape(-1, 15, 13)
    moved = [
        quat.rotate(turn, bodies[..., :3]) + shift,
        quat.multiply(turn, bodies[..., 3:7]),
        quat.rotate(turn, bodies[..., 7:10]),
        quat.rotate(turn, bodies[..., 10:13]),
    ]
    inputs[:, :195] = np.concatenate(moved, axis=-1).reshape(-1, 195)
    inputs[:, 195:198] = quat.rotate(turn, inputs[:, 195:198]) + shift
    memory[:, 1:3] = quat.rotate(turn, np.pad(memory[:, 1:3], ((0, 0), (0, 1))))[:, :2]
    seen = chase.perception(torch.tensor(inputs).float(), torch.tensor(memory).float())
    np.testing.assert_allclose(brain.features(seen), brain.features(world.seen), atol=2e-3)


def test_each_feature_mirrors_as_it_declares(chase):
    chase = replace(chase, settings=chase.settings.model_copy(update={"foresight": True}))
    world, brain = world_of(chase, steps=6), blank_brain(chase)
    # A goal dead behind is passed on the left, which no mirror image does.
    world.inputs[:, 195] = world.inputs[:, 0] + 3.0
    bodies = world.inputs[:, :195].reshape(-1, 15, 13)[:, find_symmetry(chase.kinematics).bodies]
    bodies = bodies * torch.tensor([1, -1, 1, 1, -1, 1, -1, 1, -1, 1, -1, 1, -1])
    goals = world.inputs[:, 195:] * torch.tensor([1, -1, 1, 1])
    memory = world.memory * torch.tensor([1, 1, -1, 1, -1])
    memory[:, 0] = (memory[:, 0] + 0.5) % 1.0
    image = brain.features(chase.perception(torch.cat([bodies.flatten(1), goals], 1), memory))
    sides = find_sides(chase.perception)
    mirror = functools.reduce(operator.add, (term.mirror(sides) for term in brain.terms.values()))
    own = brain.features(chase.perception(world.inputs, world.memory))
    assert (mirror(own) - own).abs().mean() > 0.1
    np.testing.assert_allclose(mirror(own), image, atol=0.03)


def test_a_limp_or_a_one_shot_has_no_symmetry():
    walk = skill()
    limp = walk.table.motions[0].joint_pos.copy()
    limp[:, walk.kinematics.dofs_of(walk.kinematics.names.index("left_shin"))] += 0.1
    assert find_sides(walk.perception) is not None
    assert find_sides(with_motion(walk, joint_pos=limp).perception) is None
    assert find_sides(with_motion(walk, loops=False).perception) is None


def test_wild_actions_never_ask_for_more_than_the_torque_limit(chase):
    world, brain, kinematics = world_of(chase, steps=4), blank_brain(chase), chase.kinematics
    targets = brain.respond(world.seen, world.dice.normal(10.0, 48, 28))[0].numpy()
    bodies = world.inputs[:, :195].reshape(-1, 15, 13).numpy()
    for body in kinematics.jointed:
        dofs, parent = kinematics.dofs_of(body), kinematics.parents[body]
        axes, joint = kinematics.dof_axes[dofs, body], chase.character.bodies[body].joint
        own, above = (
            Rotation.from_quat(bodies[:, b, 3:7], scalar_first=True) for b in (body, parent)
        )
        error = (own.inv() * above * Rotation.from_rotvec(targets[:, dofs] @ axes)).as_rotvec()
        speed = own.inv().apply(bodies[:, body, 10:] - bodies[:, parent, 10:])
        torque = joint.stiffness_nm_rad * error - joint.damping_nms_rad * speed
        assert np.linalg.norm(torque, axis=1).max() == pytest.approx(
            joint.torque_limit_nm, rel=1e-3
        )


def test_a_gentle_wish_passes_unchanged_and_one_out_of_range_stops_at_the_range():
    stand = skill(motion="stand")
    state, body = world_of(stand).seen.state, stand.perception.body
    wish = body.coordinates(state.joint_quat) + 0.02
    np.testing.assert_allclose(body.safe_target(state, wish), wish, atol=1e-4)
    knee = stand.kinematics.dofs_of(stand.kinematics.names.index("left_shin"))[0]
    wish[knee] = -1.0
    assert body.safe_target(state, wish)[knee].min() >= np.radians(-5.0) - 1e-4


def test_phase_wraps_in_a_loop_and_stops_at_the_end_of_a_one_shot():
    walk = skill()
    world = world_of(walk, count=1)
    memory = torch.tensor([[0.99, 1.0, 0.0]])
    step = 1 / (30 * walk.table.motions[0].seconds)
    assert walk.perception(world.inputs, memory).next_memory[0, 0].item() == pytest.approx(
        step - 0.01, abs=1e-5
    )
    assert with_motion(walk, loops=False).perception(world.inputs, memory).next_memory[0, 0] == 1.0


@pytest.mark.parametrize(("motion", "ends"), [("walk", 1.0), ("stand", 0.0)])
def test_a_one_shot_ends_unless_its_last_pose_can_be_held(motion, ends):
    once = with_motion(skill(motion=motion), loops=False)
    assert once.perception.reference.at(torch.ones(1), torch.zeros(0, 1)).ends.item() == ends
