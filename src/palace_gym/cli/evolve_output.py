"""An evolution's progress, and what it came to."""

import shlex
from pathlib import Path

from palace_gym.cli.console import notice, print_json, print_table
from palace_gym.study.evolution import Course, Evolved, Onlooker
from palace_gym.study.evolution_folder import GENOME, Generation
from palace_gym.study.evolution_scoring import METHOD


class EvolutionProgress(Onlooker):
    def __init__(self, course: Course) -> None:
        self._course = course

    def on_notice(self, text: str) -> None:
        notice(text)

    def on_generation(self, number: int, generation: Generation) -> None:
        measure, ranking = self._course.measure, generation.ranking
        best, middle = (measure.show(scored.fitness) for scored in (ranking[0], ranking[len(ranking) // 2]))
        done = f"{number + 1} of {self._course.generations} generations"
        notice(f"{done}; {measure.words} {best} at best, {middle} in the middle", "progress")


def print_evolved(evolved: Evolved, course: Course, folder: Path, as_json: bool) -> None:
    measure, difference, file = course.measure, evolved.difference, folder / GENOME
    if as_json:
        figures = {"genome": file, "metric": measure.key, "difference": difference and difference._asdict()}
        print_json(vars(evolved) | figures)
        return
    if difference:
        change = measure.show_difference(difference.value)
        if difference.low is not None and difference.high is not None:
            low, high = map(measure.show_difference, (difference.low, difference.high))
            is_better = (difference.value > 0) == measure.higher_is_better
            is_clear = difference.low > 0 or difference.high < 0
            verdict = ("better" if is_better else "worse") if is_clear else "no clear change"
            change += f" (95% interval {low} to {high}): {verdict}"
        print(
            f"{measure.words} on {evolved.test_seeds} unseen seeds, after {evolved.generations} generations\n"
        )
        means = [("first genome", measure.show(evolved.first)), ("evolved", measure.show(evolved.evolved))]
        print_table([*means, ("difference", change)])
        print()
    print(f"Use it with: --method {METHOD} --set {shlex.quote(f'method.genome={file}')}")
