"""Times pogema for stepping.py. It runs in pogema's own environment.

Arguments: a MovingAI map, agents, steps. It prints agent-steps per CPU second for each mode, as JSON.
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


def rate(grid, agents, steps, mode):
    settings = {"obs_radius": 5, "on_target": "restart", "max_episode_steps": steps + 1, "seed": 0}
    env = pogema_v0(GridConfig(map=grid, num_agents=agents, **settings, **mode))
    env.reset()
    actions = np.random.default_rng(0).integers(0, 5, (steps, agents)).tolist()
    if "integration" in mode:
        actions = [{name: row[agent] for agent, name in enumerate(env.agents)} for row in actions]
    start = time.process_time()
    for joint in actions:
        env.step(joint)
    return agents * steps / (time.process_time() - start)


if __name__ == "__main__":
    rows = Path(sys.argv[1]).read_text().split("map\n", 1)[1].split()
    grid = [[int(cell not in ".GSE") for cell in row] for row in rows]
    agents, steps = int(sys.argv[2]), int(sys.argv[3])
    print(json.dumps({name: rate(grid, agents, steps, mode) for name, mode in MODES.items()}))
