"""Lets a benchmark rewrite its own table in a page of the docs."""

from pathlib import Path

_END = "<!-- /table -->"


def write_table(page: Path, name: str, markdown: str) -> None:
    """Replaces what lies between `<!-- table:NAME -->` and the next `<!-- /table -->`."""
    start = f"<!-- table:{name} -->"
    before, _, rest = page.read_text(encoding="utf-8").partition(start)
    old, end, after = rest.partition(_END)
    if not end or "<!-- table:" in old:
        raise ValueError(f"{page} needs the line '{start}', and '{_END}' as the next marker.")
    text = f"{before}{start}\n{markdown.strip()}\n{_END}{after}"
    page.write_text(text, encoding="utf-8", newline="\n")
