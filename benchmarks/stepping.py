"""Agent-steps per CPU second beside pogema: python -m benchmarks.stepping DATA

Random actions, one thread, the shield on. Both sides take turns for several rounds, so that they meet
the same machine, and a ratio is the median of the rounds' ratios. Our resets are on the clock, and
pogema's episodes never end.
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
OUR_AGENT_STEPS, PEER_AGENT_STEPS = 60_000, 15_000  # in a round, at least


def pettingzoo_rate(env, choices):
    names, rng, seconds = env.possible_agents, np.random.default_rng(0), 0.0
    episodes = -(-OUR_AGENT_STEPS // (EPISODE * len(names)))
    for _ in range(episodes):
        rows = rng.integers(0, choices, (EPISODE, len(names))).tolist()
        actions = [dict(zip(names, row, strict=True)) for row in rows]
        start = time.process_time()
        env.reset()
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
    label = f"{Path(env.scenario.name).stem}, {agents:,} agents, {batch.observation_space.shape[0]} floats"
    return label, lambda: (pettingzoo_rate(env, choices), batch_rate(batch, choices))


def beside_pogema(timer, grid, agents, rounds):
    """[round, ours or theirs, interface]. Its native figure is that of the mode with the best median."""
    python, script = peer_python("pogema", ["pogema==1.4.0"]), Path(__file__).with_name("stepping_pogema.py")
    command = [python, script, grid, str(agents), str(-(-PEER_AGENT_STEPS // agents))]
    ours, theirs = [], []
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as peer:
        for _ in range(rounds):
            print(file=peer.stdin, flush=True)
            theirs.append(json.loads(peer.stdout.readline()))
            ours.append(timer())
    native = [mode for mode in theirs[0] if mode != "pettingzoo"]
    fastest = max(native, key=lambda mode: median(rates[mode] for rates in theirs))
    return np.stack([ours, [(rates["pettingzoo"], rates[fastest]) for rates in theirs]], axis=1)


def generated(seed):
    return palace_gym.Scenario(palace={"generate": {"kind": "random", "seed": seed}})


def on_new_floors(grid, rounds):
    """What remains of the speed with 64 agents, when each episode has a new 32 × 32 floor."""
    timers = [
        our_timer(floor, 64, "window", choices=5)[1] for floor in (generated("episode"), generated(0), grid)
    ]
    new, *others = np.array([[timer() for timer in timers] for _ in range(rounds)]).transpose(1, 2, 0)
    for interface, name in enumerate(("PettingZoo", "BatchEnv")):
        fixed, usual = (median(new[interface] / other[interface]) for other in others)
        print(
            f"{'a new floor for each episode, 64 agents':44}{name:12}{median(new[interface]):12,.0f}"
            f"  {usual:.0%} of {grid.stem}, and {fixed:.0%} of one such floor kept"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds movingai/room-64-64-8.map")
    parser.add_argument("--rounds", type=int, default=15)
    arguments = parser.parse_args()
    grid = arguments.data / "movingai" / "room-64-64-8.map"
    if not grid.is_file():
        parser.error(f"{grid} is not there. It is one of the MovingAI benchmark maps.")
    print(f"{'':44}{'':12}{'palace-gym':>12}{'pogema':>10}{'ratio':>7}  quartiles")
    for agents in (64, 1_024):
        label, timer = our_timer(grid, agents, "window", choices=5)  # to wait or to move, as in pogema
        rounds = beside_pogema(timer, grid, agents, arguments.rounds)
        for name, (ours, theirs) in zip(("PettingZoo", "BatchEnv"), rounds.T, strict=True):
            ratios = ours / theirs
            print(
                f"{label:44}{name:12}{median(ours):12,.0f}{median(theirs):10,.0f}{median(ratios):7.1f}"
                f"  {np.percentile(ratios, 25):.1f} to {np.percentile(ratios, 75):.1f}"
            )
    on_new_floors(grid, arguments.rounds)
    for scenario, agents in (("lab", 8), ("palace-large", 1_000)):
        label, timer = our_timer(scenario, agents, "ports")
        rounds = np.array([timer() for _ in range(-(-arguments.rounds // 3))])
        for name, ours in zip(("PettingZoo", "BatchEnv"), rounds.T, strict=True):
            print(f"{label:44}{name:12}{median(ours):12,.0f}")


if __name__ == "__main__":
    main()
