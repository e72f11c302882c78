"""Numba's lowering to LLVM, with less code for what kernels do most: reading and writing one item."""

from typing import Any

from numba.core import cgutils, lowering, types
from numba.core.types.containers import BaseTuple
from numba.np.arrayobj import load_item, store_item

from palace_gym.compiled.references import Reference

ATTRIBUTES = "function_attributes"  # the key, in the compiler's metadata, of any for LLVM


class Lowering(lowering.Lower):  # type: ignore[misc]
    def pre_lower(self) -> None:
        super().pre_lower()
        for attribute in self.metadata.get(ATTRIBUTES, ()):
            self.function.attributes.add(attribute)
        # Writing to an array never changes a tuple, and the optimiser may rely on that.
        for kind, argument in zip(self.fndesc.argtypes, self.fnargs, strict=True):
            if isinstance(kind, Reference):
                argument.add_attribute("noalias")

    def lower_getitem(self, result: Any, expression: Any, array: Any, index: Any, signature: Any) -> Any:
        kind = self.typeof(array.name)
        if not _picks_item(kind, self.typeof(index.name)):
            return super().lower_getitem(result, expression, array, index, signature)
        item = load_item(self.context, self.builder, kind, self._item_pointer(array, index))
        return self.context.cast(self.builder, item, kind.dtype, result)

    def lower_setitem(self, array: Any, index: Any, value: Any, signature: Any) -> None:
        kind = self.typeof(array.name)
        if not _picks_item(kind, self.typeof(index.name)):
            super().lower_setitem(array, index, value, signature)
            return
        item = self._cast_var(value, kind.dtype)
        store_item(self.context, self.builder, kind, item, self._item_pointer(array, index))

    def _item_pointer(self, array: Any, index: Any) -> Any:
        """Numba would first copy the array's whole header to the stack."""
        context, builder = self.context, self.builder
        header = self.loadvar(array.name)
        model = context.data_model_manager[self.typeof(array.name)]
        shape = cgutils.unpack_tuple(builder, model.get(builder, header, "shape"))
        kind, value = self.typeof(index.name), self.loadvar(index.name)
        values = cgutils.unpack_tuple(builder, value) if isinstance(kind, BaseTuple) else [value]
        positions = [self._position(*each) for each in zip(_axes(kind), values, shape, strict=True)]
        start = model.get(builder, header, "data")
        return cgutils.get_item_pointer2(
            context, builder, start, shape, None, "C", positions, boundscheck=context.enable_boundscheck
        )

    def _position(self, kind: Any, index: Any, size: Any) -> Any:
        """A negative index counts from the end."""
        position = self.context.cast(self.builder, index, kind, types.intp)
        if not kind.signed:
            return position
        is_negative = self.builder.icmp_signed("<", position, position.type(0))
        return self.builder.select(is_negative, self.builder.add(position, size), position)


def _picks_item(array: Any, index: Any) -> bool:
    is_plain = isinstance(array, types.Array) and array.layout == "C" and array.ndim == len(_axes(index))
    return is_plain and all(isinstance(each, types.Integer) for each in _axes(index))


def _axes(index: Any) -> list[Any]:
    return list(index) if isinstance(index, BaseTuple) else [index]
