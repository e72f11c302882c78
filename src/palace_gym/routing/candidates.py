"""The order of an agent's candidates in PIBT: by distance, with tie-breaks and the swap rule."""

from palace_gym.chance import draw
from palace_gym.compiled import Ints, inlined
from palace_gym.palace.floor import is_dead_end
from palace_gym.routing.crowd import NOBODY, Step, room_in
from palace_gym.routing.swap_rule import partner_to_swap
from palace_gym.routing.trips import FORBIDDEN, STAY
from palace_gym.search.guides import NO_ROW

# What a move's score is raised by, in parts of a step. Together they stay under one, so on plain hops
# they only break ties.
_STEP = 1 << 16
_INTO_A_DEAD_END = _STEP // 2
_IN_THE_PUSHERS_WAY = _STEP // 4
_IN_A_NEIGHBOURS_WAY = _STEP // 64
_INTO_FULL_NODE = _STEP // 128


@inlined
def sort_candidates(step: Step, agent: int, pusher: int) -> None:
    """Its own node and its neighbours, the best score first."""
    floor, crowd, place = step.floor, step.crowd, step.trips.places[agent]
    member, candidates = crowd.members[agent], crowd.candidates[agent]
    lots = draw(step.key, agent, 0)
    scale = _STEP // step.guide.unit
    candidates[0] = place
    crowd.keys[0] = int(step.scores[agent, STAY]) * scale * _STEP
    count = 1
    for edge in range(floor.first[place], floor.first[place + 1]):
        score = int(step.scores[agent, edge - floor.first[place]])
        if score != FORBIDDEN:
            lots = (lots >> 9) | ((lots & 511) << 52)
            tie = (lots & 511) + _tie_break(step, agent, pusher, floor.head[edge])
            # The tie-break is kept in the low bits as well, so that the key can be turned round below.
            _insert(candidates, crowd.keys, count, floor.head[edge], (score * scale + tie) * _STEP + tie)
            count += 1
    member.candidates, member.tried = count, 0
    member.partner = NOBODY if candidates[0] == place else partner_to_swap(step, agent, candidates[0])
    if member.partner != NOBODY:  # it backs away: the worst score first, but still the least in the way
        has_room = room_in(floor, crowd, place) > 0
        for i in range(count):
            key = 2 * (crowd.keys[i] % _STEP) - crowd.keys[i] // _STEP
            is_enough = has_room and candidates[i] == place  # in a room it need only stand aside
            _insert(candidates, crowd.keys, i, candidates[i], -FORBIDDEN * _STEP if is_enough else key)


@inlined
def _tie_break(step: Step, agent: int, pusher: int, node: int) -> int:
    """Among moves that are about as good, the one that is least in the way."""
    guide, place = step.guide, step.trips.places[agent]
    tie = _INTO_FULL_NODE * int(room_in(step.floor, step.crowd, node) <= 0)
    tie += _IN_A_NEIGHBOURS_WAY * _hindrance(step, place, node)
    pushers_row = NO_ROW if pusher == NOBODY else guide.rows[pusher]
    if pushers_row != NO_ROW and guide.to_go[pushers_row, node] < guide.to_go[pushers_row, place]:
        tie += _IN_THE_PUSHERS_WAY
    if is_dead_end(step.floor, node) and node != step.trips.targets[agent]:
        tie += _INTO_A_DEAD_END
    return tie


@inlined
def _hindrance(step: Step, place: int, node: int) -> int:
    """How many neighbours would find `node` on their way, were they to follow into `place`."""
    floor, guide, count = step.floor, step.guide, 0
    for edge in range(floor.first[place], floor.first[place + 1]):
        other = step.crowd.spots[floor.head[edge]].first
        if other != NOBODY and floor.head[edge] != node and guide.rows[other] != NO_ROW:
            count += int(guide.to_go[guide.rows[other], node] < guide.to_go[guide.rows[other], place])
    return min(count, 14)


@inlined
def _insert(candidates: Ints, keys: Ints, count: int, node: int, rank: int) -> None:
    while count > 0 and keys[count - 1] > rank:
        candidates[count], keys[count] = candidates[count - 1], keys[count - 1]
        count -= 1
    candidates[count], keys[count] = node, rank
