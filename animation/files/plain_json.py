"""JSON that any reader takes."""

import json
import math
from pathlib import PurePath
from typing import Any


def to_json(data: Any) -> str:
    return json.dumps(plain(data), indent=2, allow_nan=False)


def plain(data: Any) -> Any:
    """Arrays and paths as built-in types, and None for NaN and infinity, which JSON lacks."""
    if hasattr(data, "tolist"):
        data = data.tolist()
    if isinstance(data, dict):
        return {name: plain(item) for name, item in data.items()}
    if isinstance(data, list | tuple):
        return [plain(item) for item in data]
    if isinstance(data, float) and not math.isfinite(data):
        return None
    return data.as_posix() if isinstance(data, PurePath) else data
