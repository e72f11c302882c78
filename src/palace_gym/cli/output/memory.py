"""How `palace memory` prints."""

import json
import re
import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from palace_gym.cli.output.console import notice, print_json, stderr
from palace_gym.files.writing import write_output

if TYPE_CHECKING:
    from palace_gym.memory import Hit
    from palace_gym.memory.evaluation import Evaluation
    from palace_gym.palace.reliability import Reliability
    from palace_gym.search.semantic import SearchResult

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None]]:
    from rich.progress import Progress

    console = stderr()
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Reading", total=None)

        def advance(done: int, total: int) -> None:
            bar.update(
                task, completed=done, total=total, description="Embedding" if done < total else "Linking"
            )

        yield advance


def print_hits(hits: Sequence["Hit"], title: str | None) -> None:
    if title:
        _show(title)
    if not hits:
        notice("Nothing matches.")
    for rank, hit in enumerate(hits, 1):
        note = hit.note
        about = [note.source, note.closet, note.author, f"{note.time:%Y-%m-%d}" if note.time else ""]
        lines = [hit.text, " | ".join(filter(None, about))]
        lines.append(", ".join(f"{name} {amount:.2f}" for name, amount in hit.parts.items()))
        lines += [step.explanation for step in hit.steps]
        if hit.superseded_by:
            lines.append(f"superseded by {hit.superseded_by}")
        for label, others in (
            ("conflicts with", hit.conflicts),
            ("false neighbour", hit.false_neighbours),
            ("associate", hit.associates),
        ):
            lines += [f"{label} {other.id}: {textwrap.shorten(other.text, 100)}" for other in others]
        body = textwrap.indent("\n".join(filter(None, lines)), "    ")
        _show(f"{rank:2}. {hit.id}  {hit.score:.2f}  {hit.verdict}\n{body}")


def print_path(start: str, result: "SearchResult", reliability: "Reliability | None", as_json: bool) -> None:
    fields = {"status": result.status, "cost": result.cost, "verdict": reliability and reliability.verdict}
    fields |= {"iterations": result.iterations, "nodes_expanded": result.nodes_expanded}
    if as_json:
        names = [step.source for step in result.steps[:1]] + [step.target for step in result.steps]
        path = names or ([start] if result.path else [])
        steps = [asdict(step) for step in result.steps]
        shares = reliability and reliability._asdict()
        print_json({**fields, "reliability": shares, "path": path, "steps": steps})
        return
    for step in result.steps:
        _show(step.explanation)
    print_fields(fields, as_json=False)


def print_evaluation(result: "Evaluation", as_json: bool) -> None:
    if result.without_evidence:
        notice(f"Questions left out for lack of evidence: {result.without_evidence}.")
    if as_json:
        print_json(asdict(result))
        return
    print(f"{result.questions} questions")
    print(f"{'':8}{f'recall@{result.k}':>10}{'MRR':>8}")
    print(f"{'palace':8}{result.recall:10.1%}{result.mrr:8.3f}")
    print(f"{'BM25':8}{result.bm25_recall:10.1%}{result.bm25_mrr:8.3f}")


def print_fields(fields: Mapping[str, Any], as_json: bool) -> None:
    if as_json:
        print_json(fields)
        return
    for name, value in fields.items():
        _show(f"{name.replace('_', ' '):24}{_readable(value)}")


def write_lines(records: Iterable[Mapping[str, Any]], out: Path | None, force: bool) -> None:
    if out is None:
        sys.stdout.writelines(json.dumps(record) + "\n" for record in records)
    else:
        write_output(out, (json.dumps(record, ensure_ascii=False) + "\n" for record in records), force)


def _show(text: str) -> None:
    """Stored text may hold escape codes."""
    print(_CONTROL_CHARACTERS.sub("?", text))


def _readable(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name} {count}" for name, count in value.items()) or "-"
    if isinstance(value, list):
        return "; ".join(" against ".join(group) for group in value) or "-"
    return "-" if value is None else f"{value:.3f}" if isinstance(value, float) else str(value)
