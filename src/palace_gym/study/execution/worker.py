"""A worker process: trials come in on stdin, and news of them goes out on stdout."""

import json
import os
import pickle
import queue
import shutil
import sys
import threading
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

from numba.core import event

from palace_gym.compiled import LOG, OnCompile
from palace_gym.errors import InputError, MethodError
from palace_gym.files.yaml_file import Source
from palace_gym.methods.built_in import BUILT_IN
from palace_gym.methods.repair.endpoint import model_identity
from palace_gym.record.reader import Record
from palace_gym.record.writer import MANIFEST
from palace_gym.report.replay.replay_page import write_replay
from palace_gym.scenario.scenario import Scenario
from palace_gym.simulation.runs import run
from palace_gym.study.execution.bundle import CodeBundle, installation
from palace_gym.study.execution.inputs import InputWatch
from palace_gym.study.execution.trial import (
    CLOCK_RUNS,
    CLOCK_STOPS,
    COMPILING,
    FAILED,
    OK,
    Trial,
    TrialResult,
)

Send = Callable[[object], None]


class _CompileListener(event.Listener):  # type: ignore[misc]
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
    watch = InputWatch(scratch)
    while True:
        outcome = _attempt(trials.get(), scratch, send, watch)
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


def _attempt(trial: Trial, scratch: Path, send: Send, watch: InputWatch) -> TrialResult:
    if trial.installation != installation():
        problem = f"the worker has {installation()}, and the study {trial.installation}. Install the same."
        return TrialResult(FAILED, error=problem)
    if trial.model not in (None, model_identity()):
        problem = (
            "the worker has another language model. Set PALACE_LLM_URL and PALACE_LLM_MODEL alike on both."
        )
        return TrialResult(FAILED, error=problem)
    folder = scratch / "record"
    shutil.rmtree(folder, ignore_errors=True)
    plugins = [Path(plugin.path) for plugin in trial.bundle.plugins]
    own_code = "the user's methods, which may share what they read"
    try:
        with watch.watching(own_code, plugins):
            _unpack(trial.bundle, scratch)
        reader = (trial.method, trial.parameters) if trial.method in BUILT_IN else own_code
        with watch.watching(reader, plugins) as inputs:
            outcome = _run(trial, folder, send)
        outcome = replace(outcome, inputs=inputs)
    except (InputError, MethodError) as known:
        outcome = TrialResult(FAILED, error=str(known))
    except Exception as other:
        outcome = TrialResult(FAILED, error=f"{type(other).__name__}: {other}")
    return replace(outcome, files=_record_with_replay(folder))


def _run(trial: Trial, folder: Path, send: Send) -> TrialResult:
    scenario = _scenario(trial.name, trial.scenario, trial.parameters)
    send(CLOCK_RUNS)
    try:
        with event.install_listener("numba:compiler_lock", _CompileListener(send)):
            result = run(scenario, trial.method, trial.seed, out=folder if trial.record else None)
    finally:
        send(CLOCK_STOPS)
    metrics = json.loads(json.dumps(result.metrics, default=str))
    return TrialResult(OK, metrics, warnings=tuple(result.warnings), not_ranked=tuple(result.not_ranked))


@lru_cache(maxsize=1)
def _unpack(bundle: CodeBundle, scratch: Path) -> None:
    bundle.unpack(scratch)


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
