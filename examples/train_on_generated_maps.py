"""Train one policy for all agents with PPO, on a new generated map for each episode.

    python examples/train_on_generated_maps.py --out runs/generated

It needs PyTorch. It writes policy.npz and methods.py, a plug-in for `palace bench` that needs only NumPy.
"""

import argparse
import math
import shutil
import time
from pathlib import Path

import numpy as np
import torch
from torch import nn

import palace_gym

KINDS = ("random", "maze", "rooms", "warehouse", "building")
AGENTS, COPIES, EPISODE = 32, 32, 128
REWARD = {"progress": 0.1, "hold": -0.02, "routine": 0.2}
FIRST_SEED = 1_000_000  # far from the seeds of a study, so that it meets none of their floors
ROLLOUT, EPOCHS, MINIBATCH = 16, 2, 1_024
HIDDEN, LEARNING_RATE = 128, 2e-3
DISCOUNT, TRACE, CLIP, ENTROPY = 0.97, 0.9, 0.2, 0.01


def make_env():
    """Three rings are what an agent senses on board, so the policy can run there as it is."""
    floors = [
        palace_gym.Scenario(kind, palace={"generate": {"kind": kind, "seed": "episode"}}) for kind in KINDS
    ]
    return palace_gym.VectorEnv(
        floors, COPIES, agents=AGENTS, max_cycles=EPISODE, radius=3, reward=REWARD, autoreset_mode="SameStep"
    )


def make_network(inputs, actions):
    """Its outputs are a logit for each action, and then the value."""
    network = nn.Sequential(
        nn.Linear(inputs, HIDDEN),
        nn.ReLU(),
        nn.Linear(HIDDEN, HIDDEN),
        nn.ReLU(),
        nn.Linear(HIDDEN, actions + 1),
    )
    nn.init.normal_(network[-1].weight, std=0.01)
    return network


def judge(network, observations, masks):
    """The logarithms of each action's chance, and the value."""
    outputs = network(observations)
    return outputs[:, :-1].masked_fill(masks == 0, -1e9).log_softmax(1), outputs[:, -1]


@torch.no_grad()
def collect(env, network, seen, infos):
    """A rollout with its advantages, where the environment then stands, and the jobs completed."""
    steps = []
    completed = 0
    for _ in range(ROLLOUT):
        observations, masks = torch.from_numpy(seen), torch.from_numpy(infos["action_mask"])
        logs, values = judge(network, observations, masks)
        actions = torch.multinomial(logs.exp(), 1)
        seen, rewards, _, truncated, infos = env.step(actions[:, 0].numpy())
        completed += infos.get("final_info", infos)["completed"].sum()
        # Lifelong work never ends, so an episode that is cut short is still worth something.
        if truncated.any():
            last = torch.from_numpy(np.stack(infos["final_obs"][truncated]))
            rewards[truncated] += DISCOUNT * network(last)[:, -1].numpy()
        goes_on = torch.from_numpy(~truncated)
        steps.append(
            (observations, masks, actions, logs.gather(1, actions), values, torch.tensor(rewards), goes_on)
        )
    following = network(torch.from_numpy(seen))[:, -1]
    advantage = 0
    rows = []
    for *chosen, values, rewards, goes_on in reversed(steps):
        advantage = rewards + DISCOUNT * goes_on * (following + TRACE * advantage) - values
        following = values
        rows.append((*chosen, advantage, advantage + values))
    return [torch.cat(column) for column in zip(*rows, strict=True)], seen, infos, completed


def improve(network, optimiser, rollout):
    for _ in range(EPOCHS):
        for chosen in torch.randperm(len(rollout[0])).split(MINIBATCH):
            observations, masks, actions, old_logs, advantages, returns = (
                column[chosen] for column in rollout
            )
            logs, values = judge(network, observations, masks)
            ratios = (logs.gather(1, actions) - old_logs)[:, 0].exp()
            advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
            gain = torch.minimum(ratios * advantages, ratios.clamp(1 - CLIP, 1 + CLIP) * advantages).mean()
            entropy = -(logs.exp() * logs).sum(1).mean()
            optimiser.zero_grad()
            (0.5 * (values - returns).square().mean() - gain - ENTROPY * entropy).backward()
            nn.utils.clip_grad_norm_(network.parameters(), 0.5)
            optimiser.step()


def train(samples, seed):
    torch.manual_seed(seed)
    env = make_env()
    seen, infos = env.reset(seed=FIRST_SEED + COPIES * seed)
    network = make_network(env.single_observation_space.shape[0], int(env.single_action_space.n))
    optimiser = torch.optim.Adam(network.parameters())
    rounds = math.ceil(samples / (ROLLOUT * env.num_envs))
    jobs = 0
    for done in range(1, rounds + 1):
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1 - (done - 1) / rounds)
        rollout, seen, infos, completed = collect(env, network, seen, infos)
        improve(network, optimiser, rollout)
        jobs += completed
        if done * ROLLOUT % (8 * EPISODE) == 0:
            progress = f"{done * ROLLOUT * env.num_envs:11,} agent-steps {time.process_time():5.0f} CPU s"
            print(f"{progress} {jobs / (8 * COPIES):6.1f} jobs an episode", flush=True)
            jobs = 0
    return network


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--samples", type=int, default=10_000_000, help="agent-steps to train on")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=Path("runs/generated"))
    arguments = parser.parse_args()
    if (arguments.out / "policy.npz").exists() or (arguments.out / "methods.py").exists():
        parser.error(f"{arguments.out} already holds a policy. Give another --out.")
    arguments.out.mkdir(parents=True, exist_ok=True)
    torch.set_num_threads(1)
    network = train(arguments.samples, arguments.seed)
    np.savez(arguments.out / "policy.npz", *(each.detach().numpy() for each in network.parameters()))
    shutil.copy(Path(__file__).with_name("trained_methods.py"), arguments.out / "methods.py")
    print(f"Trained in {time.process_time():.0f} CPU seconds. The plug-in is {arguments.out / 'methods.py'}.")


if __name__ == "__main__":
    main()
