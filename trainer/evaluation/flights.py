"""A kick's figures: how the ball left, and how its flight bent. See docs/scores.md."""

from typing import Any

import torch
from torch import Tensor

from animation.handling.ball import FreeBall

from trainer.brain import rotations
from trainer.evaluation.episodes import Episodes
from trainer.tasks.kick import Kick
from trainer.tasks.skill import Skill


def bow_and_turn(ball: FreeBall, launch: Tensor) -> tuple[Tensor, Tensor]:
    """From above, for flights from `launch` [13, N] to their landing. Bending left is positive.

    The bow [N] is the flight's greatest distance from its chord, and the turn [N] is in radians.
    """
    from env_bridge.embedded.air import fly_to_landing

    paths = torch.from_numpy(fly_to_landing(ball, launch.T.double().numpy())).permute(1, 2, 0)
    moved_m, first, last = paths[:, :2] - paths[0, :2], paths[0, 3:5], paths[-1, 3:5]
    chord = moved_m[-1] / rotations.length(moved_m[-1]).clamp(min=1e-6)
    right_m = -(moved_m * rotations.left_of(chord)).sum(dim=1)
    bow_m = right_m.take_along_dim(right_m.abs().argmax(dim=0, keepdim=True), dim=0)[0]
    turn_rad = torch.atan2((rotations.left_of(first) * last).sum(dim=0), (first * last).sum(dim=0))
    return bow_m.float(), turn_rad.float()


def kick_figures(episodes: Episodes, skill: Skill) -> dict[str, Any]:
    """Means over every attempt, for the way that its foot bends a ball. A miss counts as 0."""
    outcome, ball = episodes.outcome, skill.settings.kick.ball
    assert outcome is not None
    correct = outcome["reliable"]
    responses = dict(zip(Kick.channels, outcome["responses"], strict=True))
    side = outcome["side"]
    bow_m, turn_rad = (correct * side * each for each in bow_and_turn(ball, outcome["launch"]))
    each = {
        "correct_foot": correct,
        "spin_rad_s": responses["spin_rad_s"].nan_to_num(),
        "ball_speed_m_s": responses["speed_m_s"].nan_to_num(),
        "bow_m": bow_m,
        "heading_change_deg": turn_rad.rad2deg(),
    }
    measured = {name: own for name, own in responses.items() if not own.isnan().all()}
    means = {name: round(own.nanmean().item(), 4) for name, own in measured.items()}
    return {name: round(own.mean().item(), 4) for name, own in each.items()} | {"responses": means}
