"""The two searches behind `find_path`. Costs are worked out only for the edges that a search touches."""

import heapq
from typing import NamedTuple

import numpy as np

from palace_gym.compiled import Flags, Floats, Ints, kernel
from palace_gym.palace.links import LinkGraph
from palace_gym.search.costs import (
    STRUCTURAL_COSTS,
    Weights,
    cosine,
    edge_cost,
    pheromone_cost,
    semantic_cost,
)

FOUND, NO_PATH, GAVE_UP = range(3)
_FORWARD, _BACKWARD = 0, 1


class Terrain(NamedTuple):
    """What a search may use and what it costs. An empty array stands for one that was not given."""

    embeddings: Floats
    success: Floats
    recency: Floats
    traversal: Floats
    open_nodes: Flags
    open_relations: Flags
    weights: Weights


class SearchOutcome(NamedTuple):
    status: int
    edges: Ints
    iterations: int
    expanded: int


@kernel
def search_both_ends(graph: LinkGraph, terrain: Terrain, start: int, goal: int, limit: int) -> SearchOutcome:
    """The cheapest path, by Dijkstra's search from both ends."""
    node_count = len(graph.leaving.start) - 1
    cost = np.full((2, node_count), np.inf)
    via = np.empty((2, node_count), np.int32)
    cosines = np.full(node_count, np.nan)
    cost[_FORWARD, start] = cost[_BACKWARD, goal] = 0.0
    queues = ([(0.0, start)], [(0.0, goal)])
    best, meeting = (0.0, start) if start == goal else (np.inf, -1)
    iterations = expanded = 0
    while queues[0] and queues[1] and queues[0][0][0] + queues[1][0][0] < best:
        if iterations == limit:
            return SearchOutcome(GAVE_UP, np.empty(0, np.int32), iterations, expanded)
        iterations += 1
        # The smaller frontier is the cheaper one to push further.
        side = _FORWARD if len(queues[0]) <= len(queues[1]) else _BACKWARD
        so_far, node = heapq.heappop(queues[side])
        if so_far > cost[side, node]:
            continue
        expanded += 1
        rows = graph.leaving if side == _FORWARD else graph.entering
        for slot in range(rows.start[node], rows.start[node + 1]):
            edge, other = rows.edge[slot], int(rows.other[slot])
            if cost[side, other] <= so_far or not _is_open(terrain, graph.relation[edge], other):
                continue
            entered = other if side == _FORWARD else node
            if np.isnan(cosines[entered]):
                cosines[entered] = cosine(terrain.embeddings[entered], terrain.embeddings[goal])
            total = so_far + _price(terrain, edge, graph.relation[edge], cosines[entered])
            if total < cost[side, other]:
                cost[side, other], via[side, other] = total, edge
                heapq.heappush(queues[side], (total, np.int64(other)))  # type: ignore[misc]
                if total + cost[1 - side, other] < best:
                    best, meeting = total + cost[1 - side, other], other
    if meeting < 0:
        return SearchOutcome(NO_PATH, np.empty(0, np.int32), iterations, expanded)
    first_half = _follow(via[_FORWARD], graph.source, meeting, start)[::-1]
    second_half = _follow(via[_BACKWARD], graph.target, meeting, goal)
    return SearchOutcome(FOUND, np.concatenate((first_half, second_half)), iterations, expanded)


@kernel
def search_adaptively(graph: LinkGraph, terrain: Terrain, start: int, goal: int, limit: int) -> SearchOutcome:
    """A* under a heuristic that can overestimate, so the path may not be the cheapest."""
    rows = graph.leaving
    node_count = len(rows.start) - 1
    cost = np.full(node_count, np.inf)
    via = np.empty(node_count, np.int32)
    closed = np.zeros(node_count, np.bool_)
    cosines = np.full(node_count, np.nan)
    cost[start] = 0.0
    queue = [(0.0, start)]
    iterations = expanded = 0
    while queue:
        if queue[0][1] == goal:
            return SearchOutcome(
                FOUND, _follow(via, graph.source, goal, start)[::-1].copy(), iterations, expanded
            )
        if iterations == limit:
            return SearchOutcome(GAVE_UP, np.empty(0, np.int32), iterations, expanded)
        iterations += 1
        _, node = heapq.heappop(queue)
        if closed[node]:
            continue
        closed[node] = True
        expanded += 1
        for slot in range(rows.start[node], rows.start[node + 1]):
            edge, other = rows.edge[slot], int(rows.other[slot])
            if closed[other] or not _is_open(terrain, graph.relation[edge], other):
                continue
            if np.isnan(cosines[other]):
                cosines[other] = cosine(terrain.embeddings[other], terrain.embeddings[goal])
            total = cost[node] + _price(terrain, edge, graph.relation[edge], cosines[other])
            if total < cost[other]:
                cost[other], via[other] = total, edge
                estimate = adaptive_estimate(cosines[other], rows.start[other + 1] - rows.start[other])
                heapq.heappush(queue, (total + estimate, np.int64(other)))  # type: ignore[misc]
    return SearchOutcome(NO_PATH, np.empty(0, np.int32), iterations, expanded)


@kernel
def adaptive_estimate(cosine_to_goal: float, degree: int) -> float:
    """Near the goal in meaning, trust meaning; far from it, favour well-connected nodes."""
    distance = 1.0 - cosine_to_goal
    connectivity = min(max(degree / 20, 0.1), 1.0)
    detour = 0.5 * distance / connectivity
    return 0.5 * distance + 0.5 * detour if cosine_to_goal < 0.3 else 0.9 * distance + 0.1 * detour


@kernel
def _is_open(terrain: Terrain, relation: int, node: int) -> bool:
    return bool(
        terrain.open_relations[relation] and (not len(terrain.open_nodes) or terrain.open_nodes[node])
    )


@kernel
def _price(terrain: Terrain, edge: int, relation: int, cosine_to_goal: float) -> float:
    pheromone = 1.0
    if len(terrain.success):
        pheromone = pheromone_cost(terrain.success[edge], terrain.recency[edge], terrain.traversal[edge])
    return edge_cost(terrain.weights, semantic_cost(cosine_to_goal), pheromone, STRUCTURAL_COSTS[relation])


@kernel
def _follow(via: Ints, next_node: Ints, node: int, end: int) -> Ints:
    """The edges met on the way from `node` back to the `end` that a search began at."""
    edges = []
    while node != end:
        edges.append(via[node])
        node = next_node[via[node]]
    return np.array(edges, np.int32)
