"""The parts that policies and critics are made of."""

import itertools
import math
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from trainer.learning.convolution import LinearWithMap
from trainer.learning.mirror import Mirror

_CLIP_DEVIATIONS = 5.0
# Keeps a feature that hardly varies in training from being magnified in the game.
_VARIANCE_FLOOR = 1e-4


def perceptron(
    inputs: int,
    hidden: list[int],
    outputs: int,
    generator: torch.Generator,
    output_gain: float,
    map_shape: tuple[int, int] | None = None,
) -> nn.Sequential:
    """ReLU layers. A small `output_gain` starts the network near zero.

    With `map_shape`, the first inputs are a map of so many rows and columns.
    """
    layers: list[nn.Module] = []
    sizes = list(itertools.pairwise([inputs, *hidden, outputs]))
    for index, (fan_in, fan_out) in enumerate(sizes):
        layer = nn.Linear(fan_in, fan_out)
        if map_shape and index == 0:
            layer = LinearWithMap(fan_in, fan_out, map_shape, generator)
        gain = output_gain if index == len(sizes) - 1 else 1.0
        nn.init.normal_(layer.weight, std=gain / math.sqrt(fan_in), generator=generator)
        nn.init.zeros_(layer.bias)
        layers += [layer, nn.ReLU(inplace=True)]
    return nn.Sequential(*layers[:-1])


@dataclass(frozen=True)
class Moments:
    """Of each column of `count` rows."""

    count: int
    mean: Tensor
    variance: Tensor

    @staticmethod
    def of(values: Tensor) -> "Moments":
        mean = values.mean(dim=0)
        return Moments(len(values), mean, (values - mean).square_().mean(dim=0))

    @staticmethod
    def pooled(parts: list["Moments"]) -> "Moments":
        count = sum(part.count for part in parts)
        shares = torch.tensor([part.count / count for part in parts])
        means = torch.stack([part.mean for part in parts])
        mean = shares @ means
        spreads = torch.stack([part.variance for part in parts]) + (means - mean).square()
        return Moments(count, mean, shares @ spreads)


class Normaliser(nn.Module):
    """Centres and scales by running statistics, kept in 64 bits so that long runs stay exact."""

    count: Tensor
    running_mean: Tensor
    running_variance: Tensor
    mean: Tensor
    scale: Tensor

    def __init__(self, size: int, unscaled: int = 0) -> None:
        """The first `unscaled` columns keep their own scale."""
        super().__init__()
        self._scaled = slice(unscaled, None)
        self.register_buffer("count", torch.zeros(size, dtype=torch.float64))
        self.register_buffer("running_mean", torch.zeros(size, dtype=torch.float64))
        self.register_buffer("running_variance", torch.ones(size, dtype=torch.float64))
        self.register_buffer("mean", torch.zeros(size))
        self.register_buffer("scale", torch.ones(size))

    def forward(self, values: Tensor) -> Tensor:
        return ((values - self.mean) * self.scale).clamp(-_CLIP_DEVIATIONS, _CLIP_DEVIATIONS)

    def update(self, values: Tensor, mirror: Mirror | None = None) -> None:
        """Takes in a batch [n, size], and with `mirror` its mirror image too."""
        self.take_in(Moments.of(values), mirror)

    def take_in(self, batch: Moments, mirror: Mirror | None = None) -> None:
        mean, variance = batch.mean, batch.variance
        if mirror:
            apart = 0.5 * (mirror(mean) - mean)
            mean, variance = mean + apart, 0.5 * (variance + variance[mirror.order]) + apart**2
        self.count += batch.count
        share = batch.count / self.count
        shift = mean - self.running_mean
        self.running_mean += share * shift
        self.running_variance += share * (variance - self.running_variance + (1 - share) * shift**2)
        self.mean[self._scaled] = self.running_mean[self._scaled]
        self.scale[self._scaled] = torch.rsqrt(
            self.running_variance[self._scaled] + _VARIANCE_FLOOR
        )

    def adopt(self, columns: slice, mean: Tensor, scale: Tensor, count: int) -> None:
        """Sets some columns as if `count` samples with this mean and scale had been seen."""
        self.mean[columns], self.scale[columns] = mean, scale
        self.running_mean[columns] = mean
        self.running_variance[columns] = (scale.double() ** -2 - _VARIANCE_FLOOR).clamp(min=0.0)
        self.count[columns] = count
