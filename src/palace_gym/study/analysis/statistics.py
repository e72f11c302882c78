"""Intervals that keep their promises at the few seeds that people run."""

import math
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import special, stats

from palace_gym.compiled import Floats

ALPHA = 0.05
FEWEST_PAIRS = 3  # below this there is no interval and no test

_RESAMPLES = 2_000


class Estimate(NamedTuple):
    value: float
    low: float | None = None
    high: float | None = None

    def lies_within(self, least: float, most: float) -> bool:
        """With its whole interval. Without one, nothing is known."""
        return self.low is not None and self.high is not None and least <= self.low and self.high <= most


def mean(values: Floats) -> Estimate:
    return _bootstrapped(np.mean, values)


def interquartile_mean(values: Floats) -> Estimate:
    return _bootstrapped(lambda sample, axis: stats.trim_mean(sample, 0.25, axis=axis), values)


def share(successes: Floats) -> Estimate:
    """Wilson's interval: a bootstrap has none to offer when every problem was solved."""
    if len(successes) < FEWEST_PAIRS or not np.isin(successes, (0, 1)).all():
        return mean(successes)
    return wilson(float(successes.mean()), len(successes), ALPHA)


def rate(
    successes: Floats, trials: Floats, level: float = ALPHA, repeated: float = 0, is_resampled: bool = False
) -> Estimate:
    """Of the trials of all seeds together, with Wilson's interval.

    One jam makes many jobs late. So where seeds differ by more than independent jobs would, the interval
    is that of as many independent jobs as would be equally precise (Korn and Graubard 1998).

    `repeated` trials of each seed are the same jobs. Seeds that resample one log's days are a bootstrap:
    their spread is the log's own error, which more of them do not lessen.
    """
    jobs = independent_trials(trials, repeated)
    value = float(successes.sum() / trials.sum())
    seeds = len(trials)
    if seeds > 1 and (spread := float(linearised(successes, trials).var(ddof=1))):
        variance = spread if is_resampled else spread / seeds
        widening = float(special.stdtrit(seeds - 1, level / 2) / special.ndtri(level / 2)) ** 2
        jobs = min(jobs, value * (1 - value) / variance / widening)
    return wilson(value, jobs, level)


def independent_trials(trials: Floats, repeated: float) -> float:
    """Kish's effective size, where `repeated` trials of each seed are the same jobs."""
    total = float(trials.sum())
    seeds = len(trials)
    repeated = min(repeated, total / seeds)
    return total**2 / (total + repeated * seeds * (seeds - 1)) if total else 0.0


def linearised(successes: Floats, trials: Floats) -> Floats:
    """A value for each seed, whose mean is the rate of all trials, and whose spread gives its error."""
    value = successes.sum() / trials.sum()
    return np.asarray(value + (successes - value * trials) / trials.mean())


def ratio_of_means(above: Floats, below: Floats, level: float = ALPHA) -> Estimate | None:
    """For paired samples of what is never negative, with a t-interval. None with nothing to divide by."""
    if not below.any():
        return None
    value = float(above.sum() / below.sum())
    count = len(below)
    if count < FEWEST_PAIRS:
        return Estimate(value)
    reach = critical_t(count, level) * float(linearised(above, below).std(ddof=1)) / math.sqrt(count)
    return Estimate(value, max(0.0, value - reach), value + reach)


@cache
def critical_t(pairs: int, level: float) -> float:
    return -float(special.stdtrit(pairs - 1, level / 2))


def wilson(value: float, trials: float, level: float) -> Estimate:
    weight = float(special.ndtri(level / 2)) ** 2 / trials
    centre = (value + weight / 2) / (1 + weight)
    reach = math.sqrt(weight * value * (1 - value) + weight**2 / 4) / (1 + weight)
    return Estimate(value, max(0.0, min(value, centre - reach)), min(1.0, max(value, centre + reach)))


def _bootstrapped(statistic: Callable[..., Floats], sample: Floats) -> Estimate:
    value = float(statistic(sample, axis=-1))
    count = len(sample)
    if count < FEWEST_PAIRS:
        return Estimate(value)
    if np.ptp(sample) == 0:
        return Estimate(value, value, value)
    interval = stats.bootstrap(
        (sample,),
        statistic,
        n_resamples=_RESAMPLES,
        vectorized=True,
        confidence_level=_expanded_level(count),
        method="percentile",
        random_state=np.random.default_rng(0),
    ).confidence_interval
    return Estimate(value, min(value, float(interval.low)), max(value, float(interval.high)))


@cache
def _expanded_level(count: int) -> float:
    """Percentile intervals are too narrow on small samples; this level widens them as far as a t-interval."""
    return 1 - 2 * float(stats.norm.sf(math.sqrt(count / (count - 1)) * critical_t(count, ALPHA)))
