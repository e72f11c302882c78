"""Copying a named tuple from Python to where a kernel's reference points."""

from collections.abc import Iterator
from typing import Any

from numba.core import cgutils, types
from numba.extending import NativeValue, unbox
from numba.np.numpy_support import as_dtype

from palace_gym.compiled.references import Reference, address_of_field


@unbox(Reference)  # type: ignore[untyped-decorator]
def _from_python(kind: Reference, source: Any, unboxing: Any) -> Any:
    """The dispatcher has checked the tuple's type, and so its length."""
    context, builder = unboxing.context, unboxing.builder
    room = cgutils.alloca_once(builder, context.get_value_type(kind.referent), zfill=context.enable_nrt)
    pointer = builder.bitcast(room, cgutils.voidptr_t)
    leaves = list(_leaves(unboxing, kind, source, pointer))
    has_failed = cgutils.false_bit
    for leaf in leaves:
        has_failed = builder.or_(has_failed, _copy(unboxing, *leaf))
    with cgutils.if_unlikely(builder, has_failed):
        unboxing.pyapi.err_set_string(
            "PyExc_TypeError", f"a field of {kind.instance_class.__name__} has changed its type"
        )

    def release() -> None:
        for member, _, address in leaves if context.enable_nrt else ():
            context.nrt.decref(builder, member, builder.load(address))

    return NativeValue(pointer, has_failed, release)


def _leaves(unboxing: Any, kind: Any, source: Any, address: Any) -> Iterator[tuple[Any, Any, Any]]:
    """Each field that is no named tuple itself: its type, its Python object and its place."""
    if not isinstance(kind, Reference):
        yield (
            kind,
            source,
            unboxing.builder.bitcast(address, unboxing.context.get_value_type(kind).as_pointer()),
        )
        return
    for number, (name, member) in enumerate(kind.members.items()):
        item = unboxing.pyapi.tuple_getitem(source, number)
        yield from _leaves(unboxing, member, item, address_of_field(unboxing.builder, kind, address, name))


def _copy(unboxing: Any, kind: Any, source: Any, address: Any) -> Any:
    """Returns whether that failed. Numba's own way with an array takes five times the code."""
    context, builder, python = unboxing.context, unboxing.builder, unboxing.pyapi
    if not isinstance(kind, types.Array):
        native = unboxing.unbox(kind, source)
        builder.store(native.value, address)
        return native.is_error
    adapt = python.nrt_adapt_ndarray_from_python if context.enable_nrt else python.numba_array_adaptor
    code = adapt(source, builder.bitcast(address, cgutils.voidptr_t))
    size = context.make_helper(builder, kind, ref=address).itemsize
    is_misfit = builder.icmp_signed("!=", size, size.type(as_dtype(kind.dtype).itemsize))
    return builder.or_(cgutils.is_not_null(builder, code), is_misfit)
