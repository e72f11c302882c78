"""From claims to trips. Every job looks the same here: a target, and an action on arrival."""

import numpy as np

from palace_gym.compiled import Floats, Ints, Table, steady, tight_kernel
from palace_gym.record import codes
from palace_gym.record.codes import NONE, WAIT
from palace_gym.routing.trips import Trips, new_trips
from palace_gym.world.view import View

# Below any job come those who were pushed off their resting place, and then those with nothing to do.
_DISPLACED, _IDLE = -1e15, -2e15
_LOW_BATTERY = 1e15  # above any job, since each push costs it a move


class Errands:
    """Each agent's trip, and the action that it takes in place of a move."""

    def __init__(self, agents: int, rng: np.random.Generator) -> None:
        self.trips = new_trips(rng.permutation(agents))
        self.actions = np.zeros(agents, np.int32)
        self._sort_keys = np.zeros(agents)  # [rank]: the least goes first

    def update(self, view: View, jobs: Table, claims: Ints, urgency: Floats, of_carried: Floats) -> Trips:
        """`claims` and `urgency` go by the rows of `jobs`, and `of_carried` by the agents' `job`."""
        _describe(
            view.step,
            view.agents,
            jobs,
            claims,
            urgency,
            of_carried,
            self.trips,
            self.actions,
            self._sort_keys,
        )
        # Sorting the last order, and stably, is quick and keeps ties as they were.
        self.trips.order[:] = self.trips.order[self._sort_keys.argsort(kind="stable")]
        return self.trips

    def plans(self, routes: Ints) -> Ints:
        """Routes, with the action put in for each agent that has one to take now."""
        plans = routes.reshape(len(routes), -1).copy()
        _put_in(self.actions, plans)
        return plans


@tight_kernel
def _put_in(actions: Ints, plans: Ints) -> None:
    for number, action in enumerate(actions):
        if action != WAIT:
            plans[number, 0] = action


@steady
@tight_kernel
def _describe(
    step: int,
    agents: Table,
    jobs: Table,
    claims: Ints,
    urgency: Floats,
    of_carried: Floats,
    trips: Trips,
    actions: Ints,
    sort_keys: Floats,
) -> None:
    for rank, number in enumerate(trips.order):
        agent = agents[number]
        target = agent.rest
        action = WAIT
        can_act = True
        importance = _IDLE if target == NONE or target == agent.node else _DISPLACED - agent.since
        if agent.charging:
            target = agent.target
            importance = _IDLE if target == NONE else _LOW_BATTERY - agent.charge
        elif agent.carrying and agent.job != NONE:
            target, action = agent.target, agent.action
            importance = of_carried[agent.job]
        elif claims[number] != NONE:
            job = jobs[claims[number]]
            target, action = job.target, job.action
            importance = urgency[claims[number]]
            takes_it_as_it_leaves = target == agent.node and job.then != NONE and not job.one_stop_a_step
            if takes_it_as_it_leaves:
                target, action = job.then, job.then_action
                can_act = False
        sort_keys[rank] = -importance
        # Where work is being refused it tries every other step, and lets others by in between.
        is_working = action != WAIT and target == agent.node and agent.held != codes.UNAVAILABLE
        actions[number] = action if is_working and can_act and agent.busy_until <= step else WAIT
        trips.places[number] = agent.node
        trips.targets[number] = target
        trips.lacks[number] = agent.lacks
        trips.busy[number] = max(0, agent.busy_until - step)
        trips.pinned[number] = is_working or agent.stalled or agent.busy_until > step
        trips.stalled[number] = agent.stalled
        trips.dwells[number] = action != WAIT
        trips.rests[number] = target != NONE and target == agent.rest
        trips.is_inquiry[number] = action == codes.READ
