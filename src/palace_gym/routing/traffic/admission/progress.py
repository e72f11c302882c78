"""Keeping the timetable true to where the agents are, and reading their moves from it."""

from palace_gym.compiled import Flags, Ints, inlined, inner, steady, tight_kernel
from palace_gym.palace.floor import Floor, edge_between, may_cross
from palace_gym.record.codes import NONE, WAIT
from palace_gym.routing.traffic.admission.routes import way_on
from palace_gym.routing.traffic.admission.timetable import (
    Timetable,
    add_visit,
    apply_delays,
    drop_visits,
    is_narrow,
    put_off,
)
from palace_gym.routing.traffic.admission.windows import Drafts, list_rivals
from palace_gym.routing.trips import Trips
from palace_gym.search.distances import Distances, row_to
from palace_gym.search.rows import Rows

_APPROACH_MOVES = 4  # how far from a narrow place an agent books its way through
_UNSEEN_MOVES = 4  # how far along its plan an agent may have come between two reports
_WEIGHT = 16
_STEPS_PER_WEIGHT = 8  # an agent's delay weighs more the longer it is on its way, so that none starves


@steady
@tight_kernel
def follow_plans(
    floor: Floor,
    hops: Rows,
    trips: Trips,
    rows: Ints,
    priorities: Ints,
    is_escorted: Flags,
    knocks: Flags,
    table: Timetable,
    drafts: Drafts,
) -> int:
    """Bring every booking up to date, and count the agents that admission has to do with.

    `knocks` marks those whom the router wanted to take into a narrow place, unbooked.
    """
    now, count = drafts.search[0].now, 0
    for agent in range(len(rows)):
        booking = table.bookings[agent]
        _note_trip(floor, hops, trips, table, agent, rows[agent], knocks[agent], now)
        age = (now - booking.since) // _STEPS_PER_WEIGHT
        booking.weight = (_WEIGHT + min(age, 1 << 12)) * (1 + max(int(priorities[agent]), 0))
        if is_escorted[agent]:
            booking.start = NONE
        if not _is_on_plan(floor, trips, table, drafts.is_closed, agent, now):
            _cancel(table, agent)
        count += int(booking.start != NONE)
    for agent in range(len(rows)):
        booking = table.bookings[agent]
        if booking.first == NONE and booking.start != NONE and is_narrow(table, booking.start):
            _halt(table, drafts, agent)
    is_late = False
    for agent in range(len(rows)):
        booking = table.bookings[agent]
        ahead = NONE if booking.first == NONE else table.visits[booking.first].next
        if ahead != NONE and table.visits[ahead].enter <= booking.ready:
            booking.is_set_back |= table.visits[ahead].enter <= now and not booking.is_excused
            put_off(table, ahead, booking.ready + 1)
            is_late = True
        booking.is_excused = False
    if is_late:
        apply_delays(table)
    return count


@inlined
def _note_trip(
    floor: Floor, hops: Rows, trips: Trips, table: Timetable, agent: int, row: int, knocks: bool, now: int
) -> None:
    booking, place = table.bookings[agent], trips.places[agent]
    if trips.targets[agent] != booking.target:
        booking.target, booking.since = trips.targets[agent], now
        booking.arrival, booking.tries = NONE, -1
    booking.tries -= int(booking.tries > 0)  # the others have moved on, so another try may do better
    booking.row, booking.is_fixed, booking.is_set_back = row, trips.stalled[agent], False
    booking.ready = now + max(int(trips.pinned[agent]), int(trips.busy[agent]))
    booking.rests = trips.rests[agent]
    booking.dwell, booking.soonest = 0, booking.ready
    if row != NONE and place != booking.target:
        booking.dwell = int(trips.dwells[agent]) + (0 if trips.rests[agent] else table.dwell[booking.target])
        booking.soonest += int(hops[row, place]) + booking.dwell
    booking.start = place if is_narrow(table, place) else NONE
    if booking.start != NONE or row == NONE or trips.stalled[agent]:
        return
    is_waiting_there = booking.first != NONE and table.visits[booking.first].node == place
    for _ in range(_APPROACH_MOVES):
        ahead = way_on(floor, table, hops[row], place, trips.lacks[agent])
        if ahead == NONE:
            return
        if is_narrow(table, ahead) or knocks or (is_waiting_there and booking.arrival != NONE):
            booking.start = place
            booking.ready += int(hops[row, trips.places[agent]]) - int(hops[row, place])
            return
        place = ahead


@inner
def _is_on_plan(floor: Floor, trips: Trips, table: Timetable, closed: Flags, agent: int, now: int) -> bool:
    """Tick off the visits that the agent has left behind, and say whether the rest can stand."""
    booking, visits = table.bookings[agent], table.visits
    has_news = booking.lacks != trips.lacks[agent]
    booking.lacks = trips.lacks[agent]
    number = booking.first
    for _ in range(_UNSEEN_MOVES):
        if number == NONE:
            return False
        if visits[number].node == booking.start:
            break
        if number == booking.arrival:
            booking.arrival = NONE
        number = visits[number].next
    else:
        return False
    drop_visits(table, booking.first, number)
    booking.first = number
    visit = visits[number]
    visit.enter = visit.later = min(visit.enter, now)
    if visit.next == NONE:
        return is_narrow(table, visit.node)
    if not is_narrow(table, visit.node) and (visit.leave <= booking.ready or booking.arrival == NONE):
        return False  # in a hall it is in nobody's way, so nobody need wait for it
    while has_news and visits[number].next != NONE:
        ahead = visits[number].next
        edge = edge_between(floor, visits[number].node, visits[ahead].node)
        if closed[visits[ahead].node] or not may_cross(floor, edge, booking.lacks):
            return False
        number = ahead
    return not trips.stalled[agent]


@inlined
def _cancel(table: Timetable, agent: int) -> None:
    booking = table.bookings[agent]
    if booking.first != NONE:
        drop_visits(table, booking.first, NONE)
        booking.first, booking.arrival, booking.tries = NONE, NONE, -1
        booking.is_set_back = True


@inner
def _halt(table: Timetable, drafts: Drafts, agent: int) -> None:
    """Book an agent to stay where it is, and likewise all who would then run into one that stays."""
    pending, size = drafts.group, 1
    pending[0] = agent
    while size > 0:
        size -= 1
        booking = table.bookings[pending[size]]
        booking.first = add_visit(table, pending[size], booking.start, drafts.search[0].now, NONE)
        for rival in drafts.rivals[: list_rivals(table, drafts, booking.first)]:
            other = table.bookings[rival]
            if other.first != NONE and table.visits[other.first].next != NONE:
                _cancel(table, rival)
                if is_narrow(table, other.start):
                    pending[size] = rival
                    size += 1


@tight_kernel
def heed_rankings(
    floor: Floor, distances: Distances, trips: Trips, rankings: Ints, targets: Ints, rows: Ints
) -> None:
    """An agent's first choice becomes its target for this step, unless it is the one shortest way anyhow."""
    for agent in range(len(rows)):
        place, choice, lacks = trips.places[agent], rankings[agent, 0], trips.lacks[agent]
        choice = place if choice == WAIT else choice
        is_possible, is_the_way = choice == place, rows[agent] != NONE
        for edge in range(floor.first[place], floor.first[place + 1]):
            if may_cross(floor, edge, lacks):
                to_go, node = distances.hops[max(rows[agent], 0)], floor.head[edge]
                is_possible |= node == choice
                is_the_way &= (int(to_go[node]) + int(floor.cost[edge]) <= to_go[place]) == (node == choice)
        if is_possible and not is_the_way:
            targets[agent] = choice
            rows[agent] = row_to(distances, floor, targets[agent], lacks)


@steady
@tight_kernel
def read_plans(trips: Trips, table: Timetable, now: int, routes: Ints, is_led: Flags, waits: Flags) -> None:
    """Write the next steps of those whom the timetable leads, and mark who has to wait in a hall."""
    for agent in range(len(is_led)):
        booking = table.bookings[agent]
        number = booking.first
        is_led[agent] = False
        if booking.start == NONE:
            waits[agent] = False
            continue
        is_on_its_way = number != NONE and table.visits[number].leave <= booking.ready + 2
        is_going_in = is_on_its_way and table.visits[number].leave == now + 1
        is_led[agent] = is_narrow(table, trips.places[agent]) or is_going_in
        waits[agent] = not is_led[agent] and not (is_on_its_way and trips.places[agent] != booking.start)
        for step in range(routes.shape[1] if is_led[agent] else 0):
            if table.visits[number].leave <= now + 1 + step:
                number = table.visits[number].next
            routes[agent, step] = table.visits[number].node
