"""Drag and the Magnus force, against closed forms, SciPy's integrator and a table of kicks."""

import numpy as np
import pytest
import torch
from scipy.integrate import solve_ivp

from animation.characters.mass import GRAVITY_M_S2 as G
from animation.handling.ball import FreeBall
from env_bridge.court import ball_prop, hoop_prop
from env_bridge.embedded.air import fly_to_landing
from env_bridge.embedded.engine import MujocoEngine
from tests.env_bridge.test_ball import state, step
from tests.made_skills import stool

R, MASS_KG = 0.109, 0.43
FOOTBALL = FreeBall(
    radius_m=R, mass_kg=MASS_KG, restitution=0.6, friction=0.6, grip=0.5, drag=1, lift=1
)
PER_M = 1.2 * np.pi * R**2 / (2 * MASS_KG)
both_steps = pytest.mark.parametrize("hz", [50, 100])


def changed(**fields):
    return FOOTBALL.model_copy(update=fields)


def flights(ball, states, seconds, hz, more=()):
    """[N, T, 13] in the engine, with a stool that stands out of the way."""
    engine = MujocoEngine(stool(), len(states), hz, 4 * hz, (ball_prop(ball), *more))
    engine.place_prop(torch.arange(len(states)), 0, torch.tensor(states).float())
    props = [step(engine).props[:, 0] for _ in range(round(hz * seconds))]
    return torch.stack(props, dim=1).double().numpy()


def solved(start, seconds):
    """The published formulas, written out anew. [6]."""
    spin = np.array(start[10:], float)

    def rates(_, now):
        speed, turning = np.linalg.norm(now[3:]), np.linalg.norm(spin)
        ratio, way = R * turning / speed, now[3:] / speed
        drag = 0.155 + 0.346 / (1 + np.exp((speed - 12.19) / 1.309))
        drag = 0.4127 * ratio**0.3056 if speed > 12.19 and ratio > 0.05 else drag
        air = -drag * way + min(ratio, 0.3) * np.cross(spin / turning, way)
        return [*now[3:], *(PER_M * speed**2 * air - [0, 0, G])]

    return solve_ivp(rates, (0, seconds), [*start[:3], *start[7:10]], rtol=1e-9, atol=1e-9).y[:, -1]


KICKS = [
    state((9, 0, 3), (8, 1, 5), (3, -20, 25)),
    state((9, 0, 3), (25, -3, 6), (0, 10, -50)),
    state((9, 0, 3), (20, 0, 6), (0, 0, 2)),
    state((9, 0, 3), (13, 0, 5), (0, 0, 12)),  # through the jump in the published drag
]


@both_steps
def test_a_fall_follows_the_closed_form_of_quadratic_drag(hz):
    """So light a ball stays far below the drag crisis."""
    terminal_m_s = np.sqrt(G / (0.501 * PER_M * MASS_KG / 0.02))
    fall = flights(changed(mass_kg=0.02), [state((9, 0, 20))], 2.0, hz)[0]
    scaled = G * np.arange(1, len(fall) + 1) / hz / terminal_m_s
    np.testing.assert_allclose(-fall[:, 9], terminal_m_s * np.tanh(scaled), rtol=2e-3)
    fallen_m = terminal_m_s**2 / G * np.log(np.cosh(scaled))
    np.testing.assert_allclose(20 - fall[:, 2], fallen_m, atol=5e-3)


@both_steps
def test_the_heading_turns_by_the_lift_over_each_metre(hz):
    spins = [(0, 0, 0.1 * 10 / R), (0, 0, -0.2 * 10 / R), (0, 0, 80)]
    starts = [state((9, 0, 5), (10, 0, 0.5), spin) for spin in spins]
    for lift in (1, 3):
        end = flights(changed(drag=0, lift=lift), starts, 0.1, hz)[:, -1]
        per_m = np.arctan2(end[:, 8], end[:, 7]) / np.hypot(end[:, 0] - 9, end[:, 1])
        np.testing.assert_allclose(per_m, 0.052 * lift * np.array([0.1, -0.2, 0.3]), rtol=5e-3)


@both_steps
def test_flights_match_another_integrator_and_the_forecast(hz):
    path = flights(FOOTBALL, KICKS, 1.0, hz)[..., [0, 1, 2, 7, 8, 9]]
    wanted = np.array([solved(kick, 1.0) for kick in KICKS])
    np.testing.assert_allclose(path[:3, -1], wanted[:3], atol=1e-3)
    np.testing.assert_allclose(path[3, -1], wanted[3], atol=0.5 / hz)
    forecast = fly_to_landing(FOOTBALL, np.array(KICKS), 1 / hz)
    np.testing.assert_allclose(forecast[:, 1 : hz + 1], path, atol=1e-5)


def test_half_the_step_leaves_a_quarter_of_the_error():
    ends = [fly_to_landing(FOOTBALL, np.array(KICKS[:1]), s, 1.0)[0, -1] for s in (0.04, 0.02)]
    coarse, fine = np.linalg.norm(ends - solved(KICKS[0], 1.0), axis=1)
    assert coarse / fine == pytest.approx(4.0, abs=0.4)


@both_steps
def test_kicks_land_as_tabled(hz):
    """Launched at 25 degrees with 11.55 rad/s of sidespin.

    The table leaves out what spin does to the drag above 12.19 m/s, which adds 3% to one range.
    """
    way = np.array([np.cos(np.radians(25)), 0, np.sin(np.radians(25))])
    starts = np.array([state((0, 0, R), speed * way, (0, 0, 11.55)) for speed in (7, 10, 15)])
    paths = fly_to_landing(FOOTBALL, starts, 1 / hz)
    end = paths[:, -1]
    range_m = np.hypot(end[:, 0], end[:, 1])
    off_m = paths[..., 0] * end[:, 1:2] - paths[..., 1] * end[:, :1]
    assert (np.abs(range_m - [3.6, 6.9, 15.2]) < [0.05, 0.05, 0.5]).all()
    np.testing.assert_allclose(
        np.degrees(np.arctan2(end[:, 4], end[:, 3])), [2.2, 3.1, 4.7], atol=0.06
    )
    np.testing.assert_allclose(off_m.max(axis=1) / range_m, [0.02, 0.05, 0.16], atol=0.006)
    assert (end[:, 2] == R).all() and (end[:, 5] < 0).all() and (paths[0, -9] == end[0]).all()


def test_a_ball_that_does_not_rise_has_no_flight():
    starts = np.array([state((1, 2, R), (5, 0, 0)), state((1, 2, R), (5, 0, -1))])
    np.testing.assert_allclose(fly_to_landing(FOOTBALL, starts)[:, -1, :3], starts[:, :3])


@both_steps
def test_it_bounces_and_skids_into_a_roll_by_the_closed_forms(hz):
    ball = changed(drag=0, lift=0, body_restitution=0.5, rolling_m_s2=0)
    starts = [state((9, 0, R), (10, 0, 0)), state((9, 0, R + 1)), state((9, 0, R))]
    skid, drop, rest = flights(ball, starts, 0.8, hz)
    assert skid[hz // 2 - 1, 7] == pytest.approx(10 - 0.6 * G / 2) and np.ptp(skid[:, 2]) == 0
    np.testing.assert_allclose([skid[-1, 7], skid[-1, 11] * R], 6.0, rtol=1e-5)
    assert drop[-1, 2] - R + drop[-1, 9] ** 2 / (2 * G) == pytest.approx(0.6**2, rel=1e-4)
    assert (rest == np.float32(starts[2])).all()


def test_it_comes_to_rest_and_still_meets_a_hoop():
    rolling, at_board = state((9, 0, 0.3), (1, 0, 0), (0, 0, 3)), state((-5, 0, 3.5), (-9, 0, 1))
    ends = flights(changed(rolling_m_s2=0.7), [rolling, at_board], 2.0, 30, (hoop_prop(),))[:, -1]
    assert not ends[0, 7:].any() and ends[0, 2] == pytest.approx(R) and ends[1, 0] > -5


def test_files_leave_out_the_defaults():
    assert not {"drag", "lift", "body_restitution"} & set(FreeBall().model_dump())
    assert changed(body_restitution=0.0).model_dump()["body_restitution"] == 0.0
