"""Named tuples of arrays with one more axis in front, for the copy."""

from typing import Any

import numpy as np
from numba.extending import overload

from palace_gym.compiled import Table
from palace_gym.world.state import State


def rows_of(stack: tuple[Any, ...], copy: int) -> tuple[Any, ...]:
    """One copy's view of each array. It also works in kernels."""
    return tuple(array[copy] for array in stack)


@overload(rows_of, strict=False, jit_options={"_nrt": False, "forceinline": True})  # type: ignore[untyped-decorator]
def _compile_rows_of(stack: Any, copy: Any) -> Any:
    # A kernel cannot loop over arrays of different types, so this unrolls as it compiles.
    if len(stack) == 1:
        return lambda stack, copy: (stack[0][copy],)
    return lambda stack, copy: (stack[0][copy],) + rows_of(stack[1:], copy)  # noqa: RUF005


def blank_stack(like: State, copies: int) -> State:
    return State(*(np.zeros((copies, *array.shape), array.dtype) for array in like))


def put_state(stack: State, copy: int, state: State) -> None:
    """The stack's arrays may have grown since a state of this size began."""
    for row, array in zip(rows_of(stack, copy), state, strict=True):
        if row.shape != array.shape:
            _bytes_of(row)[...] = 0
            row = row[tuple(map(slice, array.shape))]
        _bytes_of(row)[...] = _bytes_of(array)


def _bytes_of(array: Table) -> Table:
    """NumPy copies rows with named fields one field at a time, and bytes many times faster."""
    return array.view(np.uint8)
