"""A record as text that other tools read. Each export comes in pieces, so a long run takes little memory."""

from collections import defaultdict
from collections.abc import Callable, Iterator

import numpy as np

from palace_gym.errors import InputError
from palace_gym.files.cells import csv_text
from palace_gym.files.commands import as_yaml
from palace_gym.record.codes import JOB_DONE, KINDS, NONE, PRIORITIES, RUN, agent_name
from palace_gym.record.fleet_memory import REQUEST
from palace_gym.record.reader import Record
from palace_gym.record.rows import STOP
from palace_gym.report.league_export import league_output
from palace_gym.report.message_export import message_table

JOB_COLUMNS = ("job", "kind", "released", "at", "to", "priority", "deadline", "role", "duration", "owner")


def mapf(record: Record) -> Iterator[str]:
    """A line for each step from 0, as mapf-visualizer reads it."""
    if not record.floor.is_grid:
        raise InputError(
            f"{record.folder}: the mapf format is for grids, and this floor is none. Use --format positions."
        )
    cells = [f"({name})," for name in record.floor.ids]
    for step, nodes in enumerate(record.positions()):
        yield f"{step}:{''.join([cells[node] for node in nodes.tolist()])}\n"


def positions(record: Record) -> Iterator[str]:
    cells = [csv_text([[name]]) for name in record.floor.ids]
    yield "step,agent,node\n"
    for step, nodes in enumerate(record.positions()):
        yield "".join(
            [f"{step},{agent_name(agent)},{cells[node]}" for agent, node in enumerate(nodes.tolist())]
        )


def jobs(record: Record) -> Iterator[str]:
    """A job log, with who completed each job and when."""
    ids = record.floor.ids
    roles = record.manifest["roles"]
    endings = record.events[record.events["kind"] == JOB_DONE][["job", "agent", "step"]].tolist()
    done = {job: (agent_name(agent), step) for job, agent, step in endings}
    extras = _extra_columns(record)
    yield csv_text([(*JOB_COLUMNS, *extras, "agent", "completed")])
    for job in record.jobs:
        row = (
            record.job_name(job["id"]),
            KINDS[job["kind"]],
            job["released"],
            ids[job["at"]],
            None if job["to"] == NONE else ids[job["to"]],
            PRIORITIES[job["priority"]],
            job["deadline"],
            None if job["role"] == NONE else roles[job["role"]],
            None if job["duration"] == NONE else job["duration"],
            None if job["owner"] == NONE else agent_name(job["owner"]),
            *(column.get(job["id"]) for column in extras.values()),
        )
        yield csv_text([(*row, *done.get(int(job["id"]), (None, None)))])


def _extra_columns(record: Record) -> dict[str, dict[int, object]]:
    """Those that only some runs need, each by the job's id."""
    released = record.jobs
    names = record.floor.ids
    requests = record.table("requests", REQUEST).tolist()
    vias = defaultdict(list)
    for job, node in record.table("stops", STOP).tolist():
        vias[job].append(node)
    routes = {job: [released["at"][job], *nodes, released["to"][job]] for job, nodes in vias.items()}
    # The record counts the `duration` of a job that is no run as a part of its last dwell.
    durations = np.where(released["kind"] == RUN, 0, released["duration"].clip(0))
    columns: dict[str, dict[int, object]] = {
        "asks": {job: record.manifest["fleet_memory"]["requests"][request] for job, request in requests},
        "stops": {job: as_yaml([names[node] for node in route]) for job, route in routes.items()},
    }
    for name, counted in (("pickup_dwell", 0), ("dropoff_dwell", durations)):
        dwells = (released[name] - counted).tolist()
        columns[name] = {job: steps for job, steps in enumerate(dwells) if steps > 0}
    return {name: column for name, column in columns.items() if column}


TEXT_FORMATS: dict[str, Callable[[Record], Iterator[str]]] = {
    "mapf": mapf,
    "positions": positions,
    "jobs": jobs,
    "messages": message_table,
    "league": league_output,
}
