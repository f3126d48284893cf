"""The page's section on an evolving run: its stages, and a kicked ball's flights from above."""

from dataclasses import dataclass
from typing import Any

from animation.handling.ball import FreeBall
from trainer.evolving.history import History
from trainer.evolving.matched import FULL_SCORE, regrets
from trainer.evolving.sensitivity import judged
from trainer.evolving.tracks import tracks_from_above
from trainer.reporting import charts
from trainer.tasks.responses import Objective
from trainer.tasks.skill import TASKS, Skill

_METHODS = {
    "rise": "RISE chose the edit that made the rewards most sensitive to what was still lacking, "
    "and kept it only if the responses came nearer their targets and stayed reliable.",
    "curriculum": "A curriculum chose the edit whose rewards had been changing fastest, and kept "
    "every one.",
    "final": "The rewards were never edited.",
    "unranked": "Edits were drawn at random, and kept only if the responses came nearer their "
    "targets and stayed reliable.",
    "unchecked": "Edits were chosen as RISE chooses them, and every one was kept.",
}
_MOST_FLIGHTS = 24


@dataclass(frozen=True)
class Flights:
    plan: charts.Plan
    first: list[str]  # each an SVG polyline's points
    last: list[str]


def evolution_content(history: History, skill: Skill) -> dict[str, Any]:
    log, settings = history.log, skill.settings
    wish = Objective(TASKS[settings.task].channels, settings.responses)
    coverage = [(regrets(wish, each) == 0.0).mean() for each in (history.first, history.accepted)]
    return {
        "log": log,
        "method": _METHODS[settings.evolve.method] if settings.evolve else "",
        "contexts": len(history.first.reliable),
        "full_score": FULL_SCORE,
        "wish": wish,
        "parameters": log.kept[-1].parameters if log.kept else {},
        "coverage": coverage if judged(wish).any() else None,
        "flights": _flights(history, settings.free_ball) if settings.free_ball else None,
    }


def _flights(history: History, ball: FreeBall) -> Flights | None:
    first, last = (
        tracks_from_above(ball, probe, _MOST_FLIGHTS) for probe in (history.first, history.accepted)
    )
    if not first + last:
        return None
    plan = charts.plan_of(first + last)
    return Flights(plan, [*map(plan.line, first)], [*map(plan.line, last)])
