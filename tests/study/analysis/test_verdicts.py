"""Verdicts on made-up results, whose truth is known."""

import numpy as np
import pytest
from scipy import stats

from benchmarks.verdicts import false_claims, false_ties, power, simulate
from palace_gym.study.analysis.comparison import AHEAD, AS_GOOD, BEHIND, NOT_RANKED, UNDECIDED
from palace_gym.study.output.cautions import cautions
from palace_gym.study.output.rows import summary_rows
from palace_gym.study.output.standings import short_leaderboard
from palace_gym.study.output.verdicts import headline

CALM = np.array([100.0, 110, 90, 105, 95, 100])
WOBBLE = np.array([1.0, -1, 0.5, -0.5, 1, -1])
FOUR = {"top": CALM, "twin": CALM - 0.2 + WOBBLE, "noisy": CALM - 8 + 12 * WOBBLE, "poor": 0.6 * CALM}


def verdicts_of(findings):
    return {row["label"]: row["verdict"] for row in summary_rows(findings)}


def test_each_answer_stands_beside_the_interval_that_it_rests_on(findings_of):
    findings = findings_of({(8, "none"): FOUR})
    assert verdicts_of(findings) == {"top": "best", "twin": AS_GOOD, "noisy": UNDECIDED, "poor": BEHIND}
    _, twin, noisy, poor = summary_rows(findings)
    assert -5 < twin["difference_low"] < 0 < twin["difference_high"] < 5
    assert noisy["difference_low"] < -5 and noisy["difference_high"] > 0
    assert poor["difference_high"] < 0
    assert headline(findings) == (
        "top has the best observed throughput, 100 jobs a step. Behind: poor (−40.0%). "
        "As good: twin (−0.2%). "
        f"Undecided: noisy (−8.0%). About {noisy['pairs_to_settle']} seeds would settle it."
    )
    interval = f"−{-poor['difference_low']:.1f}% to −{-poor['difference_high']:.1f}%"
    assert short_leaderboard(findings.rankings[0]).rows[3][3:6] == ["−40.0%", interval, BEHIND]


def test_the_seeds_that_are_advised_do_settle_it(findings_of):
    table = {label: FOUR[label] for label in ("top", "noisy")}
    advised = findings_of({(8, "none"): table}).rankings[0].standings[1].gap.pairs_to_settle
    more = {label: np.resize(values, advised) for label, values in table.items()}
    assert advised < 30
    assert verdicts_of(findings_of({(8, "none"): more}))["noisy"] == BEHIND


def test_an_exact_tie_is_a_tie(findings_of):
    counts = [3, 5, 4, 3]  # so coarse that any other small gap is undecided
    findings = findings_of({(8, "none"): {"a": counts, "b": counts, "c": counts[::-1]}})
    assert verdicts_of(findings) == {"a": "best", "b": AS_GOOD, "c": UNDECIDED}
    assert headline(findings).startswith(
        "a, b and c tie for the best observed throughput, 3.75 jobs a step. "
        "As good: b (tie). Undecided: c (tie)."
    )
    both = findings_of({(agents, "none"): {"a": counts, "b": counts} for agents in (8, 9)})
    assert "of 2 conditions, with ties: a in both and b in both." in headline(both)


def test_the_margin_says_what_is_as_good(findings_of):
    assert verdicts_of(findings_of({(8, "none"): FOUR}, margin=0.005))["twin"] == UNDECIDED


def test_more_conditions_blind_none(findings_of):
    alone = list(summary_rows(findings_of({(8, "none"): FOUR})))
    findings = findings_of({(agents, "none"): FOUR for agents in range(8, 14)})
    assert list(summary_rows(findings))[:4] == alone
    assert "top and twin share the lead everywhere. Behind: poor in all." in headline(findings)


def test_a_lead_is_shared_everywhere_only_if_it_is_in_each_condition(findings_of):
    findings = findings_of({(8, "none"): FOUR, (9, "none"): FOUR | {"twin": FOUR["noisy"]}})
    assert "share" not in headline(findings)


@pytest.mark.parametrize("seeds", [5, "auto"])
def test_false_verdicts_are_rare(seeds):
    assert false_claims(150, 3, 10, seeds) * 150 <= stats.binom.ppf(0.99, 150, 0.05)
    assert false_ties(150, 2, 3, seeds) <= 0.05


@pytest.mark.parametrize(
    "noise", [lambda rng: rng.lognormal(size=(4, 8)), lambda rng: rng.poisson(0.7, (4, 3))]
)
def test_skewed_noise_and_small_counts_bring_no_false_claims(findings_of, noise):
    rng = np.random.default_rng(1)
    tables = ({(8, "none"): dict(zip("abcd", noise(rng), strict=True))} for _ in range(300))
    assert sum(bool(findings_of(table).rankings[0].judged(BEHIND)) for table in tables) <= 15


def test_auto_finds_a_gap_that_as_many_fixed_runs_often_miss():
    found, runs = power(150, 2, 10, 10, "auto")
    assert power(150, 2, 10, 10, round(runs / 2))[0] < found > 0.97


def test_auto_adds_seeds_only_for_what_is_undecided():
    ranking = simulate(np.random.default_rng(0), [0, 6, 80], 10, "auto")
    seeds = {standing.label: standing.tried for standing in ranking.standings}
    assert seeds["m0"] == seeds["m1"] > seeds["m2"] == 6


def test_two_seeds_give_no_verdict_and_say_so(findings_of):
    findings = findings_of({(8, "none"): {"a": [9, 9.1], "b": [1, 1.1]}})
    assert headline(findings).endswith("Undecided: b (−88.4%). Too few seeds for a verdict.")
    assert "Only 2 seeds" in cautions(findings)[0]


@pytest.mark.parametrize(("seeds", "verdict"), [(3, UNDECIDED), (8, BEHIND)])
def test_a_constant_gap_needs_more_than_three_seeds(findings_of, seeds, verdict):
    assert verdicts_of(findings_of({(8, "none"): {"a": [2] * seeds, "b": [1] * seeds}}))["b"] == verdict


def test_less_is_better_for_service_times_and_a_baseline_is_judged_against_the_best(findings_of):
    table = {"slow": [9, 8, 9.5, 9, 8.6], "quick": [2, 1.5, 2.2, 2.4, 2]}
    findings = findings_of({(8, "none"): table}, "service_time_mean", baseline="slow")
    assert verdicts_of(findings) == {"quick": AHEAD, "slow": BEHIND}
    assert headline(findings) == "The mean service time of slow is 8.82 steps. Ahead: quick (−77.1%)."


def test_a_method_cannot_win_by_failing_its_hard_seeds(findings_of):
    table = {"fragile": [9, 9, 9, np.nan, np.nan], "sturdy": [8, 8, 8, 1, 1]}
    assert verdicts_of(findings_of({(8, "none"): table})) == {"sturdy": "best", "fragile": NOT_RANKED}


@pytest.mark.parametrize(("jobs", "verdict"), [(3, UNDECIDED), (300, AS_GOOD)])
def test_equal_rates_of_few_jobs_are_no_tie_and_a_seed_without_any_is_shown(findings_of, jobs, verdict):
    runs = [{"on_time_rate_stat": 1.0, "jobs_on_time_stat": jobs, "jobs_judged_stat": jobs}] * 5
    runs.append({"on_time_rate_stat": None, "jobs_on_time_stat": 0, "jobs_judged_stat": 0})
    findings = findings_of({(8, "none"): {"a": runs, "b": runs}}, "on_time_rate_stat")
    assert verdicts_of(findings)["b"] == verdict
    assert "1 of 6 seeds had no such job" in headline(findings)


@pytest.mark.parametrize(("struck", "verdict"), [(0, NOT_RANKED), (2, "best")])
def test_a_method_that_a_fault_spares_is_ranked_if_it_struck_another(findings_of, struck, verdict):
    def runs(values, count):
        return [{"throughput": value, "faults_struck.INJ-HUB-CRASH-001": count} for value in values]

    table = {"local": runs(CALM, 0), "hub": runs(CALM / 2, struck)}
    assert verdicts_of(findings_of({(8, "crash"): table}))["local"] == verdict


def test_throughput_kept_is_paired_with_the_same_seeds_without_the_fault(findings_of):
    calm = np.array([1.0, 5, 9, 2, 7])
    (scenario,) = findings_of({(8, "crash"): {"a": calm * 0.6}, (8, "none"): {"a": calm}}).scenarios
    assert scenario.throughput_kept("a", 8, "crash") == pytest.approx((0.6, 0.6, 0.6))
