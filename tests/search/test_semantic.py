import networkx as nx
import numpy as np
import pytest

from palace_gym.errors import InputError
from palace_gym.palace.links import link_graph
from palace_gym.palace.relations import TRAITS, Relation
from palace_gym.search.costs import CONTEXTS
from palace_gym.search.semantic import EdgePheromones, find_path
from palace_gym.search.semantic_kernels import adaptive_estimate


def random_palace(seed):
    """Directed, with loops, parallel edges and parts out of reach."""
    rng = np.random.default_rng(seed)
    nodes = int(rng.integers(2, 60))
    edges = int(rng.integers(1, 6 * nodes))
    graph = link_graph(nodes, *rng.integers(nodes, size=(2, edges)), rng.integers(len(Relation), size=edges))
    levels = EdgePheromones(*rng.uniform(0, 1.5, (3, edges)))
    return rng, graph, rng.normal(0.3, 1, (nodes, 6)).astype(np.float32), levels


def priced_by_formula(graph, embeddings, levels, goal, context, floor_only):
    unit = embeddings.astype(float) / np.linalg.norm(embeddings.astype(float), axis=1, keepdims=True)
    priced = nx.MultiDiGraph()
    priced.add_nodes_from(range(graph.node_count))
    for edge, (tail, head, relation) in enumerate(zip(*graph[:3], strict=True)):
        if TRAITS[relation].walkable or not floor_only:
            scent = np.dot([0.5, 0.3, 0.2], [min(level[edge], 1) for level in levels])
            parts = [np.clip(1 - unit[head] @ unit[goal], 0, 1), 1 - scent, TRAITS[relation].structural_cost]
            priced.add_edge(tail, head, weight=np.dot(CONTEXTS[context], parts))
    return priced


@pytest.mark.parametrize("floor_only", [False, True])
@pytest.mark.parametrize("context", CONTEXTS)
def test_exact_matches_dijkstra_and_adaptive_never_beats_it(context, floor_only):
    statuses = []
    for seed in range(40):
        rng, graph, embeddings, levels = random_palace(seed)
        start, goal = rng.integers(graph.node_count, size=2)
        priced = priced_by_formula(graph, embeddings, levels, goal, context, floor_only)
        options = {"embeddings": embeddings, "pheromones": levels, "context": context}
        exact = find_path(graph, start, goal, floor_only=floor_only, **options)
        adaptive = find_path(graph, start, goal, floor_only=floor_only, mode="adaptive", **options)
        statuses.append(exact.status)
        if not nx.has_path(priced, start, goal):
            assert (exact.status, adaptive.status, exact.cost) == ("no_path", "no_path", None)
            continue
        assert exact.cost == pytest.approx(nx.dijkstra_path_length(priced, start, goal))
        assert adaptive.cost >= exact.cost - 1e-9
        for result in (exact, adaptive):
            assert (result.path[0], result.path[-1]) == (start, goal)
            assert graph.source[result.edges].tolist() == result.path[:-1]
            parts = sum(step.semantic + step.pheromone + step.structural for step in result.steps)
            assert parts == pytest.approx(result.cost)
    assert {"found", "no_path"} == set(statuses)


def diamond():
    return link_graph(4, [0, 1, 0, 2], [1, 3, 2, 3], [Relation.HALL] * 4)


@pytest.mark.parametrize("middle", [1, 2])
def test_meaning_and_success_each_draw_the_path(middle):
    embeddings = np.array([[0, 1], [0, 1], [0, 1], [1, 0]], np.float32)
    embeddings[middle] = 1, 0.2
    assert find_path(diamond(), 0, 3, embeddings=embeddings).path == [0, middle, 3]
    levels = EdgePheromones((diamond().target == middle) * 1.0, np.zeros(4), np.zeros(4))
    assert find_path(diamond(), 0, 3, pheromones=levels).path == [0, middle, 3]


def test_closed_nodes_are_avoided_and_steps_are_explained_by_name():
    result = find_path(diamond(), 0, 3, open_nodes=np.array([1, 0, 1, 1], bool), names="abcd")
    assert result.steps[0].explanation.startswith("From a by HALL to c")
    assert find_path(diamond(), 0, 3, open_nodes=np.array([1, 1, 1, 0], bool)).status == "no_path"


@pytest.mark.parametrize("mode", ["exact", "adaptive"])
def test_giving_up_is_told_from_no_path(mode):
    chain = link_graph(50, range(49), range(1, 50), [Relation.HALL] * 49)
    stopped = find_path(chain, 0, 49, mode=mode, max_iterations=10)
    assert (stopped.status, stopped.iterations) == ("gave_up", 10)
    assert find_path(chain, 49, 0, mode=mode, max_iterations=10).status == "no_path"


def test_the_adaptive_estimate_follows_its_formula():
    assert adaptive_estimate(0.0, 1) == pytest.approx(3.0)
    assert adaptive_estimate(0.5, 10) == pytest.approx(0.9 * 0.5 + 0.1 * 0.5)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"mode": "exakt"}, "exact"),
        ({"embeddings": np.ones((3, 2))}, "one per node"),
        ({"pheromones": EdgePheromones(*np.ones((3, 2)))}, "one per edge"),
        ({"max_iterations": 0}, "1 or more"),
    ],
)
def test_bad_options_are_refused_before_the_kernel(options, message):
    with pytest.raises(InputError, match=message):
        find_path(diamond(), 0, 3, **options)


def test_nodes_out_of_range_are_refused():
    with pytest.raises(InputError, match="goal is node 4"):
        find_path(diamond(), 0, 4)
    with pytest.raises(InputError, match="edge 1: its target is 9"):
        link_graph(2, [0, 0], [1, 9], [0, 0])
