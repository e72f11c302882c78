"""Who is booked to be where, and when. The order of the bookings at a node is its order of entry.

A plan is a chain of visits, and its last visit never ends. So the timetable always holds a plan for every
agent in a narrow place, and those plans fit together, whatever becomes of anyone's next job.
"""

from typing import NamedTuple

import numpy as np

from palace_gym.compiled import Ints, Table, inlined, inner, row_type
from palace_gym.ordering import heap_drop_least, heap_push
from palace_gym.record.codes import NONE
from palace_gym.routing.traffic.limits import Batteries, Blocks, is_in_block, unlimited_batteries

FOREVER = 1 << 30
_VISIT_BITS = 30

VISIT = row_type(
    agent=np.int32,
    node=np.int32,
    enter=np.int32,  # the first step at which the agent is there
    leave=np.int32,  # the first at which it is not
    stay=np.int32,  # the fewest steps between the two
    later=np.int32,  # what `enter` is being put off to
    previous=np.int32,  # in its plan
    next=np.int32,
    other=np.int32,  # the next visit to its node, in no order; or the next unused row
    entrance=np.int32,  # the edge by which the agent came into the one-direction block that it is in
    is_draft=np.bool_,
    is_in_heap=np.bool_,
)
BOOKING = row_type(
    first=np.int32,  # the visit that it is on, or NONE if the router has it
    arrival=np.int32,  # the visit that reaches its target or the hall beyond, or NONE
    beyond=np.int32,  # the steps from there to its target
    target=np.int32,
    lacks=np.int64,
    row=np.int32,  # of the distances to its target, or NONE
    start=np.int32,  # where its plan begins: its place, or the hall's node by which it will go in
    ready=np.int32,  # the first step at which it can set out from there
    soonest=np.int32,  # when it would arrive, were it alone
    dwell=np.int32,  # the steps that it will spend on its target
    since=np.int32,  # when it got this target
    weight=np.int32,  # of a step of its delay
    tries=np.int32,  # at a better plan, since its last
    rests=np.bool_,  # on its target, once there
    is_fixed=np.bool_,  # it cannot make way
    is_set_back=np.bool_,  # in this step it was put off for another, or missed its move
    is_excused=np.bool_,  # for missing it
)
_UNUSED, _SPARE = range(2)


class Timetable(NamedTuple):
    visits: Table
    bookings: Table  # [agent]
    first_at: Ints  # [node]: a visit; the others are chained from it
    room: Ints  # [node]: its capacity; FOREVER in a hall, where the router makes room
    dwell: Ints  # [node]
    blocks: Blocks
    batteries: Batteries
    counters: Ints  # the first unused row of `visits`, and how many there are
    heap: Ints


def new_timetable(room: Ints, dwell: Ints, blocks: Blocks, agents: int) -> Timetable:
    bookings = np.zeros(agents, BOOKING)
    bookings["first"] = bookings["arrival"] = bookings["target"] = NONE
    first_at = np.full(len(room), NONE, np.int32)
    counters = np.array([NONE, 0])
    batteries = unlimited_batteries(agents, len(room))
    visits, heap = np.zeros(0, VISIT), np.zeros(0, np.int64)
    empty = Timetable(visits, bookings, first_at, room, dwell, blocks, batteries, counters, heap)
    return with_spare_rows(empty, 2 * agents)


def with_spare_rows(table: Timetable, spare: int) -> Timetable:
    """Kernels cannot allocate, so their caller keeps rows to spare."""
    if table.counters[_SPARE] >= spare:
        return table
    size, more = len(table.visits), len(table.visits) + spare
    visits = np.zeros(size + more, VISIT)
    visits[:size] = table.visits
    visits["other"][size:] = [*range(size + 1, size + more), table.counters[_UNUSED]]
    table.counters[:] = size, table.counters[_SPARE] + more
    return table._replace(visits=visits, heap=np.zeros(len(visits), np.int64))


@inlined
def spare_rows(table: Timetable) -> int:
    """Those that drafts may use. The rest is kept for agents that have to be halted."""
    return int(table.counters[_SPARE]) - len(table.bookings)


@inlined
def is_narrow(table: Timetable, node: int) -> bool:
    return bool(table.room[node] != FOREVER)


@inner
def add_visit(table: Timetable, agent: int, node: int, enter: int, following: int) -> int:
    """Book a visit that comes before `following`, or never ends if that is NONE."""
    number = int(table.counters[_UNUSED])
    visit = table.visits[number]
    table.counters[_UNUSED] = visit.other
    table.counters[_SPARE] -= 1
    visit.agent, visit.node = agent, node
    visit.enter = visit.later = enter
    visit.leave = FOREVER if following == NONE else table.visits[following].enter
    visit.stay = 1
    visit.previous, visit.next = NONE, following
    visit.entrance = NONE
    visit.is_draft = False
    visit.other = table.first_at[node]
    table.first_at[node] = number
    if following != NONE:
        table.visits[following].previous = number
    return number


@inner
def drop_visits(table: Timetable, number: int, until: int) -> None:
    """Take a plan's visits out of the timetable, up to but not including `until`."""
    visits = table.visits
    while number != until:
        visit = visits[number]
        before = table.first_at[visit.node]
        if before == number:
            table.first_at[visit.node] = visit.other
        else:
            while visits[before].other != number:
                before = visits[before].other
            visits[before].other = visit.other
        visit.other = table.counters[_UNUSED]
        table.counters[_UNUSED] = number
        table.counters[_SPARE] += 1
        number = visit.next
    if until != NONE:
        visits[until].previous = NONE


@inlined
def is_outside(table: Timetable, number: int, block: int) -> bool:
    """Whether there is such a visit, and it is to a node outside the block."""
    return number != NONE and not is_in_block(table.blocks, table.visits[number].node, block)


@inner
def put_off(table: Timetable, number: int, step: int) -> None:
    """Let a visit begin no sooner than `step`, and with it all that come after it in some order of entry.

    That is a longest path in the action dependency graph (Hönig et al., 2019). Visits that did not overlap
    still do not, so no node or block gets fuller than it was going to be. `apply_delays` makes it so.
    """
    visits, blocks = table.visits, table.blocks
    size = _raise(table, 0, number, step)
    while size > 0:
        visit = visits[table.heap[0] & ((1 << _VISIT_BITS) - 1)]
        size = heap_drop_least(table.heap, size)
        visit.is_in_heap = False
        if visit.next != NONE:
            size = _raise(table, size, visit.next, visit.later + visit.stay)
        left = visits[visit.previous].node
        other = table.first_at[left]
        while other != NONE:
            follower = visits[other]
            if follower.enter >= visit.enter and follower.previous != NONE:
                if visits[follower.previous].node == visit.node and follower.enter > visit.enter:
                    size = _raise(table, size, other, visit.later + 1)
                elif table.room[left] < len(table.bookings):
                    size = _raise(table, size, other, visit.later)
            other = follower.other
        for block in blocks.block_of[blocks.first_block[left] : blocks.first_block[left + 1]]:
            if not is_in_block(blocks, visit.node, block):
                size = _raise_entries(table, size, block, visit.enter, visit.later + 1)


@inner
def _raise_entries(table: Timetable, size: int, block: int, after: int, step: int) -> int:
    for node in table.blocks.node_of[table.blocks.first_node[block] : table.blocks.first_node[block + 1]]:
        number = table.first_at[node]
        while number != NONE:
            visit = table.visits[number]
            if visit.enter > after and is_outside(table, visit.previous, block):
                size = _raise(table, size, number, step)
            number = visit.other
    return size


@inner
def _raise(table: Timetable, size: int, number: int, step: int) -> int:
    visit = table.visits[number]
    if visit.later >= step:
        return size
    visit.later = step
    if visit.is_in_heap:
        return size
    visit.is_in_heap = True
    return heap_push(table.heap, size, int(visit.enter) << _VISIT_BITS | int(number))


@inner
def apply_delays(table: Timetable) -> None:
    for agent in range(len(table.bookings)):
        number = table.bookings[agent].first
        while number != NONE:
            visit = table.visits[number]
            visit.enter = visit.later
            number = visit.next
            visit.leave = FOREVER if number == NONE else table.visits[number].later
