"""Scoring genomes, each by whole runs of the scenario."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from palace_gym.errors import MethodError
from palace_gym.methods.local.evolution.genome import Genome
from palace_gym.methods.local.evolution.method import EvolvingGroups
from palace_gym.methods.parameters import configure
from palace_gym.scenario.loading import load_scenario
from palace_gym.scenario.scenario import Scenario
from palace_gym.simulation.runs import run
from palace_gym.study.execution.bundle import installation
from palace_gym.study.execution.pool import LocalPool
from palace_gym.study.execution.request import OK, RunRequest

METHOD = "group_evolving_experience_sharing"

_Metrics = dict[str, Any]


class Scorer:
    """With one worker the runs stay in this process. The results do not depend on how many there are."""

    def __init__(self, scenario: Scenario, workers: int) -> None:
        self._parameters = scenario.spec.method
        self._scenario = load_scenario(scenario, overrides={"method": {}})
        self._pool = LocalPool(workers) if workers > 1 else None
        self._resolved = json.dumps(self._scenario.to_dict()) if self._pool else ""

    def score(self, genomes: Sequence[Genome], seeds: Sequence[int]) -> list[list[_Metrics]]:
        """[genome][seed]."""
        runs = [(self._parameters | {"genome": each.to_dict()}, seed) for each in genomes for seed in seeds]
        results = self._in_workers(self._pool, runs) if self._pool else [self._here(*each) for each in runs]
        return [results[first : first + len(seeds)] for first in range(0, len(runs), len(seeds))]

    def close(self) -> None:
        if self._pool:
            self._pool.close()

    def _here(self, parameters: dict[str, Any], seed: int) -> _Metrics:
        return run(self._scenario, configure(EvolvingGroups, parameters), seed).metrics

    def _in_workers(self, pool: LocalPool, runs: list[tuple[dict[str, Any], int]]) -> list[_Metrics]:
        request = RunRequest(self._scenario.name, self._resolved, METHOD, "{}", installation())
        requests = [
            replace(request, key=str(number), parameters=json.dumps(parameters), seed=seed)
            for number, (parameters, seed) in enumerate(runs)
        ]
        results = {}
        for request, result in pool.run(requests):
            if result.status != OK:
                raise MethodError(f"a run on seed {request.seed} failed: {result.error}")
            results[request.key] = result.metrics
        return [results[request.key] for request in requests]
