"""The bus: ten ticks a step, and on a perfect network one tick a message."""

from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np

from palace_gym.compiled import Flags, Ints, Table
from palace_gym.network.air import Air, Passage, Script
from palace_gym.network.alarms import Alarms
from palace_gym.network.conditions import Conditions
from palace_gym.network.fates import DELIVERED, FORGED, LOST, NEVER_DUE, REJECTED, REPLAYED
from palace_gym.network.radio import Radio
from palace_gym.network.signing import SEAL_WORDS, Signer
from palace_gym.network.tampering import Adversary, MessageBatch, joined, lie
from palace_gym.network.topics import Topic

TICKS = 10

# Whose messages they are, as the prefix of their metrics.
OWN, BOARD, SIGNALLING = "", "board_", "signal_"

REQUEST = Topic("request")
ANSWER = Topic("answer")
_REQUEST_TICKS = (0, 3, 6)  # an unanswered request is repeated

Observer = Callable[[Topic, Table, Ints], None]  # told of messages and their fates


class Bus:
    """Endpoints are the agents by number, then `hub`, `board`, and `first_controller` + a zone.

    A method uses `send`, `wait`, `receive` and `flag`. What is not read within a step of arriving is gone.
    """

    onboard: Table  # each agent's own row, for the part of a protocol that runs on that agent

    def __init__(
        self,
        agents: int,
        zones: int,
        key: int,
        is_signed: bool,
        radio: Radio | None = None,
        script: Script | None = None,
    ) -> None:
        self.hub, self.board, self.first_controller = agents, agents + 1, agents + 2
        self.endpoints = self.first_controller + zones
        self.step = self.tick = 0
        self.alarms = Alarms(self.endpoints)
        self.observer: Observer | None = None
        self.overrun: str | None = None  # the first wait for more ticks than were left, in words
        self._air = Air(key, self.first_controller, self.endpoints, radio, script)
        self._signer = Signer(key, self.endpoints) if is_signed else None
        self._adversary = Adversary()
        self._in_flight: dict[str, list[MessageBatch]] = {}
        self._channels: dict[str, str] = {}  # by topic
        self._counts = Counter[str]()

    @property
    def ticks_left(self) -> int:
        return (self.step + 1) * TICKS - self.tick

    @property
    def struck(self) -> Counter[str]:
        """The messages that each fault has changed in this step."""
        return self._air.struck

    @property
    def is_perfect(self) -> bool:
        """In this step."""
        return self._air.is_perfect

    def begin_step(self, step: int, conditions: Conditions | None, onboard: Table) -> None:
        """`conditions` is None while no fault is on."""
        self.step = step
        self.tick = step * TICKS
        self.onboard = onboard
        self._air.begin_step(conditions)
        self.alarms.raised.clear()
        for batches in self._in_flight.values():
            batches[:] = [batch for batch in batches if batch.due.max() > self.tick - TICKS]

    def wait(self, ticks: int = 1) -> None:
        """Let time pass, at most to the end of the step."""
        if ticks > self.ticks_left and not self.overrun:
            self.overrun = (
                f"in step {self.step:,} the method waited for {ticks:,} ticks with {self.ticks_left} left. "
                f"A step has {TICKS}, so what is sent after the last arrives in the next step."
            )
        self.tick += max(0, min(ticks, self.ticks_left))

    def send(self, topic: Topic, messages: Table, channel: str = OWN) -> None:
        if not len(messages):
            return
        if messages.dtype != topic.row:
            raise TypeError(f"these are no '{topic.name}' messages; make them with the topic's `compose`")
        words = topic.as_words(np.ascontiguousarray(messages)).copy()
        words[:, 2] = self.step
        if words[:, :2].min() < 0 or words[:, :2].max() >= self.endpoints:
            raise IndexError(f"a '{topic.name}' message names an endpoint outside 0 to {self.endpoints - 1}")
        self.count(topic, len(words), channel)
        is_perfect = self.is_perfect
        lots = np.zeros(len(words), np.int64) if is_perfect else self._air.lots(topic, words, self.tick)
        if conditions := self._air.conditions:
            liars = lie(conditions, topic, topic.from_words(words), lots, self.struck)
            self.alarms.note_falsehood(liars, self.step)
        seals = self._signer.seal(topic.name, words) if self._signer else words[:, :0]
        due = np.full(len(words), self.tick + 1)
        batch = MessageBatch(words, seals, due, lots, np.zeros(len(words), np.int8))
        if is_perfect:
            self._tell(topic, words, DELIVERED)
        else:
            ticks = self._carry(topic, words, lots).ticks
            copies, sent = np.nonzero(ticks != NEVER_DUE)
            batch = batch.take(sent)._replace(due=self.tick + ticks[copies, sent])
        if len(batch.due):
            self._in_flight.setdefault(topic.name, []).append(batch)

    def receive(self, topic: Topic) -> Table:
        """The messages that have arrived, for all recipients, in the order of their arrival."""
        batches = self._in_flight.get(topic.name)
        if not batches:
            return topic.blank(0)
        batch = joined(batches)
        is_due = batch.due <= self.tick
        if is_due.all() and len(batches) == 1 and not (self._air.conditions or self._signer):
            batches.clear()
            return topic.from_words(batch.words)
        batches[:] = [] if is_due.all() else [batch.take(~is_due)]
        due = np.flatnonzero(is_due)
        return topic.from_words(self._deliver(topic, batch.take(due[batch.due[due].argsort(kind="stable")])))

    def flag(self, event: int, agents: Ints) -> None:
        """A detector suspects these agents."""
        if len(agents):
            self.alarms.flag(event, agents, self.step)

    def count(self, topic: Topic, messages: int, channel: str = OWN) -> None:
        """`send` does this. On a perfect network a runtime may count what it has no need to send."""
        self._channels[topic.name] = channel
        self._counts[f"{channel}messages_sent"] += messages
        self._counts[f"{channel}bytes_sent"] += messages * self._size(topic)

    def channel_of(self, topic: Topic) -> str:
        return self._channels[topic.name]

    def signal(self, askers: Ints, partners: Ints) -> Flags:
        """Which askers get their partner's answer. This phase has ten ticks of its own."""
        if self.is_perfect:
            self.count(REQUEST, len(askers), SIGNALLING)
            self.count(ANSWER, len(askers), SIGNALLING)
            return np.ones(len(askers), np.bool_)
        answered_at = np.full(len(askers), TICKS + 1)
        for start in _REQUEST_TICKS:
            waiting = np.flatnonzero(answered_at > start)
            heard_at = self._signal(REQUEST, askers[waiting], partners[waiting], start) + start
            waiting, heard_at = waiting[heard_at < TICKS], heard_at[heard_at < TICKS]
            back_at = self._signal(ANSWER, partners[waiting], askers[waiting], start) + heard_at
            answered_at[waiting] = np.minimum(answered_at[waiting], back_at)
        return answered_at <= TICKS

    def metrics(self) -> dict[str, Any]:
        names = [
            channel + name
            for channel in (OWN, BOARD, SIGNALLING)
            for name in ("messages_sent", "messages_lost", "bytes_sent")
        ]
        names += ["messages_forged", "messages_replayed", "messages_tampered_delivered"]
        metrics: dict[str, Any] = {name: self._counts[name] for name in names}
        metrics["messages_rejected"] = dict(self._signer.rejected) if self._signer else None
        return metrics | self.alarms.metrics()

    def _size(self, topic: Topic) -> int:
        return topic.row.itemsize + (8 * SEAL_WORDS if self._signer else 0)

    def _signal(self, topic: Topic, senders: Ints, recipients: Ints, tick: int) -> Ints:
        """The ticks that each takes; more than the phase has, if it is lost."""
        if not len(senders):
            return senders
        words = topic.as_words(topic.compose(senders, recipients, step=self.step))
        self.count(topic, len(words), SIGNALLING)
        ticks = self._carry(topic, words, self._air.lots(topic, words, self.step * TICKS + tick)).ticks[0]
        return np.where(ticks == NEVER_DUE, TICKS + 1, ticks)

    def _carry(self, topic: Topic, words: Ints, lots: Ints) -> Passage:
        channel = self._channels[topic.name]
        size = 0 if channel == BOARD else self._size(topic)  # the board has a transmitter of its own
        passage = self._air.carry(topic, words, lots, self.onboard, size)
        self._counts[f"{channel}messages_lost"] += int((passage.ticks[0] == NEVER_DUE).sum())
        self._tell(topic, words, passage.fates)
        return passage

    def _tell(self, topic: Topic, words: Ints, fates: Ints | int) -> None:
        if self.observer and len(words):
            self.observer(topic, topic.from_words(words), np.full(len(words), fates))

    def _deliver(self, topic: Topic, batch: MessageBatch) -> Ints:
        if (conditions := self._air.conditions) and len(batch.due):
            is_heard = ~conditions.links["silent"][batch.words[:, 1]]
            if not is_heard.all():  # a recipient has fallen silent meanwhile
                self._counts[f"{self._channels[topic.name]}messages_lost"] += int((~is_heard).sum())
                self._tell(topic, batch.words[~is_heard], LOST)
                batch = batch.take(is_heard)
            if len(batch.due):
                batch = self._adversary.inject(conditions, topic, batch, self.step, self._signer is not None)
            forged, replayed = (int((batch.origin == origin).sum()) for origin in (FORGED, REPLAYED))
            self._counts.update(messages_forged=forged, messages_replayed=replayed)
            self.struck.update({"ID-SPOOF": forged, "REPLAY": replayed})
        if self._signer:
            is_admitted = self._signer.admit(topic.name, batch.words, batch.seals, self.step)
            self._tell(topic, batch.words[~is_admitted], REJECTED)
            batch = batch.take(is_admitted)
        if (tampered := batch.origin != DELIVERED).any():
            self._counts["messages_tampered_delivered"] += int(tampered.sum())
            self.alarms.note_falsehood(batch.words[tampered, 0], self.step)
            self._tell(topic, batch.words[tampered], batch.origin[tampered])
        return batch.words.copy()  # the adversary remembers the original
