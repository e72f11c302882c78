"""Asking early for the memory that a step will read.

A batch outgrows the processor's cache, and a step would wait for each agent's pheromones and distances in
turn. Asked for all at once, they arrive together. It changes no result.
"""

from palace_gym.compiled import Ints, inner
from palace_gym.compiled.prefetch import prefetch
from palace_gym.palace.floor import Floor
from palace_gym.record.codes import NONE
from palace_gym.search.distances import Distances
from palace_gym.world.state import State


@inner
def prefetch_step(floor: Floor, state: State, distances: Distances, proposed: Ints) -> None:
    for number in range(len(state.agents)):
        agent = state.agents[number]
        node = agent.node if proposed[number] < 0 else proposed[number]
        prefetch(state.on_nodes, (agent.node,))
        prefetch(state.on_edges, (floor.first[agent.node], 0))
        prefetch(state.on_edges, (floor.first[agent.node + 1] - 1, 0))
        prefetch(state.trails, (number, state.bodies[number].trail))
        prefetch(state.jobs, (agent.job,))
        prefetch(state.jobs, (agent.job + 1,))
        if agent.target != NONE:
            row = distances.first_row[agent.target]
            prefetch(distances.hops.written, (row, node))
            for edge in range(floor.first[node], floor.first[node + 1]):
                prefetch(distances.hops.written, (row, floor.head[edge]))
