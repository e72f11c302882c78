"""The smallest fleet that keeps STAT jobs on time (all, where none is STAT), and keeps up with the work."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from palace_gym.study.analysis.comparison import Criteria
from palace_gym.study.analysis.differences import difference, level_of_a_look
from palace_gym.study.analysis.groups import Group
from palace_gym.study.analysis.statistics import ALPHA, Estimate, wilson
from palace_gym.study.planning.measures import ARRIVAL_RATE, MEASURES, Measure
from palace_gym.study.planning.seeds import Looks, next_look

STAT_ON_TIME = MEASURES["on_time_rate_stat"]
ALL_ON_TIME = MEASURES["on_time_rate"]
ENOUGH, UNDECIDED, LATE, FALLS_BEHIND = "enough", "undecided", "late", "falls behind"

# As shares of the jobs that arrive. Between the two, a backlog may only be filling up from an empty start.
_NO_GROWTH, _CLEAR_GROWTH = 0.01, 0.05


@dataclass(frozen=True)
class Fleet:
    """One method at one fleet size."""

    group: Group
    rate: Estimate  # of the jobs in question on time
    overall: float | None  # the on-time rate of all jobs, since STAT jobs go first
    growth: Estimate  # of the backlog, as a share of the jobs that arrive
    verdict: str
    too_few_jobs: int | None = None  # the listed jobs, if their number alone leaves the rate undecided


@dataclass(frozen=True)
class Sizing:
    """One method's fleets, by size. The answer lies from `might_do` to `enough`."""

    label: str
    fleets: dict[int, Fleet]

    def sizes(self, *verdicts: str) -> list[int]:
        return [size for size, fleet in self.fleets.items() if fleet.verdict in verdicts]

    @property
    def enough(self) -> int | None:
        return min(self.sizes(ENOUGH), default=None)

    @property
    def might_do(self) -> int | None:
        return min(self.sizes(ENOUGH, UNDECIDED), default=None)

    @property
    def too_many(self) -> list[int]:
        """Larger fleets that clearly fall short again."""
        return [size for size in self.sizes(LATE, FALLS_BEHIND) if self.enough and size > self.enough]

    @property
    def best_size(self) -> int:
        def nearness(size: int) -> tuple[float, int]:
            fleet = self.fleets[size]
            return fleet.rate.value, -size if fleet.too_few_jobs else size

        return self.enough or max(self.sizes(UNDECIDED) or self.fleets, key=nearness)


@dataclass(frozen=True)
class FleetQuestion:
    scenario: str
    fault: str
    measure: Measure
    criteria: Criteria
    sizes: list[int]
    sizings: list[Sizing]  # the smallest fleet first

    @property
    def target(self) -> float:
        return self.criteria.on_time

    @property
    def jobs(self) -> str:
        return "STAT jobs" if self.measure == STAT_ON_TIME else "jobs"

    @property
    def answer(self) -> Fleet:
        """The smallest fleet that is enough, or else the nearest."""
        return self.sizings[0].fleets[self.sizings[0].best_size]

    def seeds_wanted(self, looks: Looks) -> Iterator[tuple[Group, int]]:
        """For `auto`: the sizes that might be a method's answer, with the seeds of their next look."""
        for sizing in self.sizings:
            for size in sizing.sizes(UNDECIDED):
                fleet = sizing.fleets[size]
                if not fleet.too_few_jobs and (sizing.enough is None or size < sizing.enough):
                    yield fleet.group, next_look(len(fleet.group.tried(sizing.label)), looks)


def size_fleets(groups: Sequence[Group], criteria: Criteria) -> list[FleetQuestion]:
    """One for each scenario and fault that was run at several sizes, with STAT jobs or arriving ones."""
    series = defaultdict(list)
    for group in sorted(groups, key=lambda group: group.condition.agents):
        series[group.condition.scenario, group.condition.fault].append(group)
    questions = []
    for (scenario, fault), members in series.items():
        has_stat = any(group.sample(label, STAT_ON_TIME.key) for group in members for label in group.rows)
        if len(members) > 1 and (has_stat or members[0].condition.has_arrivals):
            measure = STAT_ON_TIME if has_stat else ALL_ON_TIME
            sizings = [_size(label, members, measure, criteria) for label in members[0].rows]
            sizings = sorted((sizing for sizing in sizings if sizing.fleets), key=_rank)
            sizes = [group.condition.agents for group in members]
            questions += (
                [FleetQuestion(scenario, fault, measure, criteria, sizes, sizings)] if sizings else []
            )
    return questions


def judge_fleet(group: Group, label: str, measure: Measure, criteria: Criteria) -> Fleet | None:
    """None if its runs failed, or say nothing."""
    level = level_of_a_look(ALPHA, criteria.looks)
    if group.failures(label) or group.why_meaningless(label):
        return None
    rate = group.estimate(label, measure.key, level)
    if rate is None:
        return None
    growth = _growth(group, label, level)
    has_queue = (group.average(label, "jobs_unfinished") or 0) > group.condition.agents
    verdict = _judge(rate, growth, has_queue, criteria.on_time)
    too_few_jobs = None
    if verdict == UNDECIDED and (jobs := group.fixed_jobs(label, measure.key)):
        at_best = wilson(rate.value, jobs, level)
        if not at_best.lies_within(criteria.on_time, 1) and not at_best.lies_within(0, criteria.on_time):
            too_few_jobs = math.ceil(jobs)
    return Fleet(group, rate, group.average(label, ALL_ON_TIME.key), growth, verdict, too_few_jobs)


def _size(label: str, groups: Sequence[Group], measure: Measure, criteria: Criteria) -> Sizing:
    judged = {group.condition.agents: judge_fleet(group, label, measure, criteria) for group in groups}
    return Sizing(label, {size: fleet for size, fleet in judged.items() if fleet})


def _growth(group: Group, label: str, level: float) -> Estimate:
    arrivals = group.average(label, ARRIVAL_RATE)
    shares = np.array(list(group.sample(label, "backlog_growth").values())) / (arrivals or 1)
    return difference(shares, np.zeros_like(shares)).interval(level)


def _judge(rate: Estimate, growth: Estimate, has_queue: bool, target: float) -> str:
    """A backlog that grows makes jobs late in the end, however good a short run looks."""
    if rate.high is not None and rate.high < target:
        return LATE
    if growth.lies_within(_CLEAR_GROWTH, np.inf):
        return FALLS_BEHIND
    if growth.low is None or growth.low > _NO_GROWTH:
        return UNDECIDED
    # A backlog of a few jobs is too noisy to show its growth, but it is small because there is room to spare.
    keeps_up = not has_queue or growth.lies_within(-np.inf, _CLEAR_GROWTH)
    return ENOUGH if keeps_up and rate.lies_within(target, 1) else UNDECIDED


def _rank(sizing: Sizing) -> tuple[bool, int, bool, float]:
    rate = sizing.fleets[sizing.best_size].rate.value
    return sizing.enough is None, sizing.enough or 0, sizing.might_do is None, -rate
