"""`--set KEY=VALUE`, as a key and a value that remembers where it came from."""

from typing import NamedTuple

from animation.errors import InputError
from animation.files.parsing import parse_tree
from animation.files.tree import Tree

MOST_KEY_PARTS = 40


class Override(NamedTuple):
    key: tuple[str, ...]
    value: Tree


def read_assignment(text: str) -> Override:
    origin = f"--set {text}"
    name, equals, value = (part.strip() for part in text.partition("="))
    if not (equals and value and all(name.split("."))):
        raise InputError(f"{origin}: write it as KEY=VALUE, such as --set max_steps=1e6.")
    if name.count(".") >= MOST_KEY_PARTS:
        raise InputError(f"{origin[:80]}: no key has over {MOST_KEY_PARTS} parts. Shorten it.")
    return Override(tuple(name.split(".")), parse_tree(value, lambda line: origin))
