"""Messages for the replay: who sent what to whom, and its fate. Their fields are left to `palace explain`."""

from typing import Any

import numpy as np

from palace_gym.compiled import Ints
from palace_gym.network.archive import RecordedMessages
from palace_gym.network.fates import FATE_NAMES
from palace_gym.record.reader import Record

MOST_MESSAGES = 500_000
_COLUMNS = ("step", "topic", "sender", "recipient", "fate")


def messages_between(record: Record, first: int, end: int) -> tuple[dict[str, Any], dict[str, Ints]]:
    """Their names and the agents' reasons, and their columns in the order of steps."""
    archive = RecordedMessages(record)
    topics = [topic.name for topic in archive.topics]
    parts = [np.zeros((0, len(_COLUMNS)), np.int32)]
    for sightings in archive.sightings(first, end):
        for each in sightings:
            topic = np.full(len(each.steps), topics.index(each.topic.name))
            parts.append(np.column_stack([each.steps, topic, each.words[:, :2], each.fates]).astype(np.int32))
        if sum(map(len, parts)) > MOST_MESSAGES:
            break
    rows = np.concatenate(parts)
    rows = rows[rows[:, 0].argsort(kind="stable")]
    until = int(rows[MOST_MESSAGES, 0]) if len(rows) > MOST_MESSAGES else archive.counted_from
    said = {f"{step} {agent}": words for step, agent, words in archive.whys(first, end)}
    words = {"topics": topics, "fates": FATE_NAMES, "until": until, "said": said}
    return words, dict(zip(_COLUMNS, rows[:MOST_MESSAGES].T, strict=True))
