"""What the model is told: the affected agents, their surroundings and their legal actions, and no more."""

from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from palace_gym.compiled import Ints
from palace_gym.faults.catalogue import MOVE
from palace_gym.methods.contract import Setting
from palace_gym.methods.models.description import describe_job, reason_in_words
from palace_gym.methods.repair.triggers import TRIGGERS, RepairTriggers
from palace_gym.record import codes
from palace_gym.record.codes import ACTION_NAMES, NONE, WAIT, agent_name
from palace_gym.routing.trips import Trips
from palace_gym.search.distances import UNREACHABLE, find_row
from palace_gym.world.view import View

INSTRUCTIONS = (
    "You repair one step of a plan for a fleet of robots. Choose one of its `actions` for each agent. "
    "The number beside an action is how many moves the agent then has left to its target. After the step "
    "no place may hold more of these agents than its `room`, and no two agents may swap places. An agent "
    "may enter a place that another leaves. Agents are listed most urgent first. Keep what the planner "
    "`proposes` where that is safe; otherwise make the less urgent give way."
)
_ROUTE_SHOWN = 3


class Request(NamedTuple):
    data: dict[str, Any]
    actions: dict[str, dict[str, int]]  # by an agent's name: the decision that each of its actions means


class RepairProblem:
    """What needs repair in one step. Repairs go into `decisions`, at first what the shield would allow."""

    def __init__(
        self,
        setting: Setting,
        view: View,
        trips: Trips,
        proposed: Ints,
        decisions: Ints,
        triggers: RepairTriggers,
        depths: Ints,  # [node]: how far into a dead end
    ) -> None:
        self.depths = depths
        self.setting = setting
        self.view = view
        self.trips = trips
        self.triggers = triggers
        self.proposed = np.where(proposed == view.places, WAIT, proposed)
        self.decisions = decisions
        self._by_trigger = triggers.by_trigger()
        self._rank = np.argsort(trips.order)

    def groups(self, most: int) -> list[list[int]]:
        """Each troubled agent with those who are or would be in its way, and theirs, most urgent first."""
        places = self.view.places.tolist()
        around = defaultdict(list)
        for agent, (place, wanted) in enumerate(zip(places, self.proposed.tolist(), strict=True)):
            around[place].append(agent)
            around[wanted].append(agent)
        groups = []
        taken = set()
        for first in self.trips.order[self.triggers.agents[self.trips.order]].tolist():
            if first in taken:
                continue
            group = [first]
            taken.add(first)
            for agent in group:  # which grows
                ahead = [int(self.proposed[agent])] if self.proposed[agent] >= 0 else []
                for node in (*ahead, places[agent], *self.view.neighbours(agent)):
                    joining = [other for other in around[node] if other not in taken][: most - len(group)]
                    group += joining
                    taken.update(joining)
            groups.append(sorted(group, key=self._rank.__getitem__))
        return groups

    def _trigger_names(self, group: list[int]) -> list[str]:
        return [name for name, hit in zip(TRIGGERS, self._by_trigger, strict=True) if hit[group].any()]

    def request(self, group: list[int]) -> Request:
        view = self.view
        ids = self.setting.palace.ids
        ways = {agent: [] if view.agents["stalled"][agent] else view.neighbours(agent) for agent in group}
        nodes = sorted({*view.places[group].tolist(), *(node for near in ways.values() for node in near)})
        ends = np.where(self.decisions >= 0, self.decisions, view.places)
        is_near = ends == np.array(nodes)[:, None]
        is_near[:, group] = False
        others = np.flatnonzero(is_near.any(axis=0))
        coming = set(zip(view.places[others].tolist(), ends[others].tolist(), strict=True))
        filled = Counter(ends[others].tolist())
        room = {node: max(0, int(view.floor.capacity[node]) - filled[node]) for node in nodes}
        agents = []
        actions = {}
        for agent in group:
            place = int(view.places[agent])
            free = [node for node in ways[agent] if room[node] and (node, place) not in coming]
            entry, actions[agent_name(agent)] = self._entry(agent, free)
            agents.append(entry)
        data = {
            "triggers": self._trigger_names(group),
            "agents": agents,
            "room": {ids[node]: count for node, count in room.items()},
            "depth_in_dead_end": {ids[n]: int(self.depths[n]) for n in nodes if self.depths[n]},
        }
        return Request(data, actions)

    def _entry(self, agent: int, free: list[int]) -> tuple[dict[str, Any], dict[str, int]]:
        view = self.view
        ids = self.setting.palace.ids
        row = view.agents[agent]
        place, target = int(row["node"]), int(self.trips.targets[agent])
        proposed = int(self.proposed[agent])
        hops = self._hops_to(agent, target)
        region = view.floor.region
        left = {node: 0 if hops is None else hops(node) for node in (place, *free)}
        # It is offered no one-way move that it has no call to make, or that would cut it off from its target.
        moves = [
            n for n in free if left[n] != UNREACHABLE and (hops is not None or region[n] == region[place])
        ]
        actions = {self._name(decision): decision for decision in (WAIT, *moves)}
        if proposed < WAIT and self.triggers.refused[agent] == codes.CLEAR:
            actions[self._name(proposed)] = proposed
        entry: dict[str, Any] = {
            "name": agent_name(agent),
            "at": ids[place],
            "proposes": self._name(proposed),
            "actions": {name: left[node if node >= 0 else place] for name, node in actions.items()},
        }
        if hops is not None:
            entry |= {"target": ids[target], "route": [ids[node] for node in self._route(agent, hops)]}
        if row["carrying"] and row["job"] != NONE:
            entry["job"] = describe_job(self.setting, view, row["job"])
        if problems := self._problems(agent):
            entry["problems"] = problems
        return entry, actions

    def _problems(self, agent: int) -> list[str]:
        held, refused, cut, alarm, silence = (int(column[agent]) for column in self.triggers)
        told = [
            held and f"held last step ({reason_in_words(held)})",
            refused and f"its proposal would be refused ({reason_in_words(refused)})",
            cut and f"its last plan would be refused ({reason_in_words(codes.EDGE)})",
            alarm and f"what it says may be false ({codes.EVENTS[alarm]})",
            silence and f"out of touch for {silence} steps",
        ]
        return [problem for problem in told if problem]

    def _hops_to(self, agent: int, target: int) -> Callable[[int], int] | None:
        """From a node; None if it has no target, or no way there. On a large floor a whole row is dear."""
        view = self.view
        if target == NONE:
            return None
        row = find_row(view.distances, view.floor, target, int(view.agents["lacks"][agent]))

        def hops(node: int) -> int:
            return int(view.distances.hops[row, node])

        return None if hops(view.places[agent]) == UNREACHABLE else hops

    def _route(self, agent: int, hops: Callable[[int], int]) -> list[int]:
        """The first nodes of a shortest path."""
        route = [int(self.view.places[agent])]
        while hops(route[-1]) and len(route) <= _ROUTE_SHOWN:
            ways = self.view.neighbours(agent, route[-1])
            route.append(min(ways, key=hops))
        return route[1:]

    def meaning(self, action: str) -> int:
        """Of an action that was not offered. Only a check that merely monitors lets one through."""
        if action.startswith(MOVE):
            return self.setting.palace.index.get(action.removeprefix(MOVE), WAIT)
        return codes.GIVE_BACK if action == ACTION_NAMES[codes.GIVE_BACK] else WAIT

    def _name(self, decision: int) -> str:
        return MOVE + self.setting.palace.ids[decision] if decision >= 0 else ACTION_NAMES[decision]
