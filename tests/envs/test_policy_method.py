import numpy as np
import pytest

import palace_gym
from palace_gym import InputError, MethodError, PolicyMethod, parallel_env
from palace_gym.faults.catalogue import fault_cards


class Wanderer:
    """A policy with state: its generator."""

    def __init__(self, wander, layout):
        self.wander, self.layout, self.seeds = wander, layout, []

    def reset(self, seed):
        self.rng = np.random.default_rng(seed)
        self.seeds.append(seed)

    def __call__(self, observations, masks):
        return self.wander(self.layout, observations, masks, self.rng)


@pytest.mark.parametrize(
    ("scenario", "options"),
    [("lab", {"allocator": "matching", "radius": 3}), ("warehouse", {"observation": "window"})],
)
def test_a_run_shows_a_policy_what_the_environment_does(wander, scenario, options):
    faults = ["AGENT-STALL", "DOOR-CLOSE"]
    env = parallel_env(scenario, max_cycles=100, mask="info", faults=faults, **options)
    policy = Wanderer(wander, env.layout)
    run = palace_gym.run(scenario, PolicyMethod(policy, **options), seed=5, steps=100, faults=faults)
    policy.reset(policy.seeds[0])
    observations, infos = env.reset(seed=5)
    while env.agents:
        masks = np.array([info["action_mask"] for info in infos.values()])
        actions = policy(np.array(list(observations.values())), masks)
        observations, *_, infos = env.step(dict(zip(env.agents, actions, strict=True)))
    assert run.metrics["jobs_completed"] > 5
    assert env.metrics().items() <= run.metrics.items()


@pytest.mark.parametrize("observation", ["ports", "window"])
def test_stale_and_false_news_still_give_observations_in_the_space(wander, observation):
    env = parallel_env("warehouse", agents=20, observation=observation, mask="info")
    space, policy, seen = env.observation_space("agent_0"), Wanderer(wander, env.layout), []

    def watched(observations, masks):
        seen.extend(observations)
        return policy(observations, masks)

    method = PolicyMethod(watched, policy.reset, observation=observation)
    run = palace_gym.run("warehouse", method, agents=20, steps=80, faults=[*fault_cards()])
    assert run.metrics["view_age_mean"] > 0
    assert ((space.low <= seen) & (seen <= space.high)).all()


def test_the_seed_of_the_run_decides_the_policys(wander):
    method = PolicyMethod(Wanderer(wander, parallel_env("lab").layout))
    hashes = [palace_gym.run("lab", method, seed, steps=30).metrics["decision_hash"] for seed in (1, 2, 1)]
    assert hashes[0] == hashes[2] != hashes[1]
    assert method.policy.seeds[0] == method.policy.seeds[2] != method.policy.seeds[1]


def test_masks_and_the_seed_may_be_left_out():
    resets = []
    method = PolicyMethod(lambda observations: [1] * len(observations), reset=lambda: resets.append("done"))
    assert palace_gym.run("corridor", method, steps=9).metrics["shield_interventions"] > 0
    assert resets == ["done"]


@pytest.mark.parametrize(
    ("answer", "message"),
    [([99] * 8, "agent_0: 99 is no action"), ([0], "their shape"), ([0.5] * 8, "float64")],
)
def test_a_senseless_answer_names_the_step_and_the_cause(answer, message):
    with pytest.raises(MethodError, match=f"failed at step 0: .*{message}"):
        palace_gym.run("lab", PolicyMethod(lambda observations, masks: answer))


def test_what_is_no_policy_is_refused():
    with pytest.raises(InputError, match="policy: a str cannot be called"):
        PolicyMethod("policy.pt")
