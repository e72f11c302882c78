"""The walkable part of the palace, as the arrays that kernels read."""

from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from palace_gym.compiled import Ints, frozen, inlined

NO_EDGE = -1


class Floor(NamedTuple):
    """Directed edges, grouped by the node that they leave. A two-way edge is two of them."""

    first: Ints  # a node's edges are first[node] .. first[node + 1]
    tail: Ints
    head: Ints
    reverse: Ints  # the same edge the other way, or NO_EDGE
    port: Ints  # on grids north, east, south, west; elsewhere in the order written
    relation: Ints
    bars: Ints  # bit mask of what keeps agents off an edge; see `may_cross`
    first_in: Ints  # the edges into a node are edge_in[first_in[node] .. first_in[node + 1]]
    edge_in: Ints
    tail_in: Ints  # tail[edge_in], laid out for backward searches
    capacity: Ints
    zone: Ints
    region: Ints  # nodes of one region can all reach each other
    pocket: Ints  # the dead end that a node leads to with no room to pass on the way, or -1
    depth: Ints  # how far into its pocket a node lies; 0 outside
    ports: int
    all_bars: int  # every bit that some edge has

    def __reduce__(self) -> tuple[Any, ...]:
        return frozen, (Floor, *self)

    def barred(self, bars: Ints) -> "Floor":
        return frozen(Floor, *self._replace(bars=bars, all_bars=int(np.bitwise_or.reduce(bars))))

    def graph(self, lacks: int = 0) -> csr_array:
        """The edges that an agent may cross, for SciPy."""
        usable = self.bars & lacks == 0
        return adjacency(len(self.capacity), self.tail[usable], self.head[usable])


def adjacency(size: int, tail: Ints, head: Ints) -> csr_array:
    return csr_array((np.ones(len(tail)), (tail, head)), shape=(size, size))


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
    _, region = connected_components(adjacency(size, tail, head), connection="strong")

    def narrow(*arrays: Ints) -> list[Ints]:
        return [np.ascontiguousarray(array, np.int32) for array in arrays]

    return frozen(
        Floor,
        *narrow(first, tail, head, reverse, port, relation),
        np.zeros(len(tail), np.int64),
        *narrow(first_in, edge_in, tail[edge_in], capacity, zone, region),
        *narrow(*_pockets(first, first_in, head, reverse, capacity)),
        int(port.max(initial=0)) + 1,
        0,
    )


def _pockets(first: Ints, first_in: Ints, head: Ints, reverse: Ints, capacity: Ints) -> tuple[Ints, Ints]:
    """Walk out from every dead end at once, until a junction or a node with room for two."""
    degree = np.diff(first)
    two_way = np.diff(np.concatenate([[0], np.cumsum(reverse != NO_EDGE)])[first])
    plain = (degree == two_way) & (degree == np.diff(first_in))
    pocket, inside = np.full(len(capacity), -1), np.zeros(len(capacity), np.int64)
    ends = np.flatnonzero(plain & (degree == 1))
    pocket[ends] = ends
    length = np.ones(len(capacity), np.int64)
    behind, ahead = ends, head[first[ends]]
    while (
        narrow := plain[ahead] & (degree[ahead] == 2) & (capacity[ahead] == 1) & (pocket[ahead] < 0)
    ).any():
        behind, ahead = behind[narrow], ahead[narrow]
        pocket[ahead], inside[ahead] = pocket[behind], inside[behind] + 1
        length[pocket[ahead]] = inside[ahead] + 1
        behind, ahead = ahead, head[first[ahead]] + head[first[ahead] + 1] - behind
    return pocket, np.where(pocket < 0, 0, length[pocket] - inside)


@inlined
def may_cross(floor: Floor, edge: int, lacks: int) -> bool:
    """An edge bars those who lack its token, whose role may not enter, or who find it closed."""
    return bool(floor.bars[edge] & lacks == 0)


@inlined
def edge_between(floor: Floor, tail: int, head: int) -> int:
    for edge in range(floor.first[tail], floor.first[tail + 1]):
        if floor.head[edge] == head:
            return edge
    return NO_EDGE
