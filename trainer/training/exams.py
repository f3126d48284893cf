"""Examines the policy during training, to find the best one and to know when to stop."""

from typing import Any

from torch import Tensor

from env_bridge.engines import EngineSource
from trainer.brain.brain import Brain
from trainer.config.skill import Target
from trainer.evaluation.brain_file import BrainFile
from trainer.evaluation.episodes import Episodes, run_episodes
from trainer.evaluation.figures import core_figures
from trainer.tasks.skill import TASKS, Skill
from trainer.tasks.world import World

# Above any seed that `footwork eval` takes, so a scorecard's episodes are always unseen.
_FIRST_SEED = 2**39
_SHORT_EPISODES, _SHORT_SECONDS = 32, 6.0
_JUDGED_EPISODES = 64
FULL_EPISODES = 100
UNSEEN_SEED = _FIRST_SEED - 1  # no exam has it, so it has had no say in which brain is the best
PROBE_SEED = _FIRST_SEED - 2  # of an evolving run's fixed contexts


class ExamFigures(dict[str, Any]):
    """Stored as its figures alone. Until then it also has the episodes, for the run's report."""

    episodes: Episodes


def short_exam(brain: Brain, skill: Skill, source: EngineSource) -> tuple[dict[str, Any], float]:
    """The figures, and one score by which higher is better. Its episodes are always the same."""
    settings = skill.settings

    def act(world: World) -> tuple[Tensor, Tensor]:
        return brain.act(world.seen)

    # A longer clip would otherwise never be examined to its end.
    longest_s = max(motion.seconds for motion in skill.table.motions)
    attempts_s = TASKS[settings.task].exam_s
    seconds = min(attempts_s or max(_SHORT_SECONDS, longest_s), settings.episode_seconds)
    count = _JUDGED_EPISODES if attempts_s else _SHORT_EPISODES
    played = run_episodes(
        _at_its_hardest(skill).with_settings(scoring_physics_hz=None),
        act,
        count,
        seconds,
        _FIRST_SEED,
        source,
        exam_push_n(skill),
    )
    figures = core_figures(played, 1.0 / settings.control_hz)
    progress = figures["success"] or 0.0
    if not attempts_s:
        figures["success"] = None  # too short for an attempt to run its course
        progress = figures["seconds_upright"] / seconds
    score = (
        figures["survival"]
        + progress
        - (figures["pose_error_cm"] or 0.0) / 20.0
        - (figures["foot_slip_cm_s"] or 0.0) / 100.0
    )
    return figures, score


def full_exam(
    file: BrainFile, step: int, target: Target | None, source: EngineSource
) -> ExamFigures | None:
    """The exported file's figures, on new episodes. None once `target` is out of reach."""
    skill, settings = file.skill, file.skill.settings
    least_survival = (target.survival or 0.0) if target else 0.0
    most_falls = round((1.0 - least_survival) * FULL_EPISODES, 6)
    played = run_episodes(
        _at_its_hardest(skill),
        lambda world: file(world.inputs, world.memory),
        FULL_EPISODES,
        settings.episode_seconds,
        _FIRST_SEED + 1 + step,
        source,
        exam_push_n(skill),
        most_falls,
    )
    if played.fell[:, -1].sum() > most_falls:
        return None
    figures = ExamFigures(core_figures(played, 1.0 / settings.control_hz))
    figures.episodes = played
    return figures


def _at_its_hardest(skill: Skill) -> Skill:
    terrain = skill.settings.terrain
    return skill.in_scene(terrain.train_up_to if terrain else None)


def exam_push_n(skill: Skill) -> float:
    return skill.settings.target.push_newtons if skill.settings.target else 0.0


def meets(figures: dict[str, Any], target: Target) -> bool:
    """A figure with nothing to measure, such as `success` in a task with no attempts, is met."""
    at_least = [(figures["survival"], target.survival), (figures["success"], target.success)]
    at_least += [
        (target.pose_limit_cm, figures["pose_error_cm"]),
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
