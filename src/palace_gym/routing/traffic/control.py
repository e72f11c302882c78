"""Traffic control around one step of a router: what the router is asked, and what becomes of its answer."""

import random
from collections.abc import Callable

import numpy as np

from palace_gym.compiled import Flags, Ints
from palace_gym.record.codes import NONE
from palace_gym.routing.traffic.admission.admission import Admission
from palace_gym.routing.traffic.admission.progress import heed_rankings
from palace_gym.routing.traffic.escort.escorts import Escorts
from palace_gym.routing.traffic.headway import HEADWAY, track_headway
from palace_gym.routing.traffic.limits import blocks_of
from palace_gym.routing.traffic.merging import BlockGates, Merger
from palace_gym.routing.traffic.overdue import Overdue, overdue_limit
from palace_gym.routing.traffic.splicing import put_in_moves, set_aside, splice
from palace_gym.routing.traffic.topology import narrow_places
from palace_gym.routing.trips import Trips
from palace_gym.world.rules import Rules
from palace_gym.world.view import View

_LONGEST_GAP = 9  # steps between two looks


class TrafficControl:
    """Admission leads an agent in a narrow place, its router does in a hall, and an escort may anywhere.

    The router plans `steps_ahead`. If it `is_collision_free`, traffic control keeps it so.
    """

    def __init__(
        self, rules: Rules, agents: int, patience: int, key: int, steps_ahead: int, is_collision_free: bool
    ) -> None:
        self._patience, self._key = patience, key
        self._steps_ahead, self._is_collision_free = steps_ahead, is_collision_free
        blocks = blocks_of(rules)
        self._narrow = narrow_places(rules.floor) | blocks.nodes_limiting(agents)
        self.escorts = Escorts(rules, self._narrow, agents)
        self._admission = None
        if self._narrow.any():
            self._admission = Admission(rules, self._narrow, self.escorts.closed, agents)
        self._merger = Merger(rules.floor, agents)
        self._gates = BlockGates(blocks, agents) if len(blocks.capacity) else None
        self._headway = np.zeros(agents, HEADWAY)
        self._overdue = Overdue(agents, overdue_limit(rules.floor, agents, patience, is_collision_free))
        self._unwatched = 0  # steps since the last look at the agents' headway
        self._gap = 1  # and between that and the next
        self._at_rest: Ints | None = None  # the last routes, if nobody had anywhere to go and nobody moved
        self._lots = random.Random(key)
        self._rows = np.zeros(agents, np.int32)  # of the distances to each agent's target
        self._waits_its_turn = np.zeros(agents, np.bool_)
        self.causes: Ints | None = None  # [agent]: why it has to wait, where that is traffic control's doing
        self.admission_steps = self.escort_steps = 0

    def steer(self, view: View, trips: Trips, route: Callable[[Trips], Ints], rankings: Ints | None) -> Ints:
        """[agent, step]: the next nodes. `route` gives the router's in a new array, unless all are led.

        `rankings` is [agent, i]: the moves that each would choose for itself, the best first.
        """
        is_content = bool(self._admission) and rankings is None and _is_everyone_there(trips)
        if is_content and self._at_rest is not None and (self._at_rest[:, 0] == trips.places).all():
            return self._at_rest.copy()  # a site's nights are long
        self._unwatched += 1
        if self._unwatched >= self._gap:
            self._escort_the_stuck(view, trips)
        self.causes = None
        if not (self._admission or self.escorts.under_way or len(self._overdue.queue)):
            return route(trips)
        self._gap = 1
        led_routes, is_led, waits = self._lead(view, trips, rankings)
        routes, wishes = self._ask_router(trips, route, led_routes, is_led, waits)
        self._fit_together(view, trips, routes, wishes, is_led, waits)
        is_still = is_content and not self.escorts.under_way and (routes == trips.places[:, None]).all()
        self._at_rest = routes.copy() if is_still else None
        return routes

    def _escort_the_stuck(self, view: View, trips: Trips) -> None:
        """While nobody is led, a look every few steps will do. Gaps are drawn, so no livelock keeps time."""
        steps, self._unwatched = self._unwatched, 0
        self._gap = 1 + int(self._lots.random() * _LONGEST_GAP)
        excused = self.escorts.excused_at(view.step) | self._waits_its_turn
        headway, patience = self._headway, self._patience
        ranked = self._overdue_first(trips)
        agent = track_headway(
            view.floor, view.distances, ranked, self._narrow, excused, headway, self._rows, patience, steps
        )
        self._overdue.review(headway)
        if agent != NONE and self.escorts.begin(view, trips, agent, int(headway["best"][agent])):
            headway["waited"][agent] = 0
            if self._admission:
                self._admission.review_plans()

    def _overdue_first(self, trips: Trips) -> Trips:
        if not len(self._overdue.queue):
            return trips
        return trips._replace(order=self._overdue.put_first(trips.order))

    def _lead(self, view: View, trips: Trips, rankings: Ints | None) -> tuple[Ints, Flags, Flags]:
        """The routes of those who are led, who they are, and who is either led or has to wait in a hall."""
        escorts, admission = self.escorts, self._admission
        moves = trips.places.copy()
        if escorts.under_way:
            escorts.step(trips, self._patience, moves)
        routes = moves[:, None].repeat(self._steps_ahead, 1)
        if not admission:
            return routes, escorts.is_escorted, escorts.is_escorted
        booked = trips
        if rankings is not None:
            booked = trips._replace(targets=trips.targets.copy())
            heed_rankings(
                view.floor,
                view.distances,
                trips,
                rankings.reshape(len(moves), -1),
                booked.targets,
                self._rows,
            )
        admission.step(view, booked, self._rows, escorts.is_escorted, self._key ^ view.step, routes)
        self._waits_its_turn = admission.is_on_time & (booked.targets == trips.targets)
        is_led = escorts.is_escorted | admission.is_led
        return routes, is_led, is_led | admission.waits

    def _ask_router(
        self, trips: Trips, route: Callable[[Trips], Ints], led_routes: Ints, is_led: Flags, waits: Flags
    ) -> tuple[Ints, Ints]:
        """Everyone's routes, and their first moves."""
        targets, pinned = trips.targets.copy(), trips.pinned.copy()
        self.causes = np.empty(len(targets), np.int64)
        routes = led_routes
        if set_aside(self.escorts.is_escorted, is_led, waits, targets, pinned, self.causes):
            routes = route(trips._replace(targets=targets, pinned=pinned))
        wishes = np.empty_like(trips.places)
        splice(trips.places, led_routes, is_led, routes, wishes)
        return routes, wishes

    def _fit_together(
        self, view: View, trips: Trips, routes: Ints, wishes: Ints, is_led: Flags, waits: Flags
    ) -> None:
        escorts, admission = self.escorts, self._admission
        moves = self._gates.hold(trips, wishes, is_led) if self._gates else wishes
        is_gated = moves is not wishes
        if admission:
            admission.knocks[:] = self._narrow.take(wishes, mode="clip") & ~waits
        is_helped, overdue_rows = escorts.is_escorted, None
        if len(self._overdue.queue):
            is_overdue = self._overdue.marked() & ~waits
            is_helped, overdue_rows = is_helped | is_overdue, np.where(is_overdue, self._rows, NONE)
        if is_gated or escorts.under_way or np.count_nonzero(is_led) < len(is_led):
            barred, key = self._narrow | escorts.closed, self._key ^ view.step
            ranked = self._overdue_first(trips)
            moves = self._merger.merge(
                view, ranked, moves, is_led, overdue_rows, barred, self._is_collision_free, key
            )
            if admission and is_gated and trips.busy.any():
                admission.excuse(moves != wishes)
        helped, admitted = put_in_moves(trips.places, wishes, moves, is_led, is_helped, routes)
        self.escort_steps += helped
        self.admission_steps += admitted


def _is_everyone_there(trips: Trips) -> bool:
    return not np.count_nonzero((trips.targets != NONE) & (trips.targets != trips.places))
