"""The one error that blames the input rather than the program."""

import difflib
from collections.abc import Iterable


class InputError(Exception):
    """Bad input. The message names the cause and the way out; commands exit with status 2."""


def suggest(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the nearest of `choices`, or else lists them all."""
    names = sorted(choices)
    nearest = difflib.get_close_matches(word, names, n=1, cutoff=0.5)
    return f"Did you mean '{nearest[0]}'?" if nearest else f"Choose from: {', '.join(names)}."
