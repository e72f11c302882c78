"""CPU time without the time spent compiling kernels or loading them."""

import time
from collections.abc import Callable

from numba.core import event

COMPILER_LOCK = "numba:compiler_lock"


class CompilerPauses(event.Listener):  # type: ignore[misc]
    """For COMPILER_LOCK, which is taken again and again while it is held. Only the outermost counts."""

    def __init__(self, pause: Callable[[], None], resume: Callable[[], None]) -> None:
        self._pause, self._resume = pause, resume
        self._depth = 0

    def on_start(self, happening: event.Event) -> None:
        self._depth += 1
        if self._depth == 1:
            self._pause()

    def on_end(self, happening: event.Event) -> None:
        self._depth -= 1
        if self._depth == 0:
            self._resume()


class CpuClock:
    """A context manager."""

    def __init__(self) -> None:
        self.planning_seconds = 0.0  # the caller's tally of the method's share
        self._pauses = CompilerPauses(self._pause, self._resume)

    def __enter__(self) -> "CpuClock":
        event.register(COMPILER_LOCK, self._pauses)
        self._origin = time.process_time()
        return self

    def __exit__(self, *error: object) -> None:
        event.unregister(COMPILER_LOCK, self._pauses)

    @property
    def seconds(self) -> float:
        return time.process_time() - self._origin

    def _pause(self) -> None:
        self._paused_at = time.process_time()

    def _resume(self) -> None:
        self._origin += time.process_time() - self._paused_at
