"""The tables of a fleet's sizing, for programs and for people."""

from collections.abc import Iterator

from palace_gym.counting import counted
from palace_gym.study.analysis.findings import Findings
from palace_gym.study.analysis.fleets import ENOUGH, Fleet, FleetQuestion
from palace_gym.study.analysis.groups import Row
from palace_gym.study.analysis.headroom import Headroom
from palace_gym.study.output.cells import Cell, Line, Table, estimate_cell, estimate_columns
from palace_gym.study.output.fleet_verdicts import SHARES, fleet_range
from palace_gym.study.output.verdicts import fault_words, interval_words
from palace_gym.study.planning.measures import Measure, figure

_OF_A_PROBE = ("seed", "status", "jobs_released", "on_time_rate", "on_time_rate_stat", "error", "command")


def fleet_rows(findings: Findings) -> Iterator[Row]:
    for question in findings.fleets:
        for sizing in question.sizings:
            fleet = sizing.fleets[sizing.enough] if sizing.enough else None
            headroom = findings.headroom_of(question) if sizing is question.sizings[0] else None
            bottleneck = headroom.bottleneck if headroom else None
            yield {
                **{"scenario": question.scenario, "fault": question.fault, "label": sizing.label},
                **{"target": question.target, "smallest_fleet": sizing.enough, "might_do": sizing.might_do},
                "fleet_needed": fleet_range(sizing, question),
                **estimate_columns(question.measure.key, fleet.rate if fleet else None),
                **estimate_columns("backlog_growth_share", fleet.growth if fleet else None),
                "bears_demand": headroom.bears if headroom else None,
                "binds": bottleneck.kind if bottleneck else None,
                "binds_where": bottleneck.name if bottleneck else None,
                **{key: fleet.group.average(sizing.label, key) if fleet else None for key in SHARES},
            }


def headroom_rows(findings: Findings) -> Iterator[Row]:
    for (scenario, fault), headroom in findings.headrooms.items():
        for scale, fleet in headroom.tried.items():
            for row in headroom.groups[scale].rows[headroom.label]:
                yield {
                    **{
                        "scenario": scenario,
                        "fault": fault,
                        "label": headroom.label,
                        "agents": headroom.agents,
                    },
                    **{"demand": scale, "verdict": fleet.verdict if fleet else None},
                    **{key: row.get(key) for key in _OF_A_PROBE},
                }


def fleet_tables(question: FleetQuestion, headroom: Headroom | None) -> list[Table]:
    probes = [headroom_table(question, headroom)] if headroom else []
    return [sizing_table(question), *probes, time_table(question)]


def sizing_table(question: FleetQuestion) -> Table:
    def cell(fleet: Fleet | None) -> Cell:
        if fleet is None:
            return Cell("–")
        rate = estimate_cell(question.measure, fleet.rate)
        short = max(0, question.target - fleet.rate.value)
        return Cell(rate.value, f"{rate.note}, {fleet.verdict}", short, fleet.verdict == ENOUGH)

    rows: list[Line] = [
        [
            sizing.label,
            fleet_range(sizing, question),
            *(cell(sizing.fleets.get(size)) for size in question.sizes),
        ]
        for sizing in question.sizings
    ]
    note = (
        f"The {question.measure.words}, with its 95% interval. A fleet is enough when all of that "
        f"reaches {question.target * 100:g}%, and its backlog is shown not to grow. The fleet needed begins "
        "at the smallest that is not shown to fall short. Unfinished jobs that are overdue count as late."
    )
    header = ["method", "fleet needed", *(counted(size, "agent") for size in question.sizes)]
    return Table(f"Fleet needed: {_place(question)}", header, rows, note)


def headroom_table(question: FleetQuestion, headroom: Headroom) -> Table:
    rows = []
    for scale, fleet in sorted((headroom.tried | {1.0: question.answer}).items()):
        if fleet is None:
            rows.append([f"{scale:.0%}", "–", "–", "–", "a run failed"])
            continue
        rate = [question.measure.show(fleet.rate.value), interval_words(question.measure, fleet.rate)]
        idle = _percent(fleet.group.average(headroom.label, "share_idle"))
        rows.append([f"{scale:.0%}", *rate, idle, fleet.verdict])
    title = f"Headroom of {counted(headroom.agents, 'agent')} with {headroom.label}: {_place(question)}"
    return Table(title, ["demand", question.measure.words, "95% interval", "idle", "verdict"], rows)


def time_table(question: FleetQuestion) -> Table:
    """For the answer's method at each size: shares of the agents' time, and what a job takes."""
    sizing = question.sizings[0]
    lines = [_time_line(fleet, sizing.label, question.measure) for fleet in sizing.fleets.values()]
    header = [heading for heading in lines[0] if any(line[heading] not in ("–", "0%") for line in lines)]
    rows = [[line[heading] for heading in header] for line in lines]
    return Table(f"Where the time goes with {sizing.label}: {_place(question)}", header, rows)


def _place(question: FleetQuestion) -> str:
    return f"{question.scenario}, {fault_words(question.fault)}"


def _time_line(fleet: Fleet, label: str, on_time: Measure) -> dict[str, str]:
    group = fleet.group
    [first, *_] = group.rows[label]
    time, time_unit = ("minutes", "min") if "service_minutes_mean" in first else ("time", "steps")
    distance = "metres" if first.get("metres_loaded") is not None else "moves"
    jobs = group.average(label, "jobs_completed")

    def per_job(key: str) -> str:
        total = group.average(label, key)
        return figure(total / jobs if jobs and total is not None else None)

    lift_wait = group.average(label, "lift_wait_mean")
    steps = group.average(label, "service_time_mean")
    step = (group.average(label, f"service_{time}_mean") or 0) / steps if steps else 1  # in `time_unit`
    return {
        "agents": f"{group.condition.agents:,}",
        on_time.words: on_time.show(fleet.rate.value),
        **{words: _percent(group.average(label, key)) for key, words in SHARES.items()},
        f"a job, {time_unit}": figure(group.average(label, f"service_{time}_mean")),
        "95th percentile": figure(group.average(label, f"service_{time}_p95")),
        f"lift wait, {time_unit}": figure(None if lift_wait is None else lift_wait * step),
        f"{distance} a job, loaded": per_job(f"{distance}_loaded"),
        "and empty": per_job(f"{distance}_empty"),
    }


def _percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.0%}"
