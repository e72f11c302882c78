"""Writing what a study found into its folder."""

from collections.abc import Mapping
from pathlib import Path

from palace_gym.errors import unknown
from palace_gym.files.writing import write_whole
from palace_gym.study import tables, verdicts
from palace_gym.study.comparison import Row
from palace_gym.study.figures import draw_figures
from palace_gym.study.findings import Findings, analyse
from palace_gym.study.ledger import FIGURES, FLEETS, MARKDOWN, REPORT, RESULTS, SUMMARY, Ledger
from palace_gym.study.measures import MEASURES, measure_named
from palace_gym.study.plan import Plan
from palace_gym.study.report_page import report_page
from palace_gym.study.trial import OK, Outcome


def publish(
    plan: Plan, outcomes: Mapping[str, Outcome], ledger: Ledger, command: str
) -> tuple[Findings, list[Row], list[Row], list[str]]:
    """Returns the findings, the rows of the results and of the summary, and the verdict with its cautions."""
    spec, folder = plan.spec, ledger.folder
    rows = [tables.row_of(run, outcomes[run.trial.key], ledger.replay_of(run.trial)) for run in plan.runs]
    write_whole(folder / RESULTS, tables.as_csv(rows))
    measure = measure_named(spec.metric) if spec.metric else None
    keys = dict.fromkeys(key for row in rows if row["status"] == OK for key in row)
    if measure and keys and measure.key not in keys and measure.key not in MEASURES:
        raise unknown("metric", measure.key, keys, "the runs are saved, but")
    conditions = [run.condition for run in plan.runs]
    findings = analyse(list(zip(conditions, rows, strict=True)), measure, spec.baseline, spec.on_time)
    verdict = [verdicts.headline(findings), *verdicts.cautions(findings)]
    summary = list(tables.summary_rows(findings))
    figures = draw_figures(findings)
    files = {SUMMARY: tables.as_csv(summary), MARKDOWN: tables.as_markdown(findings, verdict)}
    if findings.fleets:
        files[FLEETS] = tables.as_csv(list(tables.fleet_rows(findings)))
    files |= {f"{FIGURES}/{figure.name}": figure.svg for figure in figures.values()}
    title = Path(plan.study.name).stem if plan.study.name else folder.resolve().name
    files[REPORT] = report_page(findings, figures, verdict, title, spec.description, command)
    for name, text in files.items():
        write_whole(folder / name, text)
    # What an earlier study in this folder drew must not pass for this one's.
    for path in (folder / FLEETS, *(folder / FIGURES).glob("[0-9]*-*.svg")):
        if path.relative_to(folder).as_posix() not in files:
            path.unlink(missing_ok=True)
    return findings, rows, summary, verdict
