"""Agents on a floor as pebbles on a graph, with the moves that have been made so far."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np

from palace_gym.compiled import Flags
from palace_gym.palace.floor import NO_EDGE, Floor, edge_between, may_cross
from palace_gym.routing.traffic.limits import Batteries, Blocks, is_in_range
from palace_gym.routing.trips import Trips

Move = tuple[int, int]  # an agent, and its next node
Turn = tuple[Move, ...]  # one move, or those of a ring, which have to be made together


class BlockedError(Exception):
    """A door, a one-way edge or a block does not let the agents be arranged in this way."""


class Arrangement:
    """One agent is the escorted. The others are interchangeable, and the stalled are part of the walls."""

    def __init__(
        self, floor: Floor, blocks: Blocks, batteries: Batteries, trips: Trips, escorted: int
    ) -> None:
        self.floor, self.blocks, self.escorted = floor, blocks, escorted
        self.lacks, self.batteries = trips.lacks, batteries
        self.made = Counter[int]()  # moves, by agent
        self.places = trips.places.copy()
        self.walls = np.bincount(trips.places[trips.stalled], minlength=len(floor.capacity))
        self.capacity = np.maximum(floor.capacity - self.walls, 0)
        self.is_other = ~trips.stalled
        self.is_other[escorted] = False
        self.others: defaultdict[int, list[int]] = defaultdict(list)  # by node
        for agent, node in zip(
            np.flatnonzero(self.is_other).tolist(), self.places[self.is_other].tolist(), strict=True
        ):
            self.others[node].append(agent)
        self.turns: list[Turn] = []

    @property
    def place(self) -> int:
        return int(self.places[self.escorted])

    def count(self, nodes: Flags) -> int:
        return int(np.count_nonzero(nodes[self.places[self.is_other]]))

    def load(self, node: int) -> int:
        return len(self.others[node]) + (node == self.place)

    def is_full(self, node: int) -> bool:
        return bool(self.load(node) >= self.capacity[node])

    def exits(self, node: int) -> list[int]:
        return list(self.floor.head[self.floor.first[node] : self.floor.first[node + 1]].tolist())

    def may_move(self, agent: int, tail: int, head: int) -> bool:
        """Only the escorted takes an edge from which there is no way back."""
        floor, edge = self.floor, edge_between(self.floor, tail, head)
        if edge == NO_EDGE or not self.capacity[head] or not may_cross(floor, edge, self.lacks[agent]):
            return False
        if not is_in_range(self.batteries, agent, self.made[agent], head):
            return False
        return bool(agent == self.escorted or floor.region[tail] == floor.region[head])

    def full_blocks(self, tail: int, head: int) -> Iterator[int]:
        """Those that this move would enter, and that may have no room for it."""
        for block in self.blocks.at(head) - self.blocks.at(tail):
            inside = sum(self.load(node) + self.walls[node] for node in self.blocks.nodes(block))
            if inside >= self.blocks.most_inside(block):
                yield block

    def make(self, *turn: Move) -> None:
        for agent, node in turn:
            place = int(self.places[agent])
            if not self.may_move(agent, place, node) or list(self.full_blocks(place, node)):
                raise BlockedError
        for agent, node in turn:
            if agent != self.escorted:
                self.others[int(self.places[agent])].remove(agent)
                self.others[node].append(agent)
            self.places[agent] = node
            self.made[agent] += 1
        self.turns.append(turn)

    def shift(self, sources: Flags, free: Flags, both_ways: bool = False) -> bool:
        """Have one other fewer on `sources` and one more on `free`, by moving the chain between them up."""
        path = self._nearest_room(sources, free, both_ways)
        end = len(path) - 1
        for start in range(end - 1, -1, -1):
            if start == 0 or self.is_full(path[start]):
                agent = self._mover(path[start], path[start + 1])
                for tail, head in pairwise(path[start : end + 1]):
                    if self.may_move(agent, tail, head):
                        self.make((agent, head))
                    else:
                        self._go_round(agent, head)
                end = start
        return bool(path)

    def rotate(self, node: int) -> bool:
        """Move the escorted to a full node, and with it all of a full ring that leads back to its place."""
        ring = self._path(node, self.place, lambda tail, head: self._may_follow(tail, head, node))
        if ring:
            self.make((self.escorted, node), *((self._mover(a, b), b) for a, b in pairwise(ring)))
        return bool(ring)

    def _may_follow(self, tail: int, head: int, first: int) -> bool:
        is_swap = tail == first and head == self.place
        has_mover = self.is_full(tail) and any(
            self.may_move(other, tail, head) for other in self.others[tail]
        )
        return has_mover and not is_swap

    def _mover(self, tail: int, head: int) -> int:
        occupants = self.others[tail] or [self.escorted]
        return next((agent for agent in occupants if self.may_move(agent, tail, head)), occupants[0])

    def _nearest_room(self, sources: Flags, free: Flags, both_ways: bool) -> list[int]:
        """Breadth first. Whoever stands on a full node takes over from the one who comes."""
        starts = np.unique(self.places[self.is_other & sources[self.places]]).tolist()
        came_from: dict[int, int | None] = dict.fromkeys(starts)
        queue = deque((node, self.others[node]) for node in starts)
        while queue:
            tail, movers = queue.popleft()
            entries = self.floor.tail_in[self.floor.first_in[tail] : self.floor.first_in[tail + 1]].tolist()
            for head in self.exits(tail) + entries * both_ways:
                is_wall = self.capacity[head] <= (head == self.place)
                if head in came_from or is_wall:
                    continue
                mover = next((agent for agent in movers if self.may_move(agent, tail, head)), movers[0])
                if self.may_move(mover, tail, head) or (both_ways and self.may_move(mover, head, tail)):
                    came_from[head] = tail
                    if free[head] and not self.is_full(head):
                        return _traced(came_from, head)
                    queue.append((head, self.others[head] if self.is_full(head) else [mover]))
        return []

    def _go_round(self, agent: int, node: int) -> None:
        """Against a one-way edge: all on a ring through it go round once, and the agent one move less."""
        ring = self._path(int(self.places[agent]), node, lambda tail, head: self.may_move(agent, tail, head))
        if not ring:
            raise BlockedError
        riders = {0: agent}
        for i in range(1, len(ring) - 1):
            if self.is_full(ring[i]):
                riders[i] = self._mover(ring[i], ring[i + 1])
        for lap in range(1, len(ring) + 1):
            if lap == len(ring):
                del riders[0]
            if riders:
                self.make(*((rider, ring[(i + lap) % len(ring)]) for i, rider in riders.items()))

    def _path(self, start: int, end: int, is_open: Callable[[int, int], bool]) -> list[int]:
        came_from: dict[int, int | None] = {start: None}
        queue = deque([start])
        while queue and end not in came_from:
            tail = queue.popleft()
            for head in self.exits(tail):
                if head not in came_from and is_open(tail, head):
                    came_from[head] = tail
                    queue.append(head)
        return _traced(came_from, end) if end in came_from else []


def _traced(came_from: dict[int, int | None], end: int) -> list[int]:
    path = [end]
    while (before := came_from[path[-1]]) is not None:
        path.append(before)
    return path[::-1]
