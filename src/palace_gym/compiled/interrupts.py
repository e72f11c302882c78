"""Ctrl-C while Numba compiles.

LLVM calls back into Python, and an exception raised in such a call is printed and lost. So the signal is
kept until the compiler is between two passes.
"""

import signal
import threading
from typing import Any

from numba.core import event

_COMPILER, _PASS = "numba:compiler_lock", "numba:run_pass"


class _Deferral(event.Listener):  # type: ignore[misc]
    def __init__(self) -> None:
        self._depth = 0  # the compiler's lock is taken again for each function that a kernel calls
        self._handler: Any = None  # the program's own, while ours is in its place
        self._is_pending = False

    def on_start(self, happening: event.Event) -> None:
        if threading.current_thread() is not threading.main_thread():
            return
        if happening.kind == _PASS:
            self._deliver()
            return
        self._depth += 1
        if self._depth == 1 and callable(signal.getsignal(signal.SIGINT)):
            self._handler = signal.signal(signal.SIGINT, self._keep)

    def on_end(self, happening: event.Event) -> None:
        if happening.kind == _PASS or threading.current_thread() is not threading.main_thread():
            return
        self._depth -= 1
        if self._depth == 0 and self._handler:
            signal.signal(signal.SIGINT, self._handler)
            try:
                self._deliver()
            finally:
                self._handler = None

    def _keep(self, *details: object) -> None:
        self._is_pending = True

    def _deliver(self) -> None:
        if self._is_pending:
            self._is_pending = False
            self._handler(signal.SIGINT, None)


def defer_interrupts_while_compiling() -> None:
    deferral = _Deferral()
    event.register(_COMPILER, deferral)
    event.register(_PASS, deferral)
