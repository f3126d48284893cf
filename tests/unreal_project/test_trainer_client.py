"""The core as an editor in another process, against the trainer's own side of the link."""

import json
import socket
import struct
from contextlib import contextmanager, suppress

import numpy as np
import pytest
import torch

from animation.characters.kinematics import Kinematics
from animation.handling.ball import FreeBall
from env_bridge.editor import protocol
from env_bridge.editor.editor import Editor
from env_bridge.editor.presence import EditorOptions
from env_bridge.engine import EngineLostError, StartState
from env_bridge.engines import make_engine
from env_bridge.link import messages
from env_bridge.link.link import Actions, Link
from env_bridge.link.side_channels import pack_frames
from env_bridge.ragdoll import describe_ragdoll
from tests.mutations import cases, damaged_json, damaged_message
from tests.unreal_project.building import printed_by, refusal_of
from tests.unreal_project.probe import PROBE

COUNT = 3
ORIGIN_CM = [4e6, -7e6, 20000]


@contextmanager
def trainer():
    with Editor("unreal", EditorOptions(port=0, timeout_s=60)) as editor:
        editor.say = lambda text: None
        yield editor


def random_start(height_m):
    dice = torch.Generator().manual_seed(0)
    root = torch.randn(COUNT, 13, generator=dice)
    root[:, 2] = height_m
    root[:, 3:7] /= root[:, 3:7].norm(dim=1, keepdim=True)
    joint_pos = 0.5 * torch.rand(COUNT, 4, generator=dice)
    return StartState(root, joint_pos, torch.randn(COUNT, 4, generator=dice))


def assert_alike(first, second, tolerance):
    # A quaternion and its negative are one rotation.
    same_sign = (first[..., 3:7] * second[..., 3:7]).sum(dim=-1, keepdim=True).sign()
    second = torch.cat([second[..., :3], second[..., 3:7] * same_sign, second[..., 7:]], dim=-1)
    torch.testing.assert_close(first, second, atol=tolerance, rtol=0)


def test_an_odd_creature_moves_as_in_the_embedded_engine(host):
    ids, targets = torch.arange(COUNT), torch.tensor([[0.5, -0.4, 0.3, 1.2]] * COUNT)
    force_n = torch.tensor([[30.0, -50.0, 20.0]] * COUNT)
    with trainer() as editor:
        process = host.start("editor", port=editor.port, origin=ORIGIN_CM, most_bytes=7)
        engines = [make_engine(source, PROBE, COUNT, 30, 60) for source in (editor, "mujoco")]
        engines[0].show_goals(torch.tensor([[1.0, 2.0, 0.5]] * COUNT))
        for engine in engines:
            engine.place(ids, random_start(height_m=5.0))
            engine.vary(ids, torch.tensor([0.5, 1.0, 2.0]), torch.ones(COUNT))
        for _ in range(10):
            assert_alike(*(engine.read().bodies for engine in engines), tolerance=1e-4)
            for engine in engines:
                engine.step(targets, force_n)
    marker = printed_by(process)["marker"][0]
    assert marker == [0, [ORIGIN_CM[0] + 100, ORIGIN_CM[1] - 200, ORIGIN_CM[2] + 50]]


def test_friction_and_ground_contacts_are_those_of_the_embedded_engine(host):
    kinematics = Kinematics(PROBE)
    sliding = torch.zeros(COUNT, 13)
    sliding[:, [2, 3, 7]] = torch.tensor([kinematics.standing_root_height_m, 1.0, 3.0])
    ids, zeros = torch.arange(COUNT), torch.zeros(COUNT, 4)
    with trainer() as editor:
        process = host.start("editor", port=editor.port, origin=ORIGIN_CM)
        states = []
        for source in (editor, "mujoco"):
            engine = make_engine(source, PROBE, COUNT, 30, 60)
            engine.place(ids, StartState(sliding, zeros, zeros))
            engine.vary(ids, torch.ones(COUNT), torch.tensor([0.1, 0.2, 0.4]))
            for _ in range(120):
                engine.step(zeros, zeros[:, :3])
            states.append(engine.read())
    printed_by(process)
    slid_m = [state.bodies[:, 0, 0] for state in states]
    assert slid_m[0][0] > 2 * slid_m[0][2]
    torch.testing.assert_close(*slid_m, atol=0.1, rtol=0)
    assert states[0].on_ground.any() and not states[0].on_ground.all()
    assert torch.equal(states[0].on_ground, states[1].on_ground)


def test_stop_is_told_and_play_again_carries_on(host):
    with trainer() as editor:
        for count in (2, 5):
            process = host.start("editor", port=editor.port, steps=12)
            make_engine(editor, PROBE, 1, 30, 60).read()  # replaced by the next setup
            engine = make_engine(editor, PROBE, count, 30, 60)
            assert engine.read().bodies.shape == (count, 4, 13)
            with pytest.raises(EngineLostError, match="Play was stopped"):
                for _ in range(12):
                    engine.step(torch.zeros(count, 4), torch.zeros(count, 3))
            printed_by(process)


def setup_message(**changes):
    channel, payload = protocol.setup(1, "Probe", 1, False, describe_ragdoll(PROBE, 30, 60))
    return channel, payload[:4] + json.dumps(json.loads(payload[4:]) | changes).encode()


VARY_STRANGER = protocol.for_characters(protocol.VARY, np.array([1]), np.ones((1, 2)))
SHORT_PLACE = protocol.for_characters(protocol.PLACE, np.array([0]), np.ones((1, 20)))
PLACE_BALL = protocol.for_characters(protocol.PLACE_BALL, np.array([0]), np.ones((1, 13)))
PLACE_HOOP = protocol.for_characters(protocol.PLACE_HOOP, np.array([0]), np.ones((1, 7)))
BALL = FreeBall().model_dump()


@pytest.mark.parametrize(
    ("sent", "named"),
    [
        ([setup_message(protocol=2)], "speaks protocol 2 and this plugin 1"),
        ([setup_message(count=-1)], "'count'"),
        ([setup_message(ragdoll={})], "'bodies'"),
        ([setup_message(), VARY_STRANGER], "a character that is not there"),
        ([setup_message(), SHORT_PLACE], "kind 3 is cut off"),
        ([setup_message(free_ball={**BALL, "restitution": 1.5})], "'restitution' must be from 0"),
        ([setup_message(free_ball=BALL, hoop={})], "'board_size_m'"),
        ([setup_message(hoop={})], "needs a 'free_ball'"),
        ([setup_message(), PLACE_BALL], "no 'free_ball'"),
        ([setup_message(free_ball=BALL), PLACE_HOOP], "no 'hoop'"),
    ],
)
def test_an_order_that_cannot_be_obeyed_is_named_on_both_sides(host, sent, named):
    with Link("tcp", 0) as link:
        process = host.start("editor", port=link.port)
        assert link.wait_for_editor(60)
        request = link.exchange({}, sent, reset=True, timeout_s=60)
    told = dict(protocol.from_editor(payload) for _, payload in request.side_messages)
    assert told[protocol.HELLO]["engine"] == "unreal"
    assert named in told[protocol.PROBLEM]["message"]
    assert named in refusal_of(process)


@pytest.mark.parametrize(
    ("action", "named"), [([0.0] * 6, "wrong size"), ([np.nan] * 7, "not a number")]
)
def test_unknown_messages_are_skipped_and_bad_actions_are_not(host, action, named):
    with Link("tcp", 0) as link:
        process = host.start("editor", port=link.port)
        assert link.wait_for_editor(60)
        unknown = (protocol.CHANNEL, struct.pack("<i", 99) + b"later")
        request = link.exchange({}, [unknown, setup_message()], reset=True, timeout_s=60)
        assert list(request.agents) == ["Probe?team=0"]
        link.exchange({"Probe?team=0": Actions(np.float32([action]))}, timeout_s=60)
    assert named in refusal_of(process)


def framed(message):
    return struct.pack("<I", len(message)) + message


@pytest.mark.parametrize(
    ("reply", "named"),
    [
        (b"", "the trainer has gone"),
        (b"\x10\x00", "cut off in its length"),
        (framed(b"x" * 100)[:40], "cut off after 36 of 100 bytes"),
        (struct.pack("<I", 64 * 2**20 + 1), "over the limit of 64 MiB"),
        (framed(b"\x0a\x7f\x08"), "damaged"),
        (framed(b"\x0a" + b"\xff" * 12), "damaged"),
        (framed(messages.farewell("one editor is enough")), "one editor is enough"),
        (framed(messages.welcome(0, 1).replace(b"1.5.0", b"2.0.0")), "version '2.0.0'"),
    ],
)
def test_a_bad_reply_ends_the_link_with_its_cause(host, reply, named):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(60)
        process = host.start("editor", port=server.getsockname()[1])
        with server.accept()[0] as connection:
            connection.sendall(reply)
            connection.shutdown(socket.SHUT_WR)
            assert named in refusal_of(process)


def test_any_damaged_reply_is_obeyed_or_ends_the_link_with_a_cause(host):
    def reply(*side_messages):
        message = messages.UnityMessageProto(header={"status": messages.CARRY_ON})
        message.unity_input.rl_input.side_channel = pack_frames(side_messages)
        return message

    (channel, setup), causes = setup_message(free_ball=BALL), set()
    step = reply(protocol.for_characters(protocol.VARY, np.array([0]), np.ones((1, 2))))
    step.unity_input.rl_input.agent_actions["Probe?team=0"].value.add(continuous_actions=[0] * 7)
    for die in cases(24):
        if die.random() < 0.5:
            fields = damaged_json(json.loads(setup[4:]), die)
            first, second = (
                (channel, setup[:4] + json.dumps(fields).encode()),
                step.SerializeToString(),
            )
        else:
            first, second = (channel, setup), damaged_message(step, die)
        replies = messages.welcome(0, 1), reply(first).SerializeToString(), second
        with socket.create_server(("127.0.0.1", 0)) as server:
            server.settimeout(60)
            process = host.start("editor", port=server.getsockname()[1])
            with server.accept()[0] as connection:
                with suppress(OSError):  # it may have left already
                    connection.sendall(b"".join(map(framed, (*replies, messages.farewell()))))
                    connection.shutdown(socket.SHUT_WR)
                causes.add(errors := process.communicate(timeout=60)[1])
        assert process.returncode == (2 if errors else 0), errors
    assert "" in causes and len(causes) > 5
