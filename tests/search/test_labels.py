import copy

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import palace_gym
from palace_gym import InputError, Scenario
from palace_gym.methods.kernel import guidance
from palace_gym.palace.floor import IN_MOVES, build_floor
from palace_gym.routing.lookahead.facings import compass_of
from palace_gym.routing.lookahead.pose_tables import Prices, new_pose_tables, update_pose_tables
from palace_gym.search.distances import UNREACHABLE, find_row, new_distances
from palace_gym.search.guides import NO_ROW
from palace_gym.search.poses import SharedPoseGuide
from palace_gym.search.shared import SharedGuide
from palace_gym.simulation.simulation import Simulation
from tests.floors import scenarios


def labelled(ground, rows, rows_before_labels=0):
    distances = new_distances(len(ground.capacity), rows, 0, ground)
    distances.clear(rows_before_labels)
    return distances


def joined(size, tails, heads):
    tails, heads = np.unique(np.stack([tails, heads])[:, tails != heads], axis=1)
    ones = np.ones(size, int)
    return build_floor(tails, heads, 0 * tails, 0 * tails, ones, ones)


def line(size):
    nodes = np.arange(size - 1)
    return joined(size, np.r_[nodes, nodes + 1], np.r_[nodes + 1, nodes])


def assert_exact(ground, distances, lacks):
    plain = new_distances(len(ground.capacity), 1)
    for target in range(len(ground.capacity)):
        row = find_row(distances, ground, target, lacks)
        assert row >= len(distances.hops.written)
        assert (distances.hops[row] == plain.hops[find_row(plain, ground, target, lacks)]).all()


@settings(max_examples=30)
@given(scenarios(), st.integers(0, 999), st.sampled_from([0, IN_MOVES]))
def test_labels_agree_with_searches_through_doors_and_one_way_edges(scenario, seed, counting):
    ground = scenario.rules.floor
    ground = ground.timed(np.random.default_rng(seed).integers(1, 9, len(ground.head)))
    for lacks in scenario.team.roles["lacks"]:
        assert_exact(ground, labelled(ground, 20), int(lacks) | counting)


@pytest.mark.parametrize("edges", [40, 150, 400])
def test_labels_agree_with_searches_on_random_graphs_in_pieces(edges):
    rng = np.random.default_rng(edges)
    ground = joined(120, *rng.integers(120, size=(2, edges)))
    ground = ground.timed(rng.integers(1, 200, len(ground.head)))
    assert_exact(ground, labelled(ground, 200), 0)


def test_a_floor_without_small_cuts_keeps_to_rows():
    ground = joined(300, *np.random.default_rng(0).integers(300, size=(2, 9_000)))
    distances = labelled(ground, 10)
    assert distances.hops[find_row(distances, ground, 7, 0), 7] == 0
    assert not distances.hops.labels.size


def test_a_route_too_long_to_count_is_refused_with_labels_too():
    ground = line(100).timed(np.full(198, 1_000))
    with pytest.raises(InputError, match="over 65,000"):
        find_row(labelled(ground, 50), ground, 0, 0)


@pytest.mark.parametrize("method", ["kernel_whca", "kernel_trails", "ripple_effect"])
def test_labels_change_no_decision_while_closures_come_and_go(method):
    faults = ["INJ-DOOR-CLOSE-001"]
    scenario = palace_gym.load_scenario("palace-small", steps=150, faults=faults)
    roomy, cramped = Simulation(scenario, method), Simulation(scenario, method)
    distances = cramped.engine.distances = labelled(scenario.rules.floor, 60, 3)
    pairs, keys = slice(len(distances.hops.written), None), set()
    while not roomy.is_over:
        roomy.step(), cramped.step()
        keys |= set(distances.entries["key"][pairs])
    assert roomy.engine.decision_hash == cramped.engine.decision_hash
    assert len(keys) > len(distances.entries[pairs])  # so some labels made way for others
    assert not copy.deepcopy(distances).entries["used"].any()


def test_more_targets_than_rows_are_not_searched_again_and_again():
    ground = Scenario(palace={"grid": ["." * 30] * 30}, agents={"count": 1}).rules.floor
    distances = new_distances(900, 200, 0, ground)
    for target in range(900):
        find_row(distances, ground, target, 0)
    assert np.count_nonzero(distances.entries["used"]) < 150


def test_a_shared_guide_counts_more_coarsely_where_doors_make_a_long_way():
    corridor, hub = line(3_000), np.full(3_000, 3_000)
    nodes = np.arange(3_000)
    ground = joined(3_001, np.r_[corridor.tail, nodes, hub], np.r_[corridor.head, hub, nodes])
    ground = ground.barred((ground.head == 3_000).astype(np.int64))
    shared = SharedGuide(ground, 1)
    shared.reprice(ground, np.full(len(ground.head), 64, np.uint16), 16)
    for lacks, steps, unit in [(0, 2, 16), (1, 2_999, 4)]:
        guide = shared.toward(ground, np.int32([0]), np.int32([2_999]), np.int64([lacks]))
        assert (guide.to_go[guide.rows[0], 0], guide.unit) == (4 * steps * unit, unit)


def test_a_fleet_past_the_budget_shares_a_guide_and_still_beats_plain_pibt(monkeypatch):
    grid = ["." * 25, *(["..." + "@" * 8 + "..." + "@" * 8 + "...", "." * 25] * 6)]
    scenario = Scenario(palace={"grid": grid}, agents={"count": 60}, steps=400)
    plain, own = (palace_gym.run(scenario, method).metrics for method in ("kernel_pibt", "kernel_trails"))
    monkeypatch.setattr(guidance, "fits_budget", lambda agents, nodes: False)
    shared = palace_gym.run(scenario, "kernel_trails").metrics
    assert shared["router_hash"] != own["router_hash"]
    assert shared["throughput"] > 1.15 * plain["throughput"]


def test_the_shared_guide_over_poses_agrees_with_a_search_for_each_agent():
    grid = ["......", ".@@.@.", "......", "@.@..."]
    faults = [{"id": "INJ-DOOR-CLOSE-001", "intensity": 1, "start": 1, "end": 50}]
    scenario = Scenario(palace={"grid": grid}, agents={"count": 12}, motion={"turning": True}, faults=faults)
    simulation, headings = Simulation(scenario, "kernel_pibt"), compass_of(scenario.rules).of_edge
    for _ in range(10):
        simulation.step()
    ground, trips = simulation.engine.view().floor, simulation.method.errands.trips
    assert trips.lacks.any()
    costs = np.random.default_rng(0).integers(16, 99, len(ground.head)).astype(np.uint16)
    own, rows = new_pose_tables(ground, 12), np.empty_like(trips.places)
    update_pose_tables(ground, trips, Prices(costs, 20, headings), 0, 50, own, rows)
    shared = SharedPoseGuide(scenario.rules.floor, 12, headings)
    shared.reprice(costs, 20, 16)
    guide = shared.toward(ground, trips.places, trips.targets, trips.lacks)
    assert ((guide.rows == NO_ROW) == (rows == NO_ROW)).all()
    for agent in np.flatnonzero(rows != NO_ROW):
        expected = np.minimum(own.to_go[agent].astype(int) + 1, UNREACHABLE)
        assert (guide.to_go[guide.rows[agent]][: len(expected)] == expected).all()
