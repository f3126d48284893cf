"""Whatever bytes come, a link gives a sound message or its own error, and then works again."""

import json
import struct
import tracemalloc
from concurrent.futures import Future
from queue import Empty

import numpy as np
import pytest
import torch

from animation.errors import InputError
from env_bridge.editor import presence, protocol
from env_bridge.editor.editor import Editor
from env_bridge.editor.engine import EditorEngine
from env_bridge.engine import EngineLostError
from env_bridge.link import messages
from env_bridge.link.client import Client, TrainerGone
from env_bridge.link.link import Actions, EditorGone, Link
from env_bridge.link.records import AgentRecords, BehaviorSpec, ObservationSpec
from env_bridge.link.side_channels import Stat, pack_frames, read_stats, stat_message
from env_bridge.link.transport import Call, Transport
from tests.env_bridge.link.bare_editor import KEY, agent, request, step
from tests.made_skills import stool
from tests.mutations import EFFORT, cases, damaged_bytes, damaged_json, damaged_message
from trainer.config.loading import load_config
from trainer.scenes import sources
from trainer.scenes.demos import read_demo
from trainer.training.run import train

MOST_BYTES = 20_000_000
GREETING = request(
    rl_initialization_output={
        "communication_version": "1.5.0",
        "capabilities": {"hybridActions": True},
    }
)
STATS = pack_frames([stat_message(Stat("Score", 1.5)), stat_message(Stat("Hits", 2.0, "sum"))])
STEP = step(
    agent(4, done=True, reward=0.5),
    agent(4),
    agent(9, action_mask=[False, True, False]),
    side_channel=STATS,
)


class Recital(Transport):
    """In place of a socket: each of `script` is a call, and then the editor is gone."""

    port = 0

    def __init__(self, script=()):
        self.calls, self.script = self, iter(script)

    def get(self, timeout):
        if (call := next(self.script, None)) is None:
            raise Empty
        return Call("editor", call if isinstance(call, bytes) else call.SerializeToString())

    def empty(self):
        return True

    def is_connected(self, peer):
        return False

    def close(self):
        self.script = iter(())


@pytest.fixture
def bounded_memory():
    tracemalloc.start()
    yield
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < MOST_BYTES


def hear(link, recital, *calls):
    """The last of `calls`, after Play."""
    link.dismiss()
    recital.script = iter([GREETING, request(), *calls])
    assert link.wait_for_editor(0)
    return [link.exchange({}, timeout_s=0) for _ in calls][-1]


def test_a_damaged_request_is_sound_or_ends_the_link_and_play_works_again(bounded_memory):
    link, outcomes = Link(recital := Recital(), 0, notify=lambda _: None), []
    for die in cases(500):
        calls = [STEP] * die.randrange(2) + [damaged_message(STEP, die)]
        try:
            heard = hear(link, recital, *calls)
        except EditorGone:
            outcomes.append("gone")
            continue
        outcomes.append("heard")
        read_stats(heard.side_messages)
        for key, records in heard.agents.items():
            spec, count = link.specs[key], len(records.ids)
            shapes = [(0,) if each.compressed else each.shape for each in spec.observations]
            assert [each.shape for each in records.observations] == [(count, *s) for s in shapes]
            assert records.action_mask.shape == (count, sum(spec.discrete_branches))
            asking = int((~records.done).sum())
            link.send({key: Actions(np.zeros((asking, spec.continuous_size)))})
    assert min(outcomes.count("gone"), outcomes.count("heard")) > len(outcomes) / 5
    assert hear(link, recital, STEP).agents[KEY].ids.tolist() == [4, 4, 9]


def test_a_damaged_greeting_is_welcomed_or_turned_away():
    link, welcomed = Link(recital := Recital(), 0, notify=lambda _: None), set()
    for die in cases(300):
        link.dismiss()
        recital.script = iter([damaged_message(GREETING, die), request()])
        welcomed.add(link.wait_for_editor(0))
    assert welcomed == {True, False}


def declaring(*agents, **actions):
    message = step(*agents or [agent(1)])
    (brain,) = message.unity_output.rl_initialization_output.brain_parameters
    brain.action_spec.CopyFrom(type(brain.action_spec)(**actions))
    return message


def sensing(**sensor):
    return step({"id": 1, "observations": [sensor]})


def with_an_endless_number():
    message = messages.ShallowMessage.FromString(step(agent(1), agent(2)).SerializeToString())
    message.unity_output.rl_output.agentInfos[KEY].value[0].observations[0] = b"\xff" * 10**6
    return message


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: declaring(discrete_branch_sizes=[2**31 - 1]), "from 0 to 65,536 actions"),
        (lambda: declaring(num_continuous_actions=-1), "from 0 to 65,536 actions"),
        (
            lambda: declaring(*map(agent, range(1100)), discrete_branch_sizes=[65_536]),
            "actions between them",
        ),
        (lambda: sensing(shape=[2**31 - 1] * 1000), "impossible shape"),
        (lambda: sensing(shape=[8], compression_type=1), "impossible shape"),
        (lambda: step(agent(1), agent(1)), "two decisions at once"),
        (with_an_endless_number, "has no end"),
    ],
)
def test_a_small_message_cannot_ask_for_much(bounded_memory, make, cause):
    link = Link(recital := Recital(), 0)
    with pytest.raises(EditorGone, match=cause):
        hear(
            link,
            recital,
            step(agent(1), key="Other?team=0"),
            *[step(agent(1))] * ("end" in cause),
            make(),
        )


def test_a_ragdoll_editors_damaged_reports_give_sound_states_or_a_lost_engine(monkeypatch):
    recital, character = Recital(), stool()
    monkeypatch.setattr(presence, "Link", lambda *_, notify: Link(recital, 0, notify=notify))
    hello = {"protocol": 1, "package_version": "0.1.0", "features": ["ball"], "message": "Hi"}
    body, bodies, outcomes = [0, 0, 1, 1, *[0] * 9], len(character.bodies), set()

    def report(fields=hello, kind=protocol.HELLO):
        agents = [agent(k, [1, k, *body * bodies, *[0] * bodies]) for k in range(2)]
        frames = pack_frames([(protocol.CHANNEL, struct.pack("<i", kind) + dump(fields))])
        message = step(*agents, key="Footwork?team=0", side_channel=frames)
        (brain,) = message.unity_output.rl_initialization_output.brain_parameters
        brain.action_spec.num_continuous_actions = 8 + 3
        return message

    def dump(fields):
        return fields if isinstance(fields, bytes) else json.dumps(fields).encode()

    def read(damaged):
        recital.script = iter([GREETING, request(), report(), damaged])
        editor = Editor("unreal", presence.EditorOptions(timeout_s=0))
        editor.say = lambda _: None
        return EditorEngine(editor, character, 2, 30, 60).read()

    for die in cases(60):
        garbled = report(damaged_json(hello, die), die.choice((protocol.HELLO, protocol.PROBLEM)))
        try:
            state = read(garbled if die.random() < 0.3 else damaged_message(report(), die))
        except EngineLostError:
            outcomes.add("lost")
        else:
            outcomes.add("read")
            assert state.bodies.isfinite().all()
    assert outcomes == {"lost", "read"}
    for garbled in (b"[" * 100_000, {"protocol": "\ud800"}):
        with pytest.raises(EngineLostError, match="footwork export --unreal"):
            read(report(garbled))
    body[3] = 0  # no rotation at all, which would turn into NaN in the learner
    state = read(report())
    assert state.blew_up.all()
    torch.testing.assert_close(state.bodies[..., 3:7].norm(dim=2), torch.ones(2, bodies))


def test_a_scenes_run_learns_on_through_damaged_requests(tmp_path, monkeypatch, capsys):
    def script():
        for die in cases(150):
            yield from (GREETING, request(), STEP, damaged_message(STEP, die), STEP, request(400))
        yield from (GREETING, request())
        yield from [STEP] * steps

    steps = 800 * EFFORT
    link = Link(Recital(script()), 0)
    monkeypatch.setattr(sources, "Link", lambda *_: link)
    # Each Stop would save and export, which is slow, and has tests of its own.
    monkeypatch.setattr(sources.Source, "receive", _reconnecting(sources.Source.receive))
    (file := tmp_path / "scene.yaml").write_text(
        f"behaviors: {{Ball: {{max_steps: {steps}, summary_freq: 400, time_horizon: 4,\n"
        "  hyperparameters: {buffer_size: 128, batch_size: 128, num_epoch: 1},\n"
        "  network_settings: {hidden_units: 4, normalize: true}}}\n"
    )
    summary = train(load_config(file, results_dir=tmp_path, seed=1))
    assert summary["ended_by"] == "max_steps" and summary["behaviors"]["Ball"]["dropped_records"]
    assert "cannot be read" in capsys.readouterr().out


def _reconnecting(receive):
    def patient(source, should_stop):
        while (heard := receive(source, should_stop)) is None:
            source.connect(should_stop)
            source.link.send({}, reset=True)
        return heard

    return patient


def test_a_trainers_damaged_reply_gives_sound_orders_or_an_error():
    reply = messages.UnityMessageProto(header={"status": 200})
    reply.unity_input.rl_input.side_channel = STATS
    reply.unity_input.rl_input.agent_actions[KEY].value.add(continuous_actions=[0.5, 0.25])
    one, no = np.ones(1), np.zeros(1, bool)
    records = AgentRecords(np.arange(1), [np.ones((1, 2))], one, no, no, np.zeros((1, 0)), one)
    outcomes = set()

    class Trainer:
        def __init__(self, answer):
            self.answer = answer

        def future(self, *_, **__):
            (future := Future()).set_result(self.answer)
            return future

    client = Client(0, KEY, BehaviorSpec((ObservationSpec((2,)),), 2), lambda: False)
    client._channel.close()  # nothing is ever dialled
    for die in cases(500):
        client._method = Trainer(damaged_message(reply, die))
        try:
            actions = client.exchange(records).actions
        except (InputError, TrainerGone) as error:
            outcomes.add(type(error))
        else:
            outcomes.add(actions is not None and actions.shape)
    assert outcomes == {InputError, TrainerGone, False, (1, 2)}


def test_a_damaged_demo_is_sound_or_refused(tmp_path, bounded_memory):
    def framed(content):
        size = len(content)
        return bytes([size & 0x7F | 0x80, size >> 7] if size > 0x7F else [size]) + content

    action = {"continuous_actions": [0.5], "discrete_actions": [2]}
    pair = messages.AgentInfoActionPairProto(agent_info=agent(1), action_info=action)
    (brain,) = STEP.unity_output.rl_initialization_output.brain_parameters
    parts = [messages.DemonstrationMetaProto(api_version=1, number_steps=3), brain, *[pair] * 3]
    file, outcomes = tmp_path / "made.demo", set()
    for die in cases(250):
        contents, chosen = [part.SerializeToString() for part in parts], die.randrange(len(parts))
        contents[chosen] = damaged_message(parts[chosen], die)
        whole = framed(contents[0]).ljust(33, b"\0") + b"".join(map(framed, contents[1:]))
        file.write_bytes(damaged_bytes(whole, die) if die.random() < 0.2 else whole)
        try:
            demo = read_demo(file)
        except InputError:
            outcomes.add("refused")
            continue
        outcomes.add("read")
        for values, sensor in zip(demo.observations, demo.spec.observations, strict=True):
            assert values.shape == (len(demo.actions), np.prod(sensor.shape)) or sensor.compressed
    assert outcomes == {"refused", "read"}
