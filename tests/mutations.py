"""Seeded damage to bytes, to JSON and to protobuf messages, for fuzzing whatever reads them."""

import copy
import math
import os
import random

from google.protobuf.descriptor import FieldDescriptor

# For a longer hunt: FOOTWORK_FUZZ=50 makes fifty times the cases, and the first are the same.
EFFORT = int(os.environ.get("FOOTWORK_FUZZ", "1"))
WHOLES = (0, 1, 2, 3, -1, -2, 127, 128, 200, 65_535, 2**31 - 1, -(2**31))
FLOATS = (0.0, -1.0, 0.5, 1e-40, 1e14, -1e14, 3e38, math.inf, math.nan)
TEXTS = ("", "?", "../x", "C:x", "1.", "é\0\x1b", "x" * 3000)
JSON_VALUES = (None, True, 0, -1, 0.5, 10**12, 1e-30, "", "../x", "\ud800", [], [[]], [0], {})


def cases(count):
    """A die for each case. A failure is repeated by the case's number alone."""
    return map(random.Random, range(count * EFFORT))


def damaged_bytes(content, die):
    data = bytearray(content)
    for _ in range(die.choice((1, 1, 2, 6))):
        at, span = die.randrange(len(data) + 1), die.choice((1, 1, 4, 20))
        match die.randrange(6):
            case 0:
                del data[at:]
            case 1:
                del data[at : at + span]
            case 2:
                data[at:at] = data[at : at + span]
            case 3:
                data[at : at + span] = die.choice((b"\xff", b"\0", b"\x80")) * span
            case _:
                data[at : at + 1] = die.randbytes(1)
    return bytes(data)


def damaged_json(data, die):
    """A copy with one value, at any depth, replaced or left out."""
    if not (isinstance(data, dict | list) and data) or die.random() < 0.1:
        return die.choice(JSON_VALUES)
    other = copy.copy(data)
    key = die.choice(list(data) if isinstance(data, dict) else range(len(data)))
    if die.random() < 0.1:
        del other[key]
    else:
        other[key] = damaged_json(data[key], die)
    return other


def damaged_message(message, die):
    """The bytes of a copy. Most still parse, so they reach the code behind the parser."""
    if die.random() < 0.25:
        return damaged_bytes(message.SerializeToString(), die)
    other = copy.deepcopy(message)
    for _ in range(die.choice((1, 1, 2, 4))):
        part = die.choice(list(_parts(other)))
        _damage_field(part, die.choice(part.DESCRIPTOR.fields), die)
    return other.SerializeToString()


def _parts(message):
    yield message
    for field, value in message.ListFields():
        if field.message_type:
            children = [value] if hasattr(value, "DESCRIPTOR") else value
            if field.message_type.GetOptions().map_entry:
                children = [value[key] for key in sorted(value)]
            for child in children:
                yield from _parts(child)


def _damage_field(message, field, die):
    value = getattr(message, field.name)
    is_list = hasattr(value, "extend")
    if field.message_type:
        if is_list and value and die.random() < 0.6:
            value.add().CopyFrom(die.choice(value[:]))
        else:
            message.ClearField(field.name)
        return
    new = {
        FieldDescriptor.TYPE_FLOAT: die.choice(FLOATS),
        FieldDescriptor.TYPE_BOOL: die.random() < 0.7,
        FieldDescriptor.TYPE_STRING: die.choice(TEXTS),
        FieldDescriptor.TYPE_BYTES: damaged_bytes(value if isinstance(value, bytes) else b"", die),
    }.get(field.type, die.choice(WHOLES))
    if not is_list:
        setattr(message, field.name, new)
    elif value and die.random() < 0.7:
        value[die.randrange(len(value))] = new
    else:
        value.append(new)
