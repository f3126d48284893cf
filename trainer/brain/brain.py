"""The whole controller. Training runs it piece by piece, and the ONNX file is its trace."""

from typing import Literal

import torch
from torch import Tensor, nn

from trainer.brain.features import FEATURES
from trainer.brain.perception import Percept, Perception
from trainer.learning.networks import Normaliser, perceptron

ACTION_SCALE_RAD = 0.3  # for an output of 1 from the network


class Brain(nn.Module):
    def __init__(
        self,
        perception: Perception,
        layer_sizes: list[int],
        actions: Literal["residual", "absolute"],
        generator: torch.Generator,
    ) -> None:
        super().__init__()
        self.perception = perception
        self._body = perception.body
        self._residual = actions == "residual"
        self.action_size = self._body.kinematics.dof_count
        blank = perception(*self.blank_inputs(1))
        self.feature_layout = {
            name: len(term.measure(blank, self._body)) for name, term in FEATURES.items()
        }
        feature_count = sum(self.feature_layout.values())
        self.normaliser = Normaliser(feature_count)
        self.actor = perceptron(feature_count, layer_sizes, self.action_size, generator, 0.01)

    def blank_inputs(self, count: int) -> tuple[Tensor, Tensor]:
        """Zero inputs and zero memory for `count` characters."""
        inputs, memory = self.perception.input_layout, self.perception.memory_layout
        return torch.zeros(count, sum(inputs.values())), torch.zeros(count, sum(memory.values()))

    def features(self, seen: Percept) -> Tensor:
        """[N, features], before normalising."""
        return torch.cat([term.measure(seen, self._body) for term in FEATURES.values()]).T

    def targets(self, seen: Percept, action: Tensor) -> Tensor:
        """The joint targets [N, D] for the network's output [N, D]."""
        wish = action.T.contiguous() * ACTION_SCALE_RAD
        if self._residual:
            wish = wish + seen.reference.joint_target
        return self._body.safe_target(seen.state, wish).T

    def action_for(self, seen: Percept, residual_rad: Tensor) -> Tensor:
        """The output [N, D] that asks for the reference's targets plus `residual_rad` [D, N]."""
        wish = residual_rad if self._residual else residual_rad + seen.reference.joint_target
        return wish.T / ACTION_SCALE_RAD

    def act(self, seen: Percept) -> Tensor:
        """The joint targets [N, D] of the policy's mean action."""
        return self.targets(seen, self.actor(self.normaliser(self.features(seen))))

    def forward(self, inputs: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        """Joint targets [N, D] and the next memory [N, M]."""
        seen = self.perception(inputs, memory)
        return self.act(seen), seen.next_memory
