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
        self._matrices: list[_AsMatrix] = []
        for index, made in enumerate(_CHANNELS):
            kernel = _kernel(rows), _kernel(columns)
            self.convolutions.append(nn.Conv2d(channels, made, kernel, _STRIDE))
            self.add_module(f"convolution{index}", self.convolutions[-1])
            self._matrices.append(_AsMatrix(self.convolutions[-1], (channels, rows, columns)))
            rows, columns = (rows - kernel[0]) // _STRIDE + 1, (columns - kernel[1]) // _STRIDE + 1
            channels = made
        self.convolved_shape = channels, rows, columns
        self.summary = nn.Linear(channels * rows * columns, _SUMMARY_SIZE)
        self.joining = nn.Linear(_SUMMARY_SIZE, outputs, bias=False)
        self._no_bias = torch.zeros(outputs)
        for layer in (*self.convolutions, self.summary):
            weight = layer.get_parameter("weight")
            deviation = math.sqrt(2.0 / weight[0].numel())
            nn.init.normal_(weight, std=deviation, generator=generator)
            nn.init.zeros_(layer.get_parameter("bias"))
        nn.init.zeros_(self.joining.weight)

    def forward(self, inputs: Tensor) -> Tensor:
        """`inputs` is [n, size]."""
        seen = inputs[:, : self.map_size]
        if torch.jit.is_tracing():
            seen = seen.reshape(-1, 1, *self.map_shape)
            for convolution in self.convolutions:
                seen = convolution(seen).relu()
        else:
            for as_matrix in self._matrices:
                seen = as_matrix(seen).relu()
        summary = self.summary(seen.flatten(1)).relu()
        # With no bias at all, the exporter would rename the weight, and a warm start lose it.
        branch = nn.functional.linear(summary, self.joining.weight, self._no_bias)
        return super().forward(inputs[:, self.map_size :]) + branch


class _AsMatrix:
    """A convolution as one matrix product. On maps this small, torch's own is far slower."""

    def __init__(self, convolution: nn.Conv2d, shape: tuple[int, int, int]) -> None:
        self._convolution, weight = convolution, convolution.weight
        # Convolving each unit map with the weights' own numbers shows where each one goes.
        numbers = torch.arange(1.0, weight.numel() + 1.0).view(weight.shape)
        units = torch.eye(math.prod(shape)).view(-1, *shape)
        matrix = nn.functional.conv2d(units.double(), numbers.double(), None, _STRIDE).flatten(1)
        self._shape, self._places = matrix.shape, matrix.flatten().nonzero()[:, 0]
        self._sources = matrix.flatten()[self._places].round().long() - 1

    def __call__(self, maps: Tensor) -> Tensor:
        """Flat maps [n, size] in, and out."""
        weight, bias = self._convolution.weight.flatten(), self._convolution.get_parameter("bias")
        matrix = weight.new_zeros(self._shape.numel())
        matrix = matrix.index_copy(0, self._places, weight.index_select(0, self._sources))
        biases = bias[:, None].expand(-1, self._shape[1] // len(bias)).flatten()
        return torch.addmm(biases, maps, matrix.view(self._shape))


def _kernel(size: int) -> int:
    """One whose strides cover `size` exactly, so that left and right are treated alike."""
    return min(size, 3 if size % 2 else 4)
