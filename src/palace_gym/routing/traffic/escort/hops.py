"""The escorted agent's hops, found by counting the others (Papadimitriou et al., 1994; Auletta et al., 1999).

A state is an edge that the agent means to take, and how many others are on the side that it leads to.
Within a side they can be arranged at will, so their places do not matter, and the states are few.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

import numpy as np

from palace_gym.compiled import Flags, Words
from palace_gym.routing.traffic.escort.arrangement import Arrangement, BlockedError
from palace_gym.routing.traffic.topology import Topology


class Hop(NamedTuple):
    tail: int
    head: int
    fewest: int  # others on the head's side of the tail
    most: int


class _Choice(NamedTuple):
    """For the next hop's sake, the others on a hop's side are divided between a part and the rest."""

    room: int  # in the part
    slack: int  # room in the rest
    turns_back: bool  # the part is all that the next hop leads away from, and not what it leads to


class Hops:
    """With `counts_on_rings`, the agent may also enter by turning a full ring."""

    def __init__(self, topology: Topology, arrangement: Arrangement, counts_on_rings: bool) -> None:
        self.counts_on_rings = counts_on_rings
        self.topology, self.arrangement = topology, arrangement
        self.around = topology.around(arrangement.place)
        self.others = arrangement.count(self.around)

    def search(self, target: int, to_go: Words) -> list[Hop]:
        """A* over the states, a range of counts at a time. No hops means that there is no way."""
        order, seen = count(), defaultdict[tuple[int, int], list[Hop]](list)
        came_from: dict[Hop, Hop | None] = {}
        heap: list[tuple[int, int, int, Hop, Hop | None]] = []

        def reach(before: Hop | None, made: int) -> None:
            for hop in self._hops_after(before):
                heapq.heappush(heap, (made + int(to_go[hop.head]), -made, next(order), hop, before))

        if self.around[target]:
            reach(None, 1)
        while heap:
            _, made, _, hop, before = heapq.heappop(heap)
            known = seen[hop.tail, hop.head]
            if any(other.fewest <= hop.fewest and hop.most <= other.most for other in known):
                continue
            known.append(hop)
            came_from[hop] = before
            if hop.head == target:
                return self._narrowed(hop, came_from)
            reach(hop, 1 - made)
        return []

    def take(self, hop: Hop, following: Hop | None) -> None:
        """Make the hop, after shifting the others so that it is possible and so that the next one will be."""
        topology, arrangement = self.topology, self.arrangement
        side = topology.beyond(hop.tail, hop.head)
        self._fit(side, self.around & ~side, hop.fewest, hop.most)
        head = np.arange(len(side)) == hop.head
        free = side & ~head
        if following and topology.capacity[hop.head] == 1:
            part = topology.beyond(following.tail, following.head)
            fewest, most = following.fewest, following.most
            if self._choice(hop, following.head).turns_back:
                part = free & ~part
                fewest, most = self.others - most, self.others - fewest
            self._fit(part, side & ~part, fewest, most)
            if arrangement.count(part) == most:
                free &= ~part
        self._empty_blocks(hop, free)
        if arrangement.is_full(hop.head) and not arrangement.shift(head, free):
            if arrangement.rotate(hop.head):
                return
            self._shift(head, free)
        arrangement.make((arrangement.escorted, hop.head))

    def _hops_after(self, before: Hop | None) -> Iterator[Hop]:
        topology, arrangement = self.topology, self.arrangement
        tail = arrangement.place if before is None else before.head
        for head in arrangement.exits(tail):
            if not arrangement.may_move(arrangement.escorted, tail, head):
                continue
            room = topology.room_beyond(tail, head)
            if topology.capacity[tail] > 1:  # the others can pass the agent there
                fewest, most = self.others - (topology.room_around(tail) - 1 - room), self.others
            elif before is None:
                fewest = most = arrangement.count(topology.beyond(tail, head))
            else:
                choice = self._choice(before, head)
                fewest = max(0, before.fewest - choice.slack)
                most = min(before.most, choice.room)
                if choice.turns_back:
                    fewest, most = self.others - most, self.others - fewest
            if fewest <= (most := min(most, self._most_before(tail, head))):
                yield Hop(tail, head, max(fewest, 0), most)

    def _most_before(self, tail: int, head: int) -> int:
        """How many others may be on a side that the agent enters."""
        turns_ring = self.counts_on_rings and not self.topology.is_bridge(np.array(tail), np.array(head))
        return self.topology.room_beyond(tail, head) - 1 + turns_ring

    def _choice(self, hop: Hop, onward: int) -> _Choice:
        topology = self.topology
        turns_back = topology.part_of(hop.tail, hop.head) == topology.part_of(hop.head, onward)
        room = topology.room_beyond(hop.head, onward)
        if turns_back:
            room = topology.room_around(hop.head) - 1 - room
        return _Choice(room, self._most_before(hop.tail, hop.head) - room, turns_back)

    def _narrowed(self, last: Hop, came_from: dict[Hop, Hop | None]) -> list[Hop]:
        """The hops that lead to the last, each with only the counts from which the rest is possible."""
        hops, hop = [last], came_from[last]
        while hop is not None:
            fewest, most = hops[-1].fewest, hops[-1].most
            choice = self._choice(hop, hops[-1].head)
            if choice.turns_back:
                fewest, most = self.others - most, self.others - fewest
            if self.topology.capacity[hop.head] > 1:
                hops.append(hop)
            else:
                hops.append(
                    hop._replace(fewest=max(hop.fewest, fewest), most=min(hop.most, most + choice.slack))
                )
            hop = came_from[hop]
        return hops[::-1]

    def _fit(self, part: Flags, rest: Flags, fewest: int, most: int) -> None:
        inside = self.arrangement.count(part)
        for _ in range(fewest - inside):
            self._shift(rest, part)
        for _ in range(inside - most):
            self._shift(part, rest)

    def _empty_blocks(self, hop: Hop, free: Flags) -> None:
        while blocks := list(self.arrangement.full_blocks(hop.tail, hop.head)):
            inside = np.isin(np.arange(len(free)), self.arrangement.blocks.nodes(min(blocks)))
            self._shift(inside, free & ~inside)

    def _shift(self, sources: Flags, free: Flags) -> None:
        if not (
            self.arrangement.shift(sources, free) or self.arrangement.shift(sources, free, both_ways=True)
        ):
            raise BlockedError
