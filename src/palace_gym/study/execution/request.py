"""One run of a study as it goes to a worker, and what comes back."""

from dataclasses import dataclass, field
from typing import Any

from palace_gym.study.execution.bundle import CodeBundle
from palace_gym.study.execution.inputs import Inputs

OK, FAILED, TIMEOUT = "ok", "failed", "timeout"
CLOCK_RUNS, CLOCK_STOPS, COMPILING = "clock runs", "clock stops", "compiling"  # news from a worker


@dataclass(frozen=True)
class RunRequest:
    name: str  # the scenario's
    scenario: str  # resolved, as JSON; requests share the one string
    method: str
    parameters: str  # as JSON
    installation: str
    bundle: CodeBundle = field(default_factory=CodeBundle)
    key: str = ""  # a hash of all that decides its result
    seed: int = 0
    time_limit: float | None = None
    record: bool = False
    model: dict[str, str] | None = None  # which one answers, if the method may ask a language model
    changes: str = "{}"  # as JSON: keys of the scenario that differ from seed to seed
    watches_queues: bool = False


@dataclass(frozen=True)
class RunResult:
    status: str
    metrics: dict[str, Any] = field(default_factory=dict)
    error: str | None = None
    files: dict[str, bytes] = field(default_factory=dict)  # its record, if one was asked for
    warnings: tuple[str, ...] = ()
    not_ranked: tuple[str, ...] = ()  # why it says nothing of its method
    inputs: Inputs = field(default_factory=dict)
    seconds: float = 0  # on the clock, without compiling

    @property
    def is_sound(self) -> bool:
        """Any other run is made again when the study resumes."""
        return self.status == OK and not self.not_ranked


def timed_out(request: RunRequest) -> RunResult:
    return RunResult(TIMEOUT, error=f"it ran for over the time limit of {request.time_limit:g} s")
