"""A study's runs: what they have in common, and how each is made from its seed."""

import hashlib
import json
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from palace_gym.files.commands import command_line
from palace_gym.scenario.spec.jobs import DemandSpec
from palace_gym.study.execution.request import RunRequest


class Condition(NamedTuple):
    """What the runs that are compared have in common."""

    scenario: str  # its name; for one-shot problems, that of the map
    agents: int
    fault: str
    is_one_shot: bool = False
    fault_ids: tuple[str, ...] = ()
    has_arrivals: bool = False  # its jobs come at their own pace, and not as others are finished
    has_listed_jobs: bool = False
    logged_days: int = 0  # that those span
    is_resampled: bool = False


@dataclass(frozen=True)
class PlannedRun:
    condition: Condition
    label: str
    request: RunRequest
    command: str


@dataclass(frozen=True)
class Series:
    """The runs of one method on one scenario under one condition."""

    condition: Condition
    label: str
    seeds: range  # under `auto`, those of the first look
    request: RunRequest  # without its key and seed; its scenario has the jobs as they were written
    identity: list[Any]  # all else that decides a result
    words: list[str]  # of the command
    flags: dict[str, Any]
    demand: DemandSpec
    steps: int | None  # unless they follow from the jobs

    def run(self, seed: int, probe: float | None = None) -> PlannedRun:
        """A probe runs at this multiple of the demand, and watches where work queues."""
        demand = self.demand.model_copy(update={"scale": round(self.demand.scale * (probe or 1), 9)})
        request = replace(self.request, seed=seed)
        identity = [*self.identity, seed]
        flags: dict[str, Any] = {"method": request.method, "seed": seed} | self.flags
        drawn = {"seed": seed} | demand.model_dump(exclude_defaults=True)
        if demand.changes_jobs:
            request = replace(request, changes=json.dumps({"demand": drawn, "steps": self.steps}))
            identity.append(request.changes)
        if demand.changes_jobs or self.demand.changes_jobs:
            others = {key: value for key, value in flags["set"].items() if key.split(".")[0] != "demand"}
            flags["set"] = others | {"demand": drawn}
        if probe:
            request = replace(request, watches_queues=True, record=False)
            identity.append("probe")
        request = replace(request, key=digest_of(json.dumps(identity)))
        return PlannedRun(self.condition, self.label, request, command_line(self.words, flags))


def digest_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:24]
