"""Paxos over the bus: a sequence of slots, each decided once, under leaders that take turns.

Term k belongs to agent k mod n and is its ballot. An acceptor remembers only its highest slot, which is
enough: a slot is proposed only once the one before it is decided. Values are numbers that stand for
immutable contents, since a broadcast is stored once.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from palace_gym.compiled import Flags, Ints, Table, inlined, row_type, tight_kernel
from palace_gym.network.bus import Bus
from palace_gym.network.topics import Topic

ROUND_TICKS = 5  # prepare, promise, accept, accepted, decide
NOTHING = -1

PREPARE = Topic("prepare", "term", "ends", "length")
# A promise also tells the leader how its sender stands: `node`, `lacks`, `is_free` and `row`.
PROMISE = Topic(
    "promise", "term", "slot", "ballot", "value", "decided", "decision", "node", "lacks", "is_free", "row"
)
ACCEPT = Topic("accept", "term", "slot", "value")
ACCEPTED = Topic("accepted", "term")
DECIDE = Topic("decide", "term", "slot", "value")

PEER = row_type(
    term=np.int64,  # the term that it is in, the step at which that ends, and its length
    ends=np.int64,
    length=np.int64,
    was_decided=np.bool_,
    promised=np.int64,
    slot=np.int64,  # what it last accepted
    ballot=np.int64,
    value=np.int64,
    decided=np.int64,  # the highest slot that it knows to be decided, and that slot's value
    decision=np.int64,
)

# From a leader, the promises that it holds and the last decided value, to a new value.
Drafter = Callable[[int, Table, int], int]


@dataclass
class _Ballot:
    term: int
    promises: Table  # [agent]
    has_promised: Flags
    has_accepted: Flags
    slot: int = NOTHING
    value: int = NOTHING


class Paxos:
    def __init__(self, agents: int, max_rounds: int, max_term: int) -> None:
        self.peers = np.zeros(agents, PEER)
        for name in ("term", "promised", "slot", "ballot", "value", "decided", "decision"):
            self.peers[name] = NOTHING
        self.peers["length"], self.peers["was_decided"] = 1, True
        self.quorum = agents // 2 + 1
        self.max_rounds, self.max_term = max_rounds, max_term
        self.most_rounds = self.terms_led = 0
        self.announced: list[tuple[int, int, int]] = []  # this step's decisions: leader, slot, value
        self._ballots: dict[int, _Ballot] = {}
        self._everyone = np.arange(agents)

    @property
    def leader(self) -> int:
        """Of the latest term."""
        return max(0, int(self.peers["term"].max())) % len(self.peers)

    def run_step(self, bus: Bus, standing: dict[str, Ints], draft: Drafter) -> None:
        """Use the rest of this step's ticks. `standing` has the last four fields of each promise."""
        self.announced.clear()
        self._begin_terms(bus)
        rounds = 0
        while bus.ticks_left:
            if (
                self._ballots
                and rounds < self.max_rounds
                and bus.ticks_left <= 2 * ROUND_TICKS - rounds * (2 * ROUND_TICKS // self.max_rounds)
            ):
                rounds += 1
                for leader, ballot in self._ballots.items():
                    self._ask(bus, leader, ballot)
            bus.wait()
            self._answer(bus, standing)
            self._lead(bus, draft)
        self.most_rounds = max(self.most_rounds, rounds)

    def _begin_terms(self, bus: Bus) -> None:
        """A term ends with its decision. After one without, the next may last twice as long, or delay would
        cut every ballot short.
        """
        peers, count = self.peers, len(self.peers)
        is_over = peers["was_decided"] | (peers["ends"] <= bus.step)
        lengths = np.where(peers["was_decided"], 1, np.minimum(2 * peers["length"], self.max_term))[is_over]
        peers["term"][is_over] += 1
        peers["length"][is_over] = lengths
        peers["ends"][is_over] = bus.step + lengths
        peers["was_decided"][is_over] = False
        self._ballots = {
            leader: ballot for leader, ballot in self._ballots.items() if peers["term"][leader] == ballot.term
        }
        for leader in np.flatnonzero(is_over & (peers["term"] % count == self._everyone)).tolist():
            self._ballots[leader] = _Ballot(
                int(peers["term"][leader]), PROMISE.blank(count), *np.zeros((2, count), np.bool_)
            )
            self.terms_led += 1

    def _ask(self, bus: Bus, leader: int, ballot: _Ballot) -> None:
        """Start a phase, or repeat it to those who have not answered."""
        if ballot.slot == NOTHING:
            peer, silent = self.peers[leader], np.flatnonzero(~ballot.has_promised)
            bus.send(
                PREPARE, PREPARE.compose(leader, silent, term=ballot.term, ends=peer.ends, length=peer.length)
            )
        else:
            silent = np.flatnonzero(~ballot.has_accepted)
            bus.send(
                ACCEPT, ACCEPT.compose(leader, silent, term=ballot.term, slot=ballot.slot, value=ballot.value)
            )

    def _answer(self, bus: Bus, standing: dict[str, Ints]) -> None:
        if len(prepares := bus.receive(PREPARE)):
            promises = PROMISE.blank(len(prepares))
            promises = promises[: _promise(prepares, self.peers, promises)]
            for name, values in standing.items():
                promises[name] = values[promises["sender"]]
            bus.send(PROMISE, promises)
        if len(accepts := bus.receive(ACCEPT)):
            votes = ACCEPTED.blank(len(accepts))
            bus.send(ACCEPTED, votes[: _accept(accepts, self.peers, votes)])
        if len(decisions := bus.receive(DECIDE)):
            _learn(decisions, self.peers)

    def _lead(self, bus: Bus, draft: Drafter) -> None:
        promises, votes = bus.receive(PROMISE), bus.receive(ACCEPTED)
        for leader, ballot in list(self._ballots.items()):
            if ballot.slot == NOTHING and len(promises):
                _collect(promises, leader, ballot.term, ballot.promises, ballot.has_promised)
                if np.count_nonzero(ballot.has_promised) >= self.quorum:
                    self._choose_value(leader, ballot, draft)
                    self._ask(bus, leader, ballot)
            elif ballot.slot != NOTHING and len(votes):
                ballot.has_accepted[
                    votes["sender"][(votes["recipient"] == leader) & (votes["term"] == ballot.term)]
                ] = True
                if np.count_nonzero(ballot.has_accepted) >= self.quorum:
                    bus.send(
                        DECIDE,
                        DECIDE.compose(
                            leader, self._everyone, term=ballot.term, slot=ballot.slot, value=ballot.value
                        ),
                    )
                    self.announced.append((leader, ballot.slot, ballot.value))
                    del self._ballots[leader]

    def _choose_value(self, leader: int, ballot: _Ballot, draft: Drafter) -> None:
        """Finish the highest slot that may have been chosen, with its latest value; else open the next."""
        promises = PROMISE.from_words(PROMISE.as_words(ballot.promises)[ballot.has_promised])
        latest = promises[np.lexsort((promises["ballot"], promises["slot"]))[-1]]
        best_informed = promises[promises["decided"].argmax()]
        if latest.slot > best_informed.decided:
            ballot.slot, ballot.value = int(latest.slot), int(latest.value)
        else:
            ballot.slot = int(best_informed.decided) + 1
            ballot.value = draft(leader, promises, int(best_informed.decision))


@inlined
def _reply(message: Table, reply: Table) -> None:
    reply["sender"] = message["recipient"]
    reply["recipient"] = message["sender"]
    reply["term"] = message["term"]


@tight_kernel
def _promise(prepares: Table, peers: Table, promises: Table) -> int:
    count = 0
    for i in range(len(prepares)):
        prepare, promise = prepares[i], promises[count]
        peer = peers[prepare.recipient]
        if prepare.term < peer.promised:
            continue
        if prepare.term >= peer.term:  # keep time with the leader
            peer.was_decided &= prepare.term == peer.term
            peer.term, peer.ends, peer.length = prepare.term, prepare.ends, prepare.length
        peer.promised = prepare.term
        _reply(prepare, promise)
        promise.slot, promise.ballot, promise.value = peer.slot, peer.ballot, peer.value
        promise.decided, promise.decision = peer.decided, peer.decision
        count += 1
    return count


@tight_kernel
def _collect(arrived: Table, leader: int, term: int, promises: Table, has_promised: Flags) -> None:
    for i in range(len(arrived)):
        if arrived[i].recipient == leader and arrived[i].term == term:
            promises[arrived[i].sender], has_promised[arrived[i].sender] = arrived[i], True


@tight_kernel
def _accept(accepts: Table, peers: Table, votes: Table) -> int:
    count = 0
    for i in range(len(accepts)):
        accept = accepts[i]
        peer = peers[accept.recipient]
        if accept.term >= peer.promised and accept.slot >= peer.slot:
            peer.promised = accept.term
            peer.slot = accept.slot
            peer.ballot = accept.term
            peer.value = accept.value
            _reply(accept, votes[count])
            count += 1
    return count


@tight_kernel
def _learn(decisions: Table, peers: Table) -> None:
    for i in range(len(decisions)):
        decision = decisions[i]
        peer = peers[decision.recipient]
        peer.was_decided |= decision.term == peer.term
        if decision.slot > peer.decided:
            peer.decided, peer.decision = decision.slot, decision.value
