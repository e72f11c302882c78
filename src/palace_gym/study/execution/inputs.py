"""The files that a run reads by itself, such as a plug-in's weights. They decide it as its settings do."""

import hashlib
import os
import sys
import sysconfig
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any

Inputs = dict[str, str | None]  # by name, the checksum of each file; None for one that was not there

_PLUGIN = "<plug-in {}>"  # stands for its folder, so that a copied project is judged by its own files
_INSTALLED = {"site-packages", "dist-packages"}  # their versions stand for their files
_COMPILED_KERNELS = (".kernel", ".nbi", ".nbc")  # our cache, and that of a plug-in that uses Numba


class InputWatch:
    """Sees what Python opens in this process. It cannot be taken off again, so only a worker has one."""

    def __init__(self, scratch: Path) -> None:
        homes = (scratch, Path(__file__).parents[2], sysconfig.get_path("stdlib"), "/proc", "/sys", "/dev")
        self._ignored = [Path(home).resolve() for home in homes]
        self._opened: set[str] = set()
        self._written: set[str] = set()
        self._read_by: dict[object, Inputs] = defaultdict(dict)
        sys.addaudithook(self._hear)

    @contextmanager
    def watching(self, reader: object, plugins: Sequence[Path]) -> Iterator[Inputs]:
        """Fills in all that `reader` has read so far: it may have kept a file from an earlier run."""
        self._opened.clear()
        inputs: Inputs = {}
        try:
            yield inputs
        finally:
            known = self._read_by[reader]
            for name in self._opened.copy():
                with suppress(ValueError):  # of an import, the source counts
                    name = source_from_cache(name) if name.endswith(".pyc") else name
                if self._is_input(Path(name)):
                    known[name] = checksum(Path(name))
            for name, digest in known.items():
                if os.path.realpath(name) not in self._written:  # a log or a cache is its own output
                    inputs[_portable(Path(name), plugins)] = digest

    def _hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event not in ("open", "sqlite3.connect", "os.rename"):
            return
        file = arguments[event == "os.rename"]
        if not isinstance(file, str | bytes | os.PathLike):
            return
        name = os.fsdecode(file)
        if "\0" in name:
            return
        if event == "os.rename" or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)):
            self._written.add(os.path.realpath(name))
        else:
            self._opened.add(name)

    def _is_input(self, path: Path) -> bool:
        real = Path(os.path.realpath(path))
        if not _INSTALLED.isdisjoint(real.parts) or real.suffix in _COMPILED_KERNELS:
            return False
        return not any(map(real.is_relative_to, self._ignored))


class InputCheck:
    """Compares what saved runs read with the files as they are now."""

    def __init__(self, plugins: Sequence[Path]) -> None:
        self._homes = {_PLUGIN.format(number): file.resolve().parent for number, file in enumerate(plugins)}
        self._now: Inputs = {}

    def path(self, name: str) -> Path:
        first, _, rest = name.partition("/")
        return self._homes[first] / rest if first in self._homes else Path(name)

    def changed(self, inputs: Inputs) -> list[Path]:
        for name in inputs.keys() - self._now.keys():
            self._now[name] = checksum(self.path(name))
        return [self.path(name) for name, digest in inputs.items() if digest != self._now[name]]


def checksum(path: Path) -> str | None:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()[:24]
    return None


def _portable(path: Path, plugins: Sequence[Path]) -> str:
    for number, plugin in enumerate(plugins):
        if path.is_relative_to(plugin.parent):
            return f"{_PLUGIN.format(number)}/{path.relative_to(plugin.parent).as_posix()}"
    return path.as_posix()
