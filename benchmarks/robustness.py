"""How often the intervals of a sweep cover the truth, on simulated curves.

    python -m benchmarks.robustness [--studies 1000]

The curves are smooth, and the truth is theirs: not that of straight lines between the swept intensities.
The results go through the code that judges a real study.
"""

import argparse
import sys
from collections.abc import Callable, Sequence

import numpy as np
from scipy import integrate, optimize, special

from palace_gym.files.yaml_file import Source
from palace_gym.study.analysis.groups import group_rows
from palace_gym.study.analysis.robustness import Robustness, judge_sweep
from palace_gym.study.planning.faults import read_faults
from palace_gym.study.planning.runs import Condition

LAST, WANTED = 0.9, 0.93
Shape = Callable[[float], float]  # the share that is kept at an intensity

SHAPES: dict[str, Shape] = {
    "straight": lambda at: 1 - 0.9 * at,
    "early loss": lambda at: np.exp(-2 * at),
    "late loss": lambda at: 1 - at**2,
    "S-shaped": lambda at: special.expit((0.5 - at) * 8) / special.expit(4),
    "cliff": lambda at: 0.2 + 0.8 * special.expit((0.4 - at) * 25) / special.expit(10),
}


def simulate(
    rng: np.random.Generator, shapes: Sequence[Shape], points: int, seeds: int, noise: float
) -> Robustness:
    """A seed is easy or hard for all alike. A run's own noise is skewed, and doubles with the intensity."""
    _, [sweep] = read_faults([f"COMMS-DROP:0..{LAST}:{points}"], Source(""))
    ease = rng.lognormal(0, 0.15, seeds)
    rows = []
    for intensity, fault in sweep.faults.items():
        spread = noise * (1 + intensity / LAST)
        for number, shape in enumerate(shapes):
            values = ease * shape(intensity) * rng.lognormal(-(spread**2) / 2, spread, seeds)
            run = {"scenario": "floor", "label": f"m{number}", "status": "ok"}
            rows += [
                (Condition("floor", 8, fault), run | {"seed": seed, "throughput": value})
                for seed, value in enumerate(values.tolist())
            ]
    return judge_sweep(sweep, group_rows(rows), ())


def coverage(studies: int, shape: Shape, points: int, seeds: int, noise: float) -> tuple[float, float]:
    """Of the area, and of the half point."""
    rng = np.random.default_rng(1)
    area = integrate.quad(shape, 0, LAST)[0] / LAST
    half = optimize.brentq(lambda at: shape(at) - 0.5, 0, LAST)
    areas = halves = 0
    for _ in range(studies):
        [curve] = simulate(rng, [shape], points, seeds, noise).curves
        _, low, high = curve.half_point
        areas += curve.area.low <= area <= curve.area.high
        halves += low is not None and low <= half <= (np.inf if high is None else high)
    return areas / studies, halves / studies


def false_crossings(studies: int, points: int, seeds: int) -> float:
    """One method starts ahead, and is the other's equal from the second intensity on."""
    rng = np.random.default_rng(2)
    shapes = [SHAPES["straight"], lambda at: SHAPES["straight"](at) if at else 1.5]
    found = (simulate(rng, shapes, points, seeds, 0.05).crossings for _ in range(studies))
    return sum(any(crossing.is_shown for crossing in crossings) for crossings in found) / studies


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=1000)
    studies = parser.parse_args().studies
    is_met = True
    for points in (4, 7):
        for name, shape in SHAPES.items():
            cases = [(5, 0.1), (10, 0.1), (10, 0.02)]
            found = [coverage(studies, shape, points, *case) for case in cases]
            is_met &= min(map(min, found)) >= WANTED
            cells = [
                f"{seeds} seeds, {noise:.0%} noise: {area:.1%}, {half:.1%}"
                for (seeds, noise), (area, half) in zip(cases, found, strict=True)
            ]
            print(f"{points} intensities, {name}; area, half point. {'; '.join(cells)}", flush=True)
        print(f"{points} intensities: {false_crossings(studies, points, 10):.1%} show a false crossing")
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
