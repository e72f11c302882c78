"""A search of the arrangements themselves, for where doors, blocks or one-way exits make counting unsound."""

import heapq
from collections import Counter
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from palace_gym.compiled import Words
from palace_gym.palace.floor import may_cross
from palace_gym.routing.traffic.escort.arrangement import Arrangement, Turn
from palace_gym.routing.traffic.limits import is_in_range
from palace_gym.search.distances import UNREACHABLE

MOST_ARRANGEMENTS = 20_000
MOST_MOVERS = 12  # the others, further off, stand still

_Places = tuple[int, ...]  # of the movers; the escorted is the first
_Load = dict[int, int]  # agents, by node


class _Way(NamedTuple):
    node: int
    capacity: int
    blocks: list[tuple[list[int], int]]  # that it enters: their nodes, and how many they take
    change: int  # of the arrangement's key


class Exhaustive:
    """Best first, by the escorted agent's distance. It strands another agent only if nothing else will do."""

    def __init__(self, start: Arrangement, may_strand: bool) -> None:
        self.start, self.may_strand = start, may_strand
        self.movers = [start.escorted, *self._nearest_others()]
        self.lacks = [int(start.lacks[agent]) for agent in self.movers]
        self.standing = dict(Counter(start.places.tolist()) - Counter(start.places[self.movers].tolist()))
        self.is_complete = len(self.movers) <= MOST_MOVERS  # nothing was left untried
        self._exits: dict[tuple[int, int], list[_Way]] = {}
        self._digits: dict[tuple[int | None, int], int] = {}

    def search(self, target: int, to_go: Words) -> list[Turn]:
        first: _Places = tuple(self.start.places[self.movers].tolist())
        region, left, order = self.start.floor.region.tolist(), to_go.tolist(), count()
        came_from: dict[_Places, tuple[_Places, Turn]] = {}
        key = sum(self._digit(i, place) for i, place in enumerate(first))
        heap, seen = [(0, 0, 0, key, first)], {key}
        while heap and len(seen) < MOST_ARRANGEMENTS:
            stranded_before, _, _, key_before, places = heapq.heappop(heap)
            if places[0] == target:
                turns = []
                while places != first:
                    places, turn = came_from[places]
                    turns.append(tuple((self.movers[i], node) for i, node in turn))
                return turns[::-1]
            for turn, change in self._turns(places):
                if (key := key_before + change) in seen:
                    continue
                moved, stranded = list(places), stranded_before
                for i, node in turn:
                    moved[i] = node
                    if i and region[node] != region[places[i]]:
                        home = region[first[i]]
                        stranded += (region[node] != home) - (region[places[i]] != home)
                if left[moved[0]] != UNREACHABLE and (self.may_strand or not stranded):
                    after = tuple(moved)
                    seen.add(key)
                    came_from[after] = places, turn
                    heapq.heappush(heap, (stranded, left[moved[0]], next(order), key, after))
        self.is_complete &= not heap
        return []

    def _nearest_others(self) -> list[int]:
        start, floor = self.start, self.start.floor
        nodes, seen = [start.place], {start.place}
        others: list[int] = []
        for node in nodes:
            others += start.others[node]
            if len(others) >= MOST_MOVERS:
                break
            entries = floor.tail_in[floor.first_in[node] : floor.first_in[node + 1]].tolist()
            nodes += (new := sorted({*start.exits(node), *entries} - seen))
            seen.update(new)
        return others[:MOST_MOVERS]

    def _digit(self, mover: int, place: int) -> int:
        """An arrangement's key is the sum of these. Others with the same access are interchangeable."""
        kind = self.lacks[mover] if mover else None
        return self._digits.setdefault((kind, place), (MOST_MOVERS + 1) ** len(self._digits))

    def _turns(self, places: _Places) -> Iterator[tuple[Turn, int]]:
        """Each with what it adds to the key."""
        load = self.standing.copy()
        for place in places:
            load[place] = load.get(place, 0) + 1
        for i, place in enumerate(places):
            for way in self._ways(i, place, load):
                if load.get(way.node, 0) < way.capacity:
                    yield ((i, way.node),), way.change
                else:
                    yield from self._rings(places, load, ((i, way.node),), way.change)

    def _rings(self, places: _Places, load: _Load, chain: Turn, change: int) -> Iterator[tuple[Turn, int]]:
        """Those that continue a chain through full nodes. Each comes once, from its least mover."""
        origin, end = places[chain[0][0]], chain[-1][1]
        passed = {origin, *(node for _, node in chain)}
        for i in range(chain[0][0] + 1, len(places)):
            for way in self._ways(i, end, load) if places[i] == end else ():
                if way.node == origin and len(chain) > 1:
                    yield (*chain, (i, way.node)), change + way.change
                elif way.node not in passed and load.get(way.node, 0) >= way.capacity:
                    yield from self._rings(places, load, (*chain, (i, way.node)), change + way.change)

    def _ways(self, mover: int, place: int, load: _Load) -> list[_Way]:
        if (mover, place) not in self._exits:
            self._exits[mover, place] = list(self._exits_of(mover, place))
        return [way for way in self._exits[mover, place] if not way.blocks or _has_room(way, load)]

    def _exits_of(self, mover: int, place: int) -> Iterator[_Way]:
        floor, blocks, batteries = self.start.floor, self.start.blocks, self.start.batteries
        for edge in range(floor.first[place], floor.first[place + 1]):
            node = int(floor.head[edge])
            if may_cross(floor, edge, self.lacks[mover]) and is_in_range(
                batteries, self.movers[mover], 0, node
            ):
                entered = blocks.at(node) - blocks.at(place)
                limits = [(blocks.nodes(block), blocks.most_inside(block)) for block in entered]
                change = self._digit(mover, node) - self._digit(mover, place)
                yield _Way(node, int(floor.capacity[node]), limits, change)


def _has_room(way: _Way, load: _Load) -> bool:
    return all(sum(load.get(node, 0) for node in nodes) < most for nodes, most in way.blocks)
