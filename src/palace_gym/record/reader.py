"""Reading a run's folder, and noticing when it is not what was written."""

import hashlib
import io
import json
import zipfile
import zlib
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from palace_gym.compiled import Ints, Table
from palace_gym.errors import InputError
from palace_gym.record.codes import KINDS, LISTED
from palace_gym.record.writer import FORMAT, MANIFEST, SCENARIO, START, seal_of

Arrays = dict[str, NDArray[Any]]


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
        if version == 1:
            self.manifest["service_times"] = "of completed jobs"

    @property
    def steps(self) -> int:
        return int(self.manifest["steps"])

    @cached_property
    def scenario(self) -> dict[str, Any]:
        """The resolved scenario: its floor, policy and jobs are written out in it."""
        return dict(json.loads(self.read(SCENARIO)))

    @cached_property
    def start(self) -> Arrays:
        """Each agent's first node (`nodes`) and role (`roles`), and the `events` and `jobs` before step 0."""
        return self.read_arrays(START)

    def chunks(self) -> Iterator[Arrays]:
        """Runs of steps, in order: the arrays of PER_STEP, with their `events` and released `jobs`."""
        return map(self.read_arrays, self.manifest["chunks"])

    def positions(self) -> Iterator[Ints]:
        """Every agent's node at time 0, 1, ... `steps`."""
        nodes = self.start["nodes"]
        yield nodes
        for chunk in self.chunks():
            for executed in chunk["executed"]:
                nodes = np.where(executed >= 0, executed, nodes)
                yield nodes

    @cached_property
    def events(self) -> Table:
        return self._whole("events")

    @cached_property
    def jobs(self) -> Table:
        """Every job released; a job's id is its row."""
        return self._whole("jobs")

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
        if hashlib.sha256(content).hexdigest() != self.manifest["files"].get(name):
            raise self._damaged(name, "is truncated or altered")
        return content

    def read_arrays(self, name: str) -> Arrays:
        content = self.read(name)
        try:
            with np.load(io.BytesIO(content), allow_pickle=False) as archive:
                return dict(archive)
        except (ValueError, EOFError, zipfile.BadZipFile, zlib.error):
            raise self._damaged(name, "is truncated or altered") from None

    def _whole(self, key: str) -> Table:
        return np.concatenate([self.start[key], *(chunk[key] for chunk in self.chunks())])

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
