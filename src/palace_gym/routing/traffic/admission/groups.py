"""Who goes through a narrow place when.

An agent is admitted by a booking of its whole way through. To make room for one, a small group is planned
afresh, one after another, and the drafts replace their plans if the weighted delay falls. That is a large
neighbourhood search (Li et al., 2021). Convoys, turns at a lane and queues outside a dock all come from it.
"""

from palace_gym.chance import draw
from palace_gym.compiled import Ints, inlined, inner, steady, tight_kernel
from palace_gym.palace.floor import Floor
from palace_gym.record.codes import NONE
from palace_gym.routing.traffic.admission.routes import ASIDE, draft_route, way_on
from palace_gym.routing.traffic.admission.timetable import Timetable, drop_visits, is_narrow
from palace_gym.routing.traffic.admission.windows import (
    ALL,
    DRAFTED,
    OUTSIDE,
    QUEUED,
    Drafts,
    keeps_route,
    list_rivals,
)
from palace_gym.search.rows import Rows

UNBOOKED_STEPS = 1 << 20  # the delay of an agent that has no way to its target
_UNBOOKED_COST = 1 << 40
_LARGEST_GROUP = 12
_TRIES, _TRIES_UNBOOKED = 3, 8  # for one agent, until its plan changes
_TRIES_TO_REST = 32  # a goal comes only once, and may shut others out
_MOST_TURNS = 32
_REORDERS = 5  # how often a member that finds no way may be moved to the front


@steady
@tight_kernel
def admit(
    floor: Floor, hops: Rows, order: Ints, table: Timetable, drafts: Drafts, key: int, effort: int
) -> int:
    """Improve the plans of the delayed, until `effort` expansions are spent or each has had its tries.

    Returns the expansions. An agent with a new target has its first try whatever they come to.
    """
    search = drafts.search[0]
    search.expansions = 0
    for turn in range(_MOST_TURNS):
        is_due = False
        for i in range(2 * len(order)):  # first those who have no way at all, each time from another
            agent = order[(i + search.now) % len(order)]
            booking = table.bookings[agent]
            if booking.start == NONE or booking.is_fixed or (booking.arrival == NONE) != (i < len(order)):
                continue
            is_first = booking.tries < 0
            most = _TRIES_TO_REST if booking.rests else _TRIES_UNBOOKED if booking.arrival == NONE else _TRIES
            has_tries = booking.tries < most
            if (is_first or (has_tries and search.expansions < effort)) and _booked_delay(table, agent) > 0:
                booking.tries += 1
                _try_group(floor, hops, table, drafts, agent, draw(key, agent, turn))
                is_due = True
        if not is_due:
            break
    return int(search.expansions)


@inlined
def _delay(table: Timetable, agent: int, arrival: int, beyond: int) -> int:
    booking = table.bookings[agent]
    if booking.row == NONE:
        return 0
    if arrival == NONE:
        return UNBOOKED_STEPS
    return max(0, int(table.visits[arrival].enter) + int(beyond) - int(booking.soonest))


@inlined
def _booked_delay(table: Timetable, agent: int) -> int:
    return _delay(table, agent, table.bookings[agent].arrival, table.bookings[agent].beyond)


@inlined
def _drafted_delay(table: Timetable, drafts: Drafts, agent: int) -> int:
    return _delay(table, agent, drafts.members[agent].arrival, drafts.members[agent].beyond)


@inlined
def _cost(table: Timetable, agent: int, delay: int) -> int:
    """To have no way costs the same for all, so that nobody gains by taking another's."""
    return _UNBOOKED_COST if delay == UNBOOKED_STEPS else int(table.bookings[agent].weight) * delay


@inner
def _try_group(floor: Floor, hops: Rows, table: Timetable, drafts: Drafts, seed: int, lot: int) -> None:
    """Draft the seed and whom it displaces. One that finds no way goes to the front, and all start again."""
    trial, group = drafts.trial[0], drafts.group
    trial.seed, trial.count = seed, 1
    group[0] = seed
    drafts.members[seed].state = QUEUED
    is_unbooked = table.bookings[seed].arrival == NONE
    trial.is_for_seed = is_unbooked and table.bookings[seed].tries > 1 and (lot >> 8) & 1 == 1
    trial.keeps_routes = table.bookings[seed].tries == 0 or (lot >> 16) % 4 < (3 if is_unbooked else 1)
    reorders = _REORDERS if is_unbooked or table.bookings[seed].rests else 1
    for attempt in range(reorders + 1):
        trial.lot = draw(lot, attempt, 0)
        failed = _draft_group(floor, hops, table, drafts)
        if failed == NONE and _gain(table, drafts) > 0:
            _commit(table, drafts)
            break
        for agent in group[: trial.count]:
            _withdraw(table, drafts, agent)
        if failed <= 0:
            break
        for i in range(failed, 0, -1):
            group[i], group[i - 1] = group[i - 1], group[i]
    for agent in group[: trial.count]:
        drafts.members[agent].state = OUTSIDE


@inlined
def _draft_group(floor: Floor, hops: Rows, table: Timetable, drafts: Drafts) -> int:
    """Draft each member in turn, and return the position of one that failed, or NONE.

    Those who only stepped aside have a second turn, the last of them first.
    """
    trial, i = drafts.trial[0], 0
    trial.is_second_turn = False
    while i < trial.count:
        if not _draft(floor, hops, table, drafts, drafts.group[i]):
            return i
        _add_displaced(table, drafts, drafts.group[i])
        if trial.count > _LARGEST_GROUP:
            return 0
        i += 1
    trial.is_second_turn = True
    for i in range(trial.count - 1, -1, -1):
        if _drafted_delay(table, drafts, drafts.group[i]) == UNBOOKED_STEPS:
            _withdraw(table, drafts, drafts.group[i])
            if not _draft(floor, hops, table, drafts, drafts.group[i]):
                return 0
    return NONE


@inner
def _draft(floor: Floor, hops: Rows, table: Timetable, drafts: Drafts, agent: int) -> bool:
    """To the target if it can, and else aside; each first around the others, and then through them."""
    search, trial, booking = drafts.search[0], drafts.trial[0], table.bookings[agent]
    is_second_turn = trial.is_second_turn
    lot = draw(trial.lot, agent, 0)
    search.lot = (lot >> 16) & 0xFFFF
    latest = booking.soonest + max(0, min(_gain(table, drafts) // int(booking.weight), UNBOOKED_STEPS))
    share = ALL // 2 if (lot >> 8) % 4 == 0 else 0
    if agent == trial.seed:  # any way is better than none, so its first must not be at the others' cost
        share = 0 if booking.arrival == NONE else (lot >> 8) % 3 * ALL // 2
        share = ALL if trial.keeps_routes and (lot >> 24) & 3 else share
    search.marks += 1
    _mark_wanted(floor, hops, table, drafts, agent, lot & 1 == 1)
    gives_way = booking.row == NONE
    if not (gives_way or is_second_turn or agent == trial.seed or keeps_route(table, drafts, agent)):
        is_in_the_way = booking.rests and drafts.nodes[booking.target].wanted == search.marks
        gives_way = is_in_the_way or (trial.is_for_seed and drafts.members[trial.seed].state == QUEUED)
    may_give_way = gives_way or is_second_turn or booking.arrival == NONE or trial.is_for_seed
    may_give_way &= agent != trial.seed and not keeps_route(table, drafts, agent)
    for option in range(2 if gives_way else 0, 4 if may_give_way else 2):
        is_bold = option % 2 == 1
        if not (is_bold and (is_second_turn or share == ALL)):
            search.share = 0 if is_second_turn else ALL if is_bold else share
            if draft_route(floor, hops, table, drafts, agent, latest if option < 2 else ASIDE):
                return True
    return False


@inner
def _gain(table: Timetable, drafts: Drafts) -> int:
    """By how much the group's weighted delay falls, if those still queued are not delayed at all."""
    gain = 0
    for agent in drafts.group[: drafts.trial[0].count]:
        delay = _drafted_delay(table, drafts, agent) if drafts.members[agent].state == DRAFTED else 0
        gain += _cost(table, agent, _booked_delay(table, agent)) - _cost(table, agent, delay)
    return gain


@inner
def _mark_wanted(
    floor: Floor, hops: Rows, table: Timetable, drafts: Drafts, agent: int, is_wide: bool
) -> None:
    """Mark the shortest ways of the members that have none yet, and if `is_wide` the nodes beside them."""
    number, trial = drafts.search[0].marks, drafts.trial[0]
    for other in drafts.group[: trial.count]:
        booking, member = table.bookings[other], drafts.members[other]
        if other == agent or keeps_route(table, drafts, other):
            continue
        if booking.row == NONE or (member.state == DRAFTED and member.arrival != NONE):
            continue
        node = NONE if trial.is_for_seed and other != trial.seed else booking.start
        while node != NONE and (node == booking.start or is_narrow(table, node)):
            drafts.nodes[node].wanted = number
            for edge in range(floor.first[node], floor.first[node + int(is_wide)]):
                drafts.nodes[floor.head[edge]].wanted = number
            node = way_on(floor, table, hops[booking.row], node, booking.lacks)


@inner
def _add_displaced(table: Timetable, drafts: Drafts, agent: int) -> None:
    """Queue those outside the group whose plans do not fit with the agent's draft."""
    number = drafts.members[agent].draft if drafts.search[0].share > 0 else NONE
    while number != NONE:
        count = list_rivals(table, drafts, number)
        for rival in drafts.rivals[:count]:
            if drafts.members[rival].state == OUTSIDE and not table.bookings[rival].is_fixed:
                drafts.members[rival].state = QUEUED
                drafts.group[drafts.trial[0].count] = rival
                drafts.trial[0].count += 1
        number = table.visits[number].next


@inlined
def _withdraw(table: Timetable, drafts: Drafts, agent: int) -> None:
    member = drafts.members[agent]
    if member.state == DRAFTED:
        drop_visits(table, member.draft, NONE)
    member.state = QUEUED


@inner
def _commit(table: Timetable, drafts: Drafts) -> None:
    for agent in drafts.group[: drafts.trial[0].count]:
        booking, member = table.bookings[agent], drafts.members[agent]
        booking.is_set_back |= _drafted_delay(table, drafts, agent) > _booked_delay(table, agent)
        drop_visits(table, booking.first, NONE)
        booking.first, booking.arrival, booking.beyond = member.draft, member.arrival, member.beyond
        booking.tries = 0
        number = member.draft
        while number != NONE:
            table.visits[number].is_draft = False
            number = table.visits[number].next
