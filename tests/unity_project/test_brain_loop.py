"""The card, the brain's input and its targets, against the trainer's own."""

import json

import numpy as np
import pytest
import torch

from env_bridge.embedded.engine import MujocoEngine
from env_bridge.engine import StartState
from tests.unity_project.csharp import WALK, RefusedError
from tests.unity_project.worlds import TO_UNITY, ScriptedWorld, unity_links
from trainer.evaluation.brain_file import BrainFile

HOME = [0, 0, 0]


@pytest.fixture(scope="module")
def recording():
    """Bodies [B, 13], goals [4] and targets [D] of each step of a 4 s walk that turns."""
    brain = BrainFile(WALK / "brain.onnx")
    card, steps = brain.card, []
    engine = MujocoEngine(card.character, 1, card.control_hz, card.physics_hz)
    pose = card.start.model_dump(exclude={"ball"})
    start = StartState(**{name: torch.tensor([values]) for name, values in pose.items()})
    engine.place(torch.tensor([0]), start)
    memory = torch.zeros(1, sum(span.size for span in card.memory))
    for step in range(4 * card.control_hz):
        goals = torch.tensor([[3.0, 2.0, 0.0, 1.3] if step < 60 else [-1.0, -4.0, 0.5, 0.8]])
        bodies = engine.read().bodies
        targets, memory = brain(torch.cat([bodies.flatten(1), goals], dim=1), memory)
        steps.append([each[0].double().numpy() for each in (bodies, goals, targets)])
        engine.step(targets, torch.zeros(1, 3))
    return steps


def unity_targets_rad(card, targets):
    parts = [targets[span["offset"] :][: span["size"]] for span in card["targets"]]
    return np.concatenate([part if len(part) == 1 else -TO_UNITY @ part for part in parts])


def scripted(core, card, ground=HOME):
    core.world_kind = ScriptedWorld
    core.NewCharacter(json.dumps(card), ground)
    return core.worlds[-1]


@pytest.mark.parametrize("ground", [HOME, [-80000.0, 1234.5, 30000.0]])
def test_reproduces_recorded_states_and_targets(core, card, recording, ground):
    world = scripted(core, card, ground)
    centres_m = [inertia["centre_m"] for inertia in card["inertias"]]
    world.ground_y = None  # or the start would be lifted out of the ground's soft contact
    core.Enter(ground, 0)
    world.ground_y = ground[1]
    for bodies, goals, targets in recording:
        world.links = unity_links(bodies, centres_m, ground)
        core.SetPosition("goal", TO_UNITY @ goals[:3] + ground)
        core.SetNumber("speed", goals[3])
        core.Run(2, 1 / 60)

        inputs = np.array(core.network_inputs[-1][0])
        seen, beneath_root = inputs[:-4].reshape(-1, 13), bodies[0, :3] * [1, 1, 0]
        seen[:, :3] += beneath_root
        seen[:, 3:7] *= np.sign((seen[:, 3:7] * bodies[:, 3:7]).sum(axis=1, keepdims=True))
        np.testing.assert_allclose(seen, bodies, atol=1e-5)
        np.testing.assert_allclose(inputs[-4:] + np.append(beneath_root, 0), goals, atol=1e-5)
        given = np.radians(world.calls["set_targets"][-1][0])
        np.testing.assert_allclose(given, unity_targets_rad(card, targets), atol=1e-4)
    assert len(core.network_inputs) == len(recording)
    assert np.linalg.norm(recording[-1][0][0, :2]) > 1.0


def test_the_input_follows_the_declared_layout(core, card):
    mood = {"name": "mood", "kind": "choice", "choices": ["calm", "cross", "glad"]}
    card["goals"].append(card["goals"][0] | mood)
    sizes = {"speed": (0, 1), "bodies": (5, 195), "mood": (1, 1), "goal": (2, 3)}
    card["inputs"] = [{"name": n, "offset": o, "size": s} for n, (o, s) in sizes.items()]
    core.network = lambda inputs, memory: [np.zeros(28), memory]
    scripted(core, card, [5, 2, 7])
    core.Enter([5, 2, 7], 0)
    core.SetChoice("mood", "glad")
    core.SetPosition("goal", [6, 2, 10])
    core.SetNumber("speed", 99)
    core.Run(1, 1 / 60)
    expected = [card["goals"][1]["high"], 2, 3, -1, 0, 0, 0, card["start"]["root"][2]]
    np.testing.assert_allclose(core.network_inputs[0][0][:8], expected, atol=0.003)


@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [
        (lambda c: c["inputs"].append({"name": "ball", "offset": 199, "size": 9}), "input 'ball'"),
        (lambda c: c["inputs"][1].update(size=2), "gives 'goal' 2 numbers"),
        (lambda c: c["goals"][0].update(kind="pose"), r"goals\[0\].kind is 'pose'"),
        (lambda c: c["body_state"].reverse(), "body_state is a layout"),
        (lambda c: c["targets"].pop(), "targets does not match"),
        (lambda c: c.update(format_version=5), "is 5, but this package reads up to 4"),
        (lambda c: c.pop("inertias"), "has no 'inertias'"),
        (lambda c: c["character"]["bodies"][1].update(parent="head"), "no such body"),
        (lambda c: c["character"]["bodies"][1].update(mass_kg="x"), "mass_kg must be a number"),
        (lambda c: c["character"]["bodies"].extend([{}] * 50), "65 bodies, but Unity's"),
    ],
)
def test_a_card_that_cannot_be_run_is_refused_by_name(core, card, spoil, complaint):
    spoil(card)
    with pytest.raises(RefusedError, match=complaint):
        scripted(core, card)


@pytest.mark.parametrize(
    "text", ["", '{"a": [1, 2', '{"a" 1}', "[1,]", "{} x", "[" * 10_000, "1e999"]
)
def test_damaged_json_is_refused(core, text):
    with pytest.raises(RefusedError, match=r"character\.json is not valid JSON, at line 1"):
        core.NewCharacter(text, HOME)


def test_json_text_keeps_escapes_and_takes_a_byte_order_mark(core):
    text = ' é "quoted" \\ \n\t/ 😀'
    assert core.ParseText("\ufeff" + json.dumps(text) + "\r\n") == text


def test_wrong_goals_and_wrong_networks_are_named(core, card):
    scripted(core, card)
    with pytest.raises(RefusedError, match=r"no Number goal named 'goal'.*speed \(Number\)"):
        core.SetNumber("goal", 1)
    with pytest.raises(RefusedError, match="'goal' was given NaN"):
        core.SetPosition("goal", [0, np.nan, 0])
    for targets, complaint in [(np.zeros(27), "different brains"), (np.full(28, np.nan), "NaN")]:
        core.network = lambda inputs, memory, targets=targets: [targets, memory]
        core.Enter(HOME, 0)
        with pytest.raises(RefusedError, match=complaint):
            core.Run(1, 1 / 60)


@pytest.mark.parametrize(("control_hz", "physics_hz"), [(30, 60), (60, 60), (50, 1000), (30, 120)])
def test_the_clock_never_skips_a_beat(core, control_hz, physics_hz):
    step_s = round(1 / physics_hz, 5)  # as typed into Unity's settings
    steps = core.DecisionSteps(control_hz, step_s, 100_000)
    assert steps == list(range(0, 100_000, physics_hz // control_hz))


def test_the_clock_keeps_the_mean_rate_at_unitys_default_step(core):
    seconds = np.array(core.DecisionSteps(30, 0.02, 5000)) * 0.02
    np.testing.assert_allclose(seconds, np.arange(3000) / 30, atol=0.0101)


def test_project_settings_that_differ_are_named(core, card):
    assert core.Problems(json.dumps(card), 0.01667, [0, -9.81, 0]) == []
    step, gravity = core.Problems(json.dumps(card), 0.02, [0, -20, 0])
    assert "50 Hz" in step and "60 Hz" in step and "(0, -20, 0)" in gravity
