"""The `offline` backend. It is no language model: a deterministic search over the same request.

Agents choose in turn, starting from the kernel's proposal. One that enters a full place makes an occupant
choose next; if no occupant can leave, the choice is undone and it tries its next best.
"""

from typing import Any

from palace_gym.faults.catalogue import MOVE

_Agent = dict[str, Any]
_MOST_TRIES = 2_000


def search(request: dict[str, Any]) -> dict[str, str]:
    return _LocalSearch(request).solve()


class _LocalSearch:
    def __init__(self, request: dict[str, Any]) -> None:
        self.agents: list[_Agent] = request["agents"]
        self.room, self.depth = request["room"], request["depth_in_dead_end"]
        self.chosen: dict[str, str] = {}
        self.tries = 0

    def solve(self) -> dict[str, str]:
        for agent in sorted(self.agents, key=self._turn):
            if agent["name"] not in self.chosen and not self._choose(agent, None):
                self.chosen[agent["name"]] = "WAIT"
        return self.chosen

    def _turn(self, agent: _Agent) -> int:
        """Who works on the spot, then who leaves a dead end, or it would be shut in; then by urgency."""
        proposed = agent["proposes"]
        if proposed != "WAIT" and not proposed.startswith(MOVE):
            return 0
        return 1 if self.depth.get(_end(agent, proposed), 0) < self.depth.get(agent["at"], 0) else 2

    def _choose(self, agent: _Agent, pusher: _Agent | None) -> bool:
        before = dict(self.chosen)
        for action in sorted(agent["actions"], key=lambda action: self._cost(agent, action, pusher)):
            place = _end(agent, action)
            self.tries += 1
            if place == agent["at"]:
                if pusher:
                    continue
                self.chosen[agent["name"]] = action
                return True
            if self.tries > _MOST_TRIES or self._is_swap(agent, place):
                continue
            self.chosen[agent["name"]] = action
            if self._make_room(place, agent):
                return True
            self.chosen = dict(before)
        return False

    def _make_room(self, place: str, pusher: _Agent) -> bool:
        for other in reversed(self.agents):
            if other["at"] == place and other["name"] not in self.chosen and self._is_overfull(place):
                self._choose(other, pusher)
        return not self._is_overfull(place)

    def _cost(self, agent: _Agent, action: str, pusher: _Agent | None) -> tuple[Any, ...]:
        place = _end(agent, action)
        is_in_the_way = pusher is not None and place in pusher.get("route", ())
        is_trap = self.depth.get(place, 0) > self.depth.get(agent["at"], 0) and place != agent.get("target")
        return action != agent["proposes"], is_in_the_way, agent["actions"][action], is_trap, action

    def _is_overfull(self, place: str) -> bool:
        return bool(sum(self._destination(agent) == place for agent in self.agents) > self.room[place])

    def _is_swap(self, agent: _Agent, place: str) -> bool:
        return any(other["at"] == place and self._destination(other) == agent["at"] for other in self.agents)

    def _destination(self, agent: _Agent) -> str:
        """One that has not chosen yet counts as staying."""
        return _end(agent, self.chosen.get(agent["name"], "WAIT"))


def _end(agent: _Agent, action: str) -> str:
    return action.removeprefix(MOVE) if action.startswith(MOVE) else str(agent["at"])
