"""One agent's way through the timetable: safe interval path planning (Phillips and Likhachev, 2011).

The search goes on past the target, to a place where the agent can stay for good or to a hall. So nobody is
admitted to a dead end that it could not leave again before the next one comes.
"""

from palace_gym.compiled import Words, inlined, inner
from palace_gym.ordering import heap_drop_least, heap_push
from palace_gym.palace.floor import Floor, may_cross
from palace_gym.record.codes import NONE
from palace_gym.routing.traffic.admission.timetable import (
    FOREVER,
    Timetable,
    add_visit,
    is_narrow,
    spare_rows,
)
from palace_gym.routing.traffic.admission.windows import (
    DRAFTED,
    Drafts,
    add_window,
    end_of,
    is_swap,
    keeps_route,
    list_windows,
)
from palace_gym.routing.traffic.limits import is_in_block, is_in_range
from palace_gym.search.distances import UNREACHABLE
from palace_gym.search.rows import Rows

ASIDE = -1  # in place of a latest arrival: the agent only has to get out of the way
_LABEL_BITS, _TIE_BITS = 22, 16
_LAST_RESORT = (1 << (_TIE_BITS - 1)) - 1  # the tie of stopping where someone else has to pass


@inner
def draft_route(floor: Floor, hops: Rows, table: Timetable, drafts: Drafts, agent: int, latest: int) -> bool:
    """Draft the plan that arrives soonest, if that is by the step `latest`."""
    search, booking = drafts.search[0], table.bookings[agent]
    to_go = hops[max(booking.row, 0)]
    size = _begin(table, drafts, agent, latest == ASIDE)
    while 0 < size < len(drafts.heap) - 1:
        key = drafts.heap[0]
        size = heap_drop_least(drafts.heap, size)
        number = key & ((1 << _LABEL_BITS) - 1)
        label, window, has_arrived = drafts.labels[number], drafts.windows[number >> 1], number & 1
        is_last_resort = (key >> _LABEL_BITS) & ((1 << _TIE_BITS) - 1) == _LAST_RESORT
        if label.is_closed and not is_last_resort:
            continue
        label.is_closed = True
        search.expansions += 1
        if not is_narrow(table, window.node):
            is_end = has_arrived == 1 or _is_through(floor, table, to_go, agent, window.node)
        elif has_arrived and window.end == FOREVER:
            is_end = is_last_resort or not _is_in_the_way(table, drafts, window.node)
            if not is_end:
                size = _push(drafts, size, number, _LAST_RESORT)
        else:
            is_end = False
        if is_end:
            return _write(table, drafts, to_go, number, latest == ASIDE)
        size = _expand(floor, to_go, table, drafts, size, number, latest)
    return False


@inlined
def _begin(table: Timetable, drafts: Drafts, agent: int, steps_aside: bool) -> int:
    """The search begins where the agent is or, if it keeps its route, on its target."""
    search, booking = drafts.search[0], table.bookings[agent]
    search.number += 1
    search.agent, search.windows = agent, 0
    node, enter, free = booking.start, search.now, booking.ready + 1
    last, parent, moves = booking.first, NONE, 0
    while keeps_route(table, drafts, agent) and last != booking.arrival:
        parent = _add_label(drafts, node, enter, free, FOREVER, table.visits[last].entrance, parent, 0)
        last = table.visits[last].next
        node, enter = table.visits[last].node, table.visits[last].enter
        free = enter + table.visits[last].stay
        moves += 1
    entrance = NONE if last == NONE else table.visits[last].entrance
    list_windows(table, drafts, node, entrance)
    end = enter + 1  # it is there, whatever the timetable says
    for index in range(drafts.nodes[node].first, search.windows):
        if drafts.windows[index].start <= enter + 1:
            end = max(end, drafts.windows[index].end)
    if free > end or search.windows == len(drafts.windows):
        return 0
    is_there = moves > 0 or (node == booking.target and (end == FOREVER or not booking.rests))
    number = _add_label(drafts, node, enter, free, end, entrance, parent, int(steps_aside or is_there))
    drafts.labels[number].moves = moves
    return _push(drafts, 0, number, 0)


@inner
def _add_label(
    drafts: Drafts, node: int, enter: int, free: int, end: int, entrance: int, parent: int, has_arrived: int
) -> int:
    add_window(drafts, node, enter, end, entrance)
    number = 2 * (int(drafts.search[0].windows) - 1) + has_arrived
    label = drafts.labels[number]
    label.enter, label.free = enter, free
    label.arrived, label.parent = enter, parent
    return number


@inlined
def _expand(
    floor: Floor,
    to_go: Words,
    table: Timetable,
    drafts: Drafts,
    size: int,
    number: int,
    latest: int,
) -> int:
    """Open each window of each neighbour, at the first step at which the agent can be in it."""
    label, window, has_arrived = drafts.labels[number], drafts.windows[number >> 1], number & 1
    agent, place = drafts.search[0].agent, window.node
    for edge in range(floor.first[place], floor.first[place + 1]):
        node = floor.head[edge]
        if drafts.is_closed[node] or not may_cross(floor, edge, table.bookings[agent].lacks):
            continue
        if not is_in_range(table.batteries, agent, label.moves, node):
            continue
        is_lost = floor.region[node] != floor.region[place] if has_arrived else to_go[node] == UNREACHABLE
        if is_lost or not (is_narrow(table, place) or is_narrow(table, node)):
            continue
        entrance = _entrance(table, window.entrance, edge, place, node)
        row = drafts.nodes[node]
        if row.search != drafts.search[0].number or row.entrance != entrance:
            list_windows(table, drafts, node, entrance)
        arrives = not has_arrived and node == table.bookings[agent].target
        stay = int(floor.cost[edge]) + (table.bookings[agent].dwell if arrives else 0)
        for index in range(row.first, row.last):
            enter, end = max(label.free, drafts.windows[index].start), drafts.windows[index].end
            if enter >= end:
                continue
            while enter <= window.end and is_swap(table, drafts, place, node, enter):
                enter += 1
            arrived = label.arrived if has_arrived else enter + stay - 1 + int(to_go[node])
            if enter > window.end or (not has_arrived and arrived > latest):
                break
            is_over = has_arrived == 1 or (arrives and (end == FOREVER or not table.bookings[agent].rests))
            onward = drafts.labels[2 * index + int(is_over)]
            if enter + stay <= end and enter + stay < onward.free and not onward.is_closed:
                onward.enter, onward.free = enter, enter + stay
                onward.arrived, onward.parent = arrived, number
                onward.moves = label.moves + 1
                tie = 2 * (max(enter - arrived, 0) if is_over else int(to_go[node]))
                tie = min(tie + ((drafts.search[0].lot + node) * 40503 >> 12 & 1), _LAST_RESORT - 1)
                tie += 0 if is_over else _LAST_RESORT + 1
                size = _push(drafts, size, 2 * index + int(is_over), tie)
    return size


@inlined
def _push(drafts: Drafts, size: int, number: int, tie: int) -> int:
    """The soonest arrival first; then the shortest way on from the target, or the nearest; then by lot."""
    if size == len(drafts.heap):
        return size
    steps = int(drafts.labels[number].arrived) - int(drafts.search[0].now)
    return heap_push(drafts.heap, size, (steps << _TIE_BITS | int(tie)) << _LABEL_BITS | int(number))


@inlined
def _entrance(table: Timetable, entrance: int, edge: int, place: int, node: int) -> int:
    blocks, found = table.blocks, NONE
    for i in range(blocks.first_block[node], blocks.first_block[node + 1]):
        if blocks.same_direction[blocks.block_of[i]]:
            if not is_in_block(blocks, place, blocks.block_of[i]):
                return edge
            found = entrance
    return found


@inlined
def way_on(floor: Floor, table: Timetable, to_go: Words, node: int, lacks: int) -> int:
    """The next node of a shortest way, or NONE at its end. Of several, one in a narrow place."""
    found, least = NONE, 2 * int(to_go[node]) + 2
    for edge in range(floor.first[node], floor.first[node + 1]):
        rank = 2 * (int(to_go[floor.head[edge]]) + int(floor.cost[edge]))
        rank += int(not is_narrow(table, floor.head[edge]))
        if rank < least and may_cross(floor, edge, lacks):
            found, least = floor.head[edge], rank
    return found


@inlined
def _is_through(floor: Floor, table: Timetable, to_go: Words, agent: int, node: int) -> bool:
    """Whether the router can take the agent on from this node of a hall."""
    start = table.bookings[agent].start
    if not is_narrow(table, start) and to_go[node] >= to_go[start]:
        return False
    ahead = way_on(floor, table, to_go, node, table.bookings[agent].lacks)
    return ahead == NONE or not is_narrow(table, ahead)


@inlined
def _is_in_the_way(table: Timetable, drafts: Drafts, node: int) -> bool:
    """Whether to stay here for good would fill a node that someone still has to pass."""
    if drafts.nodes[node].wanted != drafts.search[0].marks:
        return False
    staying, number = 1, table.first_at[node]
    while number != NONE:
        staying += int(end_of(table, drafts, number) == FOREVER)
        number = table.visits[number].other
    is_in_blocks = table.blocks.first_block[node] < table.blocks.first_block[node + 1]
    return bool(is_in_blocks or staying >= table.room[node])


@inner
def _write(table: Timetable, drafts: Drafts, to_go: Words, last: int, steps_aside: bool) -> bool:
    agent, length, number = drafts.search[0].agent, 0, last
    while number != NONE:
        length += 1
        number = drafts.labels[number].parent
    if length > spare_rows(table):
        return False
    member, number = drafts.members[agent], last
    member.state, member.draft, member.arrival, member.beyond = DRAFTED, NONE, NONE, 0
    while number != NONE:
        label, window = drafts.labels[number], drafts.windows[number >> 1]
        member.draft = add_visit(table, agent, window.node, label.enter, member.draft)
        visit = table.visits[member.draft]
        visit.stay, visit.entrance, visit.is_draft = label.free - label.enter, window.entrance, True
        if not steps_aside and (number & 1 or number == last):
            member.arrival, member.beyond = member.draft, visit.stay - 1 + int(to_go[window.node])
        number = label.parent
    return True
