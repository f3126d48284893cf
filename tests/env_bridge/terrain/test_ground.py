"""Terrain in the embedded engine, against the plane, closed forms and the true blocks."""

import math

import mujoco
import numpy as np
import pytest
import torch

from animation.characters.description import Box, Sphere
from animation.characters.kinematics import Kinematics
from animation.characters.loading import load_character
from animation.errors import InputError
from env_bridge.embedded.model import body_name, build_model
from env_bridge.engine import Prop, StartState
from env_bridge.engines import make_engine
from env_bridge.ragdoll import describe_ragdoll
from env_bridge.terrain.courses import KINDS, Block, Course, make_course
from env_bridge.terrain.terrain import Terrain
from tests.made_skills import stool

HUMANOID = load_character("humanoid")
STANDING_M = Kinematics(HUMANOID).standing_root_height_m
BALL = Prop(Sphere(radius_m=0.035), (0.0, 3.0, 0.035), mass_kg=0.15)
CRATE = Prop(Box(size_m=(0.3, 0.3, 0.3)), (0.0, -3.0, 0.15), mass_kg=3.0)


def terrain_of(*kinds, difficulty=1.0):
    return Terrain([make_course(kind, difficulty, np.random.default_rng(2)) for kind in kinds])


def states(count, x=0.0, y=0.0, z=0.0, velocity=(0.0, 0.0, 0.0)):
    state = torch.tensor([0, 0, 0, 1, 0, 0, 0, *velocity, 0, 0, 0.0]).repeat(count, 1)
    state[:, 0], state[:, 1], state[:, 2] = x, y, z
    return state


def placed(terrain, root, props=(), character=HUMANOID, course=None):
    engine = make_engine("mujoco", character, len(root), 30, 60, props, terrain)
    ids, still = torch.arange(len(root)), torch.zeros(len(root), Kinematics(character).dof_count)
    if course is not None:
        engine.set_courses(ids, course)
    engine.place(ids, StartState(root, still, still))
    return engine


def run(engine, steps):
    targets = torch.zeros(engine.count, Kinematics(engine.character).dof_count)
    for _ in range(steps):
        engine.step(targets, torch.zeros(engine.count, 3))
    return engine.read()


@pytest.mark.parametrize("falling_m_s", [0.0, 6.0])
def test_a_flat_course_carries_a_character_as_the_plane_does(falling_m_s):
    root = states(1, 5.0, z=STANDING_M, velocity=(0.0, 0.0, -falling_m_s))
    grounds = terrain_of("mixed", difficulty=0.0), None
    blocks, plane = (run(placed(terrain, root), 10) for terrain in grounds)
    np.testing.assert_allclose(blocks.bodies[..., :3], plane.bodies[..., :3], atol=0.005)
    assert blocks.on_ground.equal(plane.on_ground) and plane.on_ground.sum() == 2


def test_feet_slide_over_the_seam_between_two_blocks():
    blocks = tuple(Block((x, 0.0, -1.0), (4.0, 4.0, 2.0)) for x in (-1.5, 2.5))
    x = torch.linspace(-0.3, 0.0, 8)
    engine = placed(Terrain([Course(blocks)]), states(8, x, z=STANDING_M, velocity=(2.0, 0, 0)))
    engine.vary(torch.arange(8), torch.ones(8), torch.full((8,), 0.02))
    moved_m = run(engine, 15).bodies[:, 0, 0] - x
    np.testing.assert_allclose(moved_m, 2.0 * 0.5 - 0.02 * 9.81 * 0.5**2 / 2, atol=0.05)


def test_a_body_slides_down_a_slope_only_where_friction_is_below_its_tangent():
    pitch, friction = math.radians(20), torch.tensor([0.1, 0.3, 0.45, 1.0])
    turn = (math.cos(pitch / 2), 0.0, math.sin(pitch / 2), 0.0)
    up = torch.tensor([math.sin(pitch), 0.0, math.cos(pitch)])
    slope = Terrain([Course((Block(tuple((-up).tolist()), (40.0, 4.0, 2.0), turn),))])
    root = states(4, *0.025 * up)
    root[:, 3:7] = torch.tensor([0.0, turn[0], 0.0, -turn[2]])  # lying on its seat
    engine = placed(slope, root, character=stool())
    engine.vary(torch.arange(4), torch.ones(4), friction)
    expected_m_s = 2 * 9.81 * (math.sin(pitch) - friction * math.cos(pitch)).clamp(min=0.0)
    speed_m_s = run(engine, 60).bodies[:, 0, 7:10].norm(dim=1)
    np.testing.assert_allclose(speed_m_s, expected_m_s, atol=0.12)


@pytest.mark.parametrize("kind", KINDS)
def test_every_body_of_a_tumbling_character_touches_what_the_true_blocks_say(kind):
    terrain, course, x = (
        terrain_of("slopes", kind),
        torch.ones(12).long(),
        torch.linspace(2, 14, 12),
    )
    z = terrain.level(course, x[None])[0] + STANDING_M + 0.3
    root = states(12, x, terrain.middle(course, x)[0], z, velocity=(3.0, 0.0, 0.0))
    engine = placed(terrain, root, course=course)

    # The same character, with every block in place and whole.
    centre_m, half_m, rotation = terrain.courses[1].arrays()
    count = len(centre_m)
    model = build_model(describe_ragdoll(HUMANOID, 30, 60), pool_sizes=(count,))
    model.geom_pos[:count], model.geom_size[:count] = centre_m, half_m
    model.geom_quat[:count], model.geom_rbound[:count] = rotation, np.linalg.norm(half_m, axis=1)
    data, touched = mujoco.MjData(model), torch.zeros(len(HUMANOID.bodies), dtype=torch.bool)
    ids = [model.body(body_name(index)).id for index in range(len(touched))]
    for _ in range(10):
        state = run(engine, 3)
        for row in torch.nonzero(state.bodies[:, 0, 2] > z - 2.0)[:, 0].tolist():
            data.qpos = engine.snapshot()["state"][row, 1 : 1 + model.nq]
            mujoco.mj_fwdPosition(model, data)
            pairs = np.sort(model.geom_bodyid[data.contact.geom])
            assert state.on_ground[row].tolist() == np.isin(ids, pairs[pairs[:, 0] == 0]).tolist()
        touched |= state.on_ground.any(dim=0)
    assert touched.sum() >= 4


def test_a_character_falls_beside_the_beam_only():
    root = states(2, y=2.0, z=STANDING_M - 0.001)
    engine = placed(terrain_of("mixed", "beam"), root, course=torch.tensor([0, 1]))
    assert engine.read().on_ground.sum(dim=1).tolist() == [2, 0]
    fallen_m = STANDING_M - run(engine, 15).bodies[:, 0, 2]
    np.testing.assert_allclose(fallen_m, [0.0, 9.81 * 0.5**2 / 2], atol=0.05)


def test_a_snapshot_holds_courses_friction_and_resting_props():
    terrain, root = terrain_of("stairs", "slopes"), states(2, 6.0, z=4.0)
    engine = placed(terrain, root, (CRATE, BALL), course=torch.tensor([1, 0]))
    engine.vary(torch.arange(2), torch.ones(2), torch.tensor([0.2, 0.5]))
    run(engine, 20)
    other = placed(terrain, root, (CRATE, BALL))
    other.restore(engine.snapshot())
    first, second = run(engine, 20), run(other, 20)
    assert first.bodies.equal(second.bodies) and first.props.equal(second.props)


@pytest.mark.parametrize("kind", ["slopes", "stairs", "beam"])
def test_a_fast_ball_ends_above_the_ground_even_at_a_seam(kind):
    terrain, course = terrain_of(kind, difficulty=0.5), torch.zeros(60).long()
    seams = torch.tensor(terrain.courses[0].top_corners_m()[1:-1, 0, 0]).float()
    x = seams[torch.arange(60) % len(seams)] + torch.linspace(-0.05, 0.05, 60)
    z = terrain.level(course, x[None])[0] + torch.linspace(0.3, 0.6, 60)
    engine = placed(terrain, states(60, z=200.0), (BALL,), stool())
    thrown = states(60, x, terrain.middle(course, x)[0], z, velocity=(0.0, 0.0, -10.0))
    engine.place_prop(torch.arange(60), 0, thrown)
    x, y, z = run(engine, 20).props[:, 0, :3].T[:, None]
    assert (z > terrain.heights(course, x, y) - 0.01).all()


def test_a_resting_crate_that_is_hit_or_placed_moves_like_one_that_never_rested():
    crates = []
    for steps in (30, 1):
        heavy = Prop(Sphere(radius_m=0.1), (0.0, 3.0, 0.1), mass_kg=2.0)
        engine = placed(terrain_of("slopes"), states(2, z=STANDING_M), (CRATE, heavy))
        resting = run(engine, steps).props[:, 0, :3]
        np.testing.assert_allclose(resting, [CRATE.position_m] * 2, atol=0.002)
        engine.place_prop(torch.tensor([0]), 1, states(1, -1.0, -3.0, 0.2, velocity=(6.0, 0, 0)))
        engine.place_prop(torch.tensor([1]), 0, states(1, 0.0, -3.0, 0.5))
        crates.append(run(engine, 30).props[:, 0, :3])
    np.testing.assert_allclose(*crates, atol=0.02)
    assert crates[0][0, 0] > 0.1 and crates[0][1, 2] < 0.151


def test_a_crate_comes_to_a_stop_on_a_slope():
    terrain, x = terrain_of("slopes"), torch.linspace(4.0, 30.0, 6)
    engine = placed(terrain, states(6, z=200.0), (CRATE,), stool())
    z = terrain.level(torch.zeros(6).long(), x[None])[0] + 0.22
    engine.place_prop(torch.arange(6), 0, states(6, x, z=z))
    assert not run(engine, 60).props[..., 7:].any()


def test_a_prop_that_falls_for_ever_does_not_blow_up_its_scene():
    engine = placed(terrain_of("beam"), states(1, z=STANDING_M), (BALL,))
    engine.place_prop(torch.tensor([0]), 0, states(1, y=3.0, velocity=(0.0, 0.0, -495.0)))
    state = run(engine, 30)
    assert -130.0 < state.props[0, 0, 2] < -100.0 and not state.blew_up.any()


def test_other_engines_name_the_way_out():
    for needs in ({"props": (BALL,)}, {"terrain": terrain_of("beam")}):
        with pytest.raises(InputError, match="--engine mujoco"):
            make_engine("physx", HUMANOID, 1, 30, 60, **needs)
