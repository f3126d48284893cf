"""Ties a network's weights so that mirrored inputs give mirrored outputs.

Whatever one side learns, the other then knows too. The network stays a plain perceptron, and
costs no more to run.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from trainer.learning.convolution import LinearWithMap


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

    def __mul__(self, other: "Mirror") -> "Mirror":
        """For a matrix, row by row, whose rows mirror as this and whose columns as `other`."""
        order = (self.order[:, None] * len(other.order) + other.order).flatten()
        return Mirror(order, torch.outer(self.sign, other.sign).flatten())


def weight_mirror(network: nn.Sequential, inputs: Mirror, outputs: Mirror) -> Mirror:
    """For a perceptron's parameters, laid end to end.

    If they are their own image under it, mirrored inputs give mirrored outputs.
    """
    layers = [layer for layer in network if isinstance(layer, nn.Linear)]
    # A hidden layer's mirror image is its units in reverse order.
    hidden = [_backwards(layer.out_features) for layer in layers[:-1]]
    parts = []
    for layer, before, after in zip(layers, [inputs, *hidden], [*hidden, outputs], strict=True):
        if isinstance(layer, LinearWithMap):
            size = layer.map_size
            plain = Mirror(before.order[size:] - size, before.sign[size:])
            parts += [after * plain, after, *_branch_mirrors(layer, after)]
        else:
            parts += [after * before, after]
    return sum(parts[1:], parts[0])


def _branch_mirrors(layer: LinearWithMap, outputs: Mirror) -> list[Mirror]:
    """A map's image has its columns reversed, and a convolution's its channels too."""
    parts = []
    for convolution in layer.convolutions:
        made, read, rows, columns = convolution.weight.shape
        kernel = _backwards(read) * Mirror.of([1] * rows) * _backwards(columns)
        parts += [_backwards(made) * kernel, _backwards(made)]
    channels, rows, columns = layer.convolved_shape
    flat = _backwards(channels) * Mirror.of([1] * rows) * _backwards(columns)
    summary = _backwards(layer.summary.out_features)
    return [*parts, summary * flat, summary, outputs * summary]


def _backwards(size: int) -> Mirror:
    return Mirror.of([1], range(size)[::-1])
