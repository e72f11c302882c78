"""Train one policy for all agents with Stable-Baselines3's PPO, and compare it with kernel_pibt.

    python examples/ppo.py random-32-32-10.map --out runs/ppo

It needs examples/ppo-requirements.txt, and writes policy.zip, curve.csv and curve.svg.
"""

import argparse
import csv
import time
from pathlib import Path
from statistics import mean, stdev

import numpy as np
import supersuit
import torch
from matplotlib.figure import Figure
from stable_baselines3 import PPO
from stable_baselines3.common.utils import set_random_seed

import palace_gym

STEPS, COPIES, CHECKS = 256, 4, 12
CURVE_SEEDS, TEST_SEEDS, FIRST_TRAINING_SEED = range(100, 105), range(20), 1_000
REWARD = {"progress": 0.1, "hold": -0.05}


class Learned:
    """The trained network as a policy: it draws an action among those that the mask allows."""

    def __init__(self, model):
        self.network = model.policy

    def reset(self, seed):
        self.rng = np.random.default_rng(seed)

    @torch.no_grad()
    def __call__(self, observations, masks):
        logits = self.network.get_distribution(torch.from_numpy(observations)).distribution.logits.numpy()
        return np.where(masks, logits + self.rng.gumbel(size=masks.shape), -np.inf).argmax(axis=1)


class Downhill:
    """The script to beat: a step towards the target, or with the chance `slips` a random move."""

    def __init__(self, layout, slips):
        self.closer = layout["closer"]
        self.slips = slips

    def reset(self, seed):
        self.rng = np.random.default_rng(seed)

    def __call__(self, observations):
        closer = observations[:, self.closer]
        keeps_on = self.rng.random((len(closer), 1)) >= self.slips
        return 1 + (closer * keeps_on + self.rng.random(closer.shape)).argmax(axis=1)


def completed(scenario, method, seeds):
    return [palace_gym.run(scenario, method, seed).metrics["jobs_completed"] for seed in seeds]


def train(scenario, samples, seed):
    """The model, and its curve: agent-steps, CPU seconds of training, and jobs completed."""
    env = palace_gym.parallel_env(scenario, mask="info", reward=REWARD)
    vector = supersuit.pettingzoo_env_to_vec_env_v1(env)  # each agent is one environment to the trainer
    vector = supersuit.concat_vec_envs_v1(vector, COPIES, base_class="stable_baselines3")
    # SuperSuit's wrapper takes no seed from PPO. Later episodes follow from the seeds of this reset.
    vector.venv.reset(seed=FIRST_TRAINING_SEED + COPIES * seed)
    set_random_seed(seed)
    model = PPO("MlpPolicy", vector, n_steps=64, batch_size=1_024, n_epochs=4, gamma=0.95, learning_rate=1e-3)
    curve = []
    seconds = 0.0
    for check in range(CHECKS + 1):
        start = time.process_time()
        if (due := samples * check // CHECKS - model.num_timesteps) > 0:
            model.learn(due, reset_num_timesteps=False)
        seconds += time.process_time() - start
        jobs = mean(completed(scenario, palace_gym.PolicyMethod(Learned(model)), CURVE_SEEDS))
        curve.append((model.num_timesteps, round(seconds, 1), jobs))
        print(f"{model.num_timesteps:10,} agent-steps {seconds:6.0f} CPU s {jobs:7.1f} jobs", flush=True)
    return model, curve


def save_curve(curve, levels, folder):
    with (folder / "curve.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("agent_steps", "cpu_seconds", "jobs_completed"), *curve])
    figure = Figure(figsize=(6, 3.2), layout="constrained")
    axes = figure.subplots()
    _, seconds, jobs = zip(*curve, strict=True)
    axes.plot(seconds, jobs, marker="o", label="PPO")
    for (name, level), style in zip(levels.items(), ("--", ":"), strict=True):
        axes.axhline(level, color="0.4", linestyle=style, label=name)
    axes.set(xlabel="CPU seconds of training", ylabel=f"jobs completed in {STEPS} steps", ylim=(0, None))
    axes.legend(loc="lower right")
    figure.savefig(folder / "curve.svg", metadata={"Date": None})


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("scenario", help="a MovingAI map, or any other scenario")
    parser.add_argument("--agents", type=int, default=32)
    parser.add_argument("--samples", type=int, default=1_000_000, help="agent-steps to train on")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=Path("runs/ppo"))
    parser.add_argument("--policy", type=Path, help="compare a policy.zip of your own, without training")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    try:
        scenario = palace_gym.load_scenario(arguments.scenario, agents=arguments.agents, steps=STEPS)
    except palace_gym.InputError as error:
        parser.error(str(error))
    layout = palace_gym.parallel_env(scenario).layout
    rivals = {"kernel_pibt": "kernel_pibt", "downhill script": palace_gym.PolicyMethod(Downhill(layout, 0.2))}
    if arguments.policy:
        model = PPO.load(arguments.policy)
    else:
        if (arguments.out / "policy.zip").exists():
            parser.error(f"{arguments.out} already holds a policy. Give another --out.")
        arguments.out.mkdir(parents=True, exist_ok=True)
        model, curve = train(scenario, arguments.samples, arguments.seed)
        model.save(arguments.out / "policy.zip")
        levels = {name: mean(completed(scenario, method, CURVE_SEEDS)) for name, method in rivals.items()}
        save_curve(curve, levels, arguments.out)

    methods = {"PPO": palace_gym.PolicyMethod(Learned(model)), **rivals}
    methods["random"] = palace_gym.PolicyMethod(Downhill(layout, 1))
    print(f"\nJobs completed on {len(TEST_SEEDS)} unseen seeds: mean and standard error")
    for name, method in methods.items():
        jobs = completed(scenario, method, TEST_SEEDS)
        print(f"{name:16}{mean(jobs):7.1f} ± {stdev(jobs) / len(jobs) ** 0.5:.1f}")


if __name__ == "__main__":
    main()
