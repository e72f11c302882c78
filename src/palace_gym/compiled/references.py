"""Named tuples enter a kernel by reference.

Numba spreads a tuple over as many arguments as it has numbers, which is some 600 for the rules and a state.
That makes each call slow, and slower still to compile. A reference is one argument. A kernel can read its
fields and pass it on, but cannot unpack it or return it to Python.
"""

import hashlib
from functools import cache
from typing import Any

from numba.core import cgutils, types
from numba.core.imputils import impl_ret_borrowed
from numba.core.registry import cpu_target
from numba.core.types.containers import BaseNamedTuple, NamedUniTuple
from numba.core.typing.templates import AttributeTemplate
from numba.extending import infer_getattr, lower_getattr_generic, models, register_model


class Reference(types.Type):
    def __init__(self, referent: Any) -> None:
        self.referent = referent
        self.instance_class = referent.instance_class
        self.members = {name: passed_as(kind) for name, kind in zip(referent.fields, referent, strict=True)}
        # Numba hashes the name at every look-up, and spells it out in each function's symbol.
        digest = hashlib.sha256(f"{self.instance_class!r} {self.members}".encode()).hexdigest()
        super().__init__(f"{self.instance_class.__name__}&{digest[:16]}")

    @property
    def key(self) -> Any:
        """A class that is defined again has the same name."""
        return self.name, self.instance_class


@cache
def passed_as(kind: Any) -> Any:
    return Reference(kind) if isinstance(kind, BaseNamedTuple) else kind


def refer_to(builder: Any, value: Any) -> Any:
    return builder.bitcast(cgutils.alloca_once_value(builder, value), cgutils.voidptr_t)


@register_model(Reference)
class _Pointer(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Reference) -> None:
        super().__init__(manager, kind, cgutils.voidptr_t)


@infer_getattr
class _Fields(AttributeTemplate):  # type: ignore[misc]
    key = Reference

    def generic_resolve(self, kind: Reference, name: str) -> Any:
        return kind.members.get(name)


@lower_getattr_generic(Reference)  # type: ignore[untyped-decorator]
def _read_field(context: Any, builder: Any, kind: Reference, pointer: Any, name: str) -> Any:
    field = kind.members[name]
    address = address_of_field(builder, kind, pointer, name)
    if isinstance(field, Reference):
        return address
    value = builder.load(builder.bitcast(address, context.get_value_type(field).as_pointer()))
    return impl_ret_borrowed(context, builder, field, value)


def address_of_field(builder: Any, kind: Reference, pointer: Any, name: str) -> Any:
    return builder.gep(pointer, [cgutils.intp_t(_offsets(kind)[name])], inbounds=True)


@cache
def _offsets(kind: Reference) -> dict[str, int]:
    """In bytes. An index would have the whole tuple's type spelled out at each use."""
    context = cpu_target.target_context
    layout = context.get_value_type(kind.referent)
    if isinstance(kind.referent, NamedUniTuple):
        size = context.get_abi_sizeof(layout.element)
        return {name: number * size for number, name in enumerate(kind.members)}
    return {
        name: layout.get_element_offset(context.target_data, number)
        for number, name in enumerate(kind.members)
    }
