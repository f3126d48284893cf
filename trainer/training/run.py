"""A whole run: check the input, train, export the best brain and score it."""

import contextlib
import math
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from animation.errors import InputError
from env_bridge.engine import EngineLostError
from env_bridge.engines import EngineSource
from trainer.brain.export import to_onnx
from trainer.cluster.gathering import check_spreadable, spread_out
from trainer.cluster.request import Workers
from trainer.config.behavior import BehaviorSettings
from trainer.config.choices import read_earlier_run
from trainer.config.settings import RunConfig
from trainer.evaluation.brain_file import BrainFile, write_brain
from trainer.evolving.evolution import Evolution
from trainer.evolving.history import History
from trainer.reporting.writing import end_with_report, quick_report
from trainer.runs.backlog import printing_what_fits
from trainer.runs.checkpoints import Checkpoint, CheckpointStore
from trainer.runs.folder import Reservation, RunFolder
from trainer.runs.interrupts import Interrupts
from trainer.runs.locating import find_brain
from trainer.runs.progress import Progress
from trainer.runs.skins import copy_skin, write_skin
from trainer.scenes import saving as scene_saving
from trainer.scenes.run import train_scene
from trainer.tasks.coaching import bring_in_player
from trainer.tasks.skill import Skill, load_skill
from trainer.tasks.storing import as_stored, skill_to_text
from trainer.threads import one_torch_thread
from trainer.training import loop
from trainer.training.attach import Attachments
from trainer.training.editors import open_run_engine
from trainer.training.exams import FULL_EPISODES, exam_push_n, full_exam, in_words
from trainer.training.learner import Learner
from trainer.training.news import News
from trainer.training.pretraining import check_teacher
from trainer.training.saving import (
    Record,
    as_the_run_began,
    begin_again,
    is_half_cloned,
    restore,
    stored_brain,
    stored_skill,
)
from trainer.training.warm_start import warm_start
from trainer.viewer.live import LiveView

# Of `--minutes`, this much is kept for an exam under way, the last one, the export and the report.
_CLOSING_S, _CLOSING_SHARE = 9.5, 0.4


class Loaded(NamedTuple):
    """What a config's files hold, for a machine that does not have them."""

    skill: Skill
    player: Path | None  # a coach's


@printing_what_fits()
def train(
    config: RunConfig,
    minutes: float | None = None,
    started_at: float | None = None,
    last_exam: bool = True,
    report: bool = True,
    workers: Workers | None = None,
    loaded: Loaded | None = None,
) -> dict[str, Any]:
    """Returns the run's summary. `minutes` counts from `started_at`, on the monotonic clock.

    A caller that scores the brain itself can do without the `last_exam` at `max_steps`.
    """
    started_at = time.monotonic() if started_at is None else started_at
    if workers:
        check_spreadable(config)
    if not config.has_skill:
        return train_scene(config, minutes, started_at)
    allowed_s = math.inf if minutes is None else 60.0 * minutes
    closing_s = min(_CLOSING_S, _CLOSING_SHARE * allowed_s)
    stop_at = started_at + allowed_s - closing_s
    ((name, behavior),) = config.behaviors.items()
    run = RunFolder(config.checkpoint_settings.run_path)
    store = CheckpointStore(run.behavior_dir(name), name, behavior.keep_checkpoints)

    with (
        Reservation(config) as reservation,
        one_torch_thread(),
        open_run_engine(config) as source,
        contextlib.ExitStack() as cluster,
    ):
        # Whatever can be wrong with the input shows here, before the run's folder is touched.
        learner, record, is_blank = _prepare(config, behavior, store, source, loaded)
        if is_blank:
            check_teacher(learner.skill)
        spread = workers and cluster.enter_context(spread_out(learner, record, workers))
        evolution = None
        if learner.skill.settings.evolve:
            history = History.of(store.latest()) if config.checkpoint_settings.resume else None
            evolution, record.best_score = (
                Evolution(learner, config.env_settings.seed, history),
                None,
            )
        training = loop.TrainingLoop(learner, record, store, started_at, evolution)
        left_s = None if minutes is None else stop_at - time.monotonic()
        reservation.open()
        with Interrupts() as interrupts:
            if learner.skill.skin:
                write_skin(learner.skill.skin, learner.skill.character, run.path)
            with (
                Progress(name, behavior.max_steps, learner.steps, left_s) as progress,
                _audience(config, learner, run.brain_path(name), progress) as news,
            ):
                training.publish = news.publish
                if spread:
                    spread.report_to(progress.say, lambda: interrupts.requested, stop_at)
                if not isinstance(source, str):
                    source.say = progress.say
                    source.should_stop = lambda: interrupts.requested or time.monotonic() >= stop_at
                ending = training.run(
                    run.behavior_dir(name), progress, interrupts, stop_at, is_blank
                )
            path = run.brain_path(name)
            best = training.backlog.finish(lambda: _export_best(store, path), interrupts)
            progress.say(loop.ENDINGS[ending])
            exam = record.exam if ending == loop.TARGET_MET else None
            is_unexamined = ending in loop.FINISHED and ending != loop.TARGET_MET
            if last_exam and is_unexamined and time.monotonic() < stop_at:
                exam = _last_exam(learner, path, best.step, progress)
            training.update_clocks()
            summary = _summary(learner.steps, record) | {
                "brain": path.name,
                "brain_samples": best.step,
                "seed": config.env_settings.seed,
                "ended_by": ending,
                "exam": exam and dict(exam),
            }
            if evolution and evolution.history:
                log = evolution.history.log
                summary |= {"stages": len(log.stages), "stages_kept": len(log.kept)}
            training.backlog.finish(lambda: run.write_summary(summary), interrupts)
            _say_outcome(path, record, exam, exam_push_n(learner.skill), progress)
            skill = learner.skill if best.state["skill"] == skill_to_text(learner.skill) else None
            if report:
                end_with_report(run, lambda: quick_report(config, skill, exam, stop_at + closing_s))
    if ending == loop.NO_EDITOR:
        raise InputError(str(training.gave_up))
    return summary


def export_run(run: Path, output: Path | None = None) -> list[Path]:
    """Writes the brain of the run's best checkpoint, to `output` or else into the run."""
    folder = RunFolder(run)
    written = []
    # A scene need not have every behaviour that its config lists.
    listed = read_earlier_run(run).behaviors
    names = [name for name in listed if CheckpointStore(folder.behavior_dir(name), name).files()]
    if not names:
        raise InputError(f"The run in {run} has no checkpoint yet. Train on with --resume.")
    if len(names) > 1 and output and not output.is_dir():
        raise InputError(f"The run has {len(names)} brains. Name an existing folder for them.")
    for name in names:
        path = output or folder.brain_path(name)
        if path.is_dir():
            path /= folder.brain_path(name).name
        elif path.suffix.lower() != ".onnx":
            raise InputError(f"{path} is neither a folder nor an .onnx file. Name one of those.")
        _export_best(CheckpointStore(folder.behavior_dir(name), name), path)
        copy_skin(run, path.parent)
        written.append(path)
    return written


def _prepare(
    config: RunConfig,
    behavior: BehaviorSettings,
    store: CheckpointStore,
    source: EngineSource,
    loaded: Loaded | None,
) -> tuple[Learner, Record, bool]:
    """The learner, its counters so far, and whether its policy is still blank."""
    start = config.checkpoint_settings
    assert behavior.skill is not None
    checkpoint = store.latest() if start.resume else None
    settings = as_the_run_began(checkpoint, behavior.skill) if checkpoint else behavior.skill
    stored = stored_skill(checkpoint, settings) if checkpoint else None
    skill = stored or as_stored(loaded.skill if loaded else load_skill(settings, print))
    if None in (settings.strength, settings.exploration_rad):
        print(skill.demands_in_words())
    learner = Learner(skill, behavior, config.env_settings.seed, source)
    # An export that cannot work should fail now, not after the training.
    to_onnx(learner.brain_on_cpu(), {})
    first_brain = behavior.init_path or start.initialize_from
    record = Record()
    if checkpoint and is_half_cloned(checkpoint):  # cloning takes only seconds
        record, checkpoint = begin_again(learner, checkpoint, stored is not None), None
    elif checkpoint:
        with learner.placement:
            record = restore(learner, checkpoint)
    if not stored:
        bring_in_player(learner.brain, settings, loaded.player if loaded else None)
    if checkpoint:
        if store.best() is None:
            record.best_score = None
        return learner, record, checkpoint.step == 0 and not first_brain
    if first_brain:
        warm_start(learner, find_brain(first_brain, Path(start.results_dir)))
    return learner, record, not first_brain


@contextlib.contextmanager
def _audience(
    config: RunConfig, learner: Learner, brain: Path, progress: Progress
) -> Iterator[News]:
    """The live view, and editors that attach, for as long as the training lasts."""
    news, settings = News(learner), config.env_settings
    with contextlib.ExitStack() as watchers:
        if not settings.no_view:
            watchers.enter_context(LiveView(news, brain, settings.view_port, progress.say))
        if settings.attach and isinstance(learner.source, str):
            (name,) = config.behaviors
            watchers.enter_context(Attachments(news, name, settings.editor_port, progress.say))
        yield news


def _last_exam(
    learner: Learner, brain: Path, step: int, progress: Progress
) -> dict[str, Any] | None:
    try:
        if learner.engine_is_there:
            file = BrainFile(brain)
            file.skill = file.skill.in_scene_of(learner.skill)
            return full_exam(file, step, None, learner.exam_source)
    except EngineLostError as lost:
        progress.say(f"{lost} The last exam is skipped.".strip())
    return None


def _say_outcome(
    brain: Path, record: Record, exam: dict[str, Any] | None, push_n: float, progress: Progress
) -> None:
    progress.say(f"Wrote {brain} after {record.wall_seconds:.0f} s.")
    if exam:
        pushed = f", pushed with {push_n:g} N" if push_n else ""
        progress.say(f"On {FULL_EPISODES} new episodes{pushed}: {in_words(exam)}.")
    if record.blow_ups:
        progress.say(f"{record.blow_ups} episodes blew up. Try a higher skill.physics_hz.")


def _export_best(store: CheckpointStore, path: Path) -> Checkpoint:
    checkpoint = store.best() or store.latest()
    assert checkpoint is not None
    if scene_saving.is_of_a_scene(checkpoint):
        scene_saving.write_brain(checkpoint, path)
    else:
        brain, skill = stored_brain(checkpoint)
        write_brain(brain, skill, path)
    return checkpoint


def _summary(samples: int, record: Record) -> dict[str, Any]:
    def per_second(seconds: float) -> float:
        return round(samples / seconds, 1) if seconds else 0.0

    return {
        "samples": samples,
        "wall_seconds": round(record.wall_seconds, 2),
        "cpu_seconds": round(record.cpu_seconds, 2),
        "samples_per_second": per_second(record.training_seconds),
        "engine_samples_per_second": per_second(record.engine_seconds),
        "blow_ups": record.blow_ups,
    }
