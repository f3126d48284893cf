"""Lets an optimiser work as if each layer's inputs were uncorrelated, and all of one size.

A body's features move together, and so do the units after a ReLU. Plain steps spend most of a
policy's allowed change on the few directions in which the inputs vary most.
"""

import itertools
from collections.abc import Callable

import torch
from torch import Tensor, nn

# Of the inputs' mean square. A direction in which they hardly vary is not magnified without end.
_DAMPING = 0.05


class Whitening:
    """A symmetric linear map of `module`'s parameters, laid end to end.

    It is measured on whatever `run_batch` passes through the plain linear layers, and leaves any
    other parameter alone. Apply it to a slope before the optimiser, and to the step after.
    """

    def __init__(self, module: nn.Module, run_batch: Callable[[], object]) -> None:
        parameters = list(module.parameters())
        starts = itertools.accumulate((each.numel() for each in parameters), initial=0)
        start_of: dict[Tensor, int] = dict(zip(parameters, starts, strict=False))
        self._layers = [
            (start_of[layer.weight], layer.out_features, matrix)
            for layer, inputs in _inputs_of_layers(module, run_batch).items()
            if (matrix := _inverse_root(inputs)) is not None
        ]

    def __call__(self, vector: Tensor) -> Tensor:
        result = vector.clone()
        for start, outputs, matrix in self._layers:
            block = result[start : start + outputs * len(matrix)]
            weight, bias = block[:-outputs].view(outputs, -1), block[-outputs:]
            mapped = torch.cat([weight, bias[:, None]], dim=1) @ matrix
            weight[:], bias[:] = mapped[:, :-1], mapped[:, -1]
        return result


@torch.no_grad()
def _inputs_of_layers(
    module: nn.Module, run_batch: Callable[[], object]
) -> dict[nn.Linear, Tensor]:
    seen: dict[nn.Linear, Tensor] = {}
    hooks = [
        layer.register_forward_pre_hook(lambda layer, given: seen.update({layer: given[0]}))
        for layer in module.modules()
        if type(layer) is nn.Linear and layer.bias is not None
    ]
    try:
        run_batch()
    finally:
        for hook in hooks:
            hook.remove()
    return seen


def _inverse_root(inputs: Tensor) -> Tensor | None:
    """Of the second moments of `inputs` [n, size] and the bias's 1. None if any is not finite.

    Unlike a Cholesky factor, this root changes little from batch to batch, so the optimiser's
    running averages keep their meaning, and it treats left and right alike.
    """
    inputs = nn.functional.pad(inputs.float(), (0, 1), value=1.0)
    moments = inputs.T @ inputs
    moments /= moments.diagonal().mean()
    if not moments.isfinite().all():
        return None
    moments.diagonal().add_(_DAMPING)
    sizes, directions = torch.linalg.eigh(moments)
    return (directions * sizes.rsqrt()) @ directions.T
