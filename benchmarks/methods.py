"""Every method's throughput and speed: `python -m benchmarks.methods`.

Speed is on generated palaces of 100 and 1,000 agents, with the floor and the job rate scaled alike, over the
plain bus. Throughput is on `palace-small`, as the mean of five seeds.
"""

from statistics import mean

import palace_gym
from palace_gym.methods.built_in import BUILT_IN

STEPS = 200
SEEDS = range(5)


def scaled(agents: int) -> palace_gym.Scenario:
    layout = {"wings": agents * 6 // 100, "rows": 5, "columns": 6, "closets": 2, "tunnels": 4, "vaults": 1}
    jobs = [
        {"kind": "deliver", "at": "closet", "to": "closet", "rate": agents / 50},
        {"kind": "run", "at": "closet", "rate": agents / 1_000},
    ]
    team = {"count": agents, "roles": {"runner": 4, "analyst": 1}}
    return palace_gym.Scenario(palace={"generate": layout}, agents=team, jobs=jobs, steps=STEPS)


def main() -> None:
    small, scenarios = palace_gym.load_scenario("palace-small"), [scaled(100), scaled(1_000)]
    work, seconds = {}, {}
    for method in BUILT_IN:
        runs = [palace_gym.run(small, method, seed).metrics for seed in SEEDS]
        work[method] = [
            mean(metrics[key] for metrics in runs) for key in ("throughput", "service_time_mean_stat")
        ]
        seconds[method] = [
            min(palace_gym.run(each, method).metrics["cpu_seconds"] for _ in range(2)) for each in scenarios
        ]
    print(
        "| Method | Throughput | Of WHCA*'s | STAT service | CPU over PIBT's: 100 | 1,000 | 1,000 over 100 |"
    )
    print("|---" * 7 + "|")
    for method, (throughput, stat) in work.items():
        (few, many), (base_few, base_many) = seconds[method], seconds["kernel_pibt"]
        share = throughput / work["kernel_whca"][0]
        speed = f"{few / base_few:.1f} | {many / base_many:.1f} | {many / few:.1f}"
        print(f"| `{method}` | {throughput:.2f} | {share:.0%} | {stat:.1f} | {speed} |")


if __name__ == "__main__":
    main()
