"""The escort and the guarantee, against exhaustive search. ESCORT_FLOORS=5000 tries more floors."""

import os
import random
from collections import Counter

import numpy as np

import palace_gym
from palace_gym import Scenario, Trips
from palace_gym.routing.traffic.escort.planning import plan_escort
from palace_gym.routing.traffic.guarantee import Role, guarantee_of
from palace_gym.routing.traffic.limits import blocks_of, unlimited_batteries
from palace_gym.search.distances import find_row, new_distances
from tests.routing.small_floors import POLICY, reach_of_first, small_floor

FLOORS = range(int(os.environ.get("ESCORT_FLOORS", "120")))
ROLES = list(POLICY["roles"])


def rules_of(floor):
    job = {"list": [{"kind": "visit", "at": "n0"}]}
    return Scenario(palace=floor.drawing, policy=POLICY, agents={"start": ["n0"]}, jobs=job).rules


def lacks_of(rules, role):
    return int(rules.access.roles[ROLES.index(role)]["lacks"])


def escort(rules, roles, places, target):
    count, size = len(places), len(rules.floor.capacity)
    flags = dict.fromkeys(("pinned", "stalled", "dwells", "rests", "is_inquiry"), np.zeros(count, bool))
    lacks = np.array([lacks_of(rules, role) for role in roles])
    trips = Trips(np.array(places), np.full(count, target), lacks, np.arange(count), busy=0 * lacks, **flags)
    distances = new_distances(size, 1)
    to_go = distances.hops[find_row(distances, rules.floor, target, int(lacks[0]))]
    limits = blocks_of(rules), unlimited_batteries(count, size)
    return plan_escort(rules.floor, *limits, trips, 0, to_go, np.zeros(size, bool), may_strand=True)


def played(floor, roles, places, turns):
    places = list(places)
    for turn in turns:
        moves = [(places[agent], node) for agent, node in turn]
        for (agent, node), move in zip(turn, moves, strict=True):
            assert move in floor.moves(roles[agent]) and move[::-1] not in moves
            places[agent] = node
        assert all(load <= floor.capacity[node] for node, load in Counter(places).items())
    return places


def crowd(floor, rng):
    """Often so many that some trips are impossible."""
    count = min(5, max(2, sum(floor.capacity) - rng.randint(0, 4)))
    return [rng.choice(ROLES) for _ in range(count)], floor.seats(rng, count)


def test_the_escort_makes_every_trip_that_can_be_made_and_knows_the_rest():
    verdicts = Counter()
    for seed in FLOORS:
        floor, rng = small_floor(seed), random.Random(seed)
        rules, (roles, places) = rules_of(floor), crowd(floor, rng)
        reach = reach_of_first(floor, roles, places)
        for target in set(range(len(floor.capacity))) - {places[0]}:
            plan = escort(rules, roles, places, target)
            assert plan.is_impossible == (target not in reach), (seed, target)
            assert plan.is_impossible or played(floor, roles, places, plan.turns)[0] == target, (seed, target)
            verdicts[plan.is_impossible] += 1
    print(verdicts)
    assert min(verdicts[True], verdicts[False]) > len(FLOORS) / 2


def test_the_guaranteed_fleet_can_always_make_every_trip():
    fleets = Counter()
    for seed in FLOORS:
        floor, rng = small_floor(seed), random.Random(seed)
        rules, everywhere = rules_of(floor), np.arange(len(floor.capacity))
        present = rng.sample(ROLES, rng.randint(1, 3))
        teams = [Role(lacks_of(rules, role), everywhere) for role in present]
        most = guarantee_of(rules.floor, blocks_of(rules), teams, everywhere >= 0).agents
        fleets[min(most, 2)] += 1
        for _ in range(4 if 0 < most <= 6 else 0):
            roles, places = [rng.choice(present) for _ in range(most)], floor.seats(rng, most)
            assert reach_of_first(floor, roles, places) == set(everywhere), seed
    print(fleets)
    assert fleets[2] > len(FLOORS) / 3


def test_a_run_does_the_job_whenever_it_can_be_done_and_else_says_so():
    for seed in FLOORS[: len(FLOORS) // 2]:
        floor, rng = small_floor(seed), random.Random(seed)
        places = crowd(floor, rng)[1]
        roles = ["plain"] * len(places)
        target = rng.choice(sorted(reach_of_first(floor, roles[:1], places[:1])))
        agents = {"start": [f"n{node}" for node in places], "roles": {"plain": 1}}
        jobs = {"list": [{"kind": "visit", "at": f"n{target}", "owner": "agent_0"}]}
        scenario = Scenario(palace=floor.drawing, policy=POLICY, agents=agents, jobs=jobs, steps=300)
        result = palace_gym.run(scenario, "kernel_pibt", overrides={"method.jam_patience": 5})
        can_be_done = target in reach_of_first(floor, roles, places)
        assert result.metrics["jobs_completed"] == can_be_done, seed
        assert result.metrics["shield_interventions"] == 0, seed
        assert any("cannot make way" in warning for warning in result.warnings) != can_be_done, seed
