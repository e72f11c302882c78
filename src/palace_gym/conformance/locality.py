"""Does a local method use what its agents cannot know?

Twice over, one step is taken with the network cut: once as things are, and once with all changed that lies
beyond one agent's senses. That agent has to want the same both times.
"""

import copy
from typing import Any

import numpy as np
from scipy.sparse.csgraph import dijkstra

from palace_gym.compiled import Flags
from palace_gym.methods.contract import Method
from palace_gym.network.conditions import LINK, Conditions
from palace_gym.record.codes import NONE, agent_name
from palace_gym.scenario.scenario import Scenario
from palace_gym.simulation.runtimes.local import LocalRuntime
from palace_gym.simulation.simulation import Simulation
from palace_gym.world.state import State

_TRIALS = 24
_AGENTS_PER_TRIAL = 3


def find_leak(scenario: Scenario, method: str | Method, seed: int) -> str | None:
    """What changed for which agent, or None."""
    simulation, rng = Simulation(scenario, method, seed), np.random.default_rng(seed)
    graph = scenario.rules.floor.graph()
    for _ in range(_TRIALS):
        state = simulation.engine.state
        intents = _intents_when_cut_off(copy.deepcopy(simulation))
        # Those who carry nothing have the most to decide.
        for agent in np.argsort(state.agents["carrying"] + rng.random(scenario.agents))[
            :_AGENTS_PER_TRIAL
        ].tolist():
            hops = dijkstra(graph, directed=False, indices=state.agents["node"][agent], unweighted=True)
            twin = copy.deepcopy(simulation)
            _scramble(twin.engine.state, hops > scenario.spec.sensing_radius, scenario, rng)
            for name, values in _intents_when_cut_off(twin).items():
                if values[agent] != intents[name][agent]:
                    return (
                        f"at step {state.step} the {name} of {agent_name(agent)} changed from "
                        f"{intents[name][agent]} to {values[agent]}, though it could sense no difference"
                    )
        for _ in range(rng.integers(1, 6)):
            if not simulation.is_over:
                simulation.step()
    return None


def _intents_when_cut_off(simulation: Simulation) -> dict[str, list[Any]]:
    runtime, bus, engine = simulation.runtime, simulation.bus, simulation.engine
    if not isinstance(runtime, LocalRuntime):
        raise TypeError(f"'{simulation.method_id}' is no local method")
    links = np.zeros(bus.endpoints, LINK)
    links["silent"] = True
    bus.begin_step(
        engine.state.step, Conditions(links, len(simulation.scenario.palace)), engine.view().agents
    )
    view, intents = simulation.ask(engine.view())
    claims = np.where(intents.claims == NONE, NONE, view.jobs["id"][intents.claims])
    found = {"claim": claims.tolist(), "target": intents.targets.tolist()}
    return found if intents.moves is None else found | {"ranking of moves": intents.moves.tolist()}


def _scramble(state: State, is_far: Flags, scenario: Scenario, rng: np.random.Generator) -> None:
    """Move the far agents, withdraw the far jobs and wipe the far edges."""
    floor, agents = scenario.rules.floor, state.agents
    strangers = np.flatnonzero(is_far[agents["node"]])
    seats = np.repeat(np.flatnonzero(is_far), floor.capacity[is_far].clip(max=len(agents)))
    agents["node"][strangers] = rng.permutation(seats)[: len(strangers)]
    state.jobs["open"] &= ~is_far[state.jobs["target"]]
    state.on_edges["level"][is_far[floor.tail] & is_far[floor.head]] = 0
    state.on_nodes["level"][is_far] = 0
