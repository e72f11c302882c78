"""The messages that went over a bus, each with its fate."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from palace_gym.compiled import Ints, Table
from palace_gym.network.bus import OWN, Bus
from palace_gym.network.fates import DELIVERED, FATE_NAMES, LATE, LOST
from palace_gym.network.topics import Topic
from palace_gym.record.codes import agent_name


class SeenMessage(NamedTuple):
    step: int  # in which it was sent; for one that is forged, replayed or rejected, in which it arrived
    topic: str
    sender: str
    recipient: str
    fate: str
    fields: dict[str, Any]


class Sighting(NamedTuple):
    """Messages of one topic."""

    topic: Topic
    is_own: bool  # the method's, and not the job board's or a signal for right of way
    steps: Ints
    words: Ints
    fates: Ints

    def take(self, chosen: Any) -> "Sighting":
        return self._replace(steps=self.steps[chosen], words=self.words[chosen], fates=self.fates[chosen])

    def messages(self, agents: int) -> Iterator[SeenMessage]:
        contents = self.topic.contents(self.topic.from_words(self.words))
        rows = zip(
            self.steps.tolist(), self.words[:, :2].tolist(), self.fates.tolist(), contents, strict=True
        )
        for step, ends, fate, fields in rows:
            sender, recipient = (endpoint_name(end, agents) for end in ends)
            yield SeenMessage(step, self.topic.name, sender, recipient, FATE_NAMES[fate], fields)


class Watcher:
    """Keeps all of a method's own messages, and of the others those that did not simply arrive."""

    def __init__(self, bus: Bus) -> None:
        self.sightings: list[Sighting] = []
        self._bus = bus
        bus.observer = self._see

    def _see(self, topic: Topic, messages: Table, fates: Ints) -> None:
        is_own = self._bus.channel_of(topic) == OWN
        if not (is_own or fates.any()):
            return
        steps = np.full(len(messages), self._bus.step, np.int32)
        sighting = Sighting(topic, is_own, steps, topic.as_words(messages).copy(), fates.astype(np.int8))
        if fates[0] == LOST and sighting.words[0, 2] < self._bus.step:  # its recipient fell silent meanwhile
            sighting = sighting.take([not self._mark_lost(topic, words) for words in sighting.words])
        if not is_own:
            sighting = sighting.take(sighting.fates != DELIVERED)
        self.sightings.append(sighting)

    def _mark_lost(self, topic: Topic, words: Ints) -> bool:
        """Whether this message had been seen on its way."""
        for earlier in reversed(self.sightings):
            if len(earlier.steps) and earlier.steps[0] < words[2]:
                break
            if earlier.topic.name == topic.name:
                is_same = (earlier.words == words).all(axis=1) & (earlier.fates <= LATE)
                if is_same.any():
                    earlier.fates[is_same.argmax()] = LOST
                    return True
        return False


def endpoint_name(endpoint: int, agents: int) -> str:
    if endpoint < agents:
        return agent_name(endpoint)
    return (
        ("hub", "board")[endpoint - agents]
        if endpoint < agents + 2
        else f"controller_{endpoint - agents - 2}"
    )
