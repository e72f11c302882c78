import numpy as np
import pytest

from palace_gym import Scenario, load_scenario, parallel_env

WAIT, NORTH, EAST, SOUTH, WEST = range(5)


def fields(env, seen):
    return {name: seen["observation"][part].tolist() for name, part in env.layout.items()}


def yard(**options):
    """agent_0 stands in the middle, and must walk round the wall to its east."""
    scenario = Scenario(
        palace={"grid": ["....", "..@.", "..@."]},
        agents={"start": ["1,1", "0,0"]},
        jobs={
            "list": [{"kind": "visit", "at": "3,1", "owner": "agent_0", "priority": "STAT", "deadline": 20}]
        },
    )
    return parallel_env(scenario, **options)


def test_an_agent_sees_its_job_and_the_way_to_it():
    env = yard()
    seen = env.reset(seed=0)[0]
    busy, idle = fields(env, seen["agent_0"]), fields(env, seen["agent_1"])
    assert busy["has_target"] == busy["priority"] == [1] and busy["kind"] == [1, 0, 0, 0]
    assert busy["distance"] == pytest.approx([4 / 20]) and busy["slack"] == [0.5]
    assert busy["open"] == [1, 0, 1, 1] and busy["closer"] == [1, 0, -1, -1]
    assert seen["agent_0"]["action_mask"].tolist() == [1, 1, 0, 1, 1, 0, 0, 0]
    assert idle["has_target"] == [0] and idle["closer"] == [0, 0, 0, 0]


def test_rings_show_how_full_the_floor_is_beyond_each_port():
    env = yard(radius=2)
    rings = np.reshape(fields(env, env.reset(seed=0)[0]["agent_0"])["occupancy"], (2, 4))
    assert rings.tolist() == [[0, 0, 0, 0], [0.5, 0, 0, 0.5]]


def test_pheromones_show_on_the_port_that_was_walked():
    env = yard()
    env.reset(seed=0)
    env.step({"agent_0": WAIT, "agent_1": WAIT})
    seen = fields(env, env.step({"agent_0": NORTH, "agent_1": WAIT})[0]["agent_0"])
    assert np.flatnonzero(seen["counterflow"]).tolist() == np.flatnonzero(seen["waiting"]).tolist() == [2]
    seen = fields(env, env.step({"agent_0": SOUTH, "agent_1": WAIT})[0]["agent_0"])
    assert np.flatnonzero(seen["traversal"]).tolist() == [0]
    assert seen["recency"] == pytest.approx([0.9, 0, 0, 0])


def test_the_window_is_centred_with_north_at_the_top():
    env = yard(observation="window", radius=1)
    seen = env.reset(seed=0)[0]
    busy, idle = fields(env, seen["agent_0"]), fields(env, seen["agent_1"])
    assert busy["walls"] == [0, 0, 0, 0, 0, 1, 0, 0, 1]
    assert busy["agents"] == [1, 0, 0, 0, 1, 0, 0, 0, 0]
    assert busy["target"] == [0, 0, 0, 0, 0, 1, 0, 0, 0]
    assert idle["walls"] == [1, 1, 1, 1, 0, 0, 1, 0, 0] and not any(idle["target"])


@pytest.mark.parametrize("radius", [2, 5, 9])
def test_the_window_is_a_cut_of_the_map_wherever_agents_go(radius):
    env = parallel_env(
        "warehouse", overrides={"jobs": {"kind": "visit"}}, observation="window", radius=radius, mask="info"
    )
    cells, rng, side = env.scenario.palace.cells, np.random.default_rng(0), 2 * radius + 1
    env.reset(seed=0)
    for _ in range(5):
        seen, *_ = env.step(dict(zip(env.agents, rng.integers(0, 5, 60), strict=True)))
    state = env.state()
    nodes, targets = (
        np.rint(state[env.state_layout[name]] * len(env.scenario.palace)).astype(int) - 1
        for name in ("node", "target")
    )
    positions = env.scenario.palace.positions.astype(int)
    planes = {
        "walls": np.pad(cells < 0, radius, constant_values=1),
        "agents": np.pad(np.isin(cells, nodes), radius),
    }
    for row, (x, y), goal in zip(seen.values(), positions[nodes], positions[targets], strict=True):
        for name, plane in planes.items():
            assert np.array_equal(
                row[env.layout[name]].reshape(side, side), plane[y : y + side, x : x + side]
            )
        rim = np.clip(goal - (x, y), -radius, radius) + radius
        assert np.argwhere(row[env.layout["target"]].reshape(side, side)).tolist() == [[rim[1], rim[0]]]


@pytest.mark.parametrize("observation", ["ports", "window"])
def test_on_grids_the_spaces_depend_on_neither_map_nor_team(observation):
    one, other = parallel_env("warehouse", observation=observation), yard(observation=observation)
    assert one.observation_space("agent_0") == other.observation_space("agent_0")
    assert one.action_space("agent_0") == other.action_space("agent_0")


def test_a_door_is_seen_by_all_and_open_to_the_holder_of_its_token():
    scenario = load_scenario("lab", agents=2, overrides={"agents.start": ["back_hall", "back_hall"]})
    env, palace = parallel_env(scenario), scenario.palace
    port = palace.floor.port[palace.edge(palace.node("back_hall"), palace.node("biohazard"))]
    for seen, may_enter in zip(env.reset(seed=0)[0].values(), (0, 1), strict=True):
        assert np.flatnonzero(fields(env, seen)["door"]).tolist() == [port]
        assert fields(env, seen)["open"][port] == seen["action_mask"][1 + port] == may_enter


@pytest.mark.parametrize("radius", [1, 3, 4, 9, 32])
def test_a_window_of_any_size_is_cut_from_the_map(radius):
    floor = {"generate": {"kind": "random", "width": 37, "height": 9}}
    env = parallel_env(Scenario(palace=floor), agents=40, observation="window", radius=radius)
    env.reset(seed=0)
    seen = env.step(dict.fromkeys(env.agents, EAST))[0]
    cells, side = env.scenario.palace.cells, 2 * radius + 1
    places = np.round(env.state()[env.state_layout["node"]] * len(env.scenario.palace)) - 1
    walls, agents = np.pad(cells < 0, radius, constant_values=True), np.pad(np.isin(cells, places), radius)
    for place, each in zip(places, seen.values(), strict=True):
        (y, x), planes = np.argwhere(cells == place)[0], fields(env, each)
        assert planes["walls"] == walls[y : y + side, x : x + side].ravel().tolist()
        assert planes["agents"] == agents[y : y + side, x : x + side].ravel().tolist()
        assert sum(planes["target"]) == 1
