"""Joins one behaviour's agents to PPO: answers their records, and learns when the buffer fills."""

from collections import deque
from collections.abc import Callable

import numpy as np
import torch

from env_bridge.link.records import Actions, AgentRecords, BehaviorSpec
from trainer.config.behavior import BehaviorSettings
from trainer.learning.advantages import estimate_advantages
from trainer.learning.networks import perceptron
from trainer.learning.ppo import Ppo, Samples
from trainer.scenes.brain import Layout, SceneBrain, at_scene_scale
from trainer.scenes.cloning import Cloner
from trainer.scenes.demos import Demo
from trainer.scenes.figures import Figures
from trainer.scenes.first_episodes import FirstEpisodes
from trainer.scenes.trajectories import Batch, Flags, Floats, Trajectories

SCORED_EPISODES = 100
REWARD_TAG = "Environment/Cumulative Reward"
# A number beyond this is as good as infinite: its square overflows.
_LARGEST = 1e15
# Of a batch's rows times its widest layer. Below it, changing precision costs more than it saves.
_LEAST_FOR_BFLOAT16 = 2**16
# Observations wait to be taken into the normaliser, until they are this share of those in it.
_WAITING_SHARE, _MOST_WAITING = 0.05, 1024
_VALUED_AT_ONCE = 1024


class SceneLearner:
    def __init__(
        self,
        name: str,
        layout: Layout,
        behavior: BehaviorSettings,
        demos: list[Demo],
        seed: int,
        warn: Callable[[str], None],
    ) -> None:
        self.name, self.behavior, self._warn = name, behavior, warn
        self.generator = torch.Generator().manual_seed(seed)
        self.brain = SceneBrain(layout, self.generator)
        features, parts = sum(layout.sensors), layout.continuous + len(layout.branches)
        critic = perceptron(features, list(layout.layer_sizes), 1, self.generator, 0.1)
        width = max(layout.layer_sizes, default=0)
        is_large = behavior.hyperparameters.batch_size * width >= _LEAST_FOR_BFLOAT16
        # Raw observations may need all their digits.
        bfloat16 = is_large and layout.normalize
        self.ppo = Ppo(self.brain.policy, critic, behavior.hyperparameters, bfloat16)
        self._waiting: list[Floats] = []
        self._rows_until_normalising = 0.0
        optimiser = self.ppo.optimisers["policy"]
        self.cloner = Cloner(self.brain, optimiser, behavior, demos) if demos else None
        self.optimisers = self.ppo.optimisers | (
            {"cloning": self.cloner.optimiser} if self.cloner else {}
        )
        # A decision's row: the policy's inputs, the action, and its parts' log-probabilities.
        self._columns = [features + sum(layout.branches), parts, parts]
        self.trajectories = Trajectories(features, sum(self._columns), behavior.time_horizon)
        self.figures, self.first_episodes = Figures(), FirstEpisodes()
        self.steps = self.dropped_records = self.critic_only_updates = 0
        self.recent_rewards: deque[float] = deque(maxlen=SCORED_EPISODES)
        self.best_score: float | None = None

    @property
    def is_finished(self) -> bool:
        return self.steps >= self.behavior.max_steps

    @property
    def mean_reward(self) -> float | None:
        return sum(self.recent_rewards) / len(self.recent_rewards) if self.recent_rewards else None

    @torch.inference_mode()
    def answer(
        self, source: object, spec: BehaviorSpec, records: AgentRecords
    ) -> tuple[Actions, list[float]]:
        """The actions, and the reward of each episode that has ended."""
        brain, layout, done = self.brain, self.brain.layout, records.done
        observations = np.hstack(records.observations)
        rewards = records.rewards + records.group_rewards
        sound = (np.abs(observations) < _LARGEST).all(axis=1) & (np.abs(rewards) < _LARGEST)
        if not sound.all():
            self._report_unsound(spec, records, sound)
            observations[~sound] = 0.0
        if layout.normalize and not self.is_finished and (counted := sound & ~done).any():
            self._normalise_by(observations[counted])
        features = brain.features(torch.from_numpy(observations)).numpy()
        actions, decisions = self._decide(features[~done], records.action_mask[~done])
        if self.is_finished:
            return actions, []
        return actions, self._keep(source, records, features, rewards, sound, decisions)

    def learn_if_ready(self) -> None:
        if self.trajectories.ready < self.behavior.hyperparameters.buffer_size:
            return
        samples = self._samples(self.trajectories.take())
        progress, critic_only = self.steps / self.behavior.max_steps, self.critic_only_updates > 0
        self.critic_only_updates -= critic_only
        figures = self.ppo.update(samples, progress, self.generator, critic_only)
        if self.cloner:
            figures |= self.cloner.update(self.steps, self.generator)
        for tag, value in figures.items():
            self.figures.add(tag, [value])

    def _normalise_by(self, observations: Floats) -> None:
        self._waiting.append(observations)
        self._rows_until_normalising -= len(observations)
        if self._rows_until_normalising <= 0:
            normaliser = self.brain.normaliser
            normaliser.update(torch.from_numpy(np.concatenate(self._waiting, dtype=np.float64)))
            share = _WAITING_SHARE * normaliser.count[0].item()
            self._waiting, self._rows_until_normalising = [], min(share, _MOST_WAITING)

    def _decide(self, features: Floats, forbidden: Flags) -> tuple[Actions, Floats]:
        if not len(features):  # common: episodes end between decisions
            return Actions(), np.zeros((0, sum(self._columns)), np.float32)
        policy, inputs = self.brain.policy, torch.from_numpy(np.hstack([features, forbidden]))
        output = policy.network(inputs)
        action = policy.sample(output, self.generator)
        decisions = torch.cat([inputs, action, policy.log_probability(output, action)], 1)
        discrete = action.numpy()[:, policy.continuous :].astype(np.int32)
        return Actions(at_scene_scale(policy.means(action)).numpy(), discrete), decisions.numpy()

    def _keep(
        self,
        source: object,
        records: AgentRecords,
        features: Floats,
        rewards: Floats,
        sound: Flags,
        decisions: Floats,
    ) -> list[float]:
        trajectories, done = self.trajectories, records.done

        def observe(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
            slots = trajectories.slots(source, records.ids[rows])
            if not sound[rows].all():
                trajectories.spoil(slots[~sound[rows]])
            steps, episode_rewards, lengths = trajectories.observe(
                slots, rewards[rows], features[rows], done[rows], records.interrupted[rows]
            )
            self.steps += steps
            return slots, episode_rewards, lengths

        ended: list[tuple[float, int]] = []
        # An agent's terminal record comes before its next episode's first.
        if done.any():
            ids, first = np.unique(records.ids[done], return_index=True)
            _, episode_rewards, lengths = observe(np.flatnonzero(done)[first])
            trajectories.dismiss(source, ids)
            ended = list(zip(episode_rewards.tolist(), lengths.tolist(), strict=True))
        slots, usable = observe(np.flatnonzero(~done))[0], sound[~done]
        trajectories.decide(slots[usable], decisions[usable])
        ended = self.first_episodes.release(source, records, ended)
        totals = [reward for reward, _ in ended]
        self.recent_rewards.extend(totals)
        self.figures.add(REWARD_TAG, totals)
        self.figures.add("Environment/Episode Length", [length for _, length in ended])
        return totals

    @torch.no_grad()
    def _samples(self, batch: Batch) -> Samples:
        decisions = torch.from_numpy(batch.decisions)
        inputs, actions, log_probabilities = decisions.split(self._columns, 1)
        features = inputs[:, : batch.last_features.shape[1]]
        step_values = self._values(features)
        # One column for each trajectory, padded with zeros after its end.
        lengths = torch.tensor(np.bincount(batch.trajectory))
        steps = torch.tensor(batch.position), torch.tensor(batch.trajectory)
        columns = torch.arange(len(lengths))
        values = torch.zeros(int(lengths.max()) + 1, len(lengths))
        rewards, ended = (
            torch.zeros_like(values[1:]),
            torch.zeros_like(values[1:], dtype=torch.bool),
        )
        failed, signal = ended.clone(), self.behavior.reward_signals.extrinsic
        values[steps], rewards[steps] = step_values, signal.strength * torch.tensor(batch.rewards)
        values[lengths, columns] = self._values(torch.tensor(batch.last_features))
        ended[lengths - 1, columns] = True
        failed[lengths - 1, columns] = ~torch.tensor(batch.goes_on)
        lambd = self.behavior.hyperparameters.lambd
        advantages = estimate_advantages(rewards, values, failed, ended, signal.gamma, lambd)[steps]
        self.figures.add("Policy/Extrinsic Value Estimate", [step_values.mean().item()])
        return Samples(
            inputs, features, actions, log_probabilities, advantages, advantages + step_values
        )

    def _values(self, features: torch.Tensor) -> torch.Tensor:
        """In parts that fit the cache, and of one size, since torch keeps a kernel for each."""
        *whole, rest = features.split(_VALUED_AT_ONCE)
        padded = torch.nn.functional.pad(rest, (0, 0, 0, _VALUED_AT_ONCE - len(rest)))
        return torch.cat([self.ppo.values(part) for part in (*whole, padded)])[: len(features)]

    def _report_unsound(self, spec: BehaviorSpec, records: AgentRecords, sound: Flags) -> None:
        self.dropped_records += int((~sound).sum())
        sensors = enumerate(zip(spec.observations, records.observations, strict=True))
        culprits = [
            f"value {np.argwhere(bad)[0, 1]} of the sensor '{sensor.name or index}'"
            for index, (sensor, values) in sensors
            if (bad := ~(np.abs(values) < _LARGEST)).any()
        ]
        self._warn(
            f"The behaviour '{self.name}' sent NaN or infinity as "
            f"{culprits[0] if culprits else 'a reward'}. Such episodes are dropped, and training "
            "carries on. Look for a division by zero, or physics that blew up."
        )
