"""The order of calls and every fault, over both transports."""

import socket
import struct
import subprocess
import sys
from pathlib import Path
from uuid import UUID

import numpy as np
import psutil
import pytest

from env_bridge.link import link as link_module
from env_bridge.link.link import Actions, EditorGone, EditorSilent, Link, PortBusy, WaitStopped
from tests.env_bridge.link.bare_editor import KEY, PATIENCE_S, BareEditor, agent, request, step

ROOT = Path(__file__).resolve().parents[3]
CHANNEL = UUID(int=7)
pytestmark = pytest.mark.parametrize("transport", ["grpc", "tcp"])


@pytest.fixture
def notices():
    return []


@pytest.fixture
def link(transport, notices):
    with Link(transport, 0, seed=11, num_areas=3, notify=notices.append) as link:
        yield link


@pytest.fixture
def dial(transport, link):
    editors = []

    def dial(host="127.0.0.1"):
        editors.append(BareEditor(transport, link.port, host))
        return editors[-1]

    yield dial
    for editor in editors:
        editor.close()


def playing(link, editor, **options):
    """Leaves `editor` reset, with no call open."""
    replies = editor.play(**options)
    assert link.wait_for_editor(PATIENCE_S)
    link.send({}, reset=True)
    replies.result()
    return editor


def assert_plays_again(link, dial):
    playing(link, dial()).call(step(agent(5, [1.0, 2.0, 3.0])))
    assert link.receive(PATIENCE_S).agents[KEY].observations[0].shape == (1, 3)


def test_the_order_of_calls(link, dial):
    editor = dial()
    replies = editor.play()
    assert link.wait_for_editor(PATIENCE_S)
    link.send({}, [(CHANNEL, b"hi")], reset=True)
    terms, first = (reply.unity_input for reply in replies.result())
    terms = terms.rl_initialization_input
    assert (terms.seed, terms.num_areas, terms.communication_version) == (11, 3, "1.5.0")
    assert first.rl_input.command == 1
    frame = CHANNEL.bytes_le + b"\x02\0\0\0hi"
    assert first.rl_input.side_channel == frame

    ended = agent(4, [5.0, 6.0], done=True, max_step_reached=True, reward=0.5)
    masked = agent(-9, action_mask=[False, True, False])
    reply = editor.call(step(ended, agent(4), masked, side_channel=frame))
    heard = link.receive(PATIENCE_S)
    records = heard.agents[KEY]
    assert heard.side_messages == [(CHANNEL, b"hi")]
    assert (link.specs[KEY].continuous_size, link.specs[KEY].discrete_branches) == (1, (3,))
    assert records.ids.tolist() == [4, 4, -9]
    assert records.rewards.tolist() == [0.5, 0.0, 0.0]
    assert records.done.tolist() == records.interrupted.tolist() == [True, False, False]
    assert records.observations[0].tolist() == [[5, 6], [1, 2], [1, 2]]
    assert np.argwhere(records.action_mask).tolist() == [[2, 1]]

    with pytest.raises(ValueError, match="2 agents await"):
        link.send({KEY: Actions(np.zeros((3, 1)))})
    link.send({KEY: Actions(np.array([[0.25], [-1.0]]), np.array([[2], [0]]))})
    actions = reply.result().unity_input.rl_input.agent_actions[KEY].value
    assert [(*a.continuous_actions, *a.discrete_actions) for a in actions] == [(0.25, 2), (-1, 0)]


def test_an_old_editor_gets_its_actions_where_it_looks_for_them(link, dial):
    reply = playing(link, dial(), version="1.0.0", hybrid=False).call(step(agent(1)))
    link.receive(PATIENCE_S)
    link.send({KEY: Actions(discrete=np.array([[2]]))})
    (action,) = reply.result().unity_input.rl_input.agent_actions[KEY].value
    assert action.vector_actions_deprecated == [2.0]


def test_it_listens_on_each_loopback_and_nowhere_else(link, dial):
    sockets = psutil.Process().net_connections("tcp")
    hosts = {s.laddr.ip for s in sockets if s.laddr.port == link.port and s.status == "LISTEN"}
    hosts = {host.removeprefix("::ffff:") for host in hosts}
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
        assert hosts == {"127.0.0.1", "::1"}
    except OSError:
        assert hosts == {"127.0.0.1"}
    for host in hosts:
        playing(link, dial(host))
        link.dismiss()


@pytest.mark.parametrize("other", ["grpc", "tcp"])
def test_a_port_is_never_shared_and_is_free_at_once(transport, other):
    with Link(transport, 0) as first:
        with pytest.raises(PortBusy, match=f"Port {first.port} is busy"):
            Link(other, first.port)
        editor = BareEditor(transport, first.port)
        replies = editor.play()
        assert first.wait_for_editor(PATIENCE_S)
    assert replies.result()[1].header.status == 400
    Link(other, first.port).close()
    editor.close()


def test_nobody_is_told_from_a_silent_editor_and_waits_can_be_stopped(
    link, dial, notices, monkeypatch
):
    assert not link.wait_for_editor(0)
    assert not link.wait_for_editor(None, lambda: True)
    editor = playing(link, dial())
    with pytest.raises(EditorSilent, match=r"connected, but no agent.*Decision Requester"):
        link.receive(0.01)
    assert not notices
    monkeypatch.setattr(link_module, "_SILENCE_S", 0.0)
    with pytest.raises(WaitStopped):
        link.receive(PATIENCE_S, lambda: bool(notices))
    assert "no agent asks for decisions" in notices[0]
    editor.call(step(agent(1)))
    assert link.receive(PATIENCE_S).agents


def test_stop_and_play_again(link, dial):
    editor = playing(link, dial())
    editor.call(step(agent(1)))
    link.receive(PATIENCE_S)
    reply = editor.call(request(400))
    with pytest.raises(EditorGone, match="Play was stopped") as gone:
        link.exchange({}, timeout_s=PATIENCE_S)
    assert gone.value.stopped
    assert reply.result().header.status == 400
    assert_plays_again(link, dial)


def test_play_again_without_a_stop(link, dial):
    playing(link, dial()).play()
    with pytest.raises(EditorGone, match="without a Stop"):
        link.receive(PATIENCE_S)
    assert link.wait_for_editor(PATIENCE_S)


@pytest.mark.parametrize("call_is_open", [False, True])
def test_a_killed_editor(transport, link, dial, call_is_open):
    words = ["--mlagents-port", str(link.port), transport, "hang"]
    command = [sys.executable, "-m", BareEditor.__module__, *words]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE) as process:
        try:
            assert link.wait_for_editor(PATIENCE_S)
            link.exchange({}, reset=True, timeout_s=PATIENCE_S)
            if not call_is_open:
                link.send({})
                assert process.stdout.readline()
        finally:
            process.kill()
    if call_is_open:
        link.send({})
    with pytest.raises(EditorGone, match="crashed or was killed") as gone:
        link.receive(PATIENCE_S)
    assert not gone.value.stopped
    assert_plays_again(link, dial)


def test_another_version_is_turned_away_with_both_named(link, dial, notices):
    replies = dial().play("2.0.0")
    assert not link.wait_for_editor(PATIENCE_S, lambda: bool(notices))
    assert replies.result()[0].header.status == 400
    assert "2.0.0" in notices[0]
    assert "1.5.0" in notices[0]
    assert_plays_again(link, dial)


def test_a_second_editor_is_turned_away_and_the_first_carries_on(link, dial, notices):
    first = playing(link, dial())
    replies = dial().play()
    with pytest.raises(WaitStopped):
        link.receive(PATIENCE_S, lambda: bool(notices))
    assert "second editor" in replies.result()[0].header.message
    first.call(step(agent(1)))
    assert link.receive(PATIENCE_S).agents


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        (step(agent(1)).SerializeToString()[:-3], "cut off"),
        (step(agent(1), side_channel=bytes(16) + b"\x09\0\0\0ab"), "side-channel data is cut off"),
        (step(agent(1), agent(2, [1.0])), "sent 1 values, not 2"),
        (step(agent(1), {"id": 2}), "same sensors"),
        (step(agent(1, action_mask=[True])), "covers 1 of its 3"),
        (step(agent(1), describe=False), "never described"),
    ],
    ids=range(6),
)
def test_a_faulty_message(link, dial, message, cause):
    reply = playing(link, dial()).call(message)
    with pytest.raises(EditorGone, match=cause):
        link.receive(PATIENCE_S)
    assert cause in reply.result().header.message
    assert_plays_again(link, dial)


def test_a_message_may_be_larger_than_grpc_allows_by_default(link, dial):
    playing(link, dial()).call(step(agent(1, [0.5] * 1_100_000)))
    assert link.receive(PATIENCE_S).agents[KEY].observations[0].sum() == 550_000


def test_an_oversized_message(link, dial):
    playing(link, dial()).call(bytes(64 * 2**20 + 1))
    with pytest.raises(EditorGone, match="oversized message: 67,108,865 bytes"):
        link.receive(PATIENCE_S)
    assert_plays_again(link, dial)


def test_a_message_that_ends_early_or_a_reply_too_large_to_take(transport, link, dial):
    editor = playing(link, dial())
    if transport == "tcp":
        editor.connection.sendall(struct.pack("<I", 100) + bytes(40))
        cause = "cut off after 40 of 100 bytes"
    else:
        reply = editor.call(step(agent(1)))
        link.receive(PATIENCE_S)
        link.send({}, [(CHANNEL, bytes(4 * 2**20))])
        assert reply.exception()
        cause = "oversized reply"
    editor.close()
    with pytest.raises(EditorGone, match=cause):
        link.receive(PATIENCE_S)
    assert_plays_again(link, dial)
