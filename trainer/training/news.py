"""What a run tells those who watch it: its newest weights, and its curves so far."""

import itertools
import math
from collections.abc import Mapping
from statistics import fmean

from trainer.training.learner import Learner

REWARD, EXAM_SURVIVAL, PRACTICE_SURVIVAL = "Reward/", "Exam/survival", "Practice/survival"
PRACTICE_SECONDS = 5.0
_FAILURES = "Environment/Failures per 1000 Steps"
_MOST_POINTS = 400

Point = tuple[int, dict[str, float]]  # samples so far, and figures


class News:
    """Watchers read it from their own threads, and share nothing else with the training."""

    def __init__(self, learner: Learner) -> None:
        self._learner = learner
        self.skill, self.max_steps = learner.skill, learner.behavior.max_steps
        self.layer_sizes = learner.behavior.network_settings.layer_sizes()
        self.points: list[Point] = []
        self.publish({})

    def publish(self, figures: Mapping[str, float]) -> None:
        """Call it from the training's thread, with the figures of an update or an exam."""
        weights = self._learner.brain.state_dict()
        self.weights = {name: tensor.to("cpu", copy=True) for name, tensor in weights.items()}
        kept = {k: value for k, value in figures.items() if k.startswith((REWARD, EXAM_SURVIVAL))}
        if _FAILURES in figures:
            steps = PRACTICE_SECONDS * self.skill.settings.control_hz
            kept[PRACTICE_SURVIVAL] = math.exp(-steps * figures[_FAILURES] / 1000.0)
        points = [*self.points, (self._learner.steps, kept)]
        self.points = points if len(points) <= _MOST_POINTS else _merged(points, _MOST_POINTS // 2)


def _merged(points: list[Point], spans: int) -> list[Point]:
    """The means over equal spans of samples, so that a run's memory does not grow with it."""
    first, last = points[0][0], points[-1][0]
    merged = []
    for _, group in itertools.groupby(
        points, lambda p: (p[0] - first) * spans // (last - first + 1)
    ):
        steps, figures = zip(*group, strict=True)
        names = dict.fromkeys(name for each in figures for name in each)
        means = {name: fmean(each[name] for each in figures if name in each) for name in names}
        merged.append((steps[-1], means))
    return merged
