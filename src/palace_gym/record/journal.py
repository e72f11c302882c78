"""The journal of inquiries: what agents were asked, recalled and read, as JSON Lines in a run's folder."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from palace_gym.record.reader import DamagedRecordError, Record
from palace_gym.record.writer import RecordWriter

FOLDER = "inquiries"

_ENTRIES_PER_FILE = 5_000


class JournalWriter:
    def __init__(self, writer: RecordWriter) -> None:
        self._writer = writer
        self._lines = list[str]()
        self._files = 0

    def add(self, entries: Sequence[dict[str, Any]]) -> None:
        self._lines += [json.dumps(entry, ensure_ascii=False) + "\n" for entry in entries]
        if len(self._lines) >= _ENTRIES_PER_FILE:
            self.flush()

    def flush(self) -> None:
        if self._lines:
            self._writer.write(f"{FOLDER}/{self._files:06d}.jsonl", "".join(self._lines).encode())
            self._lines = []
            self._files += 1


def read_journal(record: Record) -> Iterator[dict[str, Any]]:
    """Each entry has `step`, `event` and `agent`. A run without inquiries has none."""
    for name in sorted(name for name in record.manifest["files"] if name.startswith(f"{FOLDER}/")):
        for line in record.read(name).splitlines():
            try:
                entry = json.loads(line)
                entry["step"], entry["event"], entry["agent"]
            except (ValueError, KeyError, TypeError):
                raise DamagedRecordError(
                    f"{record.folder / name} was altered. Restore it from a copy, or run it again."
                ) from None
            yield entry
