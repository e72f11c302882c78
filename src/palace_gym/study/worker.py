"""A worker process: trials come in on stdin, and news of them goes out on stdout."""

import json
import os
import pickle
import queue
import shutil
import sys
import threading
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any, BinaryIO

from numba.core import event

from palace_gym.compiled import LOG, OnCompile
from palace_gym.errors import InputError, MethodError
from palace_gym.files.yaml_file import Source
from palace_gym.record.reader import Record
from palace_gym.record.writer import MANIFEST
from palace_gym.report.replay_page import write_replay
from palace_gym.scenario.scenario import Scenario
from palace_gym.simulation.runs import run
from palace_gym.study.luggage import Luggage, installation
from palace_gym.study.trial import CLOCK_RUNS, CLOCK_STOPS, COMPILING, FAILED, OK, Outcome, Trial

Send = Callable[[object], None]


class _Herald(event.Listener):  # type: ignore[misc]
    """Stops the caller's clock while kernels compile or load, which is no part of a run's time."""

    def __init__(self, send: Send) -> None:
        self.send, self.depth = send, 0

    def on_start(self, happening: event.Event) -> None:
        self.depth += 1
        if self.depth == 1:
            self.send(CLOCK_STOPS)

    def on_end(self, happening: event.Event) -> None:
        self.depth -= 1
        if self.depth == 0:
            self.send(CLOCK_RUNS)


def serve(folder: str) -> None:
    scratch = Path(folder)
    inbox, outbox = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # what a method prints must not get among the messages
    trials: queue.SimpleQueue[Trial] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(inbox, trials, scratch), daemon=True).start()

    def send(message: object) -> None:
        try:
            outbox.write(pickle.dumps(message))
            outbox.flush()
        except OSError:
            _leave(scratch)

    LOG.disabled = True  # the caller says it once for all its workers
    event.register("numba:compile", OnCompile(lambda: send(COMPILING)))
    while True:
        outcome = _attempt(trials.get(), scratch, send)
        sys.stdout.flush()
        send(outcome)


def _listen(inbox: BinaryIO, trials: "queue.SimpleQueue[Trial]", scratch: Path) -> None:
    """Once the caller has gone, so does this process, even in the middle of a run."""
    try:
        while True:
            trials.put(pickle.load(inbox))
    finally:
        _leave(scratch)


def _leave(scratch: Path) -> None:
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(1)


def _attempt(trial: Trial, scratch: Path, send: Send) -> Outcome:
    if trial.installation != installation():
        problem = f"the worker has {installation()}, and the study {trial.installation}. Install the same."
        return Outcome(FAILED, error=problem)
    folder, herald = scratch / "record", _Herald(send)
    shutil.rmtree(folder, ignore_errors=True)
    metrics: dict[str, Any] = {}
    error = None
    try:
        _unpack(trial.luggage, scratch)
        scenario = _scenario(trial.name, trial.scenario, trial.parameters)
        send(CLOCK_RUNS)
        with event.install_listener("numba:compiler_lock", herald):
            out = folder if trial.record else None
            result = run(scenario, trial.method, trial.seed, out=out)
        metrics = json.loads(json.dumps(result.metrics, default=str))
    except (InputError, MethodError) as known:
        error = str(known)
    except Exception as other:
        error = f"{type(other).__name__}: {other}"
    send(CLOCK_STOPS)
    return Outcome(OK if error is None else FAILED, metrics, error, _record_with_replay(folder))


@lru_cache(maxsize=1)
def _unpack(luggage: Luggage, scratch: Path) -> None:
    luggage.unpack(scratch)


@lru_cache(maxsize=1)
def _scenario(name: str, resolved: str, parameters: str) -> Scenario:
    data = json.loads(resolved) | {"method": json.loads(parameters)}
    return Scenario.from_data(name, data, Source(name), Path())


def _record_with_replay(folder: Path) -> dict[str, bytes]:
    if not (folder / MANIFEST).is_file():
        return {}
    write_replay(Record(folder))
    files = [file for file in folder.rglob("*") if file.is_file()]
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}
