"""JSON that any reader takes, and reading it back from a file that may be anyone's."""

import json
import math
from pathlib import PurePath
from typing import Any

_MOST_LEVELS = 40
_TOO_DEEP = "its JSON is nested too deeply"


def from_json(text: str | bytes) -> Any:
    """Raises ValueError unless it is JSON of finite numbers, shallow enough to recurse into."""
    try:
        data = json.loads(text)
    except RecursionError:
        raise ValueError(_TOO_DEEP) from None
    level = [data]
    for _ in range(_MOST_LEVELS):
        if not all(math.isfinite(item) for item in level if isinstance(item, float)):
            raise ValueError("its JSON has a number that is not finite")
        lists = [
            item.values() if isinstance(item, dict) else item for item in level if _nests(item)
        ]
        if not (level := [item for items in lists for item in items]):
            return data
    raise ValueError(_TOO_DEEP)


def _nests(item: Any) -> bool:
    return isinstance(item, dict | list)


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
