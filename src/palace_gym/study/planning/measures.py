"""The metrics that a verdict can be on: their names in words, and which way is better."""

import math
from typing import NamedTuple

from palace_gym.errors import InputError, unknown
from palace_gym.record.codes import KINDS, PRIORITIES

COST_OVER_BOUND, ARRIVAL_RATE = "cost_over_bound", "arrival_rate"  # worked out from a run's metrics


class Measure(NamedTuple):
    key: str
    words: str
    higher_is_better: bool
    unit: str = ""
    is_share: bool = False

    @property
    def heading(self) -> str:
        return f"{self.words} ({self.unit})" if self.unit else self.words

    def show(self, value: float | None) -> str:
        return "–" if value is None else f"{value:.1%}" if self.is_share else figure(value)

    def show_difference(self, value: float) -> str:
        sign = "−" if value < 0 else "+" if value else ""
        return f"{sign}{abs(value) * 100:.1f} pt" if self.is_share else f"{sign}{figure(abs(value))}"


def figure(value: float | None) -> str:
    """At least three significant digits, down to four decimals, and never an exponent."""
    if value is None:
        return "–"
    if value == 0:
        return "0"
    return f"{value:,.{min(4, max(0, 2 - math.floor(math.log10(abs(value)))))}f}"


def _service(suffix: str, jobs: str) -> list[Measure]:
    times = [
        Measure(f"service_{scale}_{name}{suffix}", f"{words} {jobs}service time", False, unit)
        for scale, unit in (("time", "steps"), ("minutes", "minutes"))
        for name, words in (("mean", "mean"), ("p50", "median"), ("p95", "95th-percentile"))
    ]
    return [Measure(f"on_time_rate{suffix}", f"{jobs}on-time rate", True, is_share=True), *times]


MEASURES = {
    measure.key: measure
    for measure in (
        Measure("throughput", "throughput", True, "jobs a step"),
        Measure("jobs_completed", "count of completed jobs", True),
        *(Measure(f"jobs_completed_{kind}", f"count of completed {kind} jobs", True) for kind in KINDS),
        Measure("jobs_unfinished", "count of unfinished jobs", False),
        *_service("", ""),
        *(measure for name in PRIORITIES for measure in _service(f"_{name.lower()}", f"{name} ")),
        Measure("steps", "run length", False, "steps"),
        Measure("violations", "count of violations", False),
        Measure("shield_interventions", "count of shield holds", False),
        Measure("recovery_steps", "count of recovery steps", False),
        Measure("longest_stall", "longest stall", False, "steps"),
        Measure("longest_agent_wait", "longest wait of an agent", False, "steps"),
        Measure("time_to_recover", "time to recover", False, "steps"),
        Measure("fairness_gini", "Gini coefficient of work", False),
        Measure("messages_sent", "count of messages", False),
        Measure("cpu_seconds", "CPU time", False, "seconds"),
        Measure("planning_seconds", "planning time", False, "seconds"),
        Measure("solved", "success rate", True, is_share=True),
        Measure("sum_of_costs", "sum of costs", False, "steps"),
        Measure("makespan", "makespan", False, "steps"),
        Measure(COST_OVER_BOUND, "cost over the lower bound", False, is_share=True),
    )
}
KEPT = Measure("throughput_kept", "throughput kept", True, is_share=True)  # of two runs, so it ranks nothing


def measure_named(name: str, place: str = "") -> Measure:
    """Any other key of a run's results serves too, as KEY:max or KEY:min."""
    key, _, direction = name.rpartition(":")
    if key and direction in ("max", "min"):
        known = MEASURES.get(key, Measure(key, key, True))
        return known._replace(higher_is_better=direction == "max")
    if name not in MEASURES:
        raise InputError(f"{unknown('metric', name, MEASURES, place)} A method's own is KEY:max or KEY:min.")
    return MEASURES[name]
