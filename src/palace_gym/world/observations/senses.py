"""A team's senses on one floor."""

import numpy as np

from palace_gym.compiled import Ints, Table, steady
from palace_gym.errors import InputError, unknown
from palace_gym.palace.graph import Palace
from palace_gym.palace.pheromones import Pheromones
from palace_gym.search.distances import Distances
from palace_gym.world.observations.layout import DEEDS, lowest_values, ports_layout, window_layout
from palace_gym.world.observations.sensing import Sight, new_sensing_buffers, sense
from palace_gym.world.observations.window import new_window
from palace_gym.world.rules import Rules
from palace_gym.world.state import State
from palace_gym.world.view import View

DEFAULT_RADII = {"ports": 2, "window": 5}
MAX_RADIUS = 32

_steady_sense = steady(sense)


class Senses:
    """It keeps nothing from one look to the next, but its scratch arrays serve one thread at a time."""

    def __init__(self, palace: Palace, observation: str = "ports", radius: int | None = None) -> None:
        if not isinstance(observation, str) or observation not in DEFAULT_RADII:
            raise unknown("observation", observation, DEFAULT_RADII, "observation")
        radius = DEFAULT_RADII[observation] if radius is None else radius
        if (
            isinstance(radius, bool)
            or not isinstance(radius, int | np.integer)
            or not 1 <= radius <= MAX_RADIUS
        ):
            raise InputError(f"radius: {radius!r} is no radius. Give a whole number from 1 to {MAX_RADIUS}.")
        radius, ports = int(radius), palace.floor.ports
        if observation == "ports":
            self.window, self.layout = None, ports_layout(ports, radius)
        elif palace.cells is not None:
            self.window, self.layout = new_window(palace.cells, radius), window_layout(ports, radius)
        else:
            raise InputError("observation: a window needs a grid, and this floor is a graph. Use 'ports'.")
        self.sensing = new_sensing_buffers(palace.floor, radius)
        self.lowest = lowest_values(self.layout)
        self.actions = 1 + ports + len(DEEDS)

    def blank(self, *shape: int) -> Sight:
        """A sight to be filled."""
        by_action = (*shape, self.actions)
        return Sight(
            np.empty((*shape, len(self.lowest)), np.float32),
            np.empty(by_action, np.int8),
            np.empty(by_action, np.int32),
            np.empty(by_action, np.int32),
        )

    def look(self, view: View, claims: Ints) -> Sight:
        """From what a method has been told, in fresh arrays."""
        news = (
            view.step,
            np.ascontiguousarray(view.agents),
            np.ascontiguousarray(view.jobs),
            view.pheromones,
        )
        return self._look(view.rules, view.distances, news, claims)

    def look_at_truth(self, rules: Rules, state: State, distances: Distances, claims: Ints) -> Sight:
        """The same as from a full view, without the time that it takes to make one."""
        pheromones = Pheromones(state.on_edges, state.on_nodes, state.on_zones, rules.kept)
        return self._look(rules, distances, (state.step, state.agents, state.jobs, pheromones), claims)

    def _look(
        self, rules: Rules, distances: Distances, news: tuple[int, Table, Table, Pheromones], claims: Ints
    ) -> Sight:
        sight, claims = self.blank(len(claims)), np.ascontiguousarray(claims, np.int32)
        _steady_sense(rules, distances, *news, claims, self.sensing, self.window, sight)
        return sight
