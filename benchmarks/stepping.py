"""Agent-steps per CPU second beside pogema: python -m benchmarks.stepping DATA

Random actions, one thread, the shield on. Both sides take turns for several rounds, so that they meet
the same machine, and a ratio is the median of the rounds' ratios. Resets are off the clock, except
BatchEnv's, which happen inside a step.
"""

import argparse
import json
import subprocess
import time
from pathlib import Path
from statistics import median

import numpy as np

import palace_gym
from benchmarks.peers import peer_python

EPISODE = 256
BATCH_AGENTS = 2_048  # over all copies
OUR_AGENT_STEPS, PEER_AGENT_STEPS = 250_000, 40_000  # in a round, at least


def pettingzoo_rate(env, choices):
    names, rng, seconds = env.possible_agents, np.random.default_rng(0), 0.0
    episodes = -(-OUR_AGENT_STEPS // (EPISODE * len(names)))
    for _ in range(episodes):
        rows = rng.integers(0, choices, (EPISODE, len(names))).tolist()
        actions = [dict(zip(names, row, strict=True)) for row in rows]
        env.reset()
        start = time.process_time()
        for joint in actions:
            env.step(joint)
        seconds += time.process_time() - start
    return episodes * EPISODE * len(names) / seconds


def batch_rate(batch, choices):
    actions = np.random.default_rng(0).integers(0, choices, (EPISODE, batch.copies, batch.num_agents))
    start = time.process_time()
    for joint in actions:
        batch.step(joint)
    return actions.size / (time.process_time() - start)


def our_timer(scenario, agents, observation, choices=None):
    """A function that times one round of both interfaces. Compiling is over by then."""
    options = {"agents": agents, "observation": observation, "max_cycles": EPISODE}
    env = palace_gym.parallel_env(scenario, **options)
    batch = palace_gym.BatchEnv(scenario, BATCH_AGENTS // agents, **options)
    env.reset(seed=0)
    env.step(dict.fromkeys(env.agents, 0))
    batch.reset(seed=0)
    choices = choices or batch.action_space.n
    label = f"{Path(scenario).stem}, {agents:,} agents, {batch.observation_space.shape[0]} floats"
    return label, lambda: (pettingzoo_rate(env, choices), batch_rate(batch, choices))


def pogema_rates(python, grid, agents):
    """Through PettingZoo, and in whichever native mode is fastest."""
    script, steps = Path(__file__).with_name("stepping_pogema.py"), -(-PEER_AGENT_STEPS // agents)
    command = [python, script, grid, str(agents), str(steps)]
    rates = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout)
    return rates.pop("pettingzoo"), max(rates.values())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds movingai/room-64-64-8.map")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    grid, python = arguments.data / "movingai" / "room-64-64-8.map", peer_python("pogema", ["pogema==1.4.0"])
    print(f"{'':44}{'':12}{'palace-gym':>12}{'pogema':>10}{'ratio':>7}  range")
    for agents in (64, 1_024):
        label, timer = our_timer(grid, agents, "window", choices=5)  # to wait or to move, as in pogema
        rounds = np.array([(timer(), pogema_rates(python, grid, agents)) for _ in range(arguments.rounds)])
        for name, (ours, theirs) in zip(("PettingZoo", "BatchEnv"), rounds.T, strict=True):
            ratios = ours / theirs
            print(
                f"{label:44}{name:12}{median(ours):12,.0f}{median(theirs):10,.0f}{median(ratios):7.1f}"
                f"  {ratios.min():.1f} to {ratios.max():.1f}"
            )
    for scenario, agents in (("palace-small", 32), ("palace-large", 1_000)):
        label, timer = our_timer(scenario, agents, "ports")
        rounds = np.array([timer() for _ in range(arguments.rounds)])
        for name, ours in zip(("PettingZoo", "BatchEnv"), rounds.T, strict=True):
            print(f"{label:44}{name:12}{median(ours):12,.0f}")


if __name__ == "__main__":
    main()
