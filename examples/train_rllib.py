"""RLlib's PPO, with one policy for all agents: python examples/train_rllib.py [ITERATIONS]

It needs examples/ppo-requirements.txt.
"""

import sys

import ray
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.env.wrappers.pettingzoo_env import ParallelPettingZooEnv
from ray.tune.registry import register_env

import palace_gym

FLOORS = {"generate": {"kind": "random", "seed": "episode", "width": 16, "height": 16}}


def make_env(config):
    # RLlib's default network takes a plain Box. It ignores the mask, and the shield holds what that forbids.
    scenario = palace_gym.Scenario(palace=FLOORS)
    env = palace_gym.parallel_env(scenario, agents=8, max_cycles=64, mask="info", reward={"progress": 0.1})
    return ParallelPettingZooEnv(env)


def main(iterations):
    ray.init(address="local", num_cpus=1, include_dashboard=False)
    register_env("palace", make_env)
    algorithm = (
        PPOConfig()
        .environment("palace")
        .multi_agent(policies={"shared"}, policy_mapping_fn=lambda agent, episode: "shared")
        .env_runners(num_env_runners=0)
        .rl_module(model_config={"fcnet_hiddens": [64, 64]})
        .training(train_batch_size_per_learner=512, minibatch_size=256, num_epochs=4, lr=2e-3, gamma=0.9)
        .reporting(metrics_num_episodes_for_smoothing=8)
        .debugging(seed=0)
        .build_algo()
    )
    for iteration in range(iterations):
        result = algorithm.train()["env_runners"]
        print(f"iteration {iteration}: return {result['episode_return_mean']:.2f}", flush=True)
    algorithm.stop()
    ray.shutdown()


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 20)
