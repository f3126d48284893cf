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
    """[C, N]: by how much one unit of each response moves its kernel."""
    with torch.enable_grad():
        varied = responses.clone().requires_grad_()
        (slope,) = torch.autograd.grad(objective.terms(varied).sum(), varied)
    return slope.abs() * objective.unit / objective.weight.clamp(min=1e-12)


def excitation(objective: Objective, responses: Tensor) -> Tensor:
    """[C]: the typical sensitivity of the attempts that fall short, times the relative weight.

    It is a geometric mean above a floor, so that one lucky attempt does not speak for the rest.
    """
    weight, short = objective.weight, gaps(objective, responses) > 0.0
    each = sensitivity(objective, responses).double() * weight / weight[weight > 0.0].mean()
    logarithm = ((each / STARVED_BELOW).log1p() * short).sum(dim=1) / short.sum(dim=1).clamp(min=1)
    return STARVED_BELOW * logarithm.expm1().float()


def need(wish: Objective, responses: Tensor) -> Tensor:
    """[C]: each rewarded channel's share of what is still lacking. All 0 if nothing is."""
    lack = wish.weight[:, 0] * gaps(wish, responses).clamp(max=_MOST_NEED_UNITS).mean(dim=1)
    return lack / lack.sum().clamp(min=1e-12)


def starved(objective: Objective, responses: Tensor) -> list[str]:
    """The rewarded channels that are mostly a unit off, and whose reward does not show the way."""
    is_off = (gaps(objective, responses) > 0.0) & (objective.distance(responses) > 1.0)
    is_flat = (sensitivity(objective, responses) < STARVED_BELOW) & (objective.weight > 0.0)
    shares = (is_off & is_flat).float().mean(dim=1)
    return [name for name, share in zip(objective.channels, shares, strict=True) if share > 0.5]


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
