"""Whether a step slows down as the backlog grows: `python -m benchmarks.backlog`.

It gives `palace-small` more deliveries than its agents can do.
A ratio of 40 for 40 times the steps is flat.
"""

import palace_gym

STEPS, TIMES = 500, 40
METHODS = ("kernel_whca", "kernel_pibt", "kernel_auction_whca", "ripple_effect")
OVERLOAD = {"jobs.0.rate": 4.5}


def main() -> None:
    print(f"| Method | CPU for {TIMES} times the steps | Jobs left |\n|---|--:|--:|")
    for method in METHODS:
        short = min(
            palace_gym.run(method=method, steps=STEPS, overrides=OVERLOAD).metrics["cpu_seconds"]
            for _ in range(3)
        )
        long = palace_gym.run(method=method, steps=STEPS * TIMES, overrides=OVERLOAD).metrics
        print(f"| `{method}` | {long['cpu_seconds'] / short:.1f} | {long['jobs_unfinished']:,} |")


if __name__ == "__main__":
    main()
