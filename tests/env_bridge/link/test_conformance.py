"""The link's schema and bytes, held to the real mlagents_envs."""

import json
import subprocess
from pathlib import Path

import pytest
from google.protobuf.descriptor_pb2 import FileDescriptorProto
from google.protobuf.descriptor_pool import DescriptorPool

from env_bridge.link import messages, wire
from env_bridge.link import side_channels as channels
from env_bridge.link.side_channels import Stat

STATS = [Stat("a", 1.5), Stat("b/c", -2, "latest"), Stat("d", 3, "sum"), Stat("e", 4, "histogram")]


@pytest.fixture(scope="module")
def real(stock_python):
    frames = channels.pack_frames(map(channels.stat_message, STATS)).hex()
    command = [stock_python, "-I", Path(__file__).with_name("real_peer.py"), frames]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def outline(message):
    fields = {
        (
            field.number,
            field.name,
            field.type,
            field.is_repeated if hasattr(field, "is_repeated") else field.label,
            getattr(field.message_type or field.enum_type, "full_name", None),
            getattr(field.containing_oneof, "name", None),
        )
        for field in message.fields
    }
    return fields, {inner.name: outline(inner) for inner in message.nested_types}


def test_the_proto_file_says_what_the_real_descriptors_say(real):
    merged = FileDescriptorProto.FromString(bytes.fromhex(real["descriptors"]))
    merged.ClearField("dependency")
    theirs = DescriptorPool().AddSerializedFile(merged.SerializeToString())
    ours = messages.UnityMessageProto.DESCRIPTOR.file
    assert {name: outline(kind) for name, kind in ours.message_types_by_name.items()} == {
        name: outline(kind) for name, kind in theirs.message_types_by_name.items()
    }
    for name, enum in theirs.enum_types_by_name.items():
        own = ours.enum_types_by_name[name]
        assert [(v.name, v.number) for v in own.values] == [(v.name, v.number) for v in enum.values]
    for file in (ours, theirs):
        (service,) = file.services_by_name.values()
        assert (service.full_name, *service.methods_by_name) == (messages.SERVICE, messages.METHOD)


def test_settings_and_parameters_are_the_real_bytes(real):
    ours = [
        *channels.engine_configuration(84, 48, 5, 20.0, -1, 60),
        channels.constant_parameter("mass", 1.5),
        channels.uniform_parameter("size", 1.0, 2.0, 7),
        channels.gaussian_parameter("wind", 3.0, 0.5, 8),
        channels.multi_range_parameter("gap", [(1.0, 2.0), (4.0, 8.0)], 9),
    ]
    assert channels.pack_frames(ours).hex() == real["settings"]
    assert channels.read_frames(bytes.fromhex(real["settings"])) == ours


def test_stats_are_read_as_the_real_package_reads_them(real):
    methods = ["AVERAGE", "MOST_RECENT", "SUM", "HISTOGRAM"]
    assert real["stats"] == [[*stat[:2], way] for stat, way in zip(STATS, methods, strict=True)]
    sent = [*map(channels.stat_message, STATS), (channels.STATS, b"\x01"), (channels.STATS, b"")]
    assert channels.read_stats([*sent, channels.constant_parameter("a", 0)]) == STATS


def test_records_are_read_as_the_real_package_reads_them(real):
    output = messages.ShallowMessage.FromString(bytes.fromhex(real["request"])).unity_output
    infos = output.rl_output.agentInfos["A"].value
    sensors = [messages.ObservationProto.FromString(blob) for blob in infos[0].observations]
    spec = wire.read_spec(output.rl_initialization_output.brain_parameters[0], sensors)
    records = wire.read_records(infos, spec)
    assert [values.tolist() for values in records.observations] == real["observations"]
    for name in ("ids", "rewards", "group_rewards"):
        assert getattr(records, name).tolist() == real[name]
    assert records.interrupted[records.done].tolist() == real["interrupted"]
    assert records.action_mask[~records.done].tolist() == real["action_mask"]
