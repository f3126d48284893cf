"""The sizes of a stored network, from its own weights: nothing is made larger than they show."""

import re
from collections.abc import Mapping

from torch import Tensor

_MOST_UNITS, _MOST_LAYERS = 2**16, 256


def widths_of(weights: Mapping[str, Tensor], prefix: str) -> list[int]:
    """The inputs and each layer's outputs, of the `perceptron` whose names start with `prefix`.

    Raises ValueError or KeyError unless each layer fits the one before it.
    """
    count = sum(bool(re.fullmatch(rf"{re.escape(prefix)}\d+\.bias", name)) for name in weights)
    _, inputs = weights[f"{prefix}0.weight"].shape
    widths = [inputs]
    for layer in range(0, 2 * count, 2):  # an activation lies between each two
        (width,) = weights[f"{prefix}{layer}.bias"].shape
        if weights[f"{prefix}{layer}.weight"].shape != (width, widths[-1]):
            raise ValueError("a layer does not fit the one before it")
        widths.append(width)
    if not (1 < count <= _MOST_LAYERS and 0 < min(widths) <= max(widths[1:]) <= _MOST_UNITS):
        raise ValueError("no network has such layers")
    return widths


def check_numbers(weights: Mapping[str, Tensor]) -> None:
    """Raises ValueError if they would fill a network with NaN."""
    for name, values in weights.items():
        if not values.isfinite().all() or (name == "normaliser.scale" and not values.all()):
            raise ValueError(f"'{name}' has impossible numbers")
