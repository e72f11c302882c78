"""Gymnasium's vector contract."""

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from gymnasium.wrappers import vector as wrappers

from palace_gym import InputError, Scenario, VectorEnv, parallel_env

ROOMS = {"generate": {"kind": "rooms", "seed": "episode", "width": 9, "height": 9, "room": 4}}
ALONE = Scenario(palace=ROOMS, agents={"count": 1}, jobs={"kind": "visit", "rate": 1, "count": 1})
OPTIONS = {
    "lists": {"scenario": ["lab", "corridor"]},
    "generators": {"scenario": Scenario(palace=ROOMS), "observation": "window"},
    "messages": {"scenario": "lab", "messages": 2, "faults": ["COMMS-DROP"]},
    "turning": {"scenario": Scenario(palace=ROOMS, motion={"turning": True})},
}


class OneAgent(gymnasium.Env):
    """So that Gymnasium's own vectoriser can say what is right."""

    def __init__(self):
        self.world = parallel_env(ALONE, mask="info", max_cycles=9)
        self.observation_space = self.world.observation_space("agent_0")
        self.action_space = self.world.action_space("agent_0")

    def reset(self, *, seed=None, options=None):
        return tuple(part["agent_0"] for part in self.world.reset(seed))

    def step(self, action):
        return tuple(part["agent_0"] for part in self.world.step({"agent_0": action}))


@pytest.mark.parametrize("mode", AutoresetMode)
def test_it_resets_as_gymnasiums_own_vectoriser_does(wander, mode):
    ours = VectorEnv(ALONE, copies=3, max_cycles=9, autoreset_mode=mode)
    theirs = SyncVectorEnv([OneAgent] * 3, autoreset_mode=mode)
    assert (ours.observation_space, ours.action_space) == (theirs.observation_space, theirs.action_space)
    observations, infos = ours.reset(seed=4)
    assert np.array_equal(observations, theirs.reset(seed=4)[0])
    rng, endings = np.random.default_rng(0), np.zeros(2)
    for _ in range(50):
        actions = wander(ours.layout, observations, infos["action_mask"], rng)
        (*results, infos), (*expected, told) = ours.step(actions), theirs.step(actions)
        assert all(map(np.array_equal, results, expected))
        assert all(np.array_equal(infos[key], told[key]) for key in told if not key.startswith("final"))
        assert data_equivalence(list(infos.get("final_obs", ())), list(told.get("final_obs", ())))
        observations, _, terminated, truncated = results
        endings += terminated.sum(), truncated.sum()
        if mode == AutoresetMode.DISABLED and (ended := terminated | truncated).any():
            with pytest.raises(InputError, match="reset_mask"):
                ours.step(actions)
            observations, infos = ours.reset(options={"reset_mask": ended})
            assert np.array_equal(observations, theirs.reset(options={"reset_mask": ended})[0])
    assert endings.all()


@pytest.mark.parametrize("options", OPTIONS.values(), ids=OPTIONS)
def test_gymnasiums_wrappers_work(options):
    env = wrappers.RecordEpisodeStatistics(VectorEnv(copies=2, max_cycles=6, **options))
    env = wrappers.NormalizeObservation(wrappers.FlattenObservation(env))
    env = wrappers.DictInfoToList(wrappers.ClipReward(wrappers.NormalizeReward(env), -1, 1))
    env.action_space.seed(0)
    env.reset(seed=0)
    lengths = []
    for _ in range(14):
        observations, rewards, _, _, infos = env.step(env.action_space.sample())
        assert observations.shape == env.observation_space.shape and rewards.shape == (env.num_envs,)
        lengths += [info["episode"]["l"] for info in infos if "episode" in info]
    assert lengths == [6] * 2 * env.num_envs
    env.close()


@pytest.mark.parametrize("options", [{"mask": "observation", "messages": 1}, {"observation": "text"}])
def test_environment_i_is_that_agent_of_its_copy(options):
    env = VectorEnv("lab", copies=2, max_cycles=1, autoreset_mode="SameStep", render_mode="ansi", **options)
    single = parallel_env("lab", max_cycles=1, **{"mask": "info"} | options)
    assert env.reset(seed=5)[0] in env.observation_space
    single.reset(seed=6)
    observations, *_, infos = env.step(np.ones(16, int))
    expected = single.step(dict.fromkeys(single.agents, 1))[0]
    assert data_equivalence(list(infos["final_obs"][8:]), list(expected.values()))
    assert observations in env.observation_space and len(env.render()) == 16


def test_mistakes_are_named():
    env = VectorEnv("lab", copies=2)
    env.reset(seed=0)
    with pytest.raises(InputError, match="one for each of 16"):
        env.step([0] * 8)
    with pytest.raises(InputError, match="the same for all agents of a copy"):
        env.reset(options={"reset_mask": np.arange(16) < 3})
    with pytest.raises(InputError, match="Did you mean 'SameStep'"):
        VectorEnv("lab", autoreset_mode="samestep")
