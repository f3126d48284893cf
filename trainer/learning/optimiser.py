"""Adam on all of a network's parameters at once.

With networks this small, `torch.optim` spends more time on its bookkeeping than on the maths, and
its import alone adds seconds to the start of a run.
"""

import copy

import torch
from torch import Tensor, nn

from trainer.learning.mirror import Mirror
from trainer.learning.whitening import Whitening

_DECAY, _SQUARE_DECAY, _EPSILON = 0.9, 0.999, 1e-8
_LARGEST_GRADIENT_NORM = 1.0
# A policy's own parameters, such as its deviations, act alone rather than by the thousand. At
# the layers' rate they would hardly move in a run of a minute.
_OWN_PARAMETER_PACE = 30.0


class Optimiser:
    """Makes the module's parameters views of the one vector `values`."""

    def __init__(self, module: nn.Module) -> None:
        self._parameters = list(module.parameters())
        self.values = nn.utils.parameters_to_vector(self._parameters).detach()
        nn.utils.vector_to_parameters(self.values, self._parameters)
        self._pace = torch.ones_like(self.values)
        self._pace[: sum(own.numel() for own in module.parameters(False))] = _OWN_PARAMETER_PACE
        self._mirror: Mirror | None = None
        self.state = {
            "steps": torch.tensor(0),
            "mean": torch.zeros_like(self.values),
            "square": torch.zeros_like(self.values),
        }

    def for_another_loss(self) -> "Optimiser":
        """Moves the same parameters, with running averages of its own."""
        other = copy.copy(self)
        other.state = {name: torch.zeros_like(average) for name, average in self.state.items()}
        return other

    def tie(self, mirror: Mirror) -> None:
        """Makes the parameters their own mirror image, and keeps them so."""
        index, image = torch.arange(len(self.values)), mirror(self.values)
        # The first of each pair is copied. A parameter that is its own negative becomes zero.
        share = 0.5 + 0.5 * torch.sign(index - mirror.order)
        self.values.lerp_(image, share)
        self._mirror = mirror

    def untie_if_lopsided(self) -> bool:
        """For after loading parameters. Returns whether they are still tied."""
        if self._mirror and not torch.allclose(self.values, self._mirror(self.values), atol=1e-3):
            self._mirror = None
        return self._mirror is not None

    def forget(self) -> None:
        """Drops the running averages, before a change to another kind of loss."""
        for average in self.state.values():
            average.zero_()

    def descend(self, loss: Tensor, rate: float) -> None:
        self.follow(self.slope_of(loss), rate)

    def slope_of(self, loss: Tensor) -> Tensor:
        """The gradient, laid out as `values`."""
        slopes = torch.autograd.grad(loss, self._parameters, materialize_grads=True)
        return torch.cat([each.flatten() for each in slopes])

    def follow(self, slope: Tensor, rate: float, whitening: Whitening | None = None) -> None:
        slope = self._even(slope)
        if whitening:
            slope = whitening(slope)
        norm = slope.norm().item()
        if not norm < torch.inf:  # one bad batch must not reach the weights
            return
        slope *= _LARGEST_GRADIENT_NORM / max(norm, _LARGEST_GRADIENT_NORM)
        steps = int(self.state["steps"].add_(1))
        mean = self.state["mean"].lerp_(slope, 1.0 - _DECAY)
        square = self.state["square"].lerp_(slope * slope, 1.0 - _SQUARE_DECAY)
        size = (square / (1.0 - _SQUARE_DECAY**steps)).sqrt_().add_(_EPSILON)
        step = (mean * self._pace).mul_(-rate / (1.0 - _DECAY**steps)).div_(size)
        # A batch is never quite its own mirror image, and so neither is its whitening.
        self.values += self._even(whitening(step)) if whitening else step

    def _even(self, vector: Tensor) -> Tensor:
        return 0.5 * (vector + self._mirror(vector)) if self._mirror else vector
