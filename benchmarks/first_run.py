"""The CPU time of a run with nothing compiled: `python -m benchmarks.first_run [OTHER_CHECKOUT]`.

Another checkout runs in turn with this one, on the same libraries.
"""

import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

ROUNDS = 3


def first_and_second(checkout: Path) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        variables = os.environ | {"PYTHONPATH": str(checkout / "src"), "NUMBA_CACHE_DIR": folder}
        return cpu_seconds(variables, folder), cpu_seconds(variables, folder)


def cpu_seconds(variables: dict[str, str], folder: str) -> float:
    command = [sys.executable, "-m", "palace_gym", "run", "palace-small"]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, env=variables, cwd=folder, capture_output=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    checkouts = [Path(__file__).parents[1], *(Path(other).resolve() for other in sys.argv[1:])]
    rounds = [[first_and_second(checkout) for checkout in checkouts] for _ in range(ROUNDS)]
    for number, checkout in enumerate(checkouts):
        first, second = (median(each[number][run] for each in rounds) for run in (0, 1))
        print(f"{checkout}: the first run {first:.1f} s, the second {second:.1f} s")
        if number:
            ratios = [each[0][0] / each[number][0] for each in rounds]
            print("our first run over its:", ", ".join(f"{ratio:.2f}" for ratio in ratios))


if __name__ == "__main__":
    main()
