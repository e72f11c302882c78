import numpy as np
import pytest

import palace_gym
from palace_gym.study.output.fleet_verdicts import fleet_range, fleet_verdict

WOBBLE = np.array([-1, 1, -0.5, 0.5, 0, 0, -1, 1])


def runs(rate, jobs=1000):
    """On time at this rate, give or take two points, and with no backlog."""
    shares = np.minimum(1, rate + 0.02 * WOBBLE * (rate < 1))
    work = {"steps": 1000, "jobs_released": 1000, "backlog_growth": 0, "jobs_judged_stat": jobs}
    return [work | {"on_time_rate_stat": share, "jobs_on_time_stat": share * jobs} for share in shares]


def question_of(findings_of, jobs=1000, **rates):
    """Each method's on-time rate with 4, 8, 12 and 16 agents."""
    tables = {
        (size, "none"): {label: runs(own[number], jobs) for label, own in rates.items()}
        for number, size in enumerate((4, 8, 12, 16))
    }
    (question,) = findings_of(tables, "on_time_rate_stat").fleets
    return question


def test_the_answer_is_the_smallest_fleet_whose_whole_interval_is_on_time(findings_of):
    question = question_of(findings_of, poor=(0.3, 0.5, 0.7, 0.95), good=(0.6, 0.955, 0.98, 0.98))
    assert [(sizing.label, fleet_range(sizing, question)) for sizing in question.sizings] == [
        ("good", "8 to 12"),
        ("poor", "not reached with up to 16"),
    ]
    verdict = fleet_verdict(question)
    assert "is 12 agents, with good: 98.0% on time (95% interval 96." in verdict
    assert "As few as 8 might do" in verdict


def test_no_fleet_is_named_when_none_is_enough(findings_of):
    verdict = fleet_verdict(question_of(findings_of, poor=(0.3, 0.5, 0.8, 0.7)))
    assert verdict.startswith("No fleet of up to 16 agents")
    assert "nearest is 12 agents" in verdict


def test_a_few_jobs_that_are_all_on_time_show_no_fleet_to_be_enough(findings_of):
    assert question_of(findings_of, jobs=5, lucky=(1, 1, 1, 1)).sizings[0].enough is None


def test_more_seeds_of_the_same_listed_jobs_show_no_fleet_to_be_enough(findings_of):
    def question(jobs):
        rows = [row | {"jobs_listed_stat": jobs} for row in runs(1, jobs)]
        return findings_of({(size, "none"): {"a": rows} for size in (4, 8)}, "on_time_rate_stat").fleets[0]

    short = question(44)
    assert short.answer.rate.low == pytest.approx(0.920, abs=1e-3)
    assert "As few as 4 might do; 44 listed STAT jobs cannot settle it" in fleet_verdict(short)
    assert not list(short.seeds_wanted((8, 16)))
    assert [question(jobs).sizings[0].enough for jobs in (72, 73)] == [None, 4]


def test_a_larger_fleet_that_jams_is_pointed_out(findings_of):
    verdict = fleet_verdict(question_of(findings_of, jams=(0.98, 0.98, 0.98, 0.6)))
    assert "smallest tried" in verdict
    assert "With 16 agents it falls short again" in verdict


def test_a_size_with_failed_runs_is_never_the_answer(findings_of):
    tables = {(4, "none"): {"a": [*runs(1), np.nan]}, (8, "none"): {"a": runs(1)}}
    assert findings_of(tables, "on_time_rate_stat").fleets[0].sizings[0].enough == 8


def test_a_fleet_that_is_on_time_only_because_the_run_is_short_is_too_small(tmp_path):
    jobs = {"kind": "deliver", "rate": 0.5, "priorities": {"STAT": 1}}
    floor = palace_gym.Scenario(
        "yard", palace={"grid": ["......"] * 6}, agents={"count": 2}, jobs=jobs, slack={"STAT": 200}
    )
    study = palace_gym.bench(
        scenarios=floor, methods="kernel_pibt", agents=[2, 8], seeds=6, steps=150, workers=1, out=tmp_path
    )
    assert {row["on_time_rate_stat"] for row in study.rows} == {1}
    assert palace_gym.run(floor, "kernel_pibt", steps=1500).metrics["on_time_rate_stat"] < 0.9
    summary = (tmp_path / "summary.md").read_text()
    assert "is 8 agents" in summary
    assert "With 2 agents it falls behind" in summary


def test_a_fleet_that_is_sized_on_one_short_log_is_said_to_hold_for_that_log(tmp_path):
    listed = [{"at": "3,0", "released": step, "priority": "STAT"} for step in (0, 9, 18)]
    floor = palace_gym.Scenario(palace={"grid": ["....", "...."]}, jobs={"list": listed}, agents={"count": 1})
    options = {"seeds": 3, "workers": 1, "out": tmp_path}
    palace_gym.bench(scenarios=floor, methods="kernel_pibt", agents=[1, 2], **options)
    summary = (tmp_path / "summary.md").read_text()
    assert "100.0% on time (95% interval 43.9% to 100.0%)" in summary  # of 3 jobs, not 9
    assert not (tmp_path / "headroom.csv").exists()
    assert "Every seed has the same listed jobs" in summary
    assert "nearly all the jobs" not in summary  # one method has no ranking to explain
