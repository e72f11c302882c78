"""A study's progress, and its findings in short."""

import time
from collections.abc import Collection
from typing import TYPE_CHECKING

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from palace_gym.cli.output.console import notice, print_table, stderr
from palace_gym.study.bench import StudyObserver, StudyResult
from palace_gym.study.execution.request import OK, RunResult
from palace_gym.study.execution.saved_runs import REPORT

if TYPE_CHECKING:
    from palace_gym.study.analysis.findings import Findings

_SECONDS_BETWEEN_LINES = 15.0  # where there is no terminal to redraw
_MOST_TABLES = 6


class StudyProgress(StudyObserver):
    def __init__(self) -> None:
        columns = (BarColumn(), MofNCompleteColumn(), "runs{task.description}", TimeRemainingColumn())
        self._bar = Progress(*columns, console=stderr(), transient=True, redirect_stdout=False)
        self.saved = self._failed = self._total = 0
        self.said: set[str] = set()
        self._due = time.monotonic() + _SECONDS_BETWEEN_LINES

    def on_start(self, saved: int, total: int) -> None:
        self.saved, self._total = saved, total
        if saved:
            notice(f"resuming: {saved:,} of {total:,} runs are already saved.")
        self._task = self._bar.add_task("", total=total, completed=saved)
        if self._bar.console.is_terminal:
            self._bar.start()

    def on_more(self, saved: int, total: int) -> None:
        self.saved, self._total = saved - self._failed, total
        self._bar.update(self._task, total=total, completed=saved)

    def on_run(self, result: RunResult) -> None:
        self.saved += result.status == OK
        self._failed += result.status != OK
        failed = f", {self._failed:,} failed" if self._failed else ""
        self._bar.update(self._task, advance=1, description=failed)
        if not self._bar.console.is_terminal and time.monotonic() >= self._due:
            notice(f"{self.saved + self._failed:,} of {self._total:,} runs{failed}", "progress")
            self._due = time.monotonic() + _SECONDS_BETWEEN_LINES

    def on_notice(self, text: str) -> None:
        if text not in self.said:
            notice(text)
        self.said.add(text)

    def close(self) -> None:
        if self._bar.live.is_started:
            self._bar.stop()


def print_findings(result: StudyResult, findings: "Findings", said: Collection[str]) -> None:
    from palace_gym.study.output.fleet_verdicts import fleet_verdict
    from palace_gym.study.output.tables import leaderboard
    from palace_gym.study.output.verdicts import condition_words, ranking_verdict

    print(result.verdict)
    shown = findings.rankings
    if len(shown) > _MOST_TABLES:
        shown = [floor.main for floor in findings.floors[:_MOST_TABLES]]
    for ranking in shown:
        header, rows = leaderboard(ranking)
        print(f"\n{condition_words(ranking.group.condition)}")
        print_table(rows, header)
        if (verdict := ranking_verdict(ranking)) not in result.verdict:
            print(verdict)
    places = {(ranking.group.condition.floor, ranking.group.condition.fault) for ranking in shown}
    for question in findings.fleets:
        if (question.floor, question.fault) in places:
            print(f"\n{fleet_verdict(question)}")
    hidden = len(findings.rankings) - len(shown)
    print(f"\nThe report{f', with {hidden:,} more tables,' if hidden else ''} is {result.folder}/{REPORT}")
    for warning in result.warnings:
        if warning not in said:
            notice(warning, "warning")
