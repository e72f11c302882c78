"""How often a study's verdicts are wrong, and how many runs they take, on simulated results.

    python -m benchmarks.verdicts [--studies 1000]

The results are made up, so the truth is known. They go through the code that judges a real study.
"""

import argparse
import sys
from collections.abc import Sequence

import numpy as np
from scipy import stats

from palace_gym.study.analysis.comparison import AHEAD, AS_GOOD, BEHIND, Criteria, Ranking
from palace_gym.study.analysis.findings import analyse
from palace_gym.study.planning.measures import MEASURES
from palace_gym.study.planning.runs import Condition
from palace_gym.study.planning.seeds import AUTO, looks_up_to

MEAN, MOST_SEEDS = 100.0, 100
CONDITION = Condition("floor", 8, "none")


def simulate(rng: np.random.Generator, gaps: Sequence[float], spread: float, seeds: int | str) -> Ranking:
    """One condition. Each method falls short by its gap, and a seed is easy or hard for all alike."""
    values = MEAN + rng.normal(0, 10, MOST_SEEDS) + rng.normal(0, spread, (len(gaps), MOST_SEEDS))
    results = {f"m{number}": (values[number] - gap).tolist() for number, gap in enumerate(gaps)}
    criteria = Criteria(MEASURES["throughput"], looks=looks_up_to(MOST_SEEDS) if seeds == AUTO else ())
    counts = dict.fromkeys(results, criteria.looks[0] if criteria.looks else int(seeds))
    while True:
        rows = [
            (
                CONDITION,
                {"scenario": "floor", "label": label, "seed": seed, "status": "ok", "throughput": value},
            )
            for label, own in results.items()
            for seed, value in enumerate(own[: counts[label]])
        ]
        findings = analyse(rows, criteria)
        if not (wanted := findings.seeds_wanted()):
            return findings.rankings[0]
        counts |= {label: count for (_, label), count in wanted.items()}


def false_claims(studies: int, methods: int, spread: float, seeds: int | str) -> float:
    rng = np.random.default_rng(1)
    rankings = (simulate(rng, [0] * methods, spread, seeds) for _ in range(studies))
    return sum(bool(ranking.judged(AHEAD, BEHIND)) for ranking in rankings) / studies


def false_ties(studies: int, methods: int, spread: float, seeds: int | str) -> float:
    """`m0` is 10% behind all the others. It counts too if it is the best observed, and another as good."""
    rng = np.random.default_rng(2)
    ties = 0
    for _ in range(studies):
        ranking = simulate(rng, [0.1 * MEAN, *[0] * (methods - 1)], spread, seeds)
        tied = ranking.labelled(AS_GOOD)
        ties += "m0" in tied or (ranking.standings[0].label == "m0" and bool(tied))
    return ties / studies


def power(studies: int, methods: int, gap: float, spread: float, seeds: int | str) -> tuple[float, float]:
    """`m0` is ahead of the others. The share of them that is found behind it, and the runs of a study."""
    rng = np.random.default_rng(3)
    found = runs = 0
    for _ in range(studies):
        ranking = simulate(rng, [0, *[gap] * (methods - 1)], spread, seeds)
        found += len(ranking.judged(BEHIND)) if ranking.standings[0].label == "m0" else 0
        runs += sum(standing.tried for standing in ranking.standings)
    return found / studies / (methods - 1), runs / studies


def fixed_design(studies: int, methods: int, gap: float, spread: float, wanted: float) -> int:
    """The fewest fixed seeds that find the gap as often as `wanted`."""
    low, high = 3, MOST_SEEDS
    while low < high:
        middle = (low + high) // 2
        if power(studies, methods, gap, spread, middle)[0] >= wanted:
            high = middle
        else:
            low = middle + 1
    return low


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=1000)
    studies = parser.parse_args().studies
    allowed = stats.binom.ppf(0.99, studies, 0.05) / studies  # what a true 5% may come to by chance
    is_met = True
    for methods in (2, 4):
        for seeds in (5, 10, AUTO):
            claims = false_claims(studies, methods, 10, seeds)
            ties = max(false_ties(studies, methods, spread, seeds) for spread in (3, 10))
            is_met &= claims <= allowed and ties <= 0.05
            print(
                f"{methods} methods, seeds {seeds}: {claims:.1%} false claims, {ties:.1%} false ties",
                flush=True,
            )
        for name, gap in (("a run", 10), ("a difference", 10 * 2**0.5)):
            found, runs = power(studies, methods, gap, 10, AUTO)
            same, ninety = (methods * fixed_design(studies, methods, gap, 10, aim) for aim in (found, 0.9))
            is_met &= found >= 0.9 and runs < same
            print(
                f"{methods} methods, a gap of one standard deviation of {name}: auto finds {found:.1%} in "
                f"{runs:.1f} runs; fixed seeds take {same} for as many, and {ninety} for 90%",
                flush=True,
            )
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
