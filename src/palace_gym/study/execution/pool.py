"""Running requests in worker processes, so that a method that hangs or crashes costs one row."""

import os
import pickle
import queue
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from dataclasses import replace
from typing import IO

from palace_gym.compiled import say_compiling
from palace_gym.study.execution.request import CLOCK_RUNS, COMPILING, FAILED, RunRequest, RunResult, timed_out

Results = Generator[tuple[RunRequest, RunResult], None, None]

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# The caller decides what Ctrl-C stops, so a worker is deaf to it from its first line.
_START = """
import signal, sys
signal.signal(signal.SIGINT, signal.SIG_IGN)
from palace_gym.study.execution.worker import serve
serve(sys.argv[1])
"""


class _Process:
    """Started afresh and not forked, so that the caller's script needs no `__main__` guard."""

    def __init__(self) -> None:
        self.scratch = tempfile.mkdtemp(prefix="palace-")
        self.child = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, self.scratch],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=_ONE_THREAD | dict(os.environ) | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        )
        self.news: queue.SimpleQueue[object] = queue.SimpleQueue()
        threading.Thread(target=self._listen, args=(self.child.stdout,), daemon=True).start()

    def send(self, request: RunRequest) -> None:
        assert self.child.stdin
        with suppress(OSError, ValueError):  # if it has died, the news says so
            self.child.stdin.write(pickle.dumps(request))
            self.child.stdin.flush()

    def kill(self) -> int:
        assert self.child.stdin
        self.child.kill()
        code = self.child.wait()
        with suppress(OSError):
            self.child.stdin.close()
        shutil.rmtree(self.scratch, ignore_errors=True)
        return code

    def _listen(self, stream: IO[bytes]) -> None:
        with stream, suppress(EOFError, pickle.UnpicklingError):
            while True:
                self.news.put(pickle.load(stream))
        self.news.put(None)


class Worker:
    """Runs one request at a time, in a process that it keeps for the next and replaces when it must."""

    def __init__(self) -> None:
        self._process: _Process | None = None
        self._loaded: object = None
        self._lock = threading.Lock()
        self._is_closed = False

    def run(self, request: RunRequest) -> RunResult:
        process = self._process_for(request)
        process.send(request)
        seconds = 0.0  # that the run's clock had counted when it last started or stopped
        since = None  # the moment when it started, if it is running
        while True:
            wait = None
            if request.time_limit and since is not None:
                wait = max(0.0, since + request.time_limit - seconds - time.monotonic())
            try:
                news = process.news.get(timeout=wait)
            except queue.Empty:
                process.kill()
                return timed_out(request)
            if isinstance(news, RunResult):
                return replace(news, seconds=seconds)
            if news is None:
                with suppress(subprocess.TimeoutExpired):
                    process.child.wait(5)
                return RunResult(FAILED, error=f"its process ended with code {process.kill()}")
            if news == COMPILING:
                say_compiling()
            else:
                now = time.monotonic()
                seconds += 0 if since is None else now - since
                since = now if news == CLOCK_RUNS else None

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            if self._process:
                self._process.kill()

    def _process_for(self, request: RunRequest) -> _Process:
        with self._lock:
            if self._is_closed:
                raise RuntimeError("the worker is closed")
            code = (request.bundle, request.installation)
            if not self._process or self._process.child.poll() is not None or self._loaded != code:
                if self._process:
                    self._process.kill()
                self._process = _Process()
                self._loaded = code
            return self._process


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class LocalPool:
    """A worker starts its process with its first request."""

    def __init__(self, count: int) -> None:
        self._workers = [Worker() for _ in range(count)]
        self._idle: queue.LifoQueue[Worker] = queue.LifoQueue()
        for worker in self._workers:
            self._idle.put(worker)
        self._threads = ThreadPoolExecutor(count)

    def run(self, requests: Sequence[RunRequest]) -> Results:
        """Each request with its result, as it finishes."""
        for future in as_completed(self._threads.submit(self._attempt, request) for request in requests):
            yield future.result()

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers:
            worker.close()

    def _attempt(self, request: RunRequest) -> tuple[RunRequest, RunResult]:
        worker = self._idle.get()
        try:
            return request, worker.run(request)
        finally:
            self._idle.put(worker)
