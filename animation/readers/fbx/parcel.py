"""Carries a reader's result between processes as JSON and plain arrays, never as a pickle."""

import dataclasses
import json
from pathlib import Path
from typing import Any

import numpy as np

from animation.readers.model import SkinnedMesh, SourceModel
from animation.readers.source import Skeleton, SourceBall, SourceClip

_RECORDS = {
    kind.__name__: kind for kind in (Skeleton, SkinnedMesh, SourceBall, SourceClip, SourceModel)
}


def pack(folder: Path, result: SourceClip | tuple[SourceClip, ...] | SourceModel | str) -> None:
    with (folder / "arrays.npy").open("wb") as arrays:

        def encode(value: Any) -> Any:
            if isinstance(value, np.ndarray):
                np.save(arrays, value, allow_pickle=False)
                return ["array", None]
            if isinstance(value, tuple):
                return ["tuple", [encode(item) for item in value]]
            if isinstance(value, dict):
                return ["dict", [encode(item) for item in value.items()]]
            if dataclasses.is_dataclass(value):
                fields = [getattr(value, field.name) for field in dataclasses.fields(value)]
                return [type(value).__name__, [encode(item) for item in fields]]
            return ["path", str(value)] if isinstance(value, Path) else ["plain", value]

        (folder / "result.json").write_text(json.dumps(encode(result)))


def unpack(folder: Path) -> Any:
    with (folder / "arrays.npy").open("rb") as arrays:

        def decode(kind: str, content: Any) -> Any:
            if kind == "array":
                return np.load(arrays, allow_pickle=False)
            if kind in ("path", "plain"):
                return Path(content) if kind == "path" else content
            items = tuple(decode(*item) for item in content)
            if kind in _RECORDS:
                return _RECORDS[kind](*items)
            return dict(items) if kind == "dict" else items

        return decode(*json.loads((folder / "result.json").read_text()))
