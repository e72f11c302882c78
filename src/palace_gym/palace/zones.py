"""Zones: connected parts for the nodes that name none, and how zones adjoin."""

import math
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from palace_gym.compiled import Flags, Ints, tight_kernel
from palace_gym.palace.floor import Floor, adjacency

_MOST_PARTS = 64


def partition(members: Flags, tail: Ints, head: Ints) -> Ints:
    """A part for each member, numbered from 0, and -1 for the other nodes."""
    inside = members[tail] & members[head]
    ends = np.stack([tail[inside], head[inside]]).astype(np.int64)
    near, far = np.divmod(np.sort(ends * len(members) + ends[::-1], axis=None), len(members))  # both ways
    wanted = min(_MOST_PARTS, max(1, round(math.sqrt(members.sum()) / 4)))
    part = np.full(len(members), -1, np.int32)
    hops = np.where(members, len(members), 0).astype(np.int32)
    first = np.append(0, np.bincount(near, minlength=len(members)).cumsum()).astype(np.int32)
    _grow_parts(first, far.astype(np.int32), wanted, part, hops, np.empty_like(part))
    return part


@tight_kernel
def _grow_parts(first: Ints, neighbour: Ints, wanted: int, part: Ints, hops: Ints, queue: Ints) -> None:
    """Give every island a seed, then seed wherever is furthest; a node joins its nearest seed."""
    parts, unseen = 0, 0
    while True:
        while unseen < len(hops) and hops[unseen] < len(hops):
            unseen += 1
        seed = unseen
        if unseen == len(hops):
            if parts >= wanted:
                return
            seed = 0
            for node in range(len(hops)):
                if hops[node] > hops[seed]:
                    seed = node
            if hops[seed] == 0:
                return
        hops[seed] = 0
        part[seed] = parts
        queue[0] = seed
        done, size = 0, 1
        while done < size:
            node = queue[done]
            done += 1
            for edge in range(first[node], first[node + 1]):
                other = neighbour[edge]
                if hops[node] + 1 < hops[other]:
                    hops[other] = hops[node] + 1
                    part[other] = parts
                    queue[size] = other
                    size += 1
        parts += 1


class ZoneMap(NamedTuple):
    """Each zone's nodes, and the zones that an edge leads to from it."""

    first_node: Ints
    nodes: Ints
    first_neighbour: Ints
    neighbours: Ints


def zone_graph(floor: Floor) -> csr_array:
    tail, head = floor.zone[floor.tail], floor.zone[floor.head]
    return adjacency(int(floor.zone.max()) + 1, tail[tail != head], head[tail != head])


def map_zones(floor: Floor) -> ZoneMap:
    graph = zone_graph(floor)
    nodes = np.argsort(floor.zone, kind="stable")
    first_node = np.searchsorted(floor.zone[nodes], np.arange(graph.shape[0] + 1))
    return ZoneMap(first_node, nodes, graph.indptr.astype(np.int64), graph.indices.astype(np.int64))
