"""Refusing a floor whose routes are too long for a table of distances."""

from itertools import permutations

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, dijkstra

from palace_gym.files.limits import MAX_ROUTE_MOVES, refuse_over
from palace_gym.files.yaml_file import Source
from palace_gym.palace.parts import Drawing


def check_drawn_routes(drawing: Drawing, source: Source) -> None:
    """Before memory is spent on the waypoints. Doors can only make a route longer."""
    edges = drawing.edges or ()
    if sum(edge.steps for edge in edges) <= MAX_ROUTE_MOVES:
        return
    moves: dict[tuple[str, str], int] = {}
    for edge in sorted(edges, key=lambda edge: -edge.steps):  # of parallel edges, the shortest stays
        moves[edge.source, edge.target] = edge.steps
        if not edge.one_way:
            moves[edge.target, edge.source] = edge.steps
    for lift in drawing.lifts or ():
        moves |= dict.fromkeys(permutations(lift.stops, 2), 1)
    numbers: dict[str, int] = {}
    ends = np.array([[numbers.setdefault(id, len(numbers)) for id in pair] for pair in moves], np.int32)
    check_routes(csr_array((list(moves.values()), tuple(ends.T)), shape=(len(numbers),) * 2), source)


def check_routes(graph: csr_array, source: Source) -> None:
    """The graph holds each edge's moves. Sweeps to the farthest node and back find a long route."""
    island = connected_components(graph, connection="weak")[1]
    # No route is longer than the longest edges out of all its island's nodes.
    longest_edges = graph.max(axis=1).toarray().ravel()
    for large in np.flatnonzero(np.bincount(island, longest_edges) > MAX_ROUTE_MOVES):
        node = np.argmax(island == large)
        for direction in (graph, graph.T, graph):
            moves = np.nan_to_num(dijkstra(direction, indices=node), posinf=0)
            refuse_over(int(moves.max()), MAX_ROUTE_MOVES, "moves on a route", source.place("palace"))
            if moves.any():
                node = moves.argmax()
