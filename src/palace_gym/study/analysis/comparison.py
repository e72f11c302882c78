"""From a condition's runs to its ranking. A method is behind, as good, or not yet known to be either."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from palace_gym.study.analysis import statistics
from palace_gym.study.analysis.differences import Corrected, Difference, holm, pairs_to_settle
from palace_gym.study.analysis.groups import Group, Sample, is_rate
from palace_gym.study.analysis.statistics import ALPHA, Estimate
from palace_gym.study.planning.measures import COST_OVER_BOUND, MEASURES, Measure
from palace_gym.study.planning.seeds import Looks, next_look
from palace_gym.study.planning.spec import DEFAULT_MARGIN, DEFAULT_ON_TIME

BEST, AHEAD, BEHIND, AS_GOOD = "best", "ahead", "behind", "as good"
UNDECIDED, NOT_RANKED = "undecided", "not ranked"


@dataclass(frozen=True)
class Criteria:
    """What a study asks of its runs."""

    measure: Measure | None = None
    baseline: str | None = None
    margin: float = DEFAULT_MARGIN
    on_time: float = DEFAULT_ON_TIME
    looks: Looks = ()


@dataclass(frozen=True)
class Gap:
    """One method less another, on the pairs that both have run."""

    against: str
    base: float  # the other's mean on those pairs
    difference: Estimate  # with the interval that the verdict rests on
    p: float  # corrected
    pairs_to_settle: int | None


@dataclass
class Standing:
    label: str
    group: Group
    key: str
    verdict: str = NOT_RANKED
    why_not_ranked: str | None = None
    gap: Gap | None = None

    @cached_property
    def sample(self) -> Sample:
        return self.group.sample(self.label, self.key)

    @cached_property
    def tried(self) -> int:
        return len(self.group.tried(self.label))

    @cached_property
    def mean(self) -> Estimate | None:
        return self.group.estimate(self.label, self.key)

    @cached_property
    def interquartile_mean(self) -> Estimate | None:
        if not self.sample:
            return None
        middle = statistics.interquartile_mean(np.array(list(self.sample.values())))
        # Seeds do not give a rate the precision of its jobs.
        return Estimate(middle.value) if is_rate(self.key) else middle


@dataclass
class Ranking:
    """One measure under one condition. The standings are best first, and those not ranked last."""

    group: Group
    measure: Measure
    standings: list[Standing]
    reference: Standing | None = None  # the baseline, or else the best
    is_saturated: bool = False  # throughput ranks nothing here

    def judged(self, *verdicts: str) -> list[Standing]:
        """Those that have one of these verdicts against the reference."""
        return [one for one in self.standings if one.verdict in verdicts and one is not self.reference]

    def labelled(self, *verdicts: str) -> list[str]:
        return [standing.label for standing in self.judged(*verdicts)]

    @property
    def leaders(self) -> list[str]:
        """The best observed, and those that tie with it exactly."""
        ranked = [one for one in self.standings if not one.why_not_ranked]
        # The reference has a gap of its own only if it is not the first.
        gaps = [one.gap.difference.value if one.gap and one is not self.reference else 0 for one in ranked]
        return [one.label for one, gap in zip(ranked, gaps, strict=True) if gap == gaps[0]]

    def is_better(self, difference: float) -> bool:
        return difference > 0 if self.measure.higher_is_better else difference < 0


def compare(group: Group, criteria: Criteria) -> list[Ranking]:
    """Each ranking has a correction of its own, so that a study grows no blinder with each fault."""
    sound = [label for label in group.rows if not group.failures(label) and not group.why_meaningless(label)]
    is_saturated = group.is_saturated(sound)
    if criteria.measure:
        is_moot = is_saturated and criteria.measure.key in ("throughput", "jobs_completed")
        rankings = [Ranking(group, criteria.measure, [], is_saturated=is_moot)]
    elif group.condition.is_one_shot:
        rankings = [Ranking(group, MEASURES[key], []) for key in ("solved", COST_OVER_BOUND)]
    else:
        measure = MEASURES["service_time_mean" if is_saturated else "throughput"]
        rankings = [Ranking(group, measure, [], is_saturated=is_saturated)]
    for ranking in rankings:
        _rank(ranking, criteria)
    return rankings


def seeds_wanted(ranking: Ranking, looks: Looks) -> Iterator[tuple[str, int]]:
    """For `auto`: each method that is still open, and the reference, with the seeds of its next look."""
    reference = ranking.reference
    if not reference or ranking.group.pairing != "seed":
        return
    for one in ranking.judged(UNDECIDED, AS_GOOD, AHEAD):
        assert one.gap
        # One that was set aside under an earlier leader may be better than the present one.
        may_lead = reference.verdict == BEST and ranking.is_better(one.gap.difference.value)
        if one.verdict == UNDECIDED or (may_lead and one.tried < reference.tried):
            seeds = next_look(one.tried, looks)
            yield from ((one.label, seeds), (reference.label, seeds))


def _rank(ranking: Ranking, criteria: Criteria) -> None:
    group, key = ranking.group, ranking.measure.key
    standings = [Standing(label, group, key) for label in group.rows]
    defined = {pair for standing in standings for pair in standing.sample}
    for standing in standings:
        standing.why_not_ranked = _flaw(standing, defined, ranking.measure)
    ranked = [standing for standing in standings if not standing.why_not_ranked]
    if criteria.baseline and criteria.baseline not in (standing.label for standing in ranked):
        for standing in ranked:
            standing.why_not_ranked = f"the baseline, {criteria.baseline}, is not ranked."
        ranked = []
    ranking.standings = [standing for standing in standings if standing.why_not_ranked]
    if not ranked:
        return
    sign = -1 if ranking.measure.higher_is_better else 1
    # Means over different seeds are not compared: the best is among those that have run the most.
    leader = min(ranked, key=lambda one: (-one.tried, sign * (group.average(one.label, key) or 0)))
    ranking.reference = reference = next((one for one in ranked if one.label == criteria.baseline), leader)
    tests = _tests(group, key, [one.label for one in ranked], criteria)
    for standing in ranked:
        if standing is not reference:
            _judge(standing, reference.label, *tests[standing.label, reference.label], ranking, criteria)
    ranked.sort(key=lambda one: (sign * one.gap.difference.value if one.gap else 0, one is not reference))
    ranking.standings[:0] = ranked
    if criteria.baseline and ranked[0] is not reference:
        _judge(reference, ranked[0].label, *tests[reference.label, ranked[0].label], ranking, criteria)
    else:
        reference.verdict = BEST


def _flaw(standing: Standing, defined: set[object], measure: Measure) -> str | None:
    """Why it cannot be ranked. With a value missing where another has one, its mean would flatter it."""
    group, label = standing.group, standing.label
    if group.failures(label) and not group.condition.is_one_shot:
        return "some runs failed or timed out."
    if why := group.why_meaningless(label):
        return why
    if not standing.sample:
        return f"no run gave a {measure.words}."
    if not is_rate(measure.key) and (defined & group.tried(label)) - standing.sample.keys():
        return f"some runs gave no {measure.words}."
    return None


def _tests(
    group: Group, key: str, labels: list[str], criteria: Criteria
) -> dict[tuple[str, str], tuple[Difference, Corrected]]:
    """Without a baseline every pair counts: the best is picked after the fact, so any could be shown."""
    pairs = [pair for pair in combinations(labels, 2) if criteria.baseline in (None, *pair)]
    differences = [group.difference(*pair, key) for pair in pairs]
    corrections = holm([one.p for one in differences], criteria.looks if group.pairing == "seed" else ())
    tests = {}
    for (first, second), found, corrected in zip(pairs, differences, corrections, strict=True):
        tests[first, second] = found, corrected
        tests[second, first] = found.reversed(), corrected
    return tests


def _judge(
    standing: Standing,
    against: str,
    found: Difference,
    corrected: Corrected,
    ranking: Ranking,
    criteria: Criteria,
) -> None:
    group, key = ranking.group, ranking.measure.key
    base = group.average(against, key, group.shared(standing.label, against, key)) or 0.0
    # The cost over its bound is near zero, so its margin is a share of the whole cost.
    margin = criteria.margin * math.fabs(base + 1 if key == COST_OVER_BOUND else base)
    interval = found.interval(corrected.level)
    pairs = None
    if corrected.p <= ALPHA:
        standing.verdict = AHEAD if ranking.is_better(found.value) else BEHIND
    elif interval.lies_within(-margin, margin):
        standing.verdict = AS_GOOD
    else:
        standing.verdict = UNDECIDED
        pairs = pairs_to_settle(found, margin, corrected.level)
    standing.gap = Gap(against, base, interval, corrected.p, pairs)
