"""ML-Agents' side channels: their framing, and the payloads of those that every scene has."""

import struct
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple
from uuid import UUID

from env_bridge.link.records import SideMessage

ENGINE_CONFIGURATION = UUID("e951342c-4f7e-11ea-b238-784f4387d1f7")
ENVIRONMENT_PARAMETERS = UUID("534c891e-810f-11ea-a9d0-822485860400")
STATS = UUID("a1d8f7b7-cec8-50f9-b78b-d3e165a78520")

Aggregation = Literal["average", "latest", "sum", "histogram"]
_AGGREGATIONS: tuple[Aggregation, ...] = ("average", "latest", "sum", "histogram")
_FRAME_HEAD = struct.Struct("<16si")
_MOST_FRAMES = 2**18


class Stat(NamedTuple):
    key: str
    value: float
    aggregation: Aggregation = "average"


def pack_frames(messages: Iterable[SideMessage]) -> bytes:
    return b"".join(
        _FRAME_HEAD.pack(channel.bytes_le, len(payload)) + payload for channel, payload in messages
    )


def read_frames(data: bytes) -> list[SideMessage]:
    messages, position = [], 0
    while position < len(data):
        start = position + _FRAME_HEAD.size
        channel, length = _FRAME_HEAD.unpack_from(data, position) if start <= len(data) else (0, -1)
        position = start + length
        if length < 0 or position > len(data):
            raise ValueError("its side-channel data is cut off")
        messages.append((UUID(bytes_le=channel), data[start:position]))
        if len(messages) > _MOST_FRAMES:
            raise ValueError(f"it sent over {_MOST_FRAMES:,} side-channel messages at once")
    return messages


def engine_configuration(
    width: int | None = None,
    height: int | None = None,
    quality_level: int | None = None,
    time_scale: float | None = None,
    target_frame_rate: int | None = None,
    capture_frame_rate: int | None = None,
) -> list[SideMessage]:
    """What is None is left as the editor has it."""
    settings = (
        ("ii", width, height),
        ("i", quality_level),
        ("f", time_scale),
        ("i", target_frame_rate),
        ("i", capture_frame_rate),
    )
    return [
        (ENGINE_CONFIGURATION, struct.pack(f"<i{layout}", kind, *values))
        for kind, (layout, *values) in enumerate(settings)
        if None not in values
    ]


def constant_parameter(key: str, value: float) -> SideMessage:
    return ENVIRONMENT_PARAMETERS, _text(key) + struct.pack("<if", 0, value)


def uniform_parameter(key: str, least: float, most: float, seed: int) -> SideMessage:
    return _sampler(key, seed, 0, struct.pack("<ff", least, most))


def gaussian_parameter(key: str, mean: float, deviation: float, seed: int) -> SideMessage:
    return _sampler(key, seed, 1, struct.pack("<ff", mean, deviation))


def multi_range_parameter(key: str, intervals: Iterable[Sequence[float]], seed: int) -> SideMessage:
    ends = [end for interval in intervals for end in interval]
    return _sampler(key, seed, 2, struct.pack(f"<i{len(ends)}f", len(ends), *ends))


def stat_message(stat: Stat) -> SideMessage:
    mode = _AGGREGATIONS.index(stat.aggregation)
    return STATS, _text(stat.key) + struct.pack("<fi", stat.value, mode)


def read_stats(messages: Iterable[SideMessage]) -> list[Stat]:
    """Skips other channels' messages, and malformed ones: a curve is not worth a run."""
    stats = []
    for channel, payload in messages:
        if channel == STATS and len(payload) == 12 + int.from_bytes(payload[:4], "little"):
            value, mode = struct.unpack("<fI", payload[-8:])
            if mode < len(_AGGREGATIONS):
                key = payload[4:-8].decode(errors="replace")
                stats.append(Stat(key, value, _AGGREGATIONS[mode]))
    return stats


def _sampler(key: str, seed: int, kind: int, parameters: bytes) -> SideMessage:
    return ENVIRONMENT_PARAMETERS, _text(key) + struct.pack("<iii", 1, seed, kind) + parameters


def _text(text: str) -> bytes:
    encoded = text.encode("ascii", errors="replace")
    return struct.pack("<i", len(encoded)) + encoded
