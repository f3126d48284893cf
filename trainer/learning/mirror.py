"""Ties a network's weights so that mirrored inputs give mirrored outputs.

Whatever one side learns, the other then knows too. The network stays a plain perceptron, and
costs no more to run.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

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


class Ties:
    """Makes parameters symmetric, and keeps them so by making their gradients symmetric."""

    def __init__(self) -> None:
        self._images: list[tuple[Tensor, Callable[[Tensor], Tensor]]] = []
        self._hooks: list[torch.utils.hooks.RemovableHandle] = []

    def tie(self, parameter: Tensor, image: Callable[[Tensor], Tensor]) -> None:
        parameter.data.copy_(0.5 * (parameter.data + image(parameter.data)))
        self._images.append((parameter, image))
        self._hooks.append(parameter.register_hook(lambda slope: 0.5 * (slope + image(slope))))

    def tie_perceptron(self, network: nn.Sequential, inputs: Mirror, outputs: Mirror) -> None:
        layers = [layer for layer in network if isinstance(layer, nn.Linear)]
        # A hidden layer's mirror image is its units in reverse order.
        hidden = [Mirror.of([1], range(layer.out_features)[::-1]) for layer in layers[:-1]]
        for layer, before, after in zip(layers, [inputs, *hidden], [*hidden, outputs], strict=True):
            self.tie(layer.bias, after)
            order = (after.order[:, None] * len(before.order) + before.order).flatten()
            whole = Mirror(order, torch.outer(after.sign, before.sign).flatten())
            self.tie(layer.weight, partial(_matrix_image, whole))
            layer.weight.data *= 2**0.5  # averaging halved the variance of the random start

    def hold(self) -> bool:
        """Whether the parameters are symmetric. Those that were loaded may not be."""
        return all(torch.allclose(x, image(x), atol=1e-3) for x, image in self._images)

    def release(self) -> None:
        for hook in self._hooks:
            hook.remove()


def _matrix_image(flat: Mirror, matrix: Tensor) -> Tensor:
    return flat(matrix.flatten()).view_as(matrix)
