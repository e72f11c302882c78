"""Methods by id: the built-in ones, those of installed packages, and those registered in code."""

import copy
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import Any

from palace_gym.errors import InputError, unknown
from palace_gym.methods.built_in import BUILT_IN
from palace_gym.methods.cards import Card, CardLike, has_shipped_card, read_card, shipped_card
from palace_gym.methods.contract import LocalMethod, Method, Part
from palace_gym.methods.kernel.allocators import Allocator
from palace_gym.methods.kernel.kernel import Kernel
from palace_gym.methods.kernel.routers import Router
from palace_gym.methods.kernel.schedulers import Scheduler
from palace_gym.methods.parameters import configure, parameters_of

Factory = Callable[..., Method]
DEFAULT_METHOD = "kernel_whca"
ENTRY_POINTS = "palace_gym.methods"

_STAGES = {"allocator": Allocator, "scheduler": Scheduler, "router": Router}


@dataclass
class Registration:
    factory: Factory
    card: Card
    plugin: Path | None = None  # the file that `load_plugin` found it in


registrations: dict[str, Registration] = {}


def register_method(id: str, factory: Any = None, *, card: CardLike | None = None) -> Any:
    """Make a method known by an id, from its class, a function that builds it, or an object.

    An allocator, a scheduler or a router takes its place in the default kernel. `card` holds the keys of
    a method card, or its path from the calling file. With the id alone, this is a decorator.
    """
    if not isinstance(id, str) or not id.strip() or "," in id:
        raise InputError(
            f"register_method: {id!r} is no id. Give a name without commas first: "
            'register_method("my_method", MyMethod).'
        )
    if id in BUILT_IN:
        raise InputError(f"register_method: '{id}' is a built-in method. Choose another id.")
    caller = Path(inspect.stack(0)[1].filename)

    def register(given: Any) -> Any:
        own = read_card({} if card is None else card, caller.parent, f"the card of '{id}'")
        implied = {"description": own.description or _summary(given)}
        if _is_a(given, LocalMethod) and "view" not in own.model_fields_set:
            implied["view"] = "local"
        registrations[id] = Registration(_factory_of(id, given), own.model_copy(update=implied))
        return given

    return register if factory is None else register(factory)


def known_methods() -> dict[str, Factory]:
    """An installed package is imported only when one of its methods is built."""
    installed: dict[str, Factory] = {id: _Installed(id) for id in _entry_points() if id not in BUILT_IN}
    return BUILT_IN | installed | {id: entry.factory for id, entry in registrations.items()}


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


def card_of(id: str) -> Card:
    """A method without a card has a blank one, which promises nothing."""
    if id not in known_methods():
        raise unknown("method", id, known_methods())
    if id in BUILT_IN:
        return shipped_card(id) if has_shipped_card(id) else Card()
    return _registration(id).card


def plugin_of(id: str) -> Path | None:
    """The file that another process has to load, to know this method."""
    return registrations[id].plugin if id in registrations else None


def is_known_everywhere(id: str) -> bool:
    """Whether a new process can build this method, given its plug-in if it has one."""
    return id in BUILT_IN or id in _entry_points() or plugin_of(id) is not None


def parameter_values(part: Part) -> dict[str, Any]:
    """The parameters of a method and of all its parts, as far as they keep them in attributes."""
    values: dict[str, Any] = {}
    for inner in vars(part).values():
        if isinstance(inner, Part):
            values |= parameter_values(inner)
    own = {name: getattr(part, name, each.default) for name, each in parameters_of(type(part)).items()}
    return values | {name: value for name, value in own.items() if not isinstance(value, Part)}


def _factory_of(id: str, given: Any) -> Factory:
    for stage, base in _STAGES.items():
        if _is_a(given, base):
            return partial(Kernel, **{stage: given})
    if isinstance(given, Method):
        return lambda: copy.deepcopy(given)
    if not callable(given):
        raise InputError(
            f"method '{id}': {given!r} is no method. Give a subclass of palace_gym.Method, Allocator, "
            "Scheduler or Router, or a function that builds a method."
        )
    return given  # type: ignore[no-any-return]


def _is_a(given: Any, base: type) -> bool:
    return isinstance(given, base) or (isinstance(given, type) and issubclass(given, base))


def _summary(given: Any) -> str:
    """The first line of its own docstring."""
    owner = given.func if isinstance(given, partial) else given
    return (owner.__doc__ or "").strip().partition("\n")[0]


@cache
def _entry_points() -> dict[str, EntryPoint]:
    return {entry.name: entry for entry in sorted(entry_points(group=ENTRY_POINTS), key=lambda e: e.name)}


def _registration(id: str) -> Registration:
    """An entry point names what `register_method` takes, or a module that calls it."""
    if id not in registrations:
        entry = _entry_points()[id]
        try:
            loaded = entry.load()
        except Exception as error:
            package = entry.dist.name if entry.dist else entry.module
            raise InputError(
                f"method '{id}': its entry point {entry.value} does not load ({type(error).__name__}: "
                f"{error}). Mend or uninstall the package {package}."
            ) from error
        if id not in registrations:
            register_method(id, loaded)
    return registrations[id]


@dataclass(frozen=True)
class _Installed:
    id: str

    def __call__(self, **parameters: Any) -> Method:
        return configure(_registration(self.id).factory, parameters)
