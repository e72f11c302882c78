"""Passing named tuples by reference within a kernel.

Numba spreads a tuple over as many arguments as it has numbers, which is some 600 for the rules and a state.
That makes each call slow, and slower still to compile. A reference is one argument, and reads like its tuple.
"""

import hashlib
from collections.abc import Callable
from typing import Any, TypeVar

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.imputils import impl_ret_borrowed
from numba.core.types.containers import BaseNamedTuple
from numba.core.typing.templates import AttributeTemplate
from numba.extending import infer_getattr, intrinsic, lower_getattr_generic, models, overload, register_model

from palace_gym.compiled.parts import INLINED_OPTIONS

_Result = TypeVar("_Result")


def by_reference(function: Callable[..., _Result], arguments: tuple[Any, ...]) -> _Result:
    """Call an `inner` function. In a kernel, it can only pass the named tuples on and read their fields."""
    return function(*arguments)


class Reference(types.Type):
    def __init__(self, referent: Any) -> None:
        self.referent = referent
        self.fields = {name: _passed_as(kind) for name, kind in zip(referent.fields, referent, strict=True)}
        # Numba hashes the name at every look-up, and spells it out in each function's symbol.
        digest = hashlib.sha256(f"{referent.instance_class!r} {self.fields}".encode()).hexdigest()
        super().__init__(f"{referent.instance_class.__name__}&{digest[:16]}")


def _passed_as(kind: Any) -> Any:
    """A tuple with its own indexing has to stay one."""
    is_plain = isinstance(kind, BaseNamedTuple) and "__getitem__" not in vars(kind.instance_class)
    return Reference(kind) if is_plain else kind


@register_model(Reference)
class _Pointer(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Reference) -> None:
        super().__init__(manager, kind, manager.lookup(kind.referent).get_value_type().as_pointer())


@infer_getattr
class _Fields(AttributeTemplate):  # type: ignore[misc]
    key = Reference

    def generic_resolve(self, kind: Reference, name: str) -> Any:
        return kind.fields.get(name)


@lower_getattr_generic(Reference)  # type: ignore[untyped-decorator]
def _read_field(context: Any, builder: Any, kind: Reference, pointer: Any, name: str) -> Any:
    field = kind.fields[name]
    address = cgutils.gep_inbounds(builder, pointer, 0, kind.referent.fields.index(name))
    if isinstance(field, Reference):
        return address
    return impl_ret_borrowed(context, builder, field, _load_constant(builder, address))


def _load_constant(builder: Any, address: Any) -> Any:
    """A tuple never changes, and the optimiser may rely on that."""
    value = builder.load(address)
    value.set_metadata("invariant.load", builder.module.add_metadata([]))
    return value


@overload(by_reference, jit_options=INLINED_OPTIONS)
def _by_reference_in_kernels(function, arguments):  # type: ignore[no-untyped-def]
    return lambda function, arguments: _call(function, arguments)


@intrinsic  # type: ignore[untyped-decorator]
def _call(typing: Any, function: Any, arguments: Any) -> Any:
    inner = typing.resolve_function_type(function, tuple(map(_passed_as, arguments)), {})

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        passed = [
            cgutils.alloca_once_value(builder, value) if _passed_as(kind) != kind else value
            for kind, value in zip(arguments, cgutils.unpack_tuple(builder, values[1]), strict=True)
        ]
        block, start = builder.block, len(builder.block.instructions)
        result = context.get_function(function, inner)(builder, passed)
        # Only from within the call are the tuples constant, so it must stay one.
        for instruction in block.instructions[start:]:
            if isinstance(instruction, ir.CallInstr):
                instruction.attributes.add("noinline")
        return result

    return inner.return_type(function, arguments), generate
