"""The animations of a file that can hold several, and the choice among them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from animation.errors import InputError, suggest
from animation.numbering import numbered


@dataclass(frozen=True)
class Take:
    name: str
    nodes: frozenset[int]  # those with keys
    is_pose: bool  # has keys at one moment only


def distinct(names: Iterable[str], blank: str) -> tuple[str, ...]:
    """`names`, with the empty ones called `blank` and a number, and repeats numbered from 2."""
    filled = [_printable(name) or f"{blank}_{index}" for index, name in enumerate(names)]
    return numbered(filled, "_")


def _printable(name: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in name).strip()


def choose_take(path: Path, takes: Sequence[Take], wanted: str | None) -> Take:
    """The take named `wanted`, or with no name the only one that is an animation."""
    keyed = [take for take in takes if take.nodes]
    if not keyed:
        raise InputError(
            f"{path} holds no animation of a skeleton. Export it again with its animation, "
            "baked to the bones."
        )
    if wanted is None:
        found = [take for take in keyed if not take.is_pose] or keyed[:1]
    else:
        found = _named(takes, wanted)
        found = [take for take in found if take.nodes] or found[:1]
    if not found:
        offer = suggest(str(wanted), [take.name for take in keyed])
        raise InputError(f"{path} has no take named '{wanted}'. {offer}")
    if len(found) > 1:
        kind = "animations" if wanted is None else f"takes like '{wanted}'"
        raise InputError(
            f"{path} holds {len(found)} {kind}. Choose one with --take: "
            f"{', '.join(take.name for take in found)}."
        )
    take = found[0]
    if take.is_pose or not take.nodes:
        others = [other.name for other in keyed if not other.is_pose]
        holds = "one key, which is a pose" if take.nodes else "no keys for the skeleton"
        way_out = (
            f"Choose another with --take. {suggest(take.name, others)}"
            if others
            else "Export the animation with two frames or more."
        )
        raise InputError(f"{path}: the take '{take.name}' holds {holds}. {way_out}")
    return take


def _named(takes: Sequence[Take], wanted: str) -> list[Take]:
    def bare(name: str) -> str:
        return name.rpartition("|")[2].strip().casefold()

    for spelling in (str, str.casefold, bare):
        if found := [take for take in takes if spelling(take.name) == spelling(wanted)]:
            return found
    # Blender names a take that it has imported "Armature|Take|Layer".
    return [take for take in takes if wanted.casefold() in take.name.casefold().split("|")[1:]]
