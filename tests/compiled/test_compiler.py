"""Kernels take shortcuts through Numba. Each must give what Numba itself gives."""

import itertools
import pickle
import subprocess
import sys
from typing import NamedTuple

import numba
import numpy as np
import pytest

from palace_gym.compiled import inlined, inner, kernel, tight_kernel


class Leaf(NamedTuple):
    flag: bool
    weight: int
    nothing: None


class Pair(NamedTuple):
    low: float
    high: float


class Tree(NamedTuple):
    values: np.ndarray
    leaf: Leaf
    pair: Pair


@inner
def add_weight(tree, times):
    tree.values[0] += tree.leaf.weight * times + int(tree.pair.high) * tree.leaf.flag
    return tree.values[0]


@tight_kernel
def add_weights(tree, weights):
    """With the caller's tuple, and then with tuples of its own."""
    total = add_weight(tree, 1)
    for weight in weights:
        total += add_weight(Tree(tree.values, Leaf(False, weight, None), tree.pair), 10)
    return total


@inlined
def tail_of(tree):
    return tree.values[1:], tree.leaf.weight


@kernel
def doubled(values):
    return 2 * values


@kernel
def tails(tree):
    tail, _ = tail_of(tree)
    return tail, doubled(tail)


def new_tree():
    return Tree(np.arange(3), Leaf(True, 5, None), Pair(0.5, 2.5))


def test_each_call_reads_its_own_tuple_and_writes_through_to_the_arrays():
    tree = new_tree()
    weights = np.array([1, 2, 3], np.int32)
    assert add_weights(tree, weights) == add_weights.py_func(new_tree(), weights) == 128
    assert tree.values[0] == 67


def test_an_array_of_a_tuple_is_neither_leaked_nor_freed():
    tree = new_tree()
    before = sys.getrefcount(tree.values)
    for _ in range(3):
        assert [each.tolist() for each in tails(tree)] == [[1, 2], [2, 4]]
    after = sys.getrefcount(tree.values)
    assert after == before


def test_a_users_own_compiled_function_can_call_kernels_and_their_parts():
    own = numba.njit(lambda tree: add_weight(tree, 1) + doubled(tree.values)[1])
    assert own(new_tree()) == 9


def test_a_kernel_can_be_sent_to_another_process():
    code = "import pickle, sys; print(pickle.load(sys.stdin.buffer)(21))"
    sent = pickle.dumps(tight_kernel(lambda number: 2 * number))
    assert subprocess.check_output([sys.executable, "-c", code], input=sent).strip() == b"42"


def test_an_array_of_another_size_of_item_is_refused_where_types_are_not_looked_at():
    weights = np.zeros(0, np.int32)
    entry = add_weights.compile((numba.typeof(new_tree()), numba.typeof(weights)))
    with pytest.raises(TypeError, match="Tree"):
        entry(new_tree()._replace(values=np.zeros(3, np.int8)), weights)


def test_int_min_and_max_have_numbas_values_and_types():
    def mixed(small, unsigned, real, flag):
        wholes = int(small), int(unsigned), int(real), int(flag)
        return wholes, min(small, unsigned), max(small, real), min(real, small, 0), max(unsigned, unsigned)

    ours, numbas = tight_kernel(mixed), numba.njit(mixed)
    for small, unsigned, real in itertools.product((-3, 7), (0, 65_535), (-2.5, 9.9)):
        arguments = np.int8(small), np.uint16(unsigned), real, True
        assert ours(*arguments) == numbas(*arguments)
    assert ours.nopython_signatures == numbas.nopython_signatures


@tight_kernel
def copy_item(table, flags, row, column):
    flags[row] = table[row, column]
    table[0, 0] = table[row, column] / 2


def test_items_are_found_from_either_end_and_cast_as_they_are_stored():
    for row, column in itertools.product(range(-2, 2), range(-3, 3)):
        table, flags = np.arange(6, dtype=np.int16).reshape(2, 3), np.zeros(2, bool)
        expected = table.copy(), flags.copy()
        copy_item(table, flags, np.int32(row), column)
        copy_item.py_func(*expected, row, column)
        assert (table.tolist(), flags.tolist()) == tuple(each.tolist() for each in expected)


@pytest.mark.skipif(not numba.config.BOUNDSCHECK, reason="needs NUMBA_BOUNDSCHECK=1, as in `make test`")
@pytest.mark.parametrize(("row", "column"), [(2, 0), (-3, 0), (0, 3), (0, -4)])
def test_bounds_are_checked_when_numba_is_told_to(row, column):
    with pytest.raises(IndexError):
        copy_item(np.zeros((2, 3), np.int16), np.zeros(2, bool), np.int32(row), column)
