import pytest
import torch

from trainer.learning.mirror import Mirror, weight_mirror
from trainer.learning.networks import perceptron
from trainer.learning.optimiser import Optimiser


@pytest.fixture
def generator():
    return torch.Generator().manual_seed(0)


@pytest.fixture
def tied(generator):
    """A network held symmetric, its optimiser, its two mirrors, and data from one side only."""
    inputs, outputs = Mirror.of([1, -1], [1, 0]), Mirror.of([-1], [1, 0])
    network = perceptron(4, [15, 8], 2, generator, 1.0)
    optimiser = Optimiser(network)
    optimiser.tie(weight_mirror(network, inputs, outputs))
    seen = torch.tensor([2.0, 1.0, 0.0, 0.0]) + 0.1 * torch.randn(64, 4, generator=generator)
    return network, optimiser, inputs, outputs, seen
