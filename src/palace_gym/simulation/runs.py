"""One run from start to end."""

import os
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from palace_gym.errors import InputError, MethodError
from palace_gym.methods.models.outcomes import failing_models, unusable_models
from palace_gym.methods.registry import DEFAULT_METHOD
from palace_gym.record.writer import check_vacant
from palace_gym.scenario.loading import DEFAULT_SCENARIO, ScenarioLike, load_scenario
from palace_gym.scenario.scenario import Scenario
from palace_gym.simulation.interrupts import InterruptShelter
from palace_gym.simulation.metrics.cpu_clock import CpuClock
from palace_gym.simulation.metrics.own import plain_metrics
from palace_gym.simulation.metrics.standard import measure
from palace_gym.simulation.plans.fitting import fit_to_plan
from palace_gym.simulation.recording import Recording
from palace_gym.simulation.run_warnings import run_warnings
from palace_gym.simulation.simulation import MethodLike, Simulation


@dataclass(frozen=True)
class Result:
    metrics: dict[str, Any]
    warnings: list[str]
    folder: Path | None  # of the record, if one was kept
    not_ranked: list[str] = field(default_factory=list)  # the warnings why it says nothing of its method


class Observer:
    """Told how a run is going. An exception that it raises ends the run."""

    def on_load(self, scenario: Scenario) -> None:
        """The scenario is ready."""

    def on_step(self, simulation: Simulation) -> None:
        """A step has been taken."""


def run(
    scenario: ScenarioLike = DEFAULT_SCENARIO,
    method: MethodLike = DEFAULT_METHOD,
    seed: int = 0,
    *,
    agents: int | None = None,
    steps: int | None = None,
    map: str | os.PathLike[str] | None = None,
    faults: Sequence[str | Mapping[str, Any]] = (),
    overrides: Mapping[str, Any] | None = None,
    plan: str | os.PathLike[str] | None = None,
    out: str | os.PathLike[str] | None = None,
    observer: Observer | None = None,
) -> Result:
    """Run a method on a scenario. The keywords are `palace run`'s flags; only `out` writes anything."""
    observer = observer or Observer()
    folder = None if out is None else Path(out)
    if folder:
        check_vacant(folder)
    with CpuClock() as clock:
        notices: list[str] = []
        if plan is None:
            loaded = load_scenario(
                scenario, agents=agents, steps=steps, map=map, faults=faults, overrides=overrides
            ).for_seed(seed)
        elif method == DEFAULT_METHOD:
            load = partial(load_scenario, scenario, map=map, faults=faults)
            loaded, method, notices = fit_to_plan(Path(plan), load, agents, steps, overrides or {}, seed)
        else:
            raise InputError("--plan takes the place of a method. Leave out --method or --plan.")
        observer.on_load(loaded)
        simulation = Simulation(loaded, method, seed)
        recording = Recording(simulation, folder) if folder else None
        try:
            _play(simulation, recording, observer, clock)
            metrics = _metrics(simulation, clock)
            own, oddities = _own_metrics(simulation, metrics)
            metrics |= own
            if recording:
                recording.add_attachments()
        except (MethodError, InputError, KeyboardInterrupt) as error:
            if recording:
                status = "interrupted" if isinstance(error, KeyboardInterrupt) else "failed"
                with suppress(MethodError, InputError):  # the first error is the one to tell
                    recording.add_attachments()
                recording.close(status, _metrics(simulation, clock), str(error) or None)
            raise
    if recording:
        recording.close("complete", metrics)
    notices += [*simulation.write_back(), *simulation.method.setting.notices]
    notices += filter(None, [simulation.bus.overrun])
    outcomes = {name: model.outcomes for name, model in simulation.method.setting.models.items()}
    not_ranked = unusable_models(outcomes)
    warnings = [*loaded.notices, *notices, *not_ranked, *failing_models(outcomes), *oddities]
    return Result(metrics, warnings + run_warnings(simulation.engine, metrics), folder, not_ranked)


def _play(simulation: Simulation, recording: Recording | None, observer: Observer, clock: CpuClock) -> None:
    with closing(InterruptShelter()) as shelter:
        while not simulation.is_over:
            before = clock.seconds
            decisions = simulation.propose()
            clock.planning_seconds += clock.seconds - before
            if recording:
                with shelter:  # a step that is taken but not recorded would read as damage
                    simulation.execute(*decisions)
                    recording.add_step()
            else:
                simulation.execute(*decisions)
            observer.on_step(simulation)


def _metrics(simulation: Simulation, clock: CpuClock) -> dict[str, Any]:
    timings = {"cpu_seconds": clock.seconds, "planning_seconds": clock.planning_seconds}
    return simulation.identity() | measure(simulation.engine) | timings


def _own_metrics(simulation: Simulation, taken: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """The method's and the network's, with warnings. The steps are taken, so no slip here fails the run."""
    try:
        return plain_metrics(simulation.method_metrics(), taken)
    except MethodError as error:
        return simulation.network_metrics(), [f"the method's own metrics are left out, as {error}"]
