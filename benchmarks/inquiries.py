"""What recall, reliability and learning are worth inside a run, one switch at a time, on paired seeds.

python -m benchmarks.inquiries                                 on `library`
python -m benchmarks.inquiries MEMORIES.jsonl QUESTIONS.jsonl  on a store built from these
"""

import argparse
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.ratios import paired_ratio
from palace_gym import Memory, Scenario, load_scenario, run

POISON = {"faults": [{"id": "INJ-MEMORY-POISON-001"}]}
ARMS: dict[str, dict[str, Any]] = {
    "default": {},
    "sweeping": {"memory.recall": False},
    "no learning": {"memory.learning": False},
    "poison": POISON,
    "poison, no reliability": POISON | {"memory.reliability": False},
    "hops guide": {"method.inquiry_guide": "hops"},
}
# The figure, the arm that has the mechanism, and the arm that lacks it.
COMPARISONS = {
    "recall": ("jobs_completed_inquiry", "default", "sweeping"),
    "learning": ("visits_per_answer_last_third", "default", "no learning"),
    "reliability": ("planted_visits", "poison", "poison, no reliability"),
    "guide": ("jobs_completed_inquiry", "default", "hops guide"),
}


def own_scenario(memories: Path, questions: Path, embedder: str, folder: Path) -> Scenario:
    """With the fleet and the length of `library`."""
    Memory.build(memories, folder / "store", embedder=embedder).close()
    library = load_scenario("library")
    return Scenario(
        memories.name,
        steps=library.steps,
        palace={"memory": str(folder / "store")},
        agents={"count": library.agents},
        jobs={"kind": "inquiry", "at": "room", "questions": str(questions)},
    )


def compare(scenario: Scenario, names: list[str], seeds: range) -> None:
    results: dict[str, list[dict[str, Any]]] = {}
    print("| Switch | Figure | With | Without | Ratio (95% interval) |\n|---|---|---|---|---|")
    for name in names:
        figure, *arms = COMPARISONS[name]
        for arm in arms:
            if arm not in results:
                varied = load_scenario(scenario, overrides=ARMS[arm])
                results[arm] = [run(varied, seed=seed).metrics for seed in seeds]
        on, off = ([metrics[figure] for metrics in results[arm]] for arm in arms)
        means = f"{np.mean(on):.1f} | {np.mean(off):.1f}"
        print(f"| {name} | `{figure}` | {means} | {paired_ratio(on, off)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--embedder", default="lexical", help="for a store built from files")
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--only", nargs="+", choices=list(COMPARISONS), default=list(COMPARISONS))
    options = parser.parse_args()
    if len(options.files) not in (0, 2):
        parser.error("give a file of memories and one of questions, or neither")
    with tempfile.TemporaryDirectory() as folder:
        scenario = (
            own_scenario(*options.files, options.embedder, Path(folder))
            if options.files
            else load_scenario("library")
        )
        compare(scenario, options.only, range(options.first_seed, options.first_seed + options.seeds))


if __name__ == "__main__":
    main()
