"""Niantic's .spz: one gzip stream in versions 1 to 3, and a Zstandard stream a part in 4."""

import gzip
import io
import struct
import zlib
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np
import zstandard

from animation.errors import InputError
from env_bridge.splats.cloud import (
    CUT_OFF,
    Splats,
    check_count,
    colours_from_harmonics,
    from_smallest_three,
    last_component,
)

_MAGIC, _GZIP_MAGIC = b"NGSP", b"\x1f\x8b"
_HEADER = struct.Struct("<4sIIBBxB")
_MOST_DEGREE, _MOST_FRACTION_BITS = 4, 24
_MOST_EXTENSION_BYTES = 1 << 20
_COLOUR_SCALE = 0.15


class _Header(NamedTuple):
    magic: bytes
    version: int
    splats: int
    degree: int
    fraction_bits: int
    streams: int

    @property
    def part_bytes(self) -> list[int]:
        """Of the positions, opacities, colours, scales and rotations."""
        each = (6 if self.version == 1 else 9, 1, 3, 3, 3 if self.version < 3 else 4)
        return [self.splats * size for size in each]


def read_spz(path: Path) -> Splats:
    file_bytes = path.stat().st_size
    try:
        with path.open("rb") as file:
            is_gzip = file.peek(2)[:2] == _GZIP_MAGIC
            return _decode(*(_gzip_parts if is_gzip else _plain_parts)(file, file_bytes))
    except (EOFError, gzip.BadGzipFile, zlib.error, struct.error, zstandard.ZstdError):
        raise InputError(CUT_OFF) from None


def _header(start: bytes, file_bytes: int) -> _Header:
    header = _Header(*_HEADER.unpack(start))
    if header.magic != _MAGIC:
        raise InputError("it does not begin as an .spz file does. Check its kind.")
    if not 1 <= header.version <= 4:
        raise InputError(
            f"it is .spz version {header.version}, and only 1 to 4 are known. Convert it to .ply."
        )
    check_count(header.splats, file_bytes)
    if header.degree > _MOST_DEGREE or header.fraction_bits > _MOST_FRACTION_BITS:
        raise InputError(f"its header makes no sense, so {CUT_OFF}")
    return header


def _gzip_parts(file: BinaryIO, file_bytes: int) -> tuple[_Header, list[bytes]]:
    with gzip.GzipFile(fileobj=file) as stream:
        return _parts_in_a_row(stream, _header(stream.read(_HEADER.size), file_bytes))


def _parts_in_a_row(
    stream: BinaryIO | gzip.GzipFile, header: _Header
) -> tuple[_Header, list[bytes]]:
    parts = [stream.read(size) for size in header.part_bytes]
    # The harmonics are not kept, but only the end tells whether the file is whole.
    for _ in range(3 * ((header.degree + 1) ** 2 - 1)):
        if len(stream.read(header.splats)) < header.splats:
            raise EOFError
    if len(stream.read(_MOST_EXTENSION_BYTES + 1)) > _MOST_EXTENSION_BYTES:
        raise InputError(f"it unpacks to far more than its {header.splats:,} splats, so {CUT_OFF}")
    return header, parts


def _plain_parts(file: BinaryIO, file_bytes: int) -> tuple[_Header, list[bytes]]:
    header = _header(file.read(_HEADER.size), file_bytes)
    if header.version < 4:  # a browser or a server has unpacked it
        return _parts_in_a_row(file, header)
    file.seek(*struct.unpack("<I", file.read(4)))
    table = struct.unpack(f"<{2 * header.streams}Q", file.read(16 * header.streams))
    if list(table[1:10:2]) != header.part_bytes or file.tell() + sum(table[::2]) > file_bytes:
        raise EOFError
    parts = []
    for packed_bytes, size in zip(table[::2], header.part_bytes, strict=False):
        # As a stream, since a frame's own claim of its size is not to be trusted.
        stream = zstandard.ZstdDecompressor().stream_reader(io.BytesIO(file.read(packed_bytes)))
        parts.append(stream.read(size + 1))
    return header, parts


def _decode(header: _Header, parts: list[bytes]) -> Splats:
    if list(map(len, parts)) != header.part_bytes:
        raise EOFError
    position, alpha, colour, scale, rotation = (
        np.frombuffer(part, np.uint8).reshape(header.splats, -1) for part in parts
    )
    if header.version == 1:
        positions = position.view("<f2").astype(np.float32)
    else:
        low, middle, high = (position[:, byte::3] for byte in range(3))
        fixed = high.view(np.int8) * np.float32(65536) + middle * np.float32(256) + low
        positions = fixed / 2**header.fraction_bits
    if header.version < 3:
        xyz = rotation / np.float32(127.5) - 1
        xyzw = np.column_stack([xyz, last_component(xyz)])
    else:
        word = rotation.view("<u4")
        fields = word >> np.array([20, 10, 0], np.uint32)
        sizes = np.divide(fields & 511, 511, dtype=np.float32)
        xyzw = from_smallest_three(np.where(fields & 512, -sizes, sizes), word[:, 0] >> 30)
    return Splats.checked(
        positions=positions,
        rotations=np.roll(xyzw, 1, axis=1),
        scales=np.exp(scale / np.float32(16) - 10),
        colours=colours_from_harmonics((colour / np.float32(255) - 0.5) / _COLOUR_SCALE),
        opacities=alpha[:, 0] / np.float32(255),
    )
