"""Spreads one run's rollouts over workers."""

import contextlib
import time
from collections.abc import Callable, Iterator, Sequence

import torch

from animation.errors import InputError
from env_bridge.editor.protocol import EDITORS
from env_bridge.engine import EngineLostError
from trainer.cluster.connection import connected
from trainer.cluster.crew import Crew, Place
from trainer.cluster.packing import from_bytes, rollout_of
from trainer.cluster.remote import Cluster, Remote
from trainer.cluster.request import Workers
from trainer.cluster.worker import Batch, Order, Setup, Worker, weights_of
from trainer.config.settings import RunConfig
from trainer.tasks.dice import seed_from
from trainer.training.learner import Learner
from trainer.training.rollouts import Gatherer, Rollout
from trainer.training.saving import Record

# With fewer characters than this, a worker's step is mostly Python's cost.
_WORTHWHILE_SHARE = 64
_WAY_OUT = "Leave out --workers and --ray-address"


def check_spreadable(config: RunConfig) -> None:
    if not config.has_skill:
        raise InputError(
            f"An ML-Agents scene runs in Unity, where no worker can step it. {_WAY_OUT}; "
            "for more agents, use --env with --num-envs."
        )
    (behavior,) = config.behaviors.values()
    assert behavior.skill is not None
    if (engine := behavior.skill.engine) in EDITORS:
        raise InputError(f"Workers cannot share {engine}. {_WAY_OUT}, or use --engine mujoco.")
    if engine == "warp":
        raise InputError(
            f"The engine warp keeps a whole run on one GPU. {_WAY_OUT}, or use --engine mujoco."
        )


@contextlib.contextmanager
def spread_out(learner: Learner, record: Record, workers: Workers) -> Iterator["SpreadGatherer"]:
    """Within this, `learner` gathers on workers. They have started by the time that it begins."""
    if workers.count and workers.count > learner.count:
        raise InputError(
            f"This run has {learner.count} characters, too few for {workers.count} workers. "
            "Ask for fewer, or raise hyperparameters.buffer_size."
        )
    with connected(workers) as cluster:
        count = workers.count or max(1, min(cluster.free_cores, learner.count // _WORTHWHILE_SHARE))
        if count > cluster.free_cores:
            print(f"The cluster has room for {cluster.free_cores} of {count} workers just now.")
        own, spread = learner.gatherer, SpreadGatherer(learner, record, cluster, count)
        try:
            spread.crew.await_start()
            present = spread.crew.present
            machines = ", ".join(sorted({str(place.machine) for place in present}))
            print(f"{len(present)} of {count} workers have started, on {machines}.")
            learner.gatherer = spread
            yield spread
        finally:
            learner.gatherer = own
            spread.crew.dismiss()


class SpreadGatherer(Gatherer):
    """While workers are missing, the others take more steps, so that the buffer stays full.

    With none at all, the learner's own characters take over. They also keep the run's counters.
    """

    def __init__(self, learner: Learner, record: Record, cluster: Cluster, count: int) -> None:
        self._learner, self._record, self._cluster = learner, record, cluster
        self._own, self._setup = learner.gatherer, Setup.of(learner, cluster.threads)
        shares = [len(range(first, learner.count, count)) for first in range(count)]
        self.crew = Crew(cluster, shares, self._hire)

    def report_to(
        self, say: Callable[[str], None], is_interrupted: Callable[[], bool], stop_at: float
    ) -> None:
        """`stop_at` is on the monotonic clock. A batch that is under way then is dropped."""
        self.crew.say = say
        self.crew.should_stop = lambda: is_interrupted() or time.monotonic() >= stop_at

    def gather(self, steps: int, generator: torch.Generator) -> Rollout:
        learner, crew, practice = self._learner, self.crew, self._learner.practice
        crew.admit()
        if not (present := crew.present):
            return self._own.gather(steps, generator)
        steps = round(steps * learner.count / sum(place.characters for place in present))
        weights = self._cluster.shared(weights_of(learner))
        state = float(practice.randomised), practice.world.task.objective.wishes
        orders = {place: (weights, Order(steps, seed_from(generator), *state)) for place in present}
        batches = crew.ask("gather", orders, steps)
        if crew.should_stop() and len(batches) < len(present):
            raise EngineLostError
        if not batches:
            raise EngineLostError("No worker is left. This machine gathers until one has joined.")
        return self.take_in(batches)

    def take_in(self, batches: Sequence[Batch]) -> Rollout:
        practice, parts = self._learner.practice, [from_bytes(each.tensors) for each in batches]
        share = practice.randomised + sum(batch.ramped for batch in batches)
        practice.world.pushes.state["share"] = share.clamp(max=1.0)
        practice.blow_ups += sum(batch.blow_ups for batch in batches)
        practice.world.engine_seconds += max(batch.engine_seconds for batch in batches)
        self._record.cpu_seconds += sum(batch.cpu_seconds for batch in batches)
        if style := practice.style:
            style.discriminator.show(torch.cat([part["style"]["transitions"] for part in parts]))
        return Rollout.joined([rollout_of(part, self._setup.input_dtype) for part in parts])

    def _hire(self, place: Place) -> Remote:
        seed = seed_from(self._learner.generator)
        return self._cluster.host(Worker, self._setup, place.characters, seed)
