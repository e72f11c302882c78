"""A constructor's keyword arguments, checked as a scenario's keys are."""

import inspect
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from pydantic import ConfigDict, create_model

from palace_gym.errors import InputError, UnknownParameterError
from palace_gym.files.schema import Schema, validate
from palace_gym.files.yaml_file import Source

_Built = TypeVar("_Built")


class _Parameters(Schema):
    model_config = ConfigDict(arbitrary_types_allowed=True)


def parameters_of(factory: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    named = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)
    try:
        found = inspect.signature(factory, eval_str=True).parameters
    except NameError:  # an annotation that only a type checker can see
        found = inspect.signature(factory).parameters
    return {name: parameter for name, parameter in found.items() if parameter.kind in named}


def configure(factory: Callable[..., _Built], given: dict[str, Any]) -> _Built:
    """Call a factory with parameters that may still be text. One that takes `**more` checks those itself."""
    takes_more = any(p.kind is p.VAR_KEYWORD for p in inspect.signature(factory).parameters.values())
    more = {key: value for key, value in given.items() if takes_more and key not in parameters_of(factory)}
    own = {key: value for key, value in given.items() if key not in more}
    try:
        checked = validate(_schema_of(factory), own, Source(""), ("method",))
    except InputError as error:
        if strays := [key for key in own if key not in parameters_of(factory)]:
            raise UnknownParameterError(error, strays[0]) from None
        raise
    return factory(**{key: getattr(checked, key) for key in own}, **more)


@cache
def _schema_of(factory: Callable[..., Any]) -> type[_Parameters]:
    fields: dict[str, Any] = {}
    for name, parameter in parameters_of(factory).items():
        kind, default = parameter.annotation, parameter.default
        if kind is parameter.empty or isinstance(kind, str):
            kind = type(default) if isinstance(default, bool | int | float | str) else Any
        fields[name] = (kind, ... if default is parameter.empty else default)
    return create_model("Parameters", __base__=_Parameters, **fields)
