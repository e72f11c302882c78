"""The headline metrics, worked out again from the steps and the ledger."""

import math
from collections import Counter
from typing import Any

import numpy as np

from palace_gym.record import codes
from palace_gym.record.codes import INVARIANTS, KINDS, PRIORITIES
from palace_gym.record.contents import OF_ALL_JOBS
from palace_gym.record.reader import Record
from palace_gym.record.writer import chain_hash
from palace_gym.referee.jobs import JobCheck
from palace_gym.referee.ruling import METRICS, Ruling
from palace_gym.referee.stretches import Stretch
from palace_gym.referee.world import RecordedWorld


class Figures:
    def __init__(self, record: Record, world: RecordedWorld) -> None:
        self.agents, self.steps, self.decision_hash = len(world.role_of), 0, ""
        self.holds = Counter[str]()
        self.counts_unfinished = record.manifest["service_times"] == OF_ALL_JOBS
        self.goals = world.goals
        self.arrivals = np.zeros(self.agents, np.int64)  # the time after each was last off its goal

    def add(self, stretch: Stretch) -> None:
        self.steps += len(stretch.executed)
        for executed in stretch.executed:
            self.decision_hash = chain_hash(self.decision_hash, executed)
        refused_claims = stretch.events["value"][stretch.events["kind"] == codes.CLAIM_REFUSED]
        for invariant in INVARIANTS:
            reason = codes.REASONS.index(invariant)
            self.holds[invariant] += int((stretch.reasons == reason).sum() + (refused_claims == reason).sum())
        if len(self.goals):
            times = stretch.first + np.arange(len(stretch.bound))[:, None]
            is_away = (stretch.bound != self.goals) | (stretch.places != self.goals)
            self.arrivals = np.maximum(self.arrivals, ((times + 1) * is_away).max(axis=0))

    def metrics(self, jobs: JobCheck, ruling: Ruling) -> dict[str, Any]:
        completed, by_kind = jobs.finished.total(), Counter[int]()
        for (kind, *_), count in jobs.finished.items():
            by_kind[kind] += count
        metrics: dict[str, Any] = {
            "agents": self.agents,
            "steps": self.steps,
            "jobs_released": jobs.released,
            "jobs_completed": completed,
            "jobs_unfinished": len(jobs.unfinished),
            "throughput": completed / self.steps if self.steps else None,
            **{f"jobs_completed_{name}": by_kind[kind] for kind, name in enumerate(KINDS)},
            **self._service(jobs, "", range(len(PRIORITIES))),
            "violations": ruling.violations,
            "violations_by_invariant": {invariant: ruling.counts[invariant] for invariant in INVARIANTS},
            "shield_interventions": self.holds.total(),
            "holds_by_invariant": dict(self.holds),
            "decision_hash": self.decision_hash,
        }
        for priority, name in enumerate(PRIORITIES):
            metrics |= self._service(jobs, f"_{name.lower()}", range(priority, priority + 1))
        if len(self.goals):
            solved = bool(self.arrivals.max() <= self.steps)
            metrics["solved"] = solved
            metrics["sum_of_costs"] = int(self.arrivals.sum()) if solved else None
            metrics["makespan"] = int(self.arrivals.max()) if solved else None
        return metrics

    def _service(self, jobs: JobCheck, suffix: str, priorities: range) -> dict[str, float | None]:
        rows = [
            (steps, on_time, count)
            for (_, priority, steps, on_time), count in jobs.finished.items()
            if priority in priorities
        ]
        steps, on_time, counts = np.array(rows, np.int64).reshape(-1, 3).T
        unfinished = [job for job in jobs.unfinished.values() if job.priority in priorities]
        judged = int(counts.sum()) + sum(job.deadline <= self.steps for job in unfinished)
        ages = [self.steps - job.released for job in unfinished] if self.counts_unfinished else []
        times = np.concatenate([np.repeat(steps, counts), ages])
        return {
            f"on_time_rate{suffix}": int(on_time @ counts) / judged if judged else None,
            f"jobs_on_time{suffix}": int(on_time @ counts),
            f"jobs_judged{suffix}": judged,
            f"service_time_mean{suffix}": float(times.mean()) if len(times) else None,
            f"service_time_p50{suffix}": float(np.percentile(times, 50)) if len(times) else None,
            f"service_time_p95{suffix}": float(np.percentile(times, 95)) if len(times) else None,
        }


def compare(reported: dict[str, Any], ruling: Ruling) -> None:
    """A record is judged on the figures that it has: a later release may derive more."""
    for key, derived in ruling.metrics.items():
        given = reported.get(key, derived)
        if isinstance(derived, dict) and isinstance(given, dict):
            given = derived | given
        are_numbers = isinstance(derived, float) and isinstance(given, int | float)
        if not (math.isclose(derived, given, rel_tol=1e-9) if are_numbers else derived == given):
            ruling.add(METRICS, None, [], f"{key} is reported as {given}, but the steps give {derived}")
