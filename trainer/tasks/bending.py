"""How far a ball's free flight bends."""

import torch
from torch import Tensor

from animation.handling.ball import FreeBall
from env_bridge.embedded.air import fly_to_landing
from trainer.brain import rotations


def bow_and_turn(ball: FreeBall, launch: Tensor) -> tuple[Tensor, Tensor]:
    """From above, for flights from `launch` [13, N] to their landing. Bending left is positive.

    The bow [N] is the flight's greatest distance from its chord, and the turn [N] is in radians.
    """
    paths = (
        torch.from_numpy(fly_to_landing(ball, launch.T.double().numpy())).float().permute(1, 2, 0)
    )
    moved_m, first, last = paths[:, :2] - paths[0, :2], paths[0, 3:5], paths[-1, 3:5]
    chord = moved_m[-1] / rotations.length(moved_m[-1]).clamp(min=1e-6)
    right_m = -(moved_m * rotations.left_of(chord)).sum(dim=1)
    bow_m = right_m.take_along_dim(right_m.abs().argmax(dim=0, keepdim=True), dim=0)[0]
    turn_rad = torch.atan2((rotations.left_of(first) * last).sum(dim=0), (first * last).sum(dim=0))
    return bow_m, turn_rad
