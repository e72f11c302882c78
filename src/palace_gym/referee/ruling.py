"""What the referee finds."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any

from palace_gym.record.codes import INVARIANTS, agent_name

CAPACITY, DOOR, SWAP, EDGE, RBAC, DUPLICATE, BLOCK, BATTERY = INVARIANTS

# What else a record can get wrong.
RECORD = "RECORD"  # it is truncated or altered
JOBS = "JOBS"  # a job's story does not fit what the agents did
DECISIONS = "DECISIONS"  # an agent did what it could not have, or what nobody proposed
TIMING = "TIMING"  # a turn, a drive or a dwell was cut short
LIFT = "LIFT"  # a cabin was in two places, overfull or too quick
CAUSES = "CAUSES"  # a cause is missing, or is not what the agent did
METRICS = "METRICS"  # a reported figure is not the derived one

MOST_KEPT = 20  # findings of each rule; the rest are only counted


@dataclass(frozen=True)
class Finding:
    rule: str
    step: int | None
    agents: tuple[str, ...]
    text: str

    def __str__(self) -> str:
        when = "" if self.step is None else f" at step {self.step}"
        return f"{self.rule}{when}: {self.text}"


@dataclass
class Ruling:
    """`metrics` are those that the referee derived itself. `counts` tallies every finding, by rule."""

    status: str | None = None  # how the run ended
    metrics: dict[str, Any] = field(default_factory=dict)
    counts: Counter[str] = field(default_factory=Counter)
    findings: list[Finding] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        """The record is whole, no rule was broken, and its figures are true."""
        return not self.counts

    @property
    def violations(self) -> int:
        return sum(self.counts[invariant] for invariant in INVARIANTS)

    def add(self, rule: str, step: int | None, agents: Iterable[int], text: str) -> None:
        """`text` follows the agents' names."""
        self.counts[rule] += 1
        if self.counts[rule] <= MOST_KEPT:
            names = tuple(map(agent_name, agents))
            when = None if step is None else int(step)
            self.findings.append(Finding(rule, when, names, f"{', '.join(names)} {text}".lstrip()))

    def to_dict(self) -> dict[str, Any]:
        return {
            "ok": self.ok,
            "status": self.status,
            "violations": self.violations,
            "counts": dict(self.counts),
            "findings": [asdict(finding) for finding in self.findings],
            "metrics": self.metrics,
        }
