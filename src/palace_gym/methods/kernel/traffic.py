"""Traffic control as a stage of a method. The algorithms are in `palace_gym.routing.traffic`."""

from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field

from palace_gym.compiled import Ints
from palace_gym.methods.checks import checked_plans
from palace_gym.methods.contract import Part, Setting
from palace_gym.methods.kernel.routers import Router
from palace_gym.methods.parameters import configure, parameters_of
from palace_gym.record.codes import WAIT, agent_name
from palace_gym.routing.traffic.control import TrafficControl
from palace_gym.routing.trips import Trips
from palace_gym.world.view import View


@dataclass
class TrafficStage(Part):
    """`traffic` gives a router admission, and an escort after `jam_patience` steps without headway."""

    traffic: bool = True
    jam_patience: Annotated[int, Field(ge=1, le=10**6)] | None = None  # the router's own

    def reset(self, setting: Setting) -> None:
        self._control: TrafficControl | None = None  # made at need, since some kernels never route
        self._has_warned = False

    def route(self, router: Router, view: View, trips: Trips, rankings: Ints | None = None) -> Ints:
        """[agent, step]. Traffic control knows only nodes, so the router's turns are put in after it."""
        if router.turns_on_the_spot is None:
            return self._steer(router, view, trips, rankings)
        router.turns_on_the_spot[:] = WAIT  # it is not asked in a step in which all are led
        routes = self._steer(router, view, trips, rankings)
        is_turning = (router.turns_on_the_spot != WAIT) & (routes[:, 0] == trips.places)
        routes[is_turning, 0] = router.turns_on_the_spot[is_turning]
        return routes

    def _steer(self, router: Router, view: View, trips: Trips, rankings: Ints | None) -> Ints:
        def ask(asked: Trips) -> Ints:
            routes = router.route(view, asked)
            self.causes_of_waiting = router.causes_of_waiting
            return checked_plans(routes, len(trips.places), len(view.floor.capacity), "router's nodes")

        is_escorting = self._control is not None and self._control.escorts.under_way
        if not is_escorting and (planned := router.follow_whole_plan(view, trips)) is not None:
            self.causes_of_waiting = router.causes_of_waiting
            return planned
        if not self.traffic:
            return ask(trips)
        control = self._control = self._control or self._new_control(router)
        routes = control.steer(view, trips, ask, rankings)
        if control.causes is not None:
            self.causes_of_waiting = control.causes
        if control.escorts.impossible and not self._has_warned:
            self._warn(view.step, *min(control.escorts.impossible))
        return routes

    def metrics(self) -> dict[str, Any]:
        control = self._control
        return {
            "admission_steps": control.admission_steps if control else 0,
            "escort_steps": control.escort_steps if control else 0,
            "impossible_trips": len(control.escorts.impossible) if control else 0,
        }

    def _new_control(self, router: Router) -> TrafficControl:
        """Its lots come from a stream of their own, so that the method draws the same with it or without."""
        setting = self.setting
        key = int(setting.rng.spawn(1)[0].integers(2**63))
        return TrafficControl(
            setting.rules,
            setting.agents,
            self.jam_patience or router.default_jam_patience,
            key,
            router.planned_steps_ahead,
            router.is_collision_free,
        )

    def _warn(self, step: int, agent: int, target: int) -> None:
        self._has_warned = True
        self.setting.notices.append(
            f"at step {step:,}, {agent_name(agent)} could not get to {self.setting.palace.describe(target)}: "
            "the others cannot make way, however they move. `palace check` gives the largest safe fleet."
        )


TRAFFIC_PARAMETERS = tuple(parameters_of(TrafficStage))


def traffic_stage(parameters: dict[str, Any], by_default: bool = True) -> TrafficStage:
    """From those of a method's parameters that are its own."""
    own = {key: value for key, value in parameters.items() if key in TRAFFIC_PARAMETERS}
    return configure(TrafficStage, {"traffic": by_default} | own)
