"""The free ball and the hoop: in a game, and over the link. The trainer's own are the answers."""

import json

import numpy as np
import pytest
import torch
from scipy.spatial.transform import Rotation

from animation.handling.ball import FreeBall
from env_bridge import court
from env_bridge.editor.engine import EditorEngine
from env_bridge.embedded.engine import MujocoEngine
from env_bridge.engine import StartState
from tests.env_bridge.test_air import KICKS
from tests.made_skills import world_of
from tests.unity_project.court_world import CourtWorld
from tests.unity_project.csharp import RefusedError
from tests.unity_project.test_training_session import ODDITY, Wire
from tests.unity_project.worlds import TO_UNITY, ScriptedWorld, unity_links
from trainer.brain.card import describe, spans
from trainer.brain.steering import Goal
from trainer.bundled import CONFIGS
from trainer.runs.assembly import read_recipe
from trainer.tasks.skill import load_skill

ORIGIN, STEP_S = np.array([-80.0, 12.3, 30.0]), 1 / 120
ODD_BALL = FreeBall(radius_m=0.1, mass_kg=0.4, inertia_share=0.5, grip=1.1, rolling_m_s2=0.6)


@pytest.fixture(scope="module")
def dribbler():
    skill = load_skill(read_recipe(CONFIGS / "dribble.yaml")[1])
    return skill, skill.make_brain([8])


@pytest.fixture
def ball_card(dribbler):
    return json.loads(describe(dribbler[1], 30, 120).model_dump_json())


def unity_ball(state, origin=ORIGIN):
    [ball] = unity_links([state], [[0, 0, 0]], origin)
    ball["Velocity"] = ball.pop("CentreVelocity")
    return ball


def scripted(core, card):
    """A world that reports what it is given, and a network that only listens."""
    sizes = [sum(span["size"] for span in card[key]) for key in ("targets", "memory")]
    core.world_kind, core.network = ScriptedWorld, lambda *_: [np.zeros(size) for size in sizes]
    core.NewCharacter(json.dumps(card), ORIGIN)
    unity = core.worlds[-1]
    unity.read_free_ball = lambda: unity_ball(card["start"]["ball"])
    return unity


def last_input(core, card, name):
    [span] = (span for span in card["inputs"] if span["name"] == name)
    return np.array(core.network_inputs[-1][0][span["offset"] :][: span["size"]])


def test_the_brains_input_is_the_trainers(core, dribbler, ball_card):
    skill, brain = dribbler
    world, unity = world_of(skill, 1), scripted(core, ball_card)
    names, centres_m = skill.kinematics.names, [each["centre_m"] for each in ball_card["inertias"]]
    core.Enter(ORIGIN, 0)
    unity.links = core.Poses(1)
    core.Run(4, STEP_S)  # until its first step, it goes by the pose that it placed
    core.SetChoice("skill", "dribble_right")
    core.SetPosition("target", TO_UNITY @ [4, 1, 3.05] + ORIGIN)
    goals = [ball_card["goals"][0]["choices"].index("dribble_right"), 4, 1, 3.05]
    world.task.state["goals"][:, 0], most_n = torch.tensor(goals), 0.0
    for _ in range(12):
        with torch.no_grad():
            world.step(*brain.act(world.seen))
        world.look()
        wanted, split = world.inputs[0].double().numpy(), 13 * len(names)
        unity.links = unity_links(wanted[:split].reshape(-1, 13), centres_m, ORIGIN)
        unity.read_free_ball = lambda state=wanted[-15:-2]: unity_ball(state)
        unity.links[0]["BallImpulseNs"] = [1, 2, 3]  # no hand's
        for hand, force_n in zip(skill.character.hands, wanted[-2:], strict=True):
            impulse_ns = force_n * STEP_S * np.array([0.6, 0, -0.8])
            unity.links[names.index(hand)]["BallImpulseNs"] = impulse_ns
        core.Run(4, STEP_S)
        given, root_m = np.array(core.network_inputs[-1][0]), wanted[:2].copy()
        for position in (*range(0, split, 13), split + 1, split + 4):
            wanted[position : position + 2] -= root_m
        for rotation in (*range(3, split, 13), split + 7):
            part = slice(rotation, rotation + 4)
            given[part] *= np.sign(given[part] @ wanted[part])
        np.testing.assert_allclose(given, wanted, atol=1e-4)
        most_n = max(most_n, *wanted[-2:])
    assert most_n > 1.0


def test_the_ball_has_the_cards_values_and_starts_beside_the_character(core, ball_card):
    ball_card["free_ball"] = ODD_BALL.model_dump()
    unity = scripted(core, ball_card)
    core.Enter(ORIGIN, 2.5)
    assert unity.calls["build_free_ball"][0][0] == {
        "RadiusM": 0.1,
        "MassKg": 0.4,
        "InertiaShare": 0.5,
        "InertiaKgM2": pytest.approx(0.002),
        "RollingMS2": 0.6,
        "Drag": 0,
        "Lift": 0,
        "FeelsAir": False,
        "OnFloor": {"Restitution": 0.77, "Friction": 0.8},
        "OnCharacter": {"Restitution": 0, "Friction": 1.1},
    }
    [(placed,)], wanted = unity.calls["place_free_ball"], unity_ball(ball_card["start"]["ball"], 0)
    turn = Rotation.from_rotvec([0, 2.5, 0])
    for field, origin in (("Position", ORIGIN), ("Velocity", 0), ("SpinRadS", 0)):
        np.testing.assert_allclose(placed[field], turn.apply(wanted[field]) + origin, atol=1e-6)
    core.SetPlacesBall(False)
    core.Enter(ORIGIN, 0)
    core.Leave()
    assert len(unity.calls["place_free_ball"]) == 1 and len(unity.calls["dispose_free_ball"]) == 2
    assert core.GarbageBytes(json.dumps(ball_card), 100) == 0


@pytest.mark.parametrize(
    "kinds",
    [{}, {"target": "position"}, {"hoop": "position"}, {"centre": "position", "radius": "number"}],
)
def test_a_ball_brain_may_have_any_goals(core, ball_card, kinds):
    goals = [Goal(name=name, kind=kind, description="") for name, kind in kinds.items()]
    sizes = {"bodies": ball_card["inputs"][0]["size"], **{goal.name: goal.size for goal in goals}}
    inputs = spans(sizes | {"ball": 13, "palm_forces": 2})
    ball_card |= {"goals": [g.model_dump() for g in goals], "inputs": [dict(s) for s in inputs]}
    scripted(core, ball_card)
    core.Enter(ORIGIN, 0)
    for name, kind in kinds.items():
        if kind == "number":
            core.SetNumber(name, 3.5)
        else:
            core.SetPosition(name, TO_UNITY @ [4, 1, 3.05] + ORIGIN)
    core.Run(1, STEP_S)
    for name, kind in kinds.items():
        wanted = [3.5] if kind == "number" else [4, 1, 3.05]
        np.testing.assert_allclose(last_input(core, ball_card, name), wanted, atol=0.01)
    ball = last_input(core, ball_card, "ball")
    np.testing.assert_allclose(ball, ball_card["start"]["ball"], atol=0.01)
    with pytest.raises(RefusedError, match="no Choice goal named 'skill'"):
        core.SetChoice("skill", "shot")


@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [
        (lambda c: c.pop("free_ball"), "needs the input 'ball'"),
        (lambda c: c["start"].pop("ball"), "start has no 'ball'"),
        (lambda c: c["inputs"].pop(), "must have 'ball' and 'palm_forces'"),
        (lambda c: c["inputs"][-1].update(size=3), "gives 'palm_forces' 3 numbers"),
        (lambda c: c["free_ball"].update(mass_kg=0), "mass and inertia share must be above 0"),
        (lambda c: c["free_ball"].update(restitution=2), "restitution must be from 0 to 1"),
        (lambda c: c["free_ball"].update(lift=-1), "drag and lift 0 or more"),
    ],
)
def test_a_spoilt_ball_is_refused_by_name(core, ball_card, spoil, complaint):
    spoil(ball_card)
    with pytest.raises(RefusedError, match=complaint):
        core.NewCharacter(json.dumps(ball_card), ORIGIN)


def over_the_link(core, character, balls, steps, ball=ODD_BALL):
    """What Unity's side and the embedded engine report. The characters are out of the way."""
    core.world_kind, ids = CourtWorld, torch.arange(len(balls))
    wire, props = Wire(core), (court.ball_prop(ball), court.hoop_prop())
    made = character, len(balls), 30, 120, props
    root, joints = torch.zeros(len(balls), 13), torch.zeros(len(balls), 4)
    root[:, 2:4], histories = torch.tensor([50.0, 1.0]), []
    for engine in (EditorEngine(wire, *made), MujocoEngine(*made)):
        engine.place(ids, StartState(root, joints, joints))
        engine.place_prop(ids, 0, torch.tensor(balls, dtype=torch.float32))
        engine.place_prop(ids[:1], 1, torch.tensor([[30.0, 1, 3, 0.6, 0, 0, 0.8, *[0] * 6]]))
        histories.append([engine.read()])
        for _ in range(steps):
            engine.step(joints, torch.zeros(len(balls), 3))
            histories[-1].append(engine.read())
    assert wire.problems() == []
    return histories


def test_over_the_link_the_ball_flies_rolls_and_bounces_as_in_training(core):
    flying = [3, 0, 2, 0.6, 0, 0.8, 0, 1, 2, 5, 3, -2, 1]
    rolling = [3, 0, 0.1, 1, 0, 0, 0, 1.2, -1.6, 0, 16, 12, 2]
    bouncing = [3, 0, 0.8, 1, 0, 0, 0, 2, 0, -2, 5, 0, 0]
    ours, theirs = (
        torch.stack([state.props[:, 0] for state in history])
        for history in over_the_link(core, ODDITY, [flying, rolling, bouncing], 15)
    )
    np.testing.assert_allclose(ours[:, 0], theirs[:, 0], atol=1e-4)
    np.testing.assert_allclose(ours[-1, 1:, 7:], theirs[-1, 1:, 7:], atol=0.1, rtol=0.02)
    np.testing.assert_allclose(ours[:, 1:, :3], theirs[:, 1:, :3], atol=0.07)
    assert ours[-1, 1, 7:9].norm() == pytest.approx(2.0 - 0.6 * 0.5, abs=0.03)

    first, second = core.worlds[:2]
    np.testing.assert_allclose(second.hoop_pose[0] - second.origin, [0, 3.05, -6], atol=1e-6)
    np.testing.assert_allclose(first.hoop_pose[0] - first.origin, TO_UNITY @ [30, 1, 3], atol=1e-6)
    into_court = first.hoop_pose[1].apply([0, 0, 1])
    np.testing.assert_allclose(into_court, TO_UNITY @ [-0.28, 0.96, 0], atol=1e-6)
    regulation = core.RegulationHoop()[0]
    regulation["Board"]["Size"] = pytest.approx(regulation["Board"]["Size"])
    assert first.hoop == regulation


def test_over_the_link_a_football_swerves_and_slows_as_in_training(core):
    ball = ODD_BALL.model_copy(update={"drag": 1.2, "lift": 2.5, "body_restitution": 0.55})
    rolling = [3, 0, 0.1, 1, 0, 0, 0, 4, 0, 0, 0, 40, 0]
    ours, theirs = (
        torch.stack([state.props[:, 0] for state in history])
        for history in over_the_link(core, ODDITY, [*KICKS[:3], rolling], 15, ball)
    )
    for columns in (slice(0, 3), slice(7, 10)):
        np.testing.assert_allclose(ours[:, :3, columns], theirs[:, :3, columns], atol=2e-3)
    assert ours[-1, 3, 7] == pytest.approx(float(theirs[-1, 3, 7]), abs=0.03)
    assert core.worlds[0].plan["OnCharacter"] == {"Restitution": 0.55, "Friction": 1.1}


def test_a_kicking_brains_card_needs_this_package(core):
    recipe = read_recipe(CONFIGS / "free_kick.yaml")[1]
    card = json.loads(describe(load_skill(recipe).make_brain([8]), 60, 120).model_dump_json())
    unity = scripted(core, card)
    core.Enter(ORIGIN, 0)
    core.Run(1, STEP_S)
    assert card["format_version"] == 4 and unity.calls["build_free_ball"][0][0]["Lift"] == 1
    np.testing.assert_allclose(last_input(core, card, "ball"), card["start"]["ball"], atol=0.01)


@pytest.mark.parametrize("part", range(3))
def test_over_the_link_a_force_is_counted_for_its_hand_and_what_hangs_from_it(core, part):
    names = [body.name for body in ODDITY.bodies]
    # Its hinged body hangs from the one with a ball joint.
    hands = [(names[1],), (names[3], names[1]), ()][part]
    core.world_kind, ids = CourtWorld, torch.arange(1)
    character, props = ODDITY.model_copy(update={"hands": hands}), (court.ball_prop(ODD_BALL),)
    engine = EditorEngine(Wire(core), character, 1, 30, 120, props)
    engine.read()
    links = core.worlds[0].read()
    for link, impulse_ns in zip(links, ([0, 0, 0], [0.3, 0, 0], [0, 0.4, 0]), strict=False):
        link["BallImpulseNs"] = impulse_ns
    core.worlds[0].read = lambda: links
    engine.step(torch.zeros(1, 4), torch.zeros(1, 3))
    np.testing.assert_allclose(engine.read().ball_force_n[0], 0.5 * 120 * np.eye(3)[part])
    engine.place_prop(ids, 0, torch.tensor([[1, 0, 0.05, 1, 0, 0, 0, 0, 0, -2, 0, 0, 0]]))
    placed = engine.read()
    assert not placed.ball_force_n.any() and 0.1 < placed.props[0, 0, 2] < 0.101


def test_the_hoop_is_the_trainers(core):
    (hoop, height_m), prop = core.RegulationHoop(), court.hoop_prop()
    assert height_m == court.RIM_HEIGHT_M
    np.testing.assert_allclose(hoop["Board"]["Centre"], TO_UNITY @ prop.shape.centre_m)
    np.testing.assert_allclose(hoop["Board"]["Size"], np.abs(TO_UNITY) @ prop.shape.size_m)
    for part, restitution in (("OnRim", "rim_restitution"), ("OnBoard", "board_restitution")):
        assert list(hoop[part].values()) == [getattr(prop.hoop, restitution), prop.hoop.friction]
    axes_m = []
    for bar in hoop["Bars"]:
        assert bar["Radius"] == prop.hoop.bar_radius_m
        half_m = Rotation.from_quat(bar["Rotation"]).apply(
            [0, bar["Size"][1] / 2 - bar["Radius"], 0]
        )
        axes_m.extend(bar["Centre"] + np.linspace(-1, 1, 101)[:, None] * half_m)
    angles = np.radians(np.arange(360))
    ring_m = prop.hoop.ring_radius_m * np.c_[np.cos(angles), 0 * angles, np.sin(angles)]
    assert np.linalg.norm(ring_m[:, None] - axes_m, axis=2).min(axis=1).max() < 0.001

    paths_m = np.random.default_rng(0).normal(0, 0.2, (2, 400, 3))
    baskets = court.went_through(*torch.tensor(paths_m).mT, torch.zeros(3, 1)).tolist()
    assert core.WentThrough(ORIGIN, *(paths_m @ TO_UNITY.T + ORIGIN)) == baskets
    assert 20 < sum(baskets) < 100
