"""Semantic A* beside NetworkX, on drawer pairs of a generated palace.

python benchmarks/semantic_search.py [--nodes 100000] [--pairs 200]
"""

import argparse
from time import process_time

import networkx as nx
import numpy as np

from palace_gym.palace.links import link_graph
from palace_gym.palace.relations import Relation
from palace_gym.search import costs
from palace_gym.search.semantic import EdgePheromones, find_path

DIMENSIONS = 384
ROOMS_PER_WING, CLOSETS_PER_ROOM, DRAWERS_PER_CLOSET = 20, 5, 9


def generate(node_count, rng):
    """A hierarchy whose children resemble their parents, with halls, tunnels and similarity links."""
    per_wing = 1 + ROOMS_PER_WING * (1 + CLOSETS_PER_ROOM * (1 + DRAWERS_PER_CLOSET))
    embeddings = [rng.normal(size=(1, DIMENSIONS))]
    levels, links = [np.array([0])], []
    for children, relation in (
        (-(-node_count // per_wing), Relation.CONTAINS),
        (ROOMS_PER_WING, Relation.HAS_ROOM),
        (CLOSETS_PER_ROOM, Relation.HAS_CLOSET),
        (DRAWERS_PER_CLOSET, Relation.HAS_DRAWER),
    ):
        parents = np.repeat(levels[-1], children)
        levels.append(levels[-1][-1] + 1 + np.arange(len(parents)))
        inherited = np.repeat(embeddings[-1], children, axis=0)
        embeddings.append(0.7 * inherited + 0.7 * rng.normal(size=inherited.shape))
        links.append((parents, levels[-1], relation))
    rooms, drawers = levels[2], levels[4]
    ring = rooms.reshape(-1, ROOMS_PER_WING)
    links.append((rooms, np.roll(ring, 1, axis=1).ravel(), Relation.HALL))
    links.append((rooms[::4], rng.permutation(rooms[1::4]), Relation.TUNNEL))
    same_wing = rng.permuted(drawers.reshape(len(ring), -1), axis=1).ravel()
    links.append((drawers, same_wing, Relation.SIMILAR_TO))
    links.append((drawers[::10], rng.choice(drawers, len(drawers[::10])), Relation.SIMILAR_TO))

    ends = np.concatenate([np.stack([a, b, np.full(len(a), relation)], 1) for a, b, relation in links])
    ends = ends[ends[:, 0] != ends[:, 1]]
    ends = ends[np.unique(np.sort(ends[:, :2], axis=1), axis=0, return_index=True)[1]]
    edges = np.concatenate([ends, ends[:, [1, 0, 2]]])
    pheromones = EdgePheromones(*(rng.random((3, len(edges))) * (rng.random(len(edges)) < 0.2)))
    graph = link_graph(drawers[-1] + 1, *edges.T)
    return graph, np.concatenate(embeddings).astype(np.float32), pheromones, drawers


def timed(function, *arguments, **options):
    began = process_time()
    result = function(*arguments, **options)
    return result, 1000 * (process_time() - began)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=100_000)
    parser.add_argument("--pairs", type=int, default=200)
    arguments = parser.parse_args()
    rng = np.random.default_rng(0)
    graph, embeddings, pheromones, drawers = generate(arguments.nodes, rng)
    peer = nx.DiGraph()
    ends = zip(graph.source.tolist(), graph.target.tolist(), strict=True)
    peer.add_edges_from((tail, head, {"number": edge}) for edge, (tail, head) in enumerate(ends))
    pheromone, structural = costs.pheromone_cost(*pheromones), costs.STRUCTURAL_COSTS[graph.relation]
    options = {"embeddings": embeddings, "pheromones": pheromones}
    pairs = rng.choice(drawers, (arguments.pairs, 2)).tolist()

    _, first = timed(find_path, graph, *pairs[0], **options)
    _, repeated = timed(find_path, graph, *pairs[0], **options)
    find_path(graph, *pairs[0], mode="adaptive", **options)
    times = {name: [] for name in ("exact", "adaptive", "dijkstra_path", "bidirectional_dijkstra")}
    expanded, excess, gave_up = [], [], 0
    for start, goal in pairs:
        # NetworkX gets its costs ready-made, outside its time; ours are worked out inside.
        cosines = np.array([costs.cosine(embedding, embeddings[goal]) for embedding in embeddings])
        semantic = costs.semantic_cost(cosines)[graph.target]
        price = costs.edge_cost(costs.CONTEXTS["default"], semantic, pheromone, structural).tolist()

        def weight(tail, head, edge, price=price):
            return price[edge["number"]]

        exact, exact_time = timed(find_path, graph, start, goal, **options)
        adaptive, adaptive_time = timed(find_path, graph, start, goal, mode="adaptive", **options)
        _, one_end_time = timed(nx.dijkstra_path, peer, start, goal, weight)
        (cheapest, _), both_ends_time = timed(nx.bidirectional_dijkstra, peer, start, goal, weight)
        if exact.cost is None or abs(exact.cost - cheapest) > 1e-9:
            raise SystemExit(f"{start} to {goal}: exact gave {exact.status}, {exact.cost}, not {cheapest}")
        for name, spent in zip(times, (exact_time, adaptive_time, one_end_time, both_ends_time), strict=True):
            times[name].append(spent)
        expanded.append(exact.nodes_expanded)
        if adaptive.cost is None:
            gave_up += 1
        elif adaptive.cost > cheapest + 1e-9:
            excess.append(adaptive.cost / cheapest - 1)

    print(f"{graph.node_count} nodes, {len(graph.source)} edges, {len(pairs)} pairs; exact matched on all")
    for name, spent in times.items():
        print(f"{name:24}{np.mean(spent):9.2f} ms  {np.sum(spent) / np.sum(times['exact']):6.1f} x exact")
    print(f"first query {first:.0f} ms (it loads the kernel), repeated {repeated:.2f} ms")
    print(f"exact expanded a median of {np.median(expanded):.0f} nodes, at most {max(expanded)}")
    print(f"adaptive gave up on {gave_up} and missed the cheapest path on {len(excess)}")
    if excess:
        print(f"  by {np.mean(excess):.1%} on average, at most {max(excess):.1%}")


if __name__ == "__main__":
    main()
