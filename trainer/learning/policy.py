"""Policies: a network, and the distribution of actions around its output."""

import math
from abc import ABC, abstractmethod

import torch
from torch import Tensor, nn


class Policy(nn.Module, ABC):
    """What PPO needs of any kind of action. `output` is what `network` gives for a batch."""

    def __init__(self, network: nn.Sequential) -> None:
        super().__init__()
        self.network = network

    @abstractmethod
    def sample(self, output: Tensor, generator: torch.Generator) -> Tensor: ...

    @abstractmethod
    def log_probability(self, output: Tensor, action: Tensor) -> Tensor:
        """[n], or [n, parts] if PPO is to clip each part of the action on its own."""

    @abstractmethod
    def entropy(self, output: Tensor) -> Tensor:
        """The batch's mean, for each action."""


class GaussianPolicy(Policy):
    """The network gives the mean. Each action's deviation is learned, whatever the state."""

    def __init__(self, network: nn.Sequential, deviation: Tensor) -> None:
        super().__init__(network)
        self.log_deviation = nn.Parameter(deviation.log())

    def sample(self, output: Tensor, generator: torch.Generator) -> Tensor:
        return output + self.log_deviation.exp() * torch.randn(output.shape, generator=generator)

    def log_probability(self, output: Tensor, action: Tensor) -> Tensor:
        standard = (action - output) * torch.exp(-self.log_deviation)
        scale = self.log_deviation.sum() + 0.5 * math.log(math.tau) * output.shape[1]
        return -0.5 * (standard * standard).sum(dim=1) - scale

    def entropy(self, output: Tensor) -> Tensor:
        return self.log_deviation.mean() + 0.5 * math.log(math.tau * math.e)


class ChoicePolicy(Policy):
    """The network gives a logit for each choice, and an action is a row of 0 with one 1."""

    def sample(self, output: Tensor, generator: torch.Generator) -> Tensor:
        chosen = torch.multinomial(output.softmax(1), 1, generator=generator)
        return torch.zeros_like(output).scatter(1, chosen, 1.0)

    def log_probability(self, output: Tensor, action: Tensor) -> Tensor:
        return (output.log_softmax(1) * action).sum(dim=1)

    def entropy(self, output: Tensor) -> Tensor:
        return -(output.softmax(1) * output.log_softmax(1)).sum(dim=1).mean()
