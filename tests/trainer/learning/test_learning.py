import copy

import numpy as np
import pytest
import torch

from trainer.config.behavior import Hyperparameters
from trainer.learning.advantages import estimate_advantages
from trainer.learning.mirror import Mirror
from trainer.learning.networks import Normaliser, perceptron
from trainer.learning.optimiser import Optimiser
from trainer.learning.policy import GaussianPolicy
from trainer.learning.ppo import Ppo, Samples


def test_advantages_bootstrap_at_a_time_out_but_not_at_a_failure():
    # Three agents with equal rewards and values: one carries on, one times out, one fails.
    rewards = torch.ones(2, 3)
    values = torch.tensor([2.0, 4.0, 8.0])[:, None].expand(3, 3)
    ended = torch.tensor([[False, True, True], [False, False, False]])
    failed = torch.tensor([[False, False, True], [False, False, False]])
    advantages = estimate_advantages(rewards, values, failed, ended, gamma=0.5, lambd=0.5)
    # The surprises are 1 + 4/2 - 2 = 1 (or 1 - 2 on failing), and then 1 + 8/2 - 4 = 1.
    assert advantages.tolist() == [[1.25, 1.0, -1.0], [1.0, 1.0, 1.0]]


def test_the_gaussian_matches_torchs_own(generator):
    policy = GaussianPolicy(torch.nn.Identity(), torch.tensor([0.1, 0.5, 2.0]))
    mean = torch.randn(4000, 3, generator=generator)
    action = policy.sample(mean, generator).detach()
    normal = torch.distributions.Normal(mean, torch.tensor([0.1, 0.5, 2.0]))
    torch.testing.assert_close(policy.log_probability(mean, action), normal.log_prob(action).sum(1))
    torch.testing.assert_close(policy.entropy(mean), normal.entropy().mean())
    np.testing.assert_allclose((action - mean).std(dim=0), [0.1, 0.5, 2.0], rtol=0.05)


def test_the_normaliser_gives_the_statistics_of_all_it_saw(generator):
    batches = [3.0 * torch.randn(n, 2, generator=generator) + n for n in (5, 40, 17)]
    mirror = Mirror(torch.tensor([1, 0]), -torch.ones(2))
    plain, mirrored = Normaliser(2), Normaliser(2)
    for batch in batches:
        plain.update(batch)
        mirrored.update(batch, mirror)
    seen = torch.cat(batches)
    for normaliser, values in ((plain, seen), (mirrored, torch.cat([seen, mirror(seen)]))):
        np.testing.assert_allclose(normaliser.mean, values.mean(dim=0), atol=1e-4)
        np.testing.assert_allclose(1 / normaliser.scale, values.std(dim=0, correction=0), rtol=1e-4)


def test_the_normaliser_still_moves_after_billions_of_samples():
    normaliser = Normaliser(1)
    normaliser.adopt(slice(0, 1), torch.ones(1), torch.ones(1), count=2**33)
    normaliser.update(torch.full((4, 1), 3.0))
    assert normaliser.count.item() == 2**33 + 4 and normaliser.running_mean.item() > 1.0


def bandit_round(ppo, generator, spoil=False):
    """The best action is half the input, and the reward is minus the squared miss."""
    inputs = torch.randn(512, 2, generator=generator)
    with torch.no_grad():
        means = ppo.outputs(inputs)
        actions = ppo.policy.sample(means, generator)
        rewards = -(actions - 0.5 * inputs).square().sum(dim=1)
        if spoil:
            rewards[:] = torch.nan
        advantages = rewards - ppo.values(inputs)
        log_probabilities = ppo.policy.log_probability(means, actions)
    samples = Samples(inputs, inputs, actions, log_probabilities, advantages, rewards)
    return ppo.update(samples, 0.5, generator, critic_only=False), (
        means - 0.5 * inputs
    ).abs().mean()


def make_ppo(generator, **settings):
    policy = GaussianPolicy(perceptron(2, [32], 2, generator, 0.01), torch.full([2], 0.3))
    settings = Hyperparameters(batch_size=128, buffer_size=512, **settings)
    return Ppo(policy, perceptron(2, [32], 1, generator, 0.1), settings)


@pytest.mark.parametrize("whitening", [False, True])
@pytest.mark.parametrize("bfloat16", [False, True])
def test_ppo_solves_a_bandit_and_steers_its_rate_to_the_target_kl(
    generator, bfloat16, whitening, monkeypatch
):
    monkeypatch.setattr("trainer.learning.ppo.has_fast_bfloat16", lambda: bfloat16)
    settings = {"target_kl": 0.002, "beta": 0.0, "whitening": whitening}
    ppo = make_ppo(generator, learning_rate_schedule="adaptive", **settings)
    # This answer lies along the strongest directions, where whitening takes the smaller steps.
    rounds = [bandit_round(ppo, generator) for _ in range(100 if whitening else 60)]
    assert rounds[0][1] > 0.35 and rounds[-1][1] < 0.1
    assert 0.001 < np.median([figures["Policy/KL"] for figures, _ in rounds[20:]]) < 0.004


def test_halfway_through_settling_the_steps_are_half_the_size(generator):
    settings = {"target_kl": 0.008, "settling_share": 1.0, "beta": 0.0}
    ppo = make_ppo(generator, learning_rate_schedule="adaptive", **settings)
    rounds = [bandit_round(ppo, generator) for _ in range(60)]
    assert 0.001 < np.median([figures["Policy/KL"] for figures, _ in rounds[20:]]) < 0.004


def test_linear_schedules_are_halfway_down_halfway_through(generator):
    figures, _ = bandit_round(make_ppo(generator, learning_rate=2e-3, beta=0.01), generator)
    assert figures["Policy/Learning Rate"] == pytest.approx(1e-3)
    assert figures["Policy/Epsilon"] == pytest.approx(0.15)
    assert figures["Policy/Beta"] == pytest.approx(0.005, rel=0.01)


@pytest.mark.parametrize("whitening", [False, True])
def test_nans_never_reach_the_weights_or_the_learning_rate(generator, whitening):
    ppo = make_ppo(generator, learning_rate_schedule="adaptive", whitening=whitening)
    before = copy.deepcopy([ppo.policy.state_dict(), ppo.critic.state_dict()])
    bandit_round(ppo, generator, spoil=True)
    torch.testing.assert_close([ppo.policy.state_dict(), ppo.critic.state_dict()], before)
    assert np.isfinite(ppo.adaptive_rate)


def test_a_tied_network_stays_symmetric_on_lopsided_data_and_teaches_the_other_side(tied):
    network, optimiser, inputs, _, seen = tied
    for _ in range(150):
        optimiser.descend((network(seen) - torch.tensor([1.0, 0.0])).square().mean(), 0.02)
    assert optimiser.untie_if_lopsided()
    np.testing.assert_allclose(network(inputs(seen)).detach().mean(0), [0.0, -1.0], atol=0.05)
    network[0].bias.data[0] += 1.0
    assert not optimiser.untie_if_lopsided()


def test_the_optimiser_matches_torchs_adam_with_clipping(generator):
    ours = perceptron(3, [8], 1, generator, 1.0)
    theirs, inputs = copy.deepcopy(ours), 3.0 * torch.randn(32, 3, generator=generator)
    optimiser, adam = Optimiser(ours), torch.optim.Adam(theirs.parameters(), 0.01)
    for _ in range(20):
        optimiser.descend(ours(inputs).square().mean(), 0.01)
        adam.zero_grad()
        theirs(inputs).square().mean().backward()
        torch.nn.utils.clip_grad_norm_(theirs.parameters(), 1.0)
        adam.step()
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict())


def test_minibatches_have_one_size_whatever_the_number_of_samples(generator):
    ppo, sizes = make_ppo(generator), set()
    ppo.critic[0].register_forward_hook(lambda _, inputs, __: sizes.add(len(inputs[0])))
    for count in (512, 475, 90):
        pairs, numbers = torch.randn(count, 2, generator=generator), torch.zeros(count)
        ppo.update(Samples(pairs, pairs, pairs, numbers, numbers, numbers), 0.0, generator, True)
    assert sizes == {128}
