"""Capacity and swaps: what only several moves together can break."""

from typing import NamedTuple

import numpy as np

from palace_gym.chance import draw
from palace_gym.compiled import Ints, Table, inlined, inner, row_type
from palace_gym.ordering import EMPTY, HEAP_LINK, linked_push, linked_remove, sort_descending
from palace_gym.palace.floor import NO_EDGE, Floor
from palace_gym.record import codes
from palace_gym.record.codes import CLEAR, NONE, WAIT
from palace_gym.world.dynamics import Verdict
from palace_gym.world.state import State

_HIGHEST_RANK = (1 << 63) - 1

_NODE = row_type(load=np.int32, lowest=np.int32)  # agents there after the step; the top of its entrants
_EDGE = row_type(crossing=np.int32, best=np.int32)  # how many take it, and the best-ranked of them
_AGENT = row_type(
    wanted=np.int32,  # the node that it asked for, or what it contends for
    first=np.int32,  # a hash table of contenders has a chain for each agent's number
    other=np.int32,  # the next in its chain
)
_QUEUE = row_type(  # those held on their way into a node
    count=np.int32,
    first=np.int32,  # the others are chained from it
    start=np.int32,  # its part of `Traffic.held`, once it has had room
    end=np.int32,
    open_in=np.int32,  # the last round that it began with room
    is_due=np.bool_,  # one of them is in the heap for this round
    is_listed=np.bool_,  # for the next round
)


class Traffic(NamedTuple):
    """Scratch arrays, clean between steps."""

    nodes: Table
    edges: Table
    agents: Table
    entrants: Table  # [agent]: the links of heaps by rank
    ranks: Ints
    pending: Ints
    queues: Table  # [node]
    held: Ints  # agents, queue after queue, the best-ranked first
    onward: Ints  # for each index of `held`: itself, or a later one once its agent has been dealt with


def new_traffic(floor: Floor, agents: int) -> Traffic:
    nodes, edges = np.zeros(len(floor.capacity), _NODE), np.zeros(len(floor.head), _EDGE)
    members = np.zeros(agents, _AGENT)
    nodes["lowest"] = edges["best"] = members["first"] = NONE
    return Traffic(
        nodes,
        edges,
        members,
        np.zeros(agents, HEAP_LINK),
        np.zeros(agents, np.int64),
        np.zeros(agents, np.int32),
        np.zeros(len(nodes), _QUEUE),
        np.zeros(agents, np.int32),
        np.zeros(agents + 1, np.int32),
    )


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
    _release_by_rank(floor, state, verdict, traffic)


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
def _release_by_rank(floor: Floor, state: State, verdict: Verdict, traffic: Traffic) -> None:
    """In rounds. Each goes down the ranks of those whose node had room at its start, and frees who can move.

    One free place can go round a ring of full rooms for thousands of rounds, so a round visits only the
    queues that have room.
    """
    listed = _form_queues(floor, verdict, traffic)
    count = turn = 0
    while listed > 0:
        turn += 1
        top = EMPTY
        for node in traffic.pending[:listed]:
            traffic.queues[node].is_listed = False
            if traffic.nodes[node].load < floor.capacity[node]:
                if traffic.queues[node].open_in == 0:
                    count = _line_up(traffic, node, count)
                traffic.queues[node].open_in = turn
                top = _call_next(traffic, top, node, _HIGHEST_RANK)
        listed = 0
        while top != EMPTY:
            number = traffic.held[top]
            traffic.onward[top] = top + 1  # for good: an edge that is opposed stays so
            top = linked_remove(traffic.entrants, top, top)
            wanted, origin = traffic.agents[number].wanted, state.agents[number].node
            traffic.queues[wanted].is_due = False
            if not is_opposed(floor, traffic, verdict.edges[number]):
                verdict.decisions[number], verdict.reasons[number] = wanted, CLEAR
                _shift(state, verdict, traffic, number, 1)
                if traffic.queues[origin].count > 0 and not traffic.queues[origin].is_listed:
                    traffic.queues[origin].is_listed = True
                    traffic.pending[listed] = origin
                    listed += 1
            for node in (wanted, origin):
                queue = traffic.queues[node]
                has_room = traffic.nodes[node].load < floor.capacity[node]
                if has_room and queue.open_in == turn and not queue.is_due:
                    top = _call_next(traffic, top, node, traffic.ranks[number])
    for number in traffic.held[:count]:
        queue = traffic.queues[traffic.agents[number].wanted]
        queue.count = queue.open_in = 0
    for number in range(len(state.agents)):
        if _is_held(verdict, number):
            traffic.queues[traffic.agents[number].wanted].count = 0


@inlined
def _form_queues(floor: Floor, verdict: Verdict, traffic: Traffic) -> int:
    """Chain the held by the node that they want. List the nodes with room in `pending`, and count those."""
    listed = 0
    for number in range(len(traffic.agents)):
        if _is_held(verdict, number) and not is_opposed(floor, traffic, verdict.edges[number]):
            node = traffic.agents[number].wanted
            queue = traffic.queues[node]
            traffic.agents[number].other, queue.first = queue.first, number
            queue.count += 1
            if queue.count == 1 and traffic.nodes[node].load < floor.capacity[node]:
                traffic.pending[listed] = node
                listed += 1
    return listed


@inlined
def _line_up(traffic: Traffic, node: int, start: int) -> int:
    """Write a node's queue into `held` by rank, and return where it ends."""
    queue = traffic.queues[node]
    queue.start, queue.end = start, start + queue.count
    number = queue.first
    for index in range(start, queue.end):
        traffic.held[index], traffic.onward[index] = number, index
        number = traffic.agents[number].other
    traffic.onward[queue.end] = queue.end
    sort_descending(traffic.held[start:], int(queue.count), traffic.ranks)
    return int(queue.end)


@inlined
def _is_held(verdict: Verdict, number: int) -> bool:
    return bool(verdict.reasons[number] == codes.CAPACITY or verdict.reasons[number] == codes.SWAP)


@inlined
def _call_next(traffic: Traffic, top: int, node: int, rank: int) -> int:
    """Put into the round's heap the first of a node's queue who ranks no higher than this."""
    queue, onward = traffic.queues[node], traffic.onward
    index, end = int(queue.start), int(queue.end)
    while index < end:
        middle = (index + end) // 2
        if traffic.ranks[traffic.held[middle]] > rank:
            index = middle + 1
        else:
            end = middle
    while onward[index] != index:
        onward[index] = onward[onward[index]]
        index = int(onward[index])
    if index >= queue.end:
        return top
    queue.is_due = True
    return linked_push(traffic.entrants, top, index, -traffic.ranks[traffic.held[index]])
