"""Other weeks than the one that was logged: its days drawn anew, and its demand scaled."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from palace_gym.errors import InputError
from palace_gym.files.limits import (
    MAX_JOB_RATE,
    MAX_LISTED_JOBS,
    MAX_RESAMPLED_DAYS,
    MAX_STEPS,
    MAX_STREAM_JOBS,
    refuse_over,
)
from palace_gym.files.yaml_file import Source
from palace_gym.scenario.spec.jobs import DemandSpec, ListedJob, StreamSpec

_DAY_SECONDS = 86_400
# An added job comes near the one that it copies, so that a peak stays a peak and is no single clump.
_NEAR_SECONDS = 900
_NEAR_SHARE = 0.02  # of a short list's span


class _Job(NamedTuple):
    entry: int
    row: int
    released: int


def has_arrivals(entries: Sequence[StreamSpec]) -> bool:
    """Whether the jobs come at their own pace, and not as others are finished."""
    return bool(entries) and all(entry.list is not None or entry.rate is not None for entry in entries)


def days_of(entries: Sequence[StreamSpec], step_seconds: float | None) -> int:
    """How many days of 24 hours, from step 0, the listed jobs reach into."""
    last = max((job.released for entry in entries for job in entry.list or ()), default=None)
    return 0 if last is None or not step_seconds else int(last * step_seconds // _DAY_SECONDS) + 1


def redrawn(
    entries: Sequence[StreamSpec], demand: DemandSpec, step_seconds: float | None, source: Source
) -> tuple[StreamSpec, ...]:
    """The entries under `demand`. With one seed, a larger scale keeps all the jobs of a smaller one."""
    if not demand.changes_jobs:
        return tuple(entries)
    jobs = [
        _Job(number, row, job.released)
        for number, entry in enumerate(entries)
        for row, job in enumerate(entry.list or ())
    ]
    days_rng, copies_rng = np.random.default_rng(demand.seed or 0).spawn(2)
    if demand.resample:
        days = days_of(entries, step_seconds)
        if days < 2 or not step_seconds:
            raise InputError(
                f"{source.place('demand', 'resample')}: drawing days needs a job log of two days or more, "
                "and `step_seconds`. Give those, or do not resample."
            )
        refuse_over(days, MAX_RESAMPLED_DAYS, "days to draw from", source.place("demand", "resample"))
        jobs = _with_days_drawn(jobs, days, _DAY_SECONDS / step_seconds, days_rng)
    if demand.scale != 1:
        place = source.place("demand", "scale")
        if not has_arrivals(entries):
            raise InputError(
                f"{place}: only jobs that arrive at their own pace can be scaled. Give each entry of `jobs` "
                "a `rate`, a `list` or a `file`."
            )
        refuse_over(round(len(jobs) * demand.scale), MAX_LISTED_JOBS, "listed jobs", place)
        highest_rate = max(entry.rate or 0 for entry in entries) * demand.scale
        refuse_over(math.ceil(highest_rate), MAX_JOB_RATE, "jobs a step", place)
        jobs = _scaled(jobs, demand.scale, step_seconds, copies_rng)
    return tuple(
        _at_rate(entry, demand.scale)
        if entry.list is None
        else _with_list(entry, number, [job for job in jobs if job.entry == number], source)
        for number, entry in enumerate(entries)
    )


def _with_days_drawn(jobs: list[_Job], days: int, day_steps: float, rng: np.random.Generator) -> list[_Job]:
    """As many days, drawn with replacement. All logs get the same days, and jobs keep their time of day."""
    by_day: list[list[_Job]] = [[] for _ in range(days)]
    for job in jobs:
        by_day[min(days - 1, int(job.released / day_steps))].append(job)
    worked = [day for day in range(days) if by_day[day]]
    drawn = rng.integers(days, size=days).tolist()
    if set(drawn).isdisjoint(worked):  # a run with no job shows nothing
        drawn[0] = int(rng.choice(worked))
    return [
        job._replace(released=max(0, job.released + round((day - logged) * day_steps)))
        for day, logged in enumerate(drawn)
        for job in by_day[logged]
    ]


def _scaled(
    jobs: list[_Job], scale: float, step_seconds: float | None, rng: np.random.Generator
) -> list[_Job]:
    """At 1.25, every job and a copy of one in four. At 0.5, every other job."""
    if not jobs:
        return jobs
    first = min(job.released for job in jobs)
    last = max(job.released for job in jobs)
    near = min(_NEAR_SECONDS / step_seconds if step_seconds else math.inf, _NEAR_SHARE * (last - first))
    scaled = []
    for copy in range(math.ceil(scale)):
        chosen = rng.permutation(len(jobs))[: math.ceil(round(min(1, scale - copy) * len(jobs), 6))]
        shifts = rng.uniform(-near, near, len(jobs)).round().astype(int) * (copy > 0)
        for number in np.sort(chosen).tolist():
            released = min(last, max(first, jobs[number].released + int(shifts[number])))
            scaled.append(jobs[number]._replace(released=released))
    return scaled


def _at_rate(entry: StreamSpec, scale: float) -> StreamSpec:
    if entry.rate is None:
        return entry
    count = entry.count and min(MAX_STREAM_JOBS, math.ceil(entry.count * scale))
    return entry.model_copy(update={"rate": entry.rate * scale, "count": count})


def _with_list(entry: StreamSpec, number: int, jobs: list[_Job], source: Source) -> StreamSpec:
    """A message about a job still names the row that it came from."""
    written = entry.list or ()
    places = [source.place("jobs", number, "list", row) for row in range(len(written))]
    source.elsewhere |= {("jobs", number, "list", i): places[job.row] for i, job in enumerate(jobs)}
    uses = [0] * len(written)
    listed: list[ListedJob] = []
    for job in jobs:
        original = written[job.row]
        uses[job.row] += 1
        changes: dict[str, object] = {"released": job.released}
        if original.deadline is not None:
            changes["deadline"] = min(MAX_STEPS, max(0, original.deadline + job.released - original.released))
        if original.job and uses[job.row] > 1:
            changes["job"] = f"{original.job} ({uses[job.row]})"
        listed.append(original.model_copy(update=changes))
    return entry.model_copy(update={"list": tuple(listed)})
