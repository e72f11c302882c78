"""Reading a run's folder, and noticing when it is not what was written."""

import hashlib
import io
import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from palace_gym.compiled import Ints, Table
from palace_gym.errors import InputError
from palace_gym.record.codes import KINDS, LISTED, NONE
from palace_gym.record.contents import Arrays, Contents
from palace_gym.record.floor import RecordedFloor
from palace_gym.record.migration import from_format_1
from palace_gym.record.rows import EVENT, RELEASE, STOP
from palace_gym.record.writer import FLOOR_ARRAYS, FLOOR_DATA, FORMAT, MANIFEST, SCENARIO, START, seal_of


class DamagedRecordError(InputError):
    """A record that is truncated or altered."""


class Record:
    """A recorded run. Every file is checked against the manifest as it is read."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        if not (self.folder / MANIFEST).is_file():
            raise InputError(f"{folder}: no run is recorded here. Record one with `palace run --out DIR`.")
        try:
            self.manifest: dict[str, Any] = json.loads(self._bytes(MANIFEST))
            version = self.manifest["format"]
        except (ValueError, KeyError, TypeError):
            raise self._damaged(MANIFEST, "is truncated or altered") from None
        if version not in range(1, FORMAT + 1):
            raise InputError(
                f"{self.folder / MANIFEST}: it has format {version}, and this release reads up to {FORMAT}. "
                "Upgrade palace-gym."
            )
        if self.manifest.get("seal") != seal_of(self.manifest):
            raise self._damaged(MANIFEST, "was altered")
        stored = Contents(
            self.manifest,
            scenario=lambda: json.loads(self.read(SCENARIO)),
            floor=lambda: json.loads(self.read(FLOOR_DATA)) | self.read_arrays(FLOOR_ARRAYS),
            start=lambda: self.read_arrays(START),
            chunks=lambda: map(self.read_arrays, self.manifest["chunks"]),
        )
        self.contents = from_format_1(stored) if version == 1 else stored
        self.manifest = self.contents.manifest

    @property
    def steps(self) -> int:
        return int(self.manifest["steps"])

    @cached_property
    def scenario(self) -> dict[str, Any]:
        """The resolved scenario: its floor, policy and jobs are written out in it."""
        with self._as_written():
            return dict(self.contents.scenario())

    @cached_property
    def floor(self) -> RecordedFloor:
        with self._as_written():
            return RecordedFloor(self.contents.floor())

    @cached_property
    def start(self) -> Arrays:
        """Each agent's first node (`nodes`) and role (`roles`), and the `events` and `jobs` before step 0."""
        with self._as_written():
            return self.contents.start()

    def chunks(self) -> Iterator[Arrays]:
        """Runs of steps, in order: the [step, agent] arrays, with their rows of each table."""
        with self._as_written():
            yield from self.contents.chunks()

    def positions(self) -> Iterator[Ints]:
        """Where every agent stands at time 0, 1, ... `steps`. On a site, that changes when it arrives."""
        nodes = self.start["nodes"]
        yield nodes
        for chunk in self.chunks():
            for row in chunk.get("places", chunk["executed"]):
                nodes = np.where(row >= 0, row, nodes)
                yield nodes

    @cached_property
    def events(self) -> Table:
        return self.table("events", EVENT)

    @cached_property
    def jobs(self) -> Table:
        """Every job released; a job's id is its row."""
        return self.table("jobs", RELEASE)

    def stops_of(self, job: int) -> list[int]:
        """Its origin, the stops on the way, and its destination if it has one."""
        row = self.jobs[job]
        vias = self._stops["node"][self._stops["job"] == job]
        return [int(node) for node in (row["at"], *vias, row["to"]) if node != NONE]

    @cached_property
    def _stops(self) -> Table:
        return self.table("stops", STOP)

    def table(self, name: str, row: np.dtype[Any]) -> Table:
        """All its rows, in order. An optional table that the record lacks is empty."""
        parts = [part[name] for part in chain([self.start], self.chunks()) if name in part]
        return np.concatenate(parts) if parts else np.zeros(0, row)

    def job_name(self, job: int) -> str:
        """The name that the user gave it, else one that is the same under every method."""
        row = self.jobs[job]
        if row["stream"] == LISTED:
            return str(self.manifest["listed_jobs"][row["number"]])
        return f"{KINDS[row['kind']]}-{row['stream']}-{row['number']}"

    def holds(self, path: Path) -> bool:
        return path.resolve() in [
            (self.folder / name).resolve() for name in (MANIFEST, *self.manifest["files"])
        ]

    def read(self, name: str) -> bytes:
        content = self._bytes(name)
        if name.endswith(".jsonl") and self._is_altered(name, content):
            content = content.replace(b"\r\n", b"\n")  # as git leaves it on Windows
        if self._is_altered(name, content):
            raise self._damaged(name, "is truncated or altered")
        return content

    def read_arrays(self, name: str) -> Arrays:
        content = self.read(name)
        try:
            with np.load(io.BytesIO(content), allow_pickle=False) as archive:
                return dict(archive)
        except (ValueError, EOFError, zipfile.BadZipFile, zlib.error):
            raise self._damaged(name, "is truncated or altered") from None

    @contextmanager
    def _as_written(self) -> Iterator[None]:
        try:
            yield
        except (LookupError, TypeError, ValueError) as error:
            if isinstance(error, DamagedRecordError):
                raise
            raise self._damaged("", f"was altered: it holds what no run writes ({error!r})") from None

    def _is_altered(self, name: str, content: bytes) -> bool:
        return bool(hashlib.sha256(content).hexdigest() != self.manifest["files"].get(name))

    def _bytes(self, name: str) -> bytes:
        try:
            return (self.folder / name).read_bytes()
        except FileNotFoundError:
            raise self._damaged(name, "is missing, so the record is truncated") from None
        except OSError as error:
            raise InputError(
                f"{self.folder / name}: cannot read it ({error.strerror}). Check its rights."
            ) from None

    def _damaged(self, name: str, problem: str) -> DamagedRecordError:
        return DamagedRecordError(f"{self.folder / name} {problem}. Restore it from a copy, or run it again.")
