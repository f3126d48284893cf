"""Gathers from two crowds at once, so that one's physics fills the cores while the other thinks."""

import contextlib
import threading
from collections.abc import Iterator

import torch

from env_bridge.cores import usable_cores
from trainer.brain.brain import Brain
from trainer.learning.ppo import Ppo
from trainer.tasks.dice import seed_from
from trainer.tasks.practice import Practice
from trainer.threads import SecondThread
from trainer.training.rollouts import Gatherer, Rollout


class TwoCrowds(Gatherer):
    """Each has its own engine and dice, so the result does not depend on who comes first.

    The first keeps the run's objective and counters.
    """

    def __init__(self, first: Practice, second: Practice, brain: Brain, ppo: Ppo) -> None:
        self._crowds = first, second
        self._gatherers = [Gatherer(each, brain, ppo, inference_mode=True) for each in self._crowds]
        self._second_thread = SecondThread()

    def gather(self, steps: int, generator: torch.Generator) -> Rollout:
        first, second = self._crowds
        second.world.task.objective = first.world.task.objective
        share = second.world.pushes.state["share"] = first.randomised
        earlier_s = first.world.engine_seconds
        generators = [torch.Generator().manual_seed(seed_from(generator)) for _ in self._crowds]
        # Python runs one thread at a time anyway, and whole turns save it many changes of thread.
        turn = threading.Semaphore()

        def part(index: int) -> Rollout:
            with _taking_turns(self._crowds[index], turn):
                return self._gatherers[index].gather(steps, generators[index])

        if usable_cores() > 1:
            parts = self._second_thread.both(lambda: part(0), lambda: part(1))
            overlap_s = min(first.world.engine_seconds - earlier_s, second.world.engine_seconds)
        else:
            parts, overlap_s = (part(0), part(1)), 0.0
        ramped = first.randomised + second.randomised - share
        first.world.pushes.state["share"] = ramped.clamp(max=1.0)
        first.world.engine_seconds += second.world.engine_seconds - overlap_s
        first.blow_ups += second.blow_ups
        second.world.engine_seconds, second.blow_ups = 0.0, 0
        return Rollout.joined(list(parts))


@contextlib.contextmanager
def _taking_turns(practice: Practice, turn: threading.Semaphore) -> Iterator[None]:
    """Holds `turn`, except while the engine steps."""

    @contextlib.contextmanager
    def giving_way() -> Iterator[None]:
        turn.release()
        try:
            yield
        finally:
            turn.acquire()

    with turn:
        practice.world.around_physics = giving_way
        try:
            yield
        finally:
            practice.world.around_physics = contextlib.nullcontext
