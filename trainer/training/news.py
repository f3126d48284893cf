"""What a run tells those who watch it: its newest weights, and its curves so far."""

import math
from collections.abc import Mapping

from trainer.training.learner import Learner

REWARD, EXAM_SURVIVAL, PRACTICE_SURVIVAL = "Reward/", "Exam/survival", "Practice/survival"
PRACTICE_SECONDS = 5.0
_FAILURES = "Environment/Failures per 1000 Steps"


class News:
    """Watchers read it from their own threads, and share nothing else with the training."""

    def __init__(self, learner: Learner) -> None:
        self._learner = learner
        self.skill, self.max_steps = learner.skill, learner.behavior.max_steps
        self.layer_sizes = learner.behavior.network_settings.layer_sizes()
        self.points: list[tuple[int, dict[str, float]]] = []  # samples so far, and figures
        self.publish({})

    def publish(self, figures: Mapping[str, float]) -> None:
        """Call it from the training's thread, with the figures of an update or an exam."""
        weights = self._learner.brain.state_dict()
        self.weights = {name: tensor.to("cpu", copy=True) for name, tensor in weights.items()}
        kept = {k: value for k, value in figures.items() if k.startswith((REWARD, EXAM_SURVIVAL))}
        if _FAILURES in figures:
            steps = PRACTICE_SECONDS * self.skill.settings.control_hz
            kept[PRACTICE_SURVIVAL] = math.exp(-steps * figures[_FAILURES] / 1000.0)
        self.points.append((self._learner.steps, kept))
