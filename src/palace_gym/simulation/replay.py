"""Running a recorded run again, and finding the first step that differs."""

import os
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import numpy as np

from palace_gym.compiled import Table
from palace_gym.errors import InputError, MethodError
from palace_gym.files.yaml_file import Source
from palace_gym.methods.contract import Method
from palace_gym.methods.outside.method import OutsidePlan
from palace_gym.methods.registry import create_method, known_methods
from palace_gym.record.codes import ACTION_NAMES, NONE, REASONS, agent_name
from palace_gym.record.contents import OF_ALL_JOBS, OF_ALL_STEPS, ON_SITES, PER_STEP, Arrays
from palace_gym.record.integrity import check_ending, check_files
from palace_gym.record.reader import Record
from palace_gym.record.writer import SCENARIO
from palace_gym.scenario.loading import load_scenario
from palace_gym.scenario.scenario import Scenario
from palace_gym.simulation.metrics.standard import measure
from palace_gym.simulation.recording import LIBRARIES, PLAN, last_step, opening
from palace_gym.simulation.runs import Observer
from palace_gym.simulation.simulation import Simulation

LEARNERS = "learners.json"  # in the record of an environment's episode

_VERBS = {
    "proposed": "proposes",
    "executed": "executes",
    "reasons": "gets the reason",
    "claims": "claims",
    "places": "stands at",
    "headings": "has the heading",
    "charges": "has the charge",
    "causes": "has the cause",
    "blockers": "waits for",
}
_NO_ROWS = np.zeros(0)


@dataclass(frozen=True)
class Replay:
    steps: int  # that came out the same
    difference: str | None  # in the step after those
    notices: list[str]


def replay(
    folder: str | os.PathLike[str],
    observer: Observer | None = None,
    rebuild_episode: Callable[[Record], Simulation] | None = None,
) -> Replay:
    """Raises `DamagedRecordError` for a record that is truncated or altered.

    `rebuild_episode` is for the record of an environment's episode.
    """
    record = Record(Path(folder))
    observer = observer or Observer()
    manifest = record.manifest
    check_files(record)
    is_episode = LEARNERS in manifest["files"]
    simulation = rebuild_episode(record) if rebuild_episode and is_episode else _simulation(record)
    notices = [
        f"it was recorded with {name} {manifest['versions'][name]}, and this is {version(name)}."
        for name in LIBRARIES
        if manifest["versions"][name] != version(name)
    ]
    for key, array in opening(simulation).items():
        if not _is_same(record.start.get(key), array):
            return Replay(0, f"before step 0, the {key} are not the recorded ones", notices)
    for step, difference in enumerate(_differences(record, simulation, observer)):
        if difference:
            return Replay(step, f"step {step} differs: {difference}", notices)
    check_ending(record, simulation.engine.state.step, simulation.engine.decision_hash)
    figures = measure(simulation.engine)
    if manifest["service_times"] != OF_ALL_JOBS:
        figures = {key: value for key, value in figures.items() if not key.startswith("service_")}
    for key, value in figures.items():
        if manifest["metrics"].get(key, value) != value:
            difference = (
                f"every step is the same, but {key} is {value}, and recorded as {manifest['metrics'][key]}"
            )
            return Replay(record.steps, difference, notices)
    return Replay(record.steps, None, notices)


def recorded_scenario(record: Record) -> Scenario:
    source = Source(str(record.folder / SCENARIO))
    return Scenario.from_data(record.manifest["scenario"], record.scenario, source, record.folder)


def _simulation(record: Record) -> Simulation:
    """A method that asks the outside world, such as a language model, gets its answers from the record."""
    scenario = recorded_scenario(record)
    method = _method(record, scenario)
    if isinstance(method, str):
        try:
            method = create_method(method, scenario.spec.method, scenario.policy.kernels)
        except InputError:
            raise
        except Exception as error:
            raise MethodError(f"method '{method}' failed as it was built: {error!r}") from error
    if hasattr(method, "replay_from"):
        method.replay_from(record)
    # The method has taken its parameters.
    if scenario.spec.method:
        scenario = load_scenario(scenario, overrides={"method": {}})
    simulation = Simulation(scenario, method, record.manifest["seed"], replayed=record)
    simulation.method_id = record.manifest["method"]
    return simulation


def _method(record: Record, scenario: Scenario) -> str | Method:
    id = record.manifest["method"]
    plugin = record.manifest.get("plugin")
    if PLAN in record.manifest["files"]:
        return OutsidePlan(**record.read_arrays(PLAN))
    if id not in known_methods() and id not in scenario.policy.kernels:
        fix = (
            f"Add --plugin with the path of {plugin}."
            if plugin
            else "Register it in a file, and add --plugin."
        )
        raise InputError(f"{record.folder}: it was run by the method '{id}', which is not known here. {fix}")
    return str(id)


def _differences(record: Record, simulation: Simulation, observer: Observer) -> Iterator[str | None]:
    """Take each recorded step again, and say how it differs."""
    untold = set() if record.manifest["causes"] == OF_ALL_STEPS else {"causes", "blockers"}
    for chunk in record.chunks():
        read = Counter[str]()
        for row in range(len(chunk["executed"])):
            simulation.step()
            observer.on_step(simulation)
            again = last_step(simulation)
            rows = {key: chunk[key][row] for key in chunk.keys() & _VERBS}
            difference = _agents_difference(
                simulation, rows, {key: again[key] for key in again.keys() - untold}
            )
            for key in sorted({*chunk, *again} - {*PER_STEP, *ON_SITES}):
                added = again.get(key, _NO_ROWS)
                end = None if row + 1 == len(chunk["executed"]) else read[key] + len(added)
                if not _is_same(chunk.get(key, _NO_ROWS)[read[key] : end], added):
                    difference = difference or f"its {key} are not the recorded ones"
                read[key] += len(added)
            yield difference


def _agents_difference(simulation: Simulation, recorded: Arrays, again: Arrays) -> str | None:
    ids = simulation.scenario.palace.ids

    def told(key: str, value: int) -> str:
        if key == "claims":
            return "no job" if value == NONE else f"job {value}"
        if key == "blockers":
            return "nobody" if value == NONE else agent_name(value)
        if key in ("reasons", "causes"):
            return (REASONS[value] or "none") if 0 <= value < len(REASONS) else str(value)
        if key in ("headings", "charges"):
            return str(value)
        return ids[value] if 0 <= value < len(ids) else ACTION_NAMES.get(value, str(value))

    for key in filter(again.__contains__, _VERBS):
        if key not in recorded:
            return f"the record has no {key}"
        if recorded[key].shape != again[key].shape:
            return "the record has another number of agents"
        agents = np.flatnonzero(recorded[key] != again[key])
        if len(agents):
            agent = int(agents[0])
            others = f" ({len(agents):,} agents differ)" if len(agents) > 1 else ""
            now, then = told(key, int(again[key][agent])), told(key, int(recorded[key][agent]))
            return f"{agent_name(agent)} {_VERBS[key]} {now}, and the record has {then}{others}"
    return None


def _is_same(recorded: Table | None, again: Table) -> bool:
    return recorded is not None and recorded.tolist() == again.tolist()
