"""Methods by id: the built-in ones, those of installed packages, and those registered in code."""

from functools import partial
from pathlib import Path
from typing import Any

from palace_gym.errors import InputError, UnknownParameterError, unknown
from palace_gym.methods.built_in import BUILT_IN
from palace_gym.methods.cards import Card, shipped_card
from palace_gym.methods.contract import Factory, LocalMethod, Method, Part, models_in
from palace_gym.methods.kernel.kernel import Kernel
from palace_gym.methods.kernel.traffic import TRAFFIC_PARAMETERS, traffic_stage
from palace_gym.methods.models.language_model import LanguageModel
from palace_gym.methods.parameters import configure, parameters_of
from palace_gym.methods.plugins import (
    Installed,
    added_methods,
    installed_methods,
    registration_of,
    registrations,
)

DEFAULT_METHOD = "kernel_whca"


def known_methods() -> dict[str, Factory]:
    return BUILT_IN | added_methods()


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
    return build_method(id, methods[id], parameters)


def build_method(id: str, factory: Factory, parameters: dict[str, Any]) -> Method:
    try:
        return _built(id, factory, parameters)
    except UnknownParameterError as error:
        if error.key not in parameters_of(LanguageModel):
            raise
        # A language model's options reach it wherever it is, so that no method has to pass them on.
        others = {key: value for key, value in parameters.items() if key != error.key}
        method = build_method(id, factory, others)
        if not (models := models_in(method)):
            raise
        for model in models:
            model.set_options({error.key: parameters[error.key]})
        return method


def _built(id: str, factory: Factory, parameters: dict[str, Any]) -> Method:
    method = _configured(factory, parameters)
    if not isinstance(method, Method):
        raise InputError(f"method '{id}': it builds a {type(method).__name__}. Subclass palace_gym.Method.")
    return method


def _configured(factory: Factory, parameters: dict[str, Any]) -> Any:
    """A local method is given its right of way, and so takes the parameters of traffic control too."""
    if isinstance(factory, Installed):
        factory = factory.load()
    built = getattr(factory, "func", factory)
    shared = (parameters.keys() & TRAFFIC_PARAMETERS) - parameters_of(factory).keys()
    if isinstance(built, type) and not issubclass(built, LocalMethod):
        return configure(factory, parameters)
    # What a function builds shows only once it is called.
    method = configure(factory, {key: value for key, value in parameters.items() if key not in shared})
    if not isinstance(method, LocalMethod):
        return configure(factory, parameters) if shared else method
    if shared or method.traffic_stage is None:
        method.traffic_stage = traffic_stage({key: parameters[key] for key in sorted(shared)})
    return method


def card_of(id: str) -> Card:
    """A method without a card has a blank one, which promises nothing."""
    if id not in known_methods():
        raise unknown("method", id, known_methods())
    if id in BUILT_IN:
        return shipped_card(id)
    return registration_of(id).card


def plugin_of(id: str) -> Path | None:
    """The file that another process has to load, to know this method."""
    return registrations[id].plugin if id in registrations else None


def is_known_everywhere(id: str) -> bool:
    """Whether a new process can build this method, given its plug-in if it has one."""
    return id in BUILT_IN or id in installed_methods() or plugin_of(id) is not None


def parameter_values(part: Part) -> dict[str, Any]:
    """The parameters of a method and of all its parts, as far as they keep them in attributes."""
    values: dict[str, Any] = {}
    for inner in vars(part).values():
        if isinstance(inner, Part):
            values |= parameter_values(inner)
    own = {name: getattr(part, name, each.default) for name, each in parameters_of(type(part)).items()}
    return values | {name: value for name, value in own.items() if not isinstance(value, Part)}
