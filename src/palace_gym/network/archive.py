"""Messages in a run's record, with the words in which agents said why they waited."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from palace_gym.compiled import Ints
from palace_gym.network.bus import Bus
from palace_gym.network.fates import FATE_NAMES
from palace_gym.network.history import Sighting, Watcher
from palace_gym.network.topics import Topic
from palace_gym.record.reader import Record
from palace_gym.record.writer import RecordWriter

FOLDER = "messages"
MOST_BYTES = 256 * 2**20  # of messages as they were sent; past that only counts are kept

_BYTES_PER_FILE = 8 * 2**20
_STEPS_PER_FILE = 2_000
_LONGEST_FLIGHT = 8  # steps, within which a message's fate may still change


class MessageWriter:
    """`is_direct` if a planner's reports and commands are only counted, as its link is perfect."""

    def __init__(self, writer: RecordWriter, bus: Bus, is_direct: bool) -> None:
        self._writer, self._watcher = writer, Watcher(bus)
        self._index: dict[str, Any] = {"direct": is_direct, "topics": [], "files": [], "counted_from": None}
        writer.manifest["messages"] = self._index
        self._numbers: dict[tuple[str, Any], int] = {}
        self._whys: list[tuple[int, int, str]] = []
        self._first = self._steps = 0  # that are not yet written, and that were taken
        self._weighed = self._waiting_bytes = self._written_bytes = 0

    def add_step(self, why: Mapping[int, str]) -> None:
        self._whys += [(self._steps, agent, words) for agent, words in why.items()]
        self._steps += 1
        sightings = self._watcher.sightings
        self._waiting_bytes += sum(each.words.nbytes for each in sightings[self._weighed :])
        self._weighed = len(sightings)
        settled = self._steps - _LONGEST_FLIGHT
        is_full = self._waiting_bytes >= _BYTES_PER_FILE or settled - self._first >= _STEPS_PER_FILE
        if is_full and settled > self._first:
            self._write_until(settled)

    def close(self) -> None:
        self._write_until(self._steps + 1)  # a step that failed may have sent some

    def _write_until(self, end: int) -> None:
        by_topic = defaultdict(list)
        sightings = [each for each in self._watcher.sightings if len(each.steps)]
        self._watcher.sightings = [each for each in sightings if each.steps[0] >= end]
        for each in sightings:
            if each.steps[0] < end:
                by_topic[self._number_of(each)].append(each)
        if self._written_bytes >= MOST_BYTES and self._index["counted_from"] is None:
            self._index["counted_from"] = self._first
        arrays = {}
        for number, parts in by_topic.items():
            fates = np.concatenate([part.fates for part in parts])
            self._count(number, fates)
            if self._index["counted_from"] is None:
                words = np.concatenate([part.words for part in parts])
                self._written_bytes += words.nbytes
                arrays[f"steps_{number}"] = np.concatenate([part.steps for part in parts])
                arrays[f"words_{number}"] = _narrowed(words)
                arrays[f"fates_{number}"] = fates
        if whys := [why for why in self._whys if why[0] < end]:
            self._whys = self._whys[len(whys) :]
            for key, column in zip(
                ("why_steps", "why_agents", "why_words"), zip(*whys, strict=True), strict=True
            ):
                arrays[key] = np.array(column)
        if arrays:
            name = f"{FOLDER}/{self._first:09d}.npz"
            self._writer.write_arrays(name, arrays)
            self._index["files"].append({"name": name, "first": self._first, "end": end})
        self._first = end
        self._weighed = self._waiting_bytes = 0

    def _number_of(self, sighting: Sighting) -> int:
        key = (sighting.topic.name, sighting.topic.row)
        if key not in self._numbers:
            self._numbers[key] = len(self._numbers)
            self._index["topics"].append(sighting.topic.to_dict() | {"own": sighting.is_own, "fates": {}})
        return self._numbers[key]

    def _count(self, number: int, fates: Ints) -> None:
        counts = self._index["topics"][number]["fates"]
        for name, count in zip(FATE_NAMES, np.bincount(fates).tolist(), strict=False):
            if count:
                counts[name] = counts.get(name, 0) + count


class RecordedMessages:
    def __init__(self, record: Record) -> None:
        self._record = record
        self._index = record.manifest.get("messages", {"direct": False, "topics": [], "files": []})
        self.is_kept = "messages" in record.manifest
        self.is_direct: bool = self._index["direct"]
        self.counted_from: int | None = self._index.get("counted_from")
        self.topics = [Topic.from_dict(each) for each in self._index["topics"]]

    @property
    def limit_notice(self) -> str | None:
        if self.counted_from is None:
            return None
        return (
            f"from step {self.counted_from:,} on the record only counts messages, in run.json, as they had "
            f"passed {MOST_BYTES // 2**20} MB."
        )

    def sightings(self, first: int, end: int) -> Iterator[list[Sighting]]:
        """Those of the steps from `first` up to `end`: for each stretch of steps, one for each topic."""
        for arrays in self._files(first, end):
            found = []
            for number, topic in enumerate(self.topics):
                if f"steps_{number}" in arrays:
                    steps, words, fates = (arrays[f"{key}_{number}"] for key in ("steps", "words", "fates"))
                    whole = Sighting(topic, self._index["topics"][number]["own"], steps, words, fates)
                    part = whole.take((first <= steps) & (steps < end))
                    found.append(part._replace(words=part.words.astype(np.int64)))
            yield found

    def whys(self, first: int, end: int) -> Iterator[tuple[int, int, str]]:
        """Each as a step, an agent and its words."""
        for arrays in self._files(first, end):
            if "why_steps" in arrays:
                columns = (arrays[f"why_{key}"].tolist() for key in ("steps", "agents", "words"))
                yield from (why for why in zip(*columns, strict=True) if first <= why[0] < end)

    def _files(self, first: int, end: int) -> Iterator[dict[str, Any]]:
        for file in self._index["files"]:
            if file["first"] < end and first < file["end"]:
                yield self._record.read_arrays(file["name"])


def _narrowed(words: Ints) -> Ints:
    """Fewer bytes to compress."""
    reach = max(int(words.max()), -int(words.min()))
    return words.astype(next((kind for kind in (np.int16, np.int32) if reach < np.iinfo(kind).max), np.int64))
