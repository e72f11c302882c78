"""Messages on the air: the radio's limits, a script's losses and the faults, in that order."""

import zlib
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from palace_gym.compiled import Flags, Ints, Table
from palace_gym.network.conditions import LINK, Conditions
from palace_gym.network.fates import DELIVERED, LOST, STRIKES, draw_fates, draw_lots, repeats
from palace_gym.network.radio import Radio
from palace_gym.network.topics import Topic

Script = Callable[[Topic, Table], Flags]  # which of these messages are lost


class Passage(NamedTuple):
    fates: Ints
    ticks: Ints  # [copy, message]: how long it takes, or NEVER_DUE


class Air:
    def __init__(
        self, key: int, first_controller: int, endpoints: int, radio: Radio | None, script: Script | None
    ) -> None:
        self.conditions: Conditions | None = None
        self.struck = Counter[str]()  # the messages that each fault has changed in this step
        self._key = key
        self._first_controller = first_controller
        self._radio = radio
        self._script = script
        self._sound_links = np.zeros(endpoints, LINK)
        self._spent = np.zeros(endpoints, np.int64)  # bytes, in this step
        self._pairs: dict[tuple[str, int], Ints] = {}  # by topic and tick: who has sent to whom

    @property
    def is_perfect(self) -> bool:
        return not (self.conditions or self._radio or self._script)

    def begin_step(self, conditions: Conditions | None) -> None:
        self.conditions = conditions
        self.struck.clear()
        self._pairs.clear()
        if self._radio:
            self._spent[:] = 0

    def lots(self, topic: Topic, words: Ints, tick: int) -> Ints:
        """From each message's topic, sender, recipient, tick, and how many such it has had before it."""
        pairs = words[:, 0] * len(self._spent) + words[:, 1]
        so_far = np.concatenate([self._pairs.get((topic.name, tick), pairs[:0]), pairs])
        self._pairs[topic.name, tick] = so_far
        lots = np.empty(len(words), np.int64)
        draw_lots(
            self._key, zlib.crc32(topic.name.encode()), tick, pairs, repeats(so_far)[-len(pairs) :], lots
        )
        return lots

    def carry(self, topic: Topic, words: Ints, lots: Ints, onboard: Table, size: int) -> Passage:
        """Each message takes `size` bytes of its sender's bandwidth."""
        fates = np.full(len(words), DELIVERED)
        if self._radio:
            self._radio.limit_range(words, onboard["node"], self._first_controller, fates)
            self._radio.limit_bandwidth(words[:, 0].copy(), size, self._spent, fates)
        if self._script:
            fates[self._script(topic, topic.from_words(words)) & (fates == DELIVERED)] = LOST
        ticks = np.empty((2, len(words)), np.int64)
        strikes = np.zeros(len(STRIKES), np.int64)
        links = self.conditions.links if self.conditions else self._sound_links
        draw_fates(links, words, lots, fates, ticks, strikes)
        self.struck.update(dict(zip(STRIKES, strikes.tolist(), strict=True)))
        return Passage(fates, ticks)
