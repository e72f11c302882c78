"""The rows of results.csv and summary.csv."""

from collections.abc import Iterator, Sequence

from palace_gym.files.cells import csv_text
from palace_gym.study.analysis.findings import Findings
from palace_gym.study.analysis.groups import Row
from palace_gym.study.execution.request import RunResult
from palace_gym.study.output.cells import estimate_columns
from palace_gym.study.planning.runs import PlannedRun

_ALWAYS = (
    *("scenario", "label", "method", "agents", "fault", "seed", "status", "steps", "throughput"),
    *("jobs_released", "jobs_completed", "jobs_unfinished", "on_time_rate", "service_time_mean"),
    *("service_time_p95", "violations", "shield_interventions", "decision_hash", "cpu_seconds"),
)
_AVERAGED = (
    *("jobs_unfinished", "on_time_rate", "on_time_rate_stat", "service_time_mean", "service_time_p95"),
    *("violations", "shield_interventions", "cpu_seconds", "time_to_recover", "throughput_recovered"),
)
_LAST = ("error", "not_ranked", "warnings", "replay", "command")


def row_of(run: PlannedRun, result: RunResult, replay: str | None) -> Row:
    """A metric that is a mapping becomes a column for each of its keys."""
    of_the_study = {
        "label": run.label,
        "fault": run.condition.fault,
        "status": result.status,
        "not_ranked": " ".join(result.not_ranked) or None,
        "warnings": "\n".join(" ".join(text.splitlines()) for text in result.warnings) or None,
        "error": result.error,
        "replay": replay,
        "command": run.command,
    }
    row: Row = dict.fromkeys(_ALWAYS) | {"agents": run.condition.agents}
    for key, value in result.metrics.items():
        if isinstance(value, dict):
            row |= {f"{key}.{part}": each for part, each in value.items()}
        else:
            row[f"method.{key}" if key in of_the_study else key] = value
    row |= {"scenario": run.request.name, "method": run.request.method, "seed": run.request.seed}
    return row | of_the_study


def as_csv(rows: Sequence[Row]) -> str:
    keys = dict.fromkeys(key for row in rows for key in row)
    columns = sorted(keys, key=lambda key: key in _LAST)
    return csv_text([columns, *([row.get(column) for column in columns] for row in rows)])


def summary_rows(findings: Findings) -> Iterator[Row]:
    for scenario in findings.scenarios:
        for ranking in scenario.rankings:
            group = ranking.group
            agents, fault = group.condition.agents, group.condition.fault
            for standing in ranking.standings:
                label, gap = standing.label, standing.gap
                yield {
                    **{"scenario": scenario.name, "agents": agents, "fault": fault, "label": label},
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
                    **estimate_columns("throughput_kept", scenario.throughput_kept(label, agents, fault)),
                    **{key: group.average(label, key) for key in _AVERAGED},
                }
