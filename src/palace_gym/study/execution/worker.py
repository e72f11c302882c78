"""A worker process: requests come in on stdin, and news of them goes out on stdout."""

import json
import os
import pickle
import queue
import shutil
import sys
import threading
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import BinaryIO

from numba.core import event

from palace_gym.compiled import LOG, OnCompile
from palace_gym.errors import InputError, MethodError
from palace_gym.files.yaml_file import Source
from palace_gym.methods.built_in import BUILT_IN
from palace_gym.methods.models.endpoint import model_identity
from palace_gym.record.codes import PRIORITIES
from palace_gym.record.reader import Record
from palace_gym.record.writer import MANIFEST
from palace_gym.report.replay.replay_page import write_replay
from palace_gym.scenario.scenario import Scenario
from palace_gym.simulation.metrics.cpu_clock import COMPILER_LOCK, CompilerPauses
from palace_gym.simulation.runs import run
from palace_gym.study.execution.bundle import CodeBundle, installation
from palace_gym.study.execution.inputs import InputWatch
from palace_gym.study.execution.queues import QueueWatch
from palace_gym.study.execution.request import (
    CLOCK_RUNS,
    CLOCK_STOPS,
    COMPILING,
    FAILED,
    OK,
    RunRequest,
    RunResult,
)

Send = Callable[[object], None]


def serve(folder: str) -> None:
    scratch = Path(folder)
    inbox, outbox = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # what a method prints must not get among the messages
    requests: queue.SimpleQueue[RunRequest] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(inbox, requests, scratch), daemon=True).start()

    def send(message: object) -> None:
        try:
            outbox.write(pickle.dumps(message))
            outbox.flush()
        except OSError:
            _leave(scratch)

    LOG.disabled = True  # the caller says it once for all its workers
    event.register(OnCompile.EVENT, OnCompile(lambda: send(COMPILING)))
    watch = InputWatch(scratch)
    while True:
        result = _attempt(requests.get(), scratch, send, watch)
        sys.stdout.flush()
        send(result)


def _listen(inbox: BinaryIO, requests: "queue.SimpleQueue[RunRequest]", scratch: Path) -> None:
    """Once the caller has gone, so does this process, even in the middle of a run."""
    try:
        while True:
            requests.put(pickle.load(inbox))
    finally:
        _leave(scratch)


def _leave(scratch: Path) -> None:
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(1)


def _attempt(request: RunRequest, scratch: Path, send: Send, watch: InputWatch) -> RunResult:
    if request.installation != installation():
        problem = f"the worker has {installation()}, and the study {request.installation}. Install the same."
        return RunResult(FAILED, error=problem)
    if request.model not in (None, model_identity(json.loads(request.parameters))):
        problem = "the worker has another language model. Set the PALACE_LLM_ variables alike on both."
        return RunResult(FAILED, error=problem)
    folder = scratch / "record"
    shutil.rmtree(folder, ignore_errors=True)
    plugins = [Path(plugin.path) for plugin in request.bundle.plugins]
    own_code = "the user's methods, which may share what they read"
    try:
        with watch.watching(own_code, plugins):
            _unpack(request.bundle, scratch)
        reader = (request.method, request.parameters) if request.method in BUILT_IN else own_code
        with watch.watching(reader, plugins) as inputs:
            result = _run(request, folder, send)
        result = replace(result, inputs=inputs)
    except (InputError, MethodError) as known:
        result = RunResult(FAILED, error=str(known))
    except Exception as other:
        result = RunResult(FAILED, error=f"{type(other).__name__}: {other}")
    return replace(result, files=_record_with_replay(folder))


def _run(request: RunRequest, folder: Path, send: Send) -> RunResult:
    scenario = _scenario(request.name, request.scenario, request.parameters, request.changes)
    scenario = scenario.for_seed(request.seed)
    queues = QueueWatch(scenario) if request.watches_queues else None
    pauses = CompilerPauses(partial(send, CLOCK_STOPS), partial(send, CLOCK_RUNS))
    send(CLOCK_RUNS)
    try:
        with event.install_listener(COMPILER_LOCK, pauses):
            out = folder if request.record else None
            result = run(scenario, request.method, request.seed, out=out, observer=queues)
    finally:
        send(CLOCK_STOPS)
    metrics = json.loads(json.dumps(result.metrics, default=str))
    metrics |= _listed_jobs(scenario)
    if queues:
        metrics["queues"] = queues.shares()
    return RunResult(OK, metrics, warnings=tuple(result.warnings), not_ranked=tuple(result.not_ranked))


def _listed_jobs(scenario: Scenario) -> dict[str, int]:
    """Every seed has these same jobs, so a study's intervals count them once."""
    listed = scenario.rules.demand.listed
    priorities = listed["priority"][listed["released"] < scenario.steps]
    if not len(priorities):
        return {}
    return {"jobs_listed": len(priorities)} | {
        f"jobs_listed_{name.lower()}": int((priorities == code).sum()) for code, name in enumerate(PRIORITIES)
    }


@lru_cache(maxsize=1)
def _unpack(bundle: CodeBundle, scratch: Path) -> None:
    bundle.unpack(scratch)


@lru_cache(maxsize=1)
def _scenario(name: str, resolved: str, parameters: str, changes: str) -> Scenario:
    data = json.loads(resolved) | json.loads(changes) | {"method": json.loads(parameters)}
    return Scenario.from_data(name, data, Source(name), Path())


def _record_with_replay(folder: Path) -> dict[str, bytes]:
    if not (folder / MANIFEST).is_file():
        return {}
    write_replay(Record(folder))
    files = [file for file in folder.rglob("*") if file.is_file()]
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}
