"""`consensus_paxos_lite`: agents agree by Paxos on who takes which job, and then act on their own.

A digest holds changes only: the jobs given out since the last one. The start of the run at the head of a
device's queue is such a job.
"""

from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from pydantic import Field

from palace_gym.compiled import Flags, Ints, Table, read_only, row_type, tight_kernel
from palace_gym.methods.contract import Intents, LocalMethod, Setting
from palace_gym.methods.kernel.allocators import Matching
from palace_gym.methods.local.baselines import nearest_jobs
from palace_gym.methods.local.intentions import accept, new_intentions, review
from palace_gym.methods.local.paxos import NOTHING, Paxos
from palace_gym.palace.floor import Floor
from palace_gym.record.codes import NONE
from palace_gym.search.distances import Distances
from palace_gym.world.access import are_available
from palace_gym.world.board import MEMORY, Board
from palace_gym.world.local_view import LocalView
from palace_gym.world.state import AGENT

_CHANGE = row_type(agent=np.int64, row=np.int64, serial=np.int64, step=np.int64)
_MATCHING = Matching(breadth=1)
_AUDITED_SLOTS = 1_000


class _Digest(NamedTuple):
    drafted: int  # the step
    changes: Table
    considered: Ints  # the free agents that had promised, with a job or without


@dataclass
class Consensus(LocalMethod):
    """A term lasts one step on a good network, and at most `max_term`."""

    max_rounds: Annotated[int, Field(ge=1, le=5)] = 2
    max_term: Annotated[int, Field(ge=1, le=1_000)] = 16
    ablate: Literal["agreement"] | None = None

    def reset(self, setting: Setting) -> None:
        self.paxos = Paxos(setting.agents, self.max_rounds, self.max_term)
        self.leader = self.paxos.leader
        self._intentions = new_intentions(setting.agents)
        self._digests: dict[int, _Digest] = {}  # by value
        self._reported = np.zeros(setting.agents, AGENT)  # scratch: what a leader makes of the promises
        self._reported["role"], self._reported["job"] = setting.rules.access.role_of, NONE
        self._drafted = self._slots = self._conflicts = 0
        self._audit: dict[int, int] = {}  # the value of each recent slot, whoever announced it

    def propose(self, view: LocalView) -> Intents:
        if self.ablate == "agreement":
            return Intents(nearest_jobs(view))
        intentions, agents, peers = self._intentions, view.agents, self.paxos.peers
        review(view, intentions)
        is_free = (intentions["row"] == NONE) & are_available(agents)
        standing = {
            "node": agents["node"],
            "lacks": agents["lacks"],
            "is_free": is_free,
            "row": intentions["row"],
        }
        known = peers["decided"].copy()
        self.paxos.run_step(self.setting.bus, standing, partial(self._draft, view))
        self.leader = self.paxos.leader
        learned = np.where(peers["decided"] > known, peers["decision"], NOTHING)
        answered = np.zeros(len(agents), np.bool_)
        for value in np.unique(learned).tolist():
            if value in self._digests:
                _, changes, considered = self._digests[value]
                answered[considered] |= learned[considered] == value
                _act_on(view.floor, view.distances, view.board, agents, changes, learned == value, intentions)
        self._keep_accounts(view.step)
        return Intents(intentions["row"], answered=answered)

    def metrics(self) -> dict[str, Any]:
        return {
            "terms": self.paxos.terms_led,
            "slots_decided": self._slots,
            "slots_decided_twice": self._conflicts,
            "rounds_max": self.paxos.most_rounds,
        }

    def _draft(self, view: LocalView, leader: int, promises: Table, last: int) -> int:
        """The cheapest pairing of the jobs that the leader knows with the free agents that have promised."""
        self._drafted += 1
        free, edition = promises["is_free"].nonzero()[0], int(view.board.editions[leader])
        if not len(free) or view.step - edition > MEMORY:
            return self._drafted
        listings = view.board.listings
        is_on_offer = (listings["opened"] <= edition) & (edition < listings["closed"])
        is_on_offer[promises["row"][promises["row"] != NONE]] = False
        # Whoever got a job in the last digest and has not answered may well be on its way.
        if len(promises) < len(view.agents) and last in self._digests:
            recent = self._digests[last].changes
            is_on_offer[recent["row"][~np.isin(recent["agent"], promises["sender"])]] = False
        numbers, changes = promises["sender"][free], np.zeros(0, _CHANGE)
        if len(queue := view.board.queue[is_on_offer[view.board.queue]]):
            reported = self._reported
            reported["node"][numbers] = promises["node"][free]
            reported["lacks"][numbers] = promises["lacks"][free]
            takers, rows = _MATCHING.pair(view, read_only(reported), numbers, queue)
            changes = np.zeros(len(rows), _CHANGE)
            changes["agent"] = takers
            changes["row"] = rows
            changes["serial"] = listings["serial"][rows]
            changes["step"] = edition
        self._digests[self._drafted] = _Digest(view.step, changes, numbers)
        return self._drafted

    def _keep_accounts(self, step: int) -> None:
        for _, slot, value in self.paxos.announced:
            self._conflicts += self._audit.setdefault(slot, value) != value
            self._slots = max(self._slots, slot + 1)
            self._audit.pop(slot - _AUDITED_SLOTS, None)
        # Nobody would act on a digest that is older than it trusts any news.
        self._digests = {
            value: entry for value, entry in self._digests.items() if step - entry.drafted < MEMORY
        }


@tight_kernel
def _act_on(
    floor: Floor,
    distances: Distances,
    board: Board,
    agents: Table,
    changes: Table,
    knows: Flags,
    intentions: Table,
) -> None:
    for i in range(len(changes)):
        number = changes[i].agent
        if knows[number]:
            accept(floor, distances, board, agents[number], number, intentions[number], changes[i])
