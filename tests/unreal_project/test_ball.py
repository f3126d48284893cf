"""The core's free ball and hoop: against the rules of the game, and against the embedded engine."""

import numpy as np
import pytest
import torch

from animation.characters.kinematics import Kinematics
from animation.characters.loading import load_character
from animation.handling.ball import FreeBall
from animation.handling.palms import Palms
from env_bridge.court import ball_prop, hoop_prop
from env_bridge.engine import StartState
from env_bridge.engines import make_engine
from tests.unreal_project.building import WALK, printed_by
from tests.unreal_project.playing import TO_UNREAL
from tests.unreal_project.probe import PROBE
from tests.unreal_project.test_trainer_client import ORIGIN_CM, trainer

# No value is the default, so each has to travel.
ODD_BALL = FreeBall(
    radius_m=0.1,
    mass_kg=0.4,
    inertia_share=0.45,
    restitution=0.6,
    friction=0.1,
    grip=0.7,
    rolling_m_s2=0.8,
)
RIM_M = np.array([4.0, 2.0, 3.05])
TURNED = [0.8, 0.0, 0.0, 0.6]
INTO_COURT, ACROSS, UP = np.array([[0.28, 0.96, 0], [-0.96, 0.28, 0], [0, 0, 1]])
# Each is a place and a velocity, in the trainer's frame.
SHOTS = {
    "clean": (RIM_M + 0.5 * UP, -UP),
    "off the front of the rim": (RIM_M + 0.3 * INTO_COURT + 0.05 * ACROSS + 0.5 * UP, -UP),
    "off the board": (RIM_M + 0.6 * ACROSS + INTO_COURT + 0.6 * UP, -14 * INTO_COURT),
    "banked in": (RIM_M + 0.75 * UP, -1.2 * INTO_COURT),
    "from beneath": (RIM_M - 0.5 * UP, 3.5 * UP),
}


def toss(host, tosses, seconds, **options):
    """Paths [T, 3] in centimetres, each with its count of baskets."""
    tossed = host.run("toss", brain=WALK, tosses=tosses, seconds=seconds, **options)
    return [(np.array(path), baskets) for path, baskets in tossed["path"]]


@pytest.mark.parametrize("hard_floor", [False, True])
@pytest.mark.parametrize("physics_hz", [60, 120])
def test_the_drop_test_holds_whatever_the_engine_does_at_the_floor(host, physics_hz, hard_floor):
    # The heights put the bounce at every part of a step.
    heights_cm = np.arange(170, 182, 0.125)
    drops = [{"position": [300, 0, 12 + cm], "velocity": [100, 0, 0]} for cm in heights_cm]
    tossed = toss(host, drops, 1.2, step_s=1 / physics_hz, hard_floor=hard_floor)
    paths = np.array([path for path, _ in tossed])
    rebounds_cm = paths[:, round(0.7 * physics_hz) :, 2].max(axis=1) - 12
    np.testing.assert_allclose(rebounds_cm, 0.77**2 * heights_cm, atol=0.05)
    # A shell that grips keeps three fifths of its speed over the ground.
    np.testing.assert_allclose(physics_hz * np.diff(paths[:, -2:, 0]), 60, atol=0.01)


def test_a_ball_that_the_game_moves_in_mid_bounce_stays_moved(host):
    drops = [{"position": [300, 0, 100], "moved_at": step} for step in range(23, 28)]
    for drop, (path, _) in zip(drops, toss(host, drops, 0.5), strict=True):
        assert path[drop["moved_at"], 2] > 99


def test_it_bounces_on_a_level_top_and_is_left_to_the_engine_on_a_slope(host):
    drops = [{"position": [1000, 0, 212]}, {"position": [600, 0, 150]}]
    (on_top, _), (on_ramp, _) = toss(host, drops, 1.0, level="hero")
    assert on_top[35:, 2].max() == pytest.approx(112 + 0.77**2 * 100, abs=0.05)
    assert on_ramp[-1, 0] < 590


def test_the_regulation_hoop_counts_only_what_falls_through_its_ring(host):
    shots = [
        {"position": list(place * TO_UNREAL), "velocity": list(velocity * TO_UNREAL)}
        for place, velocity in SHOTS.values()
    ]
    hoop = [*RIM_M * TO_UNREAL, *TURNED * np.array([1.0, -1, 1, -1])]
    paths, baskets = zip(*toss(host, shots, 0.5, hoop=hoop), strict=True)
    engine = make_engine("mujoco", PROBE, len(SHOTS), 60, 60, (ball_prop(FreeBall()), hoop_prop()))
    set_up(engine, list(SHOTS.values()), spin=0.0)
    for step in range(30):
        engine.step(torch.zeros(len(SHOTS), 4), torch.zeros(len(SHOTS), 3))
        expected_cm = engine.read().props[:, 0, :3].numpy() * TO_UNREAL
        np.testing.assert_allclose(np.array(paths)[:, step], expected_cm, atol=0.01)
    assert baskets[:3] == (1, 0, 0)
    # It rises through the ring, and counts only as it falls back.
    assert baskets[4] == 0 and paths[4][:, 2].max() > 305
    assert toss(host, shots[3:], 1.2, hoop=hoop)[1][1] == 1


def set_up(engine, tosses, spin):
    """Each character stands at rest, with its ball at a place and a velocity, and a hoop."""
    count, kinematics = len(tosses), Kinematics(engine.character)
    ids, joints = torch.arange(count), torch.zeros(count, kinematics.dof_count)
    root, ball, hoop = torch.zeros(3, count, 13)
    root[:, 2], root[:, 3], ball[:, 3] = kinematics.standing_root_height_m + 0.001, 1.0, 1.0
    ball[:, [0, 1, 2, 7, 8, 9]] = torch.tensor(np.array(tosses)).flatten(1).float()
    ball[:, 10:] = spin * torch.tensor([1.0, -2.0, 0.5])
    hoop[:, :7] = torch.tensor([*RIM_M, *TURNED])
    engine.place(ids, StartState(root, joints, joints))
    engine.place_prop(ids, 0, ball)
    engine.place_prop(ids, 1, hoop)


def over_the_link(host, character, ball, tosses, steps, spin=0.0):
    """The states of each step, from the core as an editor and from the embedded engine."""
    count, props = len(tosses), (ball_prop(ball), hoop_prop())
    targets, runs = torch.zeros(count, Kinematics(character).dof_count), []
    with trainer() as editor:
        process = host.start("editor", port=editor.port, origin=ORIGIN_CM)
        for source in (editor, "mujoco"):
            engine = make_engine(source, character, count, 30, 120, props)
            set_up(engine, tosses, spin)
            runs.append([engine.read()])
            for _ in range(steps):
                engine.step(targets, torch.zeros(count, 3))
                runs[-1].append(engine.read())
            engine.place_prop(torch.arange(count), 0, runs[-1][-1].props[:, 0])
            assert not engine.read().ball_force_n.any()
    printed_by(process)
    return runs


def test_over_the_link_it_flies_bounces_and_spins_as_in_the_embedded_engine(host):
    bounces = [([2, 1, 0.8], [3, -1, -2]), ([2, -1, 0.09], [0.1, 0.2, 3])]
    runs = over_the_link(host, PROBE, ODD_BALL, [*SHOTS.values(), *bounces], steps=24, spin=4.0)
    linked, embedded = (torch.stack([state.props[:, 0] for state in run]) for run in runs)
    for columns in (slice(0, 3), slice(7, 13)):
        torch.testing.assert_close(linked[..., columns], embedded[..., columns], atol=2e-3, rtol=0)


def test_over_the_link_a_football_swerves_and_slows_as_in_the_embedded_engine(host):
    ball = ODD_BALL.model_copy(update={"drag": 1.2, "lift": 2.5, "body_restitution": 0.55})
    kicks = [([9, 0, 3], velocity) for velocity in ([8, 1, 5], [25, -3, 6], [2, 0, 1])]
    runs = over_the_link(host, PROBE, ball, kicks, steps=15, spin=12.0)
    linked, embedded = (torch.stack([state.props[:, 0] for state in run]) for run in runs)
    for columns in (slice(0, 3), slice(7, 13)):
        torch.testing.assert_close(linked[..., columns], embedded[..., columns], atol=2e-3, rtol=0)


def test_over_the_link_it_rolls_to_a_stop(host):
    linked, _ = over_the_link(host, PROBE, ODD_BALL, [([2, 0, 0.1], [1.45, 0, 0])], steps=50)
    # It grips at 1 / (1 + inertia_share) of its speed, and then slows steadily.
    speeds_m_s = [float(state.props[0, 0, 7]) for state in linked]
    assert speeds_m_s[15] == pytest.approx(1.0 - 0.8 * 0.5, abs=0.05)
    assert speeds_m_s[15] - speeds_m_s[30] == pytest.approx(0.8 * 0.5, abs=0.02)
    assert abs(speeds_m_s[-1]) < 1e-3


def test_over_the_link_each_hand_and_the_body_feel_what_the_embedded_engine_reports(host):
    player = load_character("player")
    kinematics = Kinematics(player)
    engine = make_engine("mujoco", player, 1, 30, 120, (ball_prop(ODD_BALL), hoop_prop()))
    set_up(engine, [SHOTS["clean"]], spin=0.0)
    standing = engine.read().bodies[0].double().numpy()
    seats_m, normals = Palms(kinematics, 0.1).in_world(standing[:, :3], standing[:, 3:7])
    head_m = standing[kinematics.names.index("head"), :3]
    # At the backs of the hands, since the palms face the thighs.
    tosses = [*zip(seats_m - 0.26 * normals, normals, strict=True), (head_m + 0.3 * UP, -UP)]
    runs = over_the_link(host, player, ODD_BALL, tosses, steps=3)
    linked, embedded = (torch.stack([state.ball_force_n for state in run]) for run in runs)
    assert (embedded.amax(dim=0).diagonal() > 1.0).all()
    torch.testing.assert_close(linked, embedded, atol=0.1, rtol=0.02)
