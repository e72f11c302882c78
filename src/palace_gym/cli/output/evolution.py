"""An evolution's progress, and what it came to."""

import shlex
from pathlib import Path
from typing import Any

from palace_gym.cli.output.console import notice, print_json, print_table
from palace_gym.study.evolution.folder import GENOME, Generation
from palace_gym.study.evolution.generations import Change, EvolutionObserver, EvolutionOptions, Evolved
from palace_gym.study.evolution.scoring import METHOD


class EvolutionProgress(EvolutionObserver):
    def __init__(self, options: EvolutionOptions) -> None:
        self._options = options

    def on_notice(self, text: str) -> None:
        notice(text)

    def on_generation(self, number: int, generation: Generation) -> None:
        measure = self._options.measure
        ranking = generation.ranking
        best, middle = (measure.show(scored.fitness) for scored in (ranking[0], ranking[len(ranking) // 2]))
        done = f"{number + 1} of {self._options.generations} generations"
        notice(f"{done}; {measure.words} {best} at best, {middle} in the middle", "progress")


def print_evolved(evolved: Evolved, options: EvolutionOptions, folder: Path, as_json: bool) -> None:
    change = evolved.change
    file = folder / GENOME
    if as_json:
        figures = {"genome": file, "generations": evolved.generations, "metric": options.measure.key}
        figures |= {"test_seeds": 0, "first": None, "evolved": None, "difference": None, "verdict": None}
        figures |= _as_data(change) if change else {}
        print_json(figures | {"side_effects": list(map(_as_data, evolved.side_effects))})
        return
    if changes := [*([change] if change else []), *evolved.side_effects]:
        print(f"On {options.test_seeds} unseen seeds, after {evolved.generations} generations\n")
        print_table(map(_as_row, changes), ("", "first genome", "evolved", "difference", "its interval", ""))
        worse = ", ".join(one.measure.words for one in changes if one.verdict == "worse")
        print(f"\nWorse than before: {worse}." if worse else "\nNothing is shown to be worse than before.")
    print(f"Use it with: --method {METHOD} --set {shlex.quote(f'method.genome={file}')}")


def _as_data(change: Change) -> dict[str, Any]:
    return {
        **{"metric": change.measure.key, "test_seeds": change.seeds, "first": change.first},
        **{"evolved": change.evolved, "difference": change.difference._asdict(), "verdict": change.verdict},
    }


def _as_row(change: Change) -> list[str]:
    measure = change.measure
    value, *ends = (measure.show_difference(one) for one in change.difference if one is not None)
    means = map(measure.show, (change.first, change.evolved))
    return [measure.words, *means, value, " to ".join(ends) or "–", change.verdict]
