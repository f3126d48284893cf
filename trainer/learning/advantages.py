"""Generalised advantage estimation."""

import torch
from torch import Tensor


def estimate_advantages(
    rewards: Tensor, values: Tensor, failed: Tensor, ended: Tensor, gamma: float, lambd: float
) -> Tensor:
    """Advantages [T, N] from T steps of N agents.

    `values` [T + 1, N] includes the state after the last step. Where an episode `ended` at step
    t, `values[t + 1]` is of its last state, and counts unless the episode `failed`.
    """
    surprises = rewards + gamma * values[1:] * ~failed - values[:-1]
    carried = gamma * lambd * ~ended
    advantages, later = torch.empty_like(rewards), torch.zeros_like(rewards[0])
    for step in reversed(range(len(rewards))):
        later = advantages[step] = surprises[step] + carried[step] * later
    return advantages
