"""Which figures a study has, and what each shows."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import count, pairwise
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, MaxNLocator, PercentFormatter

from palace_gym.counting import counted
from palace_gym.study.analysis.comparison import NOT_RANKED, Ranking
from palace_gym.study.analysis.findings import Findings, ScenarioFindings
from palace_gym.study.analysis.fleets import FleetQuestion
from palace_gym.study.analysis.groups import Group
from palace_gym.study.analysis.robustness import Robustness
from palace_gym.study.analysis.statistics import FEWEST_PAIRS, Estimate
from palace_gym.study.output.figures.column import FAINT, INK, Column, figure_style
from palace_gym.study.output.verdicts import fault_words
from palace_gym.study.planning.measures import KEPT, MEASURES, Measure
from palace_gym.study.planning.spec import NO_FAULT

Curves = Mapping[str, Mapping[Any, Estimate]]

KINDS = ("leaderboard", "costs", "agents", "fleet", "robustness", "crossings")

_COLOURS = (
    *("#2f6fdb", "#e8772e", "#1f9e78", "#c8447b", "#7d5bd0", "#c9a100", "#1ba3c6"),
    *("#8c5a3c", "#d6403a", "#6f9a1f", "#5b6678", "#e58ac0", "#12506e", "#a23fb5"),
)
_MARKERS = "osD^vP"
_MOST_TICKS = 8
_GUIDE: dict[str, Any] = {"color": INK, "linewidth": 0.7, "linestyle": (0, (4, 3))}
_COSTS = {
    "service_time_mean": "mean service time (steps)",
    "service_time_p95": "p95 service time (steps)",
    "sum_of_costs": "sum of costs (steps)",
    "makespan": "makespan (steps)",
    "shield_interventions": "shield holds in a run",
    "cpu_seconds": "CPU time (seconds)",
}


class Subject(NamedTuple):
    """What a figure is of. It has no `agents` if it spans the fleet sizes."""

    scenario: str
    kind: str
    agents: int | None
    fault: str  # or the name of a sweep


class Drawn(NamedTuple):
    name: str  # of its files, without the ending
    title: str
    svg: str
    pdf: bytes


def colour_of(number: int) -> str:
    return _COLOURS[number % len(_COLOURS)]


def draw_figures(findings: Findings, shorten: Callable[[str], str]) -> dict[Subject, Drawn]:
    figures = {}
    names: set[str] = set()
    for number, scenario in enumerate(findings.scenarios, 1):
        for subject, draw in _drawings(scenario, findings):
            team = [counted(subject.agents, "agent")] if subject.agents else []
            title = ", ".join([shorten(scenario.name), *team, fault_words(subject.fault)])
            parts = [str(number), shorten(scenario.name), *(team if len(scenario.teams) > 1 else [])]
            parts += [] if subject.fault == NO_FAULT else [fault_words(subject.fault)]
            name = _unused_name(parts, subject.kind, names)
            with figure_style():
                column = Column(shorten)
                column.write(title)
                draw(column, findings.labels)
                figures[subject] = Drawn(name, title, *column.files(name))
            names.add(name.lower())
    return figures


def _unused_name(parts: Sequence[str], kind: str, taken: set[str]) -> str:
    """Long faults may end alike, and some disks tell no capitals apart."""
    stem = "-".join(re.sub(r"[^A-Za-z0-9]+", "-", part)[-40:].strip("-") for part in parts)
    names = (f"{stem}-{number}-{kind}" if number > 1 else f"{stem}-{kind}" for number in count(1))
    return next(name for name in names if name.lower() not in taken)


def _drawings(
    scenario: ScenarioFindings, findings: Findings
) -> Iterator[tuple[Subject, Callable[[Column, Sequence[str]], None]]]:
    subject = partial(Subject, scenario.name)
    for agents, fault in scenario.groups:
        rankings = scenario.rankings_at(agents, fault)
        yield subject("leaderboard", agents, fault), partial(_leaderboard, rankings)
        yield subject("costs", agents, fault), partial(_costs, rankings[0])
    for fault in scenario.faults if len(scenario.teams) > 1 else ():
        yield subject("agents", None, fault), partial(_against_agents, scenario, fault)
    for question in findings.fleets:
        if question.scenario == scenario.name:
            yield subject("fleet", None, question.fault), partial(_fleet, question)
    for found in findings.robustness:
        if found.scenario == scenario.name and found.ranked:
            yield subject("robustness", found.agents, found.sweep.name), partial(_robustness, found)
            yield subject("crossings", found.agents, found.sweep.name), partial(_crossings, found)


def _leaderboard(rankings: Sequence[Ranking], column: Column, labels: Sequence[str]) -> None:
    for ranking in rankings:
        means = {one.label: None if one.verdict == NOT_RANKED else one.mean for one in ranking.standings}
        [axes] = column.rows(list(means), [ranking.measure.heading])
        _dots(axes, means, labels, ranking.measure)
        _scale(axes.xaxis, ranking.measure, 3)
    _state_method(column, "Lines", [rankings[0].group])


def _costs(ranking: Ranking, column: Column, labels: Sequence[str]) -> None:
    group = ranking.group
    order = [standing.label for standing in ranking.standings]
    keys = list(_COSTS)
    for pair in (keys[2:4] if group.condition.is_one_shot else keys[:2], keys[4:]):
        for axes, key in zip(column.rows(order, [_COSTS[key] for key in pair]), pair, strict=True):
            estimates = {label: group.estimate(label, key) for label in order}
            _dots(axes, estimates, labels, MEASURES[key])
            most = max((end or 0 for estimate in estimates.values() for end in estimate or ()), default=0)
            axes.set_xlim(0, 1.08 * most or 1)
            _scale(axes.xaxis, MEASURES[key], 2)
    _state_method(column, "Lines", [group])


def _against_agents(scenario: ScenarioFindings, fault: str, column: Column, labels: Sequence[str]) -> None:
    groups = {agents: scenario.groups[agents, fault] for agents in scenario.teams}
    measures = [ranking.measure for ranking in scenario.rankings_at(scenario.teams[-1], fault)]
    if not scenario.is_one_shot and measures[0].key != "throughput":
        measures.insert(0, MEASURES["throughput"])
    for measure in measures:
        curves = {
            label: {
                size: mean for size, group in groups.items() if (mean := group.estimate(label, measure.key))
            }
            for label in labels
        }
        _, lines = _plot(column, curves, labels, "agents", measure)
    column.legend(lines)
    _state_method(column, "Bands", groups.values())


def _fleet(question: FleetQuestion, column: Column, labels: Sequence[str]) -> None:
    rates = {one.label: {size: fleet.rate for size, fleet in one.fleets.items()} for one in question.sizings}
    axes, lines = _plot(column, rates, labels, "agents", question.measure)
    column.legend(lines | {f"target, {question.target * 100:g}%": axes.axhline(question.target, **_GUIDE)})
    _state_method(column, "Bands", [fleet.group for one in question.sizings for fleet in one.fleets.values()])


def _robustness(found: Robustness, column: Column, labels: Sequence[str]) -> None:
    axes, lines = _plot(
        column, {curve.label: curve.kept for curve in found.ranked}, labels, "intensity", KEPT
    )
    axes.set_ylim(bottom=0)
    column.legend(lines | {"half": axes.axhline(0.5, **_GUIDE)})
    _state_seeds(column, "Bands", [curve.seeds for curve in found.ranked], "seed")


def _crossings(found: Robustness, column: Column, labels: Sequence[str]) -> None:
    curves = {curve.label: curve.throughput for curve in found.ranked}
    axes, lines = _plot(column, curves, labels, "intensity", MEASURES["throughput"])
    axes.set_ylim(bottom=0)
    for crossing in found.crossings:
        if crossing.is_shown and crossing.at.value is not None:
            lines["two change places"] = axes.axvline(crossing.at.value, **_GUIDE)
    column.legend(lines)
    _state_seeds(column, "Bands", [curve.seeds for curve in found.ranked], "seed")


def _dots(
    axes: Axes, estimates: Mapping[str, Estimate | None], labels: Sequence[str], measure: Measure
) -> None:
    for y, (label, estimate) in enumerate(estimates.items()):
        number = labels.index(label)
        style: dict[str, Any] = {"color": colour_of(number), "clip_on": False}
        if estimate:
            axes.plot(estimate.value, y, "o", gid=f"{measure.key}-{number}", **style)
        if estimate and estimate.low is not None and estimate.high is not None:
            axes.plot([estimate.low, estimate.high], [y, y], gid=f"{measure.key}-{number}-interval", **style)


def _plot(
    column: Column, curves: Curves, labels: Sequence[str], x_name: str, measure: Measure
) -> tuple[Axes, dict[str, Line2D]]:
    axes = column.plot(x_name, measure.heading)
    shade = min(0.15, 0.5 / len(curves))  # many bands on top of each other would hide the lines
    lines = {}
    for label, curve in curves.items():
        number = labels.index(label)
        colour = colour_of(number)
        marker = _MARKERS[number % len(_MARKERS)]
        name = f"{measure.key}-{number}"
        values = [estimate.value for estimate in curve.values()]
        (lines[label],) = axes.plot(list(curve), values, color=colour, marker=marker, gid=name)
        if bands := [(x, *ends) for x, (_, *ends) in curve.items() if None not in ends]:
            xs, lows, highs = zip(*bands, strict=True)
            axes.fill_between(xs, lows, highs, color=colour, alpha=shade, linewidth=0, gid=f"{name}-interval")
    places = sorted({x for curve in curves.values() for x in curve})
    gaps = [right - left for left, right in pairwise(places)]
    if gaps and min(gaps) * _MOST_TICKS >= sum(gaps):
        axes.set_xticks(places, [f"{x:,.3g}" if x < 1 else f"{x:,.0f}" for x in places])
    else:
        axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=x_name == "agents"))
    _scale(axes.yaxis, measure, 5)
    return axes, lines


def _scale(axis: Any, measure: Measure, stretches: int) -> None:
    axis.set_major_locator(MaxNLocator(stretches, steps=[1, 2, 2.5, 5, 10]))
    if measure.is_share:
        axis.set_major_formatter(PercentFormatter(1))
    else:
        thousands = EngFormatter(sep="")
        axis.set_major_formatter(lambda value, _: thousands(value) if abs(value) >= 1000 else f"{value:g}")


def _state_method(column: Column, marks: str, groups: Iterable[Group]) -> None:
    groups = list(groups)
    counts = [len(group.tried(label)) for group in groups for label in group.rows]
    _state_seeds(column, marks, counts, groups[0].noun)


def _state_seeds(column: Column, marks: str, counts: Sequence[int], noun: str) -> None:
    least = min(counts)
    most = max(counts)
    seeds = counted(most, noun) if least == most else f"{least:,} to {counted(most, noun)}"
    intervals = f"{marks} are 95% intervals." if most >= FEWEST_PAIRS else "Too few for intervals."
    column.write(f"Means of {seeds}. {intervals}", color=FAINT)
