import numpy as np
from scipy.sparse.csgraph import shortest_path

from palace_gym.palace.floor import adjacency
from palace_gym.palace.nearest import nearest_sources


def test_the_lowest_of_the_nearest_sources_is_chosen():
    rng = np.random.default_rng(0)
    for _ in range(50):
        graph = adjacency(12, *rng.integers(12, size=(2, 16)))
        sources = np.sort(rng.choice(12, 3, replace=False))
        hops = shortest_path(graph, unweighted=True)[sources]
        nearest, moves = nearest_sources(graph, rng.permutation(sources))
        is_reached = np.isfinite(hops.min(axis=0))
        assert nearest.tolist() == np.where(is_reached, sources[hops.argmin(axis=0)], -1).tolist()
        assert moves.tolist() == np.where(is_reached, hops.min(axis=0), 12).tolist()
