"""A study from start to end: plan it, run what is not yet saved, and write what it found."""

import os
import tempfile
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from palace_gym.errors import InputError
from palace_gym.scenario.loading import ScenarioLike
from palace_gym.study.execution.cluster import run_on_cluster
from palace_gym.study.execution.inputs import InputCheck
from palace_gym.study.execution.pool import LocalPool, usable_cores
from palace_gym.study.execution.request import OK, RunRequest, RunResult
from palace_gym.study.execution.saved_runs import RECORDS, SavedRuns
from palace_gym.study.planning.commands import study_command
from palace_gym.study.planning.plan import SCENARIO_FOLDER, Plan
from palace_gym.study.planning.spec import Study, load_study

if TYPE_CHECKING:
    from palace_gym.study.analysis.findings import Findings

PathLike = str | os.PathLike[str]


@dataclass(frozen=True)
class StudyResult:
    verdict: str
    rows: list[dict[str, Any]] = field(repr=False)  # as in results.csv
    summary: list[dict[str, Any]] = field(repr=False)  # as in summary.csv
    warnings: list[str]
    failed: int  # how many runs failed or timed out
    folder: Path | None


class StudyObserver:
    """Told how a study is going."""

    def on_start(self, saved: int, total: int) -> None:
        """Of all its runs, these many were saved before."""

    def on_more(self, saved: int, total: int) -> None:
        """Runs were added, by `--seeds auto` or to find a fleet's headroom."""

    def on_run(self, result: RunResult) -> None:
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
    seeds: int | range | str | None = None,
    agents: int | Sequence[int] | None = None,
    demand: float | Sequence[float] | None = None,
    resample: bool | None = None,
    headroom: bool | None = None,
    ablate: bool | None = None,
    steps: int | None = None,
    map: PathLike | None = None,
    overrides: Mapping[str, Any] | None = None,
    plugins: PathLike | Sequence[PathLike] | None = None,
    metric: str | None = None,
    baseline: str | None = None,
    margin: float | None = None,
    max_seeds: int | None = None,
    on_time: float | None = None,
    time_limit: float | None = None,
    record: bool | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    force: bool = False,
) -> StudyResult:
    """Compare methods. The keywords are `palace bench`'s flags; without `out` nothing is kept.

    A run that fails does not raise: it is a row that says so, and is counted in `failed`.
    """
    flags = {
        **{"scenarios": scenarios, "methods": methods, "faults": faults, "seeds": seeds, "agents": agents},
        **{"steps": steps, "map": map, "set": overrides, "plugins": plugins, "metric": metric},
        **{"baseline": baseline, "on_time": on_time, "time_limit": time_limit, "record": record},
        **{"margin": margin, "max_seeds": max_seeds, "workers": workers, "out": out},
        **{"demand": demand, "resample": resample, "headroom": headroom, "ablate": ablate},
    }
    loaded = load_study(study, flags)
    if loaded.spec.out:
        return run_study(loaded, scheduler, StudyObserver(), force)[0]
    if loaded.spec.record:
        raise InputError("record: the records need a folder. Name one with `out`.")
    with tempfile.TemporaryDirectory() as scratch:
        result = run_study(load_study(study, flags | {"out": scratch}), scheduler, StudyObserver())[0]
    return replace(result, folder=None)


def run_study(
    study: Study, scheduler: str | None, observer: StudyObserver, force: bool = False
) -> tuple[StudyResult, "Findings"]:
    if not study.spec.out:
        raise InputError("--out is missing. Name a folder for the results; the same folder resumes.")
    if scheduler and "workers" in study.flags:
        raise InputError("--workers and --scheduler: a cluster has workers of its own. Give only one.")
    folder = study.path(study.spec.out, "out")
    plan = Plan(study, folder)
    saved_runs = SavedRuns(folder, force)
    for access in plan.stores:  # these two folders hold the store's notes
        if plan.spec.record:
            access.create_folder(folder / RECORDS)
        if plan.built_in_code:
            access.create_folder(folder / SCENARIO_FOLDER)
    for notice in plan.notices:
        observer.on_notice(notice)
    with closing(_Runner(plan, saved_runs, scheduler, observer)) as runner:
        runner.catch_up()
        # SciPy's statistics and Matplotlib take a second to load, which bad input should not wait for.
        from palace_gym.study.output.publishing import judge, publish, with_headroom

        rows, findings = judge(plan, runner.results, saved_runs)
        while plan.extend(findings.seeds_wanted()):
            runner.catch_up()
            rows, findings = judge(plan, runner.results, saved_runs)
        if plan.spec.headroom:
            findings = with_headroom(plan, findings, runner.catch_up, runner.results)
    if others := len(saved_runs.keys() - runner.results.keys()):
        observer.on_notice(
            f"{others:,} saved runs are of other seeds, settings, plug-ins, models or versions. "
            "They stay in the folder, and out of the tables."
        )
    command = study_command(study.name, study.flags, str(folder))
    (verdict, *warnings), summary, kept = publish(plan, rows, findings, saved_runs, command, force)
    if kept:
        observer.on_notice(kept)
    failed = sum(row["status"] != OK for row in rows)
    return StudyResult(verdict, rows, summary, warnings, failed, folder), findings


class _Runner:
    """Has a result for each run of the plan, saved or new. Its workers last from one look to the next."""

    def __init__(
        self, plan: Plan, saved_runs: SavedRuns, scheduler: str | None, observer: StudyObserver
    ) -> None:
        self._plan, self._saved_runs, self._scheduler, self._observer = plan, saved_runs, scheduler, observer
        self._pool = LocalPool(plan.spec.workers or usable_cores())
        self._inputs = InputCheck(plan.plugins)
        self.results: dict[str, RunResult] = {}

    def catch_up(self) -> None:
        tell = self._observer.on_more if self.results else self._observer.on_start
        requests = {run.request.key: run.request for run in (*self._plan.runs, *self._plan.probes)}
        self._take_saved([request for key, request in requests.items() if key not in self.results])
        tell(len(self.results), len(requests))
        if due := [request for key, request in requests.items() if key not in self.results]:
            self._make(due)
        self._mark_mixed()

    def close(self) -> None:
        self._pool.close()

    def _take_saved(self, requests: Sequence[RunRequest]) -> None:
        changed: set[Path] = set()
        for request in requests:
            if saved := self._saved_runs.finished(request):
                files = self._inputs.changed(saved.inputs)
                changed.update(files)
                if not files:
                    self.results[request.key] = saved
        for file in sorted(changed):
            self._observer.on_notice(f"{file} has changed, so the runs that read it are made again.")

    def _make(self, due: Sequence[RunRequest]) -> None:
        if self._scheduler:
            stream = run_on_cluster(due, self._scheduler, self._observer.on_notice)
        else:
            stream = self._pool.run(due)
        with closing(stream):
            for request, result in stream:
                self._saved_runs.save(request, result)
                self.results[request.key] = replace(result, files={})
                self._observer.on_run(result)

    def _mark_mixed(self) -> None:
        """A file may change while the study runs, or differ between machines."""
        versions = defaultdict(set)
        for result in self.results.values():
            for name, digest in result.inputs.items():
                versions[name].add(digest)
        for key, result in self.results.items():
            mixed = [name for name in result.inputs if len(versions[name]) > 1]
            if mixed and result.is_sound:
                why = f"{self._inputs.path(mixed[0])} was not the same in all runs. Give the command again."
                self.results[key] = replace(result, warnings=(*result.warnings, why), not_ranked=(why,))
