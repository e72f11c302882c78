"""Priority inheritance with backtracking (PIBT): Algorithm 1 of Okumura et al. (2022).

Agents choose in order of priority. One that enters a full node lends its priority to an occupant, who
has to leave; if none can, it backtracks and tries its next candidate. Here a node may hold several agents.
"""

from palace_gym.compiled import Ints, inlined, inner, tight_kernel
from palace_gym.palace.floor import Floor
from palace_gym.record.codes import NONE
from palace_gym.routing.candidates import sort_candidates
from palace_gym.routing.crowd import (
    NOBODY,
    UNDECIDED,
    Crowd,
    Step,
    decide,
    disperse,
    gather,
    is_anyone_going,
    room_in,
    take_back,
    undecided_occupant,
)
from palace_gym.routing.swap_rule import pull_partner
from palace_gym.routing.trips import Trips
from palace_gym.search.guides import Guide


@tight_kernel
def right_of_way(floor: Floor, trips: Trips, guide: Guide, scores: Ints, key: int, crowd: Crowd) -> None:
    """Fill `crowd.moves` with moves that fit together, as near to each agent's `scores` as can be."""
    gather(trips, crowd)
    for agent in trips.order:
        if trips.pinned[agent]:
            decide(crowd, agent, trips.places[agent], trips.places[agent])
    settle(Step(floor, trips, guide, scores, key, crowd))
    disperse(trips, crowd)


@inner
def settle(step: Step) -> None:
    """The main loop: each agent that is still undecided, the highest priority first."""
    for agent in step.trips.order:
        if step.crowd.moves[agent] == UNDECIDED:
            _pibt(step, agent)


@inlined
def _pibt(step: Step, root: int) -> None:
    """The procedure PIBT. Its calls are kept on `crowd.stack`, since a chain may be thousands long."""
    crowd, places = step.crowd, step.trips.places
    depth, heir = -1, root
    while True:
        if heir != NOBODY:  # a call: sort the candidates by distance to the goal
            sort_candidates(step, heir, crowd.stack[depth] if depth >= 0 else NOBODY)
            depth += 1
            crowd.stack[depth] = heir
        agent = crowd.stack[depth]
        node = _next_candidate(step, agent, depth > 0)
        decide(crowd, agent, places[agent], places[agent] if node == NONE else node)
        if node == NONE:  # it stays, and returns "invalid" to its caller
            if depth == 0:
                return
            depth -= 1
            agent = crowd.stack[depth]
            node = crowd.moves[agent]
        if node == places[agent] or room_in(step.floor, crowd, node) >= 0:
            break  # "valid", for every call on the stack
        heir = undecided_occupant(crowd, node)  # priority inheritance
        if heir == NOBODY:  # backtracking
            take_back(crowd, places[agent], node)
    for call in range(depth, -1, -1):
        pull_partner(step, crowd.stack[call])


@inlined
def _next_candidate(step: Step, agent: int, has_inherited: bool) -> int:
    """The best that it has not tried and that makes no conflict, or NONE."""
    crowd, member, place = step.crowd, step.crowd.members[agent], step.trips.places[agent]
    while member.tried < member.candidates:
        node = int(crowd.candidates[agent, member.tried])
        member.tried += 1
        if node == place:
            if not has_inherited:
                return node
            continue
        is_vertex_conflict = crowd.spots[node].promised >= step.floor.capacity[node]
        if not is_vertex_conflict and not is_anyone_going(crowd, node, place):  # nor a swap conflict
            return node
    return NONE
