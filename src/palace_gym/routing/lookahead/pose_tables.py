"""A cost-to-go for each agent over poses, `4 * node + heading`, so that a route's turns count."""

from typing import NamedTuple

import numpy as np

from palace_gym.compiled import Floats, Ints, Table, Words, inlined, inner, row_type, tight_kernel
from palace_gym.palace.floor import Floor, may_cross
from palace_gym.routing.lookahead.casts import unsigned, wide
from palace_gym.routing.trips import Trips
from palace_gym.search.distances import UNREACHABLE
from palace_gym.search.guides import NO_ROW

_BUCKETS = 4_096
MOST_COST = _BUCKETS - 1

_SEARCHED = row_type(target=np.int32, lacks=np.int64, step=np.int32)


class Prices(NamedTuple):
    edges: Words
    turn: int
    headings: Words  # [edge]


class PoseTables(NamedTuple):
    to_go: Words  # [agent, pose]
    searched: Table  # [agent]
    buckets: Words
    entries: Words  # [i, (pose, next)]
    intent: Floats  # [node]: how many routes have lately been laid through it


def new_pose_tables(floor: Floor, agents: int) -> PoseTables:
    nodes = len(floor.capacity)
    searched = np.zeros(agents, _SEARCHED)
    searched["target"] = -1
    return PoseTables(
        np.empty((agents, 4 * nodes), np.uint16),
        searched,
        np.zeros(_BUCKETS, np.uint32),
        np.zeros((len(floor.head) + 8 * nodes + 5, 2), np.uint32),
        np.zeros(nodes, np.float32),
    )


@tight_kernel
def update_pose_tables(
    floor: Floor, trips: Trips, prices: Prices, step: int, refresh: int, tables: PoseTables, rows: Ints
) -> None:
    """A table is searched again for a new target, and every `refresh` steps."""
    for agent in range(len(rows)):
        searched = tables.searched[agent]
        to_go = tables.to_go[agent]
        place, target, lacks = trips.places[agent], trips.targets[agent], trips.lacks[agent]
        rows[agent] = NO_ROW
        if target < 0:
            continue
        if searched.target != target or searched.lacks != lacks or step - searched.step >= refresh:
            # The first wait is cut short by the agent's number, so that the team does not refresh as one.
            searched.step = step - (agent % refresh if searched.target == -1 else 0)
            searched.target = target
            searched.lacks = lacks
            halvings = 0
            while not _search(floor, prices, halvings, target, lacks & floor.all_bars, tables, to_go):
                halvings += 1
            _lay_intent(floor, prices, place, to_go, tables.intent)
        if to_go[4 * place] != UNREACHABLE:
            rows[agent] = agent


@inner
def _search(
    floor: Floor, prices: Prices, halvings: int, target: int, lacks: int, tables: PoseTables, to_go: Words
) -> bool:
    """Dijkstra's search back from the target, on a ring of buckets. False if the costs do not fit."""
    buckets, entries = tables.buckets, tables.entries
    to_go[:] = UNREACHABLE
    buckets[:] = 0
    used = popped = cost = 0
    for heading in range(4):
        used = _reach(tables, to_go, 4 * target + heading, 0, used)
    turn = max(1, prices.turn >> halvings)
    while popped < used:
        entry = buckets[unsigned(cost & MOST_COST)]
        if entry == 0:
            cost += 1
            if cost >= UNREACHABLE - _BUCKETS:
                return MOST_COST >> halvings == 0
            continue
        pose = entries[entry, 0]
        buckets[unsigned(cost & MOST_COST)] = entries[entry, 1]
        popped += 1
        if to_go[pose] != cost:
            continue
        node, heading = unsigned(pose >> 2), pose & 3
        used = _reach(tables, to_go, 4 * node + (heading + 1 & 3), cost + turn, used)
        used = _reach(tables, to_go, 4 * node + (heading + 3 & 3), cost + turn, used)
        for way in range(unsigned(floor.first_in[node]), unsigned(floor.first_in[node + 1])):
            edge = unsigned(floor.edge_in[way])
            if prices.headings[edge] == heading and (lacks == 0 or may_cross(floor, edge, lacks)):
                further = cost + max(1, wide(prices.edges[edge]) >> halvings)
                used = _reach(tables, to_go, 4 * floor.tail_in[way] + heading, further, used)
    return True


@inlined
def _reach(tables: PoseTables, to_go: Words, pose: int, cost: int, used: int) -> int:
    """Returns how many entries are in use."""
    if cost >= to_go[unsigned(pose)]:
        return used
    entry, bucket = unsigned(used + 1), unsigned(cost & MOST_COST)
    to_go[unsigned(pose)] = cost
    tables.entries[entry, 0] = pose
    tables.entries[entry, 1] = tables.buckets[bucket]
    tables.buckets[bucket] = entry
    return used + 1


@inner
def _lay_intent(floor: Floor, prices: Prices, place: int, to_go: Words, intent: Floats) -> None:
    """Mark the nodes of the route just found, so that later searches see the traffic that is yet to come."""
    value = UNREACHABLE
    while value > 0:
        best = -1
        least = 2 * UNREACHABLE
        for edge in range(floor.first[place], floor.first[place + 1]):
            pose = 4 * floor.head[edge] + prices.headings[edge]
            if to_go[pose] < value and wide(to_go[pose]) + wide(prices.edges[edge]) < least:
                best = pose
                least = wide(to_go[pose]) + wide(prices.edges[edge])
        if best < 0:
            return
        place = best >> 2
        value = wide(to_go[best])
        intent[place] += 1
