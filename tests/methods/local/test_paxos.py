from collections import defaultdict
from itertools import count

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from palace_gym.methods.local.paxos import DECIDE, Paxos
from palace_gym.network.bus import Bus
from palace_gym.network.conditions import LINK, Conditions

MAX_TERM = 8


class Parliament:
    """Paxos alone on a bus, where every leader wants a value of its own."""

    def __init__(self, agents, seed=0):
        self.bus, self.paxos = Bus(agents, 1, seed, False), Paxos(agents, 2, MAX_TERM)
        self.step, self.values = 0, count()
        self.decided = defaultdict(set)  # by slot: every value that anyone announced or learned

    def sit(self, steps, **link):
        """Returns the (step, leader) of each decision."""
        links, decisions = np.zeros(self.bus.endpoints, LINK), []
        for field, values in link.items():
            links[field][: len(self.paxos.peers)] = values
        for _ in range(steps):
            self.bus.begin_step(self.step, Conditions(links, 1), None)
            self.bus.wait()
            self.paxos.run_step(self.bus, {}, lambda *_: next(self.values))
            decisions += [(self.step, leader) for leader, _, _ in self.paxos.announced]
            learned = [pair for pair in self.paxos.peers[["decided", "decision"]].tolist() if pair[0] >= 0]
            for slot, value in learned + [each[1:] for each in self.paxos.announced]:
                self.decided[slot].add(value)
            self.step += 1
        return decisions

    def endure(self, seed):
        rng, agents = np.random.default_rng(seed), len(self.paxos.peers)
        for _ in range(12):
            self.sit(
                int(rng.integers(1, 10)),
                loss=rng.choice([0, 0.2, 0.5]),
                delay=rng.choice([0, 3, 25]),
                reorder=rng.choice([0, 0.4]),
                duplicate=rng.choice([0, 0.4]),
                replay=rng.choice([0, 0.3]),
                side=rng.random(agents) < rng.choice([0, 0.5]),
                silent=rng.random(agents) < rng.choice([0, 0.3]),
            )
        return self

    @property
    def is_consistent(self):
        return all(len(values) == 1 for values in self.decided.values())


def test_on_a_good_network_each_step_is_a_term_and_leaders_rotate():
    assert Parliament(3).sit(5) == [(0, 0), (1, 1), (2, 2), (3, 0), (4, 1)]


@settings(max_examples=30)
@given(st.integers(2, 7), st.integers(0, 2**32))
def test_no_slot_is_decided_two_ways(agents, seed):
    assert Parliament(agents, seed).endure(seed).is_consistent


def test_without_the_quorum_check_slots_are_decided_two_ways():
    parliaments = [Parliament(5, seed) for seed in range(5)]
    for parliament in parliaments:
        parliament.paxos.quorum = 1
    assert not all(parliament.endure(seed).is_consistent for seed, parliament in enumerate(parliaments))


def test_a_minority_decides_nothing_and_keeps_its_digest():
    parliament = Parliament(5)
    parliament.sit(3)
    before = parliament.paxos.peers[["decided", "decision"]].tolist()
    leaders = {leader for _, leader in parliament.sit(60, side=[1, 0, 1, 0, 0])}
    assert leaders == {1, 3, 4}
    assert parliament.paxos.peers[["decided", "decision"]].tolist()[0:3:2] == before[0:3:2]


@settings(max_examples=12)
@given(st.integers(3, 7), st.integers(0, 2**32))
def test_a_connected_majority_decides_within_the_bound(agents, seed):
    """With m agents out of reach, within (m + 2) × max_term steps, whatever came before."""
    absent = np.random.default_rng(seed).permutation(agents) < (agents - 1) // 2
    assert Parliament(agents, seed).endure(seed).sit((absent.sum() + 2) * MAX_TERM, silent=absent)


def test_an_undecided_term_is_followed_by_one_twice_as_long():
    # Leaders 0, 1 and 2 hold terms of 1, 2 and 4 steps; leader 3 decides, and terms are short again.
    assert Parliament(7).sit(10, silent=[1, 1, 1, 0, 0, 0, 0]) == [(7, 3), (8, 4), (9, 5)]


def test_the_next_leader_finishes_what_a_crashed_one_had_begun():
    """Leader 0 has its value accepted, and falls silent before anyone hears of the decision."""
    parliament = Parliament(5)
    parliament.bus = Bus(5, 1, 0, False, script=lambda topic, sent: (sent["step"] == 0) & (topic is DECIDE))
    parliament.sit(1)
    assert parliament.paxos.peers["decided"].max() == -1
    assert parliament.sit(1, silent=[1, 0, 0, 0, 0]) == [(1, 1)]
    assert parliament.paxos.announced == [(1, 0, 0)]


def test_forged_ballots_cost_decisions_unless_the_bus_is_signed():
    def decisions(is_signed):
        parliament = Parliament(5)
        parliament.bus = Bus(5, 1, 0, is_signed)
        return len(parliament.sit(60, spoof=0.25))

    assert decisions(False) < 0.9 * 60 and decisions(True) == 60
