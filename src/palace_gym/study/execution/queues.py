"""Where a run's work queues: at which lift, charger, device or lane.

Each sample of the run is weighted by the jobs that are unfinished. So peaks count, and nights do not.
"""

from collections import defaultdict
from functools import cached_property

import numpy as np

from palace_gym.compiled import Ints
from palace_gym.palace.floor import may_cross
from palace_gym.palace.nearest import nearest_sources
from palace_gym.record import codes
from palace_gym.record.codes import NONE
from palace_gym.scenario.scenario import Scenario
from palace_gym.search.distances import UNREACHABLE, find_row
from palace_gym.simulation.engine import Engine
from palace_gym.simulation.metrics.standard import unfinished_jobs
from palace_gym.simulation.runs import Observer
from palace_gym.simulation.simulation import Simulation
from palace_gym.world.state import State

# A resource is written KIND:NAME.
LIFT, CHARGERS, DEVICE, LANE, FLEET = "lift", "chargers", "device", "lane", "fleet"
LOST = "lost"  # the share of the fleet that waits for it
IN_USE = "in_use"
QUEUED = "queued"  # the share of the unfinished jobs that are at a device

_SAMPLES = 4_000
_LOBBY_MOVES = 4  # who stands this near a lift that is in use stands in its queue, or is shut in by it
_FUTILE_MOVES = 2  # who has got no nearer in so many is giving way, and held up as much as one who stands
_MOVING = (codes.CLEAR, codes.DRIVING, codes.TURNING)
_IN_TRAFFIC = (
    *(codes.CAPACITY, codes.SWAP, codes.BLOCK, codes.BEHIND, codes.AWAITS_TURN),
    *(codes.ADMISSION, codes.ESCORTED, codes.MAKES_WAY, codes.METHOD_WAITS),
)


class QueueWatch(Observer):
    def __init__(self, scenario: Scenario) -> None:
        self._palace = scenario.palace
        self._site = scenario.rules.site
        self._floor = scenario.rules.floor
        self._lifts = scenario.palace.lifts
        self._stride = max(1, scenario.steps // _SAMPLES) | 1  # odd, since agents often move in turns
        self._totals = {metric: defaultdict[str, float](float) for metric in (LOST, IN_USE, QUEUED)}
        self._weight = 0
        self._aheads: dict[tuple[int, int, int], tuple[int, int]] = {}  # by node, target and mask

    def shares(self) -> dict[str, dict[str, float]]:
        return {
            metric: {resource: total / self._weight for resource, total in totals.items() if total}
            for metric, totals in self._totals.items()
        }

    def on_step(self, simulation: Simulation) -> None:
        state = simulation.engine.state
        if state.step % self._stride or not len(jobs := unfinished_jobs(state)):
            return
        self._weight += len(jobs)
        lifts_in_use = self._lifts_in_use(state)
        for resource, share in self._in_use(state, lifts_in_use).items():
            self._totals[IN_USE][resource] += share * len(jobs)
        for agent, cause in enumerate(simulation.engine.buffers.verdict.causes.tolist()):
            if awaited := self._awaited(simulation.engine, agent, cause, lifts_in_use):
                self._totals[LOST][awaited] += len(jobs) / len(state.agents)
        for node in jobs["to"][jobs["status"] == codes.QUEUED].tolist():
            self._totals[QUEUED][f"{DEVICE}:{self._palace.ids[node]}"] += 1

    def _lifts_in_use(self, state: State) -> set[int]:
        """A stop with room for one is the cabin or its door, so whoever stands there holds the lift."""
        if not self._lifts:
            return set()
        moving = np.flatnonzero(state.lift_uses["free_at"] > state.step).tolist()
        lift, moves = self._nearest_lift
        nodes = state.agents["node"]
        holds_lift = (moves[nodes] == 0) & (self._floor.capacity[nodes] == 1)
        return {*moving, *lift[nodes[holds_lift]].tolist()}

    def _in_use(self, state: State, lifts: set[int]) -> dict[str, float]:
        agents = state.agents
        shares = {f"{FLEET}:": float(((agents["job"] != NONE) | agents["charging"]).mean())}
        shares |= {f"{LIFT}:{self._lifts[lift].id}": 1.0 for lift in lifts}
        if self._site and len(chargers := self._site.chargers):
            booked = state.node_uses["booked"][chargers].sum()
            shares[f"{CHARGERS}:"] = float(booked / self._floor.capacity[chargers].sum())
        for node, running in zip(self._palace.devices, state.devices["running"].tolist(), strict=True):
            shares[f"{DEVICE}:{self._palace.ids[node]}"] = float(running != NONE)
        return shares

    def _awaited(self, engine: Engine, agent: int, cause: int, lifts_in_use: set[int]) -> str | None:
        if cause == codes.AWAITS_CHARGER:
            return f"{CHARGERS}:"
        gets_nowhere = cause in _MOVING and engine.state.bodies["waited"][agent] >= _FUTILE_MOVES
        if cause != codes.AWAITS_LIFT and cause not in _IN_TRAFFIC and not gets_nowhere:
            return None
        node = int(engine.state.agents["node"][agent])
        if self._lifts:
            nearest, moves = (int(column[node]) for column in self._nearest_lift)
            if cause == codes.AWAITS_LIFT or (nearest in lifts_in_use and moves <= _LOBBY_MOVES):
                return f"{LIFT}:{self._lifts[nearest].id}"
        following, lift = self._ahead(engine, agent)
        if lift in lifts_in_use:
            return f"{LIFT}:{self._lifts[lift].id}"
        if edge := self._palace.corridors.get(following) or self._palace.corridors.get(node):
            return f"{LANE}:between {edge.source} and {edge.target}"
        return f"{LANE}:into {self._palace.ids[following]}"

    @cached_property
    def _nearest_lift(self) -> tuple[Ints, Ints]:
        """For each node, a lift or NONE, and the moves to its stop."""
        lift_at = {
            self._palace.index[stop]: lift for lift, each in enumerate(self._lifts) for stop in each.stops
        }
        graph = self._floor.graph()
        stops, moves = nearest_sources(graph + graph.T, np.array(list(lift_at), np.int32))
        lifts = np.array([lift_at.get(stop, NONE) for stop in stops.tolist()])
        return lifts, moves

    def _ahead(self, engine: Engine, agent: int) -> tuple[int, int]:
        """On its quickest route: the next node, and the first lift or NONE."""
        floor = engine.rules.floor
        node, target, lacks = (int(engine.state.agents[key][agent]) for key in ("node", "target", "lacks"))
        if target == NONE:
            return node, NONE
        if (node, target, lacks) not in self._aheads:
            steps = engine.distances.hops[find_row(engine.distances, floor, target, lacks)]
            route = [node]
            lift = NONE
            while 0 < steps[route[-1]] < UNREACHABLE and lift == NONE and (self._lifts or len(route) == 1):
                edges = range(floor.first[route[-1]], floor.first[route[-1] + 1])
                usable = (edge for edge in edges if may_cross(floor, edge, lacks))
                edge = min(usable, key=lambda edge: int(floor.cost[edge]) + int(steps[floor.head[edge]]))
                lift = self._palace.rides[edge].lift if edge in self._palace.rides else NONE
                route.append(int(floor.head[edge]))
            self._aheads[node, target, lacks] = (route[:2][-1], lift)
        return self._aheads[node, target, lacks]
