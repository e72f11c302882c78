"""Compiled kernels on disk, each named by a digest of all the code that went into it.

Numba's own cache looks only at the time of the kernel's file, so it runs old code after a function or a
constant in another file has changed.
"""

import hashlib
import os
import pickle
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.core import caching, serialize

_PACKAGE = __name__.partition(".")[0]


class KernelCache(caching.FunctionCache):  # type: ignore[misc]
    """Raises RuntimeError where there is no folder to write to."""

    def __init__(self, function: FunctionType) -> None:
        super().__init__(function)
        self._cache_file = _Files(Path(self.cache_path), function)

    def _index_key(self, signature: Any, codegen: Any) -> str:
        arguments = [_describe_type(argument) for argument in signature]
        return _digest([*arguments, repr(codegen.magic_tuple()), repr(numba.config.BOUNDSCHECK)])


class _Files:
    """A file for each compiled form. With no index, processes that compile at once cannot mix them up."""

    def __init__(self, folder: Path, function: FunctionType) -> None:
        self._folder = folder
        self._function = function
        module = Path(function.__code__.co_filename).stem
        self._name = f"{module}.{function.__name__}.{sys.implementation.cache_tag}"

    @cached_property
    def _stem(self) -> str:
        """Worked out at first use, when the module has defined all that the kernel calls."""
        return f"{self._name}-{_digest([_compiler(), *_describe(self._function, set())])}"

    def load(self, key: str) -> Any:
        try:
            return pickle.loads(self._path(key).read_bytes())
        except (OSError, EOFError, pickle.UnpicklingError):
            return None

    def save(self, key: str, compiled: Any) -> None:
        draft = self._path(key).with_suffix(f".{os.getpid()}.part")
        with suppress(OSError):  # a full disk costs only the next run's time
            draft.write_bytes(serialize.dumps(compiled))
            draft.replace(self._path(key))
            for path in self._saved():
                if not path.name.startswith(self._stem):
                    path.unlink()
        draft.unlink(missing_ok=True)

    def flush(self) -> None:
        for path in self._saved():
            path.unlink(missing_ok=True)

    def _saved(self) -> list[Path]:
        return list(self._folder.glob(f"{self._name}-*.kernel"))

    def _path(self, key: str) -> Path:
        return self._folder / f"{self._stem}-{key}.kernel"


@cache
def _compiler() -> str:
    """This folder changes how Numba compiles."""
    sources = [path.read_text(encoding="utf-8") for path in sorted(Path(__file__).parent.glob("*.py"))]
    return _digest([numba.__version__, np.__version__, *sources])


def _digest(parts: list[str]) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:20]


def _describe(value: Any, seen: set[FunctionType]) -> Iterator[str]:
    """A global as the compiler sees it: a function with all that it names, or a constant's value."""
    value = getattr(value, "py_func", value)
    if isinstance(value, FunctionType) and value.__module__.startswith(_PACKAGE):
        yield f"{value.__module__}.{value.__qualname__}"
        if value not in seen:
            seen.add(value)
            yield repr(value.__defaults__)
            yield from _describe_code(value.__code__, value.__globals__, seen)
    elif isinstance(value, np.ndarray):
        yield f"{value.dtype} {value.shape} {value.tobytes().hex()}"
    elif isinstance(value, tuple | frozenset):
        for member in value if isinstance(value, tuple) else sorted(value, key=repr):
            yield from _describe(member, seen)
    elif isinstance(value, type):
        members = list(getattr(value, "__members__", {}).values())  # of an enum
        yield f"{value!r} {getattr(value, '_fields', '')} {members}"
    elif isinstance(value, ModuleType) or callable(value):
        yield value.__name__
    else:
        yield repr(value)


def _describe_code(code: CodeType, scope: dict[str, Any], seen: set[FunctionType]) -> Iterator[str]:
    yield f"{code.co_code.hex()} {code.co_names} {code.co_varnames}"
    for constant in code.co_consts:
        is_code = isinstance(constant, CodeType)
        yield from _describe_code(constant, scope, seen) if is_code else _describe(constant, seen)
    named = [scope[name] for name in code.co_names if name in scope]
    modules = [each for each in named if isinstance(each, ModuleType) and each.__name__.startswith(_PACKAGE)]
    named += [vars(module)[name] for module in modules for name in code.co_names if name in vars(module)]
    for value in named:
        yield from _describe(value, seen)


def _describe_type(kind: Any) -> str:
    """Numba's name for a named tuple leaves out its module, the names of its fields and its own indexing."""
    if hasattr(kind, "instance_class") and hasattr(kind, "fields"):
        members = [_describe_type(member) for member in kind]
        return f"{kind.instance_class!r} {kind.fields} {members}{_describe_indexing(kind.instance_class)}"
    return str(kind)


@cache
def _describe_indexing(kind: type) -> str:
    own = vars(kind).get("__getitem__")
    return _digest(list(_describe(own, set()))) if own else ""
