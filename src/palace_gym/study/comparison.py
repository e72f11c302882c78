"""From a study's rows to rankings, in which only a corrected test can put one method ahead of another."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

import numpy as np

from palace_gym.compiled import Floats
from palace_gym.study import statistics
from palace_gym.study.measures import COST_OVER_BOUND, MEASURES, Measure
from palace_gym.study.plan import Condition
from palace_gym.study.statistics import ALPHA, FEWEST_PAIRS, Estimate, PairedTest
from palace_gym.study.trial import OK

Row = dict[str, Any]
Sample = dict[Any, float]  # a value for each seed, or for each file of one-shot problems

BEST, BASELINE, AHEAD, BEHIND = "best", "baseline", "ahead", "behind"
UNCLEAR, TOO_FEW, INCOMPLETE = "no clear difference", "too few to tell", "incomplete"
_ONLY_WHEN_SOLVED = (COST_OVER_BOUND, "sum_of_costs", "makespan")


@dataclass
class Group:
    """The runs of one condition, by label."""

    condition: Condition
    rows: dict[str, list[Row]] = field(default_factory=lambda: defaultdict(list))

    @property
    def pairing(self) -> str:
        """Several one-shot files are paired by file, with the seeds of each averaged."""
        files = {row["scenario"] for row in next(iter(self.rows.values()))}
        return "scenario" if len(files) > 1 else "seed"

    @property
    def pairs(self) -> int:
        return len({row[self.pairing] for row in next(iter(self.rows.values()))})

    def sample(self, label: str, key: str) -> Sample:
        rows = self.rows[label]
        if key in _ONLY_WHEN_SOLVED:
            # A method that solved nothing would leave the others nothing to be compared on.
            solved = [{_problem(row) for row in own if row.get("solved")} for own in self.rows.values()]
            rows = [row for row in rows if all(_problem(row) in own for own in solved if own)]
        values, pairing = defaultdict(list), self.pairing
        for row in rows:
            if (value := _value(row, key)) is not None:
                values[row[pairing]].append(value)
        return {pair: sum(own) / len(own) for pair, own in values.items()}

    def average(self, label: str, key: str) -> float | None:
        sample = self.sample(label, key)
        return sum(sample.values()) / len(sample) if sample else None

    def estimate(self, label: str, key: str) -> Estimate | None:
        values = np.array(list(self.sample(label, key).values()))
        return (statistics.share if key == "solved" else statistics.mean)(values) if len(values) else None

    def failures(self, label: str) -> int:
        return sum(row["status"] != OK for row in self.rows[label])


@dataclass
class Standing:
    label: str
    sample: Sample
    mean: Estimate | None
    interquartile_mean: Estimate | None
    is_complete: bool  # it has a value wherever another has; otherwise its mean would flatter it
    verdict: str = INCOMPLETE
    test: PairedTest | None = None  # against the contest's reference, with the corrected p


@dataclass
class Contest:
    """One measure under one condition. The standings are best first, and the incomplete last."""

    group: Group
    measure: Measure
    standings: list[Standing]
    reference: Standing | None = None  # the baseline, or else the best

    def labelled(self, *verdicts: str) -> list[str]:
        return [standing.label for standing in self.standings if standing.verdict in verdicts]

    @property
    def pairs(self) -> int:
        return max(len(standing.sample) for standing in self.standings)


def group_rows(rows: Iterable[tuple[Condition, Row]]) -> list[Group]:
    groups: dict[Condition, Group] = {}
    for condition, row in rows:
        groups.setdefault(condition, Group(condition)).rows[row["label"]].append(row)
    return list(groups.values())


def compare(groups: Sequence[Group], measure: Measure | None, baseline: str | None) -> list[Contest]:
    """One correction covers the whole study.

    Without a baseline it covers every pair: the best is picked after the fact, so any pair could have
    been the one shown.
    """
    contests = [_contest(group, one) for group in groups for one in _measures_of(group, measure)]
    tests: dict[tuple[int, str, str], PairedTest] = {}
    for number, contest in enumerate(contests):
        complete = [standing for standing in contest.standings if standing.is_complete]
        contest.reference = next((one for one in complete if baseline in (None, one.label)), None)
        for first, second in combinations(complete, 2):
            if baseline in (None, first.label, second.label):
                first, second = (second, first) if first is contest.reference else (first, second)
                tests[number, first.label, second.label] = statistics.paired_test(
                    *paired(first.sample, second.sample)
                )
    corrected = dict(zip(tests, statistics.holm([test.p for test in tests.values()]), strict=True))
    for number, contest in enumerate(contests):
        for standing in contest.standings:
            if standing is contest.reference:
                standing.verdict = BASELINE if baseline else BEST
            elif standing.is_complete:
                standing.verdict = UNCLEAR
                if contest.reference:
                    pair = (number, standing.label, contest.reference.label)
                    _judge(standing, tests[pair]._replace(p=corrected[pair]), contest.measure)
    return contests


def paired(first: Sample, second: Sample) -> tuple[Floats, Floats]:
    shared = [pair for pair in first if pair in second]
    return np.array([first[pair] for pair in shared]), np.array([second[pair] for pair in shared])


def _judge(standing: Standing, test: PairedTest, measure: Measure) -> None:
    standing.test = test
    if len(standing.sample) < FEWEST_PAIRS:
        standing.verdict = TOO_FEW
    elif test.p <= ALPHA:
        standing.verdict = AHEAD if (test.difference.value > 0) == measure.higher_is_better else BEHIND


def _measures_of(group: Group, chosen: Measure | None) -> list[Measure]:
    if chosen:
        return [chosen]
    keys = ("solved", COST_OVER_BOUND) if group.condition.is_one_shot else ("throughput",)
    return [MEASURES[key] for key in keys]


def _contest(group: Group, measure: Measure) -> Contest:
    samples = {label: group.sample(label, measure.key) for label in group.rows}
    every_pair = {pair for sample in samples.values() for pair in sample}
    standings = []
    for label, sample in samples.items():
        middle = statistics.interquartile_mean(np.array(list(sample.values()))) if sample else None
        is_complete = bool(sample) and len(sample) == len(every_pair)
        is_complete &= group.condition.is_one_shot or not group.failures(label)
        standings.append(Standing(label, sample, group.estimate(label, measure.key), middle, is_complete))
    sign = -1 if measure.higher_is_better else 1
    standings.sort(key=lambda one: (not one.is_complete, sign * one.mean.value if one.mean else math.inf))
    return Contest(group, measure, standings)


def _problem(row: Row) -> tuple[str, int]:
    return row["scenario"], row["seed"]


def _value(row: Row, key: str) -> float | None:
    if key == "solved" and row["status"] != OK:
        return 0.0
    if key == COST_OVER_BOUND:
        cost, bound = row.get("sum_of_costs"), row.get("lower_bound")
        return None if cost is None else cost / bound - 1 if bound else 0.0
    value = row.get(key)
    return float(value) if isinstance(value, int | float) and math.isfinite(value) else None
