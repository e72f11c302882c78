"""Judging a study's runs, and writing what it found into its folder."""

import hashlib
import shlex
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

from palace_gym.errors import unknown
from palace_gym.report.paths import ShortPaths
from palace_gym.study.analysis.comparison import Criteria
from palace_gym.study.analysis.findings import Findings, analyse
from palace_gym.study.analysis.groups import Group, Row
from palace_gym.study.analysis.headroom import find_headroom
from palace_gym.study.execution.request import OK, RunResult
from palace_gym.study.execution.saved_runs import (
    CROSSINGS,
    CURVES,
    FIGURES,
    FLEETS,
    HEADROOM,
    LATEX,
    MARKDOWN,
    REPORT,
    RESULTS,
    ROBUSTNESS,
    SUMMARY,
    SavedRuns,
)
from palace_gym.study.output import fleet_tables, sweeps, verdicts
from palace_gym.study.output.cautions import cautions
from palace_gym.study.output.documents.latex import as_latex
from palace_gym.study.output.documents.markdown import as_markdown
from palace_gym.study.output.documents.outline import outline
from palace_gym.study.output.earlier import replace_outputs
from palace_gym.study.output.figures.drawings import draw_figures
from palace_gym.study.output.fleet_verdicts import fleet_headline
from palace_gym.study.output.report_page import About, report_page
from palace_gym.study.output.rows import as_csv, row_of, summary_rows
from palace_gym.study.planning.measures import MEASURES, measure_named
from palace_gym.study.planning.plan import Plan


def judge(plan: Plan, results: Mapping[str, RunResult], saved_runs: SavedRuns) -> tuple[list[Row], Findings]:
    """The rows of the results, and what they show."""
    spec, runs = plan.spec, plan.runs
    rows = [row_of(run, results[run.request.key], saved_runs.replay_of(run.request)) for run in runs]
    measure = measure_named(spec.metric) if spec.metric else None
    keys = dict.fromkeys(key for row in rows if row["status"] == OK for key in row)
    if measure and keys and measure.key not in keys and measure.key not in MEASURES:
        raise unknown("metric", measure.key, keys, "the runs are saved, but")
    criteria = Criteria(measure, spec.baseline, spec.margin, spec.on_time, plan.looks)
    by_condition = [(run.condition, row) for run, row in zip(runs, rows, strict=True)]
    return rows, analyse(by_condition, criteria, plan.sweeps)


def with_headroom(
    plan: Plan, findings: Findings, catch_up: Callable[[], None], results: Mapping[str, RunResult]
) -> Findings:
    """`catch_up` adds to `results` the runs that the plan has gained."""

    def probe(group: Group, label: str, scale: float) -> Group:
        runs = plan.add_probes(group.condition, label, scale)
        catch_up()
        return Group(group.condition, {label: [row_of(run, results[run.request.key], None) for run in runs]})

    headrooms = {
        (question.scenario, question.fault): find_headroom(question, probe)
        for question in findings.main_fleets
        if question.answer.group.condition.has_arrivals and not question.answer.too_few_jobs
    }
    return replace(findings, headrooms=headrooms)


def publish(
    plan: Plan, rows: list[Row], findings: Findings, saved_runs: SavedRuns, command: str, force: bool
) -> tuple[list[str], list[Row], str | None]:
    """Returns the headline followed by the cautions, the summary, and a notice of files that were kept."""
    folder = saved_runs.folder
    only_sizes = len(findings.labels) == len(findings.scenarios) == len(findings.main_fleets) == 1
    headline = fleet_headline(findings.main_fleets[0]) if only_sizes else verdicts.headline(findings)
    verdict = [headline, *cautions(findings, plan.notices)]
    summary = list(summary_rows(findings))
    tables = {
        RESULTS: rows,
        SUMMARY: summary,
        FLEETS: list(fleet_tables.fleet_rows(findings)),
        HEADROOM: list(fleet_tables.headroom_rows(findings)),
        ROBUSTNESS: list(sweeps.robustness_rows(findings.robustness)),
        CURVES: list(sweeps.curve_rows(findings.robustness)),
        CROSSINGS: list(sweeps.crossing_rows(findings.robustness)),
    }
    files: dict[str, str | bytes] = {name: as_csv(table) for name, table in tables.items() if table}
    shorten = ShortPaths(_paths_in(plan))
    passages = outline(findings, verdict)
    files |= {MARKDOWN: as_markdown(passages, shorten), LATEX: as_latex(passages, shorten)}
    title = Path(plan.study.name).stem if plan.study.name else folder.resolve().name
    about = About(title, plan.spec.description, command, list(files))
    figures = draw_figures(findings, shorten)
    for figure in figures.values():
        files |= {f"{FIGURES}/{figure.name}.svg": figure.svg, f"{FIGURES}/{figure.name}.pdf": figure.pdf}
    files[REPORT] = report_page(findings, figures, verdict, about, shorten)
    spec = plan.spec
    criteria = _digest([spec.metric, spec.baseline, spec.margin, spec.on_time])
    # A row is known by all that it holds, so a run that was made anew counts as another.
    runs = {_digest(row | {"replay": None, "command": None}) for row in rows if _is_sound(row)}
    notice = replace_outputs(
        folder, files | plan.built_in_code, saved_runs.is_continued_by(criteria, runs), force
    )
    saved_runs.note_tables(criteria, runs)
    return verdict, summary, notice


def _paths_in(plan: Plan) -> set[str]:
    """All that may be a path in its commands: each word, and the value of each setting."""
    words = {word for series in plan.series for word in shlex.split(series.run(0).command)}
    return {plan.study.name or "", str(plan.out), *words, *(word.partition("=")[2] for word in words)}


def _is_sound(row: Row) -> bool:
    return row["status"] == OK and not row["not_ranked"]


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]
