"""The swap rule: when pushing an agent down a passage would only trap it, back out and pull it along.

After Okumura, "Improving LaCAM for Scalable Eventually Optimal Multi-Agent Pathfinding" (2023). Here a
node with room for two is a place to pass, just as a junction is.
"""

from palace_gym.compiled import inlined, inner
from palace_gym.palace.floor import NO_EDGE, edge_between, is_dead_end
from palace_gym.routing.crowd import NOBODY, UNDECIDED, Step, decide, is_anyone_going, occupants_of, room_in
from palace_gym.routing.trips import FORBIDDEN
from palace_gym.search.guides import NO_ROW, Guide

_OPENS, _ENDS = -1, -2


@inlined
def partner_to_swap(step: Step, agent: int, ahead: int) -> int:
    """Who has to change order with this agent before it goes `ahead`, or NOBODY."""
    floor, crowd, place = step.floor, step.crowd, step.trips.places[agent]
    has_room = floor.capacity[ahead] > 1 and room_in(floor, crowd, ahead) > 0
    if has_room or (_onward(step, place, ahead) == _OPENS and not is_dead_end(floor, ahead)):
        return NOBODY
    partner = crowd.spots[ahead].first
    is_free = partner != NOBODY and crowd.moves[partner] == UNDECIDED
    if not (is_free and _is_swap_required(step, agent, partner, place, ahead)):
        partner = NOBODY
        # Going in first is as bad, if the agent behind would then have to push this one out of its way.
        for edge in range(floor.first[place], floor.first[place + 1]):
            follower = crowd.spots[floor.head[edge]].first
            is_behind = (
                follower != NOBODY
                and floor.head[edge] != ahead
                and _follows(step.guide, follower, floor.head[edge], place)
            )
            if is_behind and _is_swap_required(step, follower, agent, place, ahead):
                partner = follower
                break
    if partner == NOBODY or not _is_swap_possible(step, ahead, place):
        return NOBODY
    return int(partner)


@inlined
def pull_partner(step: Step, agent: int) -> None:
    """An agent that has backed away leaves its place to its partner."""
    floor, crowd = step.floor, step.crowd
    partner, place = crowd.members[agent].partner, step.trips.places[agent]
    if partner == NOBODY or crowd.moves[partner] != UNDECIDED or crowd.members[agent].tried != 1:
        return
    origin = step.trips.places[partner]
    edge = edge_between(floor, origin, place)
    is_allowed = edge != NO_EDGE and step.scores[partner, edge - floor.first[origin]] != FORBIDDEN
    if is_allowed and room_in(floor, crowd, place) > 0 and not is_anyone_going(crowd, place, origin):
        decide(crowd, partner, origin, place)


@inlined
def _follows(guide: Guide, agent: int, place: int, node: int) -> bool:
    row = guide.rows[agent]
    return bool(row != NO_ROW and guide.to_go[row, node] < guide.to_go[row, place])


@inlined
def _onward(step: Step, behind: int, node: int) -> int:
    """The one way on from a node, or that the passage opens or ends there."""
    floor = step.floor
    if floor.capacity[node] > 1:
        return _OPENS
    way = _ENDS
    for edge in range(floor.first[node], floor.first[node + 1]):
        other = floor.head[edge]
        if other == behind:
            continue
        if is_dead_end(floor, other):
            resident = step.crowd.spots[other].first
            if resident != NOBODY and step.trips.targets[resident] == other:
                continue  # a closet that is in use is no place to step aside
        if way != _ENDS:
            return _OPENS
        way = other
    return way


@inner
def _is_swap_required(step: Step, pusher: int, pushed: int, rear: int, front: int) -> bool:
    """Play the push out: does it end with no place to pass, and the pushed agent in the way?"""
    floor, guide = step.floor, step.guide
    if guide.rows[pusher] == NO_ROW:
        return False
    pushers = guide.to_go[guide.rows[pusher]]
    ahead = 0  # a room at the very end is a place to pass only if it holds all these and the pusher
    while pushers[front] < pushers[rear]:
        ahead += occupants_of(step.crowd, front)
        is_too_small = is_dead_end(floor, front) and ahead >= floor.capacity[front]
        way = _ENDS if is_too_small else _onward(step, rear, front)
        if way == _OPENS:
            return False
        if way == _ENDS:
            break
        rear, front = front, way
    if guide.rows[pushed] != NO_ROW and not _follows(guide, pushed, front, rear):
        return False
    return bool((pushers[rear] == 0 and step.trips.rests[pusher]) or pushers[front] < pushers[rear])


@inner
def _is_swap_possible(step: Step, ahead: int, place: int) -> bool:
    behind, node = ahead, place
    for _ in range(len(step.floor.capacity)):
        way = _onward(step, behind, node)
        if way < 0 or way == ahead:
            return way == _OPENS
        behind, node = node, way
    return False
