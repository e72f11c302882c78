"""Room is not time: an edge's length sets its places by the spacing, and its travel time by the speed."""

import math
from typing import NamedTuple

import numpy as np

from palace_gym.compiled import Ints, Table
from palace_gym.errors import InputError
from palace_gym.files.limits import refuse_over
from palace_gym.files.yaml_file import Source
from palace_gym.palace.graph import Palace
from palace_gym.palace.parts import MAX_EDGE_STEPS, Drawing, Edge
from palace_gym.record.codes import NONE
from palace_gym.scenario.spec.site import MotionSpec
from palace_gym.world.policy import Policy
from palace_gym.world.site import FULL_TURN, SITE_EDGE

_LONGEST_MOVE = 10_000  # steps
_SPACING = 1.0  # metres, by default
_SLACK = 1e-9  # so that 0.3 / 0.1 is 3


class Pace(NamedTuple):
    """Speeds in metres a step. Without `step_seconds`, a step is a second."""

    step_seconds: float
    usual: float
    of_roles: list[float]
    spacing: float
    cell: float | None  # the width of a grid's cells, if it is given


def pace_of(motion: MotionSpec, policy: Policy, step_seconds: float | None) -> Pace:
    seconds = step_seconds or 1.0
    speeds = [(role.speed or motion.speed) * seconds for role in policy.roles.values()]
    return Pace(seconds, motion.speed * seconds, speeds, motion.spacing or _SPACING, motion.spacing)


def with_places(drawing: Drawing, pace: Pace, source: Source) -> Drawing:
    """Each edge that has a length gets its `steps`, the number of moves along it."""
    if not any(edge.length for edge in drawing.edges or ()):
        return drawing
    edges = [
        _divided(edge, pace, source.place("palace", "edges", number))
        for number, edge in enumerate(drawing.edges or ())
    ]
    return drawing.model_copy(update={"edges": tuple(edges)})


def _divided(edge: Edge, pace: Pace, place: str) -> Edge:
    if edge.length is None:
        return edge
    if edge.steps > max(1, edge.length / pace.spacing + _SLACK):
        raise InputError(
            f"{place}: {edge.length:g} m has no room for `steps: {edge.steps}` at a spacing of "
            f"{pace.spacing:g} m. Leave out `steps`, which follows from the length."
        )
    if edge.steps > 1:
        return edge
    # A move takes at least a step, so shorter ones would slow the fastest agents down.
    fastest = min(max(pace.of_roles), (edge.speed or math.inf) * pace.step_seconds)
    moves = max(1, math.floor(edge.length / max(pace.spacing, fastest) + _SLACK))
    refuse_over(moves, MAX_EDGE_STEPS, "places on one edge", place)
    return edge.model_copy(update={"steps": moves})


def measured_edges(palace: Palace, pace: Pace, turns: bool, source: Source) -> tuple[Table, Ints]:
    """The site's table of edges, and what each costs in steps at the usual speed.

    A move with no length is as long as the usual speed goes in a step, and nobody makes it faster.
    """
    edges = np.zeros(len(palace.floor.head), SITE_EDGE)
    cost = np.ones(len(palace.floor.head), np.int64)
    edges["metres"] = edges["limit"] = pace.usual
    if palace.cells is not None and pace.cell:
        edges["metres"] = edges["limit"] = pace.cell
        cost[:] = max(1, round(pace.cell / pace.usual))
    edges["lift"] = NONE
    edges["bearing"] = _bearings(palace, source) if turns else NONE
    for number, way in palace.measured.items():
        edge = edges[number]
        written = way.edge
        limit = (written.speed or math.inf) * pace.step_seconds
        if written.length:
            edge.metres = written.length / written.steps
        edge.limit = limit if written.length else min(limit, pace.usual)
        steps = edge.metres / min(pace.usual, edge.limit)
        cost[number] = max(1, round((way.move + 1) * steps) - round(way.move * steps))
    for number, (lift, origin, destination) in palace.rides.items():
        edges[number] = (0, pace.usual, NONE, lift, origin, destination)
        cost[number] = palace.lifts[lift].ride * abs(destination - origin)
    slowest = np.maximum(cost, edges["metres"] / np.minimum(min(pace.of_roles), edges["limit"]))
    for number in np.flatnonzero(slowest > _LONGEST_MOVE)[:1]:
        start, end = (palace.describe(int(nodes[number])) for nodes in (palace.floor.tail, palace.floor.head))
        raise InputError(
            f"{source.place('palace')}: the move from '{start}' to '{end}' takes over "
            f"{_LONGEST_MOVE:,} steps. Check the speeds and rides, or raise `step_seconds`."
        )
    return edges, cost


def _bearings(palace: Palace, source: Source) -> Ints:
    for node in np.flatnonzero(np.isnan(palace.positions).any(axis=1))[:1]:
        raise InputError(
            f"{source.place('motion', 'turning')}: '{palace.describe(int(node))}' has no position, so its "
            "bends are unknown. Give every node `x` and `y`."
        )
    east, south = (palace.positions[palace.floor.head] - palace.positions[palace.floor.tail]).T
    bearings = np.rint(np.arctan2(south, east) / math.tau * FULL_TURN).astype(np.int64) % FULL_TURN
    return np.where((east == 0) & (south == 0), NONE, bearings)
