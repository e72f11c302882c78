"""Running requests on a Dask cluster. Each of its threads minds a worker process, as a local one does."""

import logging
import re
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from importlib import import_module
from itertools import islice
from typing import Any

from palace_gym.errors import InputError
from palace_gym.study.execution.pool import Results, Worker
from palace_gym.study.execution.request import FAILED, RunRequest, RunResult

_ADDRESS = re.compile(r"((tcp|tls)://)?[^\s/]+:[0-9]{1,5}")
_CONNECT_SECONDS = 10
_QUEUED_PER_THREAD = 4  # each request carries its map, so the scheduler gets them a few at a time

_of_thread = threading.local()


def run_on_cluster(requests: Sequence[RunRequest], address: str, on_notice: Callable[[str], None]) -> Results:
    """Each request with its result, as it finishes. Dask runs again what a lost worker had."""
    if not _ADDRESS.fullmatch(address):
        raise InputError(f"--scheduler {address}: this is no address. Write it as tcp://HOST:PORT.")
    try:
        dask = import_module("distributed")
    except ImportError:
        raise InputError("--scheduler needs Dask. Install palace-gym with its `cluster` extra.") from None
    pending: dict[Any, RunRequest] = {}
    with _quiet("distributed.client"), _connect(dask, address) as client:
        if not client.nthreads():
            on_notice(f"the scheduler has no workers yet. Start some with `dask worker {address}`.")
        waiting = iter(requests)
        finished = dask.as_completed(loop=client.loop)
        try:
            while True:
                room = _QUEUED_PER_THREAD * max(1, sum(client.nthreads().values())) - len(pending)
                for request in islice(waiting, max(0, room)):
                    future = client.submit(_attempt, request, pure=False)
                    pending[future] = request
                    finished.add(future)
                if not pending:
                    return
                for future in finished.next_batch():
                    try:
                        result = future.result()
                    except dask.KilledWorker:
                        result = RunResult(FAILED, error="every Dask worker that tried it was lost")
                    yield pending.pop(future), result
        except (OSError, CancelledError, RuntimeError, ImportError) as error:
            cause = str(error).partition("\n")[0].rpartition("reason: ")[2].rstrip(".")
            raise InputError(
                f"--scheduler {address}: the cluster stopped working ({cause}). Check that it is up and has "
                "palace-gym installed; the same command then resumes."
            ) from None


@contextmanager
def _quiet(name: str) -> Iterator[None]:
    """Dask logs a traceback for a lost scheduler, which is told in one line instead."""
    logger = logging.getLogger(name)
    was_disabled, logger.disabled = logger.disabled, True
    try:
        yield
    finally:
        logger.disabled = was_disabled


def _connect(dask: Any, address: str) -> Any:
    try:
        return dask.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError):
        raise InputError(
            f"--scheduler {address}: no Dask scheduler answers there. Start one, or check the address."
        ) from None


def _attempt(request: RunRequest) -> RunResult:
    if not hasattr(_of_thread, "worker"):
        _of_thread.worker = Worker()
    worker: Worker = _of_thread.worker
    return worker.run(request)
