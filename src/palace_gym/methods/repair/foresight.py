"""The shield's own rules, applied to what a view shows in place of the world."""

from typing import Any, NamedTuple

import numpy as np

from palace_gym.compiled import Ints, Table, tight_kernel
from palace_gym.palace.floor import NO_EDGE, edge_between, overlay_of
from palace_gym.record.codes import CLEAR, STALLED, WAIT
from palace_gym.shield.conflicts import Conflicts, clear_counts, count_moves, hold_conflicts, new_conflicts
from palace_gym.shield.legality import breach_of
from palace_gym.world.dynamics import Verdict, new_verdict
from palace_gym.world.rules import Rules
from palace_gym.world.state import AGENT, CLOCK
from palace_gym.world.view import View

_GIVES_WAY = -1  # the lowest priority


class _Belief(NamedTuple):
    """The parts of a `State` that the rules of movement read."""

    agents: Table
    clock: Table


class Foresight:
    def __init__(self, rules: Rules, agents: int) -> None:
        self._belief = _Belief(np.zeros(agents, AGENT), np.zeros(1, CLOCK))
        self._verdict = new_verdict(agents)
        self._conflicts = new_conflicts(rules.floor, agents)

    def judge(self, view: View, proposed: Ints, giving_way: list[int] | None = None) -> tuple[Ints, Ints]:
        """The decisions that would be executed, and the reasons. Those `giving_way` lose every tie."""
        agents = self._belief.agents
        agents[:] = view.agents
        if giving_way:
            agents["priority"] = 0
            agents["priority"][giving_way] = _GIVES_WAY
        _judge(view.rules, self._belief, np.ascontiguousarray(proposed), self._verdict, self._conflicts)
        return self._verdict.decisions.copy(), self._verdict.reasons.copy()


@tight_kernel
def _judge(rules: Rules, belief: Any, proposed: Ints, verdict: Verdict, conflicts: Conflicts) -> None:
    for number in range(len(proposed)):
        agent = belief.agents[number]
        decision = WAIT if proposed[number] == agent.node else proposed[number]
        edge = edge_between(rules.floor, agent.node, decision) if decision >= 0 else NO_EDGE
        is_stalled = agent.stalled and decision != WAIT
        reason = STALLED if is_stalled else breach_of(rules, agent, overlay_of(agent.lacks), decision, edge)
        verdict.decisions[number] = decision if reason == CLEAR else WAIT
        verdict.edges[number], verdict.reasons[number] = edge, reason
    if count_moves(rules.floor, belief, verdict, conflicts):
        hold_conflicts(rules.floor, belief, verdict, conflicts)
    clear_counts(belief, verdict, conflicts)
