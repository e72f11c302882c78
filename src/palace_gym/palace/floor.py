"""The walkable part of the palace, as the arrays that kernels read."""

from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, dijkstra

from palace_gym.compiled import Flags, Ints, Table, Words, frozen, inlined, row_type

NO_EDGE = -1

# An agent's `lacks` holds the bits of `Floor.bars`, and above them the version of its overlay.
OVERLAY_SHIFT = 36
OVERLAY_BITS = ((1 << 26) - 1) << OVERLAY_SHIFT
IN_MOVES = 1 << 62  # with this in `lacks`, distances count moves and not steps

OBSTRUCTED = row_type(obstruction=np.int32, is_closed=np.bool_)  # 0 for none
NO_OBSTRUCTIONS, ALL_OBSTRUCTIONS = range(2)  # the first two overlays
STAMP, FIRST_WORD = range(2)  # an overlay is a hash of its edges, and then a bit for each obstruction
WORD_BITS = 62


class Floor(NamedTuple):
    """Directed edges, grouped by the node that they leave. A two-way edge is two of them."""

    first: Ints  # a node's edges are first[node] .. first[node + 1]
    tail: Ints
    head: Ints
    reverse: Ints  # the same edge the other way, or NO_EDGE
    port: Ints  # on grids north, east, south, west; elsewhere in the order written
    relation: Ints
    cost: Words  # the steps that it takes, rounded, and at least 1
    bars: Ints  # bit mask of what keeps agents off an edge; see `may_cross`
    first_in: Ints  # the edges into a node are edge_in[first_in[node] .. first_in[node + 1]]
    edge_in: Ints
    tail_in: Ints  # tail[edge_in], laid out for backward searches
    capacity: Ints
    zone: Ints
    region: Ints  # nodes of one region can all reach each other
    ports: int
    longest: int  # the greatest cost
    all_bars: int  # every bit of `lacks` that can matter
    obstructed: Table  # [edge]; this and the next are the run's, and empty outside one
    overlays: Ints  # [version, word]; see `world.overlay`

    def __reduce__(self) -> tuple[Any, ...]:
        return frozen, (Floor, *self)

    def barred(self, bars: Ints) -> "Floor":
        return frozen(Floor, *self._replace(bars=bars, all_bars=int(np.bitwise_or.reduce(bars))))

    def timed(self, cost: Ints) -> "Floor":
        return frozen(Floor, *self._replace(cost=cost.astype(np.uint16), longest=int(cost.max(initial=1))))

    def graph(self, lacks: int = 0) -> csr_array:
        """The edges that an agent may cross, for SciPy."""
        usable = self.bars & lacks == 0
        return adjacency(len(self.capacity), self.tail[usable], self.head[usable])


def adjacency(size: int, tail: Ints, head: Ints) -> csr_array:
    return csr_array((np.ones(len(tail)), (tail, head)), shape=(size, size))


def reachable(graph: csr_array, starts: Ints) -> Flags:
    if not len(starts):
        return np.zeros(graph.shape[0], np.bool_)
    return np.asarray(np.isfinite(dijkstra(graph, indices=np.unique(starts), min_only=True, unweighted=True)))


def build_floor(tail: Ints, head: Ints, port: Ints, relation: Ints, capacity: Ints, zone: Ints) -> Floor:
    """Index directed edges that are already sorted by `tail`."""
    size = len(capacity)
    bounds = np.arange(size + 1)
    edge_in = np.argsort(head, kind="stable")
    first, first_in = np.searchsorted(tail, bounds), np.searchsorted(head[edge_in], bounds)
    # `edge_in` is sorted by (head, tail), so an edge's reverse is found there under (tail, head).
    keys_in = head[edge_in].astype(np.int64) * size + tail[edge_in]
    wanted = tail.astype(np.int64) * size + head
    found = np.minimum(np.searchsorted(keys_in, wanted), len(tail) - 1)
    reverse = np.where(keys_in[found] == wanted, edge_in[found], NO_EDGE)
    backwards = csr_array((np.ones(len(tail)), tail[edge_in], first_in), shape=(size, size))
    _, region = connected_components(backwards, connection="strong")

    def narrow(*arrays: Ints) -> list[Ints]:
        return [np.ascontiguousarray(array, np.int32) for array in arrays]

    return frozen(
        Floor,
        *narrow(first, tail, head, reverse, port, relation),
        np.ones(len(tail), np.uint16),
        np.zeros(len(tail), np.int64),
        *narrow(first_in, edge_in, tail[edge_in], capacity, zone, region),
        int(port.max(initial=0)) + 1,
        1,
        0,
        np.zeros(0, OBSTRUCTED),
        np.zeros((0, 0), np.int64),
    )


@inlined
def may_cross(floor: Floor, edge: int, lacks: int) -> bool:
    """An edge bars those who lack its token, whose role may not enter, or who find it closed."""
    if floor.bars[edge] & lacks:
        return False
    version = overlay_of(lacks)
    return version == 0 or not is_known(floor.overlays, version, int(floor.obstructed[edge].obstruction))


@inlined
def overlay_of(lacks: int) -> int:
    return int(lacks & OVERLAY_BITS) >> OVERLAY_SHIFT


@inlined
def with_overlay(lacks: int, version: int) -> int:
    return lacks & ~OVERLAY_BITS | version << OVERLAY_SHIFT


@inlined
def is_known(overlays: Ints, version: int, obstruction: int) -> bool:
    return bool(overlays[version, FIRST_WORD + obstruction // WORD_BITS] >> obstruction % WORD_BITS & 1)


@inlined
def is_dead_end(floor: Floor, node: int) -> bool:
    """Whether the only way on from a node is back."""
    return bool(
        floor.first[node + 1] - floor.first[node] == 1 and floor.reverse[floor.first[node]] != NO_EDGE
    )


@inlined
def edge_between(floor: Floor, tail: int, head: int) -> int:
    for edge in range(floor.first[tail], floor.first[tail + 1]):
        if floor.head[edge] == head:
            return edge
    return NO_EDGE
