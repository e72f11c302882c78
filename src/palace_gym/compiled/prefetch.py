"""Asking the processor for memory before it is needed."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload

from palace_gym.compiled.parts import INLINED_OPTIONS

LINE_BYTES = 64  # that one hint brings


def prefetch(array: Any, index: tuple[int, ...]) -> None:
    """Only a hint, so the index may be out of bounds."""


@overload(prefetch, jit_options=INLINED_OPTIONS)
def _prefetch_in_kernels(array, index):  # type: ignore[no-untyped-def]
    return lambda array, index: _hint(array, index)


@intrinsic  # type: ignore[untyped-decorator]
def _hint(typing: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        parts = zip(cgutils.unpack_tuple(builder, values[1]), index, strict=True)
        indices = [context.cast(builder, value, kind, types.intp) for value, kind in parts]
        proxy = context.make_array(array)(context, builder, values[0])
        pointer = builder.bitcast(
            cgutils.get_item_pointer(context, builder, array, proxy, indices), cgutils.voidptr_t
        )
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        to_read, keep_near, as_data = map(cgutils.int32_t, (0, 3, 1))
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [pointer, to_read, keep_near, as_data])
        return context.get_dummy_value()

    return types.void(array, index), generate
