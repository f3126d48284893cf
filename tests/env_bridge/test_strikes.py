"""A ball's bounce off the character, against the closed forms of impact."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from animation.characters.description import Box, Capsule, Character, Sphere
from animation.characters.kinematics import Kinematics
from animation.characters.loading import load_character
from animation.characters.mass import GRAVITY_M_S2 as G
from env_bridge.court import ball_prop
from env_bridge.embedded.engine import MujocoEngine
from env_bridge.engine import Prop, StartState
from tests.env_bridge.test_air import MASS_KG, R, changed
from tests.env_bridge.test_ball import state, step

E = 0.65
BALL = changed(drag=0, lift=0, body_restitution=E, rolling_m_s2=0)
WALL = Box(size_m=(0.2, 1.0, 0.2))
both_steps = pytest.mark.parametrize("physics_hz", [200, 400])


def bat(shape, mass_kg):
    """One rigid body, but for a speck that is hinged at its middle."""
    hinge = {"kind": "hinge", "axis": (0, 0, 1), "range_deg": [(-90, 90)], "damping_nms_rad": 0}
    hinge |= {"stiffness_nm_rad": 1e-6, "torque_limit_nm": 1}
    speck = {"name": "speck", "parent": "bat", "mass_kg": 1e-6, "joint": hinge}
    bodies = [
        {"name": "bat", "mass_kg": mass_kg, "shapes": [shape]},
        speck | {"inertia": {"moments_kg_m2": [1e-9] * 3}},
    ]
    return Character(name="bat", bodies=bodies, feet=["bat"], added_inertia_kg_m2=0)


def scene(character, roots, balls, physics_hz, ball=BALL, joint_vel=None, props=None):
    engine = MujocoEngine(character, len(roots), 50, physics_hz, props or (ball_prop(ball),))
    ids, rest = torch.arange(len(roots)), torch.zeros(len(roots), Kinematics(character).dof_count)
    joint_vel = rest if joint_vel is None else joint_vel
    engine.place(ids, StartState(torch.tensor(roots).float(), rest, joint_vel))
    engine.place_prop(ids, 0, torch.tensor(balls).float())
    return engine


def after(engine, steps):
    """The root's and the ball's states [N, 13] with gravity's work undone, and the strikes."""
    seen = [step(engine) for _ in range(steps)]
    root, ball = seen[-1].bodies[:, 0].double().numpy(), seen[-1].props[:, 0].double().numpy()
    root[:, 9] += G * steps / 50
    ball[:, 9] += G * steps / 50
    return root, ball, torch.stack([each.ball_strike for each in seen], dim=1).numpy()


@both_steps
@pytest.mark.parametrize(
    "shape",
    [Sphere(radius_m=0.1), Capsule(from_m=(0, -0.2, 0), to_m=(0, 0.2, 0), radius_m=0.1), WALL],
)
def test_a_head_on_strike_wherever_in_a_step_it_falls(shape, physics_hz):
    gaps_m, speed = np.linspace(0.001, 0.25, 12), 13.0
    roots = [state((-0.1 - R - gap, 0, 5), (speed, 0, 0)) for gap in gaps_m]
    root, ball, strikes = after(scene(bat(shape, 2), roots, [state((0, 0, 5))] * 12, physics_hz), 3)
    wanted = (1 + E) * 2 / (2 + MASS_KG) * speed
    np.testing.assert_allclose(ball[:, 7], wanted, rtol=1e-4)
    np.testing.assert_allclose(2 * root[:, 7] + MASS_KG * ball[:, 7], 2 * speed, rtol=1e-5)
    np.testing.assert_allclose(ball[:, 0], wanted * (0.06 - gaps_m / speed), atol=1e-3)
    assert (strikes[:, 0, 0] == 0).all() and (strikes[:, 1:, 0] == -1).all()
    np.testing.assert_allclose(strikes[:, 0, 1:7], [[0.1, 0, 0, 1, 0, 0]] * 12, atol=7e-3)
    np.testing.assert_allclose(strikes[:, 0, 7:], [[speed, 0, 0]] * 12, atol=0.06)


@both_steps
def test_an_oblique_strike_grips_or_slides(physics_hz):
    """A shell that grips takes 2/5 of the slip, and one that slides takes what friction gives."""
    roots = [state((-0.25, 0, 5), velocity) for velocity in ((6, 4, 0), (2, -8, 0))]
    _, ball, _ = after(scene(bat(WALL, 1e5), roots, [state((0, 0, 5))] * 2, physics_hz), 3)
    across = np.array([0.4 * 4, -BALL.grip * (1 + E) * 2])
    np.testing.assert_allclose(ball[:, 7], (1 + E) * np.array([6, 2]), rtol=1e-4)
    np.testing.assert_allclose(ball[:, 8], across, rtol=1e-3)
    np.testing.assert_allclose(ball[:, 12], -1.5 * across / R, rtol=1e-3)


@both_steps
def test_an_off_centre_strike_keeps_momentum_and_makes_no_energy(physics_hz):
    random, count, inertia = np.random.default_rng(0), 24, 0.4 * 1.5 * 0.1**2
    roots = np.array([state((-0.3, 0, 5), (9, 0, 0))] * count, float)
    balls = np.array([state((0, 0, 5))] * count, float)
    roots[:, 1:3] += random.uniform(-0.14, 0.14, (count, 2))
    balls[:, 10:] = random.normal(0, 20, (count, 3))
    root, ball, _ = after(scene(bat(Sphere(radius_m=0.1), 1.5), roots, balls, physics_hz), 3)

    def totals(root, ball):
        spun = inertia * root[:, 10:], 2 / 3 * MASS_KG * R**2 * ball[:, 10:]
        apart, passing = ball[:, :3] - root[:, :3], ball[:, 7:10] - root[:, 7:10]
        reduced_kg = 1.5 * MASS_KG / (1.5 + MASS_KG)
        energy = reduced_kg * passing**2 + spun[0] * root[:, 10:] + spun[1] * ball[:, 10:]
        linear = 1.5 * root[:, 7:10] + MASS_KG * ball[:, 7:10]
        return linear, sum(spun) + reduced_kg * np.cross(apart, passing), energy.sum(axis=1)

    before, now = totals(roots, balls), totals(root, ball)
    np.testing.assert_allclose(now[0], before[0], atol=1e-4)
    np.testing.assert_allclose(now[1], before[1], atol=5e-3)
    assert (now[2] < 0.99 * before[2]).all()


@both_steps
def test_a_motors_rotor_adds_to_the_mass_that_strikes(physics_hz):
    described = bat(Sphere(radius_m=0.05), 1e6).model_dump()
    arm = described["bodies"][1]
    arm |= {"mass_kg": 1, "shapes": [Sphere(centre_m=(0, -0.5, 0), radius_m=0.05)], "inertia": None}
    arm["joint"]["armature_kg_m2"] = 0.25
    start, balls = [state((0, 0, 5))], [state((0.05 + R + 0.001, -0.5, 5))]
    engine = scene(
        Character(**described), start, balls, physics_hz, joint_vel=torch.tensor([[16.0]])
    )
    mass_kg = 1 + (0.25 + 0.4 * 0.05**2) / 0.5**2
    assert after(engine, 1)[1][0, 7] == pytest.approx((1 + E) * 8 / (1 + MASS_KG / mass_kg), 1e-3)


@both_steps
def test_a_ball_that_is_struck_downwards_bounces_off_the_floor(physics_hz):
    way = np.array([np.cos(0.3), 0, -np.sin(0.3)])
    roots = [state((0, 0, R) - (0.02 + R + 0.001) * way, 8 * way)]
    slick = BALL.model_copy(update={"friction": 0.0})
    engine = scene(bat(Sphere(radius_m=0.02), 2), roots, [state((0, 0, R))], physics_hz, slick)
    wanted = (1 + E) * 2 / (2 + MASS_KG) * 8 * way * [1, 0, -slick.restitution]
    np.testing.assert_allclose(after(engine, 1)[1][0, 7:10], wanted, atol=0.04)


def test_it_can_be_nudged_and_stood_on():
    plank = bat(Box(size_m=(0.3, 0.3, 0.3)), 10)
    roots = [state((0, 0, 0.15)), state((0, 0, 2 * R + 0.15 + 0.05))]
    balls = [state((0.15 + R + 0.01, 0, R), (-0.2, 0, 0), (0, -0.2 / R, 0)), state((0, 0, R))]
    engine = scene(plank, roots, balls, 200)
    assert (after(engine, 30)[2][0, :, 0] == -1).all()
    seen = engine.read()
    assert 0.149 + R < seen.props[0, 0, 0] < 0.18 + R
    assert seen.bodies[1, 0, 2] == pytest.approx(2 * R + 0.15, abs=0.01)
    assert seen.ball_force_n[1, 2] == pytest.approx(10 * G, rel=0.05)


def test_it_bounces_off_props_and_passes_through_what_it_is_told_to():
    props = (replace(ball_prop(BALL), passes_through=("bat",)), Prop(WALL, (0.8, 0, 5)))
    engine = scene(
        bat(WALL, 2), [state((0, 0, 5))], [state((-0.4, 0, 5), (30, 0, 0))], 200, props=props
    )
    _, ball, strikes = after(engine, 3)
    assert ball[0, 7] == pytest.approx(-30 * E) and (strikes[..., 0] == -1).all()


def g1_kicks(physics_hz):
    """It flies at the ball with its right toe first, at several offsets."""
    g1 = load_character("g1_23")
    foot = Kinematics(g1).names.index(g1.feet[1])
    x, y, z = scene(g1, [state((0, 0, 2))], [state((9, 0, R))], 200).read().bodies[0, foot, :3]
    offsets = [(ahead, left) for ahead in (0.27, 0.283, 0.3) for left in (-0.07, -0.03, 0.0)]
    balls = [state((x + ahead, y + left, z + 0.02)) for ahead, left in offsets]
    return scene(g1, [state((0, 0, 2), (7, 0, 0))] * 9, balls, physics_hz), foot


def test_the_g1s_foot_strikes_alike_at_any_rate():
    (engine, foot), *finer = map(g1_kicks, (200, 400, 1000))
    _, ball, strikes = after(engine, 3)
    assert (
        (strikes[:, 0, 0] == foot).all() and (ball[:, 7] > 5).all() and (ball[::3, 12] < -9).all()
    )
    for engine, _ in finer:
        other = after(engine, 3)[1]
        np.testing.assert_allclose(ball[:, 7:10], other[:, 7:10], atol=0.1)
        np.testing.assert_allclose(ball[:, 10:], other[:, 10:], atol=0.7)


def test_a_strike_is_kept_in_a_snapshot_and_forgotten_on_placing():
    (first, foot), (second, _) = g1_kicks(200), g1_kicks(200)
    seen = step(first)
    second.restore(first.snapshot())
    assert second.read().ball_strike.equal(seen.ball_strike)
    assert step(first).props.equal(step(second).props)
    step(engine := g1_kicks(200)[0])
    engine.place_prop(torch.tensor([0]), 0, seen.props[:1, 0])
    rest = torch.zeros(1, Kinematics(engine.character).dof_count)
    engine.place(torch.tensor([1]), StartState(seen.bodies[:1, 0], rest, rest))
    assert engine.read().ball_strike[:3, 0].tolist() == [-1, -1, foot]
    plain = scene(bat(WALL, 2), [state((0, 0, 5))], [state((9, 0, R))], 200, changed())
    assert plain.read().ball_strike is None and "ball_strike" not in plain.snapshot()


def test_a_heavier_copy_strikes_harder():
    heavy = bat(WALL, 2).with_masses([3, 1])
    ball = after(scene(heavy, [state((-0.3, 0, 5), (8, 0, 0))], [state((0, 0, 5))], 200), 1)[1]
    assert ball[0, 7] == pytest.approx((1 + E) * 6 / (6 + MASS_KG) * 8, rel=1e-4)
    assert heavy.with_masses([1, 2]).bodies[1].inertia.moments_kg_m2 == (2e-9,) * 3
