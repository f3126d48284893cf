"""The editor's side of docs/editor-protocol.md, under the trainer's real EditorEngine."""

import base64
import json
import struct

import numpy as np
import pytest
import torch
from scipy.spatial.transform import Rotation

from animation.characters.description import Character
from animation.handling.ball import FreeBall
from env_bridge.court import ball_prop
from env_bridge.editor import protocol
from env_bridge.editor.engine import EditorEngine
from env_bridge.embedded.engine import MujocoEngine
from env_bridge.engine import StartState
from env_bridge.ragdoll import describe_ragdoll
from tests.mutations import cases, damaged_bytes, damaged_json
from tests.unity_project.worlds import TO_UNITY
from unity_project.tools.record_self_test import PROBE

ODDITY = Character.model_validate(PROBE)
RAGDOLL = describe_ragdoll(ODDITY, 30, 120)


class Wire:
    """In the place of `Editor`: hands its bytes to the core, with no ML-Agents in between."""

    def __init__(self, core, gravity=(0, -9.81, 0)):
        self._core, self.told = core, []
        core.NewSession(gravity)

    def exchange(self, *payloads, actions=()):
        request = self._core.Exchange([base64.b64encode(p).decode() for p in payloads], actions)
        self.told += [protocol.from_editor(base64.b64decode(m)) for m in request["Messages"]]
        self.behavior = request["Behavior"]
        return np.array(request["Observations"], dtype=object).astype(np.float32)

    def problems(self):
        return [fields["message"] for kind, fields in self.told if kind == protocol.PROBLEM]

    def holds(self, generation):
        return generation == 7

    def set_up(self, ragdoll, count, observation_size, action_size, props):
        observed = self.exchange(setup(count, ragdoll=ragdoll, props=props))
        assert observed.shape == (count, observation_size)
        return 7

    def step(self, actions, messages):
        return self.exchange(*(payload for _, payload in messages), actions=actions)[:, 2:]


def setup(count, generation=7, real_time=False, ragdoll=RAGDOLL, props=()):
    return protocol.setup(generation, "Wälker", count, real_time, ragdoll, props)[1]


def test_places_varies_and_steps_as_the_embedded_engine_does(core):
    torch.manual_seed(0)
    wire, ids = Wire(core), torch.arange(3)
    engines = EditorEngine(wire, ODDITY, 3, 30, 120), MujocoEngine(ODDITY, 3, 30, 120)
    root = torch.randn(3, 13)
    root[:, 3:7] /= root[:, 3:7].norm(dim=1, keepdim=True)
    root[:, 2] = 3.0
    # The last lies on its back, and slides over the ground.
    root[2] = torch.tensor([1, 2, 0.199, 0, 1, 0, 0, 2, 1, 0, 0, 0, 0])
    start = StartState(root, 0.2 * torch.rand(3, 4), 0.3 * torch.randn(3, 4))
    for engine in engines:
        engine.place(ids, start)
        engine.vary(ids, torch.tensor([0.6, 1.2, 3.0]), torch.tensor([1.0, 1.0, 0.4]))
    for step in range(8):
        got, wanted = (engine.read() for engine in engines)
        got.bodies[..., 3:7] *= (got.bodies * wanted.bodies)[..., 3:7].sum(-1, keepdim=True).sign()
        np.testing.assert_allclose(got.bodies, wanted.bodies, atol=1e-4)
        assert got.on_ground.tolist() == wanted.on_ground.tolist()
        assert step > 0 or wanted.on_ground[:, 0].tolist() == [False, False, True]
        targets, force_n = 0.2 * torch.rand(3, 4), 20 * torch.randn(3, 3)
        for engine in engines:
            engine.step(targets, force_n)
            if step == 3:
                engine.place(
                    ids[1:2], StartState(root[:1], start.joint_pos[:1], start.joint_vel[:1])
                )
    assert wire.problems() == []


def test_says_hello_builds_at_rest_and_drops_the_actions_of_a_setup(core):
    wire = Wire(core)
    assert core.TakeTurns([0]) == [True]  # for the hello, though there is no character
    assert len(wire.exchange()) == 0 and core.TakeTurns([0]) == [False]
    [(kind, hello)] = wire.told
    assert (kind, hello["protocol"], hello["engine"]) == (protocol.HELLO, 1, "unity")
    assert hello["features"] == ["ball", "hoop", "football"]

    wire.exchange(setup(2, generation=1))
    marker = struct.pack("<iii3f", 5, 1, 3, 1.0, 2.0, 0.5)
    unknown = struct.pack("<i", 99)
    observed = wire.exchange(setup(5, generation=2), unknown, marker, actions=np.ones((2, 7)))
    assert wire.behavior == "Wälker" and wire.problems() == []
    assert [world.disposed for world in core.worlds] == [True] * 2 + [False] * 5
    root = [0, 0, RAGDOLL.standing_root_height_m, 1, *[0] * 9]
    np.testing.assert_allclose(observed[:, :15], [[2, i, *root] for i in range(5)], atol=1e-6)
    origins = np.array([world.origin for world in core.worlds[2:]])
    apart = np.linalg.norm(origins[:, None] - origins, axis=2)
    assert apart[np.triu_indices(5, 1)].min() == json.loads(setup(1)[4:])["spacing_m"]
    np.testing.assert_allclose(core.worlds[5].goal - origins[3], [-2.0, 0.5, 1.0])


@pytest.mark.parametrize(
    ("payload", "complaint"),
    [
        (b"\x03", "cut off"),
        (struct.pack("<iiif", 4, 1, 0, 1.0), "Vary message has 16 bytes, but its 1 rows take 20"),
        (struct.pack("<ii", 3, 2**31 - 1), "Place message has 8 bytes"),
        (struct.pack("<iii2f", 4, 1, 2, 1.0, 1.0), "names character 2, but there are 2"),
        (struct.pack("<iii13f", 7, 1, 0, *[1.0] * 13), "but its setup has no ball"),
        (setup(2**31 - 1), "count must be from 0 to 16384"),
        (setup(1)[:-9], "setup is not valid JSON"),
        (setup(1).replace(b'"protocol": 1', b'"protocol": 3'), "trainer speaks protocol 3"),
        (setup(1).replace(b'"sphere"', b'"\\"m\\u00e9sh\\n"'), "kind is '\"mésh\n', not sphere"),
    ],
    ids=range(9),
)
def test_a_bad_message_is_reported_to_the_trainer(core, payload, complaint):
    wire = Wire(core)
    wire.exchange(setup(2))
    wire.exchange(payload)
    [problem] = wire.problems()
    assert complaint in problem
    assert len(wire.exchange(setup(3))) == 3


def test_any_damaged_message_is_obeyed_or_reported_and_the_next_setup_works(core):
    wire, whole = Wire(core), setup(2, props=[ball_prop(FreeBall())])
    core.NewStillSession((0, -9.81, 0))
    place = protocol.for_characters(protocol.PLACE, np.arange(2), np.ones((2, 13 + 2 * 4)))[1]
    for die in cases(100):
        fields = damaged_json(json.loads(whole[4:]), die)
        wire.exchange(whole[:4] + json.dumps(fields).encode(), place)
        wire.exchange(whole, damaged_bytes(die.choice((whole, place)), die))
    assert len(set(wire.problems())) > 20
    assert len(wire.exchange(setup(3))) == 3


def test_wrong_gravity_is_reported(core):
    wire = Wire(core, gravity=(0, -25, 0))
    wire.exchange(setup(1))
    assert "Gravity is (0, -25, 0)" in wire.problems()[0]


def test_a_nan_reaches_the_trainer_and_the_next_place_builds_anew(core):
    wire = Wire(core)
    wire.exchange(setup(1))
    world = core.worlds[0]
    sound = world.read()
    world.read = lambda: [link | {"SpinRadS": [np.nan] * 3} for link in sound]
    assert np.isnan(wire.exchange()).any()
    place = struct.pack("<iii21f", 3, 1, 0, 0, 0, 2, 1, *[0] * 17)
    assert np.isfinite(wire.exchange(place)).all() and world.builds == 2


def test_real_time_keeps_the_control_rate_at_any_frame_rate(core):
    wire = Wire(core)
    for frames_hz in (13, 60, 144):
        wire.exchange(setup(1, real_time=True))
        frames_s = 1000 * frames_hz + np.arange(10 * frames_hz) / frames_hz
        assert sum(core.TakeTurns(np.repeat(frames_s, 5))) == pytest.approx(300, abs=4)
    wire.exchange(setup(1))
    assert all(core.TakeTurns([0, 0, 0]))


def test_joint_limits_hold_the_same_poses(core):
    ball, hinge = core.Plan(RAGDOLL.model_dump_json())["Links"][1:3]
    corners = []
    for end in np.array(ODDITY.bodies[1].joint.range_deg).T:
        turn = Rotation.from_rotvec(end, degrees=True).as_matrix()
        corners.append(Rotation.from_matrix(TO_UNITY @ turn @ TO_UNITY.T).as_rotvec(degrees=True))
    np.testing.assert_allclose([ball["LowerDeg"], ball["UpperDeg"]], np.sort(corners, axis=0))
    assert hinge["LowerDeg"] + hinge["UpperDeg"] == [-20, 100]
