"""Trains until the target, the step limit, the time limit or Ctrl+C."""

import contextlib
import time
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from trainer.runs.checkpoints import CheckpointStore
from trainer.runs.curves import Curves
from trainer.runs.interrupts import Interrupts
from trainer.runs.progress import Progress
from trainer.training.exams import examine, in_words
from trainer.training.learner import Learner
from trainer.training.pretraining import pretrain
from trainer.training.saving import Record, make_checkpoint

TARGET_MET, OUT_OF_STEPS = "target", "max_steps"
OUT_OF_TIME, INTERRUPTED = "minutes", "interrupted"


class TrainingLoop:
    """What happens when is decided by step counts alone, so that a seed fixes the result."""

    def __init__(
        self, learner: Learner, record: Record, store: CheckpointStore, started_at: float
    ) -> None:
        self._learner, self._record, self._store = learner, record, store
        self._figures: defaultdict[str, list[float]] = defaultdict(list)
        self._wall_mark, self._cpu_mark = started_at, time.process_time()
        self._examined_step = learner.steps if record.best_score is not None else None
        self._saved_step: int | None = None

    def run(
        self, folder: Path, progress: Progress, interrupts: Interrupts, stop_at: float, clone: bool
    ) -> str:
        """Returns why it ended. `stop_at` is on the monotonic clock."""
        learner, record, behavior = self._learner, self._record, self._learner.behavior
        settings = learner.skill.settings
        with contextlib.closing(Curves(folder, learner.steps)) as curves:
            began = time.monotonic()
            if clone and settings.pretrain and settings.pretrain.steps:
                error_rad = pretrain(
                    learner,
                    settings.pretrain.steps,
                    lambda: interrupts.requested or time.monotonic() >= stop_at,
                )
                curves.write(learner.steps, {"Losses/Pretraining Loss": error_rad**2})
            while not (ending := self._ending(interrupts, stop_at)):
                before = learner.steps
                for name, value in learner.improve().items():
                    self._figures[name].append(value)
                if self._crossed(before, behavior.summary_freq):
                    self._write_curves(curves)
                best = self._crossed(before, settings.exam_interval) and self._examine(
                    curves, progress
                )
                now = time.monotonic()
                record.training_seconds += now - began
                began = now
                if best or self._crossed(before, behavior.checkpoint_interval):
                    self._save(best)
                speed = learner.steps / record.training_seconds
                progress.update(learner.steps, speed, record.survival)
            self._write_curves(curves)
            if self._saved_step != learner.steps:
                self._save(best=False)  # before the last exam, which a second Ctrl+C may cut short
            if self._examined_step != learner.steps and self._examine(curves, progress):
                self._save(best=True)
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

    def _ending(self, interrupts: Interrupts, stop_at: float) -> str | None:
        target = self._learner.skill.settings.target
        if target and self._record.met_target == target.model_dump():
            return TARGET_MET
        if self._learner.steps >= self._learner.behavior.max_steps:
            return OUT_OF_STEPS
        if interrupts.requested:
            return INTERRUPTED
        return OUT_OF_TIME if time.monotonic() >= stop_at else None

    def _crossed(self, before: int, interval: int) -> bool:
        return self._learner.steps // interval > before // interval

    def _examine(self, curves: Curves, progress: Progress) -> bool:
        """Returns whether the policy is now the best so far."""
        learner, record = self._learner, self._record
        exam = examine(learner.brain, learner.skill, learner.steps)
        self._examined_step, record.survival = learner.steps, exam.figures["survival"]
        measured = {key: value for key, value in exam.figures.items() if value is not None}
        curves.write(learner.steps, {f"Exam/{key}": value for key, value in measured.items()})
        progress.say(f"Step {learner.steps:,}: {in_words(exam.figures)}")
        target = learner.skill.settings.target
        record.met_target = target.model_dump() if target and exam.passed else None
        best = exam.passed or record.best_score is None or exam.score > record.best_score
        if best:
            record.best_score = exam.score
        return best

    def _write_curves(self, curves: Curves) -> None:
        if self._figures:
            means = {name: fmean(values) for name, values in self._figures.items()}
            curves.write(self._learner.steps, means)
            self._figures.clear()

    def _save(self, best: bool) -> None:
        self.update_clocks()
        self._store.save(make_checkpoint(self._learner, self._record), best)
        self._saved_step = self._learner.steps
