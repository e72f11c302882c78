"""The way round a jam that an agent has heard of."""

from typing import NamedTuple

import numpy as np

from palace_gym.compiled import Ints, Table, inner
from palace_gym.ordering import heap_drop_least, heap_push
from palace_gym.palace.floor import Floor, may_cross
from palace_gym.record.codes import NOWHERE
from palace_gym.search.distances import UNREACHABLE, Distances, row_to

_JAM_RADIUS = 2  # steps
_MOST_EXPANSIONS = 200
_NODE_BITS, _PORT_BITS = 28, 12  # of a key of the heap, below its cost


class Search(NamedTuple):
    """Scratch."""

    heap: Ints
    visited: Ints  # [node]: the number of the last search that expanded it
    searches: Ints  # one number


def new_search(floor: Floor) -> Search:
    heap = np.zeros(_MOST_EXPANSIONS * floor.ports + 1, np.int64)
    return Search(heap, np.zeros(len(floor.capacity), np.int64), np.zeros(1, np.int64))


@inner
def way_round(
    floor: Floor, distances: Distances, agent: Table, target: int, jam: int, toll: int, search: Search
) -> int:
    """The first node of the quickest way, if each node near the jam takes `toll` steps more.

    It is NOWHERE if a shortest path begins so too. The search ends once it is past the jam.
    """
    place, lacks = int(agent["node"]), int(agent["lacks"])
    to_go = distances.hops[row_to(distances, floor, target, lacks)]
    to_jam = distances.hops[row_to(distances, floor, jam, lacks)]
    past = int(to_go[jam]) - _JAM_RADIUS
    if past <= 0 or to_go[place] < past or to_go[place] == UNREACHABLE:
        return NOWHERE
    search.searches[0] += 1
    size, expanded = heap_push(search.heap, 0, place), 0
    while size and expanded < _MOST_EXPANSIONS:
        key = int(search.heap[0])
        size = heap_drop_least(search.heap, size)
        node, port = key & (1 << _NODE_BITS) - 1, key >> _NODE_BITS & (1 << _PORT_BITS) - 1
        if to_go[node] < past:
            first = floor.head[floor.first[place] + port]
            return NOWHERE if to_go[first] < to_go[place] else int(first)
        if search.visited[node] == search.searches[0]:
            continue
        search.visited[node] = search.searches[0]
        expanded += 1
        for edge in range(floor.first[node], floor.first[node + 1]):
            head = int(floor.head[edge])
            if may_cross(floor, edge, lacks) and to_go[head] != UNREACHABLE:
                delay = int(floor.cost[edge]) + int(to_go[head]) - int(to_go[node])
                delay += (key >> _NODE_BITS + _PORT_BITS) + toll * int(to_jam[head] <= _JAM_RADIUS)
                port = edge - floor.first[node] if node == place else port
                size = heap_push(search.heap, size, (delay << _PORT_BITS | port) << _NODE_BITS | head)
    return NOWHERE
