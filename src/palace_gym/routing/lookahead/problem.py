"""The problem of one step: what each agent may do in the window, and the guide's value of doing it."""

from typing import NamedTuple

import numpy as np

from palace_gym.compiled import Floats, Ints, Table, inlined, inner, row_type
from palace_gym.palace.floor import Floor, is_dead_end, may_cross
from palace_gym.routing.lookahead.casts import unsigned, wide
from palace_gym.routing.lookahead.facings import ANY_FACING, Compass
from palace_gym.routing.trips import Trips
from palace_gym.search.distances import UNREACHABLE
from palace_gym.search.guides import NO_ROW, Guide
from palace_gym.search.rows import Rows

_OFF_THE_GUIDE_STEPS = 4  # added for a move beyond what the guide covers
_MEMO_SIZE = 1 << 12


class Problem(NamedTuple):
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
def to_go(problem: Problem, row: int, node: int, facings: int) -> int:
    """The guide's value at the best of these facings."""
    rows = problem.guide.to_go
    headings = problem.compass.headings
    if row >= len(rows.written):
        return _to_go_by_labels(rows, problem.memo, wide(row), headings, wide(node), wide(facings))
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
def value_now(problem: Problem, agent: int) -> int:
    row = problem.guide.rows[agent]
    return 0 if row == NO_ROW else to_go(problem, row, problem.trips.places[agent], problem.facings[agent])


@inlined
def value_after(problem: Problem, agent: int, before: Table, node: int, facings: int, has_moved: bool) -> int:
    """A step on from `before`. Past the target it goes on falling; an idle agent's counts its moves."""
    row = problem.guide.rows[agent]
    unit = problem.guide.unit
    value = int(before["value"])
    if before["has_arrived"]:
        return value - unit + int(has_moved)
    if row == NO_ROW:
        return value + (unit * (1 + int(is_dead_end(problem.floor, node))) if has_moved else 0)
    known = to_go(problem, row, node, facings)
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
def may_plan(problem: Problem, agent: int, edge: int, time: int) -> bool:
    """Nobody takes an edge with no way back or on. Only later moves may leave what the guide covers."""
    floor = problem.floor
    row = problem.guide.rows[agent]
    if floor.all_bars != 0 and not may_cross(floor, edge, problem.trips.lacks[agent]):
        return False
    if row == NO_ROW:
        return bool(floor.region[floor.head[edge]] == floor.region[floor.tail[edge]])
    return time > 1 or to_go(problem, row, floor.head[edge], ANY_FACING) != UNREACHABLE
