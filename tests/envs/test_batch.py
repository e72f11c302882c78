import copy
import pickle

import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

from palace_gym import BatchEnv, InputError, Scenario, parallel_env

FAULTS = ["AGENT-STALL", "AGENT-CRASH:1", "DOOR-CLOSE:1", "ZONE-FREEZE", "DEVICE-FAIL", "TOKEN-REVOKE"]
REWARD = {"progress": 0.1, "shared": 0.3}
FINITE = Scenario(
    palace={"grid": ["....", "...."]}, agents={"count": 2}, jobs={"kind": "deliver", "rate": 1, "count": 4}
)
MAZES = Scenario(palace={"generate": {"kind": "maze", "seed": "episode", "width": 9, "height": 9}})
CASES = {
    # Over 256 steps and with work piling up, so that the stack must grow.
    "busy palace": {"scenario": "palace-small", "faults": FAULTS, "reward": REWARD, "max_cycles": 260},
    "inquiries": {"scenario": "library", "agents": 4, "max_cycles": 170},
    "monitor": {"scenario": "lab", "overrides": {"shield.mode": "monitor"}, "max_cycles": 70},
    "recover": {
        "scenario": "corridor",
        "observation": "window",
        "overrides": {"shield.mode": "recover"},
        "max_cycles": 70,
    },
    "lists and new floors": {"scenario": [MAZES, "corridor"], "agents": 3, "max_cycles": 70},
    "network": {"scenario": "lab", "faults": ["COMMS-DROP"], "allocator": "matching", "max_cycles": 200},
    "episodes of different lengths": {"scenario": FINITE, "max_cycles": 14},
}


def rollout(batch, start, wander, steps):
    (observations, infos), rng, results = start, np.random.default_rng(0), []
    for _ in range(steps):
        results.append(batch.step(wander(batch.layout, observations, infos["action_mask"], rng)))
        observations, infos = results[-1][0], results[-1][-1]
    return results


@pytest.mark.parametrize("options", CASES.values(), ids=CASES)
def test_each_copy_is_the_single_environment_with_its_seed(wander, options):
    batch, rng = BatchEnv(copies=3, **options), np.random.default_rng(0)
    singles = [parallel_env(mask="info", **options) for _ in range(3)]
    observations, infos = batch.reset(seed=10)
    shown, endings = [env.reset(seed=10 + i) for i, env in enumerate(singles)], set()

    completed = 0

    def column(told, key):
        return [info[key] for info in told.values()]

    for _ in range(320):
        assert batch.episode_seeds == [env.episode_seed for env in singles]
        assert np.array_equal(observations, [list(seen.values()) for seen, _ in shown])
        assert np.array_equal(infos["action_mask"], [column(told, "action_mask") for _, told in shown])
        actions = wander(batch.layout, observations, infos["action_mask"], rng)
        observations, rewards, terminated, truncated, infos = batch.step(actions)
        completed += infos["completed"].sum()
        for i, env in enumerate(singles):
            seen, earned, ended, cut, told = env.step(dict(zip(env.agents, actions[i], strict=True)))
            assert np.array_equal(infos["final_observation"][i], list(seen.values()))
            assert np.array_equal(infos["final_action_mask"][i], column(told, "action_mask"))
            assert rewards[i].tolist() == list(earned.values())
            assert (terminated[i], truncated[i]) == (ended["agent_0"], cut["agent_0"])
            assert all(infos[key][i].tolist() == column(told, key) for key in ("reason", "completed"))
            if not env.agents:
                assert infos["jobs_completed"][i] == env.metrics()["jobs_completed"]
                endings.add(bool(terminated[i]))
            shown[i] = (seen, told) if env.agents else env.reset()
    assert completed > 10
    assert np.array_equal(batch.state(), [env.state() for env in singles])
    assert endings == ({True, False} if options["scenario"] is FINITE else {False})


def test_threads_change_nothing(wander):
    def results(threads):
        batch = BatchEnv("palace-small", copies=5, threads=threads, max_cycles=60)
        return rollout(batch, batch.reset(seed=[3, 1, 4, 1, 5]), wander, 80)

    expected = results(1)
    assert data_equivalence(results(3), expected, exact=True)


def test_snapshots_and_copies_go_on_exactly(wander):
    options = {"scenario": "palace-small", "copies": 2, "max_cycles": 70, "faults": FAULTS}
    batch, other = BatchEnv(**options), BatchEnv(threads=2, **options)
    observations, *_, infos = rollout(batch, batch.reset(seed=0), wander, 30)[-1]
    snapshot, twins = batch.snapshot(), [copy.deepcopy(batch), pickle.loads(pickle.dumps(batch))]
    expected = rollout(batch, (observations, infos), wander, 60)
    for twin in twins:
        assert data_equivalence(rollout(twin, (observations, infos), wander, 60), expected, exact=True)
    for host, given in ((batch, snapshot), (other, pickle.loads(pickle.dumps(snapshot)))):
        assert data_equivalence(rollout(host, host.restore(given), wander, 60), expected, exact=True)
    with pytest.raises(InputError, match="another number of copies"):
        BatchEnv(**options | {"copies": 3}).restore(snapshot)
    with pytest.raises(InputError, match="another interface"):
        parallel_env().restore(snapshot)


def test_earlier_results_are_never_written_to(wander):
    batch = BatchEnv("lab", copies=2, max_cycles=3)
    results = rollout(batch, batch.reset(seed=0), wander, 2)
    kept = copy.deepcopy(results)
    rollout(batch, (results[-1][0], results[-1][-1]), wander, 4)
    assert data_equivalence(results, kept, exact=True)


@pytest.mark.parametrize(
    ("actions", "message"),
    [
        ([[0, 0], [0, 8]], "agent_1 of copy 1: 8 is no action"),
        ([[-1, 0], [0, 0]], "agent_0 of copy 0: -1 is no action"),
        ([0, 0], r"their shape is \(2,\)"),
        ([[0, 0], [0]], "they make no array"),
        (np.zeros((2, 2)), "float64"),
    ],
)
def test_bad_actions_raise_and_change_nothing(actions, message):
    batch = BatchEnv(FINITE, copies=2)
    batch.reset(seed=0)
    before = batch.state()
    with pytest.raises(InputError, match=message):
        batch.step(actions)
    assert np.array_equal(batch.state(), before)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"copies": 0}, "copies: "),
        ({"copies": 10**9}, "copies: .* from 1 to"),
        ({"threads": 0}, "threads: "),
    ],
)
def test_bad_options_are_refused_by_name(options, message):
    with pytest.raises(InputError, match=message):
        BatchEnv("lab", **options)


def test_it_must_be_reset_and_with_fitting_seeds():
    batch = BatchEnv(FINITE, copies=2)
    with pytest.raises(InputError, match=r"reset\(\) first"):
        batch.step([[0, 0], [0, 0]])
    for seed in ([1, 2, 3], -1, [1, "two"]):
        with pytest.raises(InputError, match="seed: "):
            batch.reset(seed=seed)
    batch.reset()
    assert len(set(batch.episode_seeds)) == 2


def test_a_misspelt_option_of_a_reset_is_refused():
    with pytest.raises(InputError, match="Did you mean 'scenario'"):
        BatchEnv(["lab", "corridor"]).reset(options={"senario": 1})
