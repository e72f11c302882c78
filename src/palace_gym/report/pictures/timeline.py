"""A stretch of a record as whole arrays, for playing forwards and backwards."""

import math
import re
from collections.abc import Callable
from itertools import chain
from typing import NamedTuple

import numpy as np

from palace_gym.compiled import Floats, Ints, tight_kernel
from palace_gym.errors import InputError
from palace_gym.record.codes import BUSY, CLEAR, DRIVING, NONE, RIDING, WAIT
from palace_gym.record.reader import Record
from palace_gym.report.pictures.floor_plan import MOST_SEATS

MAX_AGENT_STEPS = 20_000_000  # what a browser holds with ease
WHOLE_MOVE = 100

_AT_REST = {"proposed": WAIT, "reasons": CLEAR, "claims": NONE, "causes": CLEAR, "blockers": NONE}


class SiteTimeline(NamedTuple):
    bound: Ints  # the node that an agent is moving to, else its own
    next_seats: Ints  # its seat there
    progress: Ints  # how much of that move it has made, of WHOLE_MOVE
    headings: Ints
    charges: Ints


class Timeline(NamedTuple):
    """Each array is [time, agent], for the times `first` to `last`. A run's last time has no decisions."""

    first: int
    last: int
    nodes: Ints
    seats: Ints  # where in its room an agent stands; it keeps its seat while it stays
    proposed: Ints  # WAIT in place of a move that was executed, or that came while the agent was busy
    reasons: Ints
    claims: Ints
    causes: Ints
    blockers: Ints
    on_site: SiteTimeline | None

    def way(self, time: float) -> tuple[tuple[Ints, Ints], tuple[Ints, Ints], Floats]:
        """The nodes and seats that agents are between at a time after `first`, and how far they have got."""
        now = int(time)
        then = math.ceil(time)
        site = self.on_site
        here = (self.nodes[now], self.seats[now])
        if site is None:
            return here, (self.nodes[then], self.seats[then]), np.full(self.nodes.shape[1], time - now)
        end = np.where(self.nodes[then] == self.nodes[now], site.progress[then], WHOLE_MOVE)
        progress = site.progress[now] + (time - now) * (end - site.progress[now])
        return here, (site.bound[now], site.next_seats[now]), progress / WHOLE_MOVE


def span_of(record: Record, text: str | None, on_notice: Callable[[str], None]) -> tuple[int, int]:
    """From `FROM:TO`, where either may be left out."""
    most = max(1, MAX_AGENT_STEPS // len(record.start["nodes"]))
    if text is None:
        if record.steps > most:
            on_notice(f"this shows the first {most:,} of {record.steps:,} steps. Choose others with --steps.")
        return 0, min(record.steps, most)
    if not (found := re.fullmatch(r"\s*([0-9]{0,12})\s*:\s*([0-9]{0,12})\s*", text)):
        raise InputError(f"--steps {text}: write it as FROM:TO, such as 100:300.")
    first = int(found[1] or 0)
    last = min(record.steps, int(found[2] or record.steps))
    if first >= last:
        raise InputError(f"--steps {text}: that holds no step. This run goes from 0 to {record.steps}.")
    if last - first > most:
        raise InputError(f"--steps {text}: {most:,} steps of this team is the most that fits. Choose fewer.")
    return first, last


def read_timeline(record: Record, capacity: Ints, first: int, last: int) -> Timeline:
    shape = (last - first + 1, len(record.start["nodes"]))
    nodes = np.empty(shape, np.int32)
    seats = np.zeros(shape, np.int8)
    for time, row in zip(range(last + 1), record.positions(), strict=False):
        if time >= first:
            nodes[time - first] = row
    proposed, reasons, claims, causes, blockers = _columns(record, first, last, _AT_REST).values()
    proposed[(proposed >= 0) & (reasons == CLEAR) | (reasons == BUSY)] = WAIT
    if capacity.max() > 1:
        _assign_seats(nodes, np.minimum(capacity, MOST_SEATS), np.zeros(len(capacity), np.int64), seats)
    timeline = Timeline(first, last, nodes, seats, proposed, reasons, claims, causes, blockers, None)
    return timeline._replace(on_site=_on_site(record, timeline)) if record.floor.site else timeline


def _columns(record: Record, first: int, last: int, defaults: dict[str, int]) -> dict[str, Ints]:
    """The rows of the steps `first` to `last`, with the default where the run has no such step."""
    shape = (last - first + 1, len(record.start["nodes"]))
    columns = {key: np.full(shape, default, np.int32) for key, default in defaults.items()}
    begin = 0
    for chunk in record.chunks():
        end = begin + len(chunk["executed"])
        low = max(begin, first)
        high = min(end, last + 1)
        if low < high:
            for key, array in columns.items():
                array[low - first : high - first] = chunk[key][low - begin : high - begin]
        begin = end
    return columns


def _on_site(record: Record, timeline: Timeline) -> SiteTimeline:
    nodes = timeline.nodes
    bodies = _columns(record, timeline.first - 1, timeline.last - 1, {"headings": NONE, "charges": 0})
    for key, array in bodies.items() if timeline.first == 0 else ():
        array[0] = record.start[key]
    times = np.arange(len(nodes), dtype=np.int32)[:, None]
    has_arrived = np.diff(nodes, axis=0, prepend=nodes[:1]) != 0
    last_arrival = np.maximum.accumulate(np.where(has_arrived, times, 0))
    arrivals = np.where(np.roll(has_arrived, -1, axis=0), times + 1, times[-1])
    next_arrival = np.minimum.accumulate(arrivals[::-1])[::-1]
    is_driving = np.isin(timeline.causes, (DRIVING, RIDING))
    driven = np.cumsum(is_driving, axis=0, dtype=np.int32) - is_driving
    start, end = (np.take_along_axis(driven, rows, axis=0) for rows in (last_arrival, next_arrival))
    bound = _bound(record, timeline.first, timeline.last)
    return SiteTimeline(
        bound,
        np.take_along_axis(timeline.seats, np.where(bound == nodes, times, next_arrival), axis=0),
        WHOLE_MOVE * (driven - start) // np.maximum(1, end - start),
        **bodies,
    )


def _bound(record: Record, first: int, last: int) -> Ints:
    """As each of the steps `first` to `last` ends."""
    rows = []
    nodes = record.start["nodes"]
    decisions = chain.from_iterable(chunk["executed"] for chunk in record.chunks())
    for step in range(last + 1):
        executed = next(decisions, nodes)
        nodes = np.where(executed >= 0, executed, nodes)
        if step >= first:
            rows.append(nodes)
    return np.stack(rows)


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
