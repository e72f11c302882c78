"""Fitting a router's moves around those of the agents that traffic control leads."""

from collections import Counter

import numpy as np

from palace_gym.compiled import Flags, Ints, steady, tight_kernel
from palace_gym.palace.floor import Floor, is_dead_end
from palace_gym.record.codes import NONE
from palace_gym.routing.crowd import new_crowd
from palace_gym.routing.pibt import right_of_way
from palace_gym.routing.traffic.limits import Blocks
from palace_gym.routing.trips import FORBIDDEN, STAY, Trips, may_take
from palace_gym.search.distances import Distances
from palace_gym.search.guides import NO_ROW, Guide
from palace_gym.search.rows import Rows
from palace_gym.world.view import View


class Merger:
    """One step of PIBT in which the led go first, the overdue next, and nobody else enters a barred node."""

    def __init__(self, floor: Floor, agents: int) -> None:
        self._crowd = new_crowd(floor, agents)
        self._scores = np.zeros((agents, floor.ports + 1), np.int32)
        no_rows = np.full(agents, NO_ROW, np.int32)
        unread = Rows(np.zeros((1, 1), np.uint16))
        self._guide = Guide(unread, no_rows, np.ones(len(floor.head), np.uint16), 1)

    def merge(
        self,
        view: View,
        trips: Trips,
        wishes: Ints,
        is_led: Flags,
        overdue_rows: Ints | None,
        barred: Flags,
        settles_all: bool,
        key: int,
    ) -> Ints:
        """Unless it `settles_all`, the conflicts of the router's own moves are left to the shield.

        `overdue_rows` has the row of distances of each agent that makes straight for its target, else NONE.
        """
        floor, places = view.floor, trips.places
        if np.count_nonzero(is_led):
            order = trips.order[(~is_led[trips.order]).argsort(kind="stable")]
            trips = trips._replace(order=order, pinned=trips.pinned | (is_led & (wishes == places)))
        settled = wishes if settles_all else np.where(is_led, wishes, places)
        _score_wishes(floor, trips, self._guide, settled, is_led, barred, self._scores)
        if overdue_rows is not None:
            _score_nearness(floor, view.distances, trips, overdue_rows, self._scores)
        right_of_way(floor, trips, self._guide, self._scores, key, self._crowd)
        moves = self._crowd.moves
        if settles_all:
            return moves
        has_moved = moves != places
        is_refused = (wishes >= 0) & (barred[wishes.clip(0)] | np.isin(wishes, moves[has_moved]))
        return np.where(is_led | has_moved | is_refused, moves, wishes)


@steady
@tight_kernel
def _score_wishes(
    floor: Floor, trips: Trips, guide: Guide, wishes: Ints, is_led: Flags, barred: Flags, scores: Ints
) -> None:
    """Its wish, then waiting, then stepping aside. One that is led does not step aside."""
    for agent in range(len(wishes)):
        first = floor.first[trips.places[agent]]
        scores[agent, STAY] = 1
        for edge in range(first, floor.first[trips.places[agent] + 1]):
            node, score = floor.head[edge], FORBIDDEN
            if node == wishes[agent] and (is_led[agent] or not barred[node]):
                score = 0
            elif not (is_led[agent] or barred[node]) and may_take(
                floor, guide, NO_ROW, edge, trips.lacks[agent]
            ):
                score = 2 + int(is_dead_end(floor, node))
            scores[agent, edge - first] = score


@tight_kernel
def _score_nearness(floor: Floor, distances: Distances, trips: Trips, rows: Ints, scores: Ints) -> None:
    """In place of its wish, any allowed move that takes it nearer."""
    for agent in range(len(rows)):
        if rows[agent] == NONE:
            continue
        place = trips.places[agent]
        first, left = floor.first[place], distances.hops[rows[agent], place]
        for edge in range(first, floor.first[place + 1]):
            if scores[agent, edge - first] != FORBIDDEN:
                is_nearer = distances.hops[rows[agent], floor.head[edge]] < left
                scores[agent, edge - first] = 0 if is_nearer else max(2, scores[agent, edge - first])


class BlockGates:
    """An agent that leaves a block is in it until its move is over, which no plan knows beforehand."""

    def __init__(self, blocks: Blocks, agents: int) -> None:
        self._blocks = blocks
        self._is_in_a_block = np.diff(blocks.first_block) > 0
        self._places = np.full(agents, NONE, np.int32)
        self._came_from = np.full(agents, NONE, np.int32)
        self._entrances: dict[int, tuple[int, int]] = {}  # by block: the last move into it

    def hold(self, trips: Trips, wishes: Ints, is_led: Flags) -> Ints:
        """The wishes, less those that would enter a block too soon. If there are none, the same array."""
        blocks, places, moves = self._blocks, trips.places, wishes
        np.copyto(self._came_from, self._places, where=self._places != places)
        self._places[:] = places
        if not np.count_nonzero(is_led):
            return wishes
        is_in_a_block = self._is_in_a_block
        entering = (is_led & (wishes != places) & is_in_a_block.take(wishes, mode="clip")).nonzero()[0]
        if not len(entering):
            return wishes
        left = np.where((trips.busy > 0) & (self._came_from != NONE), self._came_from, places)
        present = Counter[int]()
        for agent in np.flatnonzero(is_in_a_block[places] | is_in_a_block[left]):
            present.update(blocks.at(places[agent]) | blocks.at(left[agent]))
        for agent in entering:
            move = int(places[agent]), int(wishes[agent])
            entered = blocks.at(move[1]) - blocks.at(move[0])
            if all(self._has_room(block, present[block], move) for block in entered):
                present.update(entered)
                self._entrances |= dict.fromkeys(entered, move)
            else:
                moves = moves.copy()
                moves[agent] = places[agent]
        return moves

    def _has_room(self, block: int, present: int, move: tuple[int, int]) -> bool:
        is_opposed = self._blocks.same_direction[block] and present and self._entrances.get(block) != move
        return bool(present < self._blocks.capacity[block] and not is_opposed)
