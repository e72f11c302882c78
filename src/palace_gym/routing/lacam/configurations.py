"""LaCAM (Okumura, 2023): a depth-first search over configurations, which say where every agent is.

PIBT proposes each successor. Whenever the search comes back to a configuration, it fixes the moves of the
first few agents in another way, and of more once those ways are used up. So in the end it tries every
successor, and if it finds no plan there is none.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from palace_gym.chance import draw, uniform
from palace_gym.compiled import Ints, Table, inlined, inner, row_type, tight_kernel
from palace_gym.palace.floor import Floor
from palace_gym.record.codes import NONE
from palace_gym.routing.crowd import Crowd, Step, decide, disperse, gather, is_anyone_going, room_in
from palace_gym.routing.pibt import settle
from palace_gym.routing.trips import FORBIDDEN, STAY, Trips, write_scores
from palace_gym.search.guides import Guide

_RESTARTS = 0.001  # the chance of going back to the start from a configuration that was known
_MOST_CHOICES = 1 << 50  # so that the number of a choice cannot overflow
_RATHER_LEAVE = 1 << 20  # the score of staying on a node that a fixed move has filled

_PROGRESS = row_type(
    fixed=np.int32,  # how many agents have their moves fixed
    choice=np.int64,  # which moves those are, as a number with a digit for each
    other=np.int32,  # the next configuration in its bucket
    hash=np.int64,
)
_LINK = row_type(tail=np.int32, head=np.int32, cost=np.int32)
_TALLY = row_type(known=np.int32, links=np.int32, goal=np.int32, attempts=np.int32, is_exhausted=np.bool_)


class SearchResult(NamedTuple):
    paths: Ints | None  # [agent, time]
    is_unsolvable: bool


class _Search(NamedTuple):
    places: Ints  # [configuration, agent]
    orders: Ints  # [configuration, rank]
    progress: Table
    buckets: Ints  # a configuration's number plus 1
    stack: Ints
    links: Table  # every step from one configuration to another that has been found
    tally: Table


def find_plan(
    floor: Floor, trips: Trips, guide: Guide, crowd: Crowd, key: int, attempts: int, further: int
) -> SearchResult:
    """A plan that takes all to their targets, while the stalled stay. One without a target may end anywhere.

    It tries up to `attempts` successors, and `further` after the first plan. Of the plans that those make
    up, it takes the one in which agents spend the fewest steps away from their targets.
    """
    size = attempts + 1
    agents = len(trips.places)
    search = _Search(
        np.empty((size, agents), np.int32),
        np.empty((size, agents), np.int32),
        np.empty(size, _PROGRESS),
        np.zeros(size, np.int32),
        np.empty(size, np.int32),
        np.empty(size, _LINK),
        np.zeros(1, _TALLY),
    )
    scratch = trips._replace(places=trips.places.copy(), order=trips.order.copy())
    scores = np.zeros((agents, floor.ports + 1), np.int32)
    _search(floor, scratch, guide, scores, key, crowd, attempts, further, search)
    tally = search.tally[0]
    if tally["goal"] == NONE:
        return SearchResult(None, is_unsolvable=bool(tally["is_exhausted"]))
    way = _cheapest_way(search.links[: tally["links"]], int(tally["known"]), int(tally["goal"]))
    return SearchResult(search.places[way].T.copy(), is_unsolvable=False)


def _cheapest_way(links: Table, known: int, goal: int) -> list[int]:
    _, once = np.unique(links["tail"].astype(np.int64) * known + links["head"], return_index=True)
    links = links[once]
    graph = csr_array((links["cost"] + 0.001, (links["tail"], links["head"])), shape=(known, known))
    _, before = dijkstra(graph, indices=0, return_predecessors=True)
    way = [goal]
    while way[-1] != 0:
        way.append(int(before[way[-1]]))
    return way[::-1]


@tight_kernel
def _search(
    floor: Floor,
    trips: Trips,
    guide: Guide,
    scores: Ints,
    key: int,
    crowd: Crowd,
    attempts: int,
    further: int,
    search: _Search,
) -> None:
    """The paper's high-level search. The start is configuration 0."""
    tally = search.tally[0]
    agents = len(trips.places)
    tally.goal = NONE
    _copy(trips.order, search.orders[0])
    search.stack[0] = _number_of(search, trips, trips.places)
    depth = 1
    while depth > 0 and tally.attempts < attempts and tally.goal != 0:
        current = search.stack[depth - 1]
        progress = search.progress[current]
        if progress.fixed > agents:
            depth -= 1
            continue
        if progress.choice > _MOST_CHOICES:
            return
        tally.attempts += 1
        _copy(search.places[current], trips.places)
        _copy(search.orders[current], trips.order)
        step = Step(floor, trips, guide, scores, draw(key, tally.attempts, 0), crowd)
        if not _propose(step, progress, draw(key, current, 1)):
            continue
        known = tally.known
        successor = _number_of(search, trips, crowd.moves)
        _link(search, trips, crowd.moves, current, successor)
        if successor == tally.goal:
            attempts = min(attempts, tally.attempts + further)
        if successor == tally.goal or (successor < known and uniform(key, tally.attempts, 2) < _RESTARTS):
            successor = 0
        search.stack[depth] = successor
        depth += 1
    tally.is_exhausted = depth == 0


@inner
def _propose(step: Step, progress: Table, lot: int) -> bool:
    """Write a successor to `crowd.moves` under the next choice of fixed moves. False if it is not valid."""
    trips, crowd = step.trips, step.crowd
    write_scores(step.floor, trips, step.guide, step.scores)
    gather(trips, crowd)
    is_valid = _fix_moves(step, progress, lot)
    if is_valid:
        for agent in trips.order[progress["fixed"] :]:
            place = trips.places[agent]
            if crowd.moves[agent] < 0 and room_in(step.floor, crowd, place) < 0:
                step.scores[agent, STAY] = _RATHER_LEAVE
        settle(step)
    for agent in range(len(trips.places)):
        if crowd.moves[agent] < 0:
            decide(crowd, agent, trips.places[agent], trips.places[agent])
    for node in crowd.moves:
        is_valid &= crowd.spots[node].promised <= step.floor.capacity[node]
    disperse(trips, crowd)
    if progress["choice"] == NONE:
        progress["fixed"] += 1
        progress["choice"] = 0
    return is_valid


@inlined
def _fix_moves(step: Step, progress: Table, lot: int) -> bool:
    """False if they conflict. The choice moves on past all that begin alike, to NONE after the last."""
    trips, crowd = step.trips, step.crowd
    choice = int(progress["choice"])
    for agent in trips.order:
        if trips.stalled[agent]:
            decide(crowd, agent, trips.places[agent], trips.places[agent])
    choices = 1
    for agent in trips.order[: progress["fixed"]]:
        choices *= _count_moves(step, agent)
    alike = choices  # how many choices begin with the moves fixed so far
    is_valid = True
    for agent in trips.order[: progress["fixed"]]:
        if is_valid and not trips.stalled[agent]:
            place = trips.places[agent]
            count = _count_moves(step, agent)
            alike //= count
            node = _nth_move(step, agent, (choice // alike + draw(lot, agent, 0) % count) % count)
            is_valid = crowd.spots[node].promised < step.floor.capacity[node]
            is_valid &= node == place or not is_anyone_going(crowd, node, place)
            decide(crowd, agent, place, node)
    choice = (choice // alike + 1) * alike
    progress["choice"] = choice if choice < choices else NONE
    return is_valid


@inlined
def _count_moves(step: Step, agent: int) -> int:
    place = step.trips.places[agent]
    count = 1
    for way in range(step.floor.first[place + 1] - step.floor.first[place]):
        count += int(step.scores[agent, way] != FORBIDDEN)
    return 1 if step.trips.stalled[agent] else count


@inlined
def _nth_move(step: Step, agent: int, n: int) -> int:
    """The last is to wait."""
    place = step.trips.places[agent]
    for edge in range(step.floor.first[place], step.floor.first[place + 1]):
        n -= int(step.scores[agent, edge - step.floor.first[place]] != FORBIDDEN)
        if n < 0:
            return int(step.floor.head[edge])
    return int(place)


@inner
def _number_of(search: _Search, trips: Trips, places: Ints) -> int:
    """A configuration's number. One that was not known is added."""
    tally = search.tally[0]
    code = 0
    for agent in range(len(places)):
        code ^= draw(0, agent, places[agent])
    bucket = code % len(search.buckets)
    number = search.buckets[bucket] - 1
    while number != NONE:
        if search.progress[number].hash == code and _are_equal(search.places[number], places):
            return int(number)
        number = search.progress[number].other
    number = tally.known
    tally.known += 1
    progress = search.progress[number]
    progress.fixed = progress.choice = 0
    progress.hash = code
    progress.other = search.buckets[bucket] - 1
    search.buckets[bucket] = number + 1
    _copy(places, search.places[number])
    if number > 0:
        _write_order(trips, places, search.orders[0], search.orders[number])
    if tally.goal == NONE and _are_all_home(trips, places):
        tally.goal = number
    return int(number)


@inlined
def _write_order(trips: Trips, places: Ints, first_order: Ints, order: Ints) -> None:
    """Whoever has been off their target longest goes first. Those on theirs follow, as at the start."""
    rank = 0
    for agent in trips.order:
        if _is_away(trips, places, agent):
            order[rank] = agent
            rank += 1
    for agent in first_order:
        if not _is_away(trips, places, agent):
            order[rank] = agent
            rank += 1


@inlined
def _are_all_home(trips: Trips, places: Ints) -> bool:
    away = 0
    for agent in range(len(places)):
        away += int(_is_away(trips, places, agent))
    return away == 0


@inlined
def _link(search: _Search, trips: Trips, moves: Ints, tail: int, head: int) -> None:
    link = search.links[search.tally[0].links]
    search.tally[0].links += 1
    link.tail, link.head = tail, head
    link.cost = 0
    for agent in range(len(moves)):
        link.cost += int(moves[agent] != trips.places[agent] or _is_away(trips, moves, agent))


@inlined
def _is_away(trips: Trips, places: Ints, agent: int) -> bool:
    return bool(trips.targets[agent] != NONE and places[agent] != trips.targets[agent])


@inlined
def _are_equal(one: Ints, other: Ints) -> bool:
    is_equal = True
    for i in range(len(one)):
        is_equal &= one[i] == other[i]
    return is_equal


@inlined
def _copy(source: Ints, target: Ints) -> None:
    for i in range(len(source)):
        target[i] = source[i]
