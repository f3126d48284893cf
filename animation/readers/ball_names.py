"""Which of a file's nodes the option `ball` means, and which looks like a ball without it."""

import difflib
from collections.abc import Sequence
from pathlib import Path

from animation.errors import InputError
from animation.matching.names import plain_name
from animation.matching.words import read_names, side_named

_BALL_WORDS = {"ball", "basketball", "bball"}
_MOST_OFFERED, _MOST_LISTED = 4, 30


def is_ball_name(name: str) -> bool:
    """One with a side is the ball of a foot, as in Unreal's `ball_l`."""
    (words,) = read_names([name])
    return not (_BALL_WORDS.isdisjoint(words) or side_named(words) or "eye" in words)


def nodes_named(path: Path, names: Sequence[str], wanted: str) -> list[int]:
    """Those of exactly that name, or else those that differ in no more than prefix and case."""
    for spelling in (str, plain_name):
        if found := [n for n, name in enumerate(names) if spelling(name) == spelling(wanted)]:
            return found
    known = [name for name in dict.fromkeys(names) if name]
    near = [name for name in known if is_ball_name(name)]
    near += difflib.get_close_matches(wanted, known, _MOST_OFFERED, cutoff=0.6)
    if near:
        offered = list(dict.fromkeys(near))[:_MOST_OFFERED]
        way_out = f"Did you mean {' or '.join(map(repr, offered))}?"
    else:
        # Exporters write props after the skeleton.
        listed = ", ".join(["..."] * (len(known) > _MOST_LISTED) + known[-_MOST_LISTED:])
        way_out = f"Export the ball with the character, or choose from: {listed}."
    raise InputError(f"{path} has no node named '{wanted}' to be the ball. {way_out}")


def only_node(path: Path, names: Sequence[str], found: Sequence[int]) -> int:
    if len(found) > 1:
        listed = ", ".join(f"'{names[node]}'" for node in found[:_MOST_LISTED])
        raise InputError(
            f"{path} has {len(found)} nodes that could be the ball: {listed}. Give the whole "
            "name, or rename the ball so that no other node shares it."
        )
    return found[0]


def check_not_the_body(path: Path, name: str, carried: int, joints: int) -> None:
    """`carried` of the skeleton's `joints` are the ball, or hang on it."""
    if 2 * carried > joints:
        raise InputError(
            f"{path}: '{name}' carries the skeleton, so it cannot be the ball. Name the node that "
            "only the ball follows."
        )
