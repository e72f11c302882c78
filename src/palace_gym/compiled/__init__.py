"""What every Numba kernel shares: the decorators and the names of array types."""

import logging
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.core.typing.templates import infer_global
from numba.core.untyped_passes import TranslateByteCode
from numpy.typing import NDArray

from palace_gym.compiled.garbage import pause_collection_while_compiling
from palace_gym.compiled.interrupts import defer_interrupts_while_compiling
from palace_gym.compiled.kernel_cache import KernelCache
from palace_gym.compiled.kernels import Kernel
from palace_gym.compiled.parts import part_type

Ints = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]
Words = NDArray[np.unsignedinteger[Any]]
Table = NDArray[Any]  # rows with named fields: `table[i].field` in kernels, `table["field"]` outside

LOG = logging.getLogger("palace_gym")

_Tuple = TypeVar("_Tuple", bound=tuple[Any, ...])
_Function = TypeVar("_Function", bound=Callable[..., Any])


def kernel(function: _Function) -> _Function:
    """Compile on first use and cache on disk. No fastmath, so results repeat on any machine."""
    return _cached(function, allocates=True)


def tight_kernel(function: _Function) -> _Function:
    """A kernel that allocates nothing, and so can skip the reference counting of its arrays."""
    return _cached(function, allocates=False)


def _cached(function: _Function, allocates: bool) -> _Function:
    """Numba caches beside the source, or else in the user's home, and refuses if it can write to neither."""
    if numba.config.DISABLE_JIT:
        return function
    options = {"nopython": True, "nogil": True, "no_cfunc_wrapper": True, "_nrt": allocates}
    compiled = Kernel(function, {}, options)
    try:
        compiled._cache = KernelCache(compiled.py_func)
    except RuntimeError:
        _warn_once("note: compiled kernels cannot be kept. Set NUMBA_CACHE_DIR to a writable folder.")
    return cast(_Function, compiled)


def inner(function: _Function) -> _Function:
    """A part of a kernel. It allocates nothing; called from Python, it runs as plain Python."""
    infer_global(function, part_type(function))
    return function


def inlined(function: _Function) -> _Function:
    """An `inner` function so short and so hot that a call would cost more than its body."""
    infer_global(function, part_type(function, inlining="alwaysinline"))
    return function


def outlined(function: _Function) -> _Function:
    """An `inner` function that an `inlined` one seldom needs, and so is kept out of its many copies."""
    infer_global(function, part_type(function, inlining="noinline"))
    return function


def row_type(**fields: Any) -> np.dtype[Any]:
    """The dtype of a `Table`."""
    return np.dtype((np.record, np.dtype(list(fields.items()), align=True)))


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    view = array.view()
    view.setflags(write=False)
    return view


def frozen(kind: Callable[..., _Tuple], *fields: Any) -> _Tuple:
    """A named tuple whose arrays are read-only. As its `__reduce__`, it keeps copies so too."""
    return kind(*(read_only(field) if isinstance(field, np.ndarray) else field for field in fields))


def steady(compiled: _Function) -> _Function:
    """A kernel for a caller whose arrays always have the same dtype, axes and order.

    Numba works out the type of every array at every call, which takes 13 µs for the rules and a state.
    This looks only at the classes of the arguments, and of the first one's fields, where a site may be None.
    So it must never be handed a user's array.
    """
    entries: dict[tuple[type, ...], Callable[..., Any]] = {}

    def call(*arguments: Any) -> Any:
        fields = arguments[0] if isinstance(arguments[0], tuple) else ()
        classes = tuple(map(type, arguments + fields))
        if classes not in entries:
            entries[classes] = compiled.compile(tuple(map(numba.typeof, arguments)))  # type: ignore[attr-defined]
        return entries[classes](*arguments)

    return cast(_Function, call) if hasattr(compiled, "compile") else compiled  # or NUMBA_DISABLE_JIT is set


def say_compiling() -> None:
    _warn_once("note: compiling kernels, which takes about half a minute. Later runs reuse them.")


@cache
def _warn_once(message: str) -> None:
    LOG.warning(message)


class OnCompile(event.Listener):  # type: ignore[misc]
    """Calls `action` for each function of this package that is compiled, a kernel's parts included."""

    EVENT = "numba:run_pass"

    def __init__(self, action: Callable[[], None]) -> None:
        self.action = action

    def on_start(self, happening: event.Event) -> None:
        is_first_pass = happening.data["name"].startswith(TranslateByteCode.name())
        if is_first_pass and str(happening.data["module"]).startswith("palace_gym."):
            self.action()

    def on_end(self, happening: event.Event) -> None:
        pass


event.register(OnCompile.EVENT, OnCompile(say_compiling))
defer_interrupts_while_compiling()
pause_collection_while_compiling()
