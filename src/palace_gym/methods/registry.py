"""Methods by id."""

import copy
from collections.abc import Callable
from functools import partial
from typing import Any

from palace_gym.errors import InputError, unknown
from palace_gym.methods.built_in import BUILT_IN
from palace_gym.methods.contract import Method
from palace_gym.methods.kernel import Kernel
from palace_gym.methods.parameters import configure

Factory = Callable[..., Method]
DEFAULT_METHOD = "kernel_whca"

_registered: dict[str, Factory] = {}


def register_method(id: str, factory: Factory | Method | None = None) -> Any:
    """Make a method known by an id, from its class, a function that builds it, or an object.

    With the id alone it is a decorator.
    """
    if factory is None:
        return partial(register_method, id)
    if id in BUILT_IN:
        raise InputError(f"register_method: '{id}' is a built-in method. Choose another id.")
    _registered[id] = (lambda: copy.deepcopy(factory)) if isinstance(factory, Method) else factory
    return factory


def known_methods() -> dict[str, Factory]:
    return BUILT_IN | _registered


def create_method(
    id: str, parameters: dict[str, Any], kernels: dict[str, dict[str, Any]] | None = None
) -> Method:
    """A fresh method. `kernels` are those that the scenario's policy puts together."""
    methods = known_methods()
    for name, parts in (kernels or {}).items():
        if name in methods:
            raise InputError(f"policy.kernels.{name}: there is already a method of this id. Choose another.")
        methods[name] = partial(Kernel, **parts)
    if id not in methods:
        raise unknown("method", id, methods, "--method")
    method = configure(methods[id], parameters)
    if not isinstance(method, Method):
        raise InputError(f"method '{id}': it builds a {type(method).__name__}. Subclass palace_gym.Method.")
    return method
