"""Examines the policy during training, to find the best one and to know when to stop."""

from dataclasses import dataclass
from typing import Any

from torch import Tensor

from trainer.brain.brain import Brain
from trainer.config.skill import Target
from trainer.evaluation.episodes import run_episodes
from trainer.evaluation.figures import core_figures
from trainer.tasks.skill import Skill
from trainer.tasks.world import World

# Above any seed that `footwork eval` takes, so a scorecard's episodes are always unseen.
_FIRST_SEED = 2**39
_SHORT_EPISODES, _FULL_EPISODES = 24, 100
_SHORT_SECONDS = 10.0


@dataclass(frozen=True)
class Exam:
    figures: dict[str, Any]
    score: float  # of the short exam, which is the same every time; higher is better
    passed: bool


def examine(brain: Brain, skill: Skill, step: int) -> Exam:
    """A short exam, and only if that meets the target, a full one on episodes of its own."""
    settings, target = skill.settings, skill.settings.target

    def act(world: World) -> tuple[Tensor, Tensor]:
        return brain.act(world.seen), world.seen.next_memory

    def sit(count: int, seconds: float, seed: int) -> dict[str, Any]:
        push_newtons = target.push_newtons if target else 0.0
        played = run_episodes(skill, act, count, seconds, seed, settings.engine, push_newtons)
        return core_figures(played, 1.0 / settings.control_hz)

    # A clip longer than the short exam would otherwise never be examined to its end.
    longest_s = max(motion.seconds for motion in skill.table.motions)
    seconds = min(max(_SHORT_SECONDS, longest_s), settings.episode_seconds)
    figures = sit(_SHORT_EPISODES, seconds, _FIRST_SEED)
    score = (
        figures["survival"]
        + figures["seconds_upright"] / seconds
        - (figures["pose_error_cm"] or 0.0) / 20.0
        - (figures["foot_slip_cm_s"] or 0.0) / 100.0
    )
    if target is None or not meets(figures, target):
        return Exam(figures, score, passed=False)
    figures = sit(_FULL_EPISODES, settings.episode_seconds, _FIRST_SEED + 1 + step)
    return Exam(figures, score, meets(figures, target))


def meets(figures: dict[str, Any], target: Target) -> bool:
    """A figure with nothing to measure, such as `success` in a task with no attempts, is met."""
    at_least = [(figures["survival"], target.survival), (figures["success"], target.success)]
    at_least += [
        (target.pose_error_cm, figures["pose_error_cm"]),
        (target.foot_slip_cm_s, figures["foot_slip_cm_s"]),
    ]
    return all(high >= low for high, low in at_least if high is not None and low is not None)


def in_words(figures: dict[str, Any]) -> str:
    phrases = {
        "survival": "survival {:.0%}",
        "success": "success {:.0%}",
        "pose_error_cm": "pose error {:.1f} cm",
        "foot_slip_cm_s": "foot slip {:.1f} cm/s",
    }
    return ", ".join(
        phrase.format(figures[key]) for key, phrase in phrases.items() if figures[key] is not None
    )
