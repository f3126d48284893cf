"""The one error that blames the input rather than the program."""

import contextlib
import difflib
from collections.abc import Iterable, Iterator

# What code raises on data of the wrong kind, shape or size.
_MALFORMED = (
    *(ArithmeticError, AssertionError, AttributeError, LookupError),
    *(RuntimeError, StopIteration, TypeError, ValueError),
)


class InputError(Exception):
    """Bad input. The message names the cause and the way out; commands exit with status 2."""


@contextlib.contextmanager
def blaming_the_input(message: str) -> Iterator[None]:
    """For a block that only takes stored data apart. `--debug` shows what it tripped over."""
    try:
        yield
    except _MALFORMED as error:
        # Torch has no class for this, and the file may be perfectly good.
        if "DefaultCPUAllocator" in str(error):
            message = "There is not enough memory to open this. Close other programs, and retry."
        raise InputError(message) from error


def suggest(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the nearest of `choices`, or else lists them all."""
    names = sorted(choices)
    nearest = difflib.get_close_matches(word, names, n=1, cutoff=0.5)
    return f"Did you mean '{nearest[0]}'?" if nearest else f"Choose from: {', '.join(names)}."
