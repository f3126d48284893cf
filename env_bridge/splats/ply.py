"""The .ply of 3D Gaussian Splatting, and PlayCanvas's compressed one."""

import io
from pathlib import Path
from typing import BinaryIO

import numpy as np
from scipy.special import expit

from animation.errors import InputError
from env_bridge.splats.cloud import (
    CUT_OFF,
    Splats,
    check_count,
    colours_from_harmonics,
    from_smallest_three,
)

_TYPES = {
    **{"char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4"},
    **{f"{sign}int{8 * n}": f"{sign or 'i'}{n}" for sign in ("", "u") for n in (1, 2, 4)},
    **{"float": "f4", "float32": "f4", "double": "f8", "float64": "f8"},
}
_BYTE_ORDERS = {"binary_little_endian": "<", "binary_big_endian": ">", "ascii": "="}
_PLAIN = (
    *("x", "y", "z", "rot_0", "rot_1", "rot_2", "rot_3", "scale_0", "scale_1", "scale_2"),
    *("f_dc_0", "f_dc_1", "f_dc_2", "opacity"),
)
_PACKED = ("packed_position", "packed_rotation", "packed_scale", "packed_color")
_CHUNK_SPLATS = 256
_MOST_HEADER_BYTES, _BYTES_AT_ONCE = 1 << 16, 1 << 22
# Each element's number of rows, and the type of each property. A list has None.
_Elements = dict[str, tuple[int, dict[str, str | None]]]


def read_ply(path: Path) -> Splats:
    with path.open("rb") as file:
        order, elements = _header(file)
        count, properties = elements.get("vertex", (0, {}))
        is_packed = _PACKED[0] in properties
        if lacking := [n for n in (_PACKED if is_packed else _PLAIN) if n not in properties]:
            raise InputError(
                f"it is a point cloud or a mesh, not a Gaussian splat: it lacks "
                f"{', '.join(lacking)}. Export the trained splat, not the points it began from."
            )
        file_bytes = path.stat().st_size
        check_count(count, file_bytes)
        if order == _BYTE_ORDERS["ascii"] and not is_packed:
            return _from_plain(_text_columns(file, elements))
        tables = _tables(elements, order, file.tell(), file_bytes)
        if not is_packed:
            return _from_plain(_columns(file, *tables["vertex"], _PLAIN, np.float32))
        if "chunk" not in tables or elements["chunk"][0] != -(-count // _CHUNK_SPLATS):
            raise InputError(f"its chunks do not match its {count:,} splats, so {CUT_OFF}")
        names = tuple(elements["chunk"][1])
        chunks = dict(
            zip(names, _columns(file, *tables["chunk"], names, np.float32).T, strict=True)
        )
        return _from_packed(chunks, _columns(file, *tables["vertex"], _PACKED, np.uint32))


def _header(file: BinaryIO) -> tuple[str, _Elements]:
    """Leaves `file` at the first row."""
    start, order = io.BytesIO(file.read(_MOST_HEADER_BYTES)), None
    if start.readline().strip() != b"ply":
        raise InputError(
            "it does not begin as a .ply file does. Check its kind, or export it again."
        )
    elements: _Elements = {}
    properties: dict[str, str | None] = {}
    for line in start:
        match line.decode("latin-1").split():
            case ["end_header"] if order:
                file.seek(start.tell())
                return order, elements
            case ["format", kind, version]:
                if kind not in _BYTE_ORDERS or version not in ("1.0", "1"):
                    raise InputError(
                        f"it is PLY '{kind}' version {version}, which is not known. Export it as "
                        "binary_little_endian 1.0."
                    )
                order = _BYTE_ORDERS[kind]
            case ["element", name, rows] if rows.isdecimal() and len(rows) < 100:
                elements[name] = int(rows), (properties := {})
            case ["property", "list", _, _, name]:
                properties[name] = None
            case ["property", kind, name] if kind in _TYPES and name not in properties:
                properties[name] = _TYPES[kind]
            case [] | ["comment" | "obj_info", *_]:
                pass
            case _:
                raise InputError(f"its header has the line {line.strip()[:60]!r}, so {CUT_OFF}")
    raise InputError(f"its header has no end, so {CUT_OFF}")


def _tables(
    elements: _Elements, order: str, offset: int, file_bytes: int
) -> dict[str, tuple[int, int, np.dtype]]:
    """Each element's first byte, number of rows and type of row, up to any that has a list."""
    tables = {}
    for name, (rows, properties) in elements.items():
        if None in properties.values():
            break
        row = np.dtype([(key, f"{order}{kind}") for key, kind in properties.items()])
        if row.itemsize:
            tables[name] = offset, rows, row
        offset += rows * row.itemsize
    if "vertex" not in tables:
        raise InputError("it has lists in or before its vertices. Export the splat alone.")
    if offset > file_bytes:
        raise InputError(f"it has {file_bytes:,} of its {offset:,} bytes, so {CUT_OFF}")
    return tables


def _columns(
    file: BinaryIO, offset: int, rows: int, row: np.dtype, names: tuple[str, ...], kind: type
) -> np.ndarray:
    """[rows, names]. Read bit by bit, since three quarters of a file are harmonics."""
    table: np.ndarray = np.empty((rows, len(names)), kind)
    file.seek(offset)
    for first in range(0, rows, step := _BYTES_AT_ONCE // row.itemsize):
        part = np.frombuffer(file.read(min(step, rows - first) * row.itemsize), row)
        for column, name in enumerate(names):
            table[first : first + step, column] = part[name]
    return table


def _text_columns(file: BinaryIO, elements: _Elements) -> np.ndarray:
    if next(iter(elements)) != "vertex":
        raise InputError("it has other things before its vertices. Export the splat alone.")
    rows, properties = elements["vertex"]
    table = np.empty((0, 0), np.float32)
    if (first := file.readline()).strip():
        file.seek(-len(first), io.SEEK_CUR)
        try:
            table = np.loadtxt(file, np.float32, max_rows=rows, ndmin=2)
        except ValueError:
            raise InputError(CUT_OFF) from None
    if table.shape != (rows, len(properties)):
        raise InputError(CUT_OFF)
    return table[:, [list(properties).index(name) for name in _PLAIN]]


def _from_plain(table: np.ndarray) -> Splats:
    """An infinite logit is fine: it is how converters write an opacity of 0 or 1."""
    positions, rotations, log_scales, harmonics, logits = np.split(table, [3, 7, 10, 13], axis=1)
    return Splats.checked(
        positions=positions,
        rotations=rotations,
        scales=np.exp(log_scales),
        colours=colours_from_harmonics(harmonics),
        opacities=expit(logits[:, 0]),
    )


def _from_packed(chunks: dict[str, np.ndarray], packed: np.ndarray) -> Splats:
    def between(share: np.ndarray, names: list[str]) -> np.ndarray:
        if any(f"{end}_{name}" not in chunks for end in ("min", "max") for name in names):
            raise InputError(f"its chunks lack the range of {', '.join(names)}, so {CUT_OFF}")
        chunk = np.arange(len(share)) // _CHUNK_SPLATS
        low, high = (np.stack([chunks[f"{e}_{n}"] for n in names], 1) for e in ("min", "max"))
        return low[chunk] + share * (high - low)[chunk]

    position, rotation, scale, colour = packed.T
    rgba = _shares(colour, (8, 8, 8, 8))
    return Splats.checked(
        positions=between(_shares(position, (11, 10, 11)), list("xyz")),
        rotations=from_smallest_three(2 * _shares(rotation, (10, 10, 10)) - 1, rotation >> 30),
        scales=np.exp(between(_shares(scale, (11, 10, 11)), [f"scale_{a}" for a in "xyz"])),
        colours=between(rgba[:, :3], list("rgb")) if "min_r" in chunks else rgba[:, :3],
        opacities=rgba[:, 3],
    )


def _shares(words: np.ndarray, bits: tuple[int, ...]) -> np.ndarray:
    """[N, fields], from 0 to 1. The first field of `words` [N] has the highest bits."""
    shifts = np.array([sum(bits[index + 1 :]) for index in range(len(bits))], np.uint32)
    masks = np.array([2**width - 1 for width in bits], np.uint32)
    return np.divide(words[:, None] >> shifts & masks, masks, dtype=np.float32)
