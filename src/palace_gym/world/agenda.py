"""What each inquiry or fetch asks. It depends on the seed alone, so every method meets the same."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from palace_gym.compiled import Ints, Table
from palace_gym.record.codes import LISTED


class Agenda(NamedTuple):
    wordings: list[str]  # of all the scenario's questions
    of_streams: dict[int, range]  # the questions that each stream draws from
    of_listed: dict[int, int]  # by a listed job's number

    def question(self, job: Table, key: int) -> int:
        """A stream asks all its questions once, in a seeded order, before it asks any again."""
        stream, number = int(job["stream"]), int(job["number"])
        if stream == LISTED:
            return self.of_listed[number]
        pool = self.of_streams[stream]
        lap, turn = divmod(number, len(pool))
        return int(pool[_order(key, stream, lap, len(pool))[turn]])


@lru_cache(maxsize=64)
def _order(key: int, stream: int, lap: int, count: int) -> Ints:
    return np.random.default_rng([key, stream, lap]).permutation(count)
