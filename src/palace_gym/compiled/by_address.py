"""Calling a kernel by its address, so that it is compiled once.

A kernel gets a copy of each part that it reaches, and optimises that copy. For a large part that many
reach but few calls need, that takes most of the time spent compiling.
"""

from collections.abc import Callable
from typing import Any

import numba
from numba.core import cgutils, types
from numba.core.errors import TypingError
from numba.core.types.containers import BaseTuple
from numba.extending import intrinsic, overload

from palace_gym.compiled.parts import INLINED_OPTIONS
from palace_gym.compiled.references import Reference, passed_as, refer_to

_FUNCTIONS: dict[int, Callable[..., int]] = {}
_function_at = _FUNCTIONS.__getitem__  # a caller's digest must not hold the addresses, which change
_LAYOUTS: set[str] = set()


def address_of(kernel: Any, *example: Any) -> int:
    """For this process only. The kernel returns an integer or a flag, and takes arguments like these."""
    address = id(kernel)
    if hasattr(kernel, "compile"):  # or NUMBA_DISABLE_JIT is set
        kinds = tuple(map(numba.typeof, example))
        kernel.compile(kinds)
        compiled = kernel.overloads[kinds]
        assert compiled.signature.return_type in (types.int64, types.boolean)  # a flag fills a zeroed word
        address = compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name)
        _LAYOUTS.add(_layout(kinds))
    _FUNCTIONS[address] = kernel
    return int(address)


def call_at(address: int, arguments: tuple[Any, ...]) -> int:
    return _function_at(address)(*arguments)


def _layout(kind: Any) -> str:
    """How a value lies in memory, which is the same whether or not its arrays may be written."""
    kind = kind.referent if isinstance(kind, Reference) else kind
    if isinstance(kind, tuple | BaseTuple):
        return f"({', '.join(map(_layout, kind))})"
    return str(kind.copy(readonly=True) if isinstance(kind, types.Array) else kind)


@overload(call_at, jit_options=INLINED_OPTIONS)
def _call_in_kernels(address, arguments):  # type: ignore[no-untyped-def]
    if _layout(arguments) not in _LAYOUTS:
        raise TypingError(f"no kernel with an address takes {arguments}")
    return lambda address, arguments: _call(address, arguments)


@intrinsic  # type: ignore[untyped-decorator]
def _call(typing: Any, address: Any, arguments: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        convention, kinds = context.call_conv, tuple(map(passed_as, arguments))
        function = builder.inttoptr(values[0], convention.get_function_type(types.int64, kinds).as_pointer())
        passed = [
            value if passed_as(kind) == kind else refer_to(builder, value)
            for kind, value in zip(arguments, cgutils.unpack_tuple(builder, values[1]), strict=True)
        ]
        status, result = convention.call_function(builder, function, types.int64, kinds, passed)
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)
        return result

    return types.int64(types.int64, arguments), generate
