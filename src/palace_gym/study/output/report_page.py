"""report.html."""

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from palace_gym.report.pages import render_page
from palace_gym.study.analysis.comparison import Ranking
from palace_gym.study.analysis.findings import Findings
from palace_gym.study.execution.bundle import installation
from palace_gym.study.output import fleet_tables, fleet_verdicts, verdicts
from palace_gym.study.output.figures import Drawn, colour_of
from palace_gym.study.output.models import model_table
from palace_gym.study.output.tables import beside
from palace_gym.study.planning.measures import MEASURES, figure
from palace_gym.study.planning.spec import NO_FAULT

_SHOWN_OF_A_RUN = ("label", "scenario", "agents", "fault", "seed", "status")


def report_page(
    findings: Findings,
    figures: Mapping[tuple[str, str], Drawn],
    verdict: Sequence[str],
    title: str,
    description: str,
    command: str,
) -> str:
    runs = []
    for ranking in {id(ranking.group): ranking for ranking in findings.rankings}.values():
        measure = ranking.measure if ranking.measure.key != "cost_over_bound" else MEASURES["sum_of_costs"]
        for rows in ranking.group.rows.values():
            for row in rows:
                value = row.get(measure.key)
                shown = f"{measure.words} {measure.show(value)}" if isinstance(value, int | float) else "–"
                cells = [row[key] for key in _SHOWN_OF_A_RUN]
                cells[3] = verdicts.fault_words(row["fault"])
                runs.append([*cells, row["error"] or shown, row["replay"], row["command"]])
    return render_page(
        Path(__file__).parent / "page" / "report.html",
        title=title,
        description=description,
        command=command,
        installation=installation(),
        headline=re.split(r"(?<=\.) (?=(?:Ahead|Behind|As good|Undecided): )", verdict[0], maxsplit=1),
        cautions=verdict[1:],
        findings=findings,
        figures=figures,
        runs=runs,
        colours={label: colour_of(number) for number, label in enumerate(findings.labels)},
        words=verdicts,
        fleet_words=fleet_verdicts,
        fleet_tables=fleet_tables,
        figure=figure,
        beside=beside,
        model_table=model_table,
        scale_of=_scale_of,
        measures=MEASURES,
        no_fault=NO_FAULT,
    )


def _scale_of(ranking: Ranking) -> Callable[[float], float]:
    """From a value to its place along the leaderboard's bars, in percent. They start at zero."""
    ends = [end for standing in ranking.standings for end in standing.mean or () if end is not None]
    low, high = min([0.0, *ends]), max([0.0, *ends])
    return lambda value: round(100 * (value - low) / (high - low or 1), 2)
