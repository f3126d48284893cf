"""The hoop in the embedded engine, against closed forms."""

import itertools

import numpy as np
import pytest
import torch

from animation.characters.mass import GRAVITY_M_S2
from animation.errors import InputError
from animation.geometry import quaternions as quat
from env_bridge.court import hoop_prop, went_through
from tests.env_bridge.test_ball import BALL, R, court, state, track

PROP = hoop_prop()
RIM_M, TURN = np.array([7.0, -4.0, 3.05]), quat.from_yaw(2.0)
RING_M, BAR_M, FACE_M = 0.234, 0.009, -0.375


def hoop_court(balls, physics_hz=120):
    """The balls' states are in the hoop's frame."""
    turned = quat.rotate(TURN, np.array(balls, float)[:, [[0, 1, 2], [7, 8, 9], [10, 11, 12]]])
    engine = court([state(RIM_M + p, v, spin) for p, v, spin in turned], physics_hz, (PROP,))
    pose = torch.tensor([[*RIM_M, *TURN, *[0] * 6]] * len(balls)).float()
    engine.place_prop(torch.arange(len(balls)), 1, pose)
    return engine


def own(states):
    """Positions and velocities in the hoop's frame."""
    back = quat.inverse(TURN)
    return quat.rotate(back, states[..., :3] - RIM_M), quat.rotate(back, states[..., 7:10])


def baskets(states):
    path, rim = torch.tensor(states[..., :3]).permute(1, 2, 0), torch.tensor(RIM_M)[:, None]
    return sum(went_through(a, b, rim) for a, b in itertools.pairwise(path)).tolist()


def energy(states):
    squared = (states[..., 7:] ** 2 * np.repeat([1, BALL.inertia_share * R**2], 3)).sum(axis=-1)
    return GRAVITY_M_S2 * states[..., 2] + squared / 2


def test_a_drop_that_clears_the_rim_is_untouched_and_one_that_does_not_is_deflected():
    sideways_m = [0.0, 0.1, 0.37, 0.12, 0.34]
    states = track(hoop_court([state((0, y, 1)) for y in sideways_m]), 0.7)
    position, velocity = own(states[:, -1])
    np.testing.assert_allclose(position[:3, 2], 1 - GRAVITY_M_S2 * 0.7**2 / 2, atol=1e-4)
    np.testing.assert_allclose(velocity[:3, :2], 0.0, atol=1e-4)
    assert velocity[4, 1] > 1.0 and abs(position[3, 1] - 0.12) > 0.05
    assert baskets(states) == [1, 1, 0, 1, 0]


@pytest.mark.parametrize("physics_hz", [60, 120])
def test_it_rebounds_from_the_bar_and_the_board_by_their_restitutions(physics_hz):
    on_bar = state((RING_M, 0, R + BAR_M + 0.5))
    # It meets the board after 0.05 s, at the top of its flight.
    at_board = state((FACE_M + R + 0.5, 0.6, 0.6), (-10, 0, 0.05 * GRAVITY_M_S2))
    position, velocity = own(track(hoop_court([on_bar, at_board], physics_hz), 0.4)[:, -1])
    apex_m = position[0, 2] + velocity[0, 2] ** 2 / (2 * GRAVITY_M_S2) - R - BAR_M
    assert apex_m == pytest.approx(0.5 * PROP.hoop.rim_restitution**2, abs=1e-3)
    back_m_s = 10 * PROP.hoop.board_restitution
    assert position[1, 0] == pytest.approx(FACE_M + R + 0.35 * back_m_s, abs=1e-3)


def test_a_bank_shot_goes_in_and_would_not_without_the_board():
    shot = state((FACE_M + R + 0.3 * 1.2, 0, 0.5), (-1.2, 0, 0.3 * GRAVITY_M_S2 / 2))
    banked, engine = track(hoop_court([shot]), 1.0), hoop_court([shot])
    engine.place_prop(torch.tensor([0]), 1, torch.tensor([state((0, 30, 3.05))]).float())
    assert baskets(banked) == [1] and baskets(track(engine, 1.0)) == [0]


@pytest.mark.parametrize("physics_hz", [60, 120])
def test_no_ball_sinks_into_it_or_gains_energy(physics_hz):
    rng, count = np.random.default_rng(0), 48
    angle, way = rng.uniform(0, 2 * np.pi, count), quat.unit(rng.normal(size=(count, 3)))
    way[:, 0], way[:, 2] = -np.abs(way[:, 0]), -np.abs(way[:, 2])
    bar_m = RING_M * np.stack([np.cos(angle), np.sin(angle), 0 * angle], axis=1)
    fast = map(state, bar_m - 0.7 * way, 10 * way, rng.normal(0, 15, (count, 3)))
    slow = map(state, bar_m + np.array([0, 0, 0.15]), rng.normal(0, 0.3, (count, 3)))
    engine = hoop_court([*fast, *slow], physics_hz)
    states = np.concatenate([engine.read().props[:, :1].numpy(), track(engine, 1.6)], axis=1)
    x, y, z = own(states)[0].transpose(2, 0, 1)
    assert np.hypot(np.hypot(x, y) - RING_M, z).min() > R + BAR_M - 0.005
    by_board = (np.abs(y) < 0.9) & (z > -0.15) & (z < 0.9)
    assert x[by_board].min() > FACE_M + R - 0.005
    assert np.diff(energy(states)).max() < 2e-3
    assert (energy(states)[:count, 4] < energy(states)[:count, 0] - 0.5).all()  # none tunnelled
    stays = z[count:, -1] > 0.0
    assert (x[count:, -1][stays] < FACE_M + R + 0.03).all()  # only the board holds one on the rim


def test_only_a_fall_through_the_ring_counts():
    down, up, wide = (
        ([0, 0, 0.1], [0, 0, -0.1]),
        ([0, 0, -0.1], [0, 0, 0.1]),
        ([1, 0, 1], [0, 0, -1]),
    )
    slanted, above = ([0.3, 0, 0.1], [-0.3, 0, -0.1]), ([0, 0, 0.3], [0, 0, 0.1])
    before, after = torch.tensor([down, slanted, up, wide, above]).permute(1, 2, 0) + 2.0
    assert went_through(before, after, torch.full((3, 5), 2.0)).tolist() == [1, 1, 0, 0, 0]


def test_a_snapshot_holds_where_it_stands():
    first, second = hoop_court([state((0.2, 0, 0.5))]), court([state((5, 5, 5))], more=(PROP,))
    second.restore(first.snapshot())
    np.testing.assert_allclose(second.read().props[0, 1, :7], [*RIM_M, *TURN], atol=1e-6)
    assert (track(first, 0.5) == track(second, 0.5)).all()
    with pytest.raises(InputError, match="one hoop"):
        court([state((5, 5, 5))], more=(PROP, PROP))
