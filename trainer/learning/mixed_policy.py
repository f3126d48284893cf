"""ML-Agents' actions: some continuous ones, and a choice in each of some discrete branches."""

import itertools
import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from trainer.learning.networks import perceptron
from trainer.learning.policy import Policy

_FORBIDDEN_LOGIT = -1e8
_OUTPUT_GAIN = 0.1


class _Masked(nn.Module):
    """Takes features and then a 1 for each forbidden choice. Gives means and then logits."""

    def __init__(self, layers: nn.Sequential, features: int, continuous: int) -> None:
        super().__init__()
        self.layers, self._features, self._continuous = layers, features, continuous

    def forward(self, inputs: Tensor) -> Tensor:
        output = self.layers(inputs[:, : self._features])
        if self.layers[-1].out_features == self._continuous:
            return output
        logits = output[:, self._continuous :] + _FORBIDDEN_LOGIT * inputs[:, self._features :]
        return torch.cat([output[:, : self._continuous], logits], 1) if self._continuous else logits


class MixedPolicy(Policy):
    """An action is [n, continuous + branches], with each choice's index as a float."""

    def __init__(
        self,
        features: int,
        layer_sizes: list[int],
        continuous: int,
        branches: Sequence[int],
        generator: torch.Generator,
    ) -> None:
        outputs = continuous + sum(branches)
        layers = perceptron(features, layer_sizes, outputs, generator, _OUTPUT_GAIN)
        super().__init__(nn.Sequential(_Masked(layers, features, continuous)))
        self.continuous, self.branches = continuous, list(branches)
        # Not a parameter of the policy's own, so it learns at the layers' pace, as in ML-Agents.
        self.noise = nn.ParameterDict({"log_deviation": torch.zeros(continuous)})

    def means(self, output: Tensor) -> Tensor:
        return output[:, : self.continuous]

    def logits(self, output: Tensor) -> list[Tensor]:
        """[n, size] for each branch."""
        starts = itertools.accumulate(self.branches, initial=self.continuous)
        return [output[:, start:end] for start, end in itertools.pairwise(starts)]

    def deviations(self) -> Tensor:
        return self.noise["log_deviation"].exp()

    def sample(self, output: Tensor, generator: torch.Generator) -> Tensor:
        means = self.means(output)
        drawn = [means + self.deviations() * torch.randn(means.shape, generator=generator)]
        for logits in self.logits(output):
            drawn.append(torch.multinomial(logits.softmax(1), 1, generator=generator).float())
        return torch.cat(drawn, 1)

    def log_probability(self, output: Tensor, action: Tensor) -> Tensor:
        """One for each part of the action, because ML-Agents' `epsilon` bounds each on its own."""
        parts = self.log_probabilities_of_choices(output, action)
        if self.continuous:
            log_deviation = self.noise["log_deviation"]
            standard = (self.means(action) - self.means(output)) * torch.exp(-log_deviation)
            parts.insert(0, -0.5 * (standard * standard + math.log(math.tau)) - log_deviation)
        return torch.cat(parts, 1)

    def log_probabilities_of_choices(self, output: Tensor, action: Tensor) -> list[Tensor]:
        """[n, 1] for each branch."""
        choices = action[:, self.continuous :].long()
        return [
            logits.log_softmax(1).gather(1, choices[:, branch, None])
            for branch, logits in enumerate(self.logits(output))
        ]

    def entropy(self, output: Tensor) -> Tensor:
        """As ML-Agents' `beta` weighs it: the continuous actions' mean, plus each branch's."""
        logs = [logits.log_softmax(1) for logits in self.logits(output)]
        parts = [-(log.exp() * log).sum(1).mean() for log in logs]
        if self.continuous:
            parts.append(self.noise["log_deviation"].mean() + 0.5 * math.log(math.tau * math.e))
        return sum(parts[1:], parts[0])
