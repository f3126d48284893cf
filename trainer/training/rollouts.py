"""Plays a policy in practice for a few steps, and keeps what a learner needs of them."""

import functools
from dataclasses import dataclass, fields

import torch
from torch import Tensor

from trainer.brain.brain import Brain
from trainer.devices import replayed
from trainer.learning.networks import Moments
from trainer.learning.ppo import Ppo
from trainer.tasks.practice import Outcome, Practice


@dataclass(frozen=True)
class Rollout:
    """T steps of N characters."""

    inputs: Tensor  # [T + 1, N, ...]: normalised features, then what only the critic is told
    actions: Tensor  # [T, N, A]
    log_probabilities: Tensor  # [T, N]
    outcome: Outcome  # [T, N, ...]
    moments: Moments  # of the features, before normalising

    @staticmethod
    def joined(parts: list["Rollout"]) -> "Rollout":
        """Several crowds over the same number of steps, as one."""
        if len(parts) == 1:
            return parts[0]

        def side_by_side(wholes: list[Rollout] | list[Outcome], name: str) -> Tensor:
            return torch.cat([getattr(each, name) for each in wholes], dim=1)

        outcomes = [part.outcome for part in parts]
        return Rollout(
            side_by_side(parts, "inputs"),
            side_by_side(parts, "actions"),
            side_by_side(parts, "log_probabilities"),
            Outcome(*(side_by_side(outcomes, field.name) for field in fields(Outcome))),
            Moments.pooled([part.moments for part in parts]),
        )


class Gatherer:
    """Acts with whatever weights `brain` and `ppo`'s policy hold at the time."""

    def __init__(self, practice: Practice, brain: Brain, ppo: Ppo, inference_mode: bool) -> None:
        """`inference_mode` is quicker, but after a first gathering nothing else may step."""
        self._practice, self._brain, self._ppo = practice, brain, ppo
        self._inference_mode = inference_mode
        self._features, self._respond = replayed(brain.features), replayed(brain.respond)

    def gather(self, steps: int, generator: torch.Generator) -> Rollout:
        with torch.inference_mode(self._inference_mode), torch.no_grad():
            return self._gather(steps, generator)

    def _gather(self, steps: int, generator: torch.Generator) -> Rollout:
        practice, policy, dtype = self._practice, self._ppo.policy, self._ppo.input_dtype
        moments, actions, log_probabilities, outcomes = [], [], [], []
        size = len(self._brain.normaliser.mean) + practice.privileged_size
        inputs = torch.empty(steps + 1, practice.world.engine.count, size, dtype=dtype)
        for step in range(steps + 1):
            features = self._features(practice.world.seen)
            normalised = self._brain.normaliser(features).to(dtype)
            # With the characters last, as these are stored, joining them is a plain copy.
            inputs[step] = torch.cat([normalised.T, practice.privileged().T.to(dtype)]).T
            if step < steps:
                moments.append(Moments.of(features))
                mean = self._ppo.outputs(normalised)
                actions.append(policy.sample(mean, generator))
                log_probabilities.append(policy.log_probability(mean, actions[-1]))
                outcomes.append(self._carry_out(actions[-1], mean))
        return Rollout(
            inputs,
            torch.stack(actions),
            torch.stack(log_probabilities),
            Outcome.stack(outcomes),
            Moments.pooled(moments),
        )

    def _carry_out(self, action: Tensor, mean: Tensor) -> Outcome:
        practice, wish_rad = self._practice, self._brain.wish_rad(mean)
        steps = (
            practice.step(*self._respond(practice.world.seen, action), wish_rad)
            for _ in range(self._brain.holds_steps)
        )
        return functools.reduce(Outcome.then, steps)
