"""A record as stretches of steps, with every number in range before anything is looked up by it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from palace_gym.compiled import Flags, Floats, Ints, Table
from palace_gym.record import codes
from palace_gym.record.codes import NONE
from palace_gym.record.contents import ON_SITES, PER_STEP, TABLES, Arrays
from palace_gym.record.reader import DamagedRecordError, Record
from palace_gym.record.rows import EVENT, RELEASE, STOP
from palace_gym.record.writer import START

_ANY = 2**31


@dataclass(frozen=True)
class Stretch:
    """Row i of a [step, agent] array is step `first + i`. It leads from row i of a [time, agent] array."""

    first: int
    bound: Ints  # [time, agent]: where it is, or is bound to be
    places: Ints  # where it stands; on a plain floor, the same
    headings: Ints  # this and the next are empty on a plain floor
    charges: Ints
    proposed: Ints  # [step, agent]
    executed: Ints
    reasons: Ints
    claims: Ints
    causes: Ints
    blockers: Ints
    events: Table
    jobs: Table
    stops: Table

    @property
    def steps(self) -> Ints:
        return self.first + np.arange(len(self.executed))

    @cached_property
    def sets_off(self) -> Flags:
        return np.asarray(self.bound[:-1] != self.bound[1:])

    @cached_property
    def is_moving(self) -> Flags:
        """From the step in which a move is committed to the one in which it ends."""
        return np.asarray(self.places[:-1] != self.bound[1:])

    @cached_property
    def begins_turn(self) -> Flags:
        """On the spot, and not as part of a move."""
        return np.isin(self.executed, (codes.TURN_RIGHT, codes.TURN_LEFT))

    @cached_property
    def arrives(self) -> Flags:
        return np.asarray(self.places[:-1] != self.places[1:])


class RunningSum:
    """Each agent's, from one stretch into the next."""

    def __init__(self, agents: int) -> None:
        self._last = np.zeros(agents)

    def add(self, amounts: Floats | Flags, restarts: Flags) -> Floats:
        """[time, agent]. A restart drops what came before its step."""
        totals = np.cumsum(np.vstack([self._last, amounts]), axis=0)
        sums = totals - carried_down(np.zeros_like(self._last), totals[:-1], ~restarts)
        self._last = sums[-1]
        return np.asarray(sums)


def carried_down(start: NDArray[Any], changes: NDArray[Any], unchanged: Flags) -> NDArray[Any]:
    """`start`, and under it a row for each of `changes`, in which what is unchanged repeats from above."""
    rows = np.where(unchanged, 0, np.arange(1, len(changes) + 1)[:, None])
    latest = np.take_along_axis(np.vstack([start, changes]), np.maximum.accumulate(rows), axis=0)
    return np.vstack([start, latest])


def stretches(record: Record) -> Iterator[Stretch]:
    """First one of no steps, with what happened before step 0."""
    start, nodes = record.start, len(record.floor)
    bound = start.get("nodes", np.zeros(0, np.int32))
    agents, roles = len(bound), len(record.manifest["roles"])
    of_site = ON_SITES if record.floor.site else ()
    is_sound = (
        _fits(bound, (agents,), 0, nodes)
        and _fits(start.get("roles"), (agents,), 0, roles)
        and _fits(start.get("zones"), (nodes,), 0, len(record.floor.zones))
        and all(_fits(start.get(key), (agents,), -_ANY, _ANY) for key in of_site)
        and np.array_equal(start.get("places", bound), bound)
        and agents > 0
    )
    if not is_sound:
        raise _altered(record, START)
    no_steps = dict.fromkeys((*PER_STEP, *ON_SITES), np.zeros((0, agents), np.int32))
    timed = no_steps | {key: start[key][None] for key in of_site}
    first = 0
    for name, chunk in zip(
        (START, *record.manifest["chunks"]), chain([start | no_steps], record.chunks()), strict=True
    ):
        chunk.setdefault("stops", np.zeros(0, STOP))
        if not _is_well_formed(chunk, of_site, first, agents, nodes, roles):
            raise _altered(record, name)
        path = carried_down(bound, chunk["executed"], chunk["executed"] < 0)
        timed |= {key: np.vstack([timed[key][-1], chunk[key]]) for key in of_site}
        places = timed["places"] if of_site else path
        stepwise = {key: chunk[key] for key in (*PER_STEP, *TABLES, "stops")}
        yield Stretch(first, path, places, timed["headings"], timed["charges"], **stepwise)
        first += len(chunk["executed"])
        bound = path[-1]


def _is_well_formed(
    chunk: Arrays, of_site: tuple[str, ...], first: int, agents: int, nodes: int, roles: int
) -> bool:
    if not {*PER_STEP, *TABLES} <= chunk.keys() or chunk["executed"].ndim != 2:
        return False
    shape = (len(chunk["executed"]), agents)
    events, jobs, stops = chunk["events"], chunk["jobs"], chunk["stops"]
    if (events.dtype.names, jobs.dtype.names, stops.dtype.names) != (EVENT.names, RELEASE.names, STOP.names):
        return False
    ranges = {
        "proposed": (codes.LEAST_DECISION, nodes),
        "executed": (codes.LEAST_DECISION, nodes),
        "reasons": (0, len(codes.REASONS)),
        "claims": (NONE, _ANY),
        "causes": (0, len(codes.REASONS)),
        "blockers": (NONE, agents),
        "places": (0, nodes),
        "headings": (NONE, _ANY),
        "charges": (-_ANY, _ANY),
    }
    return all(_fits(chunk.get(key), shape, *ranges[key]) for key in (*PER_STEP, *of_site)) and all(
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
            (jobs["pickup_dwell"], 0, _ANY),
            (jobs["dropoff_dwell"], 0, _ANY),
            (stops["node"], 0, nodes),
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
