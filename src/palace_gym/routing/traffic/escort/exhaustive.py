"""A search of the arrangements themselves, for where doors, blocks or one-way exits make counting unsound."""

import heapq
from collections import Counter
from collections.abc import Iterator
from itertools import count

from palace_gym.compiled import Words
from palace_gym.palace.floor import may_cross
from palace_gym.routing.traffic.escort.arrangement import Arrangement, Turn
from palace_gym.routing.traffic.limits import is_in_range
from palace_gym.search.distances import UNREACHABLE

MOST_ARRANGEMENTS = 20_000
MOST_MOVERS = 12  # the others, further off, stand still

_Places = tuple[int, ...]  # of the movers; the escorted is the first


class Exhaustive:
    """Best first, by the escorted agent's distance. It strands another agent only if nothing else will do."""

    def __init__(self, start: Arrangement, may_strand: bool) -> None:
        self.start, self.may_strand = start, may_strand
        self.movers = [start.escorted, *self._nearest_others()]
        self.lacks = [int(start.lacks[agent]) for agent in self.movers]
        self.standing = Counter(start.places.tolist()) - Counter(start.places[self.movers].tolist())
        self.is_complete = len(self.movers) <= MOST_MOVERS  # nothing was left untried
        self._exits: dict[tuple[int, int], list[int]] = {}

    def search(self, target: int, to_go: Words) -> list[Turn]:
        first: _Places = tuple(self.start.places[self.movers].tolist())
        region, order = self.start.floor.region, count()
        came_from: dict[_Places, tuple[_Places, Turn]] = {}
        heap, seen = [(0, 0, 0, first)], {self._key(first)}
        while heap and len(seen) < MOST_ARRANGEMENTS:
            places = heapq.heappop(heap)[-1]
            if places[0] == target:
                turns = []
                while places != first:
                    places, turn = came_from[places]
                    turns.append(tuple((self.movers[i], node) for i, node in turn))
                return turns[::-1]
            for turn in self._turns(places):
                moves = dict(turn)
                after = tuple(moves.get(i, node) for i, node in enumerate(places))
                if (key := self._key(after)) in seen or to_go[after[0]] == UNREACHABLE:
                    continue
                stranded = sum(region[a] != region[b] for a, b in zip(first[1:], after[1:], strict=True))
                if self.may_strand or not stranded:
                    seen.add(key)
                    came_from[after] = places, turn
                    heapq.heappush(heap, (int(stranded), int(to_go[after[0]]), next(order), after))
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

    def _key(self, places: _Places) -> tuple[object, ...]:
        """Others who may go to the same places are interchangeable."""
        return places[0], *sorted(zip(self.lacks[1:], places[1:], strict=True))

    def _turns(self, places: _Places) -> Iterator[Turn]:
        load = self.standing + Counter(places)
        for i, place in enumerate(places):
            for node in self._ways(i, place, load):
                if load[node] < self.start.floor.capacity[node]:
                    yield ((i, node),)
                else:
                    yield from self._rings(places, load, ((i, node),))

    def _rings(self, places: _Places, load: Counter[int], chain: Turn) -> Iterator[Turn]:
        """Those that continue a chain through full nodes. Each comes once, from its least mover."""
        origin, end = places[chain[0][0]], chain[-1][1]
        passed = {origin, *(node for _, node in chain)}
        for i in range(chain[0][0] + 1, len(places)):
            for node in self._ways(i, end, load) if places[i] == end else ():
                if node == origin and len(chain) > 1:
                    yield (*chain, (i, node))
                elif node not in passed and load[node] >= self.start.floor.capacity[node]:
                    yield from self._rings(places, load, (*chain, (i, node)))

    def _ways(self, mover: int, place: int, load: Counter[int]) -> Iterator[int]:
        floor, blocks, lacks = self.start.floor, self.start.blocks, self.lacks[mover]
        if (mover, place) not in self._exits:
            edges = range(floor.first[place], floor.first[place + 1])
            nodes = [int(floor.head[edge]) for edge in edges if may_cross(floor, edge, lacks)]
            batteries, agent = self.start.batteries, self.movers[mover]
            self._exits[mover, place] = [node for node in nodes if is_in_range(batteries, agent, 0, node)]
        for node in self._exits[mover, place]:
            entered = blocks.at(node) - blocks.at(place) if len(blocks.capacity) else ()
            if all(
                sum(load[n] for n in blocks.nodes(block)) < blocks.most_inside(block) for block in entered
            ):
                yield node
