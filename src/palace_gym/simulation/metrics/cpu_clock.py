"""CPU time without the time spent compiling kernels or loading them."""

import time
from types import TracebackType

from numba.core import event

_LOCK = "numba:compiler_lock"


class CpuClock(event.Listener):  # type: ignore[misc]
    """A context manager."""

    def __init__(self) -> None:
        self.planning_seconds = 0.0  # the caller's tally of the method's share
        self._depth, self._excluded = 0, 0.0

    def __enter__(self) -> "CpuClock":
        event.register(_LOCK, self)
        self._began = time.process_time()
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        event.unregister(_LOCK, self)

    @property
    def seconds(self) -> float:
        return time.process_time() - self._began - self._excluded

    def on_start(self, happening: event.Event) -> None:
        if self._depth == 0:
            self._paused = time.process_time()
        self._depth += 1

    def on_end(self, happening: event.Event) -> None:
        self._depth -= 1
        if self._depth == 0:
            self._excluded += time.process_time() - self._paused
