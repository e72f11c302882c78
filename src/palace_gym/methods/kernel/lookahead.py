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
from palace_gym.routing.lookahead.tuning import Tuning, crowding_of, tuning_for
from palace_gym.routing.trips import Trips
from palace_gym.search.trails import TrailWeights
from palace_gym.world.view import View

_RETUNES = 12  # in the time that a guide lasts
_SMOOTHING = 0.3  # the share of a new measure of the crowding in its running mean
_REFRESH_STEPS = 50  # that a guide lasts at an effort of 1 or more
_LEAST_REFRESH_EFFORT = 1 / 16  # down to this, less effort makes a guide last longer
_MOST_PATIENCE_STEPS = 333


@dataclass
class Lookahead(Router):
    """Each agent holds a path a few steps long. Local search improves them, longer with more `effort`.

    With `max_wait` it gives up throughput so that no agent goes that long without coming nearer its target.
    """

    effort: Annotated[float, Field(ge=0, le=1_000)] = 1.0
    max_wait: Annotated[int, Field(ge=10, le=10**6)] | None = None
    has_traffic_control = True
    is_collision_free = True

    @property
    def default_jam_patience(self) -> int:
        """In a crowd many wait long by design, and an escort through it holds up all the others."""
        agents = self.setting.agents
        places = int(self.setting.rules.floor.capacity.sum())
        steps = min(agents * agents // places, _MOST_PATIENCE_STEPS)
        if self.max_wait:
            steps = min(steps, self.max_wait * 2 // 3)
        return max(super().default_jam_patience, steps)

    def reset(self, setting: Setting) -> None:
        compass = compass_of(setting.rules)
        overdue_after = self.max_wait and self.max_wait // 3
        self._planner = Planner(setting.rules.floor, compass, setting.agents, overdue_after)
        refresh = round(_REFRESH_STEPS / min(max(self.effort, _LEAST_REFRESH_EFFORT), 1) ** 0.5)
        self._guidance: Guidance | PoseGuidance
        if compass.headings > 1:
            self._guidance = PoseGuidance(setting, compass, refresh)
            self.turns_on_the_spot = self._planner.turns
        else:
            self._guidance = Guidance(setting, "trails", "semantic", refresh, TrailWeights(), "default")
            self.turns_on_the_spot = None
        self._tuning: Tuning | None = None
        self._retune_every = refresh // _RETUNES
        self._tuned_at = 0
        self._crowding = 0.0
        self._key = setting.new_key()

    def route(self, view: View, trips: Trips) -> Ints:
        if self._tuning is None or view.step - self._tuned_at >= self._retune_every:
            self._tuning = self._retune(view, trips)
        guide = self._guidance.toward(view, trips)
        return self._planner.plan(view, trips, guide, self._tuning, self._key ^ view.step)

    def _retune(self, view: View, trips: Trips) -> Tuning:
        last = self._tuning
        self._crowding += (_SMOOTHING if last else 1) * (crowding_of(view.floor, trips) - self._crowding)
        self._tuned_at = view.step
        was_long = last is not None and last.is_long
        is_turning = self.turns_on_the_spot is not None
        tuning = tuning_for(self._crowding, len(trips.places), is_turning, self.effort, was_long)
        self._guidance.trails = tuning.trails
        return tuning
