"""CPU time without the time spent compiling kernels or loading them."""

import time
from collections.abc import Callable
from types import TracebackType

from numba.core import event

_LOCK, _COMPILE = "numba:compiler_lock", "numba:compile"


class CpuClock(event.Listener):  # type: ignore[misc]
    """A context manager. `on_compile` is called once, if a kernel is not in the cache."""

    def __init__(self, on_compile: Callable[[], None] | None = None) -> None:
        self.planning_seconds = 0.0  # the caller's tally of the method's share
        self._on_compile = on_compile
        self._depth, self._excluded = 0, 0.0

    def __enter__(self) -> "CpuClock":
        event.register(_LOCK, self)
        event.register(_COMPILE, self)
        self._began = time.process_time()
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        event.unregister(_LOCK, self)
        event.unregister(_COMPILE, self)

    @property
    def seconds(self) -> float:
        return time.process_time() - self._began - self._excluded

    def on_start(self, happening: event.Event) -> None:
        if happening.kind == _COMPILE and self._on_compile:
            self._on_compile()
            self._on_compile = None
        if self._depth == 0:
            self._paused = time.process_time()
        self._depth += 1

    def on_end(self, happening: event.Event) -> None:
        self._depth -= 1
        if self._depth == 0:
            self._excluded += time.process_time() - self._paused
