"""Carrying out a whole plan in its order of entry, so that it stays safe when some agents are late."""

import numpy as np

from palace_gym.compiled import Ints, tight_kernel
from palace_gym.execution.plans import follow, ordered_plans
from palace_gym.palace.floor import NO_EDGE, Floor, edge_between, may_cross
from palace_gym.record import codes
from palace_gym.routing.crowd import Crowd
from palace_gym.routing.pibt import right_of_way
from palace_gym.routing.trips import FORBIDDEN, STAY, Trips
from palace_gym.search.guides import NO_ROW, Guide

_STILL_STEPS = 10  # in which nobody moves although they could, beyond the longest move


class WholePlan:
    def __init__(self, floor: Floor, trips: Trips, paths: Ints) -> None:
        self._paths = paths
        self._plans = ordered_plans(paths, floor.capacity)
        self._lacks = trips.lacks.copy()
        self._places = trips.places.copy()
        self._scores = np.zeros((len(paths), floor.ports + 1), np.int32)
        self._still_for = 0
        self.has_stopped = False
        self.causes = np.zeros(len(paths), np.int8)

    def next_nodes(self, floor: Floor, trips: Trips, guide: Guide, crowd: Crowd) -> Ints | None:
        """None once the plan is void: someone has left it or may not go on, or it has come to a stop."""
        decisions = np.empty_like(trips.places)
        follow(self._plans, trips.places, ~trips.pinned, decisions, self.causes)
        is_past_it = self.causes == codes.UNPLANNED
        self.causes[is_past_it] = codes.CLEAR
        has_strayed = (is_past_it & (trips.places != self._paths[:, -1])).any()
        self.has_stopped = self._has_stopped(floor, trips)
        if has_strayed or self.has_stopped or self._is_barred(floor, trips):
            return None
        # Late agents can meet on an edge between two rooms. PIBT holds one, and has no other move to give.
        _allow_only(floor, trips.places, decisions, self._scores)
        unguided = guide._replace(rows=np.full_like(guide.rows, NO_ROW))
        right_of_way(floor, trips, unguided, self._scores, 0, crowd)
        return crowd.moves.copy()

    def _is_barred(self, floor: Floor, trips: Trips) -> bool:
        changed = np.flatnonzero(trips.lacks != self._lacks)
        self._lacks[:] = trips.lacks
        cursors = self._plans.progress["cursor"]
        return not all(
            _may_walk(floor, self._paths[agent, max(cursors[agent] - 1, 0) :], trips.lacks[agent])
            for agent in changed
        )

    def _has_stopped(self, floor: Floor, trips: Trips) -> bool:
        is_still = (trips.places == self._places).all() and not trips.pinned.any()
        self._still_for = self._still_for + 1 if is_still else 0
        self._places[:] = trips.places
        is_finished = (trips.places == self._paths[:, -1]).all()
        return self._still_for > _STILL_STEPS + floor.longest and not is_finished


@tight_kernel
def _allow_only(floor: Floor, places: Ints, decisions: Ints, scores: Ints) -> None:
    for agent, place in enumerate(places):
        for edge in range(floor.first[place], floor.first[place + 1]):
            scores[agent, edge - floor.first[place]] = (
                0 if floor.head[edge] == decisions[agent] else FORBIDDEN
            )
        scores[agent, STAY] = 1 << 10


@tight_kernel
def _may_walk(floor: Floor, path: Ints, lacks: int) -> bool:
    for t in range(1, len(path)):
        edge = edge_between(floor, path[t - 1], path[t])
        if edge != NO_EDGE and not may_cross(floor, edge, lacks):
            return False
    return True
