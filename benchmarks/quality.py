"""How good the central methods' plans are, whatever they cost: `python -m benchmarks.quality DATA`."""

import sys
from pathlib import Path
from statistics import mean

import palace_gym

FLOORS = ("random-32-32-10", "room-64-64-8", "warehouse-10-20-10-2-1")
LOADS = ((1, 30), (1, 50), (10, 50))  # jobs a step, agents
SEEDS = range(10)


def one_shot(data: Path) -> None:
    files = [data / "movingai" / f"{floor}-random-{number}.scen" for floor in FLOORS for number in (1, 2, 3)]
    for method in ("kernel_whca", "kernel_pibt"):
        runs = [palace_gym.run(file, method, agents=100).metrics for file in files]
        costs = [metrics["sum_of_costs"] / metrics["lower_bound"] for metrics in runs if metrics["solved"]]
        print(f"{method}: solves {len(costs)} of {len(runs)}, at {mean(costs):.2f} times the lower bound")


def pickup_and_delivery(data: Path) -> None:
    file = data / "warehouses" / "pickup-delivery.map"
    for rate, agents in LOADS:
        jobs = {"kind": "deliver", "at": "S", "to": "S", "rate": rate, "count": 500}
        scenario = palace_gym.load_scenario(
            file, agents=agents, overrides={"agents.start": "E", "jobs": jobs}
        )
        runs = [palace_gym.run(scenario, "centralized_planner", seed).metrics for seed in SEEDS]
        service, steps = (mean(metrics[key] for metrics in runs) for key in ("service_time_mean", "steps"))
        print(f"{rate} jobs a step, {agents} agents: service time {service:.1f}, makespan {steps:.0f}")


def larger_fleets() -> None:
    for method in ("kernel_whca", "kernel_pibt"):
        few, many = (
            palace_gym.run("palace-large", method, agents=agents).metrics["jobs_completed"]
            for agents in (100, 1_000)
        )
        print(f"{method} on palace-large: {few:,} jobs with 100 agents, {many:,} with 1,000")


if __name__ == "__main__":
    one_shot(Path(sys.argv[1]))
    pickup_and_delivery(Path(sys.argv[1]))
    larger_fleets()
