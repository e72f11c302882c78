"""How much of a swept fault each method bears, and where two methods change places."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np

from palace_gym.compiled import Floats
from palace_gym.study.analysis.curves import first_zero, mean_share
from palace_gym.study.analysis.differences import difference, holm, level_of_a_look
from palace_gym.study.analysis.groups import Group
from palace_gym.study.analysis.statistics import ALPHA, Estimate, ratio_of_means
from palace_gym.study.planning.faults import Sweep
from palace_gym.study.planning.seeds import Looks


class Intensity(NamedTuple):
    """With its interval. What lies beyond the sweep is None, and so is the interval of too few seeds."""

    value: float | None = None
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class Curve:
    label: str
    why_not_ranked: str | None = None
    seeds: int = 0  # that it ran at every intensity
    throughput: dict[float, Estimate] = field(default_factory=dict)
    kept: dict[float, Estimate] = field(default_factory=dict)  # as a share of the throughput at 0
    area: Estimate | None = None
    half_point: Intensity = field(default_factory=Intensity)


class Crossing(NamedTuple):
    before: str  # the method with more throughput below it
    after: str
    at: Intensity
    is_shown: bool  # that each is ahead on its side; otherwise only their means cross


@dataclass(frozen=True)
class Robustness:
    """Of one sweep, on one scenario with one fleet size."""

    scenario: str
    agents: int
    sweep: Sweep
    curves: list[Curve]  # the greatest area first
    crossings: list[Crossing]
    has_time_to_spare: bool  # without the fault, throughput is the arrival rate

    @property
    def last(self) -> float:
        return max(self.sweep.faults)

    @property
    def ranked(self) -> list[Curve]:
        return [curve for curve in self.curves if not curve.why_not_ranked]


def judge_sweep(sweep: Sweep, groups: Sequence[Group], looks: Looks) -> Robustness:
    """`groups` are those of its intensities."""
    calm = groups[0]
    level = level_of_a_look(ALPHA, looks)
    curves = []
    tables = {}
    for label in calm.rows:
        samples = [group.sample(label, "throughput") for group in groups]
        table = {
            seed: [sample[seed] for sample in samples]
            for seed in samples[0]
            if all(seed in sample for sample in samples)
        }
        if why := _flaw(label, groups):
            curves.append(Curve(label, why))
        elif not any(row[0] for row in table.values()):
            curves.append(Curve(label, "it completed nothing without the fault."))
        else:
            tables[label] = table
            curves.append(_curve(label, sweep, np.array(list(table.values())), level))
    curves.sort(key=lambda curve: -curve.area.value if curve.area else np.inf)
    crossings = _crossings(np.array(list(sweep.faults)), tables, looks)
    crossings.sort(key=lambda crossing: (not crossing.is_shown, crossing.at.value))
    scenario, agents = calm.condition.scenario, calm.condition.agents
    return Robustness(scenario, agents, sweep, curves, crossings, calm.is_saturated(list(tables)))


def _flaw(label: str, groups: Sequence[Group]) -> str | None:
    """A fault may strike nothing at a low intensity, and then all is kept."""
    if any(group.failures(label) for group in groups):
        return "some runs failed or timed out."
    if all(group.idle_fault for group in groups[1:]):
        return groups[-1].idle_fault
    return next(filter(None, (group.why_unsound(label) for group in groups)), None)


def _curve(label: str, sweep: Sweep, table: Floats, level: float) -> Curve:
    intensities = np.array(list(sweep.faults))
    calm = table[:, 0]

    def points(whole: Floats) -> dict[float, Estimate]:
        shares = (ratio_of_means(column, whole, level) for column in table.T)
        return {intensity: share for intensity, share in zip(sweep.faults, shares, strict=True) if share}

    asked = intensities >= sweep.first
    area = mean_share(intensities[asked], table[:, asked], calm, level)
    half_point = Intensity(*first_zero(intensities, table - calm[:, None] / 2, level))
    return Curve(label, None, len(table), points(np.ones(len(table))), points(calm), area, half_point)


def _crossings(
    intensities: Floats, tables: Mapping[str, Mapping[int, list[float]]], looks: Looks
) -> list[Crossing]:
    """One correction covers every pair at every intensity, since equal methods cross all the time by luck."""
    pairs = {}
    for labels in combinations(tables, 2):
        seeds = [seed for seed in tables[labels[0]] if seed in tables[labels[1]]]
        pairs[labels] = [np.array([tables[label][seed] for seed in seeds]) for label in labels]
    p_values = [difference(*at).p for one, other in pairs.values() for at in zip(one.T, other.T, strict=True)]
    are_shown = np.reshape([test.p <= ALPHA for test in holm(p_values, looks)], (-1, len(intensities)))
    level = level_of_a_look(ALPHA, looks)
    return [
        crossing
        for (labels, (one, other)), is_shown in zip(pairs.items(), are_shown, strict=True)
        for crossing in _changes_of_lead(labels, intensities, one - other, is_shown, level)
    ]


def _changes_of_lead(
    labels: tuple[str, str], intensities: Floats, gaps: Floats, is_shown: Floats, level: float
) -> Iterator[Crossing]:
    """Those that are shown. Failing that, one between the first and the last lead that was observed."""
    leads = np.sign(gaps.mean(axis=0).round(12))
    starts = [left for left, right in pairwise(np.flatnonzero(is_shown)) if leads[left] != leads[right]]
    observed = np.flatnonzero(leads)
    is_undecided = not starts and len(observed) > 1 and leads[observed[0]] != leads[observed[-1]]
    for start in observed[:1] if is_undecided else starts:
        before, after = labels if leads[start] > 0 else labels[::-1]
        at = Intensity(*first_zero(intensities, leads[start] * gaps, level, int(start)))
        yield Crossing(before, after, Intensity(at.value) if is_undecided else at, not is_undecided)
