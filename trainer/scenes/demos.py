"""Reads the `.demo` files that ML-Agents' Demonstration Recorder writes."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from google.protobuf.message import DecodeError

from animation.errors import InputError
from env_bridge.link import messages, wire
from env_bridge.link.records import BehaviorSpec

_BRAIN_OFFSET = 33
_NEWEST_VERSION = 1


@dataclass(frozen=True)
class Demo:
    """n decisions, each with the action that answered it."""

    path: Path
    spec: BehaviorSpec
    observations: list[np.ndarray]  # for each sensor [n, values]; a camera's PNG is left out
    forbidden: np.ndarray  # [n, sum of branches]
    actions: np.ndarray  # [n, continuous + branches], at the scene's scale


def read_demos(place: Path) -> list[Demo]:
    """A file, or every one in a folder."""
    files = [place] if place.is_file() else []
    if place.is_dir():
        files = sorted(file for file in place.iterdir() if file.suffix.lower() == ".demo")
    if not files:
        raise InputError(
            f"demo_path: there is no .demo file at {place.absolute()}. Name a recording, or a "
            "folder of them, from the folder that the command runs in."
        )
    return [read_demo(file) for file in files]


def read_demo(path: Path) -> Demo:
    try:
        return _decode(path, path.read_bytes())
    except (DecodeError, ValueError, IndexError):
        raise InputError(
            f"{path} is cut off or damaged, or is not a .demo file. Record it again."
        ) from None


def _decode(path: Path, data: bytes) -> Demo:
    meta, _ = _delimited(data, 0, messages.DemonstrationMetaProto)
    if meta.api_version > _NEWEST_VERSION:
        raise InputError(f"{path} has the format {meta.api_version}; Footwork reads 0 and 1.")
    brain, position = _delimited(data, _BRAIN_OFFSET, messages.BrainParametersProto)
    records: list[Any] = []
    # A recording that was never closed has no count, and may end within a record.
    while len(records) < meta.number_steps or (not meta.number_steps and position < len(data)):
        try:
            record, position = _delimited(data, position, messages.AgentInfoActionPairProto)
        except IndexError:
            if meta.number_steps:
                raise
            break
        records.append(record)
    infos = [record.agent_info for record in records]
    actions = [_action_of(record.action_info) for record in records]
    # The recorder stores an action with the record after the one that it answered. Old files,
    # known by their end, store it with that record itself.
    lag = 0 if position == len(data) and not actions[-1] else 1
    steps = [step for step, info in enumerate(infos[:-1]) if not info.done and actions[step + lag]]
    if not steps:
        raise InputError(f"{path} holds no decision. Record for longer.")
    spec = wire.read_spec(brain, infos[0].observations)
    wire.check_room([(len(steps), spec)])
    no_mask = [False] * sum(spec.discrete_branches)
    masks = [infos[step].action_mask[:] or no_mask for step in steps] if no_mask else []
    observations = [
        np.array([infos[step].observations[sensor].float_data.data[:] for step in steps], "f4")
        for sensor in range(len(spec.observations))
    ]
    for values, sensor in zip(observations, spec.observations, strict=True):
        if not sensor.compressed and values.shape[1] != math.prod(sensor.shape):
            raise ValueError("a sensor's values do not fill its shape")
    chosen = np.array([actions[step + lag] for step in steps], np.float32)
    chosen = chosen.reshape(len(steps), spec.continuous_size + len(spec.discrete_branches))
    choices = chosen[:, spec.continuous_size :]
    if ((choices < 0) | (choices >= spec.discrete_branches)).any():
        raise ValueError("a choice is outside its branch")
    forbidden = np.array(masks, bool).reshape(len(steps), len(no_mask))
    return Demo(path, spec, observations, forbidden, chosen)


def _action_of(action: Any) -> list[float]:
    current = [*action.continuous_actions, *action.discrete_actions]
    return current or list(action.vector_actions_deprecated)


def _delimited(data: bytes, position: int, kind: Any) -> tuple[Any, int]:
    length, start = wire.read_varint(data, position)
    if start + length > len(data):
        raise IndexError("the message runs past the end")
    return kind.FromString(data[start : start + length]), start + length
