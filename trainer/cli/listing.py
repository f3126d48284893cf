"""`footwork list`: what comes with Footwork."""

import argparse
from collections.abc import Iterator
from typing import Any

from trainer.cli import arguments
from trainer.cli.commands import Result

_HEADINGS = {
    "recipes": "Recipes, for mlagents-learn",
    "brains": "Brains, for footwork play, eval and export",
    "characters": "Characters, for --character",
    "motions": "Motions, for --clip",
    "data": "Data sets, for --clip and --character. A file is downloaded when first named",
}
_FIGURES = {
    "survival": "survival {:.0%}",
    "success": "success {:.0%}",
    "pose_error_cm": "pose error {:.1f} cm",
}


def add_list(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "kind", nargs="?", choices=_HEADINGS, help="only these; 'data' also names every file"
    )
    arguments.add_shared(parser, list_bundled)


def list_bundled(options: argparse.Namespace) -> Result:
    from trainer.reporting.inventory import KINDS

    found = {kind: KINDS[kind]() for kind in ([options.kind] if options.kind else KINDS)}
    if not options.json:
        blocks = (_block(kind, items, bool(options.kind)) for kind, items in found.items())
        print(*("\n".join(block) for block in blocks), sep="\n\n")
    return found


def _block(kind: str, items: list[dict[str, Any]], in_full: bool) -> Iterator[str]:
    yield _HEADINGS[kind]
    width = max((len(item["name"]) for item in items), default=0)
    for item in items:
        for index, line in enumerate(_about(kind, item, in_full)):
            yield f"  {'' if index else item['name']:<{width}}  {line}"


def _about(kind: str, item: dict[str, Any], in_full: bool) -> Iterator[str]:
    if kind == "brains":
        figures = (
            form.format(item[key]) for key, form in _FIGURES.items() if item[key] is not None
        )
        yield f"On {item['episodes']} episodes of {item['seconds']:g} s: {', '.join(figures)}"
        if item["needs_data"]:
            yield "Its data is downloaded, and the brain put together, when it is first used"
    elif kind == "data":
        files = item["files"]
        yield f"On this computer: {sum(files.values())} of {len(files)}"
        yield f"Licence: {item['licence']}"
        yield f"Credit: {item['credit']}"
        if in_full:
            yield f"Source: {item['source']}"
            yield from (f"{name}{'' if here else ' (to download)'}" for name, here in files.items())
    else:
        yield item["about"]
