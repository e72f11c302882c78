"""Times pogema for stepping.py. It runs in pogema's own environment.

Arguments: a MovingAI map, agents, steps. For each line that it reads, it times that many steps in every
mode, and prints their agent-steps per CPU second as a line of JSON.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np
from pogema import GridConfig, pogema_v0

MODES = {
    "pettingzoo": {"integration": "PettingZoo", "collision_system": "soft"},
    "native priority": {"collision_system": "priority"},
    "native block_both": {"collision_system": "block_both"},
    "native soft": {"collision_system": "soft"},
}


def started(grid, agents, mode):
    settings = {"obs_radius": 5, "on_target": "restart", "max_episode_steps": 10**9, "seed": 0}
    env = pogema_v0(GridConfig(map=grid, num_agents=agents, **settings, **mode))
    env.reset()
    return env


def rate(env, rows):
    names = getattr(env.unwrapped, "possible_agents", None)
    actions = [dict(zip(names, row, strict=True)) for row in rows] if names else rows
    start = time.process_time()
    for joint in actions:
        env.step(joint)
    return len(rows) * len(rows[0]) / (time.process_time() - start)


if __name__ == "__main__":
    lines = Path(sys.argv[1]).read_text().split("map\n", 1)[1].split()
    grid = [[int(cell not in ".GSE") for cell in line] for line in lines]
    agents, steps, rng = int(sys.argv[2]), int(sys.argv[3]), np.random.default_rng(0)
    envs = {name: started(grid, agents, mode) for name, mode in MODES.items()}
    for _ in sys.stdin:
        rates = {name: rate(env, rng.integers(0, 5, (steps, agents)).tolist()) for name, env in envs.items()}
        print(json.dumps(rates), flush=True)
