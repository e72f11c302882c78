"""Calling a kernel without Numba's look at the type of every array."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

_Function = TypeVar("_Function", bound=Callable[..., Any])


def steady(compiled: _Function) -> _Function:
    """A kernel for a caller whose arrays always have the same dtype, axes and order.

    Numba works out the type of every array at every call, which takes 13 µs for the rules and a state.
    This looks only at the arguments' classes, so it must never be handed a user's array.
    """
    entries: dict[tuple[type, ...], Callable[..., Any]] = {}

    def call(*arguments: Any) -> Any:
        classes = tuple(map(type, arguments))
        if classes not in entries:
            entries[classes] = compiled.compile(tuple(map(numba.typeof, arguments)))  # type: ignore[attr-defined]
        return entries[classes](*arguments)

    return cast(_Function, call) if hasattr(compiled, "compile") else compiled  # or NUMBA_DISABLE_JIT is set
