"""Rows of distances, each to one target. A row is either written out or read from hub labels."""

import operator
from typing import TYPE_CHECKING, Any

import numpy as np
from numba import types
from numba.extending import overload

from palace_gym.compiled import Ints, Words, inlined, tight_kernel
from palace_gym.compiled.parts import INLINED_OPTIONS
from palace_gym.search.labels import NO_TREE, NUMBER, look_up

if TYPE_CHECKING:  # mypy would take an index of a named tuple for one of its fields
    from typing import dataclass_transform

    @dataclass_transform()
    class NamedTuple: ...

else:
    from typing import NamedTuple

MOST_PAIRS = 16
_NO_LABELS = np.zeros((0, 0), np.uint16)


class Rows(NamedTuple):
    """Read it as `rows[row, node]` or `rows[row][node]`, in a kernel or outside one.

    Small and large floors share this one type, and so they share their compiled kernels.
    """

    written: Words  # [row, node]
    labels: Words = _NO_LABELS  # a pair of rows for each kind of walker
    tree: Ints = NO_TREE

    def __getitem__(self, index: Any) -> Any:
        row, nodes = index if isinstance(index, tuple) else (index, slice(None))
        if row < len(self.written):
            return self.written[row, nodes]
        wanted = np.array(nodes if np.isscalar(nodes) else np.arange(self.written.shape[1])[nodes], np.int64)
        found = np.empty(wanted.shape, np.uint16)
        _read_many(self, int(row), wanted.ravel(), found.ravel())
        return found[()]


class _Row(NamedTuple):
    """What `rows[row]` is in a kernel."""

    rows: Rows
    row: int


@inlined
def labelled_row(rows: Rows, pair: int, target: int) -> int:
    return len(rows.written) + int(rows.tree[NUMBER, target]) * MOST_PAIRS + pair


@inlined
def _read(rows: Rows, row: int, node: int) -> np.uint16:
    beyond = np.int64(row) - len(rows.written)
    if beyond < 0:
        return np.uint16(rows.written[row, node])
    pair, end = beyond % MOST_PAIRS, beyond // MOST_PAIRS
    return np.uint16(look_up(rows.tree, rows.labels, int(pair), int(np.int64(node)), int(end)))


@tight_kernel
def _read_many(rows: Rows, row: int, nodes: Ints, found: Words) -> None:
    for i in range(len(nodes)):
        found[i] = _read(rows, row, nodes[i])


@overload(operator.getitem, jit_options=INLINED_OPTIONS)
def _index_in_kernels(indexed, index):  # type: ignore[no-untyped-def]
    kind = getattr(indexed, "instance_class", None)
    if kind is _Row:
        return lambda indexed, index: _read(indexed.rows, indexed.row, index)
    if kind is Rows and isinstance(index, types.Integer):
        return lambda indexed, index: _Row(indexed, int(np.int64(index)))
    if kind is Rows:
        return lambda indexed, index: _read(indexed, index[0], index[1])
    return None
