"""Lets a benchmark rewrite its own table in a page of the docs."""

from pathlib import Path

_END = "<!-- /table -->"


def write_table(page: Path, name: str, markdown: str) -> None:
    """Replaces what lies between `<!-- table:NAME -->` and the next `<!-- /table -->`."""
    before, _, after = _split(page, name)
    page.write_text(f"{before}\n{markdown.strip()}\n{after}", encoding="utf-8", newline="\n")


def read_table(page: Path, name: str) -> str:
    """What `write_table` would replace."""
    return _split(page, name)[1].strip()


def _split(page: Path, name: str) -> tuple[str, str, str]:
    start = f"<!-- table:{name} -->"
    before, _, rest = page.read_text(encoding="utf-8").partition(start)
    old, end, after = rest.partition(_END)
    if not end or "<!-- table:" in old:
        raise ValueError(f"{page} needs the line '{start}', and '{_END}' as the next marker.")
    return before + start, old, end + after
