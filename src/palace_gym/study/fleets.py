"""The smallest fleet that keeps STAT jobs on time."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from palace_gym.study.comparison import Group
from palace_gym.study.statistics import Estimate

STAT_ON_TIME = "on_time_rate_stat"


@dataclass(frozen=True)
class Sizing:
    """One method's on-time rate at each fleet size. The answer lies from `might_do` to `enough`."""

    label: str
    rates: dict[int, Estimate]
    enough: int | None  # the smallest fleet whose whole interval reaches the target
    might_do: int | None  # the smallest whose interval reaches it at all
    too_many: list[int]  # larger fleets that clearly miss it again
    overall: dict[int, float | None]  # the on-time rate of all jobs, since STAT jobs go first

    @property
    def best_size(self) -> int:
        return self.enough or max(self.rates, key=lambda size: self.rates[size].value)


@dataclass(frozen=True)
class FleetQuestion:
    floor: str
    fault: str
    target: float
    sizes: list[int]
    sizings: list[Sizing]  # the smallest fleet first


def size_fleets(groups: Sequence[Group], target: float) -> list[FleetQuestion]:
    """One for each scenario and fault that has STAT jobs and was run at several fleet sizes."""
    series = defaultdict(list)
    for group in groups:
        series[group.condition.floor, group.condition.fault].append(group)
    questions = []
    for (floor, fault), members in series.items():
        if len(members) > 1:
            sizings = [_size(label, members, target) for label in members[0].rows]
            sizings = sorted((sizing for sizing in sizings if sizing.rates), key=_rank)
            sizes = sorted(group.condition.agents for group in members)
            questions += [FleetQuestion(floor, fault, target, sizes, sizings)] if sizings else []
    return questions


def _size(label: str, groups: Sequence[Group], target: float) -> Sizing:
    rates = {}
    for group in sorted(groups, key=lambda group: group.condition.agents):
        if not group.failures(label) and (rate := group.estimate(label, STAT_ON_TIME)):
            rates[group.condition.agents] = rate
    sure = [size for size, rate in rates.items() if rate.low is not None and rate.low >= target]
    possible = [size for size, rate in rates.items() if (rate.high or rate.value) >= target]
    too_many = [size for size in rates if sure and size > sure[0] and size not in possible]
    overall = {group.condition.agents: group.average(label, "on_time_rate") for group in groups}
    return Sizing(label, rates, min(sure, default=None), min(possible, default=None), too_many, overall)


def _rank(sizing: Sizing) -> tuple[bool, int, float]:
    return sizing.enough is None, sizing.enough or 0, -sizing.rates[sizing.best_size].value
