"""What a central method is shown in place of the world."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from palace_gym.compiled import Floats, Ints, Table, read_only, tight_kernel
from palace_gym.palace.floor import Floor, may_cross
from palace_gym.palace.pheromones import Pheromones
from palace_gym.search.distances import UNREACHABLE, Distances, find_row
from palace_gym.world.access import hops_to_job
from palace_gym.world.rules import Rules
from palace_gym.world.state import State, in_force

if TYPE_CHECKING:
    from palace_gym.world.fleet_memory.beliefs import Beliefs


class Leads(NamedTuple):
    """What each agent believes of the place where it seeks an item."""

    numbers: Callable[[], Floats]  # [agent, OBSERVED]
    words: Callable[[int], str]


@dataclass(frozen=True)
class View:
    """Read-only, and true for this step only: copy what you keep.

    Agents and nodes are numbers. A job is a slot of `jobs`, which is reused once the job is done.
    """

    step: int
    agents: Table  # a row for each agent, as it last reported
    jobs: Table
    pheromones: Pheromones
    rules: Rules
    distances: Distances
    shortlist: Ints  # the slots of all open jobs or, of a large backlog, of its oldest and some others
    _beliefs: "Callable[[int | None], Beliefs] | None" = field(default=None, kw_only=True)
    leads: Leads | None = field(default=None, kw_only=True)  # with a fleet memory

    def beliefs(self, agent: int | None = None) -> "Beliefs | None":
        """What the method may go by for this agent: a planner's own beliefs, or a local agent's.

        None in a scenario without a fleet memory.
        """
        return self._beliefs(agent) if self._beliefs else None

    @property
    def floor(self) -> Floor:
        return self.rules.floor

    @property
    def places(self) -> Ints:
        return self.agents["node"]

    @property
    def ages(self) -> Ints:
        """How many steps old the news of each agent is."""
        return np.asarray(self.step - self.agents["heard"])

    @property
    def open_jobs(self) -> Ints:
        """The slots of the jobs that can be claimed."""
        return self.jobs["open"].nonzero()[0]

    def neighbours(self, agent: int, node: int | None = None) -> list[int]:
        """The nodes that an agent may move to from where it stands, or from `node`."""
        floor, row = self.floor, self.agents[agent]
        lacks = int(row["lacks"])
        node = row["node"] if node is None else node
        edges = range(floor.first[node], floor.first[node + 1])
        return [
            int(floor.head[edge]) for edge in edges if not floor.all_bars or may_cross(floor, edge, lacks)
        ]

    def distance(self, agent: int, start: int, target: int) -> float:
        """This agent's steps of travel between two nodes: infinite with no way, 0 with no target."""
        if target < 0:
            return 0
        if target >= len(self.floor.capacity):
            raise IndexError(f"there is no node {target}")
        row = find_row(self.distances, self.floor, int(target), int(self.agents[agent]["lacks"]))
        hops = int(self.distances.hops[row, start])
        return float("inf") if hops == UNREACHABLE else hops

    def distance_to_job(self, agent: int, slot: int) -> float:
        """How far an agent is from an open job; infinite if it may not or cannot see it through."""
        agent = range(len(self.agents))[agent]  # a kernel checks no bounds
        slot = range(len(self.jobs))[slot]
        hops = _hops_to_slot(self.distances, self.floor, self.agents, agent, self.jobs, slot)
        return float("inf") if hops == UNREACHABLE else hops


@tight_kernel
def _hops_to_slot(
    distances: Distances, floor: Floor, agents: Table, agent: int, jobs: Table, slot: int
) -> int:
    return hops_to_job(distances, floor, agents[agent], agent, jobs[slot])


def pheromones_of(rules: Rules, state: State) -> Pheromones:
    return Pheromones(
        read_only(state.on_edges), read_only(state.on_nodes), read_only(state.on_zones), rules.kept
    )


def full_view(rules: Rules, state: State, distances: Distances) -> View:
    """What a planner knows over a perfect link."""
    return View(
        state.step,
        read_only(state.agents),
        read_only(state.jobs),
        pheromones_of(rules, state),
        in_force(rules, state),
        distances,
        read_only(state.shortlist[: state.clock["shortlisted"][0]]),
    )
