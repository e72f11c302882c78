"""A study's tables: for programs as CSV, and for people as text and Markdown."""

import re
from collections.abc import Iterator, Sequence

from palace_gym.files.cells import csv_text
from palace_gym.study.analysis.comparison import Ranking
from palace_gym.study.analysis.findings import Findings
from palace_gym.study.analysis.groups import Group, Row
from palace_gym.study.execution.request import RunResult
from palace_gym.study.output.fleet_tables import estimate_columns, time_table
from palace_gym.study.output.fleet_verdicts import fleet_paragraphs
from palace_gym.study.output.models import model_table
from palace_gym.study.output.verdicts import (
    condition_words,
    gap_interval_words,
    gap_words,
    interval_words,
    ranking_verdict,
)
from palace_gym.study.planning.measures import COST_OVER_BOUND, MEASURES, figure
from palace_gym.study.planning.runs import PlannedRun

_ALWAYS = (
    *("scenario", "label", "method", "agents", "fault", "seed", "status", "steps", "throughput"),
    *("jobs_released", "jobs_completed", "jobs_unfinished", "on_time_rate", "service_time_mean"),
    *("service_time_p95", "violations", "shield_interventions", "decision_hash", "cpu_seconds"),
)
_AVERAGED = (
    *("jobs_unfinished", "on_time_rate", "on_time_rate_stat", "service_time_mean", "service_time_p95"),
    *("violations", "shield_interventions", "cpu_seconds"),
)
_LAST = ("error", "not_ranked", "warnings", "replay", "command")
_MARKDOWN_SIGNS = re.compile(r"[\\`*\[\]<>|$&~#!]|(?<![^\W_])_|_(?![^\W_])")


def row_of(run: PlannedRun, result: RunResult, replay: str | None) -> Row:
    """A metric that is a mapping becomes a column for each of its keys."""
    row: Row = dict.fromkeys(_ALWAYS) | {"agents": run.condition.agents}
    for key, value in result.metrics.items():
        row |= (
            {f"{key}.{part}": it for part, it in value.items()} if isinstance(value, dict) else {key: value}
        )
    row |= {"scenario": run.request.name, "method": run.request.method, "seed": run.request.seed}
    row |= {"label": run.label, "fault": run.condition.fault, "status": result.status}
    row["not_ranked"] = " ".join(result.not_ranked) or None
    row["warnings"] = "\n".join(" ".join(text.splitlines()) for text in result.warnings) or None
    return row | {"error": result.error, "replay": replay, "command": run.command}


def as_csv(rows: Sequence[Row]) -> str:
    keys = dict.fromkeys(key for row in rows for key in row)
    columns = sorted(keys, key=lambda key: key in _LAST)
    return csv_text([columns, *([row.get(column) for column in columns] for row in rows)])


def summary_rows(findings: Findings) -> Iterator[Row]:
    for floor in findings.floors:
        for ranking in floor.rankings:
            group = ranking.group
            agents, fault = group.condition.agents, group.condition.fault
            for standing in ranking.standings:
                label, gap = standing.label, standing.gap
                yield {
                    **{"scenario": floor.name, "agents": agents, "fault": fault, "label": label},
                    **{"runs": len(group.rows[label]), "failed": group.failures(label)},
                    **{"metric": ranking.measure.key, "pairs": len(standing.sample)},
                    "without_value": standing.tried - len(standing.sample),
                    **estimate_columns("mean", standing.mean),
                    **estimate_columns("iqm", standing.interquartile_mean),
                    "verdict": standing.verdict,
                    "why_not_ranked": standing.why_not_ranked,
                    "against": gap.against if gap else None,
                    **estimate_columns("difference", gap.difference if gap else None),
                    "p_corrected": gap.p if gap else None,
                    "pairs_to_settle": gap.pairs_to_settle if gap else None,
                    "saturated": ranking.is_saturated,
                    **estimate_columns("throughput_kept", floor.throughput_kept(label, agents, fault)),
                    **{key: group.average(label, key) for key in _AVERAGED},
                }


def beside(group: Group, label: str) -> dict[str, str]:
    """What stands beside a verdict, so that a method cannot look good by leaving work undone."""
    if not group.condition.is_one_shot:
        figures = {"unfinished": figure(group.average(label, "jobs_unfinished"))}
    else:
        figures = {
            name: MEASURES[key].show(group.average(label, key))
            for name, key in (("solved", "solved"), ("over bound", COST_OVER_BOUND))
        }
    figures["holds"] = figure(group.average(label, "shield_interventions"))
    return figures | {f"{group.noun}s": f"{len(group.tried(label)):,}"}


def leaderboard(ranking: Ranking) -> tuple[list[str], list[list[str]]]:
    """A header and rows."""
    measure, rows = ranking.measure, []
    for standing in ranking.standings:
        mean = measure.show(standing.mean.value if standing.mean else None)
        others = beside(ranking.group, standing.label)
        gap = [gap_words(standing, ranking), gap_interval_words(standing, ranking), standing.verdict]
        rows.append([standing.label, mean, interval_words(measure, standing.mean), *gap, *others.values()])
    return ["method", measure.words, "95% interval", "difference", "its interval", "verdict", *others], rows


def as_markdown(findings: Findings, verdict: Sequence[str]) -> str:
    blocks = [_escaped(text) for text in verdict]
    for question in findings.fleets:
        blocks += map(_escaped, fleet_paragraphs(question, findings.headroom_of(question)))
        header, rows = time_table(question)
        lines = [f"| {' | '.join(map(_escaped, row))} |" for row in (header, *rows)]
        lines.insert(1, "|" + "--:|" * len(header))
        blocks.append("\n".join(lines))
    for ranking in findings.rankings:
        header, rows = leaderboard(ranking)
        lines = [f"| {' | '.join(map(_escaped, row))} |" for row in (header, *rows)]
        lines.insert(1, "|---|--:|--:|--:|--:|---|" + "--:|" * (len(header) - 6))
        title = f"### {_escaped(condition_words(ranking.group.condition))}"
        blocks += [title, _escaped(ranking_verdict(ranking)), "\n".join(lines)]
        if models := model_table(ranking.group):
            lines = [f"| {' | '.join(map(_escaped, row))} |" for row in (models[0], *models[1])]
            lines.insert(1, "|" + "---|" * len(models[0]))
            blocks.append("\n".join(lines))
    return "\n\n".join(blocks) + "\n"


def _escaped(text: str) -> str:
    return _MARKDOWN_SIGNS.sub(lambda sign: f"\\{sign[0]}", " ".join(text.split()))
