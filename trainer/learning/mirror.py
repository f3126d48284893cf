"""Ties a network's weights so that mirrored inputs give mirrored outputs.

Whatever one side learns, the other then knows too. The network stays a plain perceptron, and
costs no more to run.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn


@dataclass(frozen=True)
class Mirror:
    """A vector's mirror image: its numbers in another order, and some of them negated."""

    order: Tensor
    sign: Tensor

    def __call__(self, values: Tensor) -> Tensor:
        """Mirrors the last axis."""
        return values.index_select(-1, self.order) * self.sign

    @staticmethod
    def of(signs: Sequence[float], blocks: Sequence[int] = (0,)) -> "Mirror":
        """For blocks of `len(signs)` numbers, where block i's image comes from `blocks[i]`."""
        order = [len(signs) * block + index for block in blocks for index in range(len(signs))]
        return Mirror(torch.tensor(order), torch.tensor([*signs] * len(blocks)).float())

    def __add__(self, other: "Mirror") -> "Mirror":
        """For two vectors laid end to end."""
        order = torch.cat([self.order, other.order + len(self.order)])
        return Mirror(order, torch.cat([self.sign, other.sign]))


def weight_mirror(network: nn.Sequential, inputs: Mirror, outputs: Mirror) -> Mirror:
    """For a perceptron's parameters, laid end to end.

    If they are their own image under it, mirrored inputs give mirrored outputs.
    """
    layers = [layer for layer in network if isinstance(layer, nn.Linear)]
    # A hidden layer's mirror image is its units in reverse order.
    hidden = [Mirror.of([1], range(layer.out_features)[::-1]) for layer in layers[:-1]]
    parts = []
    for before, after in zip([inputs, *hidden], [*hidden, outputs], strict=True):
        order = (after.order[:, None] * len(before.order) + before.order).flatten()
        parts += [Mirror(order, torch.outer(after.sign, before.sign).flatten()), after]
    return sum(parts[1:], parts[0])
