"""A kick's figures: how the ball left, and how its flight bent. See docs/scores.md."""

from typing import Any

from trainer.evaluation.episodes import Episodes
from trainer.tasks.bending import bow_and_turn
from trainer.tasks.free_kick import bends_as_told, scored_round_the_wall
from trainer.tasks.skill import TASKS, Skill


def kick_figures(episodes: Episodes, skill: Skill) -> dict[str, Any]:
    """Means over every attempt, for the way that its foot bends a ball. A miss counts as 0."""
    outcome, ball = episodes.outcome, skill.settings.kick.ball
    assert outcome is not None
    correct = outcome["reliable"]
    responses = dict(zip(TASKS[skill.settings.task].channels, outcome["responses"], strict=True))
    side = outcome["side"]
    bow_m, turn_rad = (correct * side * each for each in bow_and_turn(ball, outcome["launch"]))
    each = {
        "correct_foot": correct,
        "spin_rad_s": responses["spin_rad_s"].nan_to_num(),
        "ball_speed_m_s": responses["speed_m_s"].nan_to_num(),
        "bow_m": bow_m,
        "heading_change_deg": turn_rad.rad2deg(),
    }
    if skill.settings.task == "free_kick":
        each["bends_as_told"] = bends_as_told(outcome).float()
        each["scored_round_the_wall"] = scored_round_the_wall(outcome).float()
    measured = {name: own for name, own in responses.items() if not own.isnan().all()}
    means = {name: round(own.nanmean().item(), 4) for name, own in measured.items()}
    return {name: round(own.mean().item(), 4) for name, own in each.items()} | {"responses": means}
