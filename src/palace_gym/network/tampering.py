"""The simulated adversaries: insiders who lie, and an outsider who forges and replays.

They know no protocol. They work on any topic, so a method of one's own meets them too.
"""

from collections import Counter
from typing import NamedTuple

import numpy as np

from palace_gym.compiled import Flags, Ints, Table
from palace_gym.network.conditions import Conditions
from palace_gym.network.topics import Topic

GENUINE, FORGED, REPLAYED = range(3)
_REMEMBERED_BATCHES = 20
_UNDERBID_FACTOR = 10


class MessageBatch(NamedTuple):
    """Messages of one topic on their way."""

    words: Ints
    seals: Ints
    due: Ints
    origin: Ints  # GENUINE, FORGED or REPLAYED: for the metrics alone

    def take(self, chosen: Ints | Flags) -> "MessageBatch":
        return MessageBatch(*(column[chosen] for column in self))


def joined(batches: list[MessageBatch]) -> MessageBatch:
    return batches[0] if len(batches) == 1 else MessageBatch(*map(np.concatenate, zip(*batches, strict=True)))


class Adversary:
    def __init__(self, key: int) -> None:
        self._rng = np.random.default_rng([key, 1])
        self._overheard: dict[str, list[MessageBatch]] = {}

    def lie(self, conditions: Conditions, topic: Topic, messages: Table, struck: Counter[str]) -> Ints:
        """Falsify what insiders send, before they sign it. Returns the senders who lied."""
        lied = np.zeros(len(messages), np.bool_)
        if "node" in topic.fields:
            lied = conditions.links["poisons"][messages["sender"]]
            messages["node"][lied] = self._rng.integers(conditions.nodes, size=int(lied.sum()))
            struck["COMMS-POISON"] += int(lied.sum())
        if "cost" in topic.fields:
            underbid = conditions.links["underbids"][messages["sender"]]
            costs = messages["cost"][underbid]
            messages["cost"][underbid] = np.minimum(costs, costs // _UNDERBID_FACTOR)
            struck["BID-SPOOF"] += int(underbid.sum())
            lied = lied | underbid
        return np.asarray(messages["sender"][lied])

    def inject(
        self, conditions: Conditions, topic: Topic, arriving: MessageBatch, step: int, is_signed: bool
    ) -> MessageBatch:
        """Add forgeries and replays just behind the messages that are arriving, where they hurt most."""
        spoof, replay = conditions.links["spoof"], conditions.links["replay"]
        if not (spoof.any() or replay.any()):
            return arriving
        overheard = self._overheard.setdefault(topic.name, [])
        extras = []
        if overheard:
            old = overheard[self._rng.integers(len(overheard))]
            # A forgery puts another message's content under this one's names.
            forged = arriving.take(self._by_chance(spoof[arriving.words[:, 0]]))
            contents = old.words[self._rng.integers(len(old.words), size=len(forged.words)), 3:]
            differs = (forged.words[:, 3:] != contents).any(axis=1)
            forged.words[:, 3:], forged.origin[:] = contents, FORGED
            replayed = old.take(self._by_chance(replay[old.words[:, 0]]))
            replayed.origin[:] = REPLAYED
            if not is_signed:  # nothing binds a plain message to its time
                replayed.words[:, 2] = step
            extras = [forged.take(differs), replayed]
        overheard[:] = [*overheard[1 - _REMEMBERED_BATCHES :], arriving]
        return joined([arriving, *extras])

    def _by_chance(self, chances: Ints) -> Flags:
        return np.asarray(self._rng.random(len(chances)) < chances)
