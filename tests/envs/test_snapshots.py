import copy
import pickle

import pytest
from gymnasium.utils.env_checker import data_equivalence

import palace_gym
from palace_gym import InputError, parallel_env

FAULTS = ["AGENT-STALL", "AGENT-CRASH:1", "DOOR-CLOSE:1", "ZONE-FREEZE", "DEVICE-FAIL", "TOKEN-REVOKE"]
OPTIONS = {
    "faults": {"scenario": "palace-small", "faults": FAULTS, "reward": {"progress": 0.1}},
    "recover": {"scenario": "corridor", "observation": "window", "overrides": {"shield.mode": "recover"}},
    "network": {"scenario": "lab", "allocator": "auction", "faults": ["COMMS-DELAY", "COMMS-POISON"]},
    "expert": {"scenario": "lab", "expert": "kernel_whca"},
}


@pytest.fixture(params=OPTIONS.values(), ids=OPTIONS)
def options(request):
    return request.param | {"max_cycles": 90}


@pytest.fixture
def future(play):
    """The rest of the episode, its metrics, and the start of the next."""
    return lambda env, seen: [*play(env, seen, 99), env.metrics(), env.reset(), env.state()]


@pytest.fixture
def midway(play, options):
    env = parallel_env(**options)
    *_, last = play(env, env.reset(seed=4)[0], 31)
    return env, last[0], last[4]


def test_a_restored_snapshot_continues_exactly_and_as_often_as_wished(midway, future):
    env, seen, infos = midway
    snapshot = env.snapshot()
    expected = future(env, seen)
    for _ in range(2):
        assert data_equivalence(env.restore(snapshot), (seen, infos), exact=True)
        assert data_equivalence(future(env, seen), expected, exact=True)


def test_a_pickled_snapshot_goes_on_in_another_environment(midway, future, options):
    env, seen, _ = midway
    other = parallel_env(**options)
    restored, _ = other.restore(pickle.loads(pickle.dumps(env.snapshot())))
    assert data_equivalence(future(other, restored), future(env, seen), exact=True)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_goes_on_exactly_and_apart(midway, future, clone):
    env, seen, _ = midway
    twin = clone(env)
    assert data_equivalence(future(twin, seen), future(env, seen), exact=True)


@pytest.mark.parametrize(
    ("change", "what"),
    [
        ({"agents": 7}, "scenario"),
        ({"radius": 3}, "observation"),
        ({"reward": {"hold": 0}}, "reward"),
        ({"allocator": "matching"}, "allocator or expert"),
        ({"expert": "kernel_pibt"}, "allocator or expert"),
    ],
)
def test_a_snapshot_of_another_environment_is_refused(change, what):
    other = parallel_env("lab", **change)
    other.reset(seed=0)
    with pytest.raises(InputError, match=f"the snapshot has another {what}"):
        parallel_env("lab").restore(other.snapshot())


def test_the_aec_form_is_restored_and_copied_in_the_middle_of_a_round():
    def rest(env):
        told = []
        for turn, agent in enumerate(env.agent_iter()):
            told.append((agent, *env.last()))
            env.step(None if env.truncations[agent] else turn % 5)
        return told

    env = palace_gym.env("lab", max_cycles=6)
    env.reset(seed=0)
    for turn in range(11):
        env.step(turn % 3)
    snapshot, twin = env.snapshot(), pickle.loads(pickle.dumps(env))
    expected = rest(env)
    env.restore(snapshot)
    assert data_equivalence(rest(env), expected, exact=True)
    assert data_equivalence(rest(twin), expected, exact=True)


@pytest.mark.parametrize("make", [palace_gym.parallel_env, palace_gym.BatchEnv])
@pytest.mark.parametrize("seed", [None, 7])
def test_copies_play_the_same_episodes_only_once_a_seed_was_given(make, seed):
    env = make("warehouse", max_cycles=20)
    env.reset(seed=seed)
    starts = set()
    for _ in range(3):
        twin = pickle.loads(pickle.dumps(env))
        twin.reset()
        starts.add(twin.state().tobytes())
    assert len(starts) == (3 if seed is None else 1)


def test_a_snapshot_brings_back_the_length_of_the_episodes_to_come():
    env = parallel_env("corridor", overrides={"steps": 30})
    env.reset(seed=0)
    snapshot = env.snapshot()
    env.max_cycles = 5
    env.reset()
    env.restore(snapshot)
    env.reset()
    assert env.max_cycles == env.scenario.steps == 30
