"""A command's result as aligned text, under the same keys as its JSON."""

from collections.abc import Iterator
from typing import Any

from animation.files.plain_json import plain

_INDENT = "  "


def format_table(result: dict[str, Any]) -> str:
    rows = list(_rows(plain(result), _INDENT))
    width = max((len(label) for label, _ in rows), default=0)
    return "\n".join(f"{label:<{width}}  {text}".rstrip() for label, text in rows)


def _rows(block: dict[str, Any], indent: str) -> Iterator[tuple[str, str]]:
    for name, value in block.items():
        label = f"{indent}{name}"
        if isinstance(value, dict) and value:
            yield label, ""
            yield from _rows(value, indent + _INDENT)
        elif isinstance(value, list) and any(" " in str(item) for item in value):
            yield from (("" if index else label, _cell(item)) for index, item in enumerate(value))
        else:
            yield label, _cell(value)


def _cell(value: Any) -> str:
    if value is None or value in ([], {}):
        return "-"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return ", ".join(map(_cell, value))
    if isinstance(value, float):
        return f"{value:.4g}" if abs(value) < 1000 else f"{value:.0f}"
    return str(value)
