"""Priority inheritance with backtracking (Okumura et al., 2022), for nodes of any capacity.

Agents choose in order of urgency. One that enters a full node lends its turn to an occupant, who has
to leave; if no occupant can, it tries its next best move.
"""

from palace_gym.chance import draw
from palace_gym.compiled import Ints, inlined, inner, tight_kernel
from palace_gym.palace.floor import NO_EDGE, Floor, edge_between
from palace_gym.routing.crowd import (
    NOBODY,
    UNDECIDED,
    Crowd,
    decide,
    disperse,
    gather,
    is_anyone_going,
    room_in,
    take_back,
    undecided_occupant,
)
from palace_gym.routing.jams import shake_jams
from palace_gym.routing.swap_rule import partner_to_pass
from palace_gym.routing.trips import FORBIDDEN, STAY, Trips
from palace_gym.search.guides import NO_ROW, Guide

# What a move's score is raised by, in parts of a step. Together they stay under one, so on plain hops
# they only break ties.
_STEP = 1 << 16
_INTO_A_CLOSET = _STEP // 2
_IN_THE_PUSHERS_WAY = _STEP // 4
_IN_A_NEIGHBOURS_WAY = _STEP // 64
_INTO_FULL_NODE = _STEP // 128


@tight_kernel
def right_of_way(floor: Floor, trips: Trips, guide: Guide, scores: Ints, key: int, crowd: Crowd) -> None:
    """Fill `crowd.moves` with moves that fit together, as near to each agent's `scores` as can be."""
    gather(floor, trips, crowd)
    for agent in trips.order:
        if trips.pinned[agent]:
            decide(crowd, agent, trips.places[agent], trips.places[agent])
    shake_jams(floor, trips, scores, key, crowd)
    settle(floor, trips, guide, scores, key, crowd)
    disperse(floor, trips, crowd)


@inner
def settle(floor: Floor, trips: Trips, guide: Guide, scores: Ints, key: int, crowd: Crowd) -> None:
    """Decide for everyone who has not yet. Those leaving a dead end go first, or they would be shut in."""
    for everyone in range(2):
        for agent in trips.order:
            if crowd.moves[agent] == UNDECIDED and (
                everyone or _is_leaving(floor, trips, guide, scores, crowd, agent)
            ):
                _push_through(floor, trips, guide, scores, key, crowd, agent)


@inlined
def _is_leaving(floor: Floor, trips: Trips, guide: Guide, scores: Ints, crowd: Crowd, agent: int) -> bool:
    place = trips.places[agent]
    end = floor.pocket[place]
    if end < 0 or room_in(floor, crowd, end) + int(place == end) >= 2:  # there is room to pass at its end
        return False
    if guide.rows[agent] == NO_ROW and crowd.spots[end].wanted:
        scores[agent, STAY] = max(scores[agent, STAY], 2)  # idle, and in the way
    first = floor.first[place]
    for edge in range(first, floor.first[place + 1]):
        if (
            floor.depth[floor.head[edge]] < floor.depth[place]
            and scores[agent, edge - first] < scores[agent, STAY]
        ):
            return True
    return False


@inner
def _push_through(
    floor: Floor, trips: Trips, guide: Guide, scores: Ints, key: int, crowd: Crowd, root: int
) -> None:
    """Move `root`, and the chain of agents that it has to push. The chain is `crowd.stack`."""
    top, pushed = -1, root
    while True:
        if pushed != NOBODY:
            _list_options(
                floor, trips, guide, scores, key, crowd, pushed, crowd.stack[top] if top >= 0 else NOBODY
            )
            top += 1
            crowd.stack[top] = pushed
        agent = crowd.stack[top]
        if not _take_next_option(floor, trips, crowd, agent, top > 0):
            decide(crowd, agent, trips.places[agent], trips.places[agent])
            if top == 0:
                return
            top -= 1
            agent = crowd.stack[top]
        node = crowd.moves[agent]
        if node == trips.places[agent] or room_in(floor, crowd, node) >= 0:
            break
        pushed = undecided_occupant(crowd, node)
        if pushed == NOBODY:  # nobody there can make way
            take_back(crowd, trips.places[agent], node)
    for link in range(top, -1, -1):
        _draw_partner(floor, trips, scores, crowd, crowd.stack[link])


@inlined
def _take_next_option(floor: Floor, trips: Trips, crowd: Crowd, agent: int, is_pushed: bool) -> bool:
    member, place = crowd.members[agent], trips.places[agent]
    while member.tried < member.options:
        node = crowd.options[agent, member.tried]
        member.tried += 1
        if node == place:
            if is_pushed:
                continue
        elif crowd.spots[node].promised >= floor.capacity[node] or is_anyone_going(crowd, node, place):
            continue
        decide(crowd, agent, place, node)
        return True
    return False


@inlined
def _list_options(
    floor: Floor, trips: Trips, guide: Guide, scores: Ints, key: int, crowd: Crowd, agent: int, pusher: int
) -> None:
    """Best score first. Among moves that are about as good, the one that is least in the way."""
    member, place, options = crowd.members[agent], trips.places[agent], crowd.options[agent]
    first, lots, scale = floor.first[place], draw(key, agent, 0), _STEP // guide.unit
    pushers_row = NO_ROW if pusher == NOBODY else guide.rows[pusher]
    options[0], crowd.keys[0] = place, int(scores[agent, STAY]) * scale * _STEP
    count = 1
    for edge in range(first, floor.first[place + 1]):
        score, node = int(scores[agent, edge - first]), floor.head[edge]
        if score == FORBIDDEN:
            continue
        lots = (lots >> 9) | ((lots & 511) << 52)
        unease = (lots & 511) + _INTO_FULL_NODE * int(room_in(floor, crowd, node) <= 0)
        unease += _IN_A_NEIGHBOURS_WAY * _hindrance(floor, trips, guide, crowd, place, node)
        if pushers_row != NO_ROW and guide.to_go[pushers_row, node] < guide.to_go[pushers_row, place]:
            unease += _IN_THE_PUSHERS_WAY
        if floor.depth[node] > floor.depth[place] and node != trips.targets[agent]:
            unease += _INTO_A_CLOSET
        # The unease is kept in the low bits as well, so that the key can be turned round below.
        _insert(options, crowd.keys, count, node, (score * scale + unease) * _STEP + unease)
        count += 1
    member.options, member.tried, member.partner = count, 0, NOBODY
    if options[0] != place:
        member.partner = partner_to_pass(floor, trips, guide, crowd, agent, options[0])
    if member.partner != NOBODY:  # it backs away: the worst score first, but still the least in the way
        for i in range(count):
            _insert(options, crowd.keys, i, options[i], 2 * (crowd.keys[i] % _STEP) - crowd.keys[i] // _STEP)


@inlined
def _hindrance(floor: Floor, trips: Trips, guide: Guide, crowd: Crowd, place: int, node: int) -> int:
    """How many neighbours would find `node` on their way, were they to follow into `place`."""
    count = 0
    for edge in range(floor.first[place], floor.first[place + 1]):
        other = crowd.spots[floor.head[edge]].first
        if other != NOBODY and floor.head[edge] != node and guide.rows[other] != NO_ROW:
            count += int(guide.to_go[guide.rows[other], node] < guide.to_go[guide.rows[other], place])
    return min(count, 14)


@inlined
def _insert(options: Ints, keys: Ints, count: int, node: int, rank: int) -> None:
    while count > 0 and keys[count - 1] > rank:
        options[count], keys[count] = options[count - 1], keys[count - 1]
        count -= 1
    options[count], keys[count] = node, rank


@inlined
def _draw_partner(floor: Floor, trips: Trips, scores: Ints, crowd: Crowd, agent: int) -> None:
    """An agent that has backed away leaves its place to its partner."""
    partner, place = crowd.members[agent].partner, trips.places[agent]
    if partner == NOBODY or crowd.moves[partner] != UNDECIDED or crowd.members[agent].tried != 1:
        return
    origin = trips.places[partner]
    edge = edge_between(floor, origin, place)
    is_allowed = edge != NO_EDGE and scores[partner, edge - floor.first[origin]] != FORBIDDEN
    if is_allowed and room_in(floor, crowd, place) > 0 and not is_anyone_going(crowd, place, origin):
        decide(crowd, partner, origin, place)
