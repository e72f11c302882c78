"""`palace run`."""

import sys
from contextlib import closing, redirect_stdout
from pathlib import Path
from typing import Annotated

import typer

from palace_gym.cli.options import Agents, AsJson, Faults, Map, Plugins, Settings, Steps, load_plugins
from palace_gym.cli.output.console import if_interrupted, notice, print_json


def run(
    scenario: Annotated[
        str | None, typer.Argument(help="A built-in name or a file.", show_default="palace-small")
    ] = None,
    method: Annotated[str, typer.Option(metavar="ID", help="See `palace list methods`.")] = "kernel_whca",
    seed: Annotated[int, typer.Option(metavar="N", help="Picks the starts, the jobs and the faults.")] = 0,
    agents: Agents = None,
    steps: Steps = None,
    map: Map = None,
    fault: Faults = None,
    settings: Settings = None,
    plugins: Plugins = None,
    plan: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Execute another solver's plan (mapf, or a League output) as the method."
        ),
    ] = None,
    llm_url: Annotated[
        str | None,
        typer.Option(metavar="URL", help="An OpenAI-compatible server. The key: PALACE_LLM_API_KEY."),
    ] = None,
    llm_model: Annotated[str | None, typer.Option(metavar="NAME", help="The model to ask there.")] = None,
    llm_timeout: Annotated[
        float | None, typer.Option(metavar="S", help="The seconds to wait for a reply.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Record the run in this new folder.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Run a method on a scenario, and print what it achieved."""
    from palace_gym.cli.output.progress import RunProgress
    from palace_gym.cli.output.summary import print_summary
    from palace_gym.methods.models.endpoint import llm_flags
    from palace_gym.scenario.loading import DEFAULT_SCENARIO
    from palace_gym.scenario.overrides import parse_settings
    from palace_gym.simulation import runs

    load_plugins(plugins)
    # Whatever a method prints goes to stderr, so that stdout holds only the result.
    with (
        if_interrupted(lambda: _what_is_kept(out)),
        closing(RunProgress()) as progress,
        redirect_stdout(sys.stderr),
        llm_flags(llm_url, llm_model, llm_timeout),
    ):
        result = runs.run(
            scenario or map or DEFAULT_SCENARIO,
            method,
            seed,
            agents=agents,
            steps=steps,
            map=map if scenario else None,
            faults=fault or (),
            overrides=parse_settings(settings or ()),
            plan=plan,
            out=out,
            observer=progress,
        )
    (print_json if as_json else print_summary)(result.metrics)
    for warning in result.warnings:
        notice(warning, "warning")
    if llm_url and not any(key.endswith("_verdicts") for key in result.metrics):
        notice("this method asks no language model, so --llm-url had no effect.", "warning")
    if out:
        notice(f"the run is recorded in {out}")


def _what_is_kept(out: Path | None) -> str:
    return (
        f"the steps so far are recorded in {out}." if out and any(out.glob("*")) else "nothing was written."
    )
