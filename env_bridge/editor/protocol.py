"""The payloads of Footwork's side channel. docs/editor-protocol.md is their contract."""

import json
import struct
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from animation.files.plain_json import from_json
from env_bridge.editor.court import describe_court
from env_bridge.engine import Prop
from env_bridge.link.link import UNITY_EDITOR_PORT, UNREAL_EDITOR_PORT
from env_bridge.link.records import SideMessage
from env_bridge.ragdoll import Ragdoll

VERSION = 1
CHANNEL = uuid.UUID("6f0a7c52-3b1e-4d8a-9c47-f007b0a4e1d5")
HELLO, SETUP, PLACE, VARY, MARKERS, PROBLEM, PLACE_BALL, PLACE_HOOP = range(1, 9)
HEADER_FLOATS = 2  # of an observation: the generation, and the character's index
BALL_FLOATS = 16  # that end it, with a ball: its state, and the three forces on it
_SPACING_M = 4.0
_MOST_JSON_BYTES = 2**20
_INT32 = struct.Struct("<i")


@dataclass(frozen=True)
class EditorKind:
    title: str
    transport: Literal["grpc", "tcp"]
    port: int
    add_on: str  # what the editor calls Footwork's part of a project


EDITORS = {
    "unity": EditorKind("Unity", "grpc", UNITY_EDITOR_PORT, "package"),
    "unreal": EditorKind("Unreal", "tcp", UNREAL_EDITOR_PORT, "plugin"),
}


def setup(
    generation: int,
    behavior: str,
    count: int,
    real_time: bool,
    ragdoll: Ragdoll,
    props: Sequence[Prop] = (),
) -> SideMessage:
    fields = {
        "protocol": VERSION,
        "generation": generation,
        "behavior": behavior,
        "count": count,
        "spacing_m": _SPACING_M,
        "real_time": real_time,
        "ragdoll": ragdoll.model_dump(mode="json"),
        **describe_court(props),
    }
    return CHANNEL, _INT32.pack(SETUP) + json.dumps(fields).encode()


def for_characters(kind: int, ids: NDArray[Any], values: NDArray[Any]) -> SideMessage:
    """A message that places, varies or marks: each of `ids` [n], then its `values` [n, k]."""
    rows = np.empty((len(ids), 1 + values.shape[1]), dtype="<f4")
    rows[:, 1:] = values
    rows.view("<i4")[:, 0] = ids
    return CHANNEL, _INT32.pack(kind) + _INT32.pack(len(ids)) + rows.tobytes()


def from_editor(payload: bytes) -> tuple[int, dict[str, Any]]:
    """The kind, and the fields of a hello or a problem. Raises ValueError if it is garbled."""
    if len(payload) < _INT32.size:
        raise ValueError("it has no kind")
    (kind,) = _INT32.unpack_from(payload)
    if kind not in (HELLO, PROBLEM):
        return kind, {}
    if len(payload) > _MOST_JSON_BYTES:
        raise ValueError(f"its JSON has over {_MOST_JSON_BYTES:,} bytes")
    fields = from_json(payload[_INT32.size :].decode())
    if not isinstance(fields, dict):
        raise ValueError("its JSON is not an object")
    if kind == HELLO and not isinstance(fields.get("features", []), list):
        raise ValueError("its features are not a list")
    return kind, fields
