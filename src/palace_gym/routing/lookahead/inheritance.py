"""Each step begins with the paths of the last, so there is always an answer without conflicts."""

from palace_gym.compiled import inlined, steady, tight_kernel
from palace_gym.palace.floor import NO_EDGE, edge_between
from palace_gym.routing.lookahead.facings import after_crossing, after_waiting
from palace_gym.routing.lookahead.problem import Problem, may_plan, steps_held
from palace_gym.routing.lookahead.window import Window, book_all, stop_before, unbook


@steady
@tight_kernel
def inherit(problem: Problem, window: Window, is_booked: bool) -> None:
    """Last step's paths, a step on and padded with a wait, as far as they can still be followed."""
    paths = window.paths
    trips = problem.trips
    steps = paths.shape[1] - 1
    for agent in range(len(paths) if is_booked else 0):
        unbook(window, agent)
    for agent in range(len(paths)):
        is_on_its_way = paths[agent, 1] == trips.places[agent]
        for time in range(steps):
            paths[agent, time] = paths[agent, time + 1]
        paths[agent, 0] = trips.places[agent]
        stop_before(window, agent, _first_bad_move(problem, window, agent) if is_on_its_way else 1)
    book_all(window)


@inlined
def _first_bad_move(problem: Problem, window: Window, agent: int) -> int:
    path = window.paths[agent]
    facings = int(problem.facings[agent])
    held = steps_held(problem.trips, agent, len(path))
    for time in range(1, len(path)):
        if path[time] == path[time - 1]:
            facings = after_waiting(problem.compass, facings)
            continue
        edge = edge_between(problem.floor, path[time - 1], path[time])
        if time <= held or edge == NO_EDGE or not may_plan(problem, agent, edge, time):
            return time
        if not facings & after_crossing(problem.compass, edge):
            return time
        facings = after_crossing(problem.compass, edge)
    return len(path)
