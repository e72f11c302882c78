"""A method's messages as CSV."""

import json
from collections.abc import Iterator
from heapq import merge

import numpy as np

from palace_gym.errors import InputError
from palace_gym.files.cells import csv_text
from palace_gym.network.archive import RecordedMessages
from palace_gym.network.fates import DELIVERED, FATE_NAMES, FORGED, REJECTED, REPLAYED
from palace_gym.network.history import SeenMessage, Sighting
from palace_gym.record.codes import agent_name
from palace_gym.record.reader import Record

_AT_ONCE = 1_000
_ADDED = (FORGED, REPLAYED, REJECTED)  # the metrics count these among the board's messages too


def message_table(record: Record) -> Iterator[str]:
    """In the order of their steps. `fields` is JSON."""
    archive = RecordedMessages(record)
    agents = len(record.start["nodes"])
    if not archive.is_kept:
        raise InputError(f"{record.folder}: an earlier release recorded it, without messages. Run it again.")
    end = record.steps + 1 if archive.counted_from is None else archive.counted_from
    direct = _direct_link(min(end, record.steps), agents) if archive.is_direct else iter(())
    yield csv_text([SeenMessage._fields])
    for message in merge(direct, _on_the_bus(archive, end, agents), key=lambda message: message.step):
        yield csv_text([(*message[:-1], json.dumps(message.fields, ensure_ascii=False))])


def _on_the_bus(archive: RecordedMessages, end: int, agents: int) -> Iterator[SeenMessage]:
    for sightings in archive.sightings(0, end):
        topics = [
            _unpacked(each.take(each.is_own | np.isin(each.fates, _ADDED)), agents) for each in sightings
        ]
        yield from merge(*topics, key=lambda message: message.step)


def _unpacked(sighting: Sighting, agents: int) -> Iterator[SeenMessage]:
    for first in np.arange(0, len(sighting.steps), _AT_ONCE):
        yield from sighting.take(slice(first, first + _AT_ONCE)).messages(agents)


def _direct_link(steps: int, agents: int) -> Iterator[SeenMessage]:
    """A planner with a perfect link needs no bus, so these have no fields."""
    names = [agent_name(agent) for agent in range(agents)]
    for step in range(steps):
        yield from (SeenMessage(step, "report", name, "hub", FATE_NAMES[DELIVERED], {}) for name in names)
        yield from (SeenMessage(step, "command", "hub", name, FATE_NAMES[DELIVERED], {}) for name in names)
