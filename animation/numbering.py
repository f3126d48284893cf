"""Makes names differ by numbering the repeats."""

from collections.abc import Sequence


def numbered(names: Sequence[str], mark: str) -> tuple[str, ...]:
    """Each repeat gets `mark` and the first number from 2 that no other name has."""
    taken, uses, result = set(names), dict.fromkeys(names, 0), []
    for name in names:
        uses[name] += 1
        if uses[name] > 1:
            while f"{name}{mark}{uses[name]}" in taken:
                uses[name] += 1
            name = f"{name}{mark}{uses[name]}"
            taken.add(name)
        result.append(name)
    return tuple(result)
