"""The bookkeeping and the maths, against answers worked out by hand or by torch."""

import math

import numpy as np
import pytest
import torch
from torch.distributions import Categorical, Normal

from env_bridge.link.records import AgentRecords, BehaviorSpec, ObservationSpec
from trainer.config.behavior import BehaviorSettings
from trainer.learning.mixed_policy import MixedPolicy
from trainer.scenes.brain import layout_of
from trainer.scenes.learner import SceneLearner

SPEC = BehaviorSpec((ObservationSpec((1,), "x"),), 1)
GAMMA = LAMBD = 0.5


class Probe:
    """A learner whose critic says that a state is worth its one observation."""

    def __init__(self, time_horizon=64, normalize=False):
        behavior = BehaviorSettings(
            hyperparameters={"batch_size": 1, "buffer_size": 1, "lambd": LAMBD},
            reward_signals={"extrinsic": {"gamma": GAMMA, "strength": 2.0}},
            network_settings={"normalize": normalize},
            time_horizon=time_horizon,
        )
        layout, self.warnings = layout_of(SPEC, behavior.network_settings, ""), []
        self.learner = SceneLearner("Probe", layout, behavior, [], 0, self.warnings.append)
        self.learner.ppo.values = lambda features: features[:, 0]

    def send(self, *records, source=0):
        """Each record is an id, an observation, a reward and "", "done" or "interrupted"."""
        ids, seen, rewards, endings = map(np.array, zip(*records, strict=True))
        records = AgentRecords(
            ids,
            [seen[:, None].astype("f4")],
            rewards.astype("f4"),
            endings != "",
            endings == "interrupted",
            np.zeros((len(ids), 0), bool),
            np.zeros(len(ids), "f4"),
        )
        return self.learner.answer(source, SPEC, records)

    def advantages(self):
        """By observation, of what the next update would learn from."""
        found = {}

        def update(samples, *_):
            seen = samples.critic_inputs[:, 0].tolist()
            found.update(zip(seen, samples.advantages.tolist(), strict=True))
            return {}

        self.learner.ppo.update = update
        self.learner.learn_if_ready()
        return found


def test_only_an_interrupted_episode_counts_its_last_value():
    probe = Probe()
    probe.send((7, 1, 99, ""), (8, 2, 99, ""))
    probe.send((8, 4, 1, ""))
    actions, ended = probe.send((8, 16, 3, "done"), (7, 8, 1, "interrupted"), (8, 32, 0, ""))
    assert actions.continuous.shape == (1, 1)
    assert sorted(ended) == [1, 4]
    last = 2 * 3 - 4
    assert probe.advantages() == {
        1: 2 * 1 + GAMMA * 8 - 1,
        2: 2 * 1 + GAMMA * 4 - 2 + GAMMA * LAMBD * last,
        4: last,
    }
    assert probe.learner.steps == 3


def test_the_time_horizon_cuts_a_trajectory_and_an_open_one_waits():
    probe = Probe(time_horizon=2)
    for seen in (1, 2, 4, 8):
        probe.send((0, seen, 1, ""))
    assert probe.advantages() == {1: 2 + GAMMA * LAMBD * 2, 2: 2}
    assert probe.send((0, 16, 5, "done"))[1] == [8]
    assert probe.advantages() == {4: 2 + GAMMA * LAMBD * 2, 8: 2}


def test_players_share_ids_and_one_that_dies_keeps_its_steps():
    probe = Probe()
    for source, seen in ((0, 1), (1, 100), (0, 4), (1, 200)):
        probe.send((0, seen, 1, ""), source=source)
    probe.learner.trajectories.dismiss(0)
    assert probe.send((0, 9, 9, "done"), (0, 9, 9, "done"))[1] == []
    assert probe.advantages() == {1: 2 + GAMMA * 4 - 1}


@pytest.mark.parametrize(
    ("seen", "reward", "culprit"), [(math.nan, 0, "sensor 'x'"), (3, math.inf, "a reward")]
)
def test_a_nan_drops_its_episode_alone(seen, reward, culprit):
    probe = Probe()
    probe.send((0, 1, 0, ""), (1, 10, 0, ""))
    probe.send((0, 2, 0, ""))
    actions, _ = probe.send((0, seen, reward, ""), (1, 20, 1, "done"))
    assert np.isfinite(actions.continuous).all()
    assert probe.send((0, 4, 0, "done"))[1] == []
    assert probe.advantages() == {10: 2 - 10}
    assert "'Probe'" in probe.warnings[0]
    assert culprit in probe.warnings[0]


def test_the_scene_gets_a_third_of_the_clipped_action():
    probe = Probe()
    sent = probe.send(*((agent, 0, 0, "") for agent in range(4000)))[0].continuous
    assert np.abs(sent).max() == 1.0
    assert sent.std() == pytest.approx(1 / 3, abs=0.02)


def test_the_mixed_policy_agrees_with_torchs_distributions():
    generator = torch.Generator().manual_seed(0)
    policy = MixedPolicy(3, [8], 2, [2, 3], generator)
    policy.noise["log_deviation"].data = torch.tensor([0.3, -0.5])
    forbidden = torch.tensor([0.0, 0, 0, 1, 0]).expand(500, 5)
    output = policy.network(
        torch.cat([30 * torch.randn(500, 3, generator=generator), forbidden], 1)
    )
    action = policy.sample(output, generator)
    assert set(action[:, 3].tolist()) == {0, 2}
    normal = Normal(output[:, :2], torch.tensor([0.3, -0.5]).exp())
    first, second = Categorical(logits=output[:, 2:4]), Categorical(logits=output[:, [4, 6]])
    logs = [
        normal.log_prob(action[:, :2]),
        first.log_prob(action[:, 2]),
        second.log_prob(action[:, 3] // 2),
    ]
    assert torch.allclose(
        policy.log_probability(output, action), torch.column_stack(logs), atol=1e-5
    )
    entropy = sum(each.entropy().mean() for each in (normal, first, second))
    assert torch.allclose(policy.entropy(output), entropy, atol=1e-5)


def test_after_a_restart_short_episodes_wait_for_the_long_ones_that_began_with_them():
    probe = Probe()
    probe.learner.first_episodes.expect(0)
    probe.send((1, 0, 0, ""), (2, 0, 0, ""))
    assert probe.send((1, 0, -1, "done"), (1, 0, 0, ""), (2, 0, 4, ""))[1] == []
    assert probe.learner.mean_reward is None
    assert probe.send((2, 0, 5, "done"), (2, 0, 0, ""))[1] == [-1, 9]
    assert probe.send((1, 0, 3, "done"))[1] == [3]


def test_an_endless_episode_holds_the_others_back_only_so_long():
    probe = Probe()
    probe.learner.first_episodes.expect(0)
    probe.send((1, 0, 0, ""), (2, 0, 0, ""))
    counts = [len(probe.send((1, 0, 1, "done"), (1, 0, 0, ""))[1]) for _ in range(21)]
    assert counts == [0] * 19 + [20, 1]


def test_the_normaliser_takes_in_all_but_the_last_few_observations():
    probe = Probe(normalize=True)
    seen = np.random.default_rng(0).normal(50.0, 3.0, (60, 10)).astype("f4")
    for step in seen:
        probe.send(*((agent, value, 0, "") for agent, value in enumerate(step)))
    normaliser = probe.learner.brain.normaliser
    taken = seen.flatten()[: int(normaliser.count)].astype(float)
    assert len(taken) >= 0.95 * seen.size
    assert normaliser.running_mean.item() == pytest.approx(taken.mean())
    assert normaliser.running_variance.item() == pytest.approx(taken.var())


def test_every_step_of_a_large_buffer_gets_its_own_value():
    probe = Probe()
    probe.send(*((agent, agent, 0, "") for agent in range(2500)))
    probe.send(*((agent, 0, 1, "done") for agent in range(2500)))
    assert probe.advantages() == {agent: 2 - agent for agent in range(2500)}
