"""What cached responses [C, N] say of an objective, and of a policy's progress."""

import torch
from torch import Tensor

from trainer.tasks.responses import Objective

# A channel is starved if one unit of its response moves its kernel by less than this.
STARVED_BELOW = 0.01
_MOST_NEED_UNITS = 3.0  # so that a far channel does not silence the others


def judged(objective: Objective) -> Tensor:
    """[C]: the channels that say what is good enough."""
    wishes = objective.wishes
    return torch.tensor([n in wishes and wishes[n].within is not None for n in objective.channels])


def wished(objective: Objective) -> Tensor:
    """[C]: the channels that are rewarded or judged."""
    return judged(objective) | (objective.weight[:, 0] > 0.0)


def gaps(objective: Objective, responses: Tensor) -> Tensor:
    """[C, N], in units: from good enough, or from the target where the wish does not say."""
    apart = objective.shortfall(responses).where(
        judged(objective)[:, None], objective.distance(responses)
    )
    return apart * wished(objective)[:, None]


def sensitivity(objective: Objective, responses: Tensor) -> Tensor:
    """[C]: each kernel's mean slope for one unit, over the attempts that fall short."""
    with torch.enable_grad():
        varied = responses.clone().requires_grad_()
        (slope,) = torch.autograd.grad(objective.terms(varied).sum(), varied)
    short = gaps(objective, responses) > 0.0
    per_unit = slope.abs() * objective.unit / objective.weight.clamp(min=1e-12)
    return (per_unit * short).sum(dim=1) / short.sum(dim=1).clamp(min=1)


def excitation(objective: Objective, responses: Tensor) -> Tensor:
    """[C]: sensitivity times the channel's weight, as a multiple of the mean weight."""
    weight = objective.weight[:, 0]
    return sensitivity(objective, responses) * weight / weight[weight > 0.0].mean()


def need(wish: Objective, responses: Tensor) -> Tensor:
    """[C]: each rewarded channel's share of what is still lacking. All 0 if nothing is."""
    lack = wish.weight[:, 0] * gaps(wish, responses).clamp(max=_MOST_NEED_UNITS).mean(dim=1)
    return lack / lack.sum().clamp(min=1e-12)


def starved(objective: Objective, responses: Tensor) -> list[str]:
    """The rewarded channels that are mostly a unit off, and whose reward does not show the way."""
    is_off = (gaps(objective, responses) > 0.0) & (objective.distance(responses) > 1.0)
    lacking = is_off.float().mean(dim=1) > 0.5
    flat = (sensitivity(objective, responses) < STARVED_BELOW) & (objective.weight[:, 0] > 0.0)
    return [name for name, is_so in zip(objective.channels, lacking & flat, strict=True) if is_so]


def progress(wish: Objective, before: Tensor, after: Tensor) -> float:
    """By how many units the responses came nearer their targets, in the same contexts.

    The channels' mean distances are joined by their root mean square, so that giving one up
    costs more than the others can gain. Missing the attempt never counts as coming nearer.
    """
    was, now = wish.distance(before), wish.distance(after)
    worse, rows = torch.maximum(was, now), wished(wish)

    def overall(distance: Tensor, responses: Tensor) -> float:
        means = worse.where(responses.isnan(), distance)[rows].mean(dim=1)
        return float(means.square().mean().sqrt())

    return overall(was, before) - overall(now, after)
