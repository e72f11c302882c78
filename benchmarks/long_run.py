"""Does a long run get slower? A week at 10 seconds a step, 30 agents and 20,000 logged jobs.

`python -m benchmarks.long_run` prints a step's CPU time on each day. Monday to Thursday are equally busy.
"""

import tempfile
import time
from pathlib import Path

import palace_gym
from examples.hospital.make_week import write_week
from palace_gym.simulation.simulation import Simulation

DAY = 8_640
HOSPITAL = Path(__file__).parents[1] / "examples" / "hospital" / "hospital.yaml"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_week(Path(folder) / "week.csv", 20_000)
        overrides = {"jobs.file": f"{folder}/week.csv", "step_seconds": 10}
        scenario = palace_gym.load_scenario(HOSPITAL, agents=30, steps=7 * DAY, overrides=overrides)
    print(
        "| Microseconds a step | Mon | Tue | Wed | Thu | Fri | Sat | Sun | Jobs done |\n" + "|---" * 9 + "|"
    )
    for method in ("kernel_pibt", "kernel_whca"):
        palace_gym.run("lab", method, steps=200)  # loads the kernels
        simulation, days = Simulation(scenario, method), []
        for _ in range(7):
            began = time.process_time()
            for _ in range(DAY):
                simulation.step()
            days.append(f"{(time.process_time() - began) / DAY * 1e6:.0f}")
        print(f"| `{method}` | {' | '.join(days)} | {simulation.engine.state.clock['completed'][0]:,} |")


if __name__ == "__main__":
    main()
