"""What a reader must know beside the verdict: too few seeds, failed runs, and the runs' own warnings."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from palace_gym.counting import counted
from palace_gym.study.analysis.findings import Findings
from palace_gym.study.analysis.groups import Row
from palace_gym.study.analysis.statistics import FEWEST_PAIRS
from palace_gym.study.output.verdicts import fault_words, listing

_MOST_KINDS = 8


def cautions(findings: Findings, notices: Sequence[str] = ()) -> list[str]:
    """`notices` are those of the scenarios, which every run repeats."""
    texts = []
    fewest = min(findings.groups, key=lambda group: group.pairs)
    if fewest.pairs < FEWEST_PAIRS:
        more = "--seeds" if fewest.noun == "seed" else "--scenarios"
        texts.append(
            f"Only {counted(fewest.pairs, fewest.noun)}: too few for intervals or a verdict. "
            f"Give {FEWEST_PAIRS} or more with {more}."
        )
    rows = [row for group in findings.groups for own in group.rows.values() for row in own]
    if failed := [row for row in rows if row["error"]]:
        texts.append(f"{_some_runs(failed, rows)}, failed or timed out. The first: {failed[0]['error']}")
    for group in findings.groups:
        if group.idle_fault:
            texts.append(
                f"On {group.condition.scenario}, {group.idle_fault} Nothing is ranked under it: check its "
                "window, its intensity, and that there is something for it to strike."
            )
    return list(dict.fromkeys([*texts, *notices, *_warnings(rows, notices)]))


def _warnings(rows: Sequence[Row], notices: Sequence[str]) -> Iterator[str]:
    """One of each kind, since a warning names steps and places that differ from run to run."""
    kinds: dict[str, list[tuple[Row, str]]] = defaultdict(list)
    for row in rows:
        for text in (row.get("warnings") or "").splitlines():
            if text not in notices:
                kinds[re.sub(r"[0-9][0-9,.]*", "", text.partition(";")[0])].append((row, text))
    for (first, text), *others in list(kinds.values())[:_MOST_KINDS]:
        warned = list({id(row): row for row in (first, *(row for row, _ in others))}.values())
        where = (
            f"{first['label']} on {first['scenario']}, {fault_words(first['fault'])}, seed {first['seed']}"
        )
        yield f"{_some_runs(warned, rows)}: {text} (The first: {where}.)"
    if len(kinds) > _MOST_KINDS:
        yield f"results.csv has {counted(len(kinds) - _MOST_KINDS, 'more kind')} of warning."


def _some_runs(some: Sequence[Row], rows: Sequence[Row]) -> str:
    labels = listing(list(dict.fromkeys(row["label"] for row in some)))
    return f"{len(some):,} of {counted(len(rows), 'run')}, with {labels}"
