"""Times the parts that benchmarks/speed.py compares: a run's stages, its engine, and a brain."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import torch
from torch import Tensor

from benchmarks.runs import Run
from trainer.evaluation.brain_file import BrainFile
from trainer.runs.checkpoints import CheckpointStore
from trainer.runs.curves import read_events
from trainer.tasks.stage import build_stage
from trainer.tasks.world import World
from trainer.threads import one_torch_thread

_UPDATE_TAG, _EXAM_TAG = "Losses/Value Loss", "Exam/survival"
_RECORDED_STEPS, _REPLAY_S = 30, 4.0
_BATCH, _BRAIN_STEPS, _BRAIN_ROUNDS = 100, 10, 60


@dataclass(frozen=True)
class Timeline:
    """Of a run that was never resumed, from its curves. Times are in seconds from the command."""

    first_step_s: float
    updates: list[tuple[float, int]]  # when each point of the learner's came, and the samples
    last_exam_s: float  # the end of the last short exam

    @classmethod
    def of(cls, run: Run) -> "Timeline":
        return cls.read(_behavior_dir(run), lambda moment: moment - run.began_at)

    @classmethod
    def read(cls, behavior_dir: Path, clock: Callable[[float], float]) -> "Timeline":
        """`clock` turns seconds since 1970 into the run's own."""
        events = list(read_events(behavior_dir))

        def points(tag: str) -> list[tuple[float, int]]:
            tagged = (each for each in events if tag in {v.tag for v in each.summary.value})
            return [(clock(each.wall_time), each.step) for each in tagged]

        return cls(clock(events[0].wall_time), points(_UPDATE_TAG), points(_EXAM_TAG)[-1][0])

    @property
    def steady_rate(self) -> float:
        """Samples a second. A point that came after the last exam had to wait for it."""
        (began_s, before), *_, (ended_s, after) = (
            point for point in self.updates if point[0] < self.last_exam_s
        )
        return (after - before) / (ended_s - began_s)


@torch.inference_mode()
def bare_engine_rate(run: Run) -> float:
    """Samples a second of the run's engine alone, replaying the targets of the run's brain."""
    folder = _behavior_dir(run)
    checkpoint = CheckpointStore(folder, folder.name).latest()
    file, count = BrainFile(run.folder / run.summary["brain"]), checkpoint.state["characters"]
    with one_torch_thread():
        world = _started(file, count)
        engine, start, orders = world.engine, world.engine.snapshot(), []
        for _ in range(_RECORDED_STEPS):
            targets, memory = file.control(world)
            world.step(targets, memory)
            world.look()
            orders.append((targets, world.push_n.T.clone()))
        steps, seconds = 0, 0.0
        while seconds < _REPLAY_S:
            engine.restore(start)
            for order in orders:
                began = time.perf_counter()
                engine.step(*order)
                seconds += time.perf_counter() - began
                seconds += engine.read().stepping_seconds
            steps += len(orders)
    return steps * count / seconds


@torch.inference_mode()
def brain_costs_us(brains: Mapping[str, Path]) -> dict[str, float]:
    """For one character and step. They take turns, since a machine's speed drifts."""
    files = {name: BrainFile(path) for name, path in brains.items()}
    seconds: dict[str, list[float]] = {name: [] for name in files}
    with one_torch_thread():
        states = {name: _own_states(file) for name, file in files.items()}
        for name in [*files] * _BRAIN_ROUNDS:
            for given in states[name]:
                began = time.perf_counter()
                files[name](*given)
                seconds[name].append(time.perf_counter() - began)
    return {name: 1e6 * median(each) / _BATCH for name, each in seconds.items()}


def _own_states(file: BrainFile) -> list[tuple[Tensor, Tensor]]:
    """Inputs and memories that the brain itself brought about."""
    world, states = _started(file, _BATCH), []
    for _ in range(_BRAIN_STEPS):
        states.append((world.inputs.contiguous(), world.memory))
        world.step(*file.control(world))
        world.look()
    return states


def _started(file: BrainFile, count: int) -> World:
    """As in practice, with the characters spread over the motion, but with no pushes."""
    engine = build_stage(file.skill, "mujoco", count, 0, scoring=False)
    world = World(file.skill, engine, 0, 0.0, scoring=False)
    world.start(torch.arange(count), anywhere=True)
    world.look()
    return world


def _behavior_dir(run: Run) -> Path:
    return run.folder / Path(run.summary["brain"]).stem
