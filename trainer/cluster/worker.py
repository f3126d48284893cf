"""A worker of one run: it practises with its share of the characters, and learns nothing."""

import time
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from env_bridge.cores import limit_to
from trainer.cluster.packing import Groups, PackedSkill, from_bytes, groups_of, to_bytes
from trainer.config.behavior import BehaviorSettings
from trainer.config.skill_responses import Response
from trainer.tasks.responses import Objective
from trainer.threads import one_torch_thread
from trainer.training.learner import Learner


@dataclass(frozen=True)
class Setup:
    """What stays the same for a whole run."""

    skill: PackedSkill
    behavior: BehaviorSettings
    brain: bytes  # with any player that it coaches
    input_dtype: torch.dtype  # the learner's
    threads: int

    @staticmethod
    def of(learner: Learner, threads: int) -> "Setup":
        skill, brain = PackedSkill.for_practice(learner.skill), learner.brain.state_dict()
        dtype = learner.ppo.input_dtype
        return Setup(skill, learner.behavior, to_bytes({"brain": brain}), dtype, threads)


@dataclass(frozen=True)
class Order:
    steps: int
    seed: int  # of the policy's noise
    randomised: float  # the share of the recipe's randomisation that is in force
    wishes: dict[str, Response]  # of the task's objective, which an evolving run edits


@dataclass(frozen=True)
class Batch:
    tensors: bytes  # a rollout, and any transitions for the discriminator
    ramped: float  # how far it moved the randomisation on
    blow_ups: int
    engine_seconds: float
    cpu_seconds: float


def weights_of(learner: Learner) -> bytes:
    """All that learning changes and practice depends on."""
    return to_bytes({name: part.state_dict() for name, part in _learned(learner).items()})


def _learned(learner: Learner) -> dict[str, nn.Module]:
    parts: dict[str, nn.Module] = {"policy": learner.policy, "inputs": learner.brain.normaliser}
    if style := learner.practice.style:
        judge = style.discriminator
        parts |= {"discriminator": judge.network, "transitions": judge.normaliser}
    return parts


class Worker:
    """It acts in its own machine's precision, and reports the probabilities that it acted by."""

    def __init__(self, setup: Setup, characters: int, seed: int) -> None:
        self._cpu_mark = time.process_time()
        limit_to(setup.threads)
        one_step = setup.behavior.hyperparameters.model_copy(
            update={"buffer_size": characters, "crowds": 1}
        )
        share = setup.behavior.model_copy(update={"hyperparameters": one_step, "time_horizon": 1})
        with one_torch_thread():
            self._learner = Learner(setup.skill.unpacked(), share, seed)
        self._learner.brain.load_state_dict(from_bytes(setup.brain)["brain"])
        self._input_dtype = setup.input_dtype
        self._shown: list[Tensor] = []
        if style := self._learner.practice.style:  # only the learner's discriminator learns
            style.discriminator.show = self._shown.append  # type: ignore[assignment]

    def gather(self, weights: bytes, order: Order) -> Batch:
        learner, practice = self._learner, self._learner.practice
        world, learned = practice.world, from_bytes(weights)
        for name, part in _learned(learner).items():
            part.load_state_dict(learned[name])
        world.task.objective = Objective(world.task.channels, order.wishes)
        world.pushes.state["share"] = torch.tensor(order.randomised)
        with one_torch_thread():
            rollout = learner.gatherer.gather(
                order.steps, learner.generator.manual_seed(order.seed)
            )
            groups: Groups = groups_of(rollout)
            if self._input_dtype.itemsize < rollout.inputs.dtype.itemsize:
                groups["rollout"]["inputs"] = rollout.inputs.to(self._input_dtype)
            if self._shown:
                groups["style"] = {"transitions": torch.cat(self._shown)}
                self._shown.clear()
            tensors = to_bytes(groups)
        ramped, now = float(practice.randomised) - order.randomised, time.process_time()
        batch = Batch(
            tensors, ramped, practice.blow_ups, world.engine_seconds, now - self._cpu_mark
        )
        practice.blow_ups, world.engine_seconds, self._cpu_mark = 0, 0.0, now
        return batch
