"""Reads the little of proto3 that ml_agents.proto uses.

Code made by protoc is tied to a range of protobuf runtimes. A descriptor made here is not.
"""

import re
from collections.abc import Iterator
from itertools import takewhile

from google.protobuf.descriptor_pb2 import (
    DescriptorProto,
    FieldDescriptorProto,
    FileDescriptorProto,
)

_SCALARS = {
    "bool": FieldDescriptorProto.TYPE_BOOL,
    "bytes": FieldDescriptorProto.TYPE_BYTES,
    "float": FieldDescriptorProto.TYPE_FLOAT,
    "int32": FieldDescriptorProto.TYPE_INT32,
    "string": FieldDescriptorProto.TYPE_STRING,
}


def parse_proto(name: str, text: str) -> FileDescriptorProto:
    words = iter(re.findall(r"\w+|[{};]", re.sub(r"//.*", "", text)))
    file = FileDescriptorProto(name=name)
    for keyword in words:
        if keyword in ("syntax", "package"):
            setattr(file, keyword, *_up_to(";", words))
        elif keyword == "message":
            _read_fields(file.message_type.add(name=_block_name(words)), words)
        elif keyword == "enum":
            enum = file.enum_type.add(name=_block_name(words))
            while (label := next(words)) != "}":
                enum.value.add(name=label, number=int(*_up_to(";", words)))
        elif keyword == "service":
            service = file.service.add(name=_block_name(words))
            while next(words) != "}":
                method, request, _, reply = _up_to(";", words)
                service.method.add(name=method, input_type=request, output_type=reply)
        else:
            raise ValueError(f"{name}: cannot read '{keyword}'")
    return file


def _read_fields(message: DescriptorProto, words: Iterator[str]) -> None:
    while (first := next(words)) != "}":
        if first == "message":
            _read_fields(message.nested_type.add(name=_block_name(words)), words)
        elif first == "oneof":
            known = len(message.field)
            message.oneof_decl.add(name=_block_name(words))
            _read_fields(message, words)
            for field in message.field[known:]:
                field.oneof_index = len(message.oneof_decl) - 1
        elif first == "map":
            key, value, name, number = _up_to(";", words)
            camel_case = "".join(part[0].upper() + part[1:] for part in name.split("_"))
            entry = message.nested_type.add(name=f"{camel_case}Entry")
            entry.options.map_entry = True
            _add_field(entry, False, key, "key", "1")
            _add_field(entry, False, value, "value", "2")
            _add_field(message, True, entry.name, name, number)
        else:
            _add_field(message, first == "repeated", *[first, *_up_to(";", words)][-3:])


def _add_field(message: DescriptorProto, repeated: bool, kind: str, name: str, number: str) -> None:
    field = message.field.add(name=name, number=int(number))
    field.label = field.LABEL_REPEATED if repeated else field.LABEL_OPTIONAL
    if kind in _SCALARS:
        field.type = _SCALARS[kind]
    else:
        field.type_name = kind  # the pool finds out whether that is a message or an enum


def _block_name(words: Iterator[str]) -> str:
    (name,) = _up_to("{", words)
    return name


def _up_to(end: str, words: Iterator[str]) -> list[str]:
    return list(takewhile(lambda word: word != end, words))
