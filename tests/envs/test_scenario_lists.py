"""Lists of scenarios, and a new floor for each episode."""

import copy
import pickle

import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

import palace_gym
from palace_gym import BatchEnv, InputError, PolicyMethod, Scenario, parallel_env

MAZES = Scenario("mazes", palace={"generate": {"kind": "maze", "seed": "episode", "width": 9, "height": 9}})
WINGS = Scenario("wings", palace={"generate": {"seed": "episode", "wings": 2, "tunnels": 1}})
STAR = Scenario(
    "star",
    palace={
        "nodes": [{"id": id} for id in "oabcdefg"],
        "edges": [{"from": "o", "to": id} for id in "abcdefg"],
    },
    agents={"count": 2},
)
MIXED = ["lab", MAZES, STAR]


def test_each_episode_draws_a_scenario_or_takes_the_one_named():
    env = parallel_env(MIXED)
    drawn = [(env.reset(seed=seed), env.scenario.name)[1] for seed in range(12)]
    assert set(drawn) == {"lab", "mazes", "star"}
    assert [(env.reset(seed=seed), env.scenario.name)[1] for seed in range(12)] == drawn
    for named in (2, "star", np.int64(2)):
        env.reset(seed=drawn.index("lab"), options={"scenario": named})
        assert (env.scenario_index, env.agents) == (2, ["agent_0", "agent_1"])


@pytest.mark.parametrize("index", range(len(MIXED)))
def test_in_a_list_a_scenario_plays_as_alone_and_fits_the_spaces(play, index):
    alone, listed = parallel_env(MIXED[index], ports=7, max_cycles=60), parallel_env(MIXED, max_cycles=60)
    expected = list(play(alone, alone.reset(seed=3)[0], 60))
    results = list(play(listed, listed.reset(seed=3, options={"scenario": index})[0], 60))
    assert data_equivalence(results, expected, exact=True)
    assert listed.metrics()["jobs_completed"] > 0
    assert all(seen in listed.observation_space(name) for name, seen in results[-1][0].items())
    assert listed.state() in listed.state_space


def test_spare_ports_change_nothing_else():
    plain, padded = parallel_env("lab"), parallel_env("lab", ports=9)
    few, many = (env.reset(seed=0)[0]["agent_0"] for env in (plain, padded))
    for name, part in plain.layout.items():
        values = many["observation"][padded.layout[name]]
        values = values.reshape(-1, 9)[:, : plain.ports].ravel() if len(values) % 9 == 0 else values
        assert np.array_equal(values, few["observation"][part]), name
    assert not many["action_mask"][1 + plain.ports : 10].any()


@pytest.mark.parametrize("scenario", [MAZES, WINGS], ids=lambda scenario: scenario.name)
def test_an_episode_has_the_floor_and_the_spaces_of_the_run_with_its_seed(scenario):
    def first_allowed(observations, masks):
        assert observations[0] in env.observation_space("agent_0")
        return 1 + masks[:, 1:].argmax(axis=1)

    env, floors = parallel_env(scenario, mask="info", max_cycles=10), set()
    for seed in range(3):
        observations, infos = env.reset(seed=seed)
        floors.add(str(env.scenario.palace.to_dict()))
        while env.agents:
            masks = np.array([info["action_mask"] for info in infos.values()])
            actions = first_allowed(list(observations.values()), masks)
            observations, *_, infos = env.step(dict(zip(env.agents, actions, strict=True)))
        run = palace_gym.run(scenario, PolicyMethod(first_allowed), seed, steps=10)
        assert env.metrics().items() <= run.metrics.items()
    assert len(floors) == 3


def test_a_batch_marks_the_agents_that_a_smaller_team_lacks():
    batch = BatchEnv(["lab", STAR], copies=2, max_cycles=5)
    batch.reset(seed=0, options={"scenario": [1, 0]})
    observations, rewards, _, _, infos = batch.step(np.ones((2, 8), int))
    assert infos["present"].sum(axis=1).tolist() == [2, 8]
    assert not observations[0, 2:].any() and not rewards[0, 2:].any()
    assert infos["action_mask"][0, 2:].sum() == infos["action_mask"][0, 2:, 0].sum() == 6


def test_a_snapshot_brings_its_floor_back(play):
    env = parallel_env(MIXED, max_cycles=20)
    seen = env.reset(seed=1, options={"scenario": "mazes"})[0]
    snapshot, twin = pickle.loads(pickle.dumps(env.snapshot())), copy.deepcopy(env)
    expected = [*play(env, seen, 20), env.reset()]
    env.reset(seed=2, options={"scenario": "mazes"})
    for other, start in ((env, env.restore(snapshot)[0]), (twin, seen)):
        assert data_equivalence([*play(other, start, 20), other.reset()], expected, exact=True)


def test_mistakes_are_named():
    for given, message in (([], "the list is empty"), (["lab", 3], "3 is no scenario")):
        with pytest.raises(InputError, match=message):
            parallel_env(given)
    with pytest.raises(InputError, match="a window needs a grid"):
        parallel_env(MIXED, observation="window")
    with pytest.raises(InputError, match="ports: this floor needs 7"):
        parallel_env(MIXED, ports=4)
    for named, message in ((3, "from 0 to 2"), (-1, "from 0 to 2"), ("stars", "Did you mean 'star'")):
        with pytest.raises(InputError, match=f"options.scenario: .*{message}"):
            parallel_env(MIXED).reset(options={"scenario": named})
