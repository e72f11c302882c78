"""report.html."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from palace_gym.report.pages import render_page
from palace_gym.study.analysis.comparison import Ranking
from palace_gym.study.analysis.findings import Findings
from palace_gym.study.execution.bundle import installation
from palace_gym.study.output import fleet_tables, fleet_verdicts, standings, sweeps, verdicts
from palace_gym.study.output.figures.drawings import Drawn, Subject, colour_of
from palace_gym.study.output.models import model_table
from palace_gym.study.planning.measures import COST_OVER_BOUND, MEASURES, Measure


class About(NamedTuple):
    title: str
    description: str
    command: str
    files: Collection[str]  # the tables beside the page


def report_page(
    findings: Findings,
    figures: Mapping[Subject, Drawn],
    verdict: Sequence[str],
    about: About,
    shorten: Callable[[str], str],
) -> str:
    measures = _measures_of_a_run(findings)
    return render_page(
        Path(__file__).parent / "page" / "report.html",
        shorten,
        about=about,
        installation=installation(),
        headline=re.split(r"(?<=\.) (?=(?:Ahead|Behind|As good|Undecided): )", verdict[0], maxsplit=1),
        cautions=verdict[1:],
        findings=findings,
        figures=figures,
        measures=measures,
        runs=_runs(findings, measures, shorten),
        colours={label: colour_of(number) for number, label in enumerate(findings.labels)},
        words=verdicts,
        standings=standings,
        sweeps=sweeps,
        fleet_words=fleet_verdicts,
        fleet_tables=fleet_tables,
        model_table=model_table,
        fault_names=lambda floor: list(map(verdicts.fault_words, floor.faults)),
        scale_of=_scale_of,
    )


def _measures_of_a_run(findings: Findings) -> list[Measure]:
    ranked = [ranking.measure for ranking in findings.rankings]
    shown = [MEASURES["sum_of_costs"] if measure.key == COST_OVER_BOUND else measure for measure in ranked]
    shown += [question.measure for question in findings.fleets]
    shown += [MEASURES["throughput"]] if findings.robustness else []
    return list(dict.fromkeys(shown))


def _runs(findings: Findings, measures: Sequence[Measure], shorten: Callable[[str], str]) -> list[list[Any]]:
    """In the order that runs.js reads them."""
    runs = []
    for number, group in enumerate(findings.groups):
        for row in (row for rows in group.rows.values() for row in rows):
            values = [row.get(measure.key) for measure in measures]
            values = [float(value) if isinstance(value, int | float) else None for value in values]
            run = [number, row["label"], row["scenario"], row["agents"], verdicts.fault_words(row["fault"])]
            run += [row[key] for key in ("fault", "seed", "status", "error", "replay", "command")]
            run += [values, [measure.show(value) for measure, value in zip(measures, values, strict=True)]]
            runs.append([shorten(cell) if isinstance(cell, str) else cell for cell in run])
    return runs


def _scale_of(ranking: Ranking) -> Callable[[float], float]:
    """From a value to its place along the leaderboard's bars, in percent. They start at zero."""
    ends = [end for standing in ranking.standings for end in standing.mean or () if end is not None]
    low = min([0.0, *ends])
    high = max([0.0, *ends])
    return lambda value: round(100 * (value - low) / (high - low or 1), 2)
