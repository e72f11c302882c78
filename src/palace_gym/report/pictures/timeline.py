"""A stretch of a record as whole arrays, for playing forwards and backwards."""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from palace_gym.compiled import Ints, tight_kernel
from palace_gym.errors import InputError
from palace_gym.record.codes import CLEAR, NONE, WAIT
from palace_gym.record.reader import Record
from palace_gym.report.pictures.floor_plan import MOST_SEATS

MAX_AGENT_STEPS = 20_000_000  # what a browser holds with ease


class Timeline(NamedTuple):
    """Each array is [time, agent], for the times `first` to `last`. A run's last time has no decisions."""

    first: int
    last: int
    nodes: Ints
    seats: Ints  # where in its room an agent stands; it keeps its seat while it stays
    proposed: Ints  # WAIT in place of a move that was executed, which `nodes` shows
    reasons: Ints
    claims: Ints


def span_of(record: Record, text: str | None, on_notice: Callable[[str], None]) -> tuple[int, int]:
    """From `FROM:TO`, where either may be left out."""
    most = max(1, MAX_AGENT_STEPS // len(record.start["nodes"]))
    if text is None:
        if record.steps > most:
            on_notice(f"this shows the first {most:,} of {record.steps:,} steps. Choose others with --steps.")
        return 0, min(record.steps, most)
    if not (found := re.fullmatch(r"\s*([0-9]{0,12})\s*:\s*([0-9]{0,12})\s*", text)):
        raise InputError(f"--steps {text}: write it as FROM:TO, such as 100:300.")
    first, last = int(found[1] or 0), min(record.steps, int(found[2] or record.steps))
    if first >= last:
        raise InputError(f"--steps {text}: that holds no step. This run goes from 0 to {record.steps}.")
    if last - first > most:
        raise InputError(f"--steps {text}: {most:,} steps of this team is the most that fits. Choose fewer.")
    return first, last


def read_timeline(record: Record, capacity: Ints, first: int, last: int) -> Timeline:
    shape = (last - first + 1, len(record.start["nodes"]))
    nodes, seats = np.empty(shape, np.int32), np.zeros(shape, np.int8)
    for time, row in zip(range(last + 1), record.positions(), strict=False):
        if time >= first:
            nodes[time - first] = row
    decided: dict[str, Ints] = {
        "proposed": np.full(shape, WAIT, np.int32),
        "reasons": np.full(shape, CLEAR, np.int8),
        "claims": np.full(shape, NONE, np.int32),
    }
    begin = 0
    for chunk in record.chunks():
        end = begin + len(chunk["executed"])
        low, high = max(begin, first), min(end, last + 1)
        if low < high:
            for key, array in decided.items():
                array[low - first : high - first] = chunk[key][low - begin : high - begin]
        begin = end
    proposed, reasons, claims = decided.values()
    proposed[(proposed >= 0) & (reasons == CLEAR)] = WAIT
    if capacity.max() > 1:
        _assign_seats(nodes, np.minimum(capacity, MOST_SEATS), np.zeros(len(capacity), np.int64), seats)
    return Timeline(first, last, nodes, seats, proposed, reasons, claims)


@tight_kernel
def _assign_seats(nodes: Ints, capacity: Ints, taken: Ints, seats: Ints) -> None:
    """`taken` is a bit mask for each node. Whoever arrives gets the first free seat."""
    for time in range(len(nodes)):
        for agent in range(nodes.shape[1] if time else 0):
            if nodes[time, agent] != nodes[time - 1, agent]:
                taken[nodes[time - 1, agent]] &= ~(1 << seats[time - 1, agent])
        for agent in range(nodes.shape[1]):
            node = nodes[time, agent]
            if time and node == nodes[time - 1, agent]:
                seats[time, agent] = seats[time - 1, agent]
                continue
            seat = 0
            while seat < capacity[node] and taken[node] >> seat & 1:
                seat += 1
            seat = seat if seat < capacity[node] else agent % capacity[node]
            seats[time, agent] = seat
            taken[node] |= 1 << seat
