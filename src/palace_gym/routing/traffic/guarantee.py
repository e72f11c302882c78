"""The largest fleet for which every job is sure to be possible, wherever the agents stand."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components

from palace_gym.compiled import Flags, Ints
from palace_gym.palace.floor import Floor, adjacency, reachable
from palace_gym.routing.traffic.limits import Blocks
from palace_gym.routing.traffic.topology import (
    lanes_of,
    neighbour_counts,
    parts_of,
    topology_of,
    usable_edges,
)


class Role(NamedTuple):
    lacks: int
    starts: Ints


class Guarantee(NamedTuple):
    agents: int
    cause: str  # what sets it: a lane, the room, a block, doors, or no way back
    places: list[int]  # where
    free_places: int = 0  # that it takes to pass there


def guarantee_of(floor: Floor, blocks: Blocks, roles: list[Role], targets: Flags) -> Guarantee:
    """All can gather on the floor's core, where everyone may come and go. So the core sets the limit."""
    floors = [usable_edges(floor, role.lacks) for role in roles]
    common = np.logical_and.reduce(floors)
    core = _largest_region(floor, common, np.logical_and.reduce([_reach(floor, role) for role in roles]))
    homes = []
    for role, usable in zip(roles, floors, strict=True):
        reach = _reach(floor, role)
        home = _largest_region(floor, usable, reach)
        leads_home = reachable(
            adjacency(len(home), floor.head[usable], floor.tail[usable]), np.flatnonzero(home)
        )
        lost = np.union1d(np.flatnonzero(targets & reach & ~home), role.starts[~leads_home[role.starts]])
        if len(lost):
            return Guarantee(0, "no way back", lost.tolist())
        homes.append(home)
    shared = [usable & _reach(floor, role)[floor.tail] for role, usable in zip(roles, floors, strict=True)]
    crossed = _crossed_doors(floor, core, shared)
    if not core.any() or crossed.any() or not all(home[core].all() for home in homes):
        return Guarantee(1, "doors", np.flatnonzero(crossed).tolist())
    limits = [_passing_limit(floor, common & core[floor.tail] & core[floor.head], core)]
    limits += [
        Guarantee(blocks.most_inside(b), "block", blocks.nodes(b)) for b in range(len(blocks.capacity))
    ]
    return min(limits, key=lambda limit: limit.agents)


def _reach(floor: Floor, role: Role) -> Flags:
    return reachable(floor.graph(role.lacks), role.starts)


def _largest_region(floor: Floor, usable: Flags, within: Flags) -> Flags:
    graph = adjacency(len(within), floor.tail[usable], floor.head[usable])
    region = connected_components(graph, connection="strong")[1]
    return np.asarray(within & (region == np.bincount(region, floor.capacity * within).argmax()))


def _crossed_doors(floor: Floor, core: Flags, floors: list[Flags]) -> Flags:
    """Off the core, the parts in which two roles each have an edge that the other has not.

    Elsewhere, whoever is in an agent's way back to the core can take that way too.
    """
    part = parts_of(floor, ~core[floor.tail] & ~core[floor.head])
    is_outside = ~(core[floor.tail] & core[floor.head])
    part_of_edge = part[np.where(core[floor.tail], floor.head, floor.tail)]
    crossed = np.zeros(len(core), np.bool_)
    for one, other in combinations(floors, 2):
        both = np.intersect1d(
            part_of_edge[is_outside & one & ~other], part_of_edge[is_outside & other & ~one]
        )
        crossed |= np.isin(part, both)
    return crossed


def _passing_limit(floor: Floor, usable: Flags, core: Flags) -> Guarantee:
    """To cross a chain of bridges, an agent needs it free, and a place beside each junction at its ends."""
    room, tail, head = int(floor.capacity[core].sum()), floor.tail, floor.head
    is_bridge = usable & (tail < head) & topology_of(floor, usable, floor.capacity).is_bridge(tail, head)
    has_ring = bool((usable & (tail < head) & ~is_bridge).any())
    in_lane, lane = lanes_of(floor, usable)
    is_junction = (floor.capacity == 1) & (neighbour_counts(floor, usable) > 2)
    bridges = np.flatnonzero(is_bridge)
    tail, head = tail[bridges], head[bridges]
    chain = np.where(in_lane[tail], lane[tail], np.where(in_lane[head], lane[head], len(lane) + bridges))
    needs = np.bincount(chain, 1 + is_junction[tail].astype(int) + is_junction[head], 1).astype(int)
    least = 2 if has_ring else 0
    if needs.max() <= least:
        return Guarantee(max(1, room - least), "room", [], least)
    is_longest = chain == needs.argmax()
    nodes = np.union1d(tail[is_longest], head[is_longest])
    return Guarantee(
        max(1, room - int(needs.max())), "lane", nodes[~in_lane[nodes]].tolist(), int(needs.max())
    )
