"""A checksum shows that a checkpoint is whole, but anyone can write one. This doubts the rest."""

import functools
from collections.abc import Callable, Mapping
from typing import ParamSpec, TypeVar

from torch import Tensor

from animation.errors import blaming_the_input
from trainer.runs.checkpoints import Checkpoint

_Given = ParamSpec("_Given")
_Result = TypeVar("_Result")


def reads_a_checkpoint(read: Callable[_Given, _Result]) -> Callable[_Given, _Result]:
    """What is missing or malformed in the `Checkpoint` that `read` is given becomes bad input."""

    @functools.wraps(read)
    def guarded(*given: _Given.args, **named: _Given.kwargs) -> _Result:
        path = next((each.path for each in given if isinstance(each, Checkpoint)), None)
        if path is None:  # it never left this process
            return read(*given, **named)
        with blaming_the_input(
            f"The checkpoint {path} does not hold what Footwork writes. Delete it to fall back "
            "to another, or get the run again."
        ):
            return read(*given, **named)

    return guarded


def are_alike(stored: Mapping[str, Tensor], own: Mapping[str, Tensor]) -> bool:
    """Whether the tensors that both name agree in shape and in type."""
    pairs = ((stored[name], own[name]) for name in stored.keys() & own.keys())
    return all(
        (first.shape, first.dtype) == (second.shape, second.dtype) for first, second in pairs
    )


def update_alike(own: dict[str, Tensor], stored: Mapping[str, Tensor]) -> None:
    if not are_alike(stored, own):
        raise ValueError("a tensor has another shape or type")
    own.update(stored)
