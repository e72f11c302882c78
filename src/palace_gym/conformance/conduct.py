"""What a method may do in a step: legality, safety, clean plans and locality."""

import zlib

import numpy as np

from palace_gym.compiled import Ints
from palace_gym.conformance.locality import find_leak
from palace_gym.conformance.subject import Subject
from palace_gym.conformance.trials import BreachError, NotApplicableError, Trial
from palace_gym.errors import MethodError
from palace_gym.methods.contract import LocalMethod
from palace_gym.record import codes
from palace_gym.record.codes import NONE, agent_name
from palace_gym.simulation.runs import Observer
from palace_gym.simulation.simulation import Simulation

_SEEDS = 3


def legality(subject: Subject) -> str:
    steps = 0
    for trial in (*subject.trials, *subject.faulty_trials):
        try:
            steps += _watch_proposals(trial)
        except MethodError as error:
            raise BreachError(str(error), trial) from error
    return f"{steps:,} well-formed proposals, and the view unchanged"


def safety(subject: Subject) -> str:
    trials = [*subject.seeded_trials(_SEEDS), *subject.faulty_trials]
    steps = sum(trial.run_refereed().metrics["steps"] for trial in trials)
    return f"the referee finds nothing in {steps:,} steps, with and without faults"


def clean_plans(subject: Subject) -> str:
    if "collision_free" not in subject.card.guarantees:
        raise NotApplicableError("its card does not guarantee collision_free")
    steps = sum(trial.run(_NoHolds(trial)).metrics["steps"] for trial in subject.seeded_trials(_SEEDS))
    return f"never held in {steps:,} steps"


def locality(subject: Subject) -> str:
    is_local = isinstance(subject.build(subject.trials[0]), LocalMethod)
    if subject.card.view != "local" and (not is_local or "view" in subject.card.model_fields_set):
        raise NotApplicableError("its view is not local")
    if not is_local:
        raise BreachError("its card says `view: local`, but it sees everything. Subclass LocalMethod")
    for trial in subject.trials:
        try:
            leak = find_leak(trial.scenario, trial.method, trial.seed)
        except MethodError as error:
            leak = str(error)
        if leak:
            raise BreachError(leak, trial)
    return "neither others' mail nor what lies beyond an agent's senses changes what it wants"


def _watch_proposals(trial: Trial) -> int:
    simulation = Simulation(trial.scenario, trial.method, trial.seed)
    while not simulation.is_over:
        step, before = simulation.engine.state.step, _checksums(simulation)
        decisions, claims = simulation.propose()
        for name, checksum in _checksums(simulation).items():
            if checksum != before[name]:
                raise BreachError(
                    f"it changed view.{name} in step {step}. Copy what you want to change", trial
                )
        # Under a fault its news may be old, and then a move to a distant node is an honest mistake.
        if not trial.scenario.faults and (problem := _jump(simulation, decisions)):
            raise BreachError(f"in step {step} {problem}. Choose among view.neighbours(agent)", trial)
        simulation.execute(decisions, claims)
    return simulation.engine.state.step


def _checksums(simulation: Simulation) -> dict[str, int]:
    state, rules = simulation.engine.state, simulation.engine.rules
    shown = {
        "agents": [state.agents],
        "jobs": [state.jobs],
        "pheromones": [state.on_edges, state.on_nodes, state.on_zones],
        "floor": rules.floor,
        "rules": [*rules.access, *rules.demand],
    }
    return {name: zlib.crc32(b"".join(map(_bytes_of, arrays))) for name, arrays in shown.items()}


def _bytes_of(array: object) -> bytes:
    """By field, since the padding of a table's rows holds stray bytes."""
    if not isinstance(array, np.ndarray):
        return b""
    names = array.dtype.names
    return b"".join(array[name].tobytes() for name in names) if names else array.tobytes()


def _jump(simulation: Simulation, decisions: Ints) -> str | None:
    palace, places = simulation.scenario.palace, simulation.engine.state.agents["node"]
    for agent in np.flatnonzero((decisions >= 0) & (decisions != places)).tolist():
        here, there = int(places[agent]), int(decisions[agent])
        if palace.edge(here, there) == NONE:
            way = f"from {palace.ids[here]} to {palace.ids[there]}"
            return f"it sends {agent_name(agent)} {way}, where no edge leads"
    return None


class _NoHolds(Observer):
    def __init__(self, trial: Trial) -> None:
        self.trial = trial

    def on_step(self, simulation: Simulation) -> None:
        engine = simulation.engine
        reasons, refusals = engine.buffers.verdict.reasons, engine.events
        held = [(agent, reasons[agent]) for agent in np.flatnonzero(codes.IS_HOLD[reasons])]
        held += refusals[refusals["kind"] == codes.CLAIM_REFUSED][["agent", "value"]].tolist()
        for agent, reason in held:
            place = simulation.scenario.palace.describe(int(engine.state.agents["node"][agent]))
            raise BreachError(
                f"its card guarantees collision_free, but in step {engine.state.step - 1} the shield held "
                f"{agent_name(int(agent))} at {place} ({codes.REASONS[reason]})",
                self.trial,
            )
