"""A study's progress, and its findings in short."""

from collections.abc import Collection
from typing import TYPE_CHECKING

from palace_gym.cli.output.console import notice, print_table
from palace_gym.cli.output.progress import ProgressBar
from palace_gym.study.bench import StudyObserver, StudyResult
from palace_gym.study.execution.request import OK, RunResult
from palace_gym.study.execution.saved_runs import REPORT

if TYPE_CHECKING:
    from palace_gym.study.analysis.findings import Findings
    from palace_gym.study.output.cells import Table

_MOST_TABLES = 6


class StudyProgress(ProgressBar, StudyObserver):
    def __init__(self) -> None:
        super().__init__("runs")
        self.saved = self._failed = self._total = 0
        self.said: set[str] = set()

    def on_start(self, saved: int, total: int) -> None:
        if saved:
            notice(f"resuming: {saved:,} of {total:,} runs are already saved.")
        self.on_more(saved, total)

    def on_more(self, saved: int, total: int) -> None:
        self.saved = saved - self._failed
        self._total = total
        self._show_runs()

    def on_run(self, result: RunResult) -> None:
        self.saved += result.status == OK
        self._failed += result.status != OK
        self._show_runs()

    def on_notice(self, text: str) -> None:
        if text not in self.said:
            notice(text)
        self.said.add(text)

    def _show_runs(self) -> None:
        failed = f", {self._failed:,} failed" if self._failed else ""
        self.show(self.saved + self._failed, self._total, failed)


def print_findings(result: StudyResult, findings: "Findings", said: Collection[str]) -> None:
    from palace_gym.study.output.fleet_tables import time_table
    from palace_gym.study.output.fleet_verdicts import fleet_paragraphs
    from palace_gym.study.output.models import model_table
    from palace_gym.study.output.standings import short_leaderboard
    from palace_gym.study.output.sweeps import robustness_table, sweep_verdict, sweep_words
    from palace_gym.study.output.verdicts import ranking_verdict

    print(result.verdict)
    shown = findings.rankings
    if len(shown) > _MOST_TABLES:
        shown = [scenario.main for scenario in findings.scenarios[:_MOST_TABLES]]
    for ranking in shown:
        table = short_leaderboard(ranking, findings.sized_by(ranking.group))
        print(f"\n{table.title}")
        _print(table)
        if (verdict := ranking_verdict(ranking)) not in result.verdict:
            print(verdict)
        if models := model_table(ranking.group):
            print()
            _print(models)
    places = {(ranking.group.condition.scenario, ranking.group.condition.fault) for ranking in shown}
    for question in findings.fleets:
        if (question.scenario, question.fault) in places:
            print("", *fleet_paragraphs(question, findings.headroom_of(question)), "", sep="\n")
            _print(time_table(question))
    teams = {(ranking.group.condition.scenario, ranking.group.condition.agents) for ranking in shown}
    for found in findings.robustness:
        if (found.scenario, found.agents) in teams:
            print(f"\n{sweep_words(found)}")
            _print(robustness_table(found))
            print(sweep_verdict(found))
    hidden = len(findings.rankings) - len(shown)
    print(f"\nThe report{f', with {hidden:,} more tables,' if hidden else ''} is {result.folder}/{REPORT}")
    for warning in result.warnings:
        if warning not in said:
            notice(warning, "warning")


def _print(table: "Table") -> None:
    print_table([list(map(str, row)) for row in table.rows], table.header)
