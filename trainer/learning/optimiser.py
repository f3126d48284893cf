"""Adam with clipped gradients, whose state is plain tensors."""

import torch
from torch import Tensor, nn

_LARGEST_GRADIENT_NORM = 1.0
# A policy's own parameters, such as its deviations, act alone rather than by the thousand. At
# the layers' rate they would hardly move in a run of a minute.
_OWN_PARAMETER_PACE = 30.0


class Optimiser:
    def __init__(self, module: nn.Module) -> None:
        self._parameters = list(module.parameters())
        own = list(module.parameters(recurse=False))
        groups = [{"params": self._parameters[len(own) :], "pace": 1.0}]
        groups += [{"params": own, "pace": _OWN_PARAMETER_PACE}] if own else []
        self._adam = torch.optim.Adam(groups, fused=True)

    def descend(self, loss: Tensor, rate: float) -> None:
        for group in self._adam.param_groups:
            group["lr"] = rate * group["pace"]
        self._adam.zero_grad()
        loss.backward()
        norm = nn.utils.clip_grad_norm_(self._parameters, _LARGEST_GRADIENT_NORM, foreach=True)
        if norm.isfinite():  # one bad batch must not reach the weights
            self._adam.step()

    def tensors(self) -> dict[str, Tensor]:
        state = self._adam.state_dict()["state"]
        return {f"{index}.{name}": x for index, own in state.items() for name, x in own.items()}

    def load_tensors(self, tensors: dict[str, Tensor]) -> None:
        state: dict[int, dict[str, Tensor]] = {}
        for key, tensor in tensors.items():
            index, name = key.split(".")
            state.setdefault(int(index), {})[name] = tensor
        self._adam.load_state_dict(self._adam.state_dict() | {"state": state})
