"""Agents' records out of protobuf's bytes, and actions into them.

The agents of a behaviour nearly always differ in their numbers alone, so NumPy can treat their
bytes as the rows of a table. Whatever is less regular goes through protobuf, value by value.
"""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from env_bridge.link.messages import ListAgentActionProto, ObservationProto
from env_bridge.link.records import Actions, AgentRecords, BehaviorSpec, ObservationSpec

_CONTINUOUS_SPACE = _GOAL_SIGNAL = 1
_VARINT, _DELIMITED = 0, 2
_FLOAT_DATA, _CONTINUOUS_ACTIONS, _DISCRETE_ACTIONS, _ONLY_FIELD = 4, 6, 7, 1
_LONGEST_VARINT_BITS = 64
# A few bytes can declare any size. These are far above any real scene's.
_MOST_ACTIONS, _MOST_AXES, _MOST_MASK_CELLS = 2**16, 8, 2**26
_IMAGE_AXES = 3


def read_spec(brain: Any, observations: Sequence[Any]) -> BehaviorSpec:
    """From a BrainParametersProto and one agent's ObservationProtos. May raise ValueError."""
    continuous = brain.action_spec.num_continuous_actions
    branches = tuple(brain.action_spec.discrete_branch_sizes)
    if not (continuous or branches):
        sizes = tuple(brain.vector_action_size_deprecated)
        is_continuous = brain.vector_action_space_type_deprecated == _CONTINUOUS_SPACE
        continuous, branches = (sum(sizes), ()) if is_continuous else (0, sizes)
    sensors = tuple(
        ObservationSpec(
            shape=tuple(observation.shape),
            name=observation.name,
            compressed=bool(observation.compression_type),
            is_goal=observation.observation_type == _GOAL_SIGNAL,
            dimension_properties=tuple(observation.dimension_properties),
        )
        for observation in observations
    )
    if min((continuous, *branches)) < 0 or continuous + sum(branches) > _MOST_ACTIONS:
        raise ValueError(f"it must have from 0 to {_MOST_ACTIONS:,} actions")
    for sensor in sensors:
        axes = len(sensor.shape)
        is_flat_image = sensor.compressed and axes != _IMAGE_AXES
        if is_flat_image or not 0 < axes <= _MOST_AXES or min(sensor.shape) < 0:
            raise ValueError(f"its sensor '{sensor.name}' has an impossible shape")
    return BehaviorSpec(sensors, continuous, branches)


def check_room(crowds: Iterable[tuple[int, BehaviorSpec]]) -> None:
    """Raises ValueError if so many records of each kind need too much room for their actions."""
    cells = sum(n * (spec.continuous_size + sum(spec.discrete_branches)) for n, spec in crowds)
    if cells > _MOST_MASK_CELLS:
        raise ValueError(f"its agents have over {_MOST_MASK_CELLS:,} actions between them")


def read_records(infos: Sequence[Any], spec: BehaviorSpec) -> AgentRecords:
    """From a ShallowMessage's AgentInfoProtos. A ValueError says how they depart from `spec`."""
    infos = list(infos)
    by_agent = [info.observations[:] for info in infos]
    if any(len(sensors) != len(spec.observations) for sensors in by_agent):
        raise ValueError("its agents do not all have the same sensors")
    mask = np.zeros((len(infos), sum(spec.discrete_branches)), bool)
    for row, info in enumerate(infos if mask.size else ()):
        if forbidden := info.action_mask[:]:
            if len(forbidden) != mask.shape[1]:
                raise ValueError(f"a mask covers {len(forbidden)} of its {mask.shape[1]} actions")
            mask[row] = forbidden
    ids = np.array([info.id for info in infos], np.int32)
    done = np.array([info.done for info in infos], bool)
    if len(set(asking := ids[~done].tolist())) < len(asking):
        raise ValueError("one of its agents asks for two decisions at once")
    return AgentRecords(
        ids=ids,
        observations=[
            _read_sensor(blobs, sensor)
            for blobs, sensor in zip(zip(*by_agent, strict=True), spec.observations, strict=True)
        ],
        rewards=np.array([info.reward for info in infos], np.float32),
        done=done,
        interrupted=np.array([info.max_step_reached for info in infos], bool),
        action_mask=mask,
        group_rewards=np.array([info.group_reward for info in infos], np.float32),
    )


def _read_sensor(blobs: Sequence[bytes], sensor: ObservationSpec) -> np.ndarray:
    if sensor.compressed:
        return np.zeros((len(blobs), 0), np.float32)
    size = math.prod(sensor.shape)
    values = lift_floats(blobs)
    if values is None or values.shape[1] != size:
        rows = [ObservationProto.FromString(blob).float_data.data[:] for blob in blobs]
        if others := {len(row) for row in rows} - {size}:
            raise ValueError(f"its sensor '{sensor.name}' sent {min(others)} values, not {size}")
        values = np.array(rows, np.float32)
    return values.reshape(len(blobs), *sensor.shape)


def lift_floats(blobs: Sequence[bytes]) -> np.ndarray | None:
    """[N, size] from N ObservationProtos that differ only in their floats; otherwise None."""
    first = blobs[0]
    float_data = _only_span(first, 0, len(first), _FLOAT_DATA)
    floats = float_data and _only_span(first, *float_data, _ONLY_FIELD)
    if not floats or (floats[1] - floats[0]) % 4 or len(set(map(len, blobs))) > 1:
        return None
    start, end = floats
    table = np.frombuffer(b"".join(blobs), np.uint8).reshape(len(blobs), -1)
    if (table[:, :start] != table[0, :start]).any() or (table[:, end:] != table[0, end:]).any():
        return None
    return table[:, start:end].copy().view("<f4")


def _only_span(data: bytes, start: int, end: int, number: int) -> tuple[int, int] | None:
    """Where the content of field `number` lies, if the message holds it in one piece."""
    spans = []
    try:
        while start < end:
            tag, start = read_varint(data, start)
            value, start = read_varint(data, start)
            if tag & 7 == _DELIMITED:
                spans += [(start, start + value)] if tag >> 3 == number else []
                start += value
            elif tag & 7 != _VARINT:
                return None
    except IndexError:
        return None
    return spans[0] if len(spans) == 1 and start == end else None


def read_varint(data: bytes, position: int) -> tuple[int, int]:
    value = shift = 0
    while data[position] & 0x80:
        value |= (data[position] & 0x7F) << shift
        position, shift = position + 1, shift + 7
        if shift > _LONGEST_VARINT_BITS:
            raise ValueError("a number in it has no end")
    return value | data[position] << shift, position + 1


def write_records(records: AgentRecords, spec: BehaviorSpec, infos: Any) -> None:
    """Adds them to a ShallowMessage's `infos`, without masks or groups."""
    sensors = []
    for values, sensor in zip(records.observations, spec.observations, strict=True):
        about = ObservationProto(shape=sensor.shape, name=sensor.name).SerializeToString()
        floats = np.ascontiguousarray(values, "<f4").reshape(-1, math.prod(sensor.shape))
        table = _delimited(_FLOAT_DATA, _delimited(_ONLY_FIELD, floats.view(np.uint8)))
        sensors.append([about + row.tobytes() for row in table])
    columns = (records.ids, records.rewards, records.done, records.interrupted)
    for agent, reward, done, interrupted, *blobs in zip(
        *(column.tolist() for column in columns), *sensors, strict=True
    ):
        infos.add(
            id=agent, reward=reward, done=done, max_step_reached=interrupted, observations=blobs
        )


def pack_actions(actions: Actions, count: int, for_old_editor: bool = False) -> bytes:
    """A ListAgentActionProto of `count` rows. An old editor knows only the deprecated field."""
    continuous = _as_table(actions.continuous, count, "<f4")
    discrete = _as_table(actions.discrete, count, "<i4")
    if for_old_editor or (discrete >> 7).any():  # an index from 128 takes a second byte
        listed = ListAgentActionProto()
        for floats, indices in zip(continuous.tolist(), discrete.tolist(), strict=True):
            listed.value.add(
                vector_actions_deprecated=floats + indices if for_old_editor else (),
                continuous_actions=floats,
                discrete_actions=indices,
            )
        return listed.SerializeToString()
    floats = _delimited(_CONTINUOUS_ACTIONS, continuous.view(np.uint8))
    indices = _delimited(_DISCRETE_ACTIONS, discrete.astype(np.uint8))
    fields = [field for field, values in ((floats, continuous), (indices, discrete)) if values.size]
    return _delimited(_ONLY_FIELD, np.hstack([floats[:, :0], *fields])).tobytes()


def _as_table(values: np.ndarray | None, count: int, dtype: str) -> np.ndarray:
    if values is None or not values.size:
        return np.zeros((count, 0), dtype)
    if values.ndim != 2 or len(values) != count:
        raise ValueError(f"{count} agents await actions, but these have the shape {values.shape}")
    return np.ascontiguousarray(values, dtype)


def _delimited(number: int, rows: np.ndarray) -> np.ndarray:
    """Each row of bytes behind the tag and the length that make it field `number`."""
    head, length = [number << 3 | _DELIMITED], rows.shape[1]
    while length > 0x7F:
        head.append(length & 0x7F | 0x80)
        length >>= 7
    head.append(length)
    table = np.empty((len(rows), len(head) + rows.shape[1]), np.uint8)
    table[:, : len(head)], table[:, len(head) :] = head, rows
    return table
