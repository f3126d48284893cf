"""The heightmap and the ball, against the trainer's own world in the same states."""

import json

import numpy as np
import pytest
import torch

from tests.unity_project.csharp import EXPORTS, RefusedError
from tests.unity_project.worlds import TO_UNITY, Blocks, ScriptedWorld, unity_links, unity_rotation
from trainer.evaluation.brain_file import BrainFile
from trainer.tasks.stage import build_stage
from trainer.tasks.world import World

ORIGIN, FIRST = np.array([-800.0, 123.4, 300.0]), torch.tensor([0])


class Replay:
    """The trainer's world takes each step, and the core is shown the same bodies and memory."""

    def __init__(self, core, shipped, name):
        self.brain, self.core = BrainFile(EXPORTS / name / "brain.onnx"), core
        engine = build_stage(self.brain.skill, "mujoco", 1, 4, True)
        self.world = World(self.brain.skill, engine, 4, 0.0, True)
        core.world_kind = ScriptedWorld
        self.card, self.unity = shipped(name, ORIGIN), core.worlds[0]
        core.network = lambda *_: [each[0].numpy() for each in self._outputs]

    def start(self, anywhere):
        self.world.start(FIRST, anywhere, chosen_phase=torch.zeros(1))
        self.world.memory[:] = 0.0
        self.core.Enter(ORIGIN, 0)
        self._look()
        # Until its first step the core goes by the pose that it placed, so that one is spent limp.
        self.core.SetLimp(True)
        self._run()
        self.core.SetLimp(False)
        self.unity.calls.clear()

    def decide(self):
        self._look()
        self._outputs = self.brain(self.world.inputs, self.world.memory)
        return self._run()

    def step(self):
        self.world.step(*self._outputs)

    def _look(self):
        self.world.look()
        centres_m = [inertia["centre_m"] for inertia in self.card["inertias"]]
        self.bodies = self.world.inputs[0, : 13 * len(centres_m)].reshape(-1, 13)
        self.unity.links = unity_links(self.bodies.numpy(), centres_m, ORIGIN)

    def _run(self):
        rate = self.card["physics_hz"]
        return self.core.Run(rate // self.card["control_hz"], 1 / rate)


def unity_blocks(course):
    return Blocks(
        [
            {
                "Centre": TO_UNITY @ block.centre_m + ORIGIN,
                "Size": np.abs(TO_UNITY) @ block.size_m,
                "Rotation": unity_rotation(block.rotation).as_quat(),
            }
            for block in course.blocks
        ]
    )


@pytest.mark.parametrize("name", ["hero", "terrain_beam"])
def test_the_heightmap_is_the_trainers(core, shipped, name):
    replay, rays = Replay(core, shipped, name), []
    world, grid = replay.world, replay.world.perception.heightmap
    ground = unity_blocks(world.engine.terrain.courses[0])
    replay.unity.cast = lambda starts, m: rays.append(starts) or ground.cast(starts, m)
    replay.unity.ground_y += 0.7  # whatever the heights count from, the bodies' do too
    ours, theirs = [], []
    for _ in range(6):
        replay.start(anywhere=True)
        for _ in range(3):
            replay.decide()
            root = replay.bodies[:1].T
            points = grid.points_m(root[:3], grid.facing(root[3:7], world.memory[:, 1:3].T))
            starts = (rays[-1] - ORIGIN) @ TO_UNITY
            np.testing.assert_allclose(starts[:, :2], points[..., 0].T, atol=1e-4)
            np.testing.assert_allclose(starts[:, 2], float(root[2]) + grid.above_m, atol=1e-4)
            given, expected = np.array(core.network_inputs[-1][0]), world.inputs[0].numpy()
            ours.append(given[-grid.size :] - given[2])
            theirs.append(expected[-grid.size :] - expected[2])
            replay.step()
    # The trainer's table has a column for each centimetre, so a ray on an edge may differ.
    assert np.mean(np.abs(np.subtract(ours, theirs)) < 0.002) > 0.995
    assert np.ptp(theirs, axis=1).max() > 0.1
    assert name != "terrain_beam" or np.isclose(np.min(ours), -grid.below_m)


def test_the_ball_is_held_borne_and_thrown_as_in_training(core, shipped, monkeypatch):
    replay, told = Replay(core, shipped, "throw"), {}
    world, calls, hand = replay.world, replay.unity.calls, replay.world.perception.steering.hand
    for call in ("push", "place_prop"):
        real = getattr(world.engine, call)

        def spy(ids, *rest, call=call, real=real):
            told[call] = [np.float64(each) for each in rest] if len(ids) else None
            real(ids, *rest)

        monkeypatch.setattr(world.engine, call, spy)
    replay.start(anywhere=False)
    held, throws = [], 0
    while len(held) < 200 and held[-3:] != [False, True, True]:
        calls.clear()
        loose_m_s = TO_UNITY @ world.engine.read().props[0, 0, 7:10].numpy()
        replay.unity.ball_velocity = lambda velocity=loose_m_s: velocity
        throws += replay.decide().count(["threw"])
        replay.step()
        world.task.state["fresh"][:] = False  # as judging the step would
        held.append(core.Doing()[2])
        assert held[-1] == bool(told["place_prop"]) == ("place_ball" in calls)
        assert bool(told["push"]) == ("add_impulse" in calls)
        if held[-1]:
            [(ours,)], theirs = calls["place_ball"], told["place_prop"][1]
            [expected] = unity_links(theirs, [[0, 0, 0]], ORIGIN)
            ours["CentreVelocity"] = ours["Velocity"]
            ours["Rotation"] *= np.sign(np.dot(ours["Rotation"], expected["Rotation"])) * np.ones(4)
            for field, values in expected.items():
                np.testing.assert_allclose(ours[field], values, atol=1e-4)
        if told["push"]:
            [(link, impulse_ns, point)], (_, force_n, at) = calls["add_impulse"], told["push"]
            assert link == hand
            expected_ns = TO_UNITY @ force_n[0] / replay.card["control_hz"]
            np.testing.assert_allclose(impulse_ns, expected_ns, atol=1e-5)
            np.testing.assert_allclose(point, TO_UNITY @ at[0] + ORIGIN, atol=1e-4)
    assert throws == 1 and held[-3:] == [False, True, True]


def test_the_ball_comes_and_goes_with_the_ragdoll_and_drops_from_a_limp_hand(core, shipped):
    core.world_kind = ScriptedWorld
    card, unity = shipped("throw", ORIGIN), core.worlds[0]
    core.Enter(ORIGIN, 0)
    [(plan,)], names = unity.calls["build_ball"], [b["name"] for b in card["character"]["bodies"]]
    assert [names[link] for link in plan["PassesThrough"]] == card["ball"]["passes_through"]
    assert (plan["RadiusM"], plan["MassKg"]) == (card["ball"]["radius_m"], card["ball"]["mass_kg"])
    unity.links = core.Poses(1)
    assert core.Run(2, 1 / 60) == [] and core.Doing()[2]
    core.SetLimp(True)
    assert core.Run(2, 1 / 60) == [] and not core.Doing()[2]
    core.Enter(ORIGIN, 0)
    core.Leave()
    assert len(unity.calls["build_ball"]) == len(unity.calls["dispose_ball"]) == 2


@pytest.mark.parametrize("name", ["hero", "throw"])
def test_a_step_of_the_core_leaves_no_garbage(core, name):
    assert core.GarbageBytes((EXPORTS / name / "character.json").read_text("utf-8"), 100) == 0


@pytest.mark.parametrize(
    ("name", "spoil", "complaint"),
    [
        ("hero", lambda c: c["heightmap"]["left_m"].pop(), r"gives 'heightmap' \d+ numbers"),
        ("hero", lambda c: c["heightmap"].update(along_m=[]), "heightmap has no rays"),
        ("hero", lambda c: c.pop("heightmap"), "has no 'heightmap'"),
        ("hero", lambda c: c["memory"].pop(1), "memory has no 'facing'"),
        ("throw", lambda c: c["memory"].pop(), "memory has no 'holding'"),
        ("throw", lambda c: c["ball"].update(hand="paw"), "'paw', but no such body"),
        ("throw", lambda c: c["ball"].update(mass_kg=0), "a mass above 0"),
    ],
)
def test_a_spoilt_heightmap_or_ball_is_refused_by_name(core, name, spoil, complaint):
    card = json.loads((EXPORTS / name / "character.json").read_bytes())
    spoil(card)
    with pytest.raises(RefusedError, match=complaint):
        core.NewCharacter(json.dumps(card), ORIGIN)
