"""Agents' messages one by one, over a bus that carries them in batches."""

from collections import defaultdict
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from palace_gym.compiled import Ints, Table
from palace_gym.network.bus import Bus
from palace_gym.network.topics import Topic
from palace_gym.record.codes import agent_name


class Message(SimpleNamespace):
    """`sender`, the `step` at which it was sent, and the topic's fields. Lists arrive as tuples."""

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError("a message cannot be changed, as all who got it share it")

    def __getitem__(self, name: str) -> Any:
        return vars(self)[name]


class Mail:
    def __init__(self, bus: Bus) -> None:
        self._bus = bus
        self._topics: dict[str, Topic] = {}
        self._outgoing: dict[str, list[tuple[Table, Ints]]] = defaultdict(list)
        self._inboxes: dict[str, dict[int, list[Message]]] = {}

    def post(self, topic: Topic, message: Table, recipients: ArrayLike) -> None:
        if self._topics.setdefault(topic.name, topic).row != topic.row:
            raise ValueError(f"two topics with different fields are called '{topic.name}'; rename one")
        self._outgoing[topic.name].append((message, np.asarray(recipients, np.int64)))

    def send(self) -> None:
        for name, posted in self._outgoing.items():
            topic = self._topics[name]
            messages, recipients = zip(*posted, strict=True)
            words = np.concatenate([*map(topic.as_words, messages)]).repeat([*map(len, recipients)], axis=0)
            words[:, 1] = np.concatenate(recipients)
            self._bus.send(topic, topic.from_words(words))
        self._outgoing.clear()

    def collect(self) -> None:
        """What has arrived replaces what was in the inboxes."""
        self._inboxes = {
            name: _by_recipient(topic, self._bus.receive(topic)) for name, topic in self._topics.items()
        }

    def inbox(self, topic: Topic, agent: int) -> list[Message]:
        return list(self._inboxes.get(topic.name, {}).get(agent, ()))


def _by_recipient(topic: Topic, arrived: Table) -> dict[int, list[Message]]:
    """The copies of a broadcast lie side by side, and are unpacked once."""
    words = topic.as_words(arrived)
    differs = words[1:] != words[:-1]
    differs[:, 1] = False  # the recipient
    is_new = np.ones(len(words), np.bool_)
    is_new[1:] = differs.any(axis=1)
    distinct = topic.from_words(words[is_new])
    messages = [
        Message(
            sender=agent_name(sender), step=step, **{key: _immutable(value) for key, value in content.items()}
        )
        for sender, step, content in zip(
            distinct["sender"].tolist(), distinct["step"].tolist(), topic.contents(distinct), strict=True
        )
    ]
    inboxes = defaultdict(list)
    for recipient, index in zip(arrived["recipient"].tolist(), (is_new.cumsum() - 1).tolist(), strict=True):
        inboxes[recipient].append(messages[index])
    return inboxes


def _immutable(value: Any) -> Any:
    return tuple(value) if isinstance(value, list) else value
