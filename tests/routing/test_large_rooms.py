import numpy as np
import pytest

import palace_gym
from palace_gym import Method, Proposal, Scenario
from palace_gym.routing.crowd import NOBODY
from palace_gym.routing.reservations import LONGEST_CHAIN, book, cancel, cancel_all, new_reservations, rival
from palace_gym.simulation.simulation import Simulation
from tests.floors import floor

LARGE = LONGEST_CHAIN + 2


def triangle(agents, **keys):
    palace = floor("a-b b-c c-a", a={"capacity": LARGE}, b={"capacity": LARGE}, c={"capacity": 3})
    return Scenario(palace=palace, agents={"count": agents}, steps=40, **keys)


def test_the_table_names_the_rival_that_reading_every_path_would():
    rng, ground, agents, horizon = np.random.default_rng(0), triangle(1).rules.floor, 40, 2
    table, firmness = new_reservations(ground, agents, horizon), rng.permutation(agents)
    for turn, agent in enumerate(rng.integers(agents, size=600)):
        cancel(ground, table, agent)
        if turn % 200 == 199:
            cancel_all(ground, table)
        if rng.random() < 0.8:
            table.paths[agent] = rng.integers(3, size=horizon + 1)
            book(ground, table, firmness, agent)
        for place, node, t in np.ndindex(3, 3, horizon):
            now, then = table.paths[:, t], table.paths[:, t + 1]
            rivals = [*np.flatnonzero(table.booked & (now == node) & (then == place) & (node != place))]
            occupants = np.flatnonzero(table.booked & (then == node))
            if len(occupants) >= ground.capacity[node]:
                rivals.append(min(occupants, key=firmness.__getitem__))
            expected = max(rivals, key=firmness.__getitem__, default=NOBODY)
            assert rival(ground, table, firmness, place, node, t) == expected


@pytest.mark.parametrize("method", ["kernel_pibt", "kernel_whca"])
def test_routers_work_in_full_rooms_and_are_never_held(method):
    metrics = palace_gym.run(triangle(2 * LARGE + 2), method).metrics
    assert metrics["shield_interventions"] == 0
    assert metrics["jobs_completed"] > 40


class ClaimInTurn(Method):
    def propose(self, view):
        jobs = view.open_jobs
        return Proposal(view.places, np.resize(jobs, len(view.places)) if len(jobs) else None)


def test_each_job_contended_in_one_room_goes_to_one_agent():
    palace = floor("a-b", a={"capacity": 50}, b={"capacity": 50})
    jobs = {"kind": "deliver", "at": "a", "to": "b", "rate": 12}
    simulation = Simulation(
        Scenario(palace=palace, agents={"count": 50, "start": "a"}, jobs=jobs, steps=9), ClaimInTurn()
    )
    while not len(offered := simulation.engine.view().open_jobs):
        simulation.step()
    simulation.step()
    agents = simulation.engine.state.agents
    assert 1 < len(offered) < 25
    assert sorted(agents["job"][agents["carrying"]]) == sorted(offered)
