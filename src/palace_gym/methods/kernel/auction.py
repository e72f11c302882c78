"""The `auction` allocator: sealed bids over the bus, and a detector for those who bid under their cost."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from pydantic import Field

from palace_gym.chance import draw
from palace_gym.compiled import Flags, Ints, Table, inlined, tight_kernel
from palace_gym.methods.contract import Setting
from palace_gym.methods.kernel.allocators import Allocator, keep_claims, shortlist
from palace_gym.network.topics import Topic
from palace_gym.palace.floor import Floor
from palace_gym.record import codes
from palace_gym.search.distances import UNREACHABLE, Distances, hops_between
from palace_gym.world.access import hops_to_job
from palace_gym.world.rules import MAX_ROLES, Rules
from palace_gym.world.view import View

CALL = Topic("call for bids", "lots", "quota")  # `lots` is the step whose list is meant; it is stored once
BID = Topic("bid", "slot", "id", "cost", "of")  # `of` is how many the bidder has sent

PER_HOP, PER_NEIGHBOUR, PER_PRIORITY = 10, 4, 5
_MOST_NEIGHBOURS = 5
_LONG_QUEUE = 60  # steps of work that wait at a device
_ROUNDS = 3  # of a call and its bids
_CALL_OPEN_FOR = 4  # steps


class _Lots(NamedTuple):
    slots: Ints
    jobs: Table


@dataclass
class Auction(Allocator):
    """The most urgent jobs are called, about one for each free agent, and each goes to its lowest bidder.

    A run whose device has a long queue is called after the other jobs, unless it is STAT. A bid is the
    distance, and more for a bidder in a crowd.

    An agent bids on its `bids_per_agent` cheapest, and all together make at most `max_bids` in a step. One
    that is flagged may not bid for `bar_steps`.
    """

    max_bids: Annotated[int, Field(ge=1, le=10**7)] = 2_000
    bids_per_agent: Annotated[int, Field(ge=1, le=1_000)] = 6
    max_lots: Annotated[int, Field(ge=1, le=10**5)] = 128
    bar_steps: Annotated[int, Field(ge=0, le=10**9)] = 30
    detect: bool = True
    ablate: Literal["load", "congestion", "detector"] | None = None

    serves_in_turn = True

    def reset(self, setting: Setting) -> None:
        self._key = setting.new_key()
        self._barred_until = np.zeros(setting.agents, np.int64)
        self._calls: dict[int, _Lots] = {}
        self._bids = self._bids_now = self._most_bids = self._awards = self._flagged = 0

    def assign(self, view: View, queue: Ints) -> Ints:
        agents = view.agents
        claims, free = np.empty((2, len(agents)), np.int32)
        taken = np.zeros(len(view.jobs), np.bool_)
        free = free[: keep_claims(view.floor, view.distances, agents, view.jobs, claims, free, taken)]
        queue = queue[~taken[queue]]
        if self.ablate != "load":
            queue = _by_load(view, queue)
        bidders = free[self._barred_until[free] <= view.step]
        bids = self._collect_bids(view, self._call(view, queue, bidders))
        if self.detect and self.ablate != "detector" and len(bids):
            self._screen(view, bids)
        may_win = np.zeros(len(agents), np.bool_)
        may_win[free] = self._barred_until[free] <= view.step
        turn = np.full(len(view.jobs), len(queue))
        turn[queue] = np.arange(len(queue))
        tie_breaks = np.empty(len(bids), np.int64)
        _draw_tie_breaks(self._key ^ view.step, bids, tie_breaks)
        # The lot that was meant for a bidder who went unheard must not draw another away from its own.
        spare_turn = np.maximum(0, turn[bids["slot"]] + 1 - len(bidders))
        order = np.lexsort((tie_breaks, bids["cost"], -view.jobs["priority"][bids["slot"]], spare_turn))
        taken |= turn == len(queue)
        self._awards += _award(
            view.floor, view.distances, agents, view.jobs, bids, order, may_win, taken, claims
        )
        return np.asarray(claims)

    def metrics(self) -> dict[str, Any]:
        return {
            "bids": self._bids,
            "bids_max": self._most_bids,
            "awards": self._awards,
            "bids_flagged": self._flagged,
        }

    def _call(self, view: View, queue: Ints, bidders: Ints) -> Table:
        """The calls, which have yet to be sent."""
        self._calls = {step: lots for step, lots in self._calls.items() if view.step - step < _CALL_OPEN_FOR}
        if not len(queue) or not len(bidders):
            return CALL.blank(0)
        bidders = np.roll(bidders, view.step)[: self.max_bids]
        team = np.bincount(view.agents["role"][bidders], minlength=MAX_ROLES)
        slots = queue.copy()
        wanted = np.minimum(team + (team > 0), self.max_lots)
        free = bidders.astype(np.int64)
        slots = slots[: shortlist(view.floor, view.distances, view.agents, view.jobs, free, slots, wanted)]
        self._calls[view.step] = _Lots(slots, view.jobs[slots])
        quota = min(self.bids_per_agent, self.max_bids // len(bidders))
        roles = np.bitwise_or.reduce(view.jobs["roles"][slots])
        bidders = bidders[(roles >> view.agents["role"][bidders]) & 1 == 1]
        return CALL.compose(self.setting.bus.hub, bidders, lots=view.step, quota=quota)

    def _collect_bids(self, view: View, calls: Table) -> Table:
        """A call is repeated to those whose bids have not all come."""
        bus = self.setting.bus
        rounds = []
        self._bids_now = 0
        for _ in range(_ROUNDS):
            bus.send(CALL, calls)
            bus.wait()
            self._bid(view)
            bus.wait()
            rounds.append(bus.receive(BID))
            bids = rounds[-1]
            heard = np.bincount(bids["sender"], minlength=len(view.agents))
            is_whole = heard[bids["sender"]] >= bids["of"]
            calls = calls[~np.isin(calls["recipient"], bids["sender"][is_whole])]
            if not len(calls):
                break
        return BID.from_words(np.concatenate([BID.as_words(bids) for bids in rounds]))

    def _bid(self, view: View) -> None:
        """This part runs on the agents, from their own state."""
        bus = self.setting.bus
        calls = bus.receive(CALL)
        if not len(calls):
            return
        crowd = np.bincount(bus.onboard["node"], minlength=len(view.floor.capacity))
        if self.ablate == "congestion":
            crowd[:] = 0
        bids = BID.blank(min(self.max_bids - self._bids_now, len(calls) * self.bids_per_agent))
        has_bid = np.zeros(len(view.agents), np.bool_)
        count = 0
        for step, lots in reversed(self._calls.items()):
            count = _write_bids(
                view.floor, view.distances, bus.onboard, crowd, calls, step, lots, has_bid, bids, count
            )
        bids = bids[:count]
        bids["of"] = np.bincount(bids["sender"])[bids["sender"]]
        self._bids += count
        self._bids_now += count
        self._most_bids = max(self._most_bids, self._bids_now)
        bus.send(BID, bids)

    def _screen(self, view: View, bids: Table) -> None:
        is_too_low = np.zeros(len(bids), np.bool_)
        _find_underbids(view.rules, view.distances, view.agents, view.jobs, bids, is_too_low)
        suspects = bids["sender"][is_too_low]
        self._flagged += len(suspects)
        self._barred_until[suspects] = view.step + 1 + self.bar_steps
        self.setting.bus.flag(codes.BID_ANOMALY_DETECTED, suspects)


def _by_load(view: View, queue: Ints) -> Ints:
    """A device's load is the same to every bidder, so it can only decide which jobs are called first."""
    queued = view.jobs["status"] == codes.QUEUED
    if not queued.any():
        return queue
    jobs = view.jobs[queue]
    work = np.bincount(view.jobs["to"][queued], view.jobs["duration"][queued], len(view.floor.capacity))
    loads = work[jobs["to"]] // _LONG_QUEUE
    may_wait = (
        (jobs["kind"] == codes.RUN) & (jobs["status"] == codes.WAITING) & (jobs["priority"] != codes.STAT)
    )
    return np.asarray(queue[(loads * may_wait).argsort(kind="stable")])


@inlined
def price(hops: int, neighbours: int, priority: int) -> int:
    return PER_HOP * hops + PER_NEIGHBOUR * min(neighbours, _MOST_NEIGHBOURS) - PER_PRIORITY * priority


@tight_kernel
def _write_bids(
    floor: Floor,
    distances: Distances,
    onboard: Table,
    crowd: Ints,
    calls: Table,
    step: int,
    lots: _Lots,
    has_bid: Flags,
    bids: Table,
    count: int,
) -> int:
    for c in range(len(calls)):
        call = calls[c]
        number = call.recipient
        agent = onboard[number]
        if call.lots != step or has_bid[number] or agent.carrying:
            continue
        has_bid[number] = True
        neighbours = max(0, crowd[agent.node] - 1)  # the others that it sees on its own node and the next
        for edge in range(floor.first[agent.node], floor.first[agent.node + 1]):
            neighbours += crowd[floor.head[edge]]
        first = count
        end = min(count + call.quota, len(bids))
        for lot in range(len(lots.slots) if first < end else 0):
            job = lots.jobs[lot]
            hops = hops_to_job(distances, floor, agent, number, job)
            if hops == UNREACHABLE:
                continue
            cost = price(hops, neighbours, job.priority)
            place = count if count < end else _dearest(bids, first, end)
            if place == count or cost < bids[place].cost:
                bid = bids[place]
                bid.sender = number
                bid.recipient = call.sender
                bid.slot = lots.slots[lot]
                bid.id = job.id
                bid.cost = cost
                count = max(count, place + 1)
    return count


@inlined
def _dearest(bids: Table, first: int, end: int) -> int:
    dearest = first
    for i in range(first, end):
        if bids[i].cost >= bids[dearest].cost:
            dearest = i
    return dearest


@tight_kernel
def _find_underbids(
    rules: Rules, distances: Distances, agents: Table, jobs: Table, bids: Table, is_too_low: Flags
) -> None:
    """Too low even if the bidder had made straight for the job since its last report."""
    for i in range(len(bids)):
        bid = bids[i]
        agent, job = agents[bid.sender], jobs[bid.slot]
        if job.id == bid.id and job.open and agent.heard <= bid.step:
            lacks = rules.access.roles[agent.role].lacks
            hops = hops_between(distances, rules.floor, agent.node, job.target, lacks)
            least_hops = max(0, hops - (bid.step - agent.heard) * rules.floor.longest)
            is_too_low[i] = bid.cost < price(least_hops, 0, job.priority)


@tight_kernel
def _draw_tie_breaks(key: int, bids: Table, tie_breaks: Ints) -> None:
    for i in range(len(bids)):
        tie_breaks[i] = draw(key, bids[i].sender, bids[i].id)


@tight_kernel
def _award(
    floor: Floor,
    distances: Distances,
    agents: Table,
    jobs: Table,
    bids: Table,
    order: Ints,
    may_win: Flags,
    taken: Flags,
    claims: Ints,
) -> int:
    """Role and tokens are checked again here, whatever the bidder believes."""
    awards = 0
    for i in order:
        number, slot = bids[i].sender, bids[i].slot
        is_on = may_win[number] and not taken[slot] and jobs[slot].id == bids[i].id
        if is_on and hops_to_job(distances, floor, agents[number], number, jobs[slot]) != UNREACHABLE:
            claims[number] = slot
            taken[slot] = True
            may_win[number] = False
            awards += 1
    return awards
