"""A copy of all that a learner has learned, to go back to."""

import torch
from torch import Tensor

from trainer.training.learner import Learner


def remember(learner: Learner) -> dict[str, Tensor]:
    rate = torch.tensor(learner.ppo.adaptive_rate, dtype=torch.float64)
    return {name: values.clone() for name, values in _live(learner).items()} | {"rate": rate}


def roll_back(learner: Learner, learned: dict[str, Tensor]) -> None:
    """Its random numbers and its episodes go on, so that a second try is not the first again."""
    for name, values in _live(learner).items():
        values.copy_(learned[name])
    learner.ppo.adaptive_rate = float(learned["rate"])


def _live(learner: Learner) -> dict[str, Tensor]:
    """The normaliser, and the policy's and the critic's parameters and running averages."""
    tensors = dict(learner.brain.normaliser.named_buffers("normaliser"))
    for name, optimiser in learner.ppo.optimisers.items():
        own = optimiser.state | {"values": optimiser.values}
        tensors |= {f"{name}.{key}": values for key, values in own.items()}
    return tensors
