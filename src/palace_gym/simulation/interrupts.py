"""Making Ctrl-C wait for work that must not be left half done."""

import signal
import threading


class InterruptShelter:
    """Inside `with`, a first Ctrl-C waits for the end of the block; a second does not."""

    def __init__(self) -> None:
        self._is_inside = self._is_waiting = False
        # A program that handles the signal itself keeps its handler, and only the main thread has one.
        self._is_installed = (
            threading.current_thread() is threading.main_thread()
            and signal.getsignal(signal.SIGINT) is signal.default_int_handler
        )
        if self._is_installed:
            signal.signal(signal.SIGINT, self._on_signal)

    def __enter__(self) -> None:
        self._is_inside = True

    def __exit__(self, kind: type | None, *details: object) -> None:
        self._is_inside = False
        if self._is_waiting and kind is None:
            raise KeyboardInterrupt

    def close(self) -> None:
        if self._is_installed:
            signal.signal(signal.SIGINT, signal.default_int_handler)

    def _on_signal(self, *details: object) -> None:
        if self._is_waiting or not self._is_inside:
            raise KeyboardInterrupt
        self._is_waiting = True
