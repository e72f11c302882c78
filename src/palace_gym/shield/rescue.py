"""Escorts for the baseline controller, for the agents that its single steps do not free."""

import numpy as np

from palace_gym.compiled import Flags, Table
from palace_gym.palace.floor import ALL_OBSTRUCTIONS, with_overlay
from palace_gym.record.codes import NONE
from palace_gym.routing.traffic.escort.escorts import PATIENCE_STEPS, Escorts
from palace_gym.routing.traffic.topology import narrow_places
from palace_gym.routing.trips import Trips, new_trips
from palace_gym.search.distances import Distances
from palace_gym.shield.recovery import Baseline
from palace_gym.world.rules import RECOVER, Rules
from palace_gym.world.state import State
from palace_gym.world.view import full_view


def are_stuck(rules: Rules, baseline: Baseline, agents: Table, bodies: Table) -> Flags:
    """Those in the baseline's care who make no headway. The tables may be stacks of copies."""
    is_held = (agents["held_for"] >= rules.patience) & (rules.mode == RECOVER)
    is_driven = agents["charging"] & baseline.drives_to_chargers
    return np.asarray((is_held | is_driven) & (bodies["waited"] >= PATIENCE_STEPS))


class Rescue:
    """Of one run. It hands the baseline the moves of its escorts, step by step."""

    def __init__(self) -> None:
        self._escorts: Escorts | None = None  # made at need

    @property
    def is_under_way(self) -> bool:
        return bool(self._escorts and self._escorts.under_way)

    def prepare(self, rules: Rules, state: State, distances: Distances, baseline: Baseline) -> None:
        stuck = are_stuck(rules, baseline, state.agents, state.bodies)
        if not (self.is_under_way or stuck.any()):
            return
        view = full_view(rules, state, distances)
        trips = _trips_of(state)
        escorts = self._escorts = self._escorts or Escorts(rules, narrow_places(rules.floor), len(stuck))
        stuck &= ~escorts.excused_at(view.step)
        if stuck.any():
            agent = int(np.argmax(state.bodies["waited"] * stuck))
            escorts.begin(view, trips, agent, int(state.bodies["nearest"][agent]))
        escorts.step(trips, PATIENCE_STEPS, baseline.escorted)
        baseline.closed[:] = escorts.closed

    def release(self, baseline: Baseline) -> None:
        """After the step, since a baseline may serve several runs."""
        if self.is_under_way:
            baseline.escorted[:] = NONE
            baseline.closed[:] = False


def _trips_of(state: State) -> Trips:
    """The shield knows what is closed, and whose drive has failed."""
    agents = state.agents
    trips = new_trips(np.arange(len(state.agents)))
    overlay = ALL_OBSTRUCTIONS * int(state.clock["is_obstructed"][0])
    trips.places[:], trips.targets[:] = agents["node"], agents["target"]
    trips.lacks[:] = [with_overlay(lacks, overlay) for lacks in agents["lacks"].tolist()]
    trips.stalled[:] = state.bodies["down_until"] > state.step
    trips.pinned[:] = trips.stalled | (agents["busy_until"] > state.step)
    return trips
