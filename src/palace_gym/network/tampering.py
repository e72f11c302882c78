"""The simulated adversaries: insiders who lie, and an outsider who forges and replays.

They know no protocol. They work on any topic, so a method of one's own meets them too.
"""

from collections import Counter
from typing import NamedTuple

import numpy as np

from palace_gym.compiled import Flags, Ints, Table
from palace_gym.network.conditions import Conditions
from palace_gym.network.fates import FALSE_PLACE, FORGED, REPLAY, REPLAYED, SOURCE, SPOOF, uniforms
from palace_gym.network.topics import Field, Topic

_REMEMBERED_BATCHES = 20
_UNDERBID_FACTOR = 10


class MessageBatch(NamedTuple):
    """Messages of one topic on their way."""

    words: Ints
    seals: Ints
    due: Ints
    lots: Ints
    origin: Ints  # FORGED or REPLAYED; DELIVERED for a genuine one

    def take(self, chosen: Ints | Flags) -> "MessageBatch":
        return MessageBatch(*(column[chosen] for column in self))


def joined(batches: list[MessageBatch]) -> MessageBatch:
    return batches[0] if len(batches) == 1 else MessageBatch(*map(np.concatenate, zip(*batches, strict=True)))


def lie(conditions: Conditions, topic: Topic, messages: Table, lots: Ints, struck: Counter[str]) -> Ints:
    """Falsify what insiders send, before they sign it. Returns the senders who lied."""
    lied = np.zeros(len(messages), np.bool_)
    if topic.declared.get("node") == Field("node", int):
        lied = conditions.links["poisons"][messages["sender"]]
        messages["node"][lied] = _pick(lots[lied], FALSE_PLACE, conditions.nodes)
        struck["COMMS-POISON"] += int(lied.sum())
    if "cost" in topic.declared and topic.declared["cost"].kind is not str:
        underbid = conditions.links["underbids"][messages["sender"]]
        costs = messages["cost"][underbid]
        messages["cost"][underbid] = np.minimum(
            costs, costs / _UNDERBID_FACTOR if costs.dtype.kind == "f" else costs // _UNDERBID_FACTOR
        )
        struck["BID-SPOOF"] += int(underbid.sum())
        lied = lied | underbid
    return np.asarray(messages["sender"][lied])


class Adversary:
    def __init__(self) -> None:
        self._overheard: dict[str, list[MessageBatch]] = {}

    def inject(
        self, conditions: Conditions, topic: Topic, arriving: MessageBatch, step: int, is_signed: bool
    ) -> MessageBatch:
        """Add forgeries and replays just behind the messages that are arriving, where they hurt most."""
        links = conditions.links
        if not (links["spoof"].any() or links["replay"].any()):
            return arriving
        overheard = self._overheard.setdefault(topic.name, [])
        extras = []
        if overheard:
            old = joined(overheard)
            senders, lots = arriving.words[:, 0], arriving.lots
            forged = _forged(topic, arriving.take(uniforms(lots, SPOOF) < links["spoof"][senders]), old)
            replayed = old.take(_pick(lots, SOURCE, len(old.due)))
            replayed = replayed.take(uniforms(lots, REPLAY) < links["replay"][replayed.words[:, 0]])
            replayed = replayed.take(~links["silent"][replayed.words[:, 1]])
            replayed.origin[:] = REPLAYED
            if not is_signed:  # nothing binds a plain message to its time
                replayed.words[:, 2] = step
            extras = [forged, replayed]
        overheard[:] = [*overheard[1 - _REMEMBERED_BATCHES :], arriving]
        return joined([arriving, *extras])


def _forged(topic: Topic, genuine: MessageBatch, old: MessageBatch) -> MessageBatch:
    """Other messages' content under these ones' names. A stale ballot would be ignored, so it is outbid."""
    words = old.words[_pick(genuine.lots, SOURCE, len(old.due))]
    words[:, :3] = genuine.words[:, :3]
    if "term" in topic.fields:
        topic.from_words(words)["term"] = topic.from_words(genuine.words)["term"] + 1
    forged = genuine._replace(words=words, origin=np.full(len(words), FORGED, np.int8))
    return forged.take((words != genuine.words).any(axis=1))


def _pick(lots: Ints, purpose: int, count: int) -> Ints:
    return (uniforms(lots, purpose) * count).astype(np.int64)
