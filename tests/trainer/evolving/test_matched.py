"""The comparison's statistics, against answers worked out another way."""

import math

import numpy as np
import pytest
import torch
from scipy import stats

from trainer.config.skill_responses import Response
from trainer.evolving.matched import compare
from trainer.evolving.probe import Probe
from trainer.tasks.responses import Channel, Objective

OBJECTIVE = Objective(
    {"aim": Channel("", 0.5), "other": Channel("", 1.0), "unasked": Channel("", 1.0)},
    {
        "aim": Response(target=0.0, scale=1.0, weight=3.0, within=0.5),
        "other": Response(target=0.0, scale=1.0, weight=0.0, within=1.0),
    },
)


def scoring(scores):
    """A probe whose attempts get these scores, out of 1000."""
    aim = (-torch.tensor(scores, dtype=torch.float32).div(1000).log()).sqrt()
    responses = torch.stack([aim, 0 * aim, 9 + aim])
    return Probe(responses, torch.ones(len(aim)), torch.zeros(0, len(aim)), 0)


def test_figures_of_a_small_case():
    ours = [1000.0] * 10 + [1000 / math.e] * 8 + [1000 / math.e**4] * 2  # off by 0, 1 and 2
    found = compare(OBJECTIVE, {"a": [scoring(ours)], "b": [scoring([500.0] * 20)]}, 100)
    assert found["a"].score == pytest.approx(np.mean(ours))
    assert (found["a"].coverage, found["b"].coverage) == (0.5, 0.0)
    assert found["a"].regret == pytest.approx((8 * 1 + 2 * 3) / 20 / 2)
    assert found["a"].worst_tenth == pytest.approx(1000 / math.e**4, rel=1e-5)
    assert (found["b"].won, found["a"].won) == (0.5, 0.0)
    assert found["b"].lead == pytest.approx(np.mean(ours) / 500 - 1, rel=1e-5)
    assert found["b"].lead_interval_by_seed is None


def test_intervals_are_the_normal_ones_and_are_matched():
    theirs = np.random.default_rng(1).uniform(100, 800, 1024)
    found = compare(OBJECTIVE, {"a": [scoring(1.2 * theirs)], "b": [scoring(theirs)]}, 4000)
    low, high = found["b"].score_interval
    assert (high - low) / 2 == pytest.approx(1.96 * theirs.std() / 32, rel=0.06)
    assert (high + low) / 2 == pytest.approx(theirs.mean(), abs=1.0)
    low, high = found["a"].coverage_interval
    share = np.mean(1.2 * theirs > 1000 * math.exp(-0.25))
    assert (high - low) / 2 == pytest.approx(1.96 * math.sqrt(share * (1 - share)) / 32, rel=0.1)
    # Resampled apart, the two would differ by several per cent.
    assert found["b"].lead_interval == pytest.approx((0.2, 0.2), abs=1e-5)


def test_the_spread_over_seeds_shows_what_the_contexts_hide():
    ours, theirs = [600.0, 400.0, 650.0], [500.0, 520.0, 480.0]
    probes = {k: [scoring([x] * 8) for x in each] for k, each in (("a", ours), ("b", theirs))}
    found = compare(OBJECTIVE, probes, 100)["b"]
    assert found.lead_interval == pytest.approx((0.1, 0.1), abs=1e-5)
    expected = np.array(stats.ttest_rel(ours, theirs).confidence_interval()) / 500
    assert found.lead_interval_by_seed == pytest.approx(expected, abs=1e-4)
    assert found.won == pytest.approx(2 / 3)
