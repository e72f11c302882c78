"""PettingZoo's own tests."""

from functools import partial

import pettingzoo
import pytest
from pettingzoo import test as official
from pettingzoo.test.state_test import state_test

import palace_gym
import palace_gym.envs

OPTIONS = [
    {"scenario": "lab"},
    {"scenario": "warehouse", "agents": 6, "observation": "window", "expert": "kernel_pibt"},
    {"scenario": "corridor", "mask": "info", "faults": ["AGENT-STALL", "AGENT-CRASH:1"]},
]
pytestmark = pytest.mark.filterwarnings("ignore:Observation space for each agent probably should be")


@pytest.fixture(params=OPTIONS, ids=lambda options: options["scenario"])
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


def test_max_cycles():
    official.max_cycles_test(palace_gym)


@pytest.mark.parametrize(("kind", "base"), [("parallel", pettingzoo.ParallelEnv), ("aec", pettingzoo.AECEnv)])
def test_it_is_registered(kind, base):
    env = pettingzoo.make(kind, "palace_gym/palace-v0", scenario="lab", max_cycles=7)
    assert isinstance(env, base)
    assert (env.max_cycles, len(env.possible_agents)) == (7, 8)
