"""The scorecard's `football` block, as docs/ball.md defines it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from animation.measures.rolling import Roll, measure_roll
from animation.measures.solids import solids_of
from trainer.evaluation.episodes import Episodes
from trainer.tasks.football import football_among
from trainer.tasks.skill import Skill
from trainer.tasks.stage import props_of

_WALKS_ON_M = 0.5


def football_states(episodes: Episodes, skill: Skill) -> Tensor | None:
    """[E, T, 13], if there was one."""
    index = football_among(props_of(skill)) if skill.settings.football else None
    return None if index is None else episodes.props[:, :, index]


def rolls_of(episodes: Episodes, skill: Skill) -> list[Roll]:
    """One for each episode, up to its end. None at all without a football."""
    if (states := football_states(episodes, skill)) is None or not skill.settings.football:
        return []
    step_s, radius_m = 1.0 / skill.settings.control_hz, skill.settings.football.radius_m
    solids, rolls = solids_of(skill.character), []
    for episode, steps in enumerate(episodes.alive.sum(dim=1).clamp(min=2).tolist()):
        ball, pos, turn = (
            part[episode, :steps].double().numpy()
            for part in (states, episodes.body_pos, episodes.body_quat)
        )
        bodies = solids.posed(pos, turn)
        rolls.append(measure_roll(step_s, radius_m, ball[:, :3], ball[:, 10:], bodies))
    return rolls


def football_figures(episodes: Episodes, skill: Skill, survived: Tensor) -> dict[str, Any]:
    """All but `met` are over the episodes in which a foot met it. `survived` is [E]."""
    rolls, feet = rolls_of(episodes, skill), skill.kinematics.feet
    met = {e: roll for e, roll in enumerate(rolls) if np.isin(roll.struck_by, feet).any()}
    slowing = [roll.slowing_m_s2 for roll in met.values() if roll.slowing_m_s2 is not None]
    walks_on = [
        bool(survived[e]) and _gets_away(episodes.body_pos[e, roll.struck_at[0] :, 0, :2])
        for e, roll in met.items()
    ]
    return {
        "met": _share([episode in met for episode in range(len(rolls))]),
        "met_at_s": _median([r.struck_at[0] / skill.settings.control_hz for r in met.values()]),
        "slowing_m_s2": _median(slowing),
        "distance_m": _median([roll.distance_m for roll in met.values()]),
        "stops": _share([roll.stops for roll in met.values()]),
        "walks_on": _share(walks_on),
    }


def _gets_away(path_m: Tensor) -> bool:
    """From the first of the places [T, 2]."""
    return bool(torch.linalg.vector_norm(path_m - path_m[0], dim=1).max() > _WALKS_ON_M)


def _share(flags: Sequence[bool]) -> float | None:
    return round(float(np.mean(flags)), 4) if flags else None


def _median(values: Sequence[float]) -> float | None:
    return round(float(np.median(values)), 3) if values else None
