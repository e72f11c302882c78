"""All the verdicts and tables of a study, in the order in which they are read."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from palace_gym.study.analysis.findings import Findings, ScenarioFindings
from palace_gym.study.output.cells import Table
from palace_gym.study.output.fleet_tables import fleet_tables
from palace_gym.study.output.fleet_verdicts import fleet_paragraphs
from palace_gym.study.output.models import model_table
from palace_gym.study.output.standings import details_table, kept_table, leaderboard
from palace_gym.study.output.sweeps import sweep_tables, sweep_verdict
from palace_gym.study.output.verdicts import ranking_verdict


class Passage(NamedTuple):
    """Findings in words, and the tables behind them."""

    paragraphs: Sequence[str]
    tables: Sequence[Table] = ()


def outline(findings: Findings, verdict: Sequence[str]) -> list[Passage]:
    return [
        Passage(verdict),
        *(passage for scenario in findings.scenarios for passage in _passages(scenario, findings)),
    ]


def _passages(scenario: ScenarioFindings, findings: Findings) -> Iterator[Passage]:
    for found in findings.robustness:
        if found.scenario == scenario.name:
            yield Passage([sweep_verdict(found)], sweep_tables(found))
    for question in findings.fleets:
        if question.scenario == scenario.name:
            headroom = findings.headroom_of(question)
            yield Passage(fleet_paragraphs(question, headroom), fleet_tables(question, headroom))
    for agents in scenario.teams:
        if kept := kept_table(scenario, agents, findings):
            yield Passage([], [kept])
    for (agents, fault), group in scenario.groups.items():
        rankings = scenario.rankings_at(agents, fault)
        for ranking in rankings:
            yield Passage([ranking_verdict(ranking)], [leaderboard(ranking, findings)])
        yield Passage([], list(filter(None, [details_table(rankings[-1]), model_table(group)])))
