"""What a scenario's jobs ask of the fleet, the devices, the lifts and the chargers.

It counts loaded trips only. Empty trips and waits depend on the method, so these are lower bounds.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from palace_gym.compiled import Floats, Table
from palace_gym.palace.floor import Floor
from palace_gym.record import codes
from palace_gym.record.codes import NONE
from palace_gym.scenario.scenario import Scenario
from palace_gym.search.distances import UNREACHABLE, Distances, find_row, new_distances
from palace_gym.world.jobs.stops import stop_of
from palace_gym.world.rules import AT_RATE, JOB
from palace_gym.world.site import dwell_at

_SAMPLED_TRIPS = 300


@dataclass
class Load:
    """Per step, on average."""

    through: Floats  # [node]: loaded agents that pass
    jobs: float = 0
    agents: float = 0  # that are busy with a job in hand, or with charging for it
    moves: float = 0
    # The share of its time that each is asked for, by its name in words.
    resources: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))


def load_of(scenario: Scenario) -> Load:
    palace = scenario.palace
    site = scenario.rules.site
    load = Load(np.zeros(len(palace)))
    distances = new_distances(len(palace), 1, 2**27)
    for rate, job in _sampled_jobs(scenario):
        _add_job(scenario, distances, job, rate, load)
    if site and site.range:
        charging = load.moves * site.charge_steps / site.range
        load.agents += charging
        load.resources["the chargers"] = charging / int(palace.floor.capacity[site.chargers].sum())
    return load


def _sampled_jobs(scenario: Scenario) -> Iterator[tuple[float, Table]]:
    """Each with the rate that it stands for."""
    demand = scenario.rules.demand
    rng = np.random.default_rng(0)
    for stream in demand.streams[demand.streams["pace"] == AT_RATE]:
        for job in np.zeros(_SAMPLED_TRIPS, JOB):
            job.at = demand.places[stream.at_first + rng.integers(stream.at_size)]
            job.to = demand.places[stream.to_first + rng.integers(stream.to_size)] if stream.to_size else NONE
            for key in ("kind", "duration", "pickup_dwell", "dropoff_dwell"):
                job[key] = stream[key]
            yield float(stream.rate) / _SAMPLED_TRIPS, job
    listed = demand.listed
    if len(listed) and (span := int(np.ptp(listed["released"]))):
        sample = listed[rng.permutation(len(listed))[: 5 * _SAMPLED_TRIPS]]
        for job in sample:
            yield len(listed) / span / len(sample), job


def _add_job(scenario: Scenario, distances: Distances, job: Table, rate: float, load: Load) -> None:
    palace = scenario.palace
    rules = scenario.rules
    stops = [stop_of(rules.demand, job, index) for index in range(job["vias"] + 1 + int(job["to"] != NONE))]
    load.jobs += rate
    if job["kind"] == codes.RUN:
        duration = palace.devices[stops[-1]] if job["duration"] == NONE else int(job["duration"])
        load.agents += 2 * rate  # a step to queue and a step to start
        load.resources[f"the device at {palace.ids[stops[-1]]}"] += rate * (1 + duration)
    for index, stop in enumerate(stops if job["kind"] != codes.INQUIRY else ()):
        of_job = job["pickup_dwell"] if index == 0 and len(stops) > 1 else job["dropoff_dwell"]
        load.agents += rate * dwell_at(rules.site, stop, int(of_job))
    for start, end in pairwise(stops):
        for edge in _quickest_way(rules.floor, distances, start, end):
            steps = int(rules.floor.cost[edge])
            load.through[rules.floor.head[edge]] += rate
            load.agents += rate * steps
            load.moves += rate
            if ride := palace.rides.get(edge):
                lift = palace.lifts[ride.lift]
                load.resources[f"the lift {lift.id}"] += rate * steps / lift.capacity


def _quickest_way(floor: Floor, distances: Distances, node: int, end: int) -> Iterator[int]:
    steps = distances.hops[find_row(distances, floor, end, 0)]
    while 0 < steps[node] < UNREACHABLE:
        edges = slice(floor.first[node], floor.first[node + 1])
        edge = edges.start + int((steps[floor.head[edges]].astype(np.int64) + floor.cost[edges]).argmin())
        yield int(edge)
        node = int(floor.head[edge])
