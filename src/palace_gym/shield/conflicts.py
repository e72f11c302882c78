"""Capacity and swaps: what only several moves together can break.

A node with more agents than its capacity is a vertex conflict, and a swap is an edge conflict.
"""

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
    start=np.int32,  # its part of `Conflicts.held`, once it has had room
    end=np.int32,
    open_in=np.int32,  # the last round that it began with room
    is_due=np.bool_,  # one of them is in the heap for this round
    is_listed=np.bool_,  # for the next round
)


class Conflicts(NamedTuple):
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


def new_conflicts(floor: Floor, agents: int) -> Conflicts:
    nodes, edges = np.zeros(len(floor.capacity), _NODE), np.zeros(len(floor.head), _EDGE)
    members = np.zeros(agents, _AGENT)
    nodes["lowest"] = edges["best"] = members["first"] = NONE
    return Conflicts(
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
def count_moves(floor: Floor, state: State, verdict: Verdict, conflicts: Conflicts) -> bool:
    """Tally the verdict's moves, and say whether any conflict."""
    conflict = False
    for number in range(len(state.agents)):
        node, edge = verdict.decisions[number], verdict.edges[number]
        if node < 0:
            node = state.agents[number].node
        elif edge != NO_EDGE:
            conflicts.edges[edge].crossing += 1
            conflict |= is_opposed(floor, conflicts, edge)
        conflicts.agents[number].wanted = node
        conflicts.nodes[node].load += 1
        conflict |= conflicts.nodes[node].load > floor.capacity[node]
    return conflict


@inner
def clear_counts(state: State, verdict: Verdict, conflicts: Conflicts) -> None:
    for number in range(len(state.agents)):
        wanted = conflicts.nodes[conflicts.agents[number].wanted]
        wanted.load, wanted.lowest = 0, NONE
        conflicts.nodes[state.agents[number].node].load = 0
        if verdict.edges[number] != NO_EDGE:
            edge = conflicts.edges[verdict.edges[number]]
            edge.crossing, edge.best = 0, NONE


@inlined
def is_opposed(floor: Floor, conflicts: Conflicts, edge: int) -> bool:
    return bool(floor.reverse[edge] != NO_EDGE and conflicts.edges[floor.reverse[edge]].crossing > 0)


@inner
def hold_conflicts(floor: Floor, state: State, verdict: Verdict, conflicts: Conflicts) -> None:
    """Hold moves until nothing is violated, then release whoever can move after all."""
    ranks = conflicts.ranks
    for number in range(len(state.agents)):
        if verdict.decisions[number] >= 0:
            ranks[number] = rank_of(state, number)
            node, edge = conflicts.nodes[verdict.decisions[number]], conflicts.edges[verdict.edges[number]]
            node.lowest = linked_push(conflicts.entrants, int(node.lowest), number, ranks[number])
            if edge.best == NONE or ranks[number] > ranks[edge.best]:
                edge.best = number
    for number in range(len(state.agents)):
        if verdict.decisions[number] >= 0 and floor.reverse[verdict.edges[number]] != NO_EDGE:
            own = conflicts.edges[verdict.edges[number]]
            against = conflicts.edges[floor.reverse[verdict.edges[number]]]
            if against.best != NONE and ranks[against.best] >= ranks[own.best]:
                _hold(state, verdict, conflicts, number, codes.SWAP)
    for number in range(len(state.agents)):
        _thin_out(floor, state, verdict, conflicts, conflicts.agents[number].wanted)
        if verdict.reasons[number] == codes.SWAP:
            _thin_out(floor, state, verdict, conflicts, state.agents[number].node)
    _release_by_rank(floor, state, verdict, conflicts)


@inlined
def _hold(state: State, verdict: Verdict, conflicts: Conflicts, number: int, reason: int) -> None:
    verdict.decisions[number] = WAIT
    verdict.reasons[number] = reason
    _shift(state, verdict, conflicts, number, -1)


@inlined
def _shift(state: State, verdict: Verdict, conflicts: Conflicts, number: int, forward: int) -> None:
    conflicts.edges[verdict.edges[number]].crossing += forward
    conflicts.nodes[conflicts.agents[number].wanted].load += forward
    conflicts.nodes[state.agents[number].node].load -= forward


@inlined
def _thin_out(floor: Floor, state: State, verdict: Verdict, conflicts: Conflicts, node: int) -> None:
    """Hold the lowest-ranked entrants of an overfull node, and so on where they now stay."""
    size = 0
    while True:
        spot = conflicts.nodes[node]
        lowest = int(spot.lowest)
        if lowest != NONE and spot.load > floor.capacity[node]:
            spot.lowest = linked_remove(conflicts.entrants, lowest, lowest)
            if verdict.decisions[lowest] >= 0:
                _hold(state, verdict, conflicts, lowest, codes.CAPACITY)
                conflicts.pending[size] = state.agents[lowest].node
                size += 1
        elif size > 0:
            size -= 1
            node = conflicts.pending[size]
        else:
            return


@inner
def _release_by_rank(floor: Floor, state: State, verdict: Verdict, conflicts: Conflicts) -> None:
    """In rounds. Each goes down the ranks of those whose node had room at its start, and frees who can move.

    One free place can go round a ring of full rooms for thousands of rounds, so a round visits only the
    queues that have room.
    """
    listed = _form_queues(floor, verdict, conflicts)
    count = turn = 0
    while listed > 0:
        turn += 1
        top = EMPTY
        for node in conflicts.pending[:listed]:
            conflicts.queues[node].is_listed = False
            if conflicts.nodes[node].load < floor.capacity[node]:
                if conflicts.queues[node].open_in == 0:
                    count = _line_up(conflicts, node, count)
                conflicts.queues[node].open_in = turn
                top = _call_next(conflicts, top, node, _HIGHEST_RANK)
        listed = 0
        while top != EMPTY:
            number = conflicts.held[top]
            conflicts.onward[top] = top + 1  # for good: an edge that is opposed stays so
            top = linked_remove(conflicts.entrants, top, top)
            wanted, origin = conflicts.agents[number].wanted, state.agents[number].node
            conflicts.queues[wanted].is_due = False
            if not is_opposed(floor, conflicts, verdict.edges[number]):
                verdict.decisions[number] = wanted
                verdict.reasons[number] = CLEAR
                _shift(state, verdict, conflicts, number, 1)
                if conflicts.queues[origin].count > 0 and not conflicts.queues[origin].is_listed:
                    conflicts.queues[origin].is_listed = True
                    conflicts.pending[listed] = origin
                    listed += 1
            for node in (wanted, origin):
                queue = conflicts.queues[node]
                has_room = conflicts.nodes[node].load < floor.capacity[node]
                if has_room and queue.open_in == turn and not queue.is_due:
                    top = _call_next(conflicts, top, node, conflicts.ranks[number])
    for number in conflicts.held[:count]:
        queue = conflicts.queues[conflicts.agents[number].wanted]
        queue.count = queue.open_in = 0
    for number in range(len(state.agents)):
        if _is_held(verdict, number):
            conflicts.queues[conflicts.agents[number].wanted].count = 0


@inlined
def _form_queues(floor: Floor, verdict: Verdict, conflicts: Conflicts) -> int:
    """Chain the held by the node that they want. List the nodes with room in `pending`, and count those."""
    listed = 0
    for number in range(len(conflicts.agents)):
        if _is_held(verdict, number) and not is_opposed(floor, conflicts, verdict.edges[number]):
            node = conflicts.agents[number].wanted
            queue = conflicts.queues[node]
            conflicts.agents[number].other, queue.first = queue.first, number
            queue.count += 1
            if queue.count == 1 and conflicts.nodes[node].load < floor.capacity[node]:
                conflicts.pending[listed] = node
                listed += 1
    return listed


@inlined
def _line_up(conflicts: Conflicts, node: int, start: int) -> int:
    """Write a node's queue into `held` by rank, and return where it ends."""
    queue = conflicts.queues[node]
    queue.start, queue.end = start, start + queue.count
    number = queue.first
    for index in range(start, queue.end):
        conflicts.held[index], conflicts.onward[index] = number, index
        number = conflicts.agents[number].other
    conflicts.onward[queue.end] = queue.end
    sort_descending(conflicts.held[start:], int(queue.count), conflicts.ranks)
    return int(queue.end)


@inlined
def _is_held(verdict: Verdict, number: int) -> bool:
    return bool(verdict.reasons[number] == codes.CAPACITY or verdict.reasons[number] == codes.SWAP)


@inlined
def _call_next(conflicts: Conflicts, top: int, node: int, rank: int) -> int:
    """Put into the round's heap the first of a node's queue who ranks no higher than this."""
    queue, onward = conflicts.queues[node], conflicts.onward
    index, end = int(queue.start), int(queue.end)
    while index < end:
        middle = (index + end) // 2
        if conflicts.ranks[conflicts.held[middle]] > rank:
            index = middle + 1
        else:
            end = middle
    while onward[index] != index:
        onward[index] = onward[onward[index]]
        index = int(onward[index])
    if index >= queue.end:
        return top
    queue.is_due = True
    return linked_push(conflicts.entrants, top, index, -conflicts.ranks[conflicts.held[index]])
