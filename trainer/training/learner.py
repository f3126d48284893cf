"""Joins a skill's practice to PPO: gathers a buffer of steps, and learns from it."""

import functools
import math
import operator

import torch
from torch import Tensor

from env_bridge.engine import Engine
from env_bridge.engines import EngineSource, exam_source
from trainer.brain.brain import ACTION_SCALE_RAD, Brain
from trainer.brain.sides import Sides, find_sides
from trainer.config.behavior import BehaviorSettings
from trainer.devices import placement_on
from trainer.learning.advantages import estimate_advantages
from trainer.learning.mirror import Mirror, weight_mirror
from trainer.learning.networks import Moments, perceptron
from trainer.learning.policy import ChoicePolicy, GaussianPolicy, Policy
from trainer.learning.ppo import Ppo, Samples
from trainer.tasks.dice import seed_from
from trainer.tasks.practice import Practice
from trainer.tasks.skill import Skill
from trainer.tasks.stage import build_stage
from trainer.training.crowds import TwoCrowds
from trainer.training.rollouts import Gatherer, Rollout

_CRITIC_CATCH_UP_UPDATES = 3
# Rewards are scaled so that a perfect future is worth this, whatever gamma is.
BEST_VALUE = 5.0


class Learner:
    """`buffer_size / time_horizon` characters each take `time_horizon` steps per update.

    An editor gets fewer characters, which take more steps to fill the same buffer.
    """

    def __init__(
        self,
        skill: Skill,
        behavior: BehaviorSettings,
        seed: int,
        source: EngineSource | None = None,
    ) -> None:
        settings = skill.settings
        self.skill, self.behavior, self.source = skill, behavior, source or settings.engine
        self._horizon = min(behavior.time_horizon, behavior.hyperparameters.buffer_size)
        self.count = behavior.hyperparameters.buffer_size // self._horizon
        if not isinstance(self.source, str) and self.count > settings.editor_characters:
            self.count = settings.editor_characters
            self._horizon = behavior.hyperparameters.buffer_size // self.count
        self.generator = torch.Generator().manual_seed(seed)
        # One discriminator cannot learn from two threads, and other engines hold one crowd.
        can_split = self.source == "mujoco" and not settings.rewards.style and self.count > 1
        second_count = self.count // 2 if can_split and behavior.hyperparameters.crowds > 1 else 0
        engine = build_stage(skill, self.source, self.count - second_count, seed, scoring=False)
        self.exam_source = exam_source(self.source)
        self._is_on_cpu = engine.device.type == "cpu"
        # Whatever works on its practice or its networks does so within this.
        self.placement = placement_on(engine.device)
        with self.placement:
            self._assemble(engine, seed)
        if second_count:
            self._add_crowd(second_count)

    def _assemble(self, engine: Engine, seed: int) -> None:
        skill, behavior, settings = self.skill, self.behavior, self.skill.settings
        layer_sizes = behavior.network_settings.layer_sizes()
        self.practice = Practice(skill, engine, seed)
        self.crowds = [self.practice]
        self.brain = skill.make_brain(layer_sizes, self.generator)
        self.policy = self._make_policy()
        critic_inputs = len(self.brain.normaliser.mean) + self.practice.privileged_size
        critic = perceptron(critic_inputs, layer_sizes, 1, self.generator, 0.1)
        # Where an attempt's end is worth nothing, a hopeful critic would teach putting it off.
        if not self.practice.world.task.ends_for_good:
            critic.get_parameter(f"{len(critic) - 1}.bias").data += 0.5 * BEST_VALUE
        self.ppo = Ppo(self.policy, critic, behavior.hyperparameters)
        # An editor's episodes are restarted from outside, and a GPU's constants serve learning too.
        inference_mode = isinstance(self.source, str) and self._is_on_cpu
        self.gatherer = Gatherer(self.practice, self.brain, self.ppo, inference_mode)
        self.steps = 0
        self.critic_only_updates = 0
        self._feature_mirror: Mirror | None = None
        mirrors = [term.mirror for term in self.brain.terms.values()]
        if sides := settings.symmetry and all(mirrors) and find_sides(skill.perception):
            self._tie_sides(sides)

    def _add_crowd(self, count: int) -> None:
        seed = seed_from(self.generator)
        engine = build_stage(self.skill, self.source, count, seed, scoring=False)
        second = Practice(self.skill, engine, seed)
        self.crowds.append(second)
        self.gatherer = TwoCrowds(self.practice, second, self.brain, self.ppo)

    @property
    def engine_is_there(self) -> bool:
        """Whether an exam could start now, with no wait for anyone to press Play."""
        return isinstance(self.source, str) or self.source.connected

    def brain_on_cpu(self) -> Brain:
        """For exams and exports: the brain, or a copy if it is elsewhere. Not in `placement`."""
        if self._is_on_cpu:
            return self.brain
        brain = self.skill.make_brain(self.behavior.network_settings.layer_sizes())
        brain.load_state_dict(self.brain.state_dict())
        return brain

    def accept_loaded_weights(self) -> None:
        """Weights that were trained without symmetry carry on without it."""
        self.ppo.optimisers["critic"].untie_if_lopsided()
        if not self.ppo.optimisers["policy"].untie_if_lopsided():
            self._feature_mirror = None

    def normalise_by(self, features: Moments) -> None:
        """Takes `features` into the statistics that scale the networks' inputs."""
        if self.behavior.network_settings.normalize:
            self.brain.normaliser.take_in(features, self._feature_mirror)

    def let_critic_catch_up(self) -> None:
        """A blank critic would steer a policy that already works in random directions."""
        self.critic_only_updates = _CRITIC_CATCH_UP_UPDATES

    def improve(self) -> dict[str, float]:
        """One round of gathering and learning. Returns figures for the curves."""
        with self.placement:
            return self._improve()

    def _improve(self) -> dict[str, float]:
        least_rad = self.skill.settings.least_exploration_rad
        if least_rad and isinstance(self.policy, GaussianPolicy):
            self.policy.log_deviation.data.clamp_(min=math.log(least_rad / ACTION_SCALE_RAD))
        rollout = self.gatherer.gather(self._horizon, self.generator)
        samples, figures = self._appraise(rollout)
        self.normalise_by(rollout.moments)
        if style := self.practice.style:
            figures |= style.discriminator.take_figures()
        progress = self.steps / self.behavior.max_steps
        if len(samples.actions) > 1:
            figures |= self.ppo.update(
                samples, progress, self.generator, self.critic_only_updates > 0
            )
        self.critic_only_updates = max(0, self.critic_only_updates - 1)
        self.steps += rollout.log_probabilities.numel() * self.brain.holds_steps
        return figures

    def _make_policy(self) -> Policy:
        skill, brain = self.skill, self.brain
        if skill.settings.coach:
            return ChoicePolicy(brain.actor)
        deviation_rad = skill.settings.exploration_rad or skill.demands.exploration_rad
        deviation = torch.full([brain.action_size], deviation_rad / ACTION_SCALE_RAD)
        return GaussianPolicy(brain.actor, deviation)

    def _tie_sides(self, sides: Sides) -> None:
        terms = self.brain.terms.values()
        inputs = functools.reduce(operator.add, (t.mirror(sides) for t in terms if t.mirror))
        outputs = (
            sides.dofs + Mirror.of([1]) if self.skill.perception.adaptive_timing else sides.dofs
        )
        self._feature_mirror = inputs
        deviations = Mirror(outputs.order, outputs.sign.abs())
        actor = weight_mirror(self.brain.actor, inputs, outputs)
        self.ppo.optimisers["policy"].tie(deviations + actor)
        inputs += self.practice.privileged_mirror(sides)
        self.ppo.optimisers["critic"].tie(weight_mirror(self.ppo.critic, inputs, Mirror.of([1])))

    @torch.no_grad()
    def _appraise(self, rollout: Rollout) -> tuple[Samples, dict[str, float]]:
        brain, practice, outcome = self.brain, self.practice, rollout.outcome
        values = self.ppo.values_over_time(rollout.inputs)
        signal = self.behavior.reward_signals.extrinsic
        value_scale = BEST_VALUE * max(1.0 - signal.gamma, 0.001)
        rewards = outcome.reward * signal.strength * value_scale
        ended = outcome.failed | outcome.timed_out
        lambd = self.behavior.hyperparameters.lambd
        advantages = estimate_advantages(
            rewards, values, outcome.failed, ended, signal.gamma, lambd
        )
        rows = (~outcome.idle).flatten().nonzero()[:, 0]

        def useful(steps: Tensor) -> Tensor:
            return steps.flatten(0, 1).index_select(0, rows)

        critic_inputs = rollout.inputs.flatten(0, 1)
        samples = Samples(
            actor_inputs=critic_inputs[:, : len(brain.normaliser.mean)],
            critic_inputs=critic_inputs,
            actions=useful(rollout.actions),
            log_probabilities=useful(rollout.log_probabilities),
            advantages=useful(advantages),
            value_targets=useful(advantages + values[:-1]),
            input_rows=rows,
        )
        failures = (outcome.failed & ~outcome.timed_out).float().mean()
        terms = zip(practice.rewards.names, useful(outcome.terms).mean(dim=0), strict=True)
        figures = {f"Reward/{name}": mean for name, mean in terms} | {
            "Policy/Extrinsic Value Estimate": values.mean() / value_scale,
            "Environment/Failures per 1000 Steps": 1000.0 * failures / brain.holds_steps,
        }
        if isinstance(policy := self.policy, GaussianPolicy):
            figures["Policy/Exploration"] = policy.log_deviation.exp().mean() * ACTION_SCALE_RAD
        if practice.ramps:
            figures["Environment/Randomisation"] = practice.randomised
        if ended.any():
            figures["Environment/Cumulative Reward"] = outcome.episode_reward[ended].mean()
            figures["Environment/Episode Length"] = outcome.episode_steps[ended].mean()
        return samples, {name: value.item() for name, value in figures.items()}
