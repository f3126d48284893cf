"""A glTF file's JSON, and the arrays of numbers that it points to."""

import base64
import functools
import json
import os
import struct
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import unquote, unquote_to_bytes

import numpy as np
from numpy.typing import NDArray
from pydantic import ValidationError

from animation.errors import InputError
from animation.files.text import read_bytes, read_text
from animation.readers.gltf.schema import Gltf, SparsePart
from animation.readers.limits import MAX_FILE_BYTES, check_limit
from animation.readers.opening import read_side_file, side_file
from animation.readers.scene.graph import check_finite, damaged

Item = TypeVar("Item")

_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_GLB_HEADER = struct.Struct("<4sII")
_CHUNK_HEADER = struct.Struct("<I4s")


class Document:
    def __init__(self, path: Path) -> None:
        self.path = path
        content = read_bytes(path)
        if content.startswith(b"glTF"):
            text, self._binary_chunk = _split_glb(path, memoryview(content))
        else:
            text, self._binary_chunk = _plain_text(path), None
        self.gltf = _parse(path, text)
        self._sources: dict[str | Path, memoryview] = {}
        self._arrays: dict[int, NDArray] = {}
        self._bytes_held = 0

    def item(self, items: Sequence[Item], index: int, kind: str) -> Item:
        if index >= len(items):
            raise damaged(self.path, f"it refers to {kind} {index}, but has only {len(items)}")
        return items[index]

    def array(
        self, index: int, widths: Sequence[int], what: str, may_be_lost: bool = False
    ) -> NDArray:
        """An accessor's numbers: [count, one of `widths`]. Plain ones are not copied.

        They are finite, unless they `may_be_lost`.
        """
        accessor = self.item(self.gltf.accessors, index, "accessor")
        if (width := _WIDTHS.get(accessor.type, 0)) not in widths:
            raise damaged(self.path, f"{what} cannot be of the type {accessor.type}")
        if index not in self._arrays:
            with np.errstate(invalid="ignore"):
                self._arrays[index] = values = self._decode(index, width, what)
                if not may_be_lost:
                    check_finite(self.path, values, what)
        return self._arrays[index]

    def _decode(self, index: int, width: int, what: str) -> NDArray:
        accessor = self.gltf.accessors[index]
        dtype = np.dtype(_COMPONENTS[accessor.component_type])
        shape = (accessor.count, width)
        values = None
        if accessor.buffer_view is not None:
            values = self._rows(accessor.buffer_view, accessor.byte_offset, shape, dtype, what)
        # Accessors may overlap or have no data, so the file's size does not bound their sum.
        self._bytes_held += accessor.count * width * 4
        check_limit(self.path, self._bytes_held, MAX_FILE_BYTES, "bytes of numbers")
        if values is None:
            values = np.zeros(shape, dtype)
        if sparse := accessor.sparse:

            def part(stored: SparsePart, columns: int, kind: np.dtype) -> NDArray:
                size = (sparse.count, columns)
                return self._rows(stored.buffer_view, stored.byte_offset, size, kind, what)

            rows = part(sparse.indices, 1, np.dtype(_COMPONENTS[sparse.indices.component_type]))
            if (rows >= accessor.count).any():
                raise damaged(self.path, f"a sparse value lies beyond the end of {what}")
            values = values.copy()
            values[rows[:, 0]] = part(sparse.values, width, dtype)
        if accessor.normalized and dtype.kind != "f":
            return np.maximum(values / np.float32(np.iinfo(dtype).max), -1.0)
        return values

    def _rows(
        self, view: int, offset: int, shape: tuple[int, int], dtype: np.dtype, what: str
    ) -> NDArray:
        content = self.view(view)
        row_bytes = shape[1] * dtype.itemsize
        stride = self.gltf.buffer_views[view].byte_stride or row_bytes
        if not shape[0]:
            return np.zeros(shape, dtype)
        if stride < row_bytes or offset + stride * (shape[0] - 1) + row_bytes > len(content):
            raise damaged(
                self.path, f"{what} claims {shape[0]:,} values, more than its buffer view holds"
            )
        return np.ndarray(shape, dtype, content, offset, (stride, dtype.itemsize))

    def view(self, index: int) -> memoryview:
        view = self.item(self.gltf.buffer_views, index, "buffer view")
        buffer = self.item(self.gltf.buffers, view.buffer, "buffer")
        if buffer.uri is not None:
            content = self.linked(buffer.uri)
        elif view.buffer == 0 and self._binary_chunk is not None:
            content = self._binary_chunk
        elif any("meshopt" in name for name in view.extensions or ()):
            raise compressed(self.path, "meshopt")
        else:
            raise damaged(self.path, f"buffer {view.buffer} is missing: it has no data and no uri")
        if (end := view.byte_offset + view.byte_length) > len(content):
            is_file = buffer.uri and not buffer.uri.startswith("data:")
            name = f"'{buffer.uri}'" if is_file else view.buffer
            raise damaged(
                self.path, f"buffer {name} is cut off: it has {len(content):,} bytes of {end:,}"
            )
        return content[view.byte_offset : end]

    def linked(self, uri: str) -> memoryview:
        """The content of a data URI, or of a file in the document's folder."""
        source = uri if uri[:5].lower() == "data:" else self._locate(uri)
        if source not in self._sources:
            content = self._embedded(uri) if isinstance(source, str) else read_side_file(source)
            if content is None:
                raise InputError(
                    f"{self.path} needs the file '{unquote(uri)[:200]}', which is missing or "
                    "cannot be read. Put it in the same folder, or export as one .glb file."
                )
            self._sources[source] = memoryview(content)
            total = sum(len(each) for each in self._sources.values())
            check_limit(self.path, total, MAX_FILE_BYTES, "bytes in its buffers and pictures")
        return self._sources[source]

    def _locate(self, uri: str) -> Path:
        if (target := side_file(self.path, unquote(uri))) is None:
            raise InputError(
                f"{self.path} points to '{uri[:200]}', which is outside its folder and is not "
                "read. Put that file beside it and correct the uri, or export as one .glb file."
            )
        # Some exporters do not encode a per cent sign that is part of the name.
        as_written = side_file(self.path, uri)
        exists = os.path.isfile
        return as_written if as_written and exists(as_written) and not exists(target) else target

    def _embedded(self, uri: str) -> bytes:
        header, _, payload = uri.partition(",")
        try:
            content = unquote_to_bytes(payload)
            return base64.b64decode(content + b"==") if header.endswith(";base64") else content
        except ValueError:
            raise damaged(self.path, "the data embedded in it is not valid base64") from None


def compressed(path: Path, method: str) -> InputError:
    return InputError(
        f"{path} is compressed with {method}, which Footwork does not unpack. "
        "Export it again without compression."
    )


def _plain_text(path: Path) -> str:
    try:
        text = read_text(path)
    except InputError:
        text = ""
    if not text.lstrip().startswith("{"):
        raise InputError(f"{path} is not a glTF file, or is damaged. Export it again as glTF 2.0.")
    return text


def _split_glb(path: Path, content: memoryview) -> tuple[str, memoryview | None]:
    """The JSON, and the binary chunk if there is one."""
    if len(content) < _GLB_HEADER.size + _CHUNK_HEADER.size:
        raise damaged(path, "it is cut off within its header")
    _, version, length = _GLB_HEADER.unpack_from(content)
    if version != 2:
        raise _wrong_version(path, version)
    if length > len(content):
        raise damaged(path, f"it is cut off, with {len(content):,} of its {length:,} bytes")
    chunks: dict[bytes, memoryview] = {}
    start = _GLB_HEADER.size
    while start + _CHUNK_HEADER.size <= length and len(chunks) < 2:
        size, kind = _CHUNK_HEADER.unpack_from(content, start)
        start += _CHUNK_HEADER.size + size
        if start > len(content):
            raise damaged(path, "it is cut off within a chunk")
        if kind in chunks:
            break
        chunks[kind] = content[start - size : start]
    if b"JSON" not in chunks:
        raise damaged(path, "it has no JSON chunk")
    return str(chunks[b"JSON"], "utf-8-sig", "replace").rstrip("\0"), chunks.get(b"BIN\0")


@functools.lru_cache(maxsize=1)  # rigging reads many takes of one file
def _parse(path: Path, text: str) -> Gltf:
    try:
        data = json.loads(text, object_hook=_without_nulls)
    except json.JSONDecodeError as error:
        problem = f"is not valid ({error.msg})" if text.rstrip().endswith("}") else "is cut off"
        raise damaged(path, f"at line {error.lineno}, its JSON {problem}") from None
    except (RecursionError, ValueError):
        raise damaged(path, "its JSON is nested too deeply, or has an endless number") from None
    if not isinstance(data, dict) or not isinstance(data.get("asset"), dict):
        raise InputError(f'{path} is not a glTF file: it has no "asset". Export it as glTF 2.0.')
    if not (version := str(data["asset"].get("version", "2.0"))).startswith("2"):
        raise _wrong_version(path, version[:20])
    try:
        return Gltf.model_validate(data)
    except ValidationError as error:
        first = error.errors(include_url=False, include_input=False)[0]
        place = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in first["loc"])
        reason = first["msg"][:1].lower() + first["msg"][1:]
        raise damaged(path, f"{place[1:200]} is wrong ({reason})") from None


def _without_nulls(entries: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in entries.items() if value is not None}


def _wrong_version(path: Path, version: object) -> InputError:
    return InputError(f"{path} says that it is glTF version {version}. Export it as glTF 2.0.")
