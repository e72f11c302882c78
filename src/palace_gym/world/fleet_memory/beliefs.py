"""Beliefs as methods read them. What is true is never among that."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from palace_gym.compiled import Ints
from palace_gym.errors import unknown
from palace_gym.palace.graph import Palace
from palace_gym.palace.reliability import Reliability
from palace_gym.record.codes import NONE, agent_name
from palace_gym.record.fleet_memory import witness_name
from palace_gym.world.fleet_memory.reports import Reports, trust_in, trusts
from palace_gym.world.fleet_memory.weighing import judge

OBSERVED = ("seeking", "has_lead", "truth", "indeterminacy", "falsity", "age")


class Subjects(NamedTuple):
    """What reports can be about, in the order of their numbers. Each agent's wreck comes before the edges."""

    items: Sequence[str]
    kinds: Mapping[str, range]  # the items of each
    edges: Ints  # of the floor: those that can close


class Word(NamedTuple):
    """A witness's last on one subject."""

    witness: str
    seen: int  # the step; before 0 for a store's
    node: int
    is_there: bool


class Belief(NamedTuple):
    """That an item or a wreck is at a node, or that the edge from there to `towards` is closed."""

    subject: str  # an item's name, an agent's, or an edge in words
    node: int
    place: str  # the node's name
    towards: int  # NONE but for an edge
    is_held: bool  # False once an absence has cancelled it
    witness: str  # whose word decided
    seen: int  # the step of that word
    words: tuple[Word, ...]  # all that were weighed
    reliability: Reliability

    @property
    def verdict(self) -> str:
        return self.reliability.verdict


class Beliefs:
    """One agent's, or the planner's, in this step. Lists have the most certain first.

    They hold what it believes, and with `cancelled=True` also the last sightings of what has gone since.
    """

    def __init__(self, reports: Reports, palace: Palace, subjects: Subjects, holder: int, step: int) -> None:
        self._reports, self._palace, self._subjects = reports, palace, subjects
        self._holder, self._step = holder, step
        self._first_edge = len(reports.newest) - len(subjects.edges)

    @property
    def kinds(self) -> list[str]:
        return list(self._subjects.kinds)

    def where(self, kind: str, cancelled: bool = False) -> list[Belief]:
        if kind not in self._subjects.kinds:
            raise unknown("kind of item", kind, self.kinds)
        return self._about(self._subjects.kinds[kind], cancelled)

    def wrecks(self, cancelled: bool = False) -> list[Belief]:
        return self._about(range(len(self._subjects.items), self._first_edge), cancelled)

    def closed_edges(self, cancelled: bool = False) -> list[Belief]:
        return self._about(range(self._first_edge, len(self._reports.newest)), cancelled)

    def trust(self, witness: int) -> float:
        """In an agent, from 0 to 1."""
        if not 0 <= witness < self._reports.evidence.shape[1]:
            raise IndexError(f"there is no agent {witness}")
        return trust_in(self._reports, self._holder, witness)

    @property
    def distrusted(self) -> list[int]:
        """The agents whose word it ignores."""
        suspects = np.flatnonzero(self._reports.evidence["wrong"][self._holder]).tolist()
        return [agent for agent in suspects if not trusts(self._reports, self._holder, agent)]

    def _about(self, subjects: range, cancelled: bool) -> list[Belief]:
        reports, beliefs = self._reports, []
        part = slice(subjects.start, subjects.stop)
        is_mentioned = reports.newest[part] | reports.sightings["end"][self._holder, part]
        for subject in (subjects.start + np.flatnonzero(is_mentioned)).tolist():
            decision, (truth, falsity, count) = judge(reports, self._holder, subject, self._step)
            node, is_held, witness, seen = map(int, decision)
            if is_held or (cancelled and node != NONE):
                name, towards = self._name(subject)
                voices = reports.voices[:count].tolist()
                beliefs.append(
                    Belief(
                        name,
                        node,
                        self._palace.ids[node],
                        towards,
                        bool(is_held),
                        witness_name(witness),
                        seen,
                        tuple(Word(witness_name(who), *said) for who, *said in voices),
                        Reliability(truth, 1 - truth - falsity, falsity),
                    )
                )
        return sorted(beliefs, key=lambda belief: -belief.reliability.truth)

    def _name(self, subject: int) -> tuple[str, int]:
        """And for an edge, the node that it leads to."""
        items, ids, floor = self._subjects.items, self._palace.ids, self._palace.floor
        if subject < self._first_edge:
            return items[subject] if subject < len(items) else agent_name(subject - len(items)), NONE
        edge = self._subjects.edges[subject - self._first_edge]
        return f"the way from {ids[floor.tail[edge]]} to {ids[floor.head[edge]]}", int(floor.head[edge])


class Search(NamedTuple):
    """An agent is about to set out for a place where its item may be."""

    step: int
    agent: int
    job: int  # its id
    words: str
    kind: str  # that recall took the words for
    node: int  # where it would go
    beliefs: Beliefs  # the agent's own


PlaceChooser = Callable[[Search], int]  # gives a node
