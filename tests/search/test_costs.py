import numpy as np
import pytest

from palace_gym.errors import InputError
from palace_gym.search import costs


def test_an_edge_costs_the_weighted_sum_of_its_three_costs():
    semantic = costs.semantic_cost(0.25)
    pheromone = costs.pheromone_cost(0.4, 1.0, 0.5)
    assert (semantic, pheromone) == pytest.approx((0.75, 1 - 0.2 - 0.3 - 0.1))
    assert costs.edge_cost(costs.CONTEXTS["default"], semantic, pheromone, 0.5) == pytest.approx(0.57)


def test_whole_arrays_are_clamped_and_capped():
    assert costs.semantic_cost(np.array([-0.5, 0.5, 1.5])).tolist() == [1, 0.5, 0]
    success, none = np.array([0.0, 7.0]), np.zeros(2)
    pheromone = costs.pheromone_cost(success, none, none)
    total = costs.edge_cost(costs.CONTEXTS["memory_recall"], none, pheromone, costs.STRUCTURAL_COSTS[[0, 1]])
    assert total == pytest.approx([0.3 + 0.1, 0.15 + 0.14])


def test_a_node_without_an_embedding_has_no_semantic_cost():
    embeddings = np.array([[3.0, 0.0], [0.0, 2.0], [0.0, 0.0]])
    assert [costs.semantic_cost(costs.cosine(row, embeddings[0])) for row in embeddings] == [0, 1, 0]


def test_contexts_are_checked():
    assert [sum(weights) for weights in costs.CONTEXTS.values()] == pytest.approx([1] * 5)
    with pytest.raises(InputError, match="memory_recall"):
        costs.weights_of("memory_recal")
    with pytest.raises(InputError, match="0 or more"):
        costs.weights_of(costs.Weights(-1, 1, 1))
