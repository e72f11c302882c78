"""The shape of a floor, from its graph alone: bridges, cut nodes, and the narrow places that they make."""

from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components, dijkstra

from palace_gym.compiled import Flags, Ints, Table, row_type, tight_kernel
from palace_gym.palace.floor import FIRST_WORD, NO_EDGE, WORD_BITS, Floor, adjacency, overlay_of
from palace_gym.record.codes import NONE

LONG_LANE_NODES = 12  # in a longer lane, to meet someone costs more than to wait outside
HALL_PASSING_PLACES = 16
SHORTEST_NARROW_EDGES = 5  # beside a hall, anything shorter is left to the router

_NODE = row_type(
    order=np.int32,  # when the search reached it
    last=np.int32,  # the greatest `order` in its subtree
    low=np.int32,  # the least `order` that an edge from its subtree reaches
    parent=np.int32,
    root=np.int32,
    top=np.int32,  # the first node below the cut node of the biconnected part that holds its parent's edge
    tried=np.int32,
    room=np.int64,  # the places in its subtree
    cut_off=np.int64,  # the places below it that only it joins to the rest
)


class Topology(NamedTuple):
    """A depth-first forest of the usable edges, whichever way they go (Hopcroft and Tarjan, 1973)."""

    nodes: Table
    capacity: Ints

    def is_bridge(self, tails: Ints, heads: Ints) -> Flags:
        """Of usable edges: whether there is no other way between their ends."""
        order = self.nodes["order"]
        lower = np.where(order[tails] > order[heads], tails, heads)
        upper = tails + heads - lower
        return np.asarray((self.nodes["parent"][lower] == upper) & (self.nodes["low"][lower] > order[upper]))

    def part_of(self, one: int, other: int) -> int:
        """A label for the biconnected part that holds the edge between two nodes."""
        order = self.nodes["order"]
        return int(self.nodes["top"][one if order[one] > order[other] else other])

    def room_around(self, node: int) -> int:
        """The places of all that it is joined to, and its own."""
        return int(self.nodes["room"][self.nodes["root"][node]])

    def room_beyond(self, node: int, neighbour: int) -> int:
        """The places on a neighbour's side: the part of the floor without the node that holds it."""
        top = self.part_of(node, neighbour)
        if self.nodes["parent"][top] == node:
            return int(self.nodes["room"][top])
        return self.room_around(node) - int(self.capacity[node]) - int(self.nodes["cut_off"][node])

    def around(self, node: int) -> Flags:
        return self._subtree(self.nodes["root"][node])

    def beyond(self, node: int, neighbour: int) -> Flags:
        """The nodes of that side."""
        nodes, top = self.nodes, self.part_of(node, neighbour)
        if nodes["parent"][top] == node:
            return self._subtree(top)
        side = self.around(node)
        side[node] = False
        for child in np.flatnonzero(nodes["parent"] == node):
            if nodes["top"][child] == child:
                side &= ~self._subtree(int(child))
        return side

    def _subtree(self, top: int) -> Flags:
        order = self.nodes["order"]
        return np.asarray((order >= order[top]) & (order <= self.nodes["last"][top]))

    def cut_nodes(self) -> Flags:
        nodes = self.nodes
        below = np.flatnonzero(nodes["top"] == np.arange(len(nodes)))
        sides = np.bincount(nodes["parent"][below], minlength=len(nodes)) + (nodes["parent"] != NONE)
        return np.asarray(sides > 1)


def topology_of(floor: Floor, usable: Flags, capacity: Ints) -> Topology:
    nodes = np.zeros(len(capacity), _NODE)
    nodes["order"] = nodes["top"] = NONE
    _search(floor, usable, np.array(capacity, np.int32), nodes, np.zeros(len(nodes), np.int32))
    return Topology(nodes, capacity)


@tight_kernel
def _search(floor: Floor, usable: Flags, capacity: Ints, nodes: Table, reached: Ints) -> None:
    count = 0
    for root in range(len(nodes)):
        node = root if nodes[root].order == NONE else NONE
        parent = NONE
        while node != NONE:
            row = nodes[node]
            if row.order == NONE:
                row.order = row.low = count
                row.parent, row.root, row.room = parent, root, capacity[node]
                reached[count] = node
                count += 1
            exits = floor.first[node + 1] - floor.first[node]
            if row.tried == exits + floor.first_in[node + 1] - floor.first_in[node]:
                row.last = count - 1
                if row.parent != NONE:
                    nodes[row.parent].low = min(nodes[row.parent].low, row.low)
                    nodes[row.parent].room += row.room
                node = row.parent
                continue
            is_exit = row.tried < exits
            edge = floor.first[node] + row.tried
            if not is_exit:
                edge = floor.edge_in[floor.first_in[node] + row.tried - exits]
            other = floor.head[edge] if is_exit else floor.tail[edge]
            row.tried += 1
            if usable[edge] and nodes[other].order == NONE:
                node, parent = other, node
            elif usable[edge] and other != row.parent:
                row.low = min(row.low, nodes[other].order)
    for node in reached:
        row = nodes[node]
        if row.parent != NONE and row.low >= nodes[row.parent].order:
            row.top = node
            nodes[row.parent].cut_off += row.room
        elif row.parent != NONE:
            row.top = nodes[row.parent].top


def neighbour_counts(floor: Floor, usable: Flags) -> Ints:
    """For each node, how many others a usable edge joins it to, either way."""
    once = _each_once(floor, usable)
    return np.bincount(np.concatenate([floor.tail[once], floor.head[once]]), minlength=len(floor.capacity))


def lanes_of(floor: Floor, usable: Flags) -> tuple[Flags, Ints]:
    """The nodes of single lanes, which hold one agent and have two neighbours, and a label for each lane."""
    in_lane = (floor.capacity == 1) & (neighbour_counts(floor, usable) == 2)
    return in_lane, parts_of(floor, usable & in_lane[floor.tail] & in_lane[floor.head])


def dead_end_depths(floor: Floor) -> Ints:
    """[node]: how far it lies into a dead end, counted from the last junction or room; 0 outside one."""
    usable = usable_edges(floor, 0)
    is_plain = np.ones(len(floor.capacity), np.bool_)
    is_plain[floor.tail[floor.reverse == NO_EDGE]] = is_plain[floor.head[floor.reverse == NO_EDGE]] = False
    is_end = is_plain & (neighbour_counts(floor, usable) == 1)
    is_inside = is_end | (is_plain & lanes_of(floor, usable)[0])
    part = parts_of(floor, is_inside[floor.tail] & is_inside[floor.head])
    is_inside &= np.isin(part, part[is_end])
    if is_inside.all():  # a single line has a dead end either way
        return np.asarray(is_end, np.int32)
    depths = dijkstra(floor.graph(), indices=np.flatnonzero(~is_inside), min_only=True, unweighted=True)
    return np.asarray(np.where(np.isfinite(depths), depths, 0), np.int32)


def narrow_places(floor: Floor) -> Flags:
    """The nodes at which agents need admission.

    A two-way edge is single file if it is a bridge or part of a long lane. Such edges divide the floor into
    parts, and a part with many passing places is a hall. What lies between halls is a narrow place,
    unless it has hardly any single file, like a closet or a doorway.
    """
    size, tail, head = len(floor.capacity), floor.tail, floor.head
    usable = usable_edges(floor, 0)
    once = _each_once(floor, usable)
    in_lane, lane = lanes_of(floor, usable)
    in_long_lane = in_lane & (np.bincount(lane)[lane] > LONG_LANE_NODES)
    is_single_file = topology_of(floor, usable, floor.capacity).is_bridge(tail, head)
    is_single_file |= in_long_lane[tail] | in_long_lane[head]
    is_single_file &= once & (floor.reverse != NO_EDGE) & usable[floor.reverse]

    joins = once & ~is_single_file
    part = parts_of(floor, joins)
    cycles = np.bincount(part[tail[joins]], minlength=size) - np.bincount(part, minlength=size) + 1
    spare_places = np.bincount(part, floor.capacity - 1, size)
    in_hall = (cycles + spare_places >= HALL_PASSING_PLACES)[part]

    place = parts_of(floor, usable & ~in_hall[tail] & ~in_hall[head])
    outer_end = np.where(in_hall[tail], head, tail)
    single_file = np.bincount(place[outer_end[is_single_file]], minlength=size)
    return np.asarray(~in_hall & (single_file[place] >= (SHORTEST_NARROW_EDGES if in_hall.any() else 1)))


def _each_once(floor: Floor, usable: Flags) -> Flags:
    """Usable edges, with one direction standing for both."""
    has_twin = (floor.reverse != NO_EDGE) & usable[floor.reverse]
    return np.asarray(usable & (~has_twin | (floor.tail < floor.head)))


def parts_of(floor: Floor, edges: Flags) -> Ints:
    """[node]: a label for all that these edges join it to, either way."""
    graph = adjacency(len(floor.capacity), floor.tail[edges], floor.head[edges])
    return np.asarray(connected_components(graph, directed=False)[1])


def usable_edges(floor: Floor, lacks: int) -> Flags:
    """[edge]: `may_cross`, for all at once."""
    usable = floor.bars & lacks == 0
    if overlay_of(lacks):
        words, bits = np.divmod(floor.obstructed["obstruction"], WORD_BITS)
        usable &= floor.overlays[overlay_of(lacks), FIRST_WORD + words] >> bits & 1 == 0
    return np.asarray(usable)
