"""Runs inside a peer's environment: a problem as JSON in, its CPU time and cost as JSON out."""

import json
import sys
import time
from collections.abc import Callable

Cell = tuple[int, int]
Solver = Callable[[list[str], list[Cell], list[Cell]], list[list[Cell]]]

FREE = ".GSE"
MOST_STEPS = 2_000


def pymapf_pibt() -> Solver:
    import pymapf

    def solve(rows: list[str], starts: list[Cell], goals: list[Cell]) -> list[list[Cell]]:
        grid = pymapf.GridMap([[cell not in FREE for cell in row] for row in rows])
        trips = enumerate(zip(starts, goals, strict=True))
        agents = [pymapf.Agent(str(number), start[::-1], goal[::-1]) for number, (start, goal) in trips]
        solution = pymapf.solve(pymapf.MAPFProblem(grid, agents), "pibt")
        return list(solution.paths.values()) if solution else []

    return solve


def w9_whca() -> Solver:
    from w9_pathfinding.envs import Grid
    from w9_pathfinding.mapf import WHCAStar

    def solve(rows: list[str], starts: list[Cell], goals: list[Cell]) -> list[list[Cell]]:
        grid = Grid([[1 if cell in FREE else -1 for cell in row] for row in rows], edge_collision=True)
        return WHCAStar(grid).mapf(starts, goals, max_length=MOST_STEPS, window_size=16)

    return solve


def last_arrival(path: list[Cell]) -> int:
    return max((step + 1 for step, cell in enumerate(path) if cell != path[-1]), default=0)


if __name__ == "__main__":
    solver = {"pymapf": pymapf_pibt, "w9": w9_whca}[sys.argv[1]]()
    problem = json.load(sys.stdin)
    starts, goals = (
        [tuple(map(int, name.split(","))) for name in problem[key]] for key in ("start", "goals")
    )
    began = time.process_time()
    paths = solver(problem["grid"], starts, goals)
    seconds = time.process_time() - began
    print(
        json.dumps({"cpu_seconds": seconds, "sum_of_costs": sum(map(last_arrival, paths)) if paths else None})
    )
