"""When a node has room for one more, as one search of admission sees the timetable."""

from typing import NamedTuple

import numpy as np

from palace_gym.compiled import Flags, Ints, Table, inlined, inner, row_type
from palace_gym.record.codes import NONE
from palace_gym.routing.traffic.admission.timetable import FOREVER, Timetable, is_narrow, is_outside

ALL = 256  # a share of the agents
OUTSIDE, QUEUED, DRAFTED = range(3)

SEARCH = row_type(
    number=np.int64,
    marks=np.int64,  # the number that marks the wanted nodes
    agent=np.int32,
    now=np.int32,
    share=np.int32,  # of those outside the group, how many it may displace
    lot=np.int64,  # and which
    windows=np.int32,  # how many are in use
    spans=np.int32,
    expansions=np.int64,  # in this step
)
_TRIAL = row_type(
    seed=np.int32,  # the agent for whose sake a group is planned afresh
    count=np.int32,  # of the group's members
    lot=np.int64,
    is_for_seed=np.bool_,  # the others first get out of its way, wherever they are going
    is_second_turn=np.bool_,  # of those who only stepped aside in the first
    keeps_routes=np.bool_,  # the others change only what they do after their targets
)
_MEMBER = row_type(
    state=np.int8,  # in the group whose plans are being drafted afresh
    draft=np.int32,  # its first visit
    arrival=np.int32,
    beyond=np.int32,
)
_NODE = row_type(
    search=np.int64,  # for which its windows were worked out
    entrance=np.int32,
    first=np.int32,
    last=np.int32,
    wanted=np.int64,  # marked if it lies on the way of someone still to be planned
)
_WINDOW = row_type(node=np.int32, start=np.int32, end=np.int32, entrance=np.int32)
_LABEL = row_type(
    enter=np.int32,
    free=np.int32,  # the first step at which the agent can be on the next node
    arrived=np.int32,  # when it reached its target
    parent=np.int32,
    moves=np.int32,
    is_closed=np.bool_,
)
_SPAN = row_type(start=np.int32, end=np.int32)


class Drafts(NamedTuple):
    """Scratch, which nothing outlasts but the counters of `search`."""

    search: Table  # one row
    trial: Table  # one row
    members: Table  # [agent]
    group: Ints
    rivals: Ints
    nodes: Table
    windows: Table
    labels: Table  # two for a window: on the way to the target, and after it
    heap: Ints
    spans: Table  # when there is no room
    stays: Table  # the visits to one node or block
    is_closed: Flags  # [node]: an escort needs it


def new_drafts(is_closed: Flags, agents: int, size: int) -> Drafts:
    return Drafts(
        np.zeros(1, SEARCH),
        np.zeros(1, _TRIAL),
        np.zeros(agents, _MEMBER),
        np.zeros(agents, np.int32),
        np.zeros(size, np.int32),
        np.zeros(len(is_closed), _NODE),
        np.zeros(size, _WINDOW),
        np.zeros(2 * size, _LABEL),
        np.zeros(4 * size, np.int64),
        np.zeros(size, _SPAN),
        np.zeros(size, _SPAN),
        is_closed,
    )


@inlined
def keeps_route(table: Timetable, drafts: Drafts, agent: int) -> bool:
    booking, trial = table.bookings[agent], drafts.trial[0]
    is_on_its_way = booking.arrival != NONE and booking.arrival != booking.first and not booking.rests
    return bool(trial.keeps_routes and is_on_its_way and agent != trial.seed)


@inlined
def end_of(table: Timetable, drafts: Drafts, number: int) -> int:
    """Until when a visit is in the way: 0 if its plan is going to be replaced, or may be."""
    visit, search = table.visits[number], drafts.search[0]
    if visit.is_draft:
        return int(visit.leave)
    booking, state = table.bookings[visit.agent], drafts.members[visit.agent].state
    may_yield = ((search.lot + visit.agent) * 40503 >> 8) % ALL < search.share and not booking.is_fixed
    if state == OUTSIDE and not may_yield:
        return int(visit.leave)
    if state == DRAFTED or visit.agent == search.agent:
        return 0
    if keeps_route(table, drafts, visit.agent) and visit.enter <= table.visits[booking.arrival].enter:
        return int(visit.enter + visit.stay if number == booking.arrival else visit.leave)
    return int(booking.ready) + 1 if number == booking.first else 0


@inlined
def is_swap(table: Timetable, drafts: Drafts, place: int, node: int, step: int) -> bool:
    """Whether someone comes the other way, if the agent leaves `place` to be on `node` at `step`."""
    number = table.first_at[node]
    while number != NONE:
        visit = table.visits[number]
        is_opposed = visit.leave == step and table.visits[visit.next].node == place
        if is_opposed and end_of(table, drafts, visit.next) > 0:
            return True
        number = visit.other
    return False


@inner
def list_windows(table: Timetable, drafts: Drafts, node: int, entrance: int) -> None:
    """Work out a node's safe intervals, as `drafts.windows[first:last]` of its row."""
    search, row, blocks = drafts.search[0], drafts.nodes[node], table.blocks
    search.spans = 0
    if is_narrow(table, node):
        _add_full_spans(drafts, _add_stays(table, drafts, 0, node, NONE, NONE), table.room[node])
    for block in blocks.block_of[blocks.first_block[node] : blocks.first_block[node + 1]]:
        count = 0
        for member in blocks.node_of[blocks.first_node[block] : blocks.first_node[block + 1]]:
            count = _add_stays(table, drafts, count, member, block, entrance)
        _add_full_spans(drafts, count, blocks.capacity[block])
    row.search, row.entrance, row.first = search.number, entrance, search.windows
    start = search.now
    for i in range(search.spans):
        if drafts.spans[i].start > start:
            add_window(drafts, node, start, drafts.spans[i].start, entrance)
        start = max(start, drafts.spans[i].end)
    if start < FOREVER:
        add_window(drafts, node, start, FOREVER, entrance)
    row.last = search.windows


@inlined
def add_window(drafts: Drafts, node: int, start: int, end: int, entrance: int) -> None:
    number = drafts.search[0].windows
    if number < len(drafts.windows):
        window = drafts.windows[number]
        window.node, window.entrance = node, entrance
        window.start, window.end = start, end
        for label in range(2 * number, 2 * number + 2):
            drafts.labels[label].free = FOREVER
            drafts.labels[label].is_closed = False
        drafts.search[0].windows += 1


@inlined
def _add_stays(table: Timetable, drafts: Drafts, count: int, node: int, block: int, entrance: int) -> int:
    number = table.first_at[node]
    while number != NONE:
        visit, stay = table.visits[number], drafts.stays[min(count, len(drafts.stays) - 1)]
        stay.start, stay.end = visit.enter, end_of(table, drafts, number)
        if stay.end > 0 and block != NONE:  # whoever is leaving a block still counts in that step
            stay.start -= int(is_outside(table, visit.previous, block))
            stay.end += int(is_outside(table, visit.next, block))
            if table.blocks.same_direction[block] and visit.entrance != entrance:
                _add_span(drafts, stay.start, stay.end)
        count += int(stay.end > 0 and count < len(drafts.stays))
        number = visit.other
    return count


@inlined
def _add_full_spans(drafts: Drafts, count: int, capacity: int) -> None:
    for i in range(count if count >= capacity else 0):
        start, end = drafts.stays[i].start, drafts.stays[i].end
        present = 0
        for j in range(count if capacity > 1 else 0):
            if drafts.stays[j].start <= start < drafts.stays[j].end:
                present += 1
                end = min(end, drafts.stays[j].end)
        if capacity == 1 or present >= capacity:
            _add_span(drafts, start, end)


@inlined
def _add_span(drafts: Drafts, start: int, end: int) -> None:
    """They are kept in the order of their starts."""
    spans = drafts.spans
    hole = min(drafts.search[0].spans, len(spans) - 1)
    drafts.search[0].spans = hole + 1
    while hole > 0 and spans[hole - 1].start > start:
        spans[hole].start, spans[hole].end = spans[hole - 1].start, spans[hole - 1].end
        hole -= 1
    spans[hole].start, spans[hole].end = start, end


@inner
def list_rivals(table: Timetable, drafts: Drafts, number: int) -> int:
    """List in `drafts.rivals` whose plans may not fit with this visit, and count them."""
    visit, blocks = table.visits[number], table.blocks
    count = _add_overlaps(table, drafts, 0, number, visit.node, NONE)
    count = count if count >= table.room[visit.node] else 0
    for block in blocks.block_of[blocks.first_block[visit.node] : blocks.first_block[visit.node + 1]]:
        before = count
        for node in blocks.node_of[blocks.first_node[block] : blocks.first_node[block + 1]]:
            count = _add_overlaps(table, drafts, count, number, node, block)
        count = count if count - before >= blocks.capacity[block] or blocks.same_direction[block] else before
    other = NONE if visit.previous == NONE else table.first_at[visit.node]
    while other != NONE and count < len(drafts.rivals):
        rival = table.visits[other]
        if rival.leave == visit.enter and table.visits[rival.next].node == table.visits[visit.previous].node:
            drafts.rivals[count] = rival.agent
            count += 1
        other = rival.other
    return count


@inlined
def _add_overlaps(table: Timetable, drafts: Drafts, count: int, number: int, node: int, block: int) -> int:
    visit, other, margin = table.visits[number], table.first_at[node], int(block != NONE)
    while other != NONE and count < len(drafts.rivals):
        rival = table.visits[other]
        is_current = rival.is_draft or drafts.members[rival.agent].state != DRAFTED
        overlaps = rival.enter < visit.leave + margin and visit.enter < rival.leave + margin
        if rival.agent != visit.agent and is_current and overlaps:
            drafts.rivals[count] = rival.agent
            count += 1
        other = rival.other
    return count
