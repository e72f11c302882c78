"""Caches and scratch arrays. The copies of one thread share those of a fixed floor."""

from typing import NamedTuple

from palace_gym.envs.config import Config
from palace_gym.scenario.scenario import Scenario
from palace_gym.search.distances import CACHE_BYTES, Distances, new_distances
from palace_gym.shield.conflicts import Conflicts, new_conflicts
from palace_gym.world.observations.sight import SensingBuffers, new_sensing_buffers


class Scratch(NamedTuple):
    scenario: Scenario
    distances: Distances
    sensing: SensingBuffers
    conflicts: Conflicts


class ScratchStore:
    def __init__(self, config: Config, copies: int, threads: int) -> None:
        self._config, self._copies, self._threads = config, copies, threads
        self._shared: dict[tuple[int, int], Scratch] = {}  # by thread and scenario
        self._own: dict[int, Scratch] = {}  # by copy, for a floor that lasts one episode

    def thread_of(self, copy: int) -> int:
        return copy * self._threads // self._copies

    def lend(self, copy: int, index: int, scenario: Scenario) -> Scratch:
        """For a copy's episode, in the scenario of this index."""
        if self._config.scenarios[index].episode_layout:
            if copy not in self._own or self._own[copy].scenario is not scenario:
                # A table for each target at most: it takes time to lay out more than an episode could use.
                nodes = len(scenario.palace)
                distances = new_distances(
                    nodes, scenario.agents, min(2 * nodes**2, CACHE_BYTES // self._copies)
                )
                self._own[copy] = self._new(scenario, distances)
            return self._own[copy]
        key = (self.thread_of(copy), index)
        if key not in self._shared:
            # With fewer tables than agents, every step would work all of them out again.
            agents = scenario.agents * -(-self._copies // self._threads)
            share = CACHE_BYTES // (self._threads * len(self._config.scenarios))
            distances = new_distances(len(scenario.palace), agents, share, scenario.rules.floor)
            self._shared[key] = self._new(scenario, distances)
        return self._shared[key]

    def _new(self, scenario: Scenario, distances: Distances) -> Scratch:
        sensing = new_sensing_buffers(scenario.palace, self._config.format)
        return Scratch(scenario, distances, sensing, new_conflicts(scenario.rules.floor, scenario.agents))
