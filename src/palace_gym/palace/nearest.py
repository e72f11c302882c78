"""The nearest of several nodes. SciPy's own choice between equals differs with its version."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from palace_gym.compiled import Ints


def nearest_sources(graph: csr_array, sources: Ints) -> tuple[Ints, Ints]:
    """For each node: the lowest of the sources that reach it in the fewest moves, and those moves.

    Where none does, they are -1 and the number of nodes.
    """
    size = graph.shape[0]
    tails, heads = graph.nonzero()
    sources = np.unique(sources)
    # One more node leads to each source at the cost of its number, and a move costs more than any number.
    costs = np.concatenate([np.full(len(tails), size + 1.0), sources + 1.0])
    ends = np.concatenate([tails, np.full(len(sources), size)]), np.concatenate([heads, sources])
    totals = dijkstra(csr_array((costs, ends), shape=(size + 1, size + 1)), indices=size)[:size]
    moves, numbers = np.divmod(np.nan_to_num(totals, posinf=size * (size + 1)).astype(np.int64), size + 1)
    return numbers - 1, moves
