"""A record as text that other tools read. Each export comes in pieces, so a long run takes little memory."""

from collections.abc import Callable, Iterator

from palace_gym.errors import InputError
from palace_gym.files.cells import csv_text
from palace_gym.record.codes import JOB_DONE, KINDS, NONE, PRIORITIES, agent_name
from palace_gym.record.fleet_memory import REQUEST
from palace_gym.record.reader import Record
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
    ids, roles = record.floor.ids, record.manifest["roles"]
    endings = record.events[record.events["kind"] == JOB_DONE][["job", "agent", "step"]].tolist()
    done = {job: (agent_name(agent), step) for job, agent, step in endings}
    requests = record.table("requests", REQUEST).tolist()
    asks = {job: record.manifest["fleet_memory"]["requests"][request] for job, request in requests}
    yield csv_text([(*JOB_COLUMNS, *["asks"] * bool(asks), "agent", "completed")])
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
            *[asks.get(job["id"])] * bool(asks),
        )
        yield csv_text([(*row, *done.get(int(job["id"]), (None, None)))])


TEXT_FORMATS: dict[str, Callable[[Record], Iterator[str]]] = {
    "mapf": mapf,
    "positions": positions,
    "jobs": jobs,
    "messages": message_table,
    "league": league_output,
}
