"""A first layer with a convolutional branch, for a heightmap."""

import math

import torch
from torch import Tensor, nn

_CHANNELS, _SUMMARY_SIZE, _STRIDE = (8, 16), 32, 2


class LinearWithMap(nn.Linear):
    """Its first inputs are a map, which passes two convolutions and a dense layer.

    The branch starts with no say, so a network that was trained without it acts as it did.
    """

    def __init__(
        self, inputs: int, outputs: int, map_shape: tuple[int, int], generator: torch.Generator
    ) -> None:
        super().__init__(inputs - math.prod(map_shape), outputs)
        self.map_shape, self.map_size = map_shape, math.prod(map_shape)
        (rows, columns), channels = map_shape, 1
        self.convolutions: list[nn.Conv2d] = []
        for index, made in enumerate(_CHANNELS):
            kernel = _kernel(rows), _kernel(columns)
            self.convolutions.append(nn.Conv2d(channels, made, kernel, _STRIDE))
            self.add_module(f"convolution{index}", self.convolutions[-1])
            rows, columns = (rows - kernel[0]) // _STRIDE + 1, (columns - kernel[1]) // _STRIDE + 1
            channels = made
        self.convolved_shape = channels, rows, columns
        self.summary = nn.Linear(channels * rows * columns, _SUMMARY_SIZE)
        self.joining = nn.Linear(_SUMMARY_SIZE, outputs, bias=False)
        for layer in (*self.convolutions, self.summary):
            weight = layer.get_parameter("weight")
            deviation = math.sqrt(2.0 / weight[0].numel())
            nn.init.normal_(weight, std=deviation, generator=generator)
            nn.init.zeros_(layer.get_parameter("bias"))
        nn.init.zeros_(self.joining.weight)

    def forward(self, inputs: Tensor) -> Tensor:
        """`inputs` is [n, size]."""
        seen = inputs[:, : self.map_size].reshape(-1, 1, *self.map_shape)
        for convolution in self.convolutions:
            seen = convolution(seen).relu()
        branch = self.joining(self.summary(seen.flatten(1)).relu())
        return super().forward(inputs[:, self.map_size :]) + branch


def _kernel(size: int) -> int:
    """One whose strides cover `size` exactly, so that left and right are treated alike."""
    return min(size, 3 if size % 2 else 4)
