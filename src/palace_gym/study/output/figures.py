"""A study's figures, as SVG whose text is text."""

import io
import math
import re
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, PercentFormatter

from palace_gym.study.analysis.comparison import NOT_RANKED
from palace_gym.study.analysis.findings import Findings, ScenarioFindings
from palace_gym.study.analysis.fleets import FleetQuestion
from palace_gym.study.analysis.statistics import Estimate
from palace_gym.study.output.verdicts import condition_words, counted, fault_words
from palace_gym.study.planning.measures import MEASURES, Measure

Curves = Mapping[str, Mapping[int, Estimate]]

_COLOURS = (
    *("#2f6fdb", "#e8772e", "#1f9e78", "#c8447b", "#7d5bd0", "#c9a100", "#1ba3c6"),
    *("#8c5a3c", "#d6403a", "#6f9a1f", "#5b6678", "#e58ac0", "#12506e", "#a23fb5"),
)
_MARKERS = "osD^vP"
_INK, _FAINT, _RULE = "#1c2433", "#66708a", "#e4e7ee"
_WIDTH = 11.5  # inches
_LONGEST_LABEL = 44
_PANELS_ACROSS = 3
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,
    "svg.fonttype": "none",
    "font.size": 9.5,
    "font.sans-serif": ["Inter", "Segoe UI", "Helvetica Neue", "Arial", "DejaVu Sans"],
    "axes.titlesize": 10,
    "figure.titlesize": 10,
    "figure.constrained_layout.wspace": 0.05,
    "axes.titlelocation": "left",
    "axes.axisbelow": True,
    "axes.edgecolor": _RULE,
    "grid.color": _RULE,
    "xtick.major.size": 0,
    "ytick.major.size": 0,
    "xtick.labelcolor": _FAINT,
    "axes.labelcolor": _FAINT,
    "legend.frameon": False,
    **dict.fromkeys(("text.color", "ytick.labelcolor"), _INK),
    **dict.fromkeys(("axes.spines.top", "axes.spines.right", "axes.spines.left"), False),
}


class Drawn(NamedTuple):
    name: str  # of its file
    svg: str


def colour_of(number: int) -> str:
    return _COLOURS[number % len(_COLOURS)]


def draw_figures(findings: Findings) -> dict[tuple[str, str], Drawn]:
    """By floor and kind: `leaderboard`, `agents`, `costs` and `fleet`."""
    figures = {}
    for number, floor in enumerate(findings.floors, 1):
        slug = re.sub(r"[^A-Za-z0-9]+", "-", floor.name)[-40:].strip("-")
        for kind, draw in _drawings(floor, findings):
            name = f"{number}-{slug}-{kind}.svg"
            figures[floor.name, kind] = Drawn(name, _svg(draw, name))
    return figures


def _drawings(floor: ScenarioFindings, findings: Findings) -> Iterator[tuple[str, Callable[[], Figure]]]:
    yield "leaderboard", partial(_leaderboard, floor, findings.labels)
    yield "costs", partial(_costs, floor, findings.labels)
    if len(floor.teams) > 1:
        yield "agents", partial(_against_agents, floor, findings.labels)
    if questions := [question for question in findings.fleets if question.floor == floor.name]:
        first = min(questions, key=lambda question: floor.faults.index(question.fault))
        yield "fleet", partial(_fleet, first, findings.labels)


def _svg(draw: Callable[[], Figure], salt: str) -> str:
    defaults = {key: value for key, value in matplotlib.rcParamsDefault.items() if key != "backend"}
    text = io.StringIO()
    with matplotlib.rc_context(defaults | _STYLE | {"svg.hashsalt": salt}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the reader's fonts draw the text
        unsigned = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        draw().savefig(text, format="svg", metadata=unsigned)
    return text.getvalue()[text.getvalue().index("<svg") :]


def _leaderboard(floor: ScenarioFindings, labels: Sequence[str]) -> Figure:
    rankings = [one for fault in floor.faults for one in floor.rankings_at(floor.teams[-1], fault)]
    order = [standing.label for standing in floor.main.standings]
    is_one_measure = len({ranking.measure for ranking in rankings}) == 1
    figure, panels = _ranked_panels(len(rankings), order, share_x=is_one_measure)
    for axes, ranking in zip(panels, rankings, strict=True):
        estimates = {standing.label: standing.mean for standing in ranking.standings}
        estimates |= dict.fromkeys(ranking.labelled(NOT_RANKED))
        _dots(axes, [estimates[label] for label in order], [labels.index(label) for label in order])
        axes.set_title(_shown(fault_words(ranking.group.condition.fault)))
        _name_axis(axes.xaxis, ranking.measure)
    figure.suptitle(_shown(f"{floor.name}, {counted(floor.teams[-1], 'agent')}", 120), x=0.005, ha="left")
    return figure


def _costs(floor: ScenarioFindings, labels: Sequence[str]) -> Figure:
    group, order = floor.main.group, [standing.label for standing in floor.main.standings]
    times = ("makespan",) if floor.is_one_shot else ("service_time_mean", "service_time_p95")
    keys = (*times, "shield_interventions", "cpu_seconds")
    figure, panels = _ranked_panels(len(keys), order, across=len(keys))
    for axes, key in zip(panels, keys, strict=True):
        estimates = [group.estimate(label, key) for label in order]
        for y, (label, estimate) in enumerate(zip(order, estimates, strict=True)):
            if estimate:
                axes.barh(y, estimate.value, 0.62, color=colour_of(labels.index(label)), alpha=0.85)
                if estimate.low is not None and estimate.high:
                    axes.plot([estimate.low, estimate.high], [y, y], color=_INK, linewidth=1)
        axes.set_xlim(0, None if any(estimate and estimate.value for estimate in estimates) else 1)
        axes.set_title(MEASURES[key].words.removeprefix("count of ").replace("95th-percentile", "p95"))
        axes.set_xlabel(MEASURES[key].unit or "in a run")
    figure.suptitle(_shown(condition_words(group.condition), 120), x=0.005, ha="left")
    return figure


def _against_agents(floor: ScenarioFindings, labels: Sequence[str]) -> Figure:
    fault = floor.faults[0]
    measures = [ranking.measure for ranking in floor.rankings_at(floor.teams[-1], fault)]
    if not floor.is_one_shot and measures[0].key != "throughput":
        measures.insert(0, MEASURES["throughput"])
    figure = Figure(figsize=(_WIDTH, 3.9), layout="constrained")
    for axes, measure in zip(figure.subplots(1, len(measures), squeeze=False)[0], measures, strict=True):
        curves: dict[str, dict[int, Estimate]] = {standing.label: {} for standing in floor.main.standings}
        for label, curve in curves.items():
            for agents in floor.teams:
                if estimate := floor.groups[agents, fault].estimate(label, measure.key):
                    curve[agents] = estimate
        lines = _curves(axes, curves, floor.teams, labels)
        _name_axis(axes.yaxis, measure)
    return _with_legend(figure, lines, f"{floor.name}, {fault_words(fault)}")


def _fleet(question: FleetQuestion, labels: Sequence[str]) -> Figure:
    figure = Figure(figsize=(_WIDTH, 3.9), layout="constrained")
    axes = figure.subplots()
    rates = {one.label: {size: fleet.rate for size, fleet in one.fleets.items()} for one in question.sizings}
    lines = _curves(axes, rates, question.sizes, labels)
    lines[f"target, {question.target * 100:g}%"] = axes.axhline(
        question.target, color=_INK, linewidth=1, linestyle=(0, (4, 3))
    )
    _name_axis(axes.yaxis, question.measure)
    return _with_legend(figure, lines, f"{question.floor}, {fault_words(question.fault)}")


def _ranked_panels(
    count: int, order: Sequence[str], across: int = _PANELS_ACROSS, share_x: bool = False
) -> tuple[Figure, list[Axes]]:
    """Panels side by side, with a row for each method."""
    across, down = min(across, count), math.ceil(count / across)
    figure = Figure(figsize=(_WIDTH, 0.3 + down * (0.85 + 0.25 * len(order))), layout="constrained")
    panels = list(figure.subplots(down, across, sharex=share_x, sharey=True, squeeze=False).flat)
    for axes in panels[count:]:
        axes.remove()
    panels[0].set_yticks(range(len(order)), [_shown(label) for label in order])
    panels[0].set_ylim(len(order) - 0.4, -0.6)
    for axes in panels[:count]:
        axes.grid(axis="x")
        axes.tick_params(labelbottom=True)
        axes.xaxis.set_major_locator(MaxNLocator(4))
    return figure, panels[:count]


def _dots(axes: Axes, estimates: Sequence[Estimate | None], numbers: Sequence[int]) -> None:
    for y, (estimate, number) in enumerate(zip(estimates, numbers, strict=True)):
        if estimate:
            axes.plot(estimate.value, y, "o", color=colour_of(number), markersize=5)
            if estimate.low is not None and estimate.high is not None:
                axes.plot([estimate.low, estimate.high], [y, y], color=colour_of(number), linewidth=2)


def _curves(axes: Axes, curves: Curves, teams: Sequence[int], labels: Sequence[str]) -> dict[str, Line2D]:
    lines = {}
    for label, curve in curves.items():
        number = labels.index(label)
        colour, marker = colour_of(number), _MARKERS[number % len(_MARKERS)]
        values = [estimate.value for estimate in curve.values()]
        (lines[label],) = axes.plot(list(curve), values, color=colour, marker=marker, markersize=4.5)
        if bands := [(size, *rest) for size, (_, *rest) in curve.items() if None not in rest]:
            sizes, lows, highs = zip(*bands, strict=True)
            axes.fill_between(sizes, lows, highs, color=colour, alpha=0.13, linewidth=0)
    if len(teams) <= 12:
        axes.set_xticks(teams)
    axes.grid(axis="y")
    axes.set_xlabel("agents")
    return lines


def _with_legend(figure: Figure, lines: Mapping[str, Line2D], title: str) -> Figure:
    # Matplotlib leaves out of a legend a label that begins with an underscore, unless it is set afterwards.
    legend = figure.legend(list(lines.values()), ["-"] * len(lines), loc="outside right center")
    for text, label in zip(legend.get_texts(), lines, strict=True):
        text.set_text(_shown(label))
    figure.suptitle(_shown(title, 120), x=0.005, ha="left")
    return figure


def _name_axis(axis: Any, measure: Measure) -> None:
    axis.set_label_text(_shown(f"{measure.words} ({measure.unit})" if measure.unit else measure.words, 60))
    if measure.is_share:
        axis.set_major_formatter(PercentFormatter(1))


def _shown(text: str, longest: int = _LONGEST_LABEL) -> str:
    """On one line, of a length that fits, and with nothing that XML cannot hold."""
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    return text if len(text) <= longest else f"{text[: longest // 2]}…{text[-longest // 2 + 1 :]}"
