"""Keeps Python's cycle collector off the libraries, which live as long as the process does."""

import contextlib
import gc
import sys
from collections.abc import Iterator


@contextlib.contextmanager
def importing() -> Iterator[None]:
    """Torch and SciPy make half a million objects, which it would search again and again."""
    modules, was_enabled = len(sys.modules), gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if len(sys.modules) > modules:  # or a program's every call would keep its garbage for good
            gc.freeze()
        if was_enabled:
            gc.enable()
