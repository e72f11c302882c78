"""The contracts by name, and holding a method to them."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from palace_gym.conformance.conduct import clean_plans, legality, locality, safety
from palace_gym.conformance.determinism import determinism
from palace_gym.conformance.effects import aimed_faults, mechanisms
from palace_gym.conformance.liveness import agent_progress, progress, recovery
from palace_gym.conformance.promises import budget, fidelity
from palace_gym.conformance.subject import Subject
from palace_gym.conformance.trials import BreachError, NotApplicableError
from palace_gym.errors import unknown
from palace_gym.files.commands import command_line
from palace_gym.methods.plugins import load_plugin
from palace_gym.methods.registry import known_methods, plugin_of

_Path = str | os.PathLike[str]

# Each says what it saw, or raises BreachError or NotApplicableError.
_CHECKS: dict[str, Callable[[Subject], str]] = {
    "determinism": determinism,
    "legality": legality,
    "safety": safety,
    "clean_plans": clean_plans,
    "progress": progress,
    "agent_progress": agent_progress,
    "recovery": recovery,
    "locality": locality,
    "budget": budget,
    "mechanisms": mechanisms,
    "aimed_faults": aimed_faults,
    "fidelity": fidelity,
}
CONTRACTS = tuple(_CHECKS)


@dataclass(frozen=True)
class Outcome:
    method: str
    contract: str
    status: Literal["pass", "fail", "skip"]
    message: str
    seed: int
    command: str | None = None  # that checks a failed contract again
    run_command: str | None = None  # that repeats the run in which it failed

    def __str__(self) -> str:
        if self.status != "fail":
            return f"{self.method}, {self.contract}: {self.message}"
        lines = [f"{self.method} fails {self.contract} with seed {self.seed}: {self.message}."]
        lines.append(f"Reproduce it: {self.command}")
        return "\n".join([*lines, f"The run alone: {self.run_command}"] if self.run_command else lines)


def check(
    method: str, *contracts: str, plugin: _Path | None = None, scenario: _Path | None = None, seed: int = 0
) -> list[Outcome]:
    """Hold a method to the named contracts, or to all. The keywords are the flags of `palace conform`."""
    if plugin is not None:
        load_plugin(Path(plugin))
    return list(outcomes(subject_of(method, scenario, seed), contracts))


def assert_conforms(
    method: str, *contracts: str, plugin: _Path | None = None, scenario: _Path | None = None, seed: int = 0
) -> None:
    """As `check`, but raises an AssertionError that tells every failure."""
    __tracebackhide__ = True  # pytest then shows the caller's line
    results = check(method, *contracts, plugin=plugin, scenario=scenario, seed=seed)
    if failures := [str(outcome) for outcome in results if outcome.status == "fail"]:
        raise AssertionError("\n".join(failures))


def subject_of(method: str, scenario: _Path | None, seed: int) -> Subject:
    """Refuses an unknown method or a bad scenario before anything is run."""
    subject = Subject(method, seed, None if scenario is None else os.fspath(scenario))
    known = [*known_methods(), *subject.trials[0].scenario.policy.kernels]
    if method not in known:
        raise unknown("method", method, known)
    return subject


def outcomes(subject: Subject, contracts: Sequence[str] = ()) -> Iterator[Outcome]:
    names = [name.strip().lower().replace("-", "_").replace(" ", "_") for name in contracts] or CONTRACTS
    for name in names:
        if name not in CONTRACTS:
            raise unknown("contract", name, CONTRACTS, "--contract")
    return (_outcome(subject, name) for name in names)


def _outcome(subject: Subject, contract: str) -> Outcome:
    method, seed = subject.method, subject.seed
    try:
        return Outcome(method, contract, "pass", _CHECKS[contract](subject), seed)
    except NotApplicableError as reason:
        return Outcome(method, contract, "skip", str(reason), seed)
    except BreachError as breach:
        trial = breach.trial
        seed = trial.seed if trial else seed
        flags = {"plugin": plugin_of(method), "scenario": subject.scenario, "contract": contract}
        command = command_line(["conform", method], flags | {"seed": seed})
        return Outcome(method, contract, "fail", str(breach), seed, command, trial.command if trial else None)
