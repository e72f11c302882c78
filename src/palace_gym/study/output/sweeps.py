"""What a sweep found: in words, in tables for people, and in rows for programs."""

import math
from collections.abc import Iterator, Sequence

from palace_gym.counting import counted
from palace_gym.study.analysis.groups import Row
from palace_gym.study.analysis.robustness import Crossing, Curve, Intensity, Robustness
from palace_gym.study.analysis.statistics import FEWEST_PAIRS
from palace_gym.study.output.cells import Cell, Line, Table, estimate_cell, estimate_columns, kept_cell
from palace_gym.study.output.verdicts import fault_words, listing
from palace_gym.study.planning.measures import KEPT, MEASURES
from palace_gym.study.planning.spec import DEFAULT_MARGIN

_MOST_TOLD = 3  # crossings; the table has all


def sweep_words(found: Robustness) -> str:
    return f"{found.scenario}, {counted(found.agents, 'agent')}, {_range_words(found)}"


def sweep_verdict(found: Robustness) -> str:
    left_out = [f"{one.label} is not ranked: {one.why_not_ranked}" for one in found.curves if not one.area]
    areas = {curve.label: curve.area.value for curve in found.curves if curve.area}
    if not areas:
        return f"There is no curve for {_range_words(found)}. {left_out[0]}"
    most = max(areas.values())
    leaders = [label for label, area in areas.items() if area == most]
    keep = "keeps" if len(leaders) == 1 else "keep"
    rank = ", the most observed" if len(areas) > len(leaders) else ""
    kept = f"{listing(leaders)} {keep} {most:.0%} of the throughput on average{rank}"
    sentences = [
        f"Over {_range_words(found)}, {kept}.",
        _half_words(found),
        *_gain_words(found),
        *_crossing_words(found),
    ]
    if found.has_time_to_spare:
        sentences.append("Without the fault the fleet has time to spare, which hides losses: try --demand.")
    return " ".join([*sentences, *left_out])


def sweep_tables(found: Robustness) -> list[Table]:
    tables = [robustness_table(found)]
    if found.ranked:
        tables.append(_points_table(found))
    return [*tables, _crossings_table(found)] if found.crossings else tables


def robustness_table(found: Robustness) -> Table:
    rows: list[Line] = [
        [curve.label, estimate_cell(KEPT, curve.area), _half_cell(curve, found), f"{curve.seeds:,}"]
        if curve.area
        else [curve.label, "not ranked", "–", "–"]
        for curve in found.curves
    ]
    note = (
        "The area is the mean share of throughput kept, and the half point is the intensity at which half is "
        "lost. Their 95% intervals allow for the seeds, and for bends between the swept intensities."
    )
    return Table(f"Robustness: {sweep_words(found)}", ["method", "area", "half point", "seeds"], rows, note)


def robustness_rows(sweeps: Sequence[Robustness]) -> Iterator[Row]:
    for found in sweeps:
        for curve in found.curves:
            yield {
                **_place(found),
                "label": curve.label,
                **estimate_columns("area", curve.area),
                **estimate_columns("half_point", curve.half_point),
                **{"swept_from": found.sweep.first, "swept_to": found.last, "seeds": curve.seeds},
                "why_not_ranked": curve.why_not_ranked,
            }


def curve_rows(sweeps: Sequence[Robustness]) -> Iterator[Row]:
    for found in sweeps:
        for curve in found.ranked:
            for intensity, kept in curve.kept.items():
                yield {
                    **_place(found),
                    **{"label": curve.label, "intensity": intensity, "seeds": curve.seeds},
                    **estimate_columns("throughput", curve.throughput[intensity]),
                    **estimate_columns("throughput_kept", kept),
                }


def crossing_rows(sweeps: Sequence[Robustness]) -> Iterator[Row]:
    for found in sweeps:
        for crossing in found.crossings:
            yield {
                **_place(found),
                **{"ahead_below": crossing.before, "ahead_above": crossing.after},
                **estimate_columns("intensity", crossing.at),
                "verdict": _verdict(crossing),
            }


def _place(found: Robustness) -> Row:
    return {"scenario": found.scenario, "agents": found.agents, "fault": found.sweep.name}


def _range_words(found: Robustness) -> str:
    return f"{fault_words(found.sweep.name)} from {found.sweep.first:g} to {found.last:g}"


def _half_words(found: Robustness) -> str:
    points = {one.label: one.half_point.value for one in found.ranked if one.half_point.value is not None}
    if not points:
        return "None loses half." if len(found.ranked) > 1 else "It does not lose half."
    lost = listing([f"{label} at {points[label]:.2f}" for label in sorted(points, key=points.__getitem__)])
    others = [curve.label for curve in found.ranked if curve.label not in points]
    return f"Half is lost by {lost}{f', and not by {listing(others)}' if others else ''}."


def _gain_words(found: Robustness) -> Iterator[str]:
    """A gain hides losses in the area."""
    gains = []
    for curve in found.ranked:
        at, kept = max(curve.kept.items(), key=lambda point: point[1].value)
        if kept.lies_within(1 + DEFAULT_MARGIN, math.inf):
            gains.append(f"{curve.label} ({kept.value:.0%} at {at:g})")
    if gains:
        yield f"The fault raises the throughput of {listing(gains)}."


def _crossing_words(found: Robustness) -> Iterator[str]:
    shown = [crossing for crossing in found.crossings if crossing.is_shown]
    for crossing in shown[:_MOST_TOLD]:
        yield f"{crossing.after} overtakes {crossing.before} at {_intensity_cell(crossing.at, found)}."
    if len(shown) > _MOST_TOLD:
        yield f"crossings.csv has {len(shown) - _MOST_TOLD:,} more."
    undecided = found.crossings[len(shown) :]
    if len(undecided) == 1:
        [(before, after, at, _)] = undecided
        yield f"{after} may overtake {before} near {at.value:.2f}, but that is undecided."
    elif undecided:
        yield f"Whether {len(undecided):,} {'other ' if shown else ''}pairs change places is undecided."
    elif not shown and len(found.ranked) > 1:
        yield "No two methods are seen to change places."


def _half_cell(curve: Curve, found: Robustness) -> Cell:
    if curve.half_point.value is None and curve.half_point.low is None and curve.seeds >= FEWEST_PAIRS:
        return Cell(f"beyond {found.last:g}")
    return _intensity_cell(curve.half_point, found)


def _intensity_cell(at: Intensity, found: Robustness) -> Cell:
    def words(intensity: float | None) -> str:
        return f"beyond {found.last:g}" if intensity is None else f"{intensity:.2f}"

    return Cell(words(at.value), "" if at.low is None else f"{words(at.low)} to {words(at.high)}")


def _points_table(found: Robustness) -> Table:
    throughput = MEASURES["throughput"]
    intensities = list(found.sweep.faults)[1:]
    rows: list[Line] = [
        [
            curve.label,
            throughput.show(curve.throughput[0].value),
            *(kept_cell(curve.kept[at]) for at in intensities),
        ]
        for curve in found.ranked
    ]
    header = ["method", f"at 0 ({throughput.unit})", *(f"at {intensity:g}" for intensity in intensities)]
    note = "As a share of the same method's throughput on the same seeds at 0, with 95% intervals."
    return Table(f"Throughput kept: {sweep_words(found)}", header, rows, note)


def _crossings_table(found: Robustness) -> Table:
    rows: list[Line] = [
        [one.before, one.after, _verdict(one), _intensity_cell(one.at, found)] for one in found.crossings
    ]
    note = (
        "A crossing is shown if each method has more throughput on its own side, by Holm's correction over "
        "the sweep. It then has a 95% interval."
    )
    header = ["ahead below", "ahead above", "verdict", "intensity"]
    return Table(f"Changes of place: {sweep_words(found)}", header, rows, note, text_columns=3)


def _verdict(crossing: Crossing) -> str:
    return "shown" if crossing.is_shown else "undecided"
