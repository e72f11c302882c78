import numpy as np
import pytest
from scipy import stats

from palace_gym.study import statistics, verdicts
from palace_gym.study.comparison import AHEAD, BEHIND, BEST, INCOMPLETE, UNCLEAR
from palace_gym.study.statistics import Estimate

NOISES = {
    "normal": lambda rng, shape: rng.normal(size=shape),
    "skewed": lambda rng, shape: rng.lognormal(size=shape),
    "small counts": lambda rng, shape: rng.poisson(0.7, shape),
}


def simulated(rng, noise, seeds, planted=0.0, methods=4):
    """Two conditions. A seed is easy or hard for all methods alike, by far more than they differ."""
    tables = {}
    for fault in ("none", "crash"):
        values = 100 + 10 * rng.integers(0, 5, seeds) + NOISES[noise](rng, (methods, seeds)).astype(float)
        values[0] += planted
        tables[8, fault] = {f"m{number}": row for number, row in enumerate(values)}
    return tables


@pytest.fixture
def no_intervals(monkeypatch):
    """Verdicts do not depend on the bootstrap, which is most of the time that many studies would take."""
    monkeypatch.setattr(statistics, "_RESAMPLES", 2)
    monkeypatch.setattr(statistics, "_bootstrapped", lambda _, values: Estimate(float(values.mean())))


@pytest.mark.usefixtures("no_intervals")
@pytest.mark.parametrize(
    ("noise", "seeds", "baseline"),
    [
        ("normal", 3, None),
        ("normal", 10, None),
        ("normal", 10, "m1"),
        ("skewed", 8, None),
        ("small counts", 3, None),
    ],
)
def test_few_studies_of_equal_methods_claim_a_difference(findings_of, noise, seeds, baseline):
    rng, studies = np.random.default_rng(1), 600
    claims = 0
    for _ in range(studies):
        findings = findings_of(simulated(rng, noise, seeds), baseline=baseline)
        claims += not verdicts.headline(findings).startswith("No clear difference")
    print(f"{noise}, {seeds} seeds, baseline {baseline}: {claims / studies:.1%}")
    assert claims <= stats.binom.ppf(0.99, studies, 0.05)


@pytest.mark.usefixtures("no_intervals")
def test_a_planted_difference_is_found_under_much_larger_seed_noise(findings_of):
    rng = np.random.default_rng(2)
    headlines = [verdicts.headline(findings_of(simulated(rng, "normal", 10, planted=3))) for _ in range(100)]
    found = headlines.count("m0 leads on throughput in both conditions.")
    print(f"found in {found} of 100")
    assert found >= 85


@pytest.mark.parametrize("estimate", [statistics.mean, statistics.interquartile_mean])
def test_intervals_cover_the_truth_at_eight_seeds(estimate):
    intervals = [estimate(sample) for sample in np.random.default_rng(3).normal(size=(400, 8))]
    covered = np.mean([interval.low <= 0 <= interval.high for interval in intervals])
    print(f"covered {covered:.1%}")
    assert 0.92 <= covered <= 0.99


def test_the_paired_test_is_scipys_on_continuous_data():
    first, second = np.random.default_rng(4).normal(size=(2, 12))
    ours, theirs = statistics.paired_test(first, second), stats.ttest_rel(first, second)
    assert ours.p == pytest.approx(theirs.pvalue)
    assert ours.difference[1:] == pytest.approx(tuple(theirs.confidence_interval()))


def test_holm_on_a_worked_example():
    assert statistics.holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])


def test_the_interquartile_mean_ignores_an_outlier():
    assert statistics.interquartile_mean(np.array([1.0, 2, 3, 1000])).value == 2.5


def test_solving_everything_still_has_an_interval():
    assert statistics.share(np.ones(10)) == pytest.approx((1, 0.722, 1), abs=1e-3)


def test_two_seeds_give_no_verdict_and_say_so(findings_of):
    findings = findings_of({(8, "none"): {"a": [9, 9.1], "b": [1, 1.1]}})
    assert verdicts.headline(findings) == "Too few seeds for a verdict on throughput."
    assert findings.contests[0].standings[1].verdict == "too few to tell"
    assert "Only 2 seeds" in verdicts.cautions(findings)[0]


def test_a_constant_gap_needs_more_than_three_seeds(findings_of):
    def verdict(seeds):
        return (
            findings_of({(8, "none"): {"a": [2] * seeds, "b": [1] * seeds}}).contests[0].standings[1].verdict
        )

    assert (verdict(3), verdict(8)) == (UNCLEAR, BEHIND)


def test_less_is_better_for_service_times(findings_of):
    table = {"slow": [9, 8, 9.5, 9, 8.6], "quick": [2, 1.5, 2.2, 2.4, 2]}
    findings = findings_of({(8, "none"): table}, "service_time_mean", baseline="slow")
    assert findings.contests[0].labelled(AHEAD) == ["quick"]
    assert verdicts.headline(findings) == "quick clearly beats slow on mean service time."


def test_a_method_cannot_win_by_failing_its_hard_seeds(findings_of):
    table = {"fragile": [9, 9, 9, np.nan, np.nan], "sturdy": [8, 8, 8, 1, 1], "weak": [1, 1, 1, 1, 1]}
    (contest,) = findings_of({(8, "none"): table}).contests
    assert (contest.labelled(BEST), contest.labelled(INCOMPLETE)) == (["sturdy"], ["fragile"])


def test_throughput_kept_is_paired_with_the_same_seeds_without_the_fault(findings_of):
    calm = np.array([1.0, 5, 9, 2, 7])
    (floor,) = findings_of({(8, "crash"): {"a": calm * 0.6}, (8, "none"): {"a": calm}}).floors
    assert floor.throughput_kept("a", 8, "crash") == pytest.approx((0.6, 0.6, 0.6))
