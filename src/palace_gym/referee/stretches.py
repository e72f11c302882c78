"""A record as stretches of steps, with every number in range before anything is looked up by it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from palace_gym.compiled import Flags, Ints, Table
from palace_gym.record import codes
from palace_gym.record.codes import NONE
from palace_gym.record.reader import Arrays, DamagedRecordError, Record
from palace_gym.record.rows import EVENT, RELEASE
from palace_gym.record.writer import PER_STEP, START


@dataclass(frozen=True)
class Stretch:
    """Row i of the [step, agent] arrays is step `first + i`, which leads from `places[i]` to the next."""

    first: int
    places: Ints
    proposed: Ints
    executed: Ints
    reasons: Ints
    claims: Ints
    events: Table
    jobs: Table

    @property
    def steps(self) -> Ints:
        return self.first + np.arange(len(self.executed))


def carried_down(start: Ints, changes: Ints, unchanged: Flags) -> Ints:
    """`start`, and under it a row for each of `changes`, in which what is unchanged repeats from above."""
    rows = np.where(unchanged, 0, np.arange(1, len(changes) + 1)[:, None])
    latest = np.take_along_axis(np.vstack([start, changes]), np.maximum.accumulate(rows), axis=0)
    return np.vstack([start, latest])


def stretches(record: Record, nodes: int) -> Iterator[Stretch]:
    """First one of no steps, with what happened before step 0."""
    start = record.start
    places = start.get("nodes", np.zeros(0, np.int32))
    agents, roles = len(places), len(record.manifest["roles"])
    is_sound = (
        _fits(places, (agents,), 0, nodes)
        and _fits(start.get("roles"), (agents,), 0, roles)
        and _fits(start.get("zones"), (nodes,), 0, nodes)
        and agents > 0
    )
    if not is_sound:
        raise _altered(record, START)
    first = 0
    for name in (START, *record.manifest["chunks"]):
        no_steps = dict.fromkeys(PER_STEP, np.zeros((0, agents), np.int32))
        chunk = start | no_steps if name == START else record.read_arrays(name)
        if not _is_well_formed(chunk, first, agents, nodes, roles):
            raise _altered(record, name)
        path = carried_down(places, chunk["executed"], chunk["executed"] < 0)
        yield Stretch(first, path, **{key: chunk[key] for key in (*PER_STEP, "events", "jobs")})
        first, places = first + len(chunk["executed"]), path[-1]


def _is_well_formed(chunk: Arrays, first: int, agents: int, nodes: int, roles: int) -> bool:
    if not {*PER_STEP, "events", "jobs"} <= chunk.keys() or chunk["executed"].ndim != 2:
        return False
    shape, events, jobs = (len(chunk["executed"]), agents), chunk["events"], chunk["jobs"]
    if events.dtype.names != EVENT.names or jobs.dtype.names != RELEASE.names:
        return False
    return (
        all(_fits(chunk[key], shape, codes.GIVE_BACK, nodes) for key in ("proposed", "executed"))
        and _fits(chunk["reasons"], shape, 0, len(codes.REASONS))
        and _fits(chunk["claims"], shape, NONE, 2**31)
        and all(
            _fits(column, (column.size,), least, end)
            for column, least, end in (
                (events["step"], first, first + shape[0] + 1),
                (events["kind"], 0, len(codes.EVENTS)),
                (events["agent"], NONE, agents),
                (jobs["kind"], 0, len(codes.KINDS)),
                (jobs["priority"], 0, len(codes.PRIORITIES)),
                (jobs["role"], NONE, roles),
                (jobs["at"], 0, nodes),
                (jobs["to"], NONE, nodes),
            )
        )
    )


def _fits(array: Ints | None, shape: tuple[int, ...], least: int, end: int) -> bool:
    if array is None or array.shape != shape or array.dtype.kind != "i":
        return False
    return not array.size or (least <= int(array.min()) and int(array.max()) < end)


def _altered(record: Record, name: str) -> DamagedRecordError:
    return DamagedRecordError(
        f"{record.folder / name} was altered: it holds what no run writes. "
        "Restore it from a copy, or run it again."
    )
