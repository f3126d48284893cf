"""Compares brains in the same contexts, with every attempt rescored by one fixed objective."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from animation.geometry.quaternions import Array
from trainer.evaluation.brain_file import BrainFile
from trainer.evolving.probe import Probe, run_probe
from trainer.evolving.sensitivity import judged
from trainer.tasks.responses import Objective
from trainer.tasks.stage import build_stage

CONTEXTS, RESAMPLES = 4096, 10_000
FULL_SCORE = 1000.0
_BATCH = 512
Interval = tuple[float, float]  # 95%


def matched_probe(file: BrainFile, contexts: int = CONTEXTS, seed: int = 0) -> Probe:
    """The exported file's attempts. Brains of one recipe meet the same contexts."""
    parts = []
    for first in range(0, contexts, _BATCH):
        count, own_seed = min(_BATCH, contexts - first), seed + first
        engine = build_stage(file.skill, "mujoco", count, own_seed, scoring=True)
        parts.append(run_probe(file.skill, file.control, engine, own_seed))
    return Probe.joined(parts)


def scores(objective: Objective, probe: Probe) -> Array:
    """[N]: `FULL_SCORE` for an attempt that earns every weight in full."""
    share = objective.reward(probe.responses) / objective.weight.sum()
    return FULL_SCORE * share.double().numpy()


def regrets(objective: Objective, probe: Probe) -> Array:
    """[N]: the mean shortfall, in units, of the channels that say what is good enough."""
    total = objective.shortfall(probe.responses).sum(dim=0).double().numpy()
    return total / max(int(judged(objective).sum()), 1)


def means(objective: Objective, probe: Probe) -> dict[str, float | None]:
    """Of each channel that has a wish, over the attempts that measured it."""
    found = zip(objective.channels, probe.responses.nanmean(dim=1).tolist(), strict=True)
    return {name: None if math.isnan(x) else x for name, x in found if name in objective.wishes}


@dataclass(frozen=True)
class Standing:
    """One method's figures, over its training seeds. The intervals resample contexts alone."""

    score: float
    score_interval: Interval
    score_by_seed: list[float]
    coverage: float  # the share of attempts with no regret
    coverage_interval: Interval
    regret: float
    worst_tenth: float  # CVaR10: the mean of a brain's lowest tenth of scores
    # The first method against this one.
    lead: float  # its score over this one's, less 1
    lead_interval: Interval
    lead_interval_by_seed: Interval | None  # Student's, on the seeds' paired differences
    won: float  # the share of contexts in which it scores more, seed for seed


def compare(
    objective: Objective, methods: dict[str, Sequence[Probe]], resamples: int = RESAMPLES
) -> dict[str, Standing]:
    """Each method has a probe for each of the same training seeds."""
    from scipy import stats  # slow to import, and seldom needed

    score, regret = (  # [methods, seeds, N]
        np.array([[figure(objective, probe) for probe in each] for each in methods.values()])
        for figure in (scores, regrets)
    )
    covered, by_seed = (regret == 0.0).mean(axis=1), score.mean(axis=2)
    # One call, so that every method and figure is resampled with the same contexts.
    resampled_score, resampled_coverage = stats.bootstrap(
        (np.stack([score.mean(axis=1), covered]),),
        np.mean,
        n_resamples=resamples,
        batch=100,
        axis=-1,
        method="percentile",
        random_state=np.random.default_rng(0),
    ).bootstrap_distribution
    worst = np.sort(score, axis=2)[..., : math.ceil(score.shape[2] / 10)]
    with np.errstate(divide="ignore", invalid="ignore"):  # a method may score nothing at all
        return {
            name: Standing(
                score=float(by_seed[at].mean()),
                score_interval=_middle(resampled_score[at]),
                score_by_seed=by_seed[at].tolist(),
                coverage=float(covered[at].mean()),
                coverage_interval=_middle(resampled_coverage[at]),
                regret=float(regret[at].mean()),
                worst_tenth=float(worst[at].mean()),
                lead=float(by_seed[0].mean() / by_seed[at].mean() - 1.0),
                lead_interval=_middle(resampled_score[0] / resampled_score[at] - 1.0),
                lead_interval_by_seed=_students((by_seed[0] - by_seed[at]) / by_seed[at].mean()),
                won=float((score[0] > score[at]).mean()),
            )
            for at, name in enumerate(methods)
        }


def _middle(resampled: Array) -> Interval:
    low, high = np.percentile(resampled, [2.5, 97.5])
    return float(low), float(high)


def _students(values: Array) -> Interval | None:
    from scipy import stats

    if len(values) < 2:
        return None
    half = stats.t.ppf(0.975, len(values) - 1) * stats.sem(values)
    return float(values.mean() - half), float(values.mean() + half)
