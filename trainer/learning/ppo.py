"""Proximal policy optimisation, on a flat batch of samples from any number of agents."""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import torch
from torch import Tensor, nn

from trainer.config.behavior import Hyperparameters
from trainer.devices import replayed
from trainer.learning.optimiser import Optimiser
from trainer.learning.policy import Policy
from trainer.learning.whitening import Whitening
from trainer.threads import SecondThread

_ADAPTIVE_RATE_RANGE = (1e-5, 3e-3)
# The critic has no KL to respect, and the policy learns no faster than its critic.
_ADAPTIVE_CRITIC_FACTOR = 3.0
_SETTLED = 0.15  # the least share of its steps' size that a policy settles to
_WHITENING_SAMPLES = 1024  # enough to measure it on
# Where ML-Agents' linear schedules end.
_FINAL = {"learning_rate": 1e-10, "epsilon": 0.1, "beta": 1e-5}
_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Samples:
    actor_inputs: Tensor  # [n, ...]
    critic_inputs: Tensor  # [n, ...]
    actions: Tensor  # [n, actions]
    log_probabilities: Tensor  # [n] or [n, parts]
    advantages: Tensor  # [n]
    value_targets: Tensor  # [n]
    input_rows: Tensor | None = None  # [n], if the inputs lie among others, which saves a copy

    def inputs_at(self, inputs: Tensor, batch: Tensor) -> Tensor:
        """Of the actor's or the critic's `inputs`, those of the samples that `batch` numbers."""
        return inputs.index_select(0, batch if self.input_rows is None else self.input_rows[batch])


def has_fast_bfloat16() -> bool:
    """Elsewhere bfloat16 is emulated, and slower than float32."""
    return bool(torch.cpu._is_avx512_bf16_supported())


def _standardised(values: Tensor) -> Tensor:
    centred = values - values.mean()
    return centred / (centred.square().mean().sqrt() + 1e-8)


class Ppo:
    """The actor and the critic share nothing, so each is updated on a thread of its own."""

    def __init__(
        self,
        policy: Policy,
        critic: nn.Sequential,
        settings: Hyperparameters,
        bfloat16: bool = True,
    ) -> None:
        self.policy, self.critic, self._settings = policy, critic, settings
        self.adaptive_rate = settings.learning_rate
        self.optimisers = {"policy": Optimiser(policy), "critic": Optimiser(critic)}
        self._low_precision = bfloat16 and has_fast_bfloat16()
        # What the first layers would round their inputs to anyway.
        is_rounded = self._low_precision and self.optimisers["policy"].values.is_cpu
        self.input_dtype = torch.bfloat16 if is_rounded else torch.float32
        self._slopes = replayed(self._policy_slope), replayed(self._critic_slope)
        self._second_thread = SecondThread()

    def outputs(self, actor_inputs: Tensor) -> Tensor:
        """The policy network's, in the precision that it is trained in."""
        with self._fast_precision():
            return self.policy.network(actor_inputs).float()

    def values(self, critic_inputs: Tensor) -> Tensor:
        *hidden, last = self.critic
        with self._fast_precision():
            for layer in hidden:
                critic_inputs = layer(critic_inputs)
        # Advantages are small differences between values, which bfloat16 would round away.
        return last(critic_inputs.float())[..., 0]

    def values_over_time(self, critic_inputs: Tensor) -> Tensor:
        """[T, N], from [T, N, ...]. A step at a time, since that fits in a core's cache."""

        @torch.no_grad()
        def of(steps: Tensor) -> list[Tensor]:
            return [self.values(step) for step in steps]

        early, late = critic_inputs.tensor_split(2)
        first, second = self._both(lambda: of(early), lambda: of(late))
        return torch.stack(first + second)

    def update(
        self, samples: Samples, progress: float, generator: torch.Generator, critic_only: bool
    ) -> dict[str, float]:
        """`progress` runs from 0 to 1 over the training. Returns figures for the curves."""
        count, settings = len(samples.actions), self._settings
        # Every minibatch has one size, because torch compiles and keeps a kernel for each size.
        size = settings.batch_size
        wanted = size * max(1, round(settings.num_epoch * count / size))
        epochs = [torch.randperm(count, generator=generator) for _ in range(-(-wanted // count))]
        batches = list(torch.cat(epochs)[:wanted].split(size))
        of_policy, of_critic = self._both(
            lambda: {} if critic_only else self._improve_policy(samples, batches, progress),
            lambda: self._fit_critic(samples, batches, progress),
        )
        return of_policy | of_critic

    def _both(
        self, one: Callable[[], _Result], other: Callable[[], _Result]
    ) -> tuple[_Result, _Result]:
        if self.optimisers["critic"].values.is_cpu:
            return self._second_thread.both(one, other)
        return one(), other()  # on a GPU, a second thread would only wait for the first

    def _improve_policy(
        self, samples: Samples, batches: list[Tensor], progress: float
    ) -> dict[str, float]:
        rate, epsilon, beta = (self._scheduled(name, progress) for name in _FINAL)
        adaptive = self._settings.learning_rate_schedule == "adaptive"
        rate = self.adaptive_rate if adaptive else rate
        advantages = _standardised(samples.advantages)
        if limit := self._settings.advantage_clip:
            advantages = _standardised(advantages.clamp(-limit, limit))
        if samples.log_probabilities.dim() == 2:
            advantages = advantages[:, None]
        columns = samples.actions, samples.log_probabilities, advantages
        inputs_at = functools.partial(samples.inputs_at, samples.actor_inputs)
        whitening = self._whitening(
            self.policy, lambda rows: self.outputs(inputs_at(rows)), batches
        )
        for batch in batches:
            actions, before, gains = (each.index_select(0, batch) for each in columns)
            slope, loss, output, ratio, change = self._slopes[0](
                inputs_at(batch), actions, before, gains, epsilon, beta
            )
            self.optimisers["policy"].follow(slope, rate, whitening)
        divergence = (ratio - 1.0 - change).mean().item()
        if adaptive and math.isfinite(divergence):
            low, high = _ADAPTIVE_RATE_RANGE
            nudge = (self._target_kl(progress) / max(divergence, 1e-8)) ** 0.25
            self.adaptive_rate = min(max(rate * min(max(nudge, 0.7), 1.3), low), high)
        return {
            "Losses/Policy Loss": loss.item(),
            "Policy/Entropy": self.policy.entropy(output).item(),
            "Policy/KL": divergence,
            "Policy/Learning Rate": rate,
            "Policy/Epsilon": epsilon,
            "Policy/Beta": beta,
        }

    def _policy_slope(
        self,
        inputs: Tensor,
        actions: Tensor,
        log_probabilities: Tensor,
        advantages: Tensor,
        epsilon: float,
        beta: float,
    ) -> tuple[Tensor, ...]:
        output = self.outputs(inputs)
        change = self.policy.log_probability(output, actions) - log_probabilities
        ratio = change.clamp(max=10.0).exp()
        clipped = ratio.clamp(1.0 - epsilon, 1.0 + epsilon)
        loss = -torch.minimum(ratio * advantages, clipped * advantages).mean()
        total = loss - beta * self.policy.entropy(output) if self._settings.beta else loss
        slope = self.optimisers["policy"].slope_of(total)
        return slope, *(each.detach() for each in (loss, output, ratio, change))

    def _critic_slope(self, inputs: Tensor, targets: Tensor) -> tuple[Tensor, ...]:
        loss = nn.functional.mse_loss(self.values(inputs), targets)
        return self.optimisers["critic"].slope_of(loss), loss.detach()

    def _fit_critic(
        self, samples: Samples, batches: list[Tensor], progress: float
    ) -> dict[str, float]:
        rate = self._scheduled("learning_rate", progress)
        if self._settings.learning_rate_schedule == "adaptive":
            rate *= _ADAPTIVE_CRITIC_FACTOR
        inputs_at = functools.partial(samples.inputs_at, samples.critic_inputs)
        whitening = self._whitening(self.critic, lambda rows: self.values(inputs_at(rows)), batches)
        for batch in batches:
            slope, loss = self._slopes[1](inputs_at(batch), samples.value_targets[batch])
            self.optimisers["critic"].follow(slope, rate, whitening)
        return {"Losses/Value Loss": loss.item()}

    def _whitening(
        self, module: nn.Module, run_rows: Callable[[Tensor], Tensor], batches: list[Tensor]
    ) -> Whitening | None:
        """Measured anew for each update, so a checkpoint need not hold it."""
        rows = batches[0][:_WHITENING_SAMPLES]
        return Whitening(module, lambda: run_rows(rows)) if self._settings.whitening else None

    def _target_kl(self, progress: float) -> float:
        share = self._settings.settling_share
        left = min(max((1.0 - progress) / share, _SETTLED), 1.0) if share else 1.0
        return self._settings.target_kl * left**2

    def _fast_precision(self) -> torch.autocast:
        return torch.autocast("cpu", torch.bfloat16, enabled=self._low_precision)

    def _scheduled(self, name: str, progress: float) -> float:
        start: float = getattr(self._settings, name)
        if getattr(self._settings, f"{name}_schedule") != "linear":
            return start
        return start + (min(start, _FINAL[name]) - start) * min(progress, 1.0)
