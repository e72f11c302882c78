"""The swap rule: when pushing an agent down a passage would only trap it, back out and draw it along.

After Okumura, "Improving LaCAM for Scalable Eventually Optimal Multi-Agent Pathfinding" (2023). Here a
node with room for two is a place to pass, just as a junction is.
"""

from palace_gym.compiled import inlined, inner
from palace_gym.palace.floor import Floor
from palace_gym.routing.crowd import NOBODY, UNDECIDED, Crowd, occupants_of
from palace_gym.routing.trips import Trips
from palace_gym.search.guides import NO_ROW, Guide

_OPENS, _ENDS = -1, -2


@inner
def partner_to_pass(floor: Floor, trips: Trips, guide: Guide, crowd: Crowd, agent: int, ahead: int) -> int:
    """Who has to change order with this agent before it goes `ahead`, or NOBODY."""
    place = trips.places[agent]
    if floor.capacity[ahead] > 1 or _onward(floor, trips, crowd, place, ahead) == _OPENS:
        return NOBODY
    partner = crowd.spots[ahead].first
    is_free = partner != NOBODY and crowd.moves[partner] == UNDECIDED
    if not (is_free and _would_trap(floor, trips, guide, crowd, agent, partner, place, ahead)):
        partner = NOBODY
        # Going in first is as bad, if the agent behind would then have to push this one out of its way.
        for edge in range(floor.first[place], floor.first[place + 1]):
            follower = crowd.spots[floor.head[edge]].first
            is_behind = (
                follower != NOBODY
                and floor.head[edge] != ahead
                and _follows(guide, follower, floor.head[edge], place)
            )
            if is_behind and _would_trap(floor, trips, guide, crowd, follower, agent, place, ahead):
                partner = follower
                break
    if partner == NOBODY or not _can_back_out(floor, trips, crowd, ahead, place):
        return NOBODY
    return int(partner)


@inlined
def _follows(guide: Guide, agent: int, place: int, node: int) -> bool:
    row = guide.rows[agent]
    return bool(row != NO_ROW and guide.to_go[row, node] < guide.to_go[row, place])


@inlined
def _onward(floor: Floor, trips: Trips, crowd: Crowd, behind: int, node: int) -> int:
    """The one way on from a node, or that the passage opens or ends there."""
    if floor.capacity[node] > 1:
        return _OPENS
    way = _ENDS
    for edge in range(floor.first[node], floor.first[node + 1]):
        other = floor.head[edge]
        if other == behind:
            continue
        if floor.pocket[other] == other:
            resident = crowd.spots[other].first
            if resident != NOBODY and trips.targets[resident] == other:
                continue  # a closet that is in use is no place to step aside
        if way != _ENDS:
            return _OPENS
        way = other
    return way


@inner
def _would_trap(
    floor: Floor, trips: Trips, guide: Guide, crowd: Crowd, pusher: int, pushed: int, rear: int, front: int
) -> bool:
    """Play the push out: does it end with no place to pass, and the pushed agent wanting back?"""
    if guide.rows[pusher] == NO_ROW or guide.rows[pushed] == NO_ROW:
        return False
    pushers, pusheds = guide.to_go[guide.rows[pusher]], guide.to_go[guide.rows[pushed]]
    ahead = 0  # a room at the very end is a place to pass only if it holds all these and the pusher
    while pushers[front] < pushers[rear]:
        ahead += occupants_of(crowd, front)
        is_too_small = floor.pocket[front] == front and ahead >= floor.capacity[front]
        way = _ENDS if is_too_small else _onward(floor, trips, crowd, rear, front)
        if way == _OPENS:
            return False
        if way == _ENDS:
            break
        rear, front = front, way
    if pusheds[rear] >= pusheds[front]:
        return False
    return bool((pushers[rear] == 0 and trips.rests[pusher]) or pushers[front] < pushers[rear])


@inner
def _can_back_out(floor: Floor, trips: Trips, crowd: Crowd, ahead: int, place: int) -> bool:
    behind, node = ahead, place
    for _ in range(len(floor.capacity)):
        way = _onward(floor, trips, crowd, behind, node)
        if way < 0 or way == ahead:
            return way == _OPENS
        behind, node = node, way
    return False
