"""Answers the scene until every behaviour has its steps, the time is up, or Ctrl+C."""

import contextlib
import itertools
import time
from collections.abc import Callable

import numpy as np

from env_bridge.link import side_channels
from env_bridge.link.link import WaitStopped
from env_bridge.link.records import Actions, Request, behavior_name
from trainer.config.settings import RunConfig
from trainer.runs.backlog import Backlog
from trainer.runs.curves import Curves
from trainer.runs.progress import Progress
from trainer.scenes import saving
from trainer.scenes.curriculum import Curriculum
from trainer.scenes.learner import REWARD_TAG, SCORED_EPISODES, SceneLearner
from trainer.scenes.roster import Roster
from trainer.scenes.sources import Source


class SceneLoop:
    """Takes the sources in turn, so that each simulates while the others are answered."""

    def __init__(self, config: RunConfig, roster: Roster, started_at: float) -> None:
        self._config, self._roster, self._learners = config, roster, roster.learners
        self.curriculum = Curriculum(config.environment_parameters or {}, config.env_settings.seed)
        self.curriculum.restore(roster.of_the_run.get("lessons", {}))
        names = ("wall_seconds", "cpu_seconds", "training_seconds")
        self._clocks: dict[str, float] = {name: roster.of_the_run.get(name, 0.0) for name in names}
        self._wall_origin_s = started_at - self._clocks["wall_seconds"]
        self._cpu_origin_s = time.process_time() - self._clocks["cpu_seconds"]
        self._curves: dict[str, Curves] = {}
        self.backlog = Backlog()
        self.backlog.flushes = [self._flush]
        self._progress: Progress | None = None
        self._display = contextlib.ExitStack()
        # By worker, those that have yet to hear of a new lesson, and whether it needs a reset.
        self._untold: dict[int, bool] = {}

    @property
    def is_finished(self) -> bool:
        return bool(self._learners) and all(each.is_finished for each in self._learners.values())

    def clocks(self) -> dict[str, float]:
        """Over all the times that the run was resumed. Waiting for Play is no training time."""
        return self._clocks | {
            "wall_seconds": time.monotonic() - self._wall_origin_s,
            "cpu_seconds": time.process_time() - self._cpu_origin_s,
        }

    def run(self, sources: list[Source], should_stop: Callable[[], bool], stop_at: float) -> None:
        """Saves however it ends; finish `backlog` after it. `stop_at` is on the monotonic clock."""
        try:
            with contextlib.suppress(WaitStopped):
                for source in itertools.cycle(sources):
                    if self.is_finished or should_stop():
                        break
                    if source.link.is_connected:
                        self._serve(source, should_stop, stop_at)
                    else:
                        self._connect(source, sources, should_stop)
                    self.backlog.retry()
        finally:
            self._hide_progress()
            for learner in self._learners.values():
                self._write_curves(learner)
            self._save_all()

    def export(self) -> dict[str, int]:
        """Writes each behaviour's best brain and its latest. Returns the steps of the best."""
        steps, run = {}, self._roster.run
        for name in self._learners:
            store = self._roster.store(name)
            if latest := store.latest():
                best = store.best() or latest
                saving.write_brain(best, run.brain_path(name))
                saving.write_brain(latest, run.latest_brain_path(name))
                steps[name] = best.step
        return steps

    def _connect(self, source: Source, sources: list[Source], stop: Callable[[], bool]) -> None:
        for each in sources:
            each.launch()

        def saving_meanwhile() -> bool:
            self.backlog.retry()
            return stop()

        if source.connect(saving_meanwhile):
            window = self._config.engine_settings.model_dump(
                exclude={"no_graphics", "no_graphics_monitor"}
            )
            messages = side_channels.engine_configuration(**window)
            source.link.send({}, messages + self.curriculum.messages(source.worker), reset=True)
            self._untold.pop(source.worker, None)
            for learner in self._learners.values():
                learner.first_episodes.expect(source)

    def _serve(self, source: Source, should_stop: Callable[[], bool], stop_at: float) -> None:
        began = time.monotonic()
        if (request := source.receive(should_stop)) is None:
            self._hide_progress()
            self._dismiss_agents(source)
            self._save_all()
            with contextlib.suppress(OSError):  # the run's end exports again, and says why not
                self.export()
            return
        known = len(self._learners)
        for key in request.agents:
            self._roster.learner_for(behavior_name(key), source.link.specs[key])
        if len(self._learners) > known:
            self._hide_progress()
            began = time.monotonic()
        steps_before = {name: learner.steps for name, learner in self._learners.items()}
        actions = self._answer(source, request)
        reset = self._untold.pop(source.worker, None)
        messages = [] if reset is None else self.curriculum.messages(source.worker)
        source.link.send({} if reset else actions, messages, bool(reset))
        if reset:
            self._dismiss_agents(source)
        for name, learner in self._learners.items():
            self._do_what_is_due(learner, steps_before[name])
        self._clocks["training_seconds"] += time.monotonic() - began
        self._show_progress(stop_at)

    def _answer(self, source: Source, request: Request) -> dict[str, Actions]:
        for stat in side_channels.read_stats(request.side_messages):
            for learner in self._learners.values():
                if not learner.is_finished:
                    learner.figures.add(stat.key, [stat.value], stat.aggregation)
        actions = {}
        for key, records in request.agents.items():
            learner = self._learners[behavior_name(key)]
            if records.group_rewards.any():
                self._roster.warn(
                    f"The group rewards of '{learner.name}' count as each agent's own. To train "
                    "the group as one, use trainer_type: poca with --stock."
                )
            actions[key], rewards = learner.answer(source, source.link.specs[key], records)
            progress = learner.steps / learner.behavior.max_steps
            moved, reset = self.curriculum.advance(learner.name, progress, rewards)
            if moved:
                self._begin_lessons(moved, reset)
        return actions

    def _begin_lessons(self, parameters: list[str], reset: bool) -> None:
        for name in parameters:
            print(f"Parameter '{name}' is now in lesson '{self.curriculum.lesson(name).name}'.")
        for worker in range(self._config.env_settings.num_envs):
            self._untold[worker] = reset or self._untold.get(worker, False)
        for learner in self._learners.values():  # rewards of different lessons do not compare
            learner.best_score = None
            learner.recent_rewards.clear()
            learner.first_episodes.forget()
        self._save_all()

    def _do_what_is_due(self, learner: SceneLearner, steps_before: int) -> None:
        def crossed(interval: int) -> bool:
            return learner.steps // interval > steps_before // interval

        if learner.name not in self._curves:
            folder = self._roster.run.behavior_dir(learner.name)
            self._curves[learner.name] = Curves(folder, steps_before)
        if summary_is_due := crossed(learner.behavior.summary_freq):
            self._print_summary(learner)
            self._write_curves(learner)
        # Before learning, so that the weights are those that earned the rewards.
        if crossed(learner.behavior.checkpoint_interval) or (summary_is_due and _is_best(learner)):
            self._save(learner)
        learner.learn_if_ready()

    def _dismiss_agents(self, source: Source) -> None:
        for learner in self._learners.values():
            learner.trajectories.dismiss(source)

    def _save_all(self) -> None:
        for learner in self._learners.values():
            self._save(learner)

    def _save(self, learner: SceneLearner) -> None:
        if (best := _is_best(learner)) and len(learner.recent_rewards) == SCORED_EPISODES:
            learner.best_score = learner.mean_reward
        of_the_run = self.clocks() | {"lessons": self.curriculum.numbers}
        self._roster.store(learner.name).hold(saving.make_checkpoint(learner, of_the_run), best)
        self.backlog.write()

    def _flush(self) -> None:
        """Curves first, so that no checkpoint is ahead of them."""
        for curves in self._curves.values():
            curves.flush()
        for name in self._learners:
            self._roster.store(name).flush()

    def _write_curves(self, learner: SceneLearner) -> None:
        if (figures := learner.figures.take()) and learner.name in self._curves:
            numbers = self.curriculum.numbers.items()
            lessons = {f"Environment/Lesson Number/{name}": number for name, number in numbers}
            if REWARD_TAG in figures:
                strength = learner.behavior.reward_signals.extrinsic.strength
                figures["Policy/Extrinsic Reward"] = strength * figures[REWARD_TAG]
            self._curves[learner.name].write(learner.steps, figures | lessons)

    def _print_summary(self, learner: SceneLearner) -> None:
        """In ML-Agents' form, which people's scripts read."""
        outcome = "No episode has ended since the last summary."
        if rewards := learner.figures.values(REWARD_TAG):
            outcome = f"Mean Reward: {np.mean(rewards):.3f}. Std of Reward: {np.std(rewards):.3f}."
        step = learner.steps - learner.steps % learner.behavior.summary_freq
        elapsed = f"Time Elapsed: {self.clocks()['wall_seconds']:.3f} s."
        print(f"[INFO] {learner.name}. Step: {step}. {elapsed} {outcome} Training.", flush=True)

    def _show_progress(self, stop_at: float) -> None:
        if not (learners := list(self._learners.values())):
            return
        steps = sum(learner.steps for learner in learners)
        if self._progress is None:
            most = sum(learner.behavior.max_steps for learner in learners)
            left_s, score = stop_at - time.monotonic(), ("reward", ".4g")
            if len(learners) > 1:
                score = (f"reward of {learners[0].name}", ".4g")
            progress = Progress(", ".join(self._learners), most, steps, left_s, score)
            self._progress = self._display.enter_context(progress)
        speed = steps / max(self._clocks["training_seconds"], 1e-9)
        self._progress.update(steps, speed, learners[0].mean_reward)

    def _hide_progress(self) -> None:
        self._display.close()
        self._progress = None


def _is_best(learner: SceneLearner) -> bool:
    """By the mean reward of the last episodes. Until there are enough, the latest is the best."""
    if learner.best_score is None:
        return True
    return learner.mean_reward is not None and learner.mean_reward >= learner.best_score
