"""The bus: ten ticks a step, and on a perfect network one tick a message."""

from collections import Counter
from typing import Any

import numpy as np

from palace_gym.compiled import Ints, Table
from palace_gym.network.alarms import Alarms
from palace_gym.network.conditions import FATES, LOST, Conditions, draw_fates
from palace_gym.network.signing import Signer
from palace_gym.network.tampering import FORGED, GENUINE, REPLAYED, Adversary, MessageBatch, joined
from palace_gym.network.topics import Topic

TICKS = 10


class Bus:
    """Endpoints are the agents by number, then `hub`, `board`, and `first_controller` + a zone.

    A method uses `send`, `wait`, `receive` and `flag`. What is not read within a step of arriving is gone.
    """

    onboard: Table  # each agent's own row, for the part of a protocol that runs on that agent

    def __init__(self, agents: int, zones: int, key: int, is_signed: bool) -> None:
        self.hub, self.board, self.first_controller = agents, agents + 1, agents + 2
        self.endpoints = self.first_controller + zones
        self.leader = self.hub  # whom a hub crash would strike; a method without a hub keeps it current
        self.step = self.tick = 0
        self.alarms = Alarms(self.endpoints)
        self._key = key
        self._conditions: Conditions | None = None
        self._signer = Signer(key, self.endpoints) if is_signed else None
        self._adversary = Adversary(key)
        self._in_flight: dict[str, list[MessageBatch]] = {}
        self._counts = Counter[str]()
        self.struck = Counter[str]()  # the messages that each fault has changed in this step

    @property
    def ticks_left(self) -> int:
        return (self.step + 1) * TICKS - self.tick

    def begin_step(self, step: int, conditions: Conditions | None, onboard: Table) -> None:
        """`conditions` is None while the network is perfect."""
        self.step, self.tick, self._conditions, self.onboard = step, step * TICKS, conditions, onboard
        self.alarms.raised.clear()
        self.struck.clear()
        for batches in self._in_flight.values():
            batches[:] = [batch for batch in batches if batch.due.max() > self.tick - TICKS]

    def wait(self, ticks: int = 1) -> None:
        """Let time pass, at most to the end of the step."""
        self.tick += max(0, min(ticks, self.ticks_left))

    def send(self, topic: Topic, messages: Table) -> None:
        if not len(messages):
            return
        if messages.dtype != topic.row:
            raise TypeError(f"these are no '{topic.name}' messages; make them with the topic's `compose`")
        words = topic.as_words(np.ascontiguousarray(messages)).copy()
        words[:, 2] = self.step
        if words[:, :2].min() < 0 or words[:, :2].max() >= self.endpoints:
            raise IndexError(f"a '{topic.name}' message names an endpoint outside 0 to {self.endpoints - 1}")
        if self._conditions:
            liars = self._adversary.lie(self._conditions, topic, topic.from_words(words), self.struck)
            self.alarms.note_falsehood(liars, self.step)
        seals = self._signer.seal(topic.name, words) if self._signer else words[:, :0]
        batch = MessageBatch(words, seals, np.full(len(words), self.tick + 1), np.zeros(len(words), np.int8))
        if self._conditions:
            batch = self._through_faults(self._conditions, batch)
        self._counts["sent"] += len(words)
        if len(batch.due):
            self._in_flight.setdefault(topic.name, []).append(batch)

    def receive(self, topic: Topic) -> Table:
        """The messages that have arrived, for all recipients, in the order of their arrival."""
        batches = self._in_flight.get(topic.name)
        if not batches:
            return topic.blank(0)
        batch = joined(batches)
        is_due = batch.due <= self.tick
        if is_due.all() and len(batches) == 1 and not (self._conditions or self._signer):
            batches.clear()
            return topic.from_words(batch.words)
        batches[:] = [] if is_due.all() else [batch.take(~is_due)]
        due = np.flatnonzero(is_due)
        return topic.from_words(self._deliver(topic, batch.take(due[batch.due[due].argsort(kind="stable")])))

    def flag(self, event: int, agents: Ints) -> None:
        """A detector suspects these agents."""
        if len(agents):
            self.alarms.flag(event, agents, self.step)

    def metrics(self) -> dict[str, Any]:
        names = ("sent", "lost", "forged", "replayed", "tampered_delivered")
        metrics: dict[str, Any] = {f"messages_{name}": self._counts[name] for name in names}
        metrics["messages_rejected"] = dict(self._signer.rejected) if self._signer else None
        return metrics | self.alarms.metrics()

    def _through_faults(self, conditions: Conditions, batch: MessageBatch) -> MessageBatch:
        due = np.empty((2, len(batch.due)), np.int64)
        fates = np.zeros(len(FATES), np.int64)
        draw_fates(conditions.links, self._key, self._counts["sent"], self.tick, batch.words, due, fates)
        self.struck.update(dict(zip(FATES, fates.tolist(), strict=True)))
        self._counts["lost"] += int((due[0] == LOST).sum())
        copies, messages = np.nonzero(due != LOST)
        return batch.take(messages)._replace(due=due[copies, messages])

    def _deliver(self, topic: Topic, batch: MessageBatch) -> Ints:
        if self._conditions and len(batch.due):
            is_heard = ~self._conditions.links["silent"][batch.words[:, 1]]
            self._counts["lost"] += int((~is_heard).sum())
            batch = batch.take(is_heard)
            if len(batch.due):
                batch = self._adversary.inject(
                    self._conditions, topic, batch, self.step, self._signer is not None
                )
                batch = batch.take(~self._conditions.links["silent"][batch.words[:, 1]])
            forged, replayed = (int((batch.origin == origin).sum()) for origin in (FORGED, REPLAYED))
            self._counts.update(forged=forged, replayed=replayed)
            self.struck.update({"ID-SPOOF": forged, "REPLAY": replayed})
        if self._signer:
            batch = batch.take(self._signer.admit(topic.name, batch.words, batch.seals, self.step))
        if (tampered := batch.origin != GENUINE).any():
            self._counts["tampered_delivered"] += int(tampered.sum())
            self.alarms.note_falsehood(batch.words[tampered, 0], self.step)
        return batch.words.copy()  # the adversary remembers the original
