"""How the methods stand under each condition, as tables for people."""

from palace_gym.counting import counted
from palace_gym.study.analysis.comparison import Ranking, Standing
from palace_gym.study.analysis.findings import Findings, ScenarioFindings
from palace_gym.study.analysis.groups import Group
from palace_gym.study.output.cells import Cell, Line, Table, estimate_cell, kept_cell
from palace_gym.study.output.verdicts import (
    condition_words,
    fault_words,
    gap_interval_words,
    gap_words,
    interval_words,
)
from palace_gym.study.planning.measures import COST_OVER_BOUND, MEASURES, Measure, figure
from palace_gym.study.planning.spec import NO_FAULT

_DETAILS = (
    *("throughput", "service_time_mean", "service_time_p95", "on_time_rate"),
    *("sum_of_costs", "makespan", "cpu_seconds"),
)


def short_leaderboard(ranking: Ranking, sized_by: Measure | None = None) -> Table:
    """For a terminal. One method alone has no difference and no verdict."""
    lines = []
    for standing in ranking.standings:
        line = {
            "method": standing.label,
            ranking.measure.heading: ranking.measure.show(standing.mean.value if standing.mean else None),
            "95% interval": interval_words(ranking.measure, standing.mean),
        }
        if len(ranking.standings) > 1:
            line["difference"] = gap_words(standing, ranking)
            line["its interval"] = gap_interval_words(standing, ranking)
            line["verdict"] = standing.verdict
        lines.append(line | _beside(ranking, standing.label, sized_by))
    rows = [list(line.values()) for line in lines]
    return Table(condition_words(ranking.group.condition), list(lines[0]), rows)


def leaderboard(ranking: Ranking, findings: Findings) -> Table:
    measure, group = ranking.measure, ranking.group
    rows: list[Line] = []
    for standing in ranking.standings:
        needs = standing.gap.pairs_to_settle if standing.gap else None
        verdict = Cell(standing.verdict, f"needs about {counted(needs, group.noun)}" if needs else "")
        gaps = _gaps(standing, ranking)
        others = _beside(ranking, standing.label, findings.sized_by(group))
        mean = estimate_cell(measure, standing.mean)
        rows.append([standing.label, verdict, mean, *gaps.values(), *others.values()])
    note = (
        f"Means over {group.noun}s, with 95% intervals. A difference is from "
        f"{findings.criteria.baseline or 'the best'}, with the corrected interval that its verdict rests on."
    )
    if measure.key == COST_OVER_BOUND:
        note += " Costs are compared on the problems that all solved, leaving out a method that solved none."
    header = ["method", "verdict", measure.heading, *gaps, *others]
    return Table(f"Leaderboard: {condition_words(group.condition)}", header, rows, note, text_columns=2)


def details_table(ranking: Ranking) -> Table:
    group, measure = ranking.group, ranking.measure

    def has(key: str) -> bool:
        return key != measure.key and any(group.sample(label, key) for label in group.rows)

    measures = [MEASURES[key] for key in _DETAILS if has(key)]
    header = ["method", "corrected p", f"IQM of {measure.heading}", *(each.heading for each in measures)]
    rows: list[list[str | Cell]] = [
        [
            standing.label,
            _p_words(standing.gap.p) if standing.gap else "",
            estimate_cell(measure, standing.interquartile_mean),
            *(each.show(group.average(standing.label, each.key)) for each in measures),
        ]
        for standing in ranking.standings
    ]
    note = f"The p-value is of the difference in {measure.words}. "
    note += f"IQM is the mean of the middle half of the {group.noun}s, with its 95% interval."
    if has("throughput_recovered"):
        header.append(MEASURES["time_to_recover"].heading)
        for row, standing in zip(rows, ranking.standings, strict=True):
            row.append(_recovery(group, standing.label))
        note += " The time to recover is the mean of the runs that did."
    return Table(f"Other measures: {condition_words(group.condition)}", header, rows, note)


def kept_table(scenario: ScenarioFindings, agents: int, findings: Findings) -> Table | None:
    """Under the faults that are not already points of a curve."""
    curves = [found.sweep.faults for found in findings.robustness]
    swept = {fault for points in curves if points[0] == NO_FAULT for fault in points.values()}
    faults = [fault for fault in scenario.faults[1:] if fault not in swept]
    if scenario.is_one_shot or scenario.faults[0] != NO_FAULT or not faults:
        return None

    def cell(label: str, fault: str) -> str | Cell:
        group = scenario.groups[agents, fault]
        if kept := scenario.throughput_kept(label, agents, fault):
            return kept_cell(kept, "some runs failed" if group.failures(label) else "")
        return "not ranked" if group.why_meaningless(label) else "–"

    [calm, *_] = scenario.rankings_at(agents, NO_FAULT)
    rows = [
        [label, figure(calm.group.average(label, "throughput")), *(cell(label, fault) for fault in faults)]
        for label in (standing.label for standing in calm.standings)
    ]
    return Table(
        f"Throughput kept under faults: {scenario.name}, {counted(agents, 'agent')}",
        ["method", "no fault (jobs a step)", *map(fault_words, faults)],
        rows,
        "As a share of the same method's throughput on the same seeds without the fault, with 95% intervals.",
    )


def _gaps(standing: Standing, ranking: Ranking) -> dict[str, Cell]:
    """In the measure's unit and, unless that is a share already, relative to the other's mean."""
    measure, gap = ranking.measure, standing.gap
    relative = Cell(gap_words(standing, ranking), gap_interval_words(standing, ranking).strip("–"))
    if measure.is_share:
        return {"difference (points)": relative}
    absolute = Cell("")
    if gap:
        value, low, high = gap.difference
        ends = [] if low is None or high is None or low == high == 0 else [low, high]
        absolute = Cell(measure.show_difference(value), " to ".join(map(measure.show_difference, ends)))
    return {f"difference ({measure.unit})" if measure.unit else "difference": absolute, "relative": relative}


def _beside(ranking: Ranking, label: str, sized_by: Measure | None) -> dict[str, str]:
    """What stands beside a verdict, so that a method cannot look good by leaving work undone."""
    group = ranking.group
    if not group.condition.is_one_shot:
        figures = {"unfinished": figure(group.average(label, "jobs_unfinished"))}
    else:
        figures = {
            name: MEASURES[key].show(group.average(label, key))
            for name, key in (("solved", "solved"), ("over bound", COST_OVER_BOUND))
        }
    if sized_by and sized_by != ranking.measure:
        figures[sized_by.words] = sized_by.show(group.average(label, sized_by.key))
    figures["holds"] = figure(group.average(label, "shield_interventions"))
    return figures | {f"{group.noun}s": f"{len(group.tried(label)):,}"}


def _p_words(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def _recovery(group: Group, label: str) -> Cell:
    outcomes = list(group.sample(label, "throughput_recovered").values())
    never = outcomes.count(0)
    note = f"never in {never:,} of {len(outcomes):,}" if never else ""
    return Cell(figure(group.average(label, "time_to_recover")), note)
