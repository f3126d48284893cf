"""A character as YAML that a person can read and edit."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from animation.characters.description import Body
from animation.files.atomic import write_atomically
from animation.ragdolls.rigging import Rig

_PLAIN = re.compile(r"[A-Za-z_][A-Za-z0-9_.\-/]*")
_NOT_TEXT = {"true", "false", "null", "yes", "no", "on", "off", "y", "n", "nan", "inf"}
_LEGEND = (
    "Metres; X is forward, Y left and Z up. Each body's joint is at its origin.",
    "A ball joint's ranges are about X, Y and Z, in degrees from this rest pose.",
    "docs/character.md explains every key.",
)


def write_description(path: Path, rig: Rig) -> None:
    """`load_character(path)` then gives exactly `rig.character`."""
    character = rig.character
    lines = [f"# {_printable(line)}" for line in (*rig.notes, *_LEGEND)]
    described = character.model_dump(exclude={"bodies"}, exclude_none=True)
    if character.model:
        described["model"] = _seen_from(path.resolve().parent, Path(character.model))
    lines += [f"{key}: {_flow(value)}" for key, value in described.items()]
    lines.append("bodies:")
    for index, body in enumerate(character.bodies):
        remark = f"  # {rig.roles[index].replace('_', ' ')}" if rig.roles else ""
        lines.append(f"  - name: {_flow(body.name)}{remark}")
        lines += [f"    {line}" for line in _body_lines(body)]
    write_atomically(path, "".join(f"{line}\n" for line in lines).encode())


def _body_lines(body: Body) -> Iterator[str]:
    placing = body.model_dump(exclude={"name", "shapes", "joint"}, exclude_defaults=True)
    yield from (f"{key}: {_flow(value)}" for key, value in placing.items())
    yield "shapes:" if body.shapes else "shapes: []"
    yield from (f"  - {_flow(shape.model_dump())}" for shape in body.shapes)
    if body.joint:
        yield "joint:"
        for key, value in body.joint.model_dump(exclude_none=True).items():
            yield f"  {key}: {_flow(value)}"


def _flow(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_flow(inner)}" for key, inner in value.items()) + "}"
    if isinstance(value, tuple):
        return "[" + ", ".join(map(_flow, value)) + "]"
    if isinstance(value, float):
        return np.format_float_positional(value, trim="-")
    if isinstance(value, str) and _PLAIN.fullmatch(value) and value.lower() not in _NOT_TEXT:
        return value
    return _printable(json.dumps(value, ensure_ascii=False))


def _printable(text: str) -> str:
    """With an escape for each character that would end the line, or that YAML forbids."""
    return "".join(c if c.isprintable() else f"\\U{ord(c):08x}" for c in text)


def _seen_from(folder: Path, file: Path) -> str:
    try:
        return Path(os.path.relpath(file, folder)).as_posix()
    except ValueError:  # on another drive
        return file.as_posix()
