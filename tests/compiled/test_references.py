from typing import NamedTuple

import numpy as np

from palace_gym.compiled import inner, tight_kernel
from palace_gym.compiled.references import by_reference


class Leaf(NamedTuple):
    weight: int
    nothing: None


class Tree(NamedTuple):
    values: np.ndarray
    leaf: Leaf


@inner
def add_weight(tree, times):
    tree.values[0] += tree.leaf.weight * times
    return tree.values[0]


@tight_kernel
def add_weights(values, weights):
    total = 0
    for weight in weights:
        total += by_reference(add_weight, (Tree(values, Leaf(weight, None)), 10))
    return total


def test_each_call_reads_its_own_tuple_and_writes_through_to_the_arrays():
    values = np.zeros(1, np.int64)
    assert add_weights(values, np.array([1, 2, 3])) == add_weights.py_func(0 * values, [1, 2, 3]) == 100
    assert values[0] == 60
