"""Tuples of arrays, kept as kernels hold them.

Passing a world's hundred arrays from Python takes as long as stepping 30 agents. Packed once, they cost a
copy of their addresses.
"""

from typing import Any

import numba
import numpy as np
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic, overload

from palace_gym.compiled import tight_kernel
from palace_gym.compiled.parts import INLINED_OPTIONS
from palace_gym.compiled.references import passed_as


class Packed:
    """Numbered tuples of one type. It keeps them alive, as their addresses alone would not."""

    def __init__(self, example: tuple[Any, ...], count: int) -> None:
        self._tuples = [example] * count
        self.kind = numba.typeof(example)
        self.rows: Any = self._tuples
        if not numba.config.DISABLE_JIT:
            context = cpu_target.target_context
            words = -(-context.get_abi_sizeof(context.get_value_type(self.kind)) // 8)
            self.rows = np.zeros((count, words), np.int64)
            self._pack = _pack.compile((numba.typeof(self.rows), numba.int64, self.kind))  # type: ignore[attr-defined]

    def put(self, number: int, value: tuple[Any, ...]) -> None:
        """It must have the example's type, which is not checked."""
        self._tuples[number] = value
        if not numba.config.DISABLE_JIT:
            self._pack(self.rows, number, value)

    def compile(self, kernel: Any, *example: Any) -> Any:
        """A tight kernel whose arguments are `rows`, `kind`, and then arguments like these."""
        if numba.config.DISABLE_JIT:
            return kernel
        return kernel.compile(tuple(map(numba.typeof, (self.rows, self.kind, *example))))


def unpack(rows: Any, kind: Any, number: int) -> Any:
    """For tight kernels only, since it counts no references."""
    return rows[number]


@overload(unpack, jit_options=INLINED_OPTIONS)
def _unpack_in_kernels(rows, kind, number):  # type: ignore[no-untyped-def]
    return lambda rows, kind, number: _load(rows[number], kind)


@tight_kernel
def _pack(rows: Any, number: int, value: Any) -> None:
    _store(rows[number], value)


@intrinsic  # type: ignore[untyped-decorator]
def _load(typing: Any, row: Any, kind: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.bitcast(context.make_array(row)(context, builder, values[0]).data, cgutils.voidptr_t)

    return passed_as(kind.instance_type)(row, kind), generate


@intrinsic  # type: ignore[untyped-decorator]
def _store(typing: Any, row: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        start = context.make_array(row)(context, builder, values[0]).data
        size = context.get_abi_sizeof(context.get_value_type(value.referent))
        cgutils.raw_memcpy(builder, start, values[1], cgutils.intp_t(size), 1)
        return context.get_dummy_value()

    return numba.void(row, value), generate
