"""Capacity and swaps: what only several moves together can break."""

from typing import NamedTuple

import numpy as np

from palace_gym.chance import draw
from palace_gym.compiled import Ints, Table, inlined, inner, row_type
from palace_gym.ordering import HEAP_LINK, linked_push, linked_remove, sort_descending
from palace_gym.palace.floor import NO_EDGE, Floor
from palace_gym.record import codes
from palace_gym.record.codes import CLEAR, NONE, WAIT
from palace_gym.world.dynamics import Verdict
from palace_gym.world.state import State

_NODE = row_type(load=np.int32, lowest=np.int32)  # agents there after the step; the top of its entrants
_EDGE = row_type(crossing=np.int32, best=np.int32)  # how many take it, and the best-ranked of them
_AGENT = row_type(
    wanted=np.int32,  # the node that it asked for, or what it contends for
    first=np.int32,  # a hash table of contenders has a chain for each agent's number
    other=np.int32,  # the next in its chain
)


class Traffic(NamedTuple):
    """Scratch arrays, clean between steps."""

    nodes: Table
    edges: Table
    agents: Table
    entrants: Table  # [agent]: the links of each node's heap, by rank
    ranks: Ints
    pending: Ints


def new_traffic(floor: Floor, agents: int) -> Traffic:
    nodes, edges = np.zeros(len(floor.capacity), _NODE), np.zeros(len(floor.head), _EDGE)
    members = np.zeros(agents, _AGENT)
    nodes["lowest"] = edges["best"] = members["first"] = NONE
    entrants = np.zeros(agents, HEAP_LINK)
    return Traffic(nodes, edges, members, entrants, np.zeros(agents, np.int64), np.zeros(agents, np.int32))


@inlined
def rank_of(state: State, number: int) -> int:
    """Job priority, then the longer wait, then a draw for this step. The greater goes first."""
    agent, clock = state.agents[number], state.clock[0]
    lot = draw(clock.shield_key, clock.step, number) >> 23
    return (int(agent.priority) + 1) << 56 | min(int(agent.held_for), 0xFFFF) << 40 | lot


@inner
def count_moves(floor: Floor, state: State, verdict: Verdict, traffic: Traffic) -> bool:
    """Tally the verdict's moves, and say whether any conflict."""
    conflict = False
    for number in range(len(state.agents)):
        node, edge = verdict.decisions[number], verdict.edges[number]
        if node < 0:
            node = state.agents[number].node
        elif edge != NO_EDGE:
            traffic.edges[edge].crossing += 1
            conflict |= is_opposed(floor, traffic, edge)
        traffic.agents[number].wanted = node
        traffic.nodes[node].load += 1
        conflict |= traffic.nodes[node].load > floor.capacity[node]
    return conflict


@inner
def clear_counts(state: State, verdict: Verdict, traffic: Traffic) -> None:
    for number in range(len(state.agents)):
        wanted = traffic.nodes[traffic.agents[number].wanted]
        wanted.load, wanted.lowest = 0, NONE
        traffic.nodes[state.agents[number].node].load = 0
        if verdict.edges[number] != NO_EDGE:
            edge = traffic.edges[verdict.edges[number]]
            edge.crossing, edge.best = 0, NONE


@inlined
def is_opposed(floor: Floor, traffic: Traffic, edge: int) -> bool:
    return bool(floor.reverse[edge] != NO_EDGE and traffic.edges[floor.reverse[edge]].crossing > 0)


@inner
def hold_conflicts(floor: Floor, state: State, verdict: Verdict, traffic: Traffic) -> None:
    """Hold moves until nothing is violated, then release whoever can move after all."""
    ranks = traffic.ranks
    for number in range(len(state.agents)):
        if verdict.decisions[number] >= 0:
            ranks[number] = rank_of(state, number)
            node, edge = traffic.nodes[verdict.decisions[number]], traffic.edges[verdict.edges[number]]
            node.lowest = linked_push(traffic.entrants, int(node.lowest), number, ranks[number])
            if edge.best == NONE or ranks[number] > ranks[edge.best]:
                edge.best = number
    for number in range(len(state.agents)):
        if verdict.decisions[number] >= 0 and floor.reverse[verdict.edges[number]] != NO_EDGE:
            own, against = (
                traffic.edges[verdict.edges[number]],
                traffic.edges[floor.reverse[verdict.edges[number]]],
            )
            if against.best != NONE and ranks[against.best] >= ranks[own.best]:
                _hold(state, verdict, traffic, number, codes.SWAP)
    for number in range(len(state.agents)):
        _thin_out(floor, state, verdict, traffic, traffic.agents[number].wanted)
        if verdict.reasons[number] == codes.SWAP:
            _thin_out(floor, state, verdict, traffic, state.agents[number].node)
    while _release_by_rank(floor, state, verdict, traffic):
        pass


@inlined
def _hold(state: State, verdict: Verdict, traffic: Traffic, number: int, reason: int) -> None:
    verdict.decisions[number], verdict.reasons[number] = WAIT, reason
    _shift(state, verdict, traffic, number, -1)


@inlined
def _shift(state: State, verdict: Verdict, traffic: Traffic, number: int, forward: int) -> None:
    traffic.edges[verdict.edges[number]].crossing += forward
    traffic.nodes[traffic.agents[number].wanted].load += forward
    traffic.nodes[state.agents[number].node].load -= forward


@inlined
def _thin_out(floor: Floor, state: State, verdict: Verdict, traffic: Traffic, node: int) -> None:
    """Hold the lowest-ranked entrants of an overfull node, and so on where they now stay."""
    size = 0
    while True:
        spot = traffic.nodes[node]
        lowest = int(spot.lowest)
        if lowest != NONE and spot.load > floor.capacity[node]:
            spot.lowest = linked_remove(traffic.entrants, lowest, lowest)
            if verdict.decisions[lowest] >= 0:
                _hold(state, verdict, traffic, lowest, codes.CAPACITY)
                traffic.pending[size] = state.agents[lowest].node
                size += 1
        elif size > 0:
            size -= 1
            node = traffic.pending[size]
        else:
            return


@inner
def _release_by_rank(floor: Floor, state: State, verdict: Verdict, traffic: Traffic) -> bool:
    count = 0
    for number in range(len(state.agents)):
        if _could_move(floor, verdict, traffic, number):
            traffic.pending[count] = number
            count += 1
    sort_descending(traffic.pending, count, traffic.ranks)
    for number in traffic.pending[:count]:
        if _could_move(floor, verdict, traffic, number):
            verdict.decisions[number], verdict.reasons[number] = traffic.agents[number].wanted, CLEAR
            _shift(state, verdict, traffic, number, 1)
    return count > 0


@inlined
def _could_move(floor: Floor, verdict: Verdict, traffic: Traffic, number: int) -> bool:
    if verdict.reasons[number] != codes.CAPACITY and verdict.reasons[number] != codes.SWAP:
        return False
    node = traffic.agents[number].wanted
    has_room = traffic.nodes[node].load < floor.capacity[node]
    return bool(has_room) and not is_opposed(floor, traffic, verdict.edges[number])
