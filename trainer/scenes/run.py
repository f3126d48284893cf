"""A whole run in a scene: check the input, train, and export each behaviour's brain."""

import math
import time
from typing import Any

from animation.errors import InputError
from trainer.config.settings import RunConfig
from trainer.reporting.writing import end_with_report, scene_report
from trainer.runs.folder import Reservation
from trainer.runs.interrupts import Interrupts
from trainer.scenes.loop import SceneLoop
from trainer.scenes.roster import Roster
from trainer.scenes.sources import open_sources
from trainer.threads import one_torch_thread
from trainer.training.loop import ENDINGS, INTERRUPTED, OUT_OF_STEPS, OUT_OF_TIME

# Of `--minutes`, this much is kept for an update under way, the export and the players' exit.
_CLOSING_S, _CLOSING_SHARE = 5.0, 0.4
_FAULT = "fault"


def train_scene(config: RunConfig, minutes: float | None, started_at: float) -> dict[str, Any]:
    """Returns the run's summary. `minutes` counts from `started_at`, on the monotonic clock."""
    allowed_s = math.inf if minutes is None else 60.0 * minutes
    stop_at = started_at + allowed_s - min(_CLOSING_S, _CLOSING_SHARE * allowed_s)
    with Reservation(config) as reservation, one_torch_thread():
        # Whatever can be wrong before Play shows here, before the run's folder is touched.
        roster = Roster(config)
        loop = SceneLoop(config, roster, started_at)
        with open_sources(config) as sources, Interrupts() as interrupts:
            reservation.open()
            try:
                loop.run(
                    sources, lambda: interrupts.requested or time.monotonic() >= stop_at, stop_at
                )
            except InputError:
                if roster.learners:
                    _finish(config, roster, loop, _FAULT, interrupts)
                raise
            early = INTERRUPTED if interrupts.requested else OUT_OF_TIME
            ending = OUT_OF_STEPS if loop.is_finished else early
            if not roster.learners:
                print("Nothing was trained: no agent has asked for a decision.")
            else:
                loop.backlog.finish(lambda: print(ENDINGS[ending]), interrupts)
                named = config.behaviors.keys() | loop.curriculum.judged_behaviors
                for name in sorted(named - roster.learners.keys()):
                    print(f"The config lists '{name}', but no agent of the scene had that name.")
            return _finish(config, roster, loop, ending, interrupts)


def _finish(
    config: RunConfig, roster: Roster, loop: SceneLoop, ending: str, interrupts: Interrupts
) -> dict[str, Any]:
    behaviors = {}
    for name, best_step in loop.backlog.finish(loop.export, interrupts).items():
        learner, path = roster.learners[name], roster.run.brain_path(name)
        behaviors[name] = {
            "brain": path.name,
            "brain_samples": best_step,
            "samples": learner.steps,
            "mean_reward": learner.mean_reward,
            "dropped_records": learner.dropped_records,
        }
        print(f"Wrote {path}, from step {best_step:,}.")
        if best_step != learner.steps:
            print(f"That step scored best. The last is in {roster.run.latest_brain_path(name)}.")
    samples, clocks = sum(each.steps for each in roster.learners.values()), loop.clocks()
    summary = {
        "samples": samples,
        "wall_seconds": round(clocks["wall_seconds"], 2),
        "cpu_seconds": round(clocks["cpu_seconds"], 2),
        "samples_per_second": round(samples / max(clocks["training_seconds"], 1e-9), 1),
        "brain": next((each["brain"] for each in behaviors.values()), None),
        "seed": config.env_settings.seed,
        "ended_by": ending,
        "behaviors": behaviors,
        "lessons": loop.curriculum.numbers,
    }
    loop.backlog.finish(lambda: roster.run.write_summary(summary), interrupts)
    if behaviors:
        end_with_report(roster.run, lambda: scene_report(config))
    return summary
