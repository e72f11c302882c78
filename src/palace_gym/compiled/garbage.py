"""Numba makes millions of objects as it compiles, and looking for garbage among them takes long."""

import gc

from numba.core import event


class _Pause(event.Listener):  # type: ignore[misc]
    def __init__(self) -> None:
        self._depth = 0  # compiling a kernel compiles all that it calls
        self._was_enabled = False

    def on_start(self, happening: event.Event) -> None:
        if self._depth == 0:
            self._was_enabled = gc.isenabled()
            gc.disable()
        self._depth += 1

    def on_end(self, happening: event.Event) -> None:
        self._depth -= 1
        if self._depth == 0 and self._was_enabled:
            gc.enable()


def pause_collection_while_compiling() -> None:
    event.register("numba:compile", _Pause())
