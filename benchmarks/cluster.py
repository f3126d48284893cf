"""What one iteration costs with workers, and so how many of them one learner can use.

    python -m benchmarks.cluster [iteration] [scaling]

Times are CPU times of one thread, so a busy machine changes them little. Each part is measured
alone: this needs no cluster, and no more than two cores.
"""

import functools
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import Any

from benchmarks.runs import Rows, machine, run_benchmarks
from trainer.bundled import CONFIGS
from trainer.cluster.connection import connected
from trainer.cluster.gathering import SpreadGatherer
from trainer.cluster.remote import Cluster, Remote
from trainer.cluster.request import Workers
from trainer.cluster.worker import Batch, Order, Setup, Worker, weights_of
from trainer.config.loading import load_config
from trainer.tasks.skill import load_skill
from trainer.threads import one_torch_thread
from trainer.training.learner import Learner
from trainer.training.saving import Record

RECIPES = ("walk", "dribble")
WORKER_COUNTS = (1, 2, 4, 8, 16, 32, 64, 128)
LINKS_BIT_S = {"One machine": float("inf"), "10 Gbit/s": 1e10, "1 Gbit/s": 1e9}
LEAST_GAIN = 1.2  # in samples a second, for twice the workers
_REPEATS = 2


@dataclass(frozen=True)
class Cost:
    """Of one iteration, with some number of workers."""

    bytes_out: int  # to all of them, each on a machine of its own
    bytes_back: int
    gathering_s: float  # of one worker
    transfer_s: float  # of the learner: sending, receiving and joining
    learning_s: float

    def seconds(self, link_bit_s: float) -> float:
        on_the_link_s = 8 * (self.bytes_out + self.bytes_back) / link_bit_s
        return self.gathering_s + self.transfer_s + self.learning_s + on_the_link_s


def most_useful(seconds: dict[int, float]) -> int:
    """The first number of workers from which twice as many gain too little, or else the last."""
    ending = (n for n in seconds if 2 * n in seconds and seconds[n] < LEAST_GAIN * seconds[2 * n])
    return next(ending, max(seconds))


def iteration() -> Rows:
    return [
        (
            {
                "Recipe": f"`{recipe}.yaml`",
                "Workers": str(count),
                "To workers, MB": f"{cost.bytes_out / 1e6:.2f}",
                "From workers, MB": f"{cost.bytes_back / 1e6:.2f}",
                "Gathering, s": f"{cost.gathering_s:.3f}",
                "Transfer, s": f"{cost.transfer_s:.3f}",
                "Learning, s": f"{cost.learning_s:.3f}",
            },
            True,
        )
        for recipe, costs in _costs().items()
        for count, cost in costs.items()
    ]


def scaling() -> Rows:
    rows = []
    for recipe, costs in _costs().items():
        alone_s = costs[1].gathering_s + costs[1].learning_s
        for link, bit_s in LINKS_BIT_S.items():
            seconds = {count: cost.seconds(bit_s) for count, cost in costs.items()}
            count = most_useful(seconds)
            row = {
                "Recipe": f"`{recipe}.yaml`",
                "Link": link,
                "Stops scaling at, cores": f"{count}{'+' * (count == max(costs))}",
                "An iteration there, s": f"{seconds[count]:.2f}",
                "Over one core": f"{alone_s / seconds[count]:.1f}\N{MULTIPLICATION SIGN}",
            }
            rows.append((row, True))
    return rows


@functools.cache
def _costs() -> dict[str, dict[int, Cost]]:
    with one_torch_thread(), connected(Workers(1)) as cluster:
        # It answers with a real worker's batch, so that one process can stand for any number.
        parrot = cluster.host(dict)
        _answer(cluster, parrot)
        return {recipe: _measure(recipe, cluster, parrot) for recipe in RECIPES}


def _measure(recipe: str, cluster: Cluster, parrot: Remote) -> dict[int, Cost]:
    (behavior,) = load_config(CONFIGS / f"{recipe}.yaml").behaviors.values()
    learner = Learner(load_skill(behavior.skill), behavior, 1)
    setup, weights = Setup.of(learner, 1), weights_of(learner)
    setup = replace(setup, skill=SimpleNamespace(unpacked=lambda: learner.skill))  # baked once
    order = Order(behavior.time_horizon, 1, 1.0, {})
    joining = SpreadGatherer(learner, Record(), cluster, 0)
    costs, learning_s = {}, 0.0
    for count in WORKER_COUNTS:
        worker = Worker(setup, learner.count // count, 1)
        gathering_s, batch = _cpu_s(functools.partial(worker.gather, weights, order))
        parrot.ask("setdefault", (recipe, count), vars(batch))
        _answer(cluster, parrot)

        def transfer(count: int = count) -> Any:
            shared, batches = cluster.shared(weights_of(learner)), []
            for _ in range(count):
                parrot.ask("get", (recipe, count), shared)
                batches.append(Batch(**_answer(cluster, parrot)))
            return joining.take_in(batches)

        transfer_s, rollout = _cpu_s(transfer)
        if not learning_s:
            joining.gather, learner.gatherer = (lambda *_, kept=rollout: kept), joining
            learning_s, _ = _cpu_s(learner.improve)
        sizes = count * len(weights), count * len(batch.tensors)
        costs[count] = Cost(*sizes, gathering_s, transfer_s, learning_s)
    return costs


def _cpu_s(work: Callable[[], Any]) -> tuple[float, Any]:
    """The mean of a few calls after a first, and the last one's result."""
    times_s = []
    for _ in range(1 + _REPEATS):
        began_s, result = time.process_time(), work()
        times_s.append(time.process_time() - began_s)
    return statistics.fmean(times_s[1:]), result


def _answer(cluster: Cluster, remote: Remote) -> Any:
    cluster.wait([remote], 600.0)
    return remote.answer()


if __name__ == "__main__":
    sys.exit(run_benchmarks("cluster.md", [iteration, scaling], __doc__, machine()))
