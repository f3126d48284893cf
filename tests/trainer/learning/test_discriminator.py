import pytest
import torch

from trainer.config.skill_style import Style
from trainer.learning.discriminator import SAMPLES_PER_STEP, Discriminator

SCALES, OFFSET = torch.tensor([100.0, 1.0, 0.1]), 50.0


def cloud(centre, generator, count=SAMPLES_PER_STEP):
    """A unit normal about `centre` along its first axis, in units that need normalising."""
    points = torch.randn(count, 3, generator=generator) + torch.tensor([centre, 0.0, 0.0])
    return OFFSET + SCALES * points


def taught(centre, steps, **settings):
    generator = torch.Generator().manual_seed(0)
    settings = Style(hidden_units=[32], learning_rate=0.01, **settings)
    discriminator = Discriminator(cloud(1.0, generator, 20_000), settings, seed=0)
    for _ in range(steps):
        discriminator.show(cloud(centre, generator))
    return discriminator


def rewards_at(discriminator, places):
    return discriminator.reward(OFFSET + SCALES * torch.tensor([[x, 0.0, 0.0] for x in places]))


def test_it_finds_the_best_score_for_two_normals():
    # Least squares is least at (p - q) / (p + q), which for means of 1 and -1 is tanh x.
    places = torch.linspace(-2.0, 2.0, 9)
    rewards = rewards_at(taught(-1.0, 200, gradient_penalty=0.0), places)
    torch.testing.assert_close(rewards, 1 - 0.25 * (places.tanh() - 1) ** 2, atol=0.08, rtol=0)


def test_the_penalty_flattens_the_reward_and_keeps_its_order():
    free, held = (rewards_at(taught(-1.0, 80, gradient_penalty=p), [-1, 0, 1]) for p in (0, 5))
    assert held[0] < held[1] < held[2]
    assert held[2] - held[0] < 0.5 * (free[2] - free[0])


def test_samples_like_the_real_ones_get_three_quarters():
    assert rewards_at(taught(1.0, 80), [0, 1, 2]).tolist() == pytest.approx([0.75] * 3, abs=0.03)


def test_replay_keeps_it_wary_of_what_the_policy_no_longer_does():
    discriminator, generator = taught(-5.0, 40, gradient_penalty=0.0), torch.Generator()
    for _ in range(100):  # round the end of the buffer
        discriminator.show(cloud(7.0, generator.manual_seed(1)))
    before, real, now = rewards_at(discriminator, [-5, 1, 7])
    assert max(before, now) < 0.25 and real > 0.9
