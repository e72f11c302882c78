import numpy as np
import pytest
from scipy import stats

from palace_gym.study.analysis import statistics
from palace_gym.study.analysis.differences import difference, holm, level_of_a_look


@pytest.mark.parametrize("estimate", [statistics.mean, statistics.interquartile_mean])
def test_intervals_cover_the_truth_at_eight_seeds(estimate):
    intervals = [estimate(sample) for sample in np.random.default_rng(3).normal(size=(400, 8))]
    assert 0.92 <= np.mean([interval.low <= 0 <= interval.high for interval in intervals]) <= 0.99


def test_the_paired_test_is_scipys_on_continuous_data():
    first, second = np.random.default_rng(4).normal(size=(2, 12))
    ours, theirs = difference(first, second), stats.ttest_rel(first, second)
    assert ours.p == pytest.approx(theirs.pvalue)
    assert ours.interval()[1:] == pytest.approx(tuple(theirs.confidence_interval()))


def test_holm_on_a_worked_example():
    corrected = holm([0.01, 0.04, 0.03, 0.005])
    assert [one.p for one in corrected] == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert [0.05 / one.level for one in corrected] == pytest.approx([3, 2, 2, 4])


@pytest.mark.parametrize(("looks", "published"), [((1, 2), 0.0294), ((1, 2, 3, 4, 5), 0.0158)])
def test_the_level_of_a_look_is_near_pocock_s_and_not_above_it(looks, published):
    assert 0.9 * published < level_of_a_look(0.05, looks) < published + 1e-4


def test_the_interquartile_mean_ignores_an_outlier():
    assert statistics.interquartile_mean(np.array([1.0, 2, 3, 1000])).value == 2.5


def test_solving_everything_still_has_an_interval():
    assert statistics.share(np.ones(10)) == pytest.approx((1, 0.722, 1), abs=1e-3)


def test_a_rate_has_the_precision_of_its_jobs():
    jobs = np.array([5.0, 9, 12, 7, 11])
    assert statistics.rate(jobs, jobs) == pytest.approx((1, 0.920, 1), abs=1e-3)


def test_a_rate_s_interval_covers_the_truth_though_jobs_are_late_together():
    rng = np.random.default_rng(5)
    covered = 0
    for _ in range(400):
        jobs = rng.poisson(100, 8)
        rate = statistics.rate(rng.binomial(jobs, rng.beta(8, 2, 8)), jobs)
        covered += rate.low <= 0.8 <= rate.high
    assert 0.92 <= covered / 400 <= 0.99


@pytest.mark.parametrize("is_resampled", [False, True])
def test_the_interval_of_a_logs_rate_covers_the_rate_of_its_site(is_resampled):
    """Each log has 14 days of 20 jobs. Only resampling can allow for days that differ."""
    rng = np.random.default_rng(0)
    covered = 0
    for _ in range(300):
        days = rng.binomial(20, rng.beta(8, 2, 14) if is_resampled else np.full(14, 0.8))
        seeds = rng.choice(days, (10, 14)) if is_resampled else np.tile(days, (10, 1))
        rate = statistics.rate(seeds.sum(axis=1), np.full(10, 280), repeated=280, is_resampled=is_resampled)
        covered += rate.low <= 0.8 <= rate.high
    assert covered / 300 > 0.92
