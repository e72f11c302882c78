"""Intervals and paired tests that keep their promises at the few seeds that people run."""

import math
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import stats

from palace_gym.compiled import Floats

ALPHA = 0.05
FEWEST_PAIRS = 3  # below this there is no interval and no test
ENOUGH_PAIRS = 8  # and below this, a warning

_RESAMPLES = 2_000


class Estimate(NamedTuple):
    value: float
    low: float | None = None
    high: float | None = None


class PairedTest(NamedTuple):
    difference: Estimate
    p: float


def mean(values: Floats) -> Estimate:
    return _bootstrapped(np.mean, values)


def interquartile_mean(values: Floats) -> Estimate:
    return _bootstrapped(lambda sample, axis: stats.trim_mean(sample, 0.25, axis=axis), values)


def share(successes: Floats) -> Estimate:
    """Wilson's interval: a bootstrap has none to offer when every problem was solved."""
    if len(successes) < FEWEST_PAIRS or not np.isin(successes, (0, 1)).all():
        return mean(successes)
    interval = stats.binomtest(int(successes.sum()), len(successes)).proportion_ci(1 - ALPHA, "wilson")
    return Estimate(float(successes.mean()), float(interval.low), float(interval.high))


def ratio_of_means(above: Floats, below: Floats) -> Estimate | None:
    """For paired samples. None where there is nothing to divide by."""
    if not below.any():
        return None
    if not below.all():
        return Estimate(float(above.mean() / below.mean()))
    return _bootstrapped(lambda a, b, axis: a.mean(axis) / b.mean(axis), above, below)


def paired_test(first: Floats, second: Floats) -> PairedTest:
    """A t-test of first − second, with its uncorrected interval."""
    differences = first - second
    count, centre = len(differences), float(differences.mean())
    if count < FEWEST_PAIRS:
        return PairedTest(Estimate(centre), 1.0)
    if not differences.any():
        return PairedTest(Estimate(0.0, 0.0, 0.0), 1.0)
    # Counts can differ by the same amount a few times running by luck. So the spread is taken to be
    # at least half of the smallest step between values, and never zero.
    grain = np.diff(np.unique(np.concatenate([first, second]))).min()
    error = max(float(differences.std(ddof=1)), float(grain) / 2) / math.sqrt(count)
    margin = _critical_t(count) * error
    p = 2 * float(stats.t.sf(abs(centre) / error, count - 1))
    return PairedTest(Estimate(centre, centre - margin, centre + margin), p)


def holm(p_values: Sequence[float]) -> list[float]:
    """Corrected so that the chance of even one false claim among them all is at most ALPHA."""
    order = np.argsort(p_values, kind="stable")
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1))
    return [min(1.0, float(p)) for p in corrected]


def _bootstrapped(statistic: Callable[..., Floats], *samples: Floats) -> Estimate:
    value, count = float(statistic(*samples, axis=-1)), len(samples[0])
    if count < FEWEST_PAIRS:
        return Estimate(value)
    if all(np.ptp(sample) == 0 for sample in samples):
        return Estimate(value, value, value)
    interval = stats.bootstrap(
        samples,
        statistic,
        n_resamples=_RESAMPLES,
        vectorized=True,
        paired=True,
        confidence_level=_expanded_level(count),
        method="percentile",
        random_state=np.random.default_rng(0),
    ).confidence_interval
    return Estimate(value, min(value, float(interval.low)), max(value, float(interval.high)))


@cache
def _critical_t(count: int) -> float:
    return float(stats.t.ppf(1 - ALPHA / 2, count - 1))


@cache
def _expanded_level(count: int) -> float:
    """Percentile intervals are too narrow on small samples; this level widens them as far as a t-interval."""
    return 1 - 2 * float(stats.norm.sf(math.sqrt(count / (count - 1)) * _critical_t(count)))
