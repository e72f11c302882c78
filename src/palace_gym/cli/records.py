"""The commands that read a recorded run: `verify`, `replay`, `explain` and `view`."""

import sys
from contextlib import closing, redirect_stdout
from dataclasses import asdict
from typing import Annotated

import typer

from palace_gym.cli.options import AsJson, Force, Plugins, RunFolder, Span, load_plugins
from palace_gym.cli.output.console import notice, print_json, print_table


def verify(folder: RunFolder, as_json: AsJson = False) -> None:
    """Check a recorded run against the rules, and work out its metrics again."""
    from palace_gym import referee

    ruling = referee.verify(folder)
    if as_json:
        print_json(ruling.to_dict())
    elif ruling.ok:
        size = "{steps:,} steps of {agents:,} agents, {jobs_completed:,} jobs completed".format(
            **ruling.metrics
        )
        print(f"{folder} is sound: {size}, no violation, and the metrics agree.")
    else:
        print(*ruling.findings, sep="\n")
        counts = ", ".join(f"{rule} {count:,}" for rule, count in ruling.counts.items())
        shown = "" if ruling.counts.total() == len(ruling.findings) else " The first of each are shown."
        print(f"{folder} fails: {counts}.{shown}")
    if ruling.status in ("failed", "interrupted"):
        notice(f"the run {'failed' if ruling.status == 'failed' else 'was interrupted'} before its end.")
    raise typer.Exit(0 if ruling.ok else 1)


def replay(folder: RunFolder, plugins: Plugins = None, as_json: AsJson = False) -> None:
    """Run a recorded run again, and name the first step that differs."""
    from palace_gym.cli.output.progress import RunProgress
    from palace_gym.record.reader import DamagedRecordError, Record
    from palace_gym.simulation.replay import Replay, replay
    from palace_gym.simulation.simulation import Simulation

    def rebuild_episode(record: Record) -> Simulation:
        from palace_gym.envs.stepping.episode_replay import EpisodeReplay  # it imports PettingZoo

        return EpisodeReplay(record)

    load_plugins(plugins)
    try:
        with closing(RunProgress()) as progress, redirect_stdout(sys.stderr):
            outcome = replay(folder, progress, rebuild_episode)
    except DamagedRecordError as error:
        outcome = Replay(0, str(error), [])
    if as_json:
        print_json({"ok": not outcome.difference, "steps": outcome.steps, "difference": outcome.difference})
    else:
        print(outcome.difference or f"{folder} replays exactly: all {outcome.steps:,} steps are the same.")
    for text in outcome.notices:
        notice(text)
    raise typer.Exit(1 if outcome.difference else 0)


def explain(
    folder: RunFolder,
    agent: Annotated[str, typer.Option(metavar="NAME", help="Such as agent_3.")],
    step: Annotated[int, typer.Option(metavar="N", help="From 0. Step N leads from time N to N + 1.")],
    as_json: AsJson = False,
) -> None:
    """Say what an agent proposed in a step, what happened, and why."""
    from palace_gym.record.reader import Record
    from palace_gym.report.explain.explanation import agent_number, explain
    from palace_gym.report.explain.messages import conversation
    from palace_gym.report.explain.moment import Moment

    record = Record(folder)
    number = agent_number(agent, len(record.start["nodes"]))
    told = explain(Moment(record, step), number)
    talk = conversation(record, number, step)
    if as_json:
        print_json(asdict(told) | talk.to_dict())
        return
    streak = f", held for {told.held_for:,} steps in a row" if told.held_for > 1 else ""
    print(f"{told.agent} ({told.role}) in step {told.step}, at {told.node}\n")
    rows = [
        ("job", told.job or "none"),
        ("proposed", told.proposed),
        ("executed", f"{told.executed} ({f'{told.reason}{streak}' if told.reason else 'as proposed'})"),
    ]
    if told.cause and told.cause != told.reason:
        rows.append(("cause", told.cause))
    if told.charge is not None:
        rows.append(("battery", f"{told.charge:,} moves left"))
    sections = {"why": told.why, "believed": told.believed, "truth": told.truth, "events": told.events}
    for label, lines in sections.items():
        rows += [("" if i else label, line) for i, line in enumerate(lines)]
    print_table(rows + talk.rows())


def view(folder: RunFolder, span: Span = None, force: Force = False) -> None:
    """Write DIR/replay.html, a page that plays a recorded run."""
    from palace_gym.record.reader import Record
    from palace_gym.report.replay.replay_page import write_replay

    print(write_replay(Record(folder), span, notice, force))
