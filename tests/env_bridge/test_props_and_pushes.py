"""What the viewer asks of the embedded engine, against the laws of motion."""

import dataclasses

import numpy as np
import pytest
import torch

from animation.characters.description import Box, Sphere
from animation.characters.kinematics import Kinematics
from animation.characters.mass import GRAVITY_M_S2
from animation.errors import InputError
from env_bridge.embedded.engine import MujocoEngine
from env_bridge.engine import Prop, StartState
from tests.made_skills import stool

KINEMATICS = Kinematics(stool())
MASS_KG = KINEMATICS.masses_kg.sum()
BALL = Prop(Sphere(radius_m=0.1), (5.0, 0.0, 0.1), mass_kg=2.0)
BOTH, SECOND = torch.tensor([0, 1]), torch.tensor([1])


def floating(*props):
    """Two stools, high enough to stay in the air."""
    engine = MujocoEngine(stool(), 2, 30, 600, props)
    root = torch.tensor([0, 0, 50.0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0]).repeat(2, 1)
    engine.place(BOTH, StartState(root, torch.zeros(2, 8), torch.zeros(2, 8)))
    return engine


def run(engine, steps):
    for _ in range(steps):
        engine.step(torch.zeros(2, 8), torch.zeros(2, 3))
    return engine.read()


def momentum_over_the_ground(engine):
    """[2, 2], from how far the centres of mass move in one more step."""
    states = engine.read().bodies.double().numpy(), run(engine, 1).bodies.double().numpy()
    before, after = (KINEMATICS.centre_of_mass(s[..., :3], s[..., 3:7]) for s in states)
    return MASS_KG * 30 * (after - before)[:, :2]


@pytest.mark.parametrize("body", [0, 6])
def test_a_push_gives_its_impulse_once_and_to_one_character(body):
    engine = floating()
    point = engine.read().bodies[SECOND, body, :3]
    for _ in range(2):
        engine.push(SECOND, torch.tensor([body]), torch.tensor([[15.0, -6.0, 0.0]]), point)
    run(engine, 6)
    np.testing.assert_allclose(momentum_over_the_ground(engine), [[0, 0], [1.0, -0.4]], atol=0.02)


def test_a_push_off_the_centre_turns_the_body():
    engine = floating()
    points = torch.tensor([[0, 0.2, 50.0], [0, -0.2, 50.0]])
    engine.push(BOTH, torch.tensor([0, 0]), torch.tensor([[30.0, 0, 0]] * 2), points)
    left, right = run(engine, 3).bodies[:, 0, 12]
    assert left < -0.3 and right > 0.3


def test_a_ball_flies_as_thrown_and_hands_its_momentum_to_what_it_hits():
    engine = floating(BALL)
    thrown = torch.tensor([[-1.0, 0, 50, 0.6, 0.8, 0, 0, 3, 0, 0, 0, 1, 2]])
    engine.place_prop(SECOND, 0, thrown)
    np.testing.assert_allclose(engine.read().props[1], thrown, atol=1e-5)
    flying = run(engine, 3).props[1, 0]
    np.testing.assert_allclose(flying[:3], [-0.7, 0, 50 - GRAVITY_M_S2 / 200], atol=2e-3)
    lost = BALL.mass_kg * (3.0 - run(engine, 12).props[1, 0, 7].item())
    assert lost > 4.0
    np.testing.assert_allclose(momentum_over_the_ground(engine)[:, 0], [0, lost], atol=0.15)


def test_a_fixed_prop_stays_put_and_carries_a_ball():
    step = Prop(Box(size_m=(1.0, 1.0, 0.4)), (9.0, 0.0, 0.2))
    engine = floating(step, BALL)
    engine.place_prop(SECOND, 1, torch.tensor([[9, 0, 0.7, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0]]))
    props = run(engine, 45).props
    np.testing.assert_allclose(props[:, :, 2], [[0.2, 0.1], [0.2, 0.5]], atol=0.005)


def test_a_ball_passes_through_the_bodies_that_it_names():
    engine = floating(dataclasses.replace(BALL, passes_through=("seat",)))
    engine.place_prop(SECOND, 0, torch.tensor([[0, 0, 50.3, 1, 0, 0, 0, 0, 0, -3, 0, 0, 0]]))
    state = run(engine, 6)
    assert state.props[1, 0, 2] - state.bodies[1, 0, 2] == pytest.approx(-0.3, abs=1e-3)
    with pytest.raises(InputError, match="seat"):
        floating(dataclasses.replace(BALL, passes_through=("saet",)))
