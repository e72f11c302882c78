"""The code that travels with the work, so that a worker needs nothing from the caller's disk."""

import hashlib
import io
import pickle
import re
import sys
from dataclasses import dataclass
from functools import cache
from importlib.metadata import entry_points, version
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import cloudpickle

from palace_gym.errors import InputError
from palace_gym.files.shipped import shipped
from palace_gym.methods.plugins import ENTRY_POINTS, load_plugin, register_method, registrations
from palace_gym.methods.registry import card_of

_PACKAGE = Path(__file__).resolve().parents[2]
_CANNOT_CHANGE_A_RUN = ("cli", "report", "study")
_MAKES_THE_RUNS = _PACKAGE / "study" / "execution" / "worker.py"
_CLASS_TICKET = re.compile(rb"\x8c\x20[0-9a-f]{32}")  # cloudpickle draws one for each class, at random


@dataclass(frozen=True)
class Plugin:
    path: str
    files: tuple[tuple[str, bytes], ...]  # itself first, then what it imported from its own folder


class Pickled(NamedTuple):
    """A method that was registered in the caller's own code."""

    id: str
    data: bytes
    fingerprint: str  # the same in every process, which `data` is not


class _OrderlyPickler(cloudpickle.Pickler):  # type: ignore[misc]
    """For fingerprints: a set's order differs from process to process."""

    def persistent_id(self, value: object) -> object:
        return sorted(value, key=_order) if isinstance(value, set | frozenset) else None


@dataclass(frozen=True)
class CodeBundle:
    plugins: tuple[Plugin, ...] = ()
    methods: tuple[Pickled, ...] = ()

    def fingerprint(self, method: str) -> str:
        sources = [plugin.files for plugin in self.plugins]
        pickled = [one.fingerprint for one in self.methods if one.id == method]
        return hashlib.sha256(repr((sources, pickled)).encode()).hexdigest()

    def unpack(self, folder: Path) -> None:
        """A plug-in loads from where it was, if it is there unchanged, so that it finds its own data."""
        for number, plugin in enumerate(self.plugins):
            home = Path(plugin.path).parent
            if not all(_holds(home / name, content) for name, content in plugin.files):
                home = folder / f"plugin-{number}"
                for name, content in plugin.files:
                    (home / name).parent.mkdir(parents=True, exist_ok=True)
                    (home / name).write_bytes(content)
                sys.path.insert(0, str(home))
            load_plugin(home / plugin.files[0][0])
        for id, pickled, _ in self.methods:
            factory, card, _ = pickle.loads(pickled)
            register_method(id, factory, card=card)


_imported_by: dict[Path, set[Path]] = {}  # a second load finds its imports already done


def pack_plugin(path: Path) -> Plugin:
    """Loads it here too."""
    before = set(sys.modules)
    load_plugin(path)
    path = path.resolve()
    imported = {_own_file(module) for name, module in list(sys.modules.items()) if name not in before}
    beside = _imported_by.setdefault(path, set())
    beside |= {file for file in imported if file and file != path and file.is_relative_to(path.parent)}
    files = [path, *sorted(file for file in beside if file.is_file())]
    return Plugin(str(path), tuple((f.relative_to(path.parent).as_posix(), f.read_bytes()) for f in files))


def pack_method(id: str) -> Pickled:
    """The caller's own modules go by value: a worker could not import them.

    An installed package's version goes along, so that it is part of the fingerprint.
    """
    card = card_of(id)  # which also imports the method of an installed package
    packages = [entry.dist.version for entry in entry_points(group=ENTRY_POINTS, name=id) if entry.dist]
    registered = cloudpickle.list_registry_pickle_by_value()
    own = {
        module.__name__: module
        for name, module in list(sys.modules.items())
        if _own_file(module) and module.__name__ == name and name not in registered
    }
    for module in own.values():
        cloudpickle.register_pickle_by_value(module)
    try:
        method = (registrations[id].factory, card.to_dict(), packages)
        return Pickled(id, cloudpickle.dumps(method), _fingerprint(method))
    except Exception as error:
        raise InputError(
            f"method '{id}': it cannot be sent to a worker ({error}). Put it in a file, and give that "
            "as a plug-in."
        ) from None
    finally:
        for module in own.values():
            cloudpickle.unregister_pickle_by_value(module)


@cache
def installation() -> str:
    """Names the code that makes results. An edited checkout keeps its version, so the source counts too."""
    digest = hashlib.sha256()
    files = [
        f for f in _PACKAGE.rglob("*.py") if f.relative_to(_PACKAGE).parts[0] not in _CANNOT_CHANGE_A_RUN
    ]
    policies = sorted(shipped("policies")["default"].parent.rglob("*.yaml"), key=Path.as_posix)
    for file in (*sorted(files, key=Path.as_posix), _MAKES_THE_RUNS, *policies):
        digest.update(file.read_bytes().replace(b"\r\n", b"\n"))
    versions = [f"{name} {version(name)}" for name in ("palace-gym", "numpy", "numba", "scipy")]
    return ", ".join([*versions, f"source {digest.hexdigest()[:12]}"])


def _fingerprint(value: object) -> str:
    stream = io.BytesIO()
    _OrderlyPickler(stream).dump(value)
    return hashlib.sha256(_CLASS_TICKET.sub(b"", stream.getvalue())).hexdigest()


def _order(member: Any) -> str:
    if isinstance(member, frozenset):
        return repr(sorted(map(_order, member)))
    return repr([*map(_order, member)] if isinstance(member, tuple) else member)


def _own_file(module: object) -> Path | None:
    """The source of a module that is neither installed nor part of Python or of this package."""
    file = vars(module).get("__file__") if type(module) is ModuleType else None
    if not isinstance(file, str) or not file.endswith(".py"):
        return None
    path = Path(file).resolve()
    is_installed = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    homes = (_PACKAGE, Path(pickle.__file__).resolve().parent)
    return None if is_installed or any(map(path.is_relative_to, homes)) else path


def _holds(path: Path, content: bytes) -> bool:
    try:
        return path.read_bytes() == content
    except OSError:
        return False
