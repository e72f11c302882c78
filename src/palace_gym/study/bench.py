"""A study from start to end: plan it, run what is not yet saved, and write what it found."""

import os
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from palace_gym.errors import InputError
from palace_gym.files.writing import write_whole
from palace_gym.scenario.loading import ScenarioLike
from palace_gym.study.cluster import run_on_cluster
from palace_gym.study.commands import study_command
from palace_gym.study.ledger import Ledger
from palace_gym.study.plan import Plan
from palace_gym.study.pool import run_locally, usable_cores
from palace_gym.study.spec import Study, load_study
from palace_gym.study.trial import OK, Outcome

if TYPE_CHECKING:
    from palace_gym.study.findings import Findings

PathLike = str | os.PathLike[str]


@dataclass(frozen=True)
class StudyResult:
    verdict: str
    rows: list[dict[str, Any]] = field(repr=False)  # as in results.csv
    summary: list[dict[str, Any]] = field(repr=False)  # as in summary.csv
    warnings: list[str]
    failed: int  # how many runs failed or timed out
    folder: Path | None


class Watcher:
    """Told how a study is going."""

    def on_start(self, saved: int, total: int) -> None:
        """Of all its runs, these many were saved before."""

    def on_run(self, outcome: Outcome) -> None:
        """A run has ended and is saved."""

    def on_notice(self, text: str) -> None:
        """Something that the user should know."""


def bench(
    study: PathLike | None = None,
    *,
    out: PathLike | None = None,
    scenarios: ScenarioLike | Sequence[ScenarioLike] | None = None,
    methods: Sequence[str | Mapping[str, Any]] | None = None,
    faults: Sequence[Any] | None = None,
    seeds: int | None = None,
    agents: int | Sequence[int] | None = None,
    steps: int | None = None,
    map: PathLike | None = None,
    overrides: Mapping[str, Any] | None = None,
    plugins: PathLike | Sequence[PathLike] | None = None,
    metric: str | None = None,
    baseline: str | None = None,
    on_time: float | None = None,
    time_limit: float | None = None,
    record: bool | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> StudyResult:
    """Compare methods. The keywords are `palace bench`'s flags; without `out` nothing is kept.

    A run that fails does not raise: it is a row that says so, and is counted in `failed`.
    """
    flags = {
        **{"scenarios": scenarios, "methods": methods, "faults": faults, "seeds": seeds, "agents": agents},
        **{"steps": steps, "map": map, "set": overrides, "plugins": plugins, "metric": metric},
        **{"baseline": baseline, "on_time": on_time, "time_limit": time_limit, "record": record},
        **{"workers": workers, "out": out},
    }
    loaded = load_study(study, flags)
    if loaded.spec.out:
        return conduct(loaded, scheduler, Watcher())[0]
    if loaded.spec.record:
        raise InputError("record: the records need a folder. Name one with `out`.")
    with tempfile.TemporaryDirectory() as scratch:
        result = conduct(load_study(study, flags | {"out": scratch}), scheduler, Watcher())[0]
    return replace(result, folder=None)


def conduct(study: Study, scheduler: str | None, watcher: Watcher) -> tuple[StudyResult, "Findings"]:
    if not study.spec.out:
        raise InputError("--out is missing. Name a folder for the results; the same folder resumes.")
    if scheduler and "workers" in study.flags:
        raise InputError("--workers and --scheduler: a cluster has workers of its own. Give only one.")
    folder = study.path(study.spec.out, "out")
    plan = Plan(study, folder)
    ledger = Ledger(folder)
    for name, text in plan.built_in_code.items():
        write_whole(folder / name, text)
    for notice in plan.notices:
        watcher.on_notice(notice)
    outcomes = _run_all(plan, ledger, scheduler, watcher)

    # SciPy's statistics and Matplotlib take a second to load, which bad input should not wait for.
    from palace_gym.study.publishing import publish

    command = study_command(study.name, study.flags, str(folder))
    findings, rows, summary, (verdict, *warnings) = publish(plan, outcomes, ledger, command)
    failed = sum(row["status"] != OK for row in rows)
    return StudyResult(verdict, rows, summary, warnings, failed, folder), findings


def _run_all(plan: Plan, ledger: Ledger, scheduler: str | None, watcher: Watcher) -> dict[str, Outcome]:
    trials = {run.trial.key: run.trial for run in plan.runs}
    outcomes = {key: saved for key, trial in trials.items() if (saved := ledger.finished(trial))}
    if others := len(ledger.keys() - trials.keys()):
        watcher.on_notice(
            f"{others:,} saved runs are of other settings, scenarios, plug-ins or versions. "
            "They stay in the folder, and out of the tables."
        )
    watcher.on_start(len(outcomes), len(trials))
    due = [trial for key, trial in trials.items() if key not in outcomes]
    if not due:
        return outcomes
    if scheduler:
        stream = run_on_cluster(due, scheduler, watcher.on_notice)
    else:
        stream = run_locally(due, min(len(due), plan.spec.workers or usable_cores()))
    with closing(stream):
        for trial, outcome in stream:
            ledger.save(trial, outcome)
            outcomes[trial.key] = replace(outcome, files={})
            watcher.on_run(outcome)
    return outcomes
