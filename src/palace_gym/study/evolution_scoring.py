"""Scoring genomes, each by whole runs of the scenario."""

import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from palace_gym.errors import MethodError
from palace_gym.methods.local.evolution.genome import Genome
from palace_gym.methods.local.evolution.method import EvolvingGroups
from palace_gym.methods.parameters import configure
from palace_gym.scenario.loading import load_scenario
from palace_gym.scenario.scenario import Scenario
from palace_gym.simulation.runs import run
from palace_gym.study.luggage import Luggage, installation
from palace_gym.study.pool import Worker
from palace_gym.study.trial import OK, Trial

METHOD = "group_evolving_experience_sharing"

_Metrics = dict[str, Any]


class Arena:
    """With one worker the runs stay in this process. The results do not depend on how many there are."""

    def __init__(self, scenario: Scenario, workers: int) -> None:
        self._parameters = scenario.spec.method
        self._scenario = load_scenario(scenario, overrides={"method": {}})
        self._workers = [Worker() for _ in range(workers if workers > 1 else 0)]
        self._resolved = json.dumps(self._scenario.to_dict()) if self._workers else ""

    def play(self, genomes: Sequence[Genome], seeds: Sequence[int]) -> list[list[_Metrics]]:
        """[genome][seed]."""
        runs = [(self._parameters | {"genome": each.to_dict()}, seed) for each in genomes for seed in seeds]
        results = self._in_workers(runs) if self._workers else [self._here(*each) for each in runs]
        return [results[first : first + len(seeds)] for first in range(0, len(runs), len(seeds))]

    def close(self) -> None:
        for worker in self._workers:
            worker.close()

    def _here(self, parameters: dict[str, Any], seed: int) -> _Metrics:
        return run(self._scenario, configure(EvolvingGroups, parameters), seed).metrics

    def _in_workers(self, runs: list[tuple[dict[str, Any], int]]) -> list[_Metrics]:
        idle = list(self._workers)

        def attempt(parameters: dict[str, Any], seed: int) -> _Metrics:
            scenario, worker = (self._scenario.name, self._resolved), idle.pop()
            trial = Trial(
                "", *scenario, METHOD, json.dumps(parameters), seed, Luggage(), installation(), None, False
            )
            try:
                outcome = worker.run(trial)
            finally:
                idle.append(worker)
            if outcome.status != OK:
                raise MethodError(f"a run on seed {seed} failed: {outcome.error}")
            return outcome.metrics

        threads = ThreadPoolExecutor(len(idle))
        try:
            return list(threads.map(attempt, *zip(*runs, strict=True)))
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
