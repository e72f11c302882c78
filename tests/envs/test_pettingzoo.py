"""PettingZoo's own tests."""

from functools import partial

import pettingzoo
import pytest
from pettingzoo import test as official
from pettingzoo.test.state_test import state_test

import palace_gym
import palace_gym.envs

MAZES = palace_gym.Scenario("mazes", palace={"generate": {"kind": "maze", "seed": "episode", "width": 9}})
OPTIONS = [
    {"scenario": "lab"},
    {"scenario": "warehouse", "agents": 6, "observation": "window", "expert": "kernel_pibt"},
    {"scenario": "corridor", "mask": "info", "faults": ["AGENT-STALL", "AGENT-CRASH:1"]},
    {"scenario": ["lab", MAZES], "agents": 3},
    {"scenario": MAZES, "agents": 3, "overrides": {"motion.turning": True}},
    {"scenario": "lab", "agents": 3, "messages": 2, "allocator": "agents", "faults": ["COMMS-DROP"]},
]
pytestmark = pytest.mark.filterwarnings("ignore:.* space for each agent probably should be")


@pytest.fixture(params=OPTIONS, ids=lambda options: "-".join(options))
def options(request):
    return request.param | {"max_cycles": 30}


def test_api(options):
    official.api_test(palace_gym.env(**options), num_cycles=40)


def test_parallel_api(options):
    official.parallel_api_test(palace_gym.parallel_env(**options), num_cycles=40)


def test_seed(options):
    official.seed_test(partial(palace_gym.env, **options))


def test_parallel_seed(options):
    official.parallel_seed_test(partial(palace_gym.parallel_env, **options))


def test_state(options):
    state_test(palace_gym.env(**options), palace_gym.parallel_env(**options))


def test_render(options):
    official.render_test(partial(palace_gym.env, **options))


@pytest.mark.filterwarnings("ignore:No agents present but not all possible_agents")
@pytest.mark.parametrize("options", [{"scenario": ["corridor", "lab"]}, {"observation": "text", "agents": 2}])
def test_teams_of_different_sizes_and_words(options):
    official.parallel_api_test(palace_gym.parallel_env(**options), num_cycles=10)
    official.seed_test(partial(palace_gym.env, max_cycles=10, **options))
    if "observation" not in options:  # it takes only arrays
        official.api_test(palace_gym.env(max_cycles=10, **options), num_cycles=10)


def test_max_cycles():
    official.max_cycles_test(palace_gym)


@pytest.mark.parametrize(("kind", "base"), [("parallel", pettingzoo.ParallelEnv), ("aec", pettingzoo.AECEnv)])
def test_it_is_registered(kind, base):
    env = pettingzoo.make(kind, "palace_gym/palace-v0", scenario="lab", max_cycles=7)
    assert isinstance(env, base)
    assert (env.max_cycles, len(env.possible_agents)) == (7, 8)
