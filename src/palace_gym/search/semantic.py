"""Semantic A*: paths that are cheap in meaning, use and structure, with the reason for each step."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from palace_gym.compiled import Flags, Floats
from palace_gym.errors import InputError, unknown
from palace_gym.palace.links import LinkGraph
from palace_gym.palace.relations import Relation
from palace_gym.search import costs
from palace_gym.search.costs import Weights
from palace_gym.search.semantic_kernels import Terrain, search_adaptively, search_both_ends

Status = Literal["found", "no_path", "gave_up"]
MAX_ITERATIONS = 10_000

_STATUSES: tuple[Status, ...] = ("found", "no_path", "gave_up")
_MODES = {"exact": search_both_ends, "adaptive": search_adaptively}


class EdgePheromones(NamedTuple):
    """Current levels, with an entry per edge."""

    success: Floats
    recency: Floats
    traversal: Floats


@dataclass(frozen=True)
class Step:
    """One edge of a path. The three costs are already weighted, and `cost` is their sum."""

    source: str
    target: str
    relation: str
    semantic: float
    pheromone: float
    structural: float
    cost: float
    explanation: str


@dataclass(frozen=True)
class SearchResult:
    status: Status
    path: list[int]  # nodes, from the start to the goal
    edges: list[int]
    cost: float | None
    steps: list[Step]
    iterations: int  # entries taken from the queues
    nodes_expanded: int


def find_path(
    graph: LinkGraph,
    start: int,
    goal: int,
    *,
    embeddings: Floats | None = None,
    pheromones: EdgePheromones | None = None,
    context: str | Sequence[float] = "default",
    mode: str = "exact",
    floor_only: bool = False,
    open_nodes: Flags | None = None,
    max_iterations: int = MAX_ITERATIONS,
    names: Sequence[str] | None = None,
) -> SearchResult:
    """Search from `start` to `goal`: `exact` finds the cheapest path, `adaptive` a good one.

    `embeddings` has a row per node, all zero where a node has none. A path uses only `open_nodes`,
    and with `floor_only` only walkable edges. `names` are for the steps' explanations.
    """
    if mode not in _MODES:
        raise unknown("mode", mode, _MODES)
    if max_iterations < 1:
        raise InputError(f"max_iterations is {max_iterations}. Use 1 or more.")
    for end, node in (("start", start), ("goal", goal)):
        if not 0 <= node < graph.node_count:
            raise InputError(f"the {end} is node {node}. Use 0 to {graph.node_count - 1}.")
    _check_length("names", names, graph.node_count, "node")
    terrain = _terrain(graph, embeddings, pheromones, open_nodes, floor_only, costs.weights_of(context))
    if open_nodes is not None and not (open_nodes[start] and open_nodes[goal]):
        return SearchResult("no_path", [], [], None, [], 0, 0)

    outcome = _MODES[mode](graph, terrain, int(start), int(goal), int(max_iterations))
    status = _STATUSES[outcome.status]
    if status != "found":
        return SearchResult(status, [], [], None, [], outcome.iterations, outcome.expanded)
    edges = outcome.edges.tolist()
    path = [int(start), *graph.target[edges].tolist()]
    levels = [[float(level[edge]) for level in pheromones] if pheromones else [0.0] * 3 for edge in edges]
    labels = [str(node if names is None else names[node]) for node in path]
    steps = explain(path, graph.relation[edges], levels, terrain.embeddings, terrain.weights, labels)
    cost = sum((step.cost for step in steps), 0.0)
    return SearchResult(status, path, edges, cost, steps, outcome.iterations, outcome.expanded)


def explain(
    path: Sequence[int],
    relations: Iterable[int],
    levels: Iterable[Sequence[float]],
    embeddings: Floats,
    weights: Weights,
    labels: Sequence[str],
) -> list[Step]:
    """Cost a path towards its last node, given each edge's relation and three pheromone levels."""
    steps = []
    for head, (source, target), relation, level in zip(
        path[1:], pairwise(labels), relations, levels, strict=True
    ):
        semantic = costs.semantic_cost(costs.cosine(embeddings[head], embeddings[path[-1]]))
        pheromone = costs.pheromone_cost(level[0], level[1], level[2])
        structural = float(costs.STRUCTURAL_COSTS[relation])
        cost = costs.edge_cost(weights, semantic, pheromone, structural)
        name = Relation(relation).name
        meaning = f"{semantic:.2f} from the goal in meaning"
        use = "untrodden" if pheromone == 1 else f"{1 - pheromone:.0%} trodden"
        sentence = f"From {source} by {name} to {target}, {meaning}, on an edge that is {use}: {cost:.3f}."
        parts = (weights.semantic * semantic, weights.pheromone * pheromone, weights.structural * structural)
        steps.append(Step(source, target, name, *parts, cost, sentence))
    return steps


def _terrain(
    graph: LinkGraph,
    embeddings: Floats | None,
    pheromones: EdgePheromones | None,
    open_nodes: Flags | None,
    floor_only: bool,
    weights: Weights,
) -> Terrain:
    """Check sizes here, because kernels do not."""
    vectors = np.zeros((graph.node_count, 0), np.float32) if embeddings is None else np.asarray(embeddings)
    if vectors.ndim != 2:
        raise InputError(f"embeddings have shape {vectors.shape}. Give a matrix with a row per node.")
    _check_length("embeddings", vectors, graph.node_count, "node")
    _check_length("open_nodes", open_nodes, graph.node_count, "node")
    if pheromones and len(pheromones) != len(EdgePheromones._fields):
        raise InputError("pheromones: give three arrays, for success, recency and traversal.")
    for level in pheromones or ():
        _check_length("pheromones", level, len(graph.source), "edge")
    success, recency, traversal = (np.ascontiguousarray(level, float) for level in pheromones or ((), (), ()))
    return Terrain(
        np.ascontiguousarray(vectors, None if vectors.dtype == np.float32 else float),
        success,
        recency,
        traversal,
        np.ascontiguousarray(() if open_nodes is None else open_nodes, bool),
        costs.WALKABLE | (not floor_only),
        weights,
    )


def _check_length(name: str, given: Floats | Flags | Sequence[str] | None, wanted: int, unit: str) -> None:
    if given is not None and len(given) != wanted:
        raise InputError(f"{name}: {len(given)} entries for {wanted} {unit}s. Give one per {unit}.")
