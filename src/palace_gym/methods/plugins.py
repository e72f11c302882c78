"""Users' methods: registered in code, in a plug-in file, or by an installed package."""

import copy
import inspect
import sys
import traceback
import zlib
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import cache, partial
from importlib.metadata import EntryPoint, entry_points
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any

from palace_gym.errors import InputError
from palace_gym.methods.cards import Card, CardLike, is_built_in, read_card
from palace_gym.methods.contract import Factory, LocalMethod, Method
from palace_gym.methods.kernel.allocators import Allocator
from palace_gym.methods.kernel.kernel import Kernel
from palace_gym.methods.kernel.routers import Router
from palace_gym.methods.kernel.schedulers import Scheduler
from palace_gym.methods.parameters import configure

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
    if is_built_in(id):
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


def added_methods() -> dict[str, Factory]:
    """An installed package is imported only when one of its methods is built."""
    installed: dict[str, Factory] = {id: Installed(id) for id in installed_methods() if not is_built_in(id)}
    return installed | {id: entry.factory for id, entry in registrations.items()}


def load_plugin(path: Path) -> None:
    """Run a file that calls `register_method`, once in a process. It may import the files beside it."""
    file = Path(path).resolve()
    if any(entry.plugin == file for entry in registrations.values()):
        return
    if not file.is_file() or file.suffix != ".py":
        problem = "this is no Python file" if file.exists() else "there is no such file"
        raise InputError(f"--plugin {path}: {problem}. Give a .py file that calls register_method.")
    before = dict(registrations)
    try:
        _execute(path, file)
        _adopt(path, file, before)
    except BaseException:
        registrations.clear()
        registrations.update(before)
        raise


def _execute(path: Path, file: Path) -> None:
    # The name is the same in every process, so that pickles travel, and it shadows no other module.
    name = f"palace_plugin_{zlib.crc32(bytes(file)):08x}"
    spec = spec_from_file_location(name, file)
    assert spec is not None and spec.loader is not None
    sys.modules[name] = module = module_from_spec(spec)
    if str(file.parent) not in sys.path:
        sys.path.append(str(file.parent))
    try:
        with redirect_stdout(sys.stderr):
            spec.loader.exec_module(module)
    except (Exception, SystemExit) as error:
        del sys.modules[name]
        lines = [
            frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(file)
        ]
        if isinstance(error, SyntaxError) and not lines:
            lines, cause = [error.lineno], f"SyntaxError: {error.msg}"
        else:
            cause = f"{type(error).__name__}: {error}"
        problem = str(error) if isinstance(error, InputError) else f"{cause}. Mend the plug-in."
        raise InputError(f"{path}{f', line {lines[-1]}' if lines else ''}: {problem}") from error


def _adopt(path: Path, file: Path, before: dict[str, Registration]) -> None:
    added = [id for id, entry in registrations.items() if entry is not before.get(id)]
    if not added:
        raise InputError(
            f'--plugin {path}: it registers no method. Call palace_gym.register_method("ID", YourMethod) '
            "outside any `if __name__` block."
        )
    for id in added:
        if id in before and before[id].plugin:
            raise InputError(
                f"--plugin {path}: {before[id].plugin} has already registered '{id}'. Rename one."
            )
        registrations[id].plugin = file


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
def installed_methods() -> dict[str, EntryPoint]:
    return {entry.name: entry for entry in sorted(entry_points(group=ENTRY_POINTS), key=lambda e: e.name)}


def registration_of(id: str) -> Registration:
    """An entry point names what `register_method` takes, or a module that calls it."""
    if id not in registrations:
        entry = installed_methods()[id]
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
class Installed:
    """The factory of an entry point, which is imported when it is first needed."""

    id: str

    def load(self) -> Factory:
        return registration_of(self.id).factory

    def __call__(self, **parameters: Any) -> Method:
        return configure(self.load(), parameters)
