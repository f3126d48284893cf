"""Seeded random numbers, in the forms that tasks ask for."""

import math

import torch
from torch import Tensor


def seed_from(generator: torch.Generator) -> int:
    return int(torch.randint(2**31 - 1, (), generator=generator))


class Dice:
    def __init__(self, seed: int) -> None:
        self.generator = torch.Generator().manual_seed(seed)

    def uniform(self, low: float, high: float, *shape: int) -> Tensor:
        return low + (high - low) * torch.rand(shape, generator=self.generator)

    def normal(self, deviation: float, *shape: int) -> Tensor:
        return deviation * torch.randn(shape, generator=self.generator)

    def chance(self, probability: float, *shape: int) -> Tensor:
        return torch.rand(shape, generator=self.generator) < probability

    def direction(self, count: int) -> Tensor:
        """Unit vectors along the ground: [3, count]."""
        angle = self.uniform(-math.pi, math.pi, count)
        return torch.stack([torch.cos(angle), torch.sin(angle), torch.zeros(count)])
