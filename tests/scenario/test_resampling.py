from collections import Counter

import pytest

from palace_gym import InputError, Scenario
from tests.floors import floor

DAY = 1440
# Day d has 10 × (d + 1) jobs from 08:00, a minute apart, each due in 30.
WEEK = [
    {
        "job": f"{day}-{n}",
        "released": day * DAY + 480 + n,
        "deadline": day * DAY + 510 + n,
        "at": "a",
        "to": "b",
    }
    for day in range(7)
    for n in range(10 * (day + 1))
]


def jobs_under(**demand):
    return Scenario(palace=floor("a-b"), step_seconds=60, jobs={"list": WEEK}, demand=demand).jobs[0].list


def test_a_drawn_week_is_of_whole_logged_days_at_their_times():
    weeks = set()
    for seed in range(6):
        jobs = jobs_under(resample=True, seed=seed)
        assert jobs == jobs_under(resample=True, seed=seed)
        days = Counter((job.released // DAY, int(job.job[0])) for job in jobs)
        assert [day for day, _ in days] == list(range(7))
        assert all(count == 10 * (logged + 1) for (_, logged), count in days.items())
        assert {
            (job.released % DAY - int(job.job[2:].split()[0]), job.deadline - job.released) for job in jobs
        } == {(480, 30)}
        assert len({job.job for job in jobs}) == len(jobs)
        weeks.add(tuple(days))
    assert len(weeks) == 6


def test_a_larger_scale_adds_jobs_near_the_logged_ones_and_keeps_the_smaller_scales():
    before = Counter()
    for scale in (0.5, 1, 1.25, 2.5):
        jobs = jobs_under(scale=scale)
        assert len(jobs) == scale * len(WEEK)
        assert all(465 <= job.released % DAY <= 565 and job.deadline - job.released == 30 for job in jobs)
        releases = Counter(job.released for job in jobs)
        assert releases >= before
        before = releases


def test_a_rate_is_scaled_and_a_resolved_scenario_is_not_scaled_again():
    keys = {"palace": floor("a-b"), "jobs": [{"kind": "deliver", "rate": 0.1}, {"list": WEEK}]}
    again = Scenario(**Scenario(**keys, demand={"scale": 2}).to_dict())
    assert (again.jobs[0].rate, len(again.jobs[1].list)) == (0.2, 2 * len(WEEK))


@pytest.mark.parametrize(
    ("jobs", "demand", "message"),
    [
        ({"kind": "deliver"}, {"scale": 2}, "demand.scale: only jobs that arrive at their own pace"),
        ({"list": WEEK[:5]}, {"resample": True}, "demand.resample: drawing days needs a job log of two days"),
        ({"list": [*WEEK, {"at": "c", "released": 9}]}, {"scale": 2}, r"list\[280\]: unknown node 'c'"),
    ],
)
def test_what_cannot_be_drawn_is_refused(jobs, demand, message):
    with pytest.raises(InputError, match=message):
        Scenario(palace=floor("a-b"), step_seconds=60, jobs=jobs, demand=demand)
