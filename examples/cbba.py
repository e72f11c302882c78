"""The consensus-based bundle algorithm (Choi, Brunet and How 2009), as one agent runs it."""

from itertools import compress, count
from operator import gt

from palace_gym import Agent, Topic, register_method

NOBODY = -1
FREE = (0.0, NOBODY)  # an entry is a bid and its bidder, so the higher number wins a tie
REWARDS = {"ROUTINE": 1, "URGENT": 2, "STAT": 4}
DISCOUNT = 0.95  # for each step until the job is reached


@register_method("cbba")
class Cbba(Agent):
    """Agents bid for bundles of jobs, and agree on the winners by passing their tables on."""

    def __init__(self, bundle: int = 2, rounds: int = 1, patience: int = 10):
        self.bundle = bundle
        self.rounds = rounds
        self.patience = patience

    def reset(self, setting):
        self.most = setting.agents * self.bundle
        ids, bids = (int, self.most), (float, self.most)
        self.topic = Topic("bids", jobs=ids, bids=bids, winners=ids, stamps=(int, setting.agents))
        self.table = {}  # by job: the best entry that it knows of
        self.path = []  # its bundle, in the order in which it will do the jobs
        self.stamps = [0] * setting.agents  # the round of its latest news from each agent

    def step(self, me):
        self.stamps[me.number] = now = me.step * self.rounds + me.round + 1
        self.agree(me.number, me.inbox(self.topic))
        since = now - self.patience * self.rounds  # a winner that has fallen silent loses its jobs
        self.table = {job: entry for job, entry in self.table.items() if self.stamps[entry[1]] >= since}
        jobs = {job.id: job for job in me.jobs}
        self.release(me, jobs)
        while len(self.path) < self.bundle and self.bid(me, jobs):
            pass
        me.claim(self.path[0] if self.path else None)
        told = sorted(self.table, key=self.table.get)[-self.most :]
        bids, winners = ([self.table[job][part] for job in told] for part in (0, 1))
        me.broadcast(self.topic, jobs=told, bids=bids, winners=winners, stamps=self.stamps)

    def bid(self, me, jobs):
        """Add the job that gains most. No bid tops the one before, which convergence rests on."""
        cap = self.table[self.path[-1]][0] if self.path else float("inf")
        place, clock = (me.job.to, me.job.distance) if me.carrying and me.job else (me.at, 0)
        for job in map(jobs.get, self.path):
            place, clock = job.to, clock + me.distance(place, job.at) + me.distance(job.at, job.to)
        offers = []
        for id, job in jobs.items():
            worth = REWARDS[job.priority] * DISCOUNT**clock
            best = self.table.get(id, FREE)
            if id not in self.path and min(cap, worth) >= best[0]:
                way = job.distance if clock == 0 else me.distance(place, job.at)
                if (entry := (min(cap, worth * DISCOUNT**way), me.number)) > best:
                    offers.append((entry, -id))
        if offers:
            entry, id = max(offers)
            self.table[-id] = entry
            self.path.append(-id)
        return bool(offers)

    def release(self, me, jobs):
        """Once a job is lost, the bids after it no longer hold."""
        kept = []
        is_broken = False
        for id in self.path:
            is_mine = self.table.get(id, FREE)[1] == me.number
            is_broken |= not is_mine
            if id in jobs and not is_broken:
                kept.append(id)
            elif is_mine:
                del self.table[id]
        self.path = kept

    def agree(self, i, messages):
        senders = [int(message.sender.removeprefix("agent_")) for message in messages]
        for k, message in zip(senders, messages, strict=True):
            self.stamps[k] = max(self.stamps[k], message.stamps[k])
        for k, message in zip(senders, messages, strict=True):
            if message.stamps[k] < self.stamps[k]:  # a later one has overtaken it
                continue
            newer = {k, *compress(count(), map(gt, message.stamps, self.stamps))} - {i}  # k knows better
            entries = zip(message.jobs, message.bids, message.winners, strict=True)
            jobs = {job for job, _, winner in entries if winner in newer}
            for job in jobs.union([job for job, entry in self.table.items() if entry[1] in newer]):
                self.resolve(i, k, job, message, newer)
        self.stamps = [max(each) for each in zip(self.stamps, *(m.stamps for m in messages), strict=True)]

    def resolve(self, i, k, job, message, newer):
        """The paper's Table 1. Agent i thinks that n wins the job, and hears from k that m does."""
        at = message.jobs.index(job) if job in message.jobs else None
        theirs = FREE if at is None else (message.bids[at], message.winners[at])
        mine = self.table.get(job, FREE)
        m, n = theirs[1], mine[1]
        if m in newer and (n in newer or theirs > mine):
            self.table[job] = theirs
        elif n == k or (n in newer and (m in (i, NOBODY) or message.stamps[m] < self.stamps[m])):
            del self.table[job]
