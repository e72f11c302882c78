"""What each agent may do in this step's window, and how a place looks to it."""

from typing import NamedTuple

import numpy as np

from palace_gym.compiled import Floats, Ints, Table, inlined, inner, row_type, steady, tight_kernel
from palace_gym.palace.floor import NO_EDGE, Floor, edge_between, is_dead_end, may_cross
from palace_gym.record.codes import TURN_LEFT, TURN_RIGHT, WAIT
from palace_gym.routing.lookahead.casts import unsigned, wide
from palace_gym.routing.lookahead.facings import Compass, after_crossing, after_waiting
from palace_gym.routing.lookahead.window import Window, book_all, lift, stop_before
from palace_gym.routing.trips import Trips
from palace_gym.search.distances import UNREACHABLE
from palace_gym.search.guides import NO_ROW, Guide
from palace_gym.search.rows import Rows

_OFF_THE_GUIDE_STEPS = 4  # added for a move beyond what the guide covers
_MEMO_SIZE = 1 << 12


class Outlook(NamedTuple):
    floor: Floor
    trips: Trips
    guide: Guide  # over poses: `node * compass.headings + heading`
    memo: Table  # of the guide's values in this step, where they come from labels and so are slow to read
    compass: Compass
    facings: Ints  # [agent]: now
    order: Ints  # the agents, by right of way
    weights: Floats  # [agent]: what its cost counts for
    key: int


def new_memo() -> Table:
    return np.zeros(_MEMO_SIZE, row_type(tag=np.int64, value=np.int64))


@inlined
def to_go(outlook: Outlook, row: int, node: int, facings: int) -> int:
    """The guide's value at the best of these facings."""
    rows, headings = outlook.guide.to_go, outlook.compass.headings
    if row >= len(rows.written):
        return _to_go_by_labels(rows, outlook.memo, wide(row), headings, wide(node), wide(facings))
    if headings == 1:
        return int(rows.written[unsigned(row), unsigned(node)])
    least = UNREACHABLE
    for heading in range(4):
        value = int(rows.written[unsigned(row), unsigned(4 * node + heading)])
        least = min(least, value if facings >> heading & 1 else UNREACHABLE)
    return least


@inner
def _to_go_by_labels(rows: Rows, memo: Table, row: int, headings: int, node: int, facings: int) -> int:
    least = UNREACHABLE
    for heading in range(headings):
        if facings >> heading & 1:
            pose = headings * node + heading
            entry = memo[pose & (_MEMO_SIZE - 1)]
            if entry.tag != row << 32 | pose:
                entry.tag = row << 32 | pose
                entry.value = rows[row, pose]
            least = min(least, entry.value)
    return least


@inlined
def value_now(outlook: Outlook, agent: int) -> int:
    row = outlook.guide.rows[agent]
    return 0 if row == NO_ROW else to_go(outlook, row, outlook.trips.places[agent], outlook.facings[agent])


@inlined
def value_after(outlook: Outlook, agent: int, before: Table, node: int, facings: int, has_moved: bool) -> int:
    """A step on from `before`. Past the target it goes on falling; an idle agent's counts its moves."""
    row, unit, value = outlook.guide.rows[agent], outlook.guide.unit, int(before["value"])
    if before["has_arrived"]:
        return value - unit + int(has_moved)
    if row == NO_ROW:
        return value + (unit * (1 + int(is_dead_end(outlook.floor, node))) if has_moved else 0)
    known = to_go(outlook, row, node, facings)
    return value + _OFF_THE_GUIDE_STEPS * unit if known == UNREACHABLE else known


@inlined
def is_arrival(trips: Trips, agent: int, node: int) -> bool:
    """Whether the agent is done with its target once it is on this node."""
    return bool(node == trips.targets[agent] and not trips.rests[agent])


@inlined
def steps_held(trips: Trips, agent: int, window_steps: int) -> int:
    """How long it has to stay where it is."""
    if trips.stalled[agent]:
        return window_steps
    return max(int(trips.busy[agent]), int(trips.pinned[agent]))


@inlined
def may_plan(outlook: Outlook, agent: int, edge: int, time: int) -> bool:
    """Nobody takes an edge with no way back or on. Only later moves may leave what the guide covers."""
    floor, row = outlook.floor, outlook.guide.rows[agent]
    if floor.all_bars != 0 and not may_cross(floor, edge, outlook.trips.lacks[agent]):
        return False
    if row == NO_ROW:
        return bool(floor.region[floor.head[edge]] == floor.region[floor.tail[edge]])
    return time > 1 or to_go(outlook, row, floor.head[edge], 0b1111) != UNREACHABLE


@steady
@tight_kernel
def inherit(outlook: Outlook, window: Window, is_booked: bool) -> None:
    """Last step's paths, a step on and padded with a wait, as far as they can still be followed."""
    paths, trips = window.paths, outlook.trips
    steps = paths.shape[1] - 1
    for agent in range(len(paths) if is_booked else 0):
        lift(window, agent)
    for agent in range(len(paths)):
        is_on_its_way = paths[agent, 1] == trips.places[agent]
        for time in range(steps):
            paths[agent, time] = paths[agent, time + 1]
        paths[agent, 0] = trips.places[agent]
        stop_before(window, agent, _first_bad_move(outlook, window, agent) if is_on_its_way else 1)
    book_all(window)


@inlined
def _first_bad_move(outlook: Outlook, window: Window, agent: int) -> int:
    path, facings = window.paths[agent], int(outlook.facings[agent])
    held = steps_held(outlook.trips, agent, len(path))
    for time in range(1, len(path)):
        if path[time] == path[time - 1]:
            facings = after_waiting(outlook.compass, facings)
            continue
        edge = edge_between(outlook.floor, path[time - 1], path[time])
        if time <= held or edge == NO_EDGE or not may_plan(outlook, agent, edge, time):
            return time
        if not facings & after_crossing(outlook.compass, edge):
            return time
        facings = after_crossing(outlook.compass, edge)
    return len(path)


@steady
@tight_kernel
def find_turns(outlook: Outlook, window: Window, turns: Ints) -> None:
    """One that stays in this step turns toward its next move or, if it has none, the guide's way."""
    for agent in range(len(turns)):
        path, facings = window.paths[agent], int(outlook.facings[agent])
        turns[agent] = WAIT
        if path[1] != path[0] or outlook.trips.pinned[agent] or facings == 0b1111:
            continue
        wanted = _best_facing(outlook, agent)
        for time in range(len(path) - 1, 1, -1):
            if path[time - 1] == path[0] and path[time] != path[0]:
                wanted = after_crossing(outlook.compass, edge_between(outlook.floor, path[0], path[time]))
        if wanted != facings:
            turns[agent] = TURN_LEFT if wanted == (facings >> 1 | facings << 3) & 0b1111 else TURN_RIGHT


@inlined
def _best_facing(outlook: Outlook, agent: int) -> int:
    row, place, best = outlook.guide.rows[agent], outlook.trips.places[agent], int(outlook.facings[agent])
    for heading in range(0 if row == NO_ROW else 4):
        if to_go(outlook, row, place, 1 << heading) < to_go(outlook, row, place, best):
            best = 1 << heading
    return best
