import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import palace_gym
from palace_gym import WAIT, Scenario
from palace_gym.search.costs import weights_of
from palace_gym.search.distances import new_distances
from palace_gym.search.guides import NO_ROW
from palace_gym.search.trails import semantic_costs
from palace_gym.search.weighted import Presets, new_tables, update_tables
from palace_gym.simulation.simulation import Simulation
from tests.floors import Stage, floor, scenarios

LINE = floor("a-b b-c c-d d-e")


def walked():
    """A job carried from a to e, and then a wait with a job in hand."""
    stage = Stage(LINE, "a", [{"at": "a", "to": "e"}, {"at": "e", "to": "a"}])
    for node in "bcde":
        stage.step(node, claims=[0])
    return stage, [stage.scenario.palace.edge(node, node + 1) for node in range(4)]


def test_a_finished_job_marks_its_edges_in_its_direction_only():
    stage, edges = walked()
    field = stage.engine.view().pheromones
    assert field.levels("success", 4)[edges].tolist() == [1, 0.75, 0.5, 0.25]
    assert field.levels("traversal", 4)[edges] == pytest.approx([0.1 * 0.97**age for age in (3, 2, 1, 0)])
    assert field.levels("recency", 4)[edges] == pytest.approx([0.9**age for age in (3, 2, 1, 0)])
    assert not np.delete(field.levels("success", 4), edges).any()


@pytest.mark.parametrize(
    ("channel", "half_life"),
    [("success", 69), ("traversal", 22.8), ("recency", 6.6), ("waiting", 34.3), ("work", 13.5)],
)
def test_half_lives_match_the_stated_rates(channel, half_life):
    stage, _ = walked()
    stage.step(WAIT, claims=[1]), stage.step(WAIT)
    field = stage.engine.view().pheromones
    now, later = field.levels(channel, 6).max(), field.levels(channel, 106).max()
    assert 100 / np.log2(now / later) == pytest.approx(half_life, abs=0.06)


def test_fading_is_exact_long_after():
    stage, edges = walked()
    assert stage.engine.view().pheromones.levels("success", 1504)[edges[0]] == pytest.approx(
        0.99**1500, rel=1e-5
    )


def test_a_path_used_with_success_gets_cheaper_and_fades_when_unused():
    stage, edges = walked()
    view = stage.engine.view()
    costs = [
        semantic_costs(view.floor, view.pheromones, step, weights_of("default"))[0][edges].sum()
        for step in (4, 100, 2000)
    ]
    assert costs[0] < costs[1] < costs[2] == pytest.approx(4)


@settings(max_examples=40)
@given(scenarios(), st.integers(0, 999))
def test_a_weighted_guide_agrees_with_dijkstra(scenario, seed):
    ground, rng, count = scenario.rules.floor, np.random.default_rng(seed), scenario.agents
    costs = rng.integers(1, 700, (1, len(ground.head))).astype(np.uint16)
    presets = Presets(
        costs,
        costs[:, ground.edge_in].copy(),
        np.zeros(1),
        np.zeros((len(ground.capacity), 0), np.float32),
        16,
    )
    places, targets, rows = rng.integers(0, len(ground.capacity), (3, count)).astype(np.int32)
    lacks, tables = scenario.team.roles["lacks"][scenario.team.role_of], new_tables(ground, count)
    update_tables(
        ground,
        new_distances(len(ground.capacity), count),
        places,
        targets,
        lacks,
        np.zeros(count, int),
        presets,
        0,
        50,
        tables,
        rows,
    )
    for agent in range(count):
        graph, usable = nx.empty_graph(len(ground.capacity), nx.DiGraph), ground.bars & lacks[agent] == 0
        graph.add_weighted_edges_from(np.stack([ground.head, ground.tail, costs[0]], axis=1)[usable].tolist())
        expected = nx.single_source_dijkstra_path_length(graph, int(targets[agent])).get(places[agent])
        assert (None if rows[agent] == NO_ROW else tables.to_go[agent, places[agent]]) == expected


def aisles(agents):
    grid = ["." * 25, *(["..." + "@" * 8 + "..." + "@" * 8 + "...", "." * 25] * 6)]
    return Scenario(palace={"grid": grid}, agents={"count": agents}, steps=400)


def test_traffic_sorts_itself_into_lanes():
    def share_against_the_stream(method):
        simulation = Simulation(aisles(60), method)
        while not simulation.is_over:
            simulation.step()
        flow = simulation.engine.view().pheromones.levels("traversal", 400)
        return np.minimum(flow, flow[simulation.scenario.rules.floor.reverse]).sum() / flow.sum()

    assert share_against_the_stream("kernel_trails") < 0.5 * share_against_the_stream("kernel_pibt")


@pytest.mark.parametrize(("agents", "least"), [(60, 1.2), (1, 0.97), (4, 0.97)])
def test_trails_beat_plain_pibt_in_a_crowd_and_match_it_alone(agents, least):
    trails, plain = (
        palace_gym.run(aisles(agents), method).metrics["throughput"]
        for method in ("kernel_trails", "kernel_pibt")
    )
    assert trails >= least * plain


@pytest.mark.parametrize("guide", ["trails", "semantic"])
@pytest.mark.parametrize("router", ["whca", "pibt", "direct"])
def test_every_router_follows_every_guide(router, guide):
    guided, plain = (
        palace_gym.run("lab", palace_gym.Kernel(router=router, guide=name), steps=200).metrics
        for name in (guide, "hops")
    )
    assert guided["decision_hash"] != plain["decision_hash"]
    assert guided["jobs_completed"] >= 0.9 * plain["jobs_completed"]
    assert router == "direct" or guided["shield_interventions"] == 0
