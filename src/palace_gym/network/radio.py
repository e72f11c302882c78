"""The limits of the radio: how far it reaches, and how much a sender may say in a step."""

import numpy as np

from palace_gym.compiled import Flags, Ints, inner, tight_kernel
from palace_gym.network.fates import DELIVERED, OUT_OF_RANGE, OVER_BANDWIDTH, repeats
from palace_gym.palace.floor import Floor, adjacency
from palace_gym.record.codes import NONE


class Radio:
    """`reach` is in moves, either way along an edge and through any door. None is no limit.

    The hub and the board are heard within reach of the `access_points`, and a zone's controller in its zone
    too. Those three are wired to each other.
    """

    def __init__(
        self, floor: Floor, reach: int | None, access_points: Ints | None, bandwidth: int | None
    ) -> None:
        nodes = len(floor.capacity)
        graph = adjacency(nodes, floor.tail, floor.head)
        graph = graph + graph.T
        self._first = graph.indptr.astype(np.int64)
        self._neighbours = graph.indices.astype(np.int64)
        self._zone = floor.zone
        self._reach = reach
        self._bandwidth = bandwidth
        self._scratch = np.full((2, nodes), NONE, np.int64)
        self._is_covered = np.full(nodes, access_points is None)
        if access_points is not None:
            self._is_covered[access_points] = True
            for _ in range(min(reach or 0, nodes)):
                self._is_covered |= graph @ self._is_covered > 0

    def limit_range(self, words: Ints, places: Ints, first_controller: int, fates: Ints) -> None:
        """Mark the messages that cannot reach their recipients."""
        agent = words[:, :2].min(axis=1)
        other = words[:, :2].max(axis=1)
        is_heard = np.ones(len(words), np.bool_)
        fixed = np.flatnonzero((agent < len(places)) & (other >= len(places)))
        nodes = places[agent[fixed]]
        is_heard[fixed] = self._is_covered[nodes] | (other[fixed] - first_controller == self._zone[nodes])
        mobile = np.flatnonzero(other < len(places))
        if self._reach is not None and len(mobile):
            ends = places[words[mobile, :2]].astype(np.int64)
            is_near = np.empty(len(mobile), np.bool_)
            _find_near(self._first, self._neighbours, self._reach, ends, self._scratch, is_near)
            is_heard[mobile] = is_near
        fates[~is_heard] = OUT_OF_RANGE

    def limit_bandwidth(self, senders: Ints, size: int, spent: Ints, fates: Ints) -> None:
        """Mark the messages that their senders have no bytes left for. The others add to `spent`."""
        if self._bandwidth is not None:
            fits = spent[senders] + size * (repeats(senders) + 1) <= self._bandwidth
            np.add.at(spent, senders[fits], size)
            fates[~fits & (fates == DELIVERED)] = OVER_BANDWIDTH


@tight_kernel
def _find_near(first: Ints, neighbours: Ints, reach: int, ends: Ints, scratch: Ints, is_near: Flags) -> None:
    """One search serves a run of messages from one node, or to one."""
    hops, frontier = scratch[0], scratch[1]
    centre = NONE
    size = 0
    for i in range(len(ends)):
        if centre != ends[i, 0] and centre != ends[i, 1]:
            is_to_one = i + 1 < len(ends) and ends[i + 1, 1] == ends[i, 1]
            centre = ends[i, 1] if is_to_one else ends[i, 0]
            _wipe(hops, frontier, size)
            size = _spread(first, neighbours, centre, reach, hops, frontier)
        is_near[i] = hops[ends[i, 0]] != NONE and hops[ends[i, 1]] != NONE
    _wipe(hops, frontier, size)


@inner
def _spread(first: Ints, neighbours: Ints, centre: int, reach: int, hops: Ints, frontier: Ints) -> int:
    frontier[0] = centre
    hops[centre] = 0
    done, size = 0, 1
    while done < size and hops[frontier[done]] < reach:
        node = frontier[done]
        done += 1
        for other in neighbours[first[node] : first[node + 1]]:
            if hops[other] == NONE:
                hops[other] = hops[node] + 1
                frontier[size] = other
                size += 1
    return size


@inner
def _wipe(hops: Ints, frontier: Ints, size: int) -> None:
    for node in frontier[:size]:
        hops[node] = NONE
