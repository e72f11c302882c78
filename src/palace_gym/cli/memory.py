"""`palace memory`: build a store, ask it, and look after it."""

from contextlib import suppress
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from palace_gym.cli.options import Force
from palace_gym.cli.output import memory as output
from palace_gym.cli.output.console import if_interrupted, notice, print_json
from palace_gym.errors import InputError
from palace_gym.files.access import Access

if TYPE_CHECKING:
    from palace_gym.memory import Memory, Settings

app = typer.Typer(help="Build a store of memories, ask it, and look after it.", no_args_is_help=True)

Store = Annotated[Path, Argument(help="A store made by 'palace memory build'.")]
Model = Annotated[
    Path | None, Option(envvar="PALACE_MINILM", help="A folder that holds MiniLM, used offline.")
]
Changes = Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change a setting.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Count = Annotated[int, Option("-k", help="How many memories to recall.")]
Now = Annotated[str | None, Option(metavar="TIME", help="The present. By default, the store's latest time.")]
Scope = Annotated[str | None, Option(help="Hide the memories of other scopes.")]
User = Annotated[str | None, Option(help="Hide the memories of other users.")]


@app.command()
def build(
    paths: Annotated[list[Path], Argument(help="JSON Lines, CSV, text or Markdown files, or folders.")],
    out: Annotated[Path, Option(help="The store. One that exists is updated in place.")],
    embedder: Annotated[str | None, Option(help="minilm (the default for a new store) or lexical.")] = None,
    language: Annotated[
        str | None, Option(metavar="NAME", help="To stem words in, such as german. The store keeps it.")
    ] = None,
    model: Model = None,
    changes: Changes = None,
) -> None:
    """Turn notes into a store."""
    from palace_gym.memory import Memory

    with (
        if_interrupted(lambda: f"{out} holds what it did before. The same command starts again."),
        output.progress_bar() as progress,
    ):
        options: dict[str, Any] = {"model": model, "settings": _settings(changes), "progress": progress}
        memory = Memory.build(paths, out, embedder=embedder, notice=notice, language=language, **options)
    with memory:
        stats = memory.stats()
    counts = ", ".join(
        f"{name} {stats[name]}" for name in ("wings", "rooms", "closets", "drawers", "entities")
    )
    print(f"{out}: {counts}, links {stats['links']}")


@app.command()
def recall(
    store: Store,
    text: Annotated[str | None, Argument(help="The question.")] = None,
    questions: Annotated[Path | None, Option(help="JSON Lines of questions, each asked afresh.")] = None,
    k: Count = 10,
    now: Now = None,
    tokens: Annotated[int | None, Option(help="A budget for the hits' text, at 4 characters each.")] = None,
    depth: Annotated[int, Option(help="Also list each hit's associates, 1 to 3 links away.")] = 0,
    min_weight: Annotated[float, Option(help="The least weight of a link to an associate.")] = 0.0,
    scope: Scope = None,
    user: User = None,
    model: Model = None,
    changes: Changes = None,
    as_json: Json = False,
) -> None:
    """Find the memories that answer a question. The store is not changed."""
    from palace_gym.memory import Question, read_questions

    if (text is None) == (questions is None):
        raise InputError("give either a question in quotes or --questions FILE.")
    asked = read_questions(questions, notice) if questions else [Question("1", text or "")]
    options: dict[str, Any] = {"tokens": tokens, "depth": depth, "min_weight": min_weight, "now": _time(now)}
    with _open(store, model, changes) as memory:
        for question in asked:
            hits = memory.recall(question.text, k, scope=scope, user=user, fresh=True, **options).hits
            if as_json:
                print_json({"id": question.id, "hits": [hit.to_json() for hit in hits]})
            else:
                output.print_hits(hits, f"{question.id}: {question.text}" if questions else None)


@app.command()
def path(
    store: Store,
    start: Annotated[str, Argument(help="A memory's id, or an entity's name.")],
    goal: Annotated[str, Argument(help="The same.")],
    context: Annotated[str, Option(help="Which weights to give the three costs.")] = "memory_recall",
    mode: Annotated[str, Option(help="exact, or the approximate adaptive.")] = "exact",
    max_iterations: Annotated[int, Option(help="When to give up.")] = 10_000,
    scope: Scope = None,
    user: User = None,
    as_json: Json = False,
) -> None:
    """Show the cheapest path between two memories. Exits with 1 if none is found."""
    with _open(store) as memory:
        result, reliability = memory.path(
            start, goal, context=context, mode=mode, max_iterations=max_iterations, scope=scope, user=user
        )
    output.print_path(start, result, reliability, as_json)
    if result.status != "found":
        raise typer.Exit(1)


@app.command()
def add(
    store: Store,
    text: Annotated[str | None, Argument(help="The memory.")] = None,
    fact: Annotated[tuple[str, str, str] | None, Option(metavar="SUBJECT RELATION VALUE")] = None,
    replace: Annotated[bool, Option("--replace", help="Supersede the fact's former values.")] = False,
    name: Annotated[str, Option("--id", help="An id that exists is updated.")] = "",
    author: str = "",
    time: Annotated[str | None, Option(help="When it was written.")] = None,
    wing: str = "",
    room: str = "",
    closet: str = "",
    scope: str = "",
    user: str = "",
    agent: Annotated[str, Option(help="The agent that wrote it; it then starts unconfirmed.")] = "",
    kind: Annotated[str, Option("--type", help="Inferred by default. A goal is a standing cue.")] = "",
    model: Model = None,
) -> None:
    """Add a memory or a fact, and print its id."""
    if (text is None and fact is None) or (replace and fact is None):
        raise InputError("give a text in quotes or --fact SUBJECT RELATION VALUE; --replace needs a fact.")
    details: dict[str, Any] = {"id": name, "author": author, "time": _time(time, "--time"), "type": kind}
    details |= {"wing": wing, "room": room, "closet": closet, "scope": scope, "user": user, "agent": agent}
    with _open(store, model) as memory:
        if fact:
            name = memory.add_fact(*fact, replace=replace, text=text, **details)
            if replace and all(note.id != name for note in memory.notes()):
                notice("This fact is out of recall: it is held back, or one with a later time stands.")
            for group in memory.contradictions(scope=scope or None, user=user or None):
                if name in group:
                    notice(f"These facts disagree: {', '.join(group)}. Pick one with 'resolve'.")
        else:
            name = memory.add(text or "", **details)
    print(name)


@app.command()
def remove(
    store: Store,
    ids: list[str],
    quarantine: Annotated[bool, Option("--quarantine", help="Only hold them back, until released.")] = False,
    scope: Scope = None,
    user: User = None,
) -> None:
    """Erase memories from the store. Building again does not bring them back."""
    with _open(store) as memory:
        (memory.quarantine if quarantine else memory.remove)(*ids, scope=scope, user=user)
    print(f"{'quarantined' if quarantine else 'removed'} {', '.join(ids)}")


@app.command()
def release(store: Store, ids: list[str], scope: Scope = None, user: User = None) -> None:
    """Bring quarantined or superseded memories back into recall; removed ones, at the next build."""
    with _open(store) as memory:
        memory.release(*ids, scope=scope, user=user)
    print(f"released {', '.join(ids)}")


@app.command()
def rate(
    store: Store,
    name: Annotated[str, Argument(metavar="ID")],
    signal: Annotated[str, Argument(help="confirm, doubt or refute.")],
    question: Annotated[str | None, Option(help="With confirm: learn that it answers this.")] = None,
    now: Annotated[str | None, Option(metavar="TIME", help="The present. By default, the clock's.")] = None,
    scope: Scope = None,
    user: User = None,
    model: Model = None,
    changes: Changes = None,
    as_json: Json = False,
) -> None:
    """Confirm, doubt or refute a memory."""
    if question is not None and signal != "confirm":
        raise InputError("--question teaches which memory answers it, so it goes with 'confirm' only.")
    with _open(store, model, changes) as memory:
        recalled = None
        if question is not None:
            recalled = memory.recall(question, now=_time(now) or datetime.now(UTC), scope=scope, user=user)
        reliability = memory.rate(name, signal, scope=scope, user=user)
        if recalled is not None:
            memory.learn(recalled, name)
    output.print_fields({"id": name, **reliability._asdict(), "verdict": reliability.verdict}, as_json)


@app.command()
def resolve(
    store: Store,
    winner: Annotated[str, Argument(help="The id of the memory that is right.")],
    losers: Annotated[list[str] | None, Argument(help="By default, the facts that contradict it.")] = None,
    scope: Scope = None,
    user: User = None,
) -> None:
    """Settle a contradiction. The losers leave recall for all who see the winner, and stay in the export."""
    with _open(store) as memory:
        beaten = memory.resolve(winner, *losers or (), scope=scope, user=user)
    print(f"{winner} supersedes {', '.join(beaten)}")


@app.command()
def consolidate(store: Store, changes: Changes = None, as_json: Json = False) -> None:
    """Replay useful paths, add shortcuts, and prune what goes unused."""
    with _open(store, None, changes) as memory:
        output.print_fields(asdict(memory.consolidate()), as_json)


@app.command()
def stats(store: Store, scope: Scope = None, user: User = None, as_json: Json = False) -> None:
    """Count what a store holds; list contradictions and telemetry."""
    with _open(store) as memory:
        output.print_fields(memory.stats(scope=scope, user=user), as_json)


@app.command()
def export(
    store: Store,
    out: Annotated[Path | None, Option(help="By default, standard output.")] = None,
    force: Force = False,
    scope: Scope = None,
    user: User = None,
) -> None:
    """Write JSON Lines that 'build' reads back."""
    with _open(store) as memory:
        if out and out.exists() and out.samefile(store):
            raise InputError(f"{out}: this is the store itself. Name another file.")
        if out:
            with suppress(OSError):  # the writer says what is wrong
                out.parent.mkdir(parents=True, exist_ok=True)
            Access.of(store).create_file(out)
        output.write_lines(memory.export(scope=scope, user=user), out, force)


@app.command("eval")
def evaluate(
    store: Store,
    file: Annotated[Path | None, Argument(metavar="QUESTIONS", help="JSON Lines with evidence.")] = None,
    questions: Annotated[Path | None, Option(help="The same, as an option.")] = None,
    k: Count = 10,
    now: Now = None,
    scope: Scope = None,
    user: User = None,
    model: Model = None,
    changes: Changes = None,
    as_json: Json = False,
) -> None:
    """Measure recall against the questions' evidence, beside BM25."""
    from palace_gym.memory import evaluate, read_questions

    source = file or questions
    if source is None or (file and questions):
        raise InputError("name one file of questions: palace memory eval STORE --questions FILE.")
    asked = read_questions(source, notice)
    present = _time(now)
    with _open(store, model, changes) as memory:
        try:
            seen = memory if scope is None and user is None else memory.excerpt(scope=scope, user=user)
            result = evaluate(seen, asked, k, present)
        except InputError as error:
            raise InputError(f"{source}: {error}") from None
    output.print_evaluation(result, as_json)


def _open(store: Path, model: Path | None = None, changes: list[str] | None = None) -> "Memory":
    from palace_gym.memory import Memory

    return Memory.open(store, model=model, settings=_settings(changes))


def _settings(changes: list[str] | None) -> "Settings":
    from palace_gym.memory import Settings

    values = {}
    for change in changes or ():
        key, equals, value = change.partition("=")
        if not equals:
            raise InputError(f"--set {change}: write it as KEY=VALUE.")
        values[key.strip().removeprefix("memory.")] = value.strip()
    return Settings().changed(**values)


def _time(text: str | None, option: str = "--now") -> datetime | None:
    from palace_gym.memory.notes import read_stamps

    return None if text is None else read_stamps([text], [option])[0]
