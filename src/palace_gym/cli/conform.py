"""`palace conform` and `palace soak`."""

import sys
from contextlib import redirect_stdout
from dataclasses import asdict
from itertools import count
from typing import TYPE_CHECKING, Annotated

import typer

from palace_gym.cli.options import AsJson, Plugins, load_plugins
from palace_gym.cli.output.console import print_json
from palace_gym.errors import unknown

if TYPE_CHECKING:
    from palace_gym.conformance import Outcome
    from palace_gym.conformance.soak import Round

_DEFAULT_ROUNDS = 20
_MOST_FAILURES = 20  # a soak stops at so many


def conform(
    ids: Annotated[
        list[str] | None,
        typer.Argument(metavar="[ID]...", help="By default those of the plug-ins, or else all."),
    ] = None,
    plugins: Plugins = None,
    scenario: Annotated[
        str | None,
        typer.Option("--scenario", metavar="SCENARIO", help="Use this floor, and not the built-in ones."),
    ] = None,
    contracts: Annotated[
        list[str] | None, typer.Option("--contract", metavar="NAME", help="Check only this contract.")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", min=0, help="The first seed to try.")] = 0,
    as_json: AsJson = False,
) -> None:
    """Hold methods to the contracts that every method must meet."""
    from palace_gym.conformance.contracts import outcomes, subject_of

    load_plugins(plugins)
    results: list[Outcome] = []
    out = sys.stderr if as_json else sys.stdout
    with redirect_stdout(sys.stderr):
        for subject in [subject_of(id, scenario, seed) for id in ids or _default_methods(bool(plugins))]:
            pending = outcomes(subject, contracts or ())
            print(subject.method, file=out, flush=True)
            for outcome in pending:
                results.append(outcome)
                status = "FAIL" if outcome.status == "fail" else outcome.status
                print(f"  {status}  {outcome.contract:<12} {outcome.message}", file=out, flush=True)
    failures = [outcome for outcome in results if outcome.status == "fail"]
    if as_json:
        print_json([asdict(outcome) for outcome in results])
    else:
        print(*(f"\n{failure}\n" for failure in failures), sep="", end="")
        passed = sum(outcome.status == "pass" for outcome in results)
        print(f"\n{passed} passed, {len(failures)} failed, {len(results) - passed - len(failures)} skipped.")
    raise typer.Exit(1 if failures else 0)


def soak(
    seed: Annotated[
        int, typer.Option(metavar="N", min=0, help="The first round's; each takes the next.")
    ] = 0,
    rounds: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Play so many.", show_default="20")
    ] = None,
    agent_steps: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Play until the referee has passed so many.")
    ] = None,
    methods: Annotated[
        str | None, typer.Option(metavar="A,B", help="By default those of the plug-ins, or else all.")
    ] = None,
    plugins: Plugins = None,
    as_json: AsJson = False,
) -> None:
    """Draw floors, methods and faults from a seed; check safety, heal, then demand progress."""
    from palace_gym.conformance.soak import coverage, play_round
    from palace_gym.methods.registry import known_methods

    load_plugins(plugins)
    ids = [id.strip() for id in methods.split(",")] if methods else _default_methods(bool(plugins))
    for id in ids:
        if id not in known_methods():
            raise unknown("method", id, known_methods(), "--methods")
    rounds = rounds or (None if agent_steps else _DEFAULT_ROUNDS)
    played: list[Round] = []
    total, failures = 0, []
    with redirect_stdout(sys.stderr):
        for number in count(seed):
            played.append(last := play_round(number, ids))
            total += last.agent_steps
            failures += [last] if last.problem else []
            outcome = f"FAIL: {last.problem}" if last.problem else f"{last.jobs_completed:,} jobs done"
            floor = f"large {last.floor}" if last.family == "large" else last.floor
            print(
                f"seed {number}: {last.method} on {floor} with {', '.join(last.faults)}: {outcome} "
                f"({total:,} agent-steps so far)",
                flush=True,
            )
            if (
                len(played) == rounds
                or (agent_steps and total >= agent_steps)
                or len(failures) == _MOST_FAILURES
            ):
                break
    if as_json:
        summary = {"rounds": len(played), "agent_steps": total, "failures": list(map(asdict, failures))}
        print_json(summary | {"coverage": coverage(played)})
    else:
        for failure in failures:
            print(f"{failure.method} fails with seed {failure.seed}: {failure.problem}.")
            print(f"Reproduce it: {failure.command}\nThe run alone: {failure.run_command}\n")
        print(f"{len(played):,} rounds, {total:,} agent-steps passed by the referee, {len(failures)} failed.")
    raise typer.Exit(1 if failures else 0)


def _default_methods(has_plugins: bool) -> list[str]:
    from palace_gym.methods.registry import known_methods, plugin_of

    return [id for id in known_methods() if not has_plugins or plugin_of(id)]
