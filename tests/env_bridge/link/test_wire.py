"""NumPy's short cuts against protobuf's own reading and writing."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from env_bridge.link import wire
from env_bridge.link.messages import (
    AgentInfoProto,
    ListAgentActionProto,
    ObservationProto,
    ShallowMessage,
)
from env_bridge.link.records import Actions, AgentRecords, BehaviorSpec, ObservationSpec

ShallowList = type(ShallowMessage().unity_output.rl_output).ListAgentInfoProto
property_test = settings(deadline=None, max_examples=60)
# Sizes on both sides of where a length takes a second and a third byte.
SIZES = st.sampled_from([0, 1, 2, 30, 31, 32, 33, 4095, 4096])
TABLES = arrays(np.float32, st.tuples(st.integers(1, 4), SIZES), elements=st.floats(width=32))


def observation(row, name="eye", layout="whole"):
    about = ObservationProto(shape=[len(row)], name=name).SerializeToString()
    parts = [row[:1], row[1:]] if layout == "split" else [row]
    floats = b"".join(
        ObservationProto(float_data={"data": part.tolist()}).SerializeToString() for part in parts
    )
    if layout == "whole":
        return ObservationProto.FromString(about + floats).SerializeToString()
    return floats + about


def read(blobs, size):
    agents = [{"id": number, "observations": [blob]} for number, blob in enumerate(blobs)]
    infos = ShallowList(value=agents).value
    return wire.read_records(infos, BehaviorSpec((ObservationSpec((size,)),), 1)).observations[0]


@property_test
@given(TABLES)
def test_regular_records_are_lifted_exactly(table):
    blobs = [observation(row) for row in table]
    if table.size:
        np.testing.assert_array_equal(wire.lift_floats(blobs), table)
    np.testing.assert_array_equal(read(blobs, table.shape[1]), table)


@property_test
@given(TABLES, st.data())
def test_irregular_records_read_the_same(table, data):
    names, layouts = st.sampled_from(["eye", "ear", "", "nose"]), ["whole", "split", "reversed"]
    blobs = [
        observation(row, data.draw(names), data.draw(st.sampled_from(layouts))) for row in table
    ]
    np.testing.assert_array_equal(read(blobs, table.shape[1]), table)


@property_test
@given(TABLES, st.integers(0, 3), st.sampled_from([2, 127, 128, 70_000]), st.data())
def test_actions_are_packed_as_protobuf_packs_them(continuous, branches, largest, data):
    continuous = np.nan_to_num(continuous)
    shape = (len(continuous), branches)
    discrete = data.draw(arrays(np.int64, shape, elements=st.sampled_from([0, 1, largest])))
    expected = ListAgentActionProto()
    for floats, indices in zip(continuous.tolist(), discrete.tolist(), strict=True):
        expected.value.add(continuous_actions=floats, discrete_actions=indices)
    packed = wire.pack_actions(Actions(np.asfortranarray(continuous), discrete), len(continuous))
    assert packed == expected.SerializeToString()


@property_test
@given(TABLES.filter(np.size))
def test_written_records_are_what_protobuf_reads(table):
    count, size = table.shape
    odd = np.arange(count) % 2 == 1
    ids, rewards = np.arange(count) * 200, np.arange(count) / 2
    records = AgentRecords(ids, [table], rewards, odd, ~odd, np.zeros((count, 0)), rewards)
    listed = ShallowList()
    wire.write_records(records, BehaviorSpec((ObservationSpec((size,)),), 1), listed.value)
    infos = [AgentInfoProto.FromString(info.SerializeToString()) for info in listed.value]
    np.testing.assert_array_equal([i.observations[0].float_data.data[:] for i in infos], table)
    read_back = [(i.id, i.reward, i.done, i.max_step_reached) for i in infos]
    assert read_back == list(zip(ids, rewards, odd, ~odd, strict=True))
