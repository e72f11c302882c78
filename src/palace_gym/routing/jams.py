"""The last resort of a one-step router: shake a jam that its rules keep repeating.

The most urgent agent should get nearer its target almost every step, the next one nearly as often,
and so on. Where one has not for too long, the agents around it move by lot for a few steps.
"""

from palace_gym.chance import draw
from palace_gym.compiled import Ints, inlined, inner, tight_kernel
from palace_gym.palace.floor import Floor
from palace_gym.routing.crowd import NOBODY, Crowd
from palace_gym.routing.trips import FORBIDDEN, STAY, Trips
from palace_gym.search.guides import NO_ROW, Guide

_PATIENCE = 12  # steps without headway, for the most urgent agent
_PATIENCE_PER_RANK = 4
_CYCLE, _LONGEST_SHAKE = 16, 8  # in each cycle it shakes a little longer, then tries again


@tight_kernel
def track_headway(trips: Trips, guide: Guide, scores: Ints, crowd: Crowd) -> int:
    """Note who got nearer this step. Returns by how many steps the worst jam is overdue."""
    rank, worst = 0, -_PATIENCE
    for agent in trips.order:
        member, left = crowd.members[agent], scores[agent, STAY]
        if guide.rows[agent] != NO_ROW:  # a guide that was worked out afresh has a new scale
            member.best += int(guide.to_go[guide.rows[agent], member.place]) - member.to_go
            member.place = trips.places[agent]
            member.to_go = guide.to_go[guide.rows[agent], member.place]
        if left == 0 or left < member.best or trips.targets[agent] != member.target or trips.pinned[agent]:
            member.target, member.best, member.idle_for = trips.targets[agent], left, 0
        member.idle_for += 1
        member.overdue = member.idle_for - _PATIENCE - _PATIENCE_PER_RANK * rank
        worst = max(worst, member.overdue)
        rank += int(left > 0)
    return worst


@inner
def shake_jams(floor: Floor, trips: Trips, scores: Ints, key: int, crowd: Crowd) -> None:
    for agent in range(len(crowd.members)):
        overdue = crowd.members[agent].overdue
        if overdue > 0 and overdue % _CYCLE <= min(overdue // _CYCLE, _LONGEST_SHAKE):
            place = trips.places[agent]
            for edge in range(floor.first[place], floor.first[place + 1]):
                near = floor.head[edge]
                _shake(floor, scores, key, crowd, near)
                for beyond in range(floor.first[near], floor.first[near + 1]):
                    _shake(floor, scores, key, crowd, floor.head[beyond])


@inlined
def _shake(floor: Floor, scores: Ints, key: int, crowd: Crowd, node: int) -> None:
    agent = crowd.spots[node].first
    while agent != NOBODY:
        for port in range(floor.first[node + 1] - floor.first[node]):
            if scores[agent, port] != FORBIDDEN:
                scores[agent, port] = draw(key, agent, port + 1) & 0xFF
        scores[agent, STAY] = 0xC0
        agent = crowd.members[agent].neighbour
