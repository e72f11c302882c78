"""Does a step's time grow in line with a room's occupants? Four rooms in a ring, roomy or nearly full.

`python -m benchmarks.crowded_rooms [METHOD ...]` prints a step's CPU time, and how many times as long it
takes with 4 times the agents: 4 is linear, 16 is the square.
"""

import sys
import time

import numpy as np

from palace_gym import Method, Proposal, Scenario
from palace_gym.simulation.simulation import Simulation

AGENTS = 2_000
STEPS = 6
METHODS = ("kernel_whca", "kernel_pibt", "kernel_centralized_edf", "ripple_effect", "rush")


class Rush(Method):
    """All head for one room at once, which leaves the work to the shield."""

    def propose(self, view):
        return Proposal(np.where(view.places == 2, 1, 0))


def ring(agents: int, capacity: int) -> Scenario:
    nodes = [{"id": f"r{room}", "capacity": capacity} for room in range(4)]
    edges = [{"from": f"r{room}", "to": f"r{(room + 1) % 4}"} for room in range(4)]
    return Scenario(palace={"nodes": nodes, "edges": edges}, agents={"count": agents}, steps=STEPS + 1)


def step_seconds(method: str, agents: int, is_full: bool) -> float:
    scenario = ring(agents, agents // 4 + 1 if is_full else agents)
    simulation = Simulation(scenario, Rush() if method == "rush" else method)
    simulation.step()  # loads the kernels
    began = time.process_time()
    for _ in range(STEPS):
        simulation.step()
    return (time.process_time() - began) / STEPS


def main() -> None:
    print(f"| Method | Rooms | ms a step, {AGENTS:,} agents | {4 * AGENTS:,} | Ratio |\n" + "|---" * 5 + "|")
    for method in sys.argv[1:] or METHODS:
        for is_full in (False, True):
            few, many = (step_seconds(method, agents, is_full) for agents in (AGENTS, 4 * AGENTS))
            rooms = "full" if is_full else "roomy"
            print(f"| `{method}` | {rooms} | {few * 1e3:.1f} | {many * 1e3:.1f} | {many / few:.1f} |")


if __name__ == "__main__":
    main()
