"""The look-ahead router as a stage of a kernel. The algorithm is in `palace_gym.routing.lookahead`."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from palace_gym.compiled import Ints
from palace_gym.methods.contract import Setting
from palace_gym.methods.kernel.guidance import Guidance
from palace_gym.methods.kernel.pose_guidance import PoseGuidance
from palace_gym.methods.kernel.routers import Router
from palace_gym.routing.lookahead.facings import compass_of
from palace_gym.routing.lookahead.planner import Planner
from palace_gym.routing.lookahead.tuning import tuning_for
from palace_gym.routing.trips import Trips
from palace_gym.world.view import View


@dataclass
class Lookahead(Router):
    """Each agent holds a path a few steps long. Local search improves them, longer with more `effort`."""

    effort: Annotated[float, Field(ge=0, le=1_000)] = 1.0
    has_traffic_control = True
    is_collision_free = True

    def reset(self, setting: Setting) -> None:
        floor, compass = setting.rules.floor, compass_of(setting.rules)
        crowding = setting.agents / int(floor.capacity.sum())
        tuning = tuning_for(crowding, compass.headings > 1, self.effort)
        self._planner = Planner(floor, compass, setting.agents, tuning)
        self._guidance: Guidance | PoseGuidance
        if compass.headings > 1:
            self._guidance = PoseGuidance(setting, compass, tuning)
            self.turns = self._planner.turns
        else:
            self._guidance = Guidance(setting, "trails", "semantic", tuning.refresh, tuning.trails, "default")
        self._key = setting.new_key()

    def route(self, view: View, trips: Trips) -> Ints:
        return self._planner.plan(view, trips, self._guidance.toward(view, trips), self._key ^ view.step)
