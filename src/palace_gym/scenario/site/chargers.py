"""How far the chargers are, and refusing a battery that is too small for the work."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from palace_gym.compiled import Floats, Ints
from palace_gym.errors import InputError
from palace_gym.files.limits import MAX_STEPS
from palace_gym.files.yaml_file import Source
from palace_gym.record.codes import NONE
from palace_gym.scenario.spec.site import BatterySpec
from palace_gym.scenario.team import Team
from palace_gym.search.distances import UNREACHABLE, find_row, new_distances
from palace_gym.world.jobs.stops import stop_of
from palace_gym.world.rules import OWN_GOALS, Demand

_TOO_FAR = MAX_STEPS + 1
_DESTINATIONS_CHECKED = 200  # of a stream's: those furthest from a charger


class Chargers:
    def __init__(self, battery: BatterySpec, team: Team, source: Source) -> None:
        self._range = battery.range
        self._team = team
        self._source = source
        if battery.chargers == "charger" and "charger" not in (*team.palace.tags, *team.palace.index):
            raise InputError(
                f"{source.place('battery')}: the floor has no charger. Give a node `tags: [charger]`, "
                "or name places in `battery.chargers`."
            )
        self.nodes = np.unique(team.palace.select(battery.chargers, source.place("battery", "chargers")))
        self._to = {role: self._moves(graph.T, role) for role, graph in team.graphs.items()}
        self._from = {role: self._moves(graph, role) for role, graph in team.graphs.items()}
        self._distances = new_distances(len(team.palace), 1, 2**27)

    @property
    def moves_to(self) -> Ints:
        """[role, node]"""
        moves = np.zeros((len(self._team.roles), len(self._team.palace)), np.int32)
        for role, row in self._to.items():
            moves[role] = np.minimum(row, _TOO_FAR)
        return moves

    def check(self, demand: Demand) -> None:
        for role, starts in self._team.start_pools.items():
            start = int(starts[self._to[role][starts].argmax()])
            self._refuse_over(self._to[role][start], f"the way from the start '{self._name(start)}'")
        for stops, role in self._trips(demand):
            roles = self._team.present if role == NONE else [role]
            moves = np.min([self._round_trips(each, stops) for each in roles], axis=0)
            moves[np.isnan(moves)] = 0
            way = " to ".join(f"'{self._name(int(nodes[moves.argmax() % len(nodes)]))}'" for nodes in stops)
            self._refuse_over(moves.max(), f"the way from a charger to {way} and on")

    def _moves(self, graph: csr_array, role: int) -> Floats:
        usable = self.nodes[self._team.reach[role, self.nodes]]
        if not len(usable):
            raise InputError(
                f"{self._source.place('battery')}: the role {self._team.role_names[role]} can reach no "
                "charger. Put one where it may go."
            )
        return np.asarray(dijkstra(graph, indices=usable, min_only=True, unweighted=True))

    def _trips(self, demand: Demand) -> Iterator[tuple[list[Ints], int]]:
        """The origins of some jobs, and then each further stop that they share."""
        for job in demand.listed:
            stops = [stop_of(demand, job, index) for index in range(job.vias + 2)]
            yield [np.array([stop]) for stop in stops if stop != NONE], int(job.role)
        nearest = np.min(list(self._to.values()), axis=0)
        for number, stream in enumerate(demand.streams):
            origins = demand.places[stream.at_first : stream.at_first + stream.at_size]
            destinations = demand.places[stream.to_first : stream.to_first + stream.to_size]
            if stream.pace == OWN_GOALS:
                for role in np.flatnonzero(self._team.roles["stream"] == number).tolist():
                    for first, size in np.unique(demand.goal_range[role, self._team.reach[role]], axis=0):
                        if size:
                            yield [demand.places[first : first + size]], role
            elif not len(destinations):
                yield [origins], int(stream.role)
            for end in destinations[np.argsort(-nearest[destinations])[:_DESTINATIONS_CHECKED]]:
                yield [origins, np.array([end])], int(stream.role)

    def _round_trips(self, role: int, stops: list[Ints]) -> Floats:
        """From a charger through the stops to a charger. It is infinite where there is no such way."""
        lacks = int(self._team.roles[role].lacks)
        moves = self._from[role][stops[0]] + self._to[role][stops[-1]]
        for starts, (end,) in pairwise(stops):
            row = find_row(self._distances, self._team.floor, int(end), lacks)
            leg = self._distances.hops[row, starts]
            # A stream never pairs an origin with a destination that it has no way to.
            moves += np.where(leg == UNREACHABLE, np.inf if len(starts) == 1 else np.nan, leg)
        return np.asarray(moves)

    def _refuse_over(self, moves: float, way: str) -> None:
        place = self._source.place("battery", "range")
        if np.isinf(moves):
            raise InputError(f"{place}: {way} to a charger does not exist. Add a charger or an edge.")
        if moves > self._range:
            raise InputError(
                f"{place}: a full battery lasts {self._range:,} moves, but {way} to a charger takes "
                f"{moves:,.0f}. Raise the range, or add a charger nearer."
            )

    def _name(self, node: int) -> str:
        return self._team.palace.describe(node)
