"""The whole controller. Training runs it piece by piece, and the ONNX file is its trace."""

from typing import Literal

import torch
from torch import Tensor, nn

from trainer.brain.features import Feature, features_of
from trainer.brain.perception import Percept, Perception
from trainer.brain.rotations import column
from trainer.brain.stored_layers import widths_of
from trainer.learning.networks import Normaliser, perceptron

ACTION_SCALE_RAD = 0.3  # for an output of 1 from the network
SLOWEST_PACE, FASTEST_PACE = 0.7, 1.4
_PACE_SCALE = 0.4  # likewise


class Exportable(nn.Module):
    """What a brain file is traced from. Its `forward` is as `Brain`'s."""

    perception: Perception
    target_size: int
    feature_layout: dict[str, int]


class Brain(Exportable):
    """The network has an output for each of D joint coordinates, and may have one for the pace."""

    holds_steps = 1  # in practice, each of its choices stands for so many control steps

    def __init__(
        self,
        perception: Perception,
        layer_sizes: list[int],
        actions: Literal["residual", "absolute"],
        generator: torch.Generator,
        terms: dict[str, Feature] | None = None,
        action_size: int | None = None,
    ) -> None:
        """The last two are for a subclass whose network sees and sets something else."""
        super().__init__()
        self.perception = perception
        self._body = perception.body
        self._residual = actions == "residual"
        kinematics = self._body.kinematics
        self.target_size = kinematics.dof_count
        self.action_size = action_size or self.target_size + perception.adaptive_timing
        lag_s = kinematics.damping_nms_rad / kinematics.stiffness_nm_rad
        self._lead_s = column(perception.reference.lead_s + lag_s)
        self.terms = terms or features_of(perception)
        blank = perception(*perception.blank_inputs(1))
        self.feature_layout = {
            name: len(term.measure(blank, self._body)) for name, term in self.terms.items()
        }
        feature_count = sum(self.feature_layout.values())
        self.map_shape = perception.heightmap.shape if perception.heightmap else None
        self.normaliser = Normaliser(feature_count, self.feature_layout.get("heightmap", 0))
        self.actor = perceptron(
            feature_count, layer_sizes, self.action_size, generator, 0.01, self.map_shape
        )

    def features(self, seen: Percept) -> Tensor:
        """[N, features], before normalising."""
        return torch.cat([term.measure(seen, self._body) for term in self.terms.values()]).T

    def respond(self, seen: Percept, action: Tensor) -> tuple[Tensor, Tensor]:
        """Joint targets [N, D] and the next memory [N, M], for the network's output [N, A]."""
        action, memory = action.T.contiguous(), seen.next_memory
        wish = action[: self.target_size] * ACTION_SCALE_RAD
        wish = self.perception.steering.emboldened(wish, seen.command)
        followed = seen.reference.joint_target
        if self.perception.adaptive_timing:
            pace = pace_of(action[-1])
            followed = followed + (pace - 1.0) * self._lead_s * seen.reference.joint_vel
            phase = self.perception.phase_after(seen.phase, seen.reference, pace)
            memory = torch.cat([phase.unsqueeze(1), memory[:, 1:]], dim=1)
        if self._residual:
            wish = wish + followed
        return self._body.safe_target(seen.state, wish).T, memory

    def wish_rad(self, output: Tensor) -> Tensor:
        """[N, A]: the network's `output`, as the rewards judge it."""
        return output * ACTION_SCALE_RAD

    def action_for(self, seen: Percept, residual_rad: Tensor) -> Tensor:
        """The output [N, A] that asks for the reference's targets plus `residual_rad` [D, N]."""
        wish = residual_rad if self._residual else residual_rad + seen.reference.joint_target
        return nn.functional.pad(wish.T / ACTION_SCALE_RAD, (0, self.action_size - len(wish)))

    def act(self, seen: Percept) -> tuple[Tensor, Tensor]:
        """As `respond`, for the policy's mean action."""
        return self.respond(seen, self.actor(self.normaliser(self.features(seen))))

    def forward(self, inputs: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        return self.act(self.perception(inputs, memory))


def layer_sizes_of(weights: dict[str, Tensor]) -> list[int]:
    """The hidden layers of a brain with this `state_dict`."""
    return widths_of(weights, "actor.")[1:-1]


def pace_of(output: Tensor) -> Tensor:
    """The phase's rate, over the clip's own, that the network's last output asks for."""
    return (1.0 + _PACE_SCALE * output).clamp(SLOWEST_PACE, FASTEST_PACE)
