"""Numba's typing, without the work that it repeats. The types that come out are its own."""

import operator
from collections.abc import Callable
from functools import cache
from typing import Any

from numba.core import errors, types, typing, utils
from numba.core.types.misc import VarArg
from numba.core.typing.templates import AbstractTemplate
from numba.cpython.builtins import do_minmax
from numba.extending import lower_builtin, models, register_model

_OPERATORS = {*utils.OPERATORS_TO_BUILTINS, operator.getitem, operator.setitem, len, bool, range}


class TypingContext:
    """It stands in for Numba's own, which the user's functions keep."""

    def __init__(self, context: Any, allocates: bool) -> None:
        self._context = context
        self._allocates = allocates

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)

    def resolve_value_type(self, value: Any) -> Any:
        if callable(value) and value in _IN_PLACE:
            return _IN_PLACE[value]
        kind = self._context.resolve_value_type(value)
        if callable(value) and value in _OPERATORS:
            return _operator(kind, self._allocates)
        return kind


class _Operator(types.Function):
    """Numba tries all overloads of an operator anew at each use, in each round of inference."""

    def __init__(self, original: Any, allocates: bool) -> None:
        super().__init__(original.templates)
        self._allocates = allocates  # an overload is compiled for one or the other
        self._signatures: dict[tuple[Any, ...], Any] = {}

    @property
    def key(self) -> Any:
        return super().key, self._allocates

    def get_call_type(self, context: Any, kinds: Any, named: Any) -> Any:
        kinds = tuple(kinds)
        if kinds not in self._signatures:
            try:
                self._signatures[kinds] = super().get_call_type(context, kinds, named)
            except errors.TypingError as error:
                self._signatures[kinds] = str(error)
        if isinstance(self._signatures[kinds], str):
            raise errors.TypingError(self._signatures[kinds])
        return self._signatures[kinds]


register_model(_Operator)(models.OpaqueModel)
_operator = cache(_Operator)


def _in_place(result_of: Callable[..., Any], generate: Callable[..., Any]) -> Any:
    """A function of numbers that needs no call. Numba compiles one for each mix of types."""

    class Call(AbstractTemplate):  # type: ignore[misc]
        key = staticmethod(generate)

        def generic(self, kinds: tuple[Any, ...], named: dict[str, Any]) -> Any:
            if named or not all(isinstance(kind, types.Number | types.Boolean) for kind in kinds):
                return None
            return typing.signature(result_of(self.context, *kinds), *kinds)

    lower_builtin(generate, VarArg(types.Any))(generate)
    return types.Function(Call)


def _whole(context: Any, kind: Any) -> Any:
    return kind if isinstance(kind, types.Integer) else types.intp


def _common(context: Any, *kinds: Any) -> Any:
    return context.unify_types(*kinds)


def _cast(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return context.cast(builder, values[0], signature.args[0], signature.return_type)


def _least(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return do_minmax(context, builder, signature.args, values, operator.lt)


def _most(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return do_minmax(context, builder, signature.args, values, operator.gt)


_IN_PLACE = {int: _in_place(_whole, _cast), min: _in_place(_common, _least), max: _in_place(_common, _most)}
