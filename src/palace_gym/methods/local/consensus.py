"""`consensus_paxos_lite`: agents agree by Paxos on who takes which job, and then act on their own.

A digest holds changes only: the jobs given out since the last one. The start of the run at the head of a
device's queue is such a job.
"""

from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from palace_gym.compiled import Flags, Ints, Table, row_type, tight_kernel
from palace_gym.methods.contract import Intents, LocalMethod, Setting
from palace_gym.methods.local.intentions import accept, new_intentions, review
from palace_gym.methods.local.paxos import NOTHING, Paxos
from palace_gym.palace.floor import Floor
from palace_gym.record.codes import NONE
from palace_gym.search.distances import UNREACHABLE, Distances
from palace_gym.world.access import hops_to_job
from palace_gym.world.board import MEMORY, Board, was_announced
from palace_gym.world.local_view import LocalView
from palace_gym.world.state import AGENT

_CHANGE = row_type(agent=np.int64, row=np.int64, serial=np.int64, step=np.int64)
_NO_CHANGES = np.zeros(0, _CHANGE)
_AUDITED_SLOTS = 1_000


@dataclass
class Consensus(LocalMethod):
    """A term lasts one step on a good network, and at most `max_term`."""

    max_rounds: Annotated[int, Field(ge=1, le=5)] = 2
    max_term: Annotated[int, Field(ge=1, le=1_000)] = 16

    def reset(self, setting: Setting) -> None:
        self.paxos = Paxos(setting.agents, self.max_rounds, self.max_term)
        self._intentions = new_intentions(setting.agents)
        self._digests: dict[int, tuple[int, Table]] = {}  # by value: the step of drafting, and the changes
        self._drafted = self._slots = self._conflicts = 0
        self._audit: dict[int, int] = {}  # the value of each recent slot, whoever announced it

    def propose(self, view: LocalView) -> Intents:
        intentions, agents, peers = self._intentions, view.agents, self.paxos.peers
        review(view, intentions)
        is_free = (intentions["row"] == NONE) & ~agents["carrying"] & ~agents["stalled"]
        standing = {
            "node": agents["node"],
            "lacks": agents["lacks"],
            "is_free": is_free,
            "row": intentions["row"],
        }
        known = peers["decided"].copy()
        self.paxos.run_step(self.setting.bus, standing, partial(self._draft, view))
        learned = np.where(peers["decided"] > known, peers["decision"], NOTHING)
        for value, (_, changes) in self._digests.items():
            if (knows := learned == value).any():
                _act_on(view.floor, view.distances, view.board, agents, changes, knows, intentions)
        self._keep_accounts(view.step)
        return Intents(intentions["row"])

    def metrics(self) -> dict[str, Any]:
        return {
            "terms": self.paxos.terms_led,
            "slots_decided": self._slots,
            "slots_decided_twice": self._conflicts,
            "rounds_max": self.paxos.most_rounds,
        }

    def _draft(self, view: LocalView, leader: int, promises: Table, last: int) -> int:
        """Give each job that the leader knows to the nearest free agent that has promised."""
        spoken_for = np.zeros(len(view.jobs), np.bool_)
        spoken_for[promises["row"][promises["row"] != NONE]] = True
        # Whoever got a job in the last digest and has not answered may well be on its way.
        recent = self._digests.get(last, (0, _NO_CHANGES))[1]
        spoken_for[recent["row"][~np.isin(recent["agent"], promises["sender"])]] = True
        free = np.flatnonzero(promises["is_free"])
        numbers, reported = promises["sender"][free], np.zeros(len(free), AGENT)
        reported["node"], reported["lacks"] = promises["node"][free], promises["lacks"][free]
        reported["role"] = view.rules.access.role_of[numbers]
        changes = np.zeros(len(free), _CHANGE)
        count = _share_out(
            view.floor, view.distances, view.board, leader, reported, numbers, spoken_for, changes
        )
        self._drafted += 1
        if count:
            self._digests[self._drafted] = (view.step, changes[:count])
        return self._drafted

    def _keep_accounts(self, step: int) -> None:
        for _, slot, value in self.paxos.announced:
            self._conflicts += self._audit.setdefault(slot, value) != value
            self._slots = max(self._slots, slot + 1)
            self._audit.pop(slot - _AUDITED_SLOTS, None)
        # Nobody would act on a digest that is older than it trusts any news.
        self._digests = {value: entry for value, entry in self._digests.items() if step - entry[0] < MEMORY}


@tight_kernel
def _share_out(
    floor: Floor,
    distances: Distances,
    board: Board,
    leader: int,
    reported: Table,
    numbers: Ints,
    spoken_for: Flags,
    changes: Table,
) -> int:
    left, roles = len(numbers), -1
    for row in board.queue:
        if (
            left == 0
            or spoken_for[row]
            or board.jobs[row].roles & roles == 0
            or not was_announced(board, leader, row)
        ):
            continue
        nearest, least, roles = NONE, UNREACHABLE, 0
        for i in range(left):
            roles |= 1 << reported[i].role
            hops = hops_to_job(distances, floor, reported[i], numbers[i], board.jobs[row])
            if hops < least:
                nearest, least = i, hops
        if nearest != NONE:
            change = changes[len(numbers) - left]
            change.agent, change.row, change.serial = numbers[nearest], row, board.listings[row].serial
            change.step = board.editions[leader]
            left -= 1
            reported[nearest], numbers[nearest] = reported[left], numbers[left]
    return len(numbers) - left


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
