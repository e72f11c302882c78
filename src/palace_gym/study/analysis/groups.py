"""The runs of one condition, and the figures that they give for each method."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from palace_gym.compiled import Floats
from palace_gym.study.analysis import statistics
from palace_gym.study.analysis.differences import Difference, difference
from palace_gym.study.analysis.statistics import ALPHA, FEWEST_PAIRS, Estimate
from palace_gym.study.execution.request import OK
from palace_gym.study.planning.faults import short_fault
from palace_gym.study.planning.measures import ARRIVAL_RATE, COST_OVER_BOUND, MEASURES
from palace_gym.study.planning.runs import Condition

Row = dict[str, Any]
Sample = dict[Any, float]  # a value for each seed, or for each file of one-shot problems

_NEARLY_ALL, _MOST = 0.9, 0.75  # of the jobs
_ONLY_WHEN_SOLVED = (COST_OVER_BOUND, "sum_of_costs", "makespan")
_RATE, _STRUCK = "on_time_rate", "faults_struck."


@dataclass
class Group:
    """The runs of one condition, by label."""

    condition: Condition
    rows: dict[str, list[Row]] = field(default_factory=lambda: defaultdict(list))

    @cached_property
    def pairing(self) -> str:
        """Several one-shot files are paired by file, with the seeds of each averaged."""
        files = {row["scenario"] for row in next(iter(self.rows.values()))}
        return "scenario" if len(files) > 1 else "seed"

    @property
    def noun(self) -> str:
        return "seed" if self.pairing == "seed" else "file"

    @property
    def pairs(self) -> int:
        return max(len(self.tried(label)) for label in self.rows)

    def tried(self, label: str) -> set[Any]:
        return {row[self.pairing] for row in self.rows[label]}

    def sample(self, label: str, key: str) -> Sample:
        rows = self.rows[label]
        if key in _ONLY_WHEN_SOLVED:
            # A method that solved nothing would leave the others nothing to be compared on.
            unsolved = {
                _problem(row)
                for own in self.rows.values()
                if any(row.get("solved") for row in own)
                for row in own
                if not row.get("solved")
            }
            rows = [row for row in rows if _problem(row) not in unsolved]
        values = defaultdict(list)
        for row in rows:
            if (value := _value(row, key)) is not None:
                values[row[self.pairing]].append(value)
        return {pair: sum(own) / len(own) for pair, own in values.items()}

    def average(self, label: str, key: str, on: Iterable[Any] | None = None) -> float | None:
        """Over the pairs `on`, or all. A rate is of all their jobs together."""
        sample = self.sample(label, key)
        pairs = list(sample) if on is None else [pair for pair in on if pair in sample]
        if not pairs:
            return None
        if is_rate(key):
            on_time, judged = self._counts(label, key, pairs)
            return float(on_time.sum() / judged.sum())
        return sum(sample[pair] for pair in pairs) / len(pairs)

    def estimate(self, label: str, key: str, level: float = ALPHA) -> Estimate | None:
        """`level` is for rates alone."""
        sample = self.sample(label, key)
        if not sample:
            return None
        if is_rate(key):
            counts = self._counts(label, key, list(sample))
            return statistics.rate(*counts, level, self._repeated(label, key), self.condition.is_resampled)
        return (statistics.share if key == "solved" else statistics.mean)(np.array(list(sample.values())))

    def fixed_jobs(self, label: str, key: str) -> float | None:
        """The jobs behind a rate, if all are listed, so that more seeds would add none."""
        judged = self.average(label, "jobs_judged" + key.removeprefix(_RATE))
        return judged if judged and judged <= self._repeated(label, key) else None

    def shared(self, first: str, second: str, key: str) -> list[Any]:
        """The pairs on which two methods are compared."""
        one, other = self.sample(first, key), self.sample(second, key)
        if is_rate(key):  # a job that one has finished may be neither due nor done with the other
            return sorted((one.keys() | other.keys()) & self.tried(first) & self.tried(second))
        return sorted(one.keys() & other.keys())

    def difference(self, first: str, second: str, key: str) -> Difference:
        pairs = self.shared(first, second, key)
        if len(pairs) >= FEWEST_PAIRS and self._is_tie(first, second, key):
            return Difference(0.0, 0.0, len(pairs))
        if is_rate(key):
            one, other = (self._counts(label, key, pairs) for label in (first, second))
            if not (one[1].any() and other[1].any()):
                return Difference(0.0, None, 0)
            jobs = min(
                statistics.independent_trials(one[1], self._repeated(first, key)),
                statistics.independent_trials(other[1], self._repeated(second, key)),
            )
            are_fixed = self.fixed_jobs(first, key) is not None
            return difference(statistics.linearised(*one), statistics.linearised(*other), jobs, are_fixed)
        samples = (self.sample(label, key) for label in (first, second))
        values, others = (np.array([sample[pair] for pair in pairs]) for sample in samples)
        return difference(values, others, len(pairs) if key == "solved" else 0)

    def failures(self, label: str) -> int:
        return sum(row["status"] != OK for row in self.rows[label])

    def why_meaningless(self, label: str) -> str | None:
        """Why its runs here say nothing of the method, though they ran to their end."""
        return self.idle_fault or self.why_unsound(label)

    def why_unsound(self, label: str) -> str | None:
        """As one of its runs says of itself."""
        return next(filter(None, (row.get("not_ranked") for row in self.rows[label])), None)

    @cached_property
    def idle_fault(self) -> str | None:
        """A sentence, if the condition is not what its name says. A fault may well spare some methods."""
        struck: Counter[str] = Counter()
        for row in (row for rows in self.rows.values() for row in rows):
            struck.update({key.removeprefix(_STRUCK): row[key] for key in row if key.startswith(_STRUCK)})
        idle = [id for id, count in struck.items() if not count]
        if self.condition.fault_ids:
            idle = [id for id in idle if id in self.condition.fault_ids]
        elif any(struck.values()):  # the scenario's own faults, of which some did strike
            return None
        return f"{short_fault(' and '.join(idle))} struck nothing in any run." if idle else None

    def is_saturated(self, labels: Sequence[str]) -> bool:
        """Whether each of them finishes nearly all the jobs, so that its throughput is their arrival rate."""
        # A run ends with its last listed job, so the quickest one says how fast the work was offered.
        offered: Sample = defaultdict(float)
        for label in labels:
            for pair, rate in self.sample(label, ARRIVAL_RATE).items():
                offered[pair] = max(offered[pair], rate)
        if not self.condition.has_arrivals or not any(offered.values()):
            return False
        return all(self._finishes_nearly_all(label, offered) for label in labels)

    def _is_tie(self, first: str, second: str, key: str) -> bool:
        """Equal on every seed. Rates are often all 100%, so there the decisions must be the same too."""
        if not _agree(self.sample(first, key), self.sample(second, key)):
            return False
        hashes = [
            {_problem(row): row.get("decision_hash") or label for row in self.rows[label]}
            for label in (first, second)
        ]
        return not (is_rate(key) or key == "solved") or _agree(*hashes)

    def _finishes_nearly_all(self, label: str, offered: Sample) -> bool:
        throughput = self.sample(label, "throughput")
        arrivals = sum(offered[pair] for pair in throughput)
        finished = sum(throughput.values())
        # In a short run many jobs are under way at the end. Its second half shows whether it keeps pace.
        growth = sum(self.sample(label, "backlog_growth").values())
        keeps_pace = abs(growth) <= (1 - _NEARLY_ALL) * arrivals
        return finished >= (_MOST if keeps_pace else _NEARLY_ALL) * arrivals

    def _repeated(self, label: str, key: str) -> float:
        """How many of a rate's jobs are listed, and so come again on every seed."""
        listed = self.average(label, "jobs_listed" + key.removeprefix(_RATE))
        return listed if listed and self.pairing == "seed" else 0

    def _counts(self, label: str, key: str, pairs: list[Any]) -> tuple[Floats, Floats]:
        """The jobs that were on time, and those that were judged."""
        on_time, judged = (
            self.sample(label, name + key.removeprefix(_RATE)) for name in ("jobs_on_time", "jobs_judged")
        )
        return np.array([on_time[pair] for pair in pairs]), np.array([judged[pair] for pair in pairs])


def is_rate(key: str) -> bool:
    return key in MEASURES and key.startswith(_RATE)


def group_rows(rows: Iterable[tuple[Condition, Row]]) -> list[Group]:
    groups: dict[Condition, Group] = {}
    for condition, row in rows:
        groups.setdefault(condition, Group(condition)).rows[row["label"]].append(row)
    return list(groups.values())


def paired(first: Sample, second: Sample) -> tuple[Floats, Floats]:
    shared = [pair for pair in first if pair in second]
    return np.array([first[pair] for pair in shared]), np.array([second[pair] for pair in shared])


def _agree(one: dict[Any, Any], other: dict[Any, Any]) -> bool:
    return all(one[key] == other[key] for key in one.keys() & other.keys())


def _problem(row: Row) -> tuple[str, int]:
    return row["scenario"], row["seed"]


def _value(row: Row, key: str) -> float | None:
    if key == "solved" and row["status"] != OK:
        return 0.0
    if key == COST_OVER_BOUND:
        cost, bound = row.get("sum_of_costs"), row.get("lower_bound")
        return None if cost is None else cost / bound - 1 if bound else 0.0
    if key == ARRIVAL_RATE:
        return row["jobs_released"] / row["steps"] if row.get("steps") else None
    value = row.get(key)
    return float(value) if isinstance(value, int | float) and math.isfinite(value) else None
