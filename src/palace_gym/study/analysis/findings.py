"""All that a study found, as the tables, the figures and the report draw on it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from palace_gym.study.analysis import statistics
from palace_gym.study.analysis.comparison import Criteria, Ranking, compare, seeds_wanted
from palace_gym.study.analysis.fleets import FleetQuestion, size_fleets
from palace_gym.study.analysis.groups import Group, Row, group_rows, paired
from palace_gym.study.analysis.headroom import Headroom
from palace_gym.study.analysis.robustness import Robustness, judge_sweep
from palace_gym.study.analysis.statistics import Estimate
from palace_gym.study.planning.faults import Sweep
from palace_gym.study.planning.measures import Measure
from palace_gym.study.planning.runs import Condition
from palace_gym.study.planning.spec import NO_FAULT


@dataclass(frozen=True)
class ScenarioFindings:
    """The part of a study that is on one scenario, or on one map of one-shot problems."""

    name: str
    rankings: list[Ranking]
    _kept: dict[tuple[str, int, str], Estimate | None] = field(default_factory=dict)  # a cache

    @cached_property
    def groups(self) -> dict[tuple[int, str], Group]:
        groups = [ranking.group for ranking in self.rankings]
        return {(group.condition.agents, group.condition.fault): group for group in groups}

    @property
    def teams(self) -> list[int]:
        return sorted({agents for agents, _ in self.groups})

    @property
    def faults(self) -> list[str]:
        """No fault comes first."""
        return sorted(dict.fromkeys(fault for _, fault in self.groups), key=lambda fault: fault != NO_FAULT)

    @property
    def main(self) -> Ranking:
        """The one that is shown first: the largest team, with no fault if that was tried."""
        return self.rankings_at(self.teams[-1], self.faults[0])[0]

    @property
    def is_one_shot(self) -> bool:
        return self.main.group.condition.is_one_shot

    def rankings_at(self, agents: int, fault: str) -> list[Ranking]:
        return [ranking for ranking in self.rankings if ranking.group is self.groups[agents, fault]]

    def throughput_kept(self, label: str, agents: int, fault: str) -> Estimate | None:
        """As a share of what the same method did on the same seeds without the fault."""
        if fault == NO_FAULT or (agents, NO_FAULT) not in self.groups or self.is_one_shot:
            return None
        if any(self.groups[agents, one].why_meaningless(label) for one in (fault, NO_FAULT)):
            return None
        if (label, agents, fault) not in self._kept:
            samples = (self.groups[agents, one].sample(label, "throughput") for one in (fault, NO_FAULT))
            self._kept[label, agents, fault] = statistics.ratio_of_means(*paired(*samples))
        return self._kept[label, agents, fault]


@dataclass(frozen=True)
class Findings:
    labels: list[str]
    criteria: Criteria
    rankings: list[Ranking]
    scenarios: list[ScenarioFindings]
    fleets: list[FleetQuestion]
    robustness: list[Robustness]
    headrooms: dict[tuple[str, str], Headroom] = field(default_factory=dict)  # by scenario and fault

    @property
    def groups(self) -> list[Group]:
        return [group for scenario in self.scenarios for group in scenario.groups.values()]

    @property
    def main_fleets(self) -> list[FleetQuestion]:
        """For each scenario, the one with no fault, or else with the first."""
        firsts = {(scenario.name, scenario.faults[0]) for scenario in self.scenarios}
        return [question for question in self.fleets if (question.scenario, question.fault) in firsts]

    @property
    def main_robustness(self) -> list[Robustness]:
        """For each scenario, those of the largest team."""
        largest = {(scenario.name, scenario.teams[-1]) for scenario in self.scenarios}
        return [found for found in self.robustness if (found.scenario, found.agents) in largest]

    def headroom_of(self, question: FleetQuestion) -> Headroom | None:
        return self.headrooms.get((question.scenario, question.fault))

    def sized_by(self, group: Group) -> Measure | None:
        """The on-time rate by which the fleet of that condition is judged, if it is."""
        place = (group.condition.scenario, group.condition.fault)
        return next((one.measure for one in self.fleets if (one.scenario, one.fault) == place), None)

    def seeds_wanted(self) -> dict[tuple[Condition, str], int]:
        """For `auto`: by condition and label, the seeds of the next look at what is undecided."""
        looks = self.criteria.looks
        asks = [
            (ranking.group, label, seeds)
            for ranking in self.rankings
            for label, seeds in seeds_wanted(ranking, looks)
        ]
        # All methods go on together here, or one would pass for the best by having run the most.
        for group, seeds in (ask for fleets in self.fleets for ask in fleets.seeds_wanted(looks)):
            asks += [(group, label, seeds) for label in group.rows if not group.failures(label)]
        wanted: dict[tuple[Condition, str], int] = {}
        for group, label, seeds in asks:
            if seeds > len(group.tried(label)):
                wanted[group.condition, label] = max(seeds, wanted.get((group.condition, label), 0))
        return wanted


def analyse(
    rows: Sequence[tuple[Condition, Row]], criteria: Criteria, sweeps: Sequence[Sweep] = ()
) -> Findings:
    groups = group_rows(rows)
    rankings = [ranking for group in groups for ranking in compare(group, criteria)]
    scenarios = [
        ScenarioFindings(name, [ranking for ranking in rankings if ranking.group.condition.scenario == name])
        for name in dict.fromkeys(group.condition.scenario for group in groups)
    ]
    robustness = [
        judge_sweep(
            sweep, [scenario.groups[agents, fault] for fault in sweep.faults.values()], criteria.looks
        )
        for scenario in scenarios
        if not scenario.is_one_shot
        for agents in scenario.teams
        for sweep in sweeps
    ]
    return Findings(
        list(groups[0].rows), criteria, rankings, scenarios, size_fleets(groups, criteria), robustness
    )
