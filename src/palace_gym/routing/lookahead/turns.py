"""The turns on the spot that the paths imply."""

from palace_gym.compiled import Ints, inlined, steady, tight_kernel
from palace_gym.palace.floor import edge_between
from palace_gym.record.codes import TURN_LEFT, TURN_RIGHT, WAIT
from palace_gym.routing.lookahead.facings import ANY_FACING, after_crossing
from palace_gym.routing.lookahead.problem import Problem, to_go
from palace_gym.routing.lookahead.window import Window
from palace_gym.search.guides import NO_ROW


@steady
@tight_kernel
def find_turns(problem: Problem, window: Window, turns: Ints) -> None:
    """One that stays in this step turns toward its next move or, if it has none, the guide's way."""
    for agent in range(len(turns)):
        path = window.paths[agent]
        facings = int(problem.facings[agent])
        turns[agent] = WAIT
        if path[1] != path[0] or problem.trips.pinned[agent] or facings == ANY_FACING:
            continue
        wanted = _best_facing(problem, agent)
        for time in range(len(path) - 1, 1, -1):
            if path[time - 1] == path[0] and path[time] != path[0]:
                wanted = after_crossing(problem.compass, edge_between(problem.floor, path[0], path[time]))
        if wanted != facings:
            to_the_left = (facings >> 1 | facings << 3) & ANY_FACING
            turns[agent] = TURN_LEFT if wanted == to_the_left else TURN_RIGHT


@inlined
def _best_facing(problem: Problem, agent: int) -> int:
    row = problem.guide.rows[agent]
    place = problem.trips.places[agent]
    best = int(problem.facings[agent])
    for heading in range(0 if row == NO_ROW else 4):
        if to_go(problem, row, place, 1 << heading) < to_go(problem, row, place, best):
            best = 1 << heading
    return best
