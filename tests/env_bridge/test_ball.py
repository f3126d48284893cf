"""The free ball in the embedded engine, against the rules of the game and closed forms."""

import numpy as np
import pytest
import torch

from animation.characters.kinematics import Kinematics
from animation.characters.loading import load_character
from animation.characters.mass import GRAVITY_M_S2
from animation.errors import InputError
from animation.handling.ball import FreeBall
from env_bridge.court import ball_prop
from env_bridge.embedded.engine import MujocoEngine
from env_bridge.engine import StartState
from tests.made_skills import stool

BALL = FreeBall()
R = BALL.radius_m


def state(position, velocity=(0, 0, 0), spin=(0, 0, 0)):
    return [*position, 1, 0, 0, 0, *velocity, *spin]


def court(balls, physics_hz=120, more=()):
    """A scene for each of the ball's states, with a stool that stands out of the way."""
    engine = MujocoEngine(stool(), len(balls), 30, physics_hz, (ball_prop(BALL), *more))
    engine.place_prop(torch.arange(len(balls)), 0, torch.tensor(balls).float())
    return engine


def step(engine):
    joints = Kinematics(engine.character).dof_count
    engine.step(torch.zeros(engine.count, joints), torch.zeros(engine.count, 3))
    return engine.read()


def track(engine, seconds):
    """[N, T, 13]."""
    props = [step(engine).props[:, 0] for _ in range(round(30 * seconds))]
    return torch.stack(props, dim=1).double().numpy()


def apex_m(states):
    """Of the underside, on the parabola through each state."""
    return states[..., 2] - R + states[..., 9] ** 2 / (2 * GRAVITY_M_S2)


@pytest.mark.parametrize("physics_hz", [60, 120])
def test_it_passes_the_drop_test_wherever_in_a_step_it_lands(physics_hz):
    drops_m = 1.8 + np.linspace(0.0, 0.2, 9)
    states = track(court([state((9, 0, R + h)) for h in drops_m], physics_hz), 1.2)
    assert 1.035 < states[0, 24:, 2].max() - R < 1.085
    np.testing.assert_allclose(apex_m(states[:, -1]), BALL.restitution**2 * drops_m, atol=1e-3)


def test_it_flies_on_a_parabola():
    end = track(court([state((9, 0, 2), (1, 2, 5))], 60), 1.0)[0, -1]
    np.testing.assert_allclose(end[:3], [10, 2, 7 - GRAVITY_M_S2 / 2], atol=1e-4)


def test_a_bounce_trades_speed_for_spin():
    """A shell that grips keeps 3/5 of its speed, and gains 2/5 of its surface's."""
    spins = [(0, 0, 0), (0, 2 / R, 0), (0, -3 / R, 0)]
    after = track(court([state((9, 0, 1), (2, 0, 0), spin) for spin in spins]), 0.6)[:, -1]
    np.testing.assert_allclose(after[:, 7], [1.2, 2.0, 0.0], atol=1e-4)
    np.testing.assert_allclose(after[:, 11] * R, after[:, 7], atol=1e-4)


@pytest.mark.parametrize("physics_hz", [60, 120])
def test_it_rolls_to_a_stop_and_bounces_to_rest(physics_hz):
    rolling = state((9, 0, R), (0.6, 0, 0), (0, 0.6 / R, 3))
    sliding, dropped = state((9, 0, R), (2, 0, 0)), state((9, 0, 0.8))
    states = track(court([rolling, sliding, dropped], physics_hz), 4.5)
    assert states[0, -1, 0] - 9 == pytest.approx(0.6**2 / (2 * BALL.rolling_m_s2), rel=0.05)
    assert states[1, 29, 7] == pytest.approx(1.2 - BALL.rolling_m_s2, abs=0.06)
    assert np.abs(states[[0, 2], -1, 7:]).max() < 0.01
    np.testing.assert_allclose(states[:, -1, 2], R, atol=0.003)


def test_its_forces_name_the_part_that_touches_it():
    player = load_character("player")
    kinematics, engine = Kinematics(player), MujocoEngine(player, 4, 30, 120, (ball_prop(BALL),))
    ids, rest = torch.arange(4), torch.zeros(4, kinematics.dof_count)
    engine.place(ids, StartState(torch.tensor([state((0, 0, 9.0))] * 4), rest, rest))
    bodies = engine.read().bodies[0]
    at_m = [bodies[kinematics.names.index(name), :3] for name in (*player.hands, "head")]
    balls = [state((x + 0.3, y, z), (-5, 0, 0)) for x, y, z in torch.stack(at_m).tolist()]
    engine.place_prop(ids, 0, torch.tensor([*balls, state((3, 0, R))]))
    most_n = torch.stack([step(engine).ball_force_n for _ in range(2)]).amax(dim=0)
    assert most_n[:3].argmax(dim=1).tolist() == [0, 1, 2]
    assert not most_n[0, 1] and not most_n[1, 0] and not most_n[2, :2].any() and not most_n[3].any()


def test_a_snapshot_carries_on_exactly():
    balls = [state((9, 0, 0.5), (1, 0, -3), (5, 0, 0)), state((0.02, 0, 1.0))]
    first, second = court(balls), court([state((5, 5, 5))] * 2)
    track(first, 0.3)
    second.restore(first.snapshot())
    assert first.read().ball_force_n.equal(second.read().ball_force_n)
    assert (track(first, 0.5) == track(second, 0.5)).all()


def test_a_second_ball_is_refused():
    with pytest.raises(InputError, match="one free ball"):
        court([state((9, 0, 1))], more=(ball_prop(BALL),))
