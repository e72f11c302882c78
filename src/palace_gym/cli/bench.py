"""`palace bench`."""

import sys
from contextlib import closing, redirect_stdout
from pathlib import Path
from typing import Annotated, Any

import typer

from palace_gym.cli.options import Force, Map, Settings, Steps
from palace_gym.cli.output.console import if_interrupted


def _option(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help, show_default=False)


def _switch(help: str) -> Any:
    """--NAME or --no-NAME, either of which replaces the file's key."""
    return typer.Option(help=help, show_default=False)


def bench(
    study: Annotated[
        str | None, typer.Argument(help="A study file, or `tour`. Flags replace its keys.")
    ] = None,
    out: Annotated[Path | None, _option("DIR", "Where the results go. The same folder resumes.")] = None,
    scenarios: Annotated[list[str] | None, _option("A,B", "Built-in names, files or quoted globs.")] = None,
    methods: Annotated[list[str] | None, _option("A,B", "By default, all.")] = None,
    faults: Annotated[
        list[str] | None,
        _option("none,ID", "Each is ID[:INTENSITY]. ID:0..0.9:4 sweeps it; A+B is both at once."),
    ] = None,
    seeds: Annotated[
        str | None, _option("N", "Seeds 0 to N-1; FIRST..LAST; or auto, until all is decided. By default 10.")
    ] = None,
    max_seeds: Annotated[int | None, _option("N", "The most that auto runs. By default 100.")] = None,
    agents: Annotated[list[str] | None, _option("N,N", "The fleet sizes to try.")] = None,
    demand: Annotated[
        list[str] | None, _option("X,X", "Multiples of the jobs' demand to try, such as 1,1.25.")
    ] = None,
    resample: Annotated[bool | None, _switch("On each seed, draw the job log's days anew.")] = None,
    headroom: Annotated[bool | None, _switch("Run a sized fleet at other demands; on by default.")] = None,
    ablate: Annotated[bool | None, _switch("Also run each method without each of its mechanisms.")] = None,
    steps: Steps = None,
    map: Map = None,
    settings: Settings = None,
    plugin: Annotated[list[Path] | None, _option("FILE.py", "A file that registers methods.")] = None,
    metric: Annotated[
        str | None, _option("KEY", "What the verdict is on. By default throughput, or service time.")
    ] = None,
    baseline: Annotated[str | None, _option("METHOD", "Compare with this method, not with the best.")] = None,
    margin: Annotated[
        float | None, _option("SHARE", "Within it a method is as good. By default 0.05.")
    ] = None,
    on_time: Annotated[
        float | None, _option("SHARE", "Of STAT jobs, for sizing a fleet. By default 0.95.")
    ] = None,
    time_limit: Annotated[float | None, _option("S", "Stop a run after so many seconds.")] = None,
    record: Annotated[bool | None, _switch("Keep each run's record and replay.")] = None,
    workers: Annotated[int | None, _option("N", "Local processes. By default, one a core.")] = None,
    scheduler: Annotated[str | None, _option("ADDRESS", "Run on this Dask scheduler's workers.")] = None,
    force: Force = False,
) -> None:
    """Compare methods over scenarios, faults and seeds, and write a report."""
    from palace_gym.cli.output.study import StudyProgress, print_findings
    from palace_gym.scenario.overrides import parse_settings
    from palace_gym.study.bench import run_study
    from palace_gym.study.planning.spec import load_study

    lists = {"scenarios": scenarios, "methods": methods, "faults": faults, "agents": agents, "demand": demand}
    flags = {
        **{key: ",".join(items) for key, items in lists.items() if items},
        **{"seeds": seeds, "steps": steps, "map": map, "set": parse_settings(settings or ()) or None},
        **{"plugins": plugin or None, "metric": metric, "baseline": baseline, "on_time": on_time},
        **{"ablate": ablate, "margin": margin, "max_seeds": max_seeds},
        **{"resample": resample, "headroom": headroom},
        **{"time_limit": time_limit, "record": record, "workers": workers, "out": out},
    }
    progress = StudyProgress()
    with (
        if_interrupted(lambda: f"{progress.saved:,} finished runs are saved. The same command resumes."),
        closing(progress),
        redirect_stdout(sys.stderr),
    ):
        result, findings = run_study(load_study(study, flags), scheduler, progress, force)
    print_findings(result, findings, progress.said)
    raise typer.Exit(1 if result.failed else 0)
