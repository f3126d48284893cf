"""Writes a run's report: cheaply as the run ends, or in full on request."""

import contextlib
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from animation.errors import InputError
from animation.files.atomic import write_atomically
from animation.files.validation import load_model
from env_bridge.engines import exam_source
from trainer.config.behavior import BehaviorSettings
from trainer.config.settings import RunConfig
from trainer.evaluation.brain_file import BrainFile
from trainer.reporting.content import Run, scene_content, skill_content
from trainer.reporting.rendering import render
from trainer.reporting.trial import Trial, run_trial
from trainer.runs.folder import REPORT_FILE, RunFolder
from trainer.runs.locating import find_brain
from trainer.runs.skins import find_skin
from trainer.tasks.skill import Skill
from trainer.threads import one_torch_thread
from trainer.training.exams import UNSEEN_SEED, ExamFigures, exam_push_n

# A step costs much the same for one character as for a few, so a glance is counted in steps.
_GLANCE_EPISODES, _GLANCE_STEPS, _HURRIED_STEPS, _HURRY_WITHIN_S = 8, 135, 45, 1.5


def end_with_report(folder: RunFolder, write: Callable[[], Path]) -> None:
    """Whatever goes wrong in `write`, the run has succeeded."""
    try:
        print(f"Open {write()} to see how it went.", flush=True)
    except (Exception, KeyboardInterrupt) as error:
        with contextlib.suppress(OSError):
            (folder.path / REPORT_FILE).unlink()  # it would be of an earlier brain
        cause = " ".join(f"{type(error).__name__}: {error}".split()).rstrip(":.")
        print(f"There is no report ({cause}). Try 'footwork report {folder.path}'.", flush=True)


def quick_report(
    config: RunConfig, skill: Skill | None, exam: dict[str, Any] | None, deadline: float
) -> Path:
    """`skill` is the exported brain's, if at hand. `deadline` is on the monotonic clock."""
    run = _open(RunFolder(config.checkpoint_settings.run_path), config)
    ((name, behavior),) = run.behaviors.items()
    hurried, path = deadline - time.monotonic() < _HURRY_WITHIN_S, run.folder.brain_path(name)
    if skill and isinstance(exam, ExamFigures):
        trial = Trial(
            skill, exam.episodes, "exam", exam_push_n(skill), exam_source(skill.settings.engine)
        )
    else:
        file = BrainFile(path)
        file.skill = skill = skill or file.skill  # which saves baking its motions again
        settings, clips = skill.settings, len(skill.table.motions)
        steps = _HURRIED_STEPS if hurried else _GLANCE_STEPS
        seconds = min(steps / settings.control_hz, settings.episode_seconds)
        count = max(_GLANCE_EPISODES, clips if settings.task == "imitate" else 0)
        trial = run_trial(file, "glance", count, seconds, UNSEEN_SEED, _push_n(behavior))
    return _write_skill(run, trial, path)


def scene_report(config: RunConfig) -> Path:
    return _write_scene(_open(RunFolder(config.checkpoint_settings.run_path), config))


def full_report(run_path: Path, episodes: int) -> Path:
    """On the episodes of `footwork eval`, under the target's pushes."""
    folder = RunFolder(run_path)
    try:
        config = load_model(folder.configuration_path, RunConfig)
    except InputError as error:
        raise InputError(f"Only a run of Footwork's own trainer has a report. {error}") from None
    run = _open(folder, config)
    if not config.has_skill:
        return _write_scene(run)
    (behavior,), path = run.behaviors.values(), find_brain(str(run_path))
    file = BrainFile(path)
    file.skill = file.skill.in_scene(None, scene=behavior.skill.scene if behavior.skill else None)
    with one_torch_thread():
        seconds = file.skill.settings.episode_seconds
        trial = run_trial(file, "scoring", episodes, seconds, 0, _push_n(behavior))
        return _write_skill(run, trial, path)


def _open(folder: RunFolder, config: RunConfig) -> Run:
    return Run(folder, config.behaviors, folder.read_summary() or {})


def _push_n(behavior: BehaviorSettings) -> float:
    return behavior.skill.target.push_newtons if behavior.skill and behavior.skill.target else 0.0


def _write_skill(run: Run, trial: Trial, brain: Path) -> Path:
    skin = find_skin(brain, trial.skill.character)
    return _write(run, render("skill.html", skill_content(run, trial, skin)))


def _write_scene(run: Run) -> Path:
    return _write(run, render("scene.html", scene_content(run)))


def _write(run: Run, page: bytes) -> Path:
    write_atomically(run.folder.path / REPORT_FILE, page)
    return run.folder.path / REPORT_FILE
