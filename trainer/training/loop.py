"""Trains until the target, the step limit, the time limit or Ctrl+C."""

import contextlib
import math
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from env_bridge.engine import EngineLostError, GaveUpError
from trainer.config.skill import Target
from trainer.evaluation.brain_file import BrainFile, brain_bytes
from trainer.evolving.evolution import NO_GAIN, RADIUS_SPENT, Evolution
from trainer.runs.backlog import Backlog
from trainer.runs.checkpoints import CheckpointStore
from trainer.runs.curves import Curves
from trainer.runs.interrupts import Interrupts
from trainer.runs.progress import Progress
from trainer.training.exams import full_exam, in_words, meets, short_exam
from trainer.training.learner import Learner
from trainer.training.pretraining import cloning_steps_of, pretrain
from trainer.training.saving import Record, make_checkpoint

TARGET_MET, OUT_OF_STEPS = "target", "max_steps"
OUT_OF_TIME, INTERRUPTED = "minutes", "interrupted"
NO_EDITOR = "no_editor"
ENDINGS = {
    TARGET_MET: "The target is met. To train on, tighten skill.target and add --resume.",
    OUT_OF_STEPS: "max_steps is reached. To train on, raise it and add --resume.",
    OUT_OF_TIME: "The time is up. To train on, add --resume.",
    INTERRUPTED: "Stopped and saved. To train on, add --resume.",
    NO_EDITOR: "Gave up waiting, and saved. To train on, add --resume.",
    RADIUS_SPENT: "Evolving has ended: stage after stage was undone, until the trust radius fell "
    "below evolve.least_radius. To train on, lower that, raise evolve.stage_samples and add "
    "--resume.",
    NO_GAIN: "Evolving has ended: no edit would make the rewards more telling, and training on "
    "brings no progress. To train on, change skill.responses or evolve.radius and add --resume.",
}
# The run has done what it was asked, and was not cut short.
FINISHED = (TARGET_MET, OUT_OF_STEPS, RADIUS_SPENT, NO_GAIN)


class TrainingLoop:
    """What happens when is decided by step counts alone, so that a seed fixes the result."""

    def __init__(
        self,
        learner: Learner,
        record: Record,
        store: CheckpointStore,
        started_at: float,
        evolution: Evolution | None = None,
    ) -> None:
        """An `evolution` takes over from the exams in choosing the best policy and the end."""
        self._evolution = evolution
        self._learner, self._record, self._store = learner, record, store
        self.backlog = Backlog()
        self._wall_mark, self._cpu_mark = started_at, time.process_time()
        if record.best_score is None:
            record.examined_step = None
        self._saved_step: int | None = None
        self._exam_is_due = False
        self.gave_up: GaveUpError | None = None
        self.publish: Callable[[dict[str, float]], None] = lambda figures: None

    def run(
        self, folder: Path, progress: Progress, interrupts: Interrupts, stop_at: float, clone: bool
    ) -> str:
        """Returns why it ended. `stop_at` is on the monotonic clock. Finish `backlog` after it."""
        learner, curves = self._learner, Curves(folder, self._learner.steps)
        # Curves first, so that no checkpoint is ahead of them.
        self.backlog.flushes, self.backlog.say = [curves.flush, self._store.flush], progress.say

        def must_stop() -> bool:
            return interrupts.requested or time.monotonic() >= stop_at

        if clone:
            self._clone(curves, progress, must_stop)
        while not (ending := self._ending(interrupts, stop_at)):
            with self._surviving_the_editor(progress):
                if self._evolution and self._evolution.is_due:
                    self._evolve(self._evolution, curves, progress)
                else:
                    self._round(curves, progress, must_stop)
            self.backlog.retry()
        self._write_curves(curves)
        if self._saved_step != learner.steps:
            self._save(best=False)  # before the last exam, which a second Ctrl+C may cut short
        is_examined = self._evolution or self._record.examined_step == learner.steps
        if not is_examined and learner.engine_is_there:
            with self._surviving_the_editor(progress):
                self._save(best=self._examine(curves, progress, in_full=False))
        return ending

    def update_clocks(self) -> None:
        wall, cpu = time.monotonic(), time.process_time()
        self._record.wall_seconds += wall - self._wall_mark
        self._record.cpu_seconds += cpu - self._cpu_mark
        self._wall_mark, self._cpu_mark = wall, cpu
        practice = self._learner.practice
        self._record.engine_seconds += practice.world.engine_seconds
        self._record.blow_ups += practice.blow_ups
        practice.world.engine_seconds, practice.blow_ups = 0.0, 0

    @property
    def _target(self) -> Target | None:
        skill = self._learner.skill
        if self._evolution:
            return None
        return skill.settled(skill.settings.target, self._learner.steps)

    def _clone(self, curves: Curves, progress: Progress, must_stop: Callable[[], bool]) -> None:
        learner, record = self._learner, self._record

        def is_cut_short() -> bool:
            record.cloning_was_cut_short = must_stop()
            return record.cloning_was_cut_short

        while steps := cloning_steps_of(learner.skill):
            with self._surviving_the_editor(progress):
                self._wait_for_engine()
                with self._on_the_clock(), learner.placement:
                    error_rad = pretrain(learner, steps, is_cut_short)
                curves.write(learner.steps, {"Losses/Pretraining Loss": error_rad**2})
                return
            if must_stop() or self.gave_up:
                return

    def _evolve(self, evolution: Evolution, curves: Curves, progress: Progress) -> None:
        before = self._learner.steps
        with self._on_the_clock():
            accepted = evolution.advance(progress.say)
            if accepted and evolution.history:
                curves.write(self._learner.steps, evolution.history.log.latest.as_curves())
            if accepted or self._learner.steps != before:
                self._save(best=accepted)

    def _round(self, curves: Curves, progress: Progress, must_stop: Callable[[], bool]) -> None:
        """One update and what falls due after it, or else only an exam that was cut short."""
        learner, record, behavior = self._learner, self._record, self._learner.behavior
        before = learner.steps
        self._wait_for_engine()
        if not self._exam_is_due:
            with self._on_the_clock():
                figures = learner.improve()
                self._gather(figures)
                if self._crossed(before, behavior.summary_freq):
                    self._write_curves(curves)
                self.publish(figures)
            self._exam_is_due = self._crossed(before, learner.skill.settings.exam_interval)
        due = self._exam_is_due and not must_stop()
        best = due and self._examine(curves, progress, in_full=True)
        self._exam_is_due = False
        if best or self._crossed(before, behavior.checkpoint_interval):
            with self._on_the_clock():
                self._save(best)
        progress.update(learner.steps, learner.steps / record.training_seconds, record.survival)

    def _wait_for_engine(self) -> None:
        practice = self._learner.practice
        if not practice.world.engine.ready:
            practice.start_all()

    @contextlib.contextmanager
    def _surviving_the_editor(self, progress: Progress) -> Iterator[None]:
        """If it goes, only the buffer being gathered or the exam being sat goes with it."""
        try:
            yield
        except EngineLostError as lost:
            if isinstance(lost, GaveUpError):
                self.gave_up = lost
            elif str(lost):
                progress.say(str(lost))
            if self._learner.steps and self._saved_step != self._learner.steps:
                self._save(best=False)
                if not self.backlog.is_behind:
                    progress.say(f"Saved step {self._learner.steps:,}.")

    @contextlib.contextmanager
    def _on_the_clock(self) -> Iterator[None]:
        began = time.monotonic()
        yield
        self._record.training_seconds += time.monotonic() - began

    def _ending(self, interrupts: Interrupts, stop_at: float) -> str | None:
        target = self._target
        if target and self._record.met_target == target.model_dump():
            return TARGET_MET
        if self._evolution:
            if ending := self._evolution.ending:
                return ending
        elif self._learner.steps >= self._learner.behavior.max_steps:
            return OUT_OF_STEPS
        if interrupts.requested:
            return INTERRUPTED
        if self.gave_up:
            return NO_EDITOR
        return OUT_OF_TIME if time.monotonic() >= stop_at else None

    def _crossed(self, before: int, interval: int) -> bool:
        return self._learner.steps // interval > before // interval

    def _examine(self, curves: Curves, progress: Progress, in_full: bool) -> bool:
        """Returns whether the policy is now the best so far."""
        learner, record = self._learner, self._record
        began, target = time.monotonic(), self._target
        brain = learner.brain_on_cpu()
        figures, score = short_exam(brain, learner.skill, learner.exam_source)
        record.examined_step, record.survival = learner.steps, figures["survival"]
        measured = {f"Exam/{key}": value for key, value in figures.items() if value is not None}
        curves.write(learner.steps, measured)
        self.publish(measured)
        progress.say(f"Step {learner.steps:,}: {in_words(figures)}")
        record.exam = record.met_target = None
        short_s = time.monotonic() - began
        if in_full and target and learner.steps >= target.min_steps and meets(figures, target):
            file = BrainFile(Path("exam.onnx"), brain_bytes(brain, learner.skill))
            file.skill = file.skill.in_scene_of(learner.skill)
            exam = full_exam(file, learner.steps, target, learner.exam_source)
            if exam and meets(exam, target):
                record.exam, record.met_target = exam, target.model_dump()
        # The full exam that ends a run is the check of its export; any other is training time.
        record.training_seconds += short_s if record.exam else time.monotonic() - began
        if self._evolution:
            return False
        best = bool(record.exam) or record.best_score is None or score > record.best_score
        behavior = learner.behavior
        best |= behavior.hyperparameters.settling_share > 0 and learner.steps >= behavior.max_steps
        if best:
            record.best_score = score
        return best

    def _gather(self, figures: dict[str, float]) -> None:
        for name, value in figures.items():
            if math.isfinite(value):
                total, count = self._record.unplotted.get(name, (0.0, 0))
                self._record.unplotted[name] = total + value, count + 1

    def _write_curves(self, curves: Curves) -> None:
        if unplotted := self._record.unplotted:
            means = {name: total / count for name, (total, count) in unplotted.items()}
            curves.write(self._learner.steps, means)
            unplotted.clear()

    def _save(self, best: bool) -> None:
        self.update_clocks()
        checkpoint = make_checkpoint(self._learner, self._record)
        if (evolution := self._evolution) and evolution.history:
            checkpoint = evolution.history.added_to(checkpoint)
            best |= not evolution.settings.checks  # with no acceptance, the last policy ships
        self._store.hold(checkpoint, best)
        self.backlog.write()
        self._saved_step = self._learner.steps
