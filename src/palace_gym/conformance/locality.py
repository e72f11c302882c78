"""Does a local method use what its agents cannot know?

One step is taken with the network cut. It is taken again with all changed that lies beyond one agent's
senses, and again with only that agent cut off while the others talk. It has to want the same each time.
"""

import copy
from typing import Any

import numpy as np
from scipy.sparse.csgraph import dijkstra

from palace_gym.compiled import Flags
from palace_gym.methods.contract import Method
from palace_gym.network.conditions import LINK, Conditions
from palace_gym.record.codes import NONE, NOWHERE, agent_name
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
            variants = {
                "though it could sense no difference": _intents_when_cut_off(twin),
                "with the messages that only others got": _intents_when_cut_off(
                    copy.deepcopy(simulation), agent
                ),
            }
            for cause, variant in variants.items():
                for name, values in variant.items():
                    if values[agent] != intents[name][agent]:
                        return (
                            f"at step {state.step} the {name} of {agent_name(agent)} changed from "
                            f"{intents[name][agent]} to {values[agent]}, {cause}"
                        )
        for _ in range(rng.integers(1, 6)):
            if not simulation.is_over:
                simulation.step()
    return None


def _intents_when_cut_off(simulation: Simulation, agent: int | None = None) -> dict[str, list[Any]]:
    """With this agent cut off, or everyone."""
    runtime, bus, engine = simulation.runtime, simulation.bus, simulation.engine
    if not isinstance(runtime, LocalRuntime):
        raise TypeError(f"'{simulation.method_id}' is no local method")
    links = np.zeros(bus.endpoints, LINK)
    links["silent"][slice(None) if agent is None else agent] = True
    bus.begin_step(
        engine.state.step, Conditions(links, len(simulation.scenario.palace)), engine.view().agents
    )
    view, intents = simulation.ask(engine.view())
    claims = np.where(intents.claims == NONE, NONE, view.jobs["id"][intents.claims])
    found = {"claim": claims.tolist(), "target": intents.targets.tolist()}
    rankings = [[NOWHERE]] * len(claims) if intents.moves is None else intents.moves.tolist()
    gives_back = np.zeros(len(claims), np.bool_) if intents.give_back is None else intents.give_back
    return found | {
        "ranking of moves": [None if row[0] == NOWHERE else row for row in rankings],
        "wish to give back": gives_back.tolist(),
    }


def _scramble(state: State, is_far: Flags, scenario: Scenario, rng: np.random.Generator) -> None:
    """Move the far agents, withdraw the far jobs and wipe the far edges."""
    floor, agents = scenario.rules.floor, state.agents
    strangers = np.flatnonzero(is_far[agents["node"]])
    seats = np.repeat(np.flatnonzero(is_far), floor.capacity[is_far].clip(max=len(agents)))
    agents["node"][strangers] = rng.permutation(seats)[: len(strangers)]
    state.jobs["open"] &= ~is_far[state.jobs["target"]]
    state.on_edges["level"][is_far[floor.tail] & is_far[floor.head]] = 0
    state.on_nodes["level"][is_far] = 0
