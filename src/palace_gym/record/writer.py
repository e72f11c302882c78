"""Writing a run's folder as the run goes, in constant memory."""

import hashlib
import io
import json
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.format import write_array
from numpy.typing import NDArray

from palace_gym.errors import InputError
from palace_gym.files.access import Access
from palace_gym.files.writing import write_whole
from palace_gym.record.contents import ON_SITES, PER_STEP, Arrays

FORMAT = 2
MANIFEST = "run.json"
SCENARIO = "scenario.json"
START = "start.npz"
PHEROMONES = "pheromones.npz"
FLOOR_ARRAYS = "floor.npz"
FLOOR_DATA = "floor.json"

_AGENT_STEPS_PER_CHUNK = 1_000_000
_MOST_STEPS_PER_CHUNK = 2_000


def chain_hash(digest: str, executed: NDArray[Any]) -> str:
    """The decision hash after one more step. Before the first it is the empty string."""
    return hashlib.sha256(digest.encode() + executed.astype("<i4", copy=False).tobytes()).hexdigest()


def seal_of(manifest: dict[str, Any]) -> str:
    """A checksum of the manifest, which holds those of the other files. It shows damage, not forgery."""
    rest = {key: value for key, value in manifest.items() if key != "seal"}
    return hashlib.sha256(json.dumps(rest, sort_keys=True).encode()).hexdigest()


def check_vacant(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"--out {folder}: this is a file. Name a new or empty folder.")
    if folder.is_dir() and any(folder.iterdir()):
        held = "another run" if (folder / MANIFEST).exists() else "other files"
        raise InputError(f"--out {folder}: the folder holds {held}. Name a new or empty one, or move it.")


class RecordWriter:
    """The manifest is rewritten after every chunk, so a killed run keeps all but its last steps."""

    def __init__(
        self,
        folder: Path,
        header: dict[str, Any],
        scenario: dict[str, Any],
        floor: dict[str, Any],
        start: Arrays,
        access: Access | None = None,
    ) -> None:
        """`access` is that of the store whose notes the record holds, if there is one."""
        check_vacant(folder)
        if access:
            access.create_folder(folder)
        self.folder = folder
        self.manifest = {
            "format": FORMAT,
            **header,
            "status": "running",
            "steps": 0,
            "chunks": [],
            "files": {},
        }
        self.steps_per_chunk = min(
            _MOST_STEPS_PER_CHUNK, max(1, _AGENT_STEPS_PER_CHUNK // len(start["nodes"]))
        )
        self.pending: list[Arrays] = []
        self.write(SCENARIO, json.dumps(scenario).encode())
        arrays = {key: value for key, value in floor.items() if isinstance(value, np.ndarray)}
        self.write_arrays(FLOOR_ARRAYS, arrays)
        self.write(FLOOR_DATA, json.dumps({key: floor[key] for key in floor if key not in arrays}).encode())
        self.write_arrays(START, start)
        self._write_manifest()

    def add_step(self, **arrays: NDArray[Any]) -> None:
        """Takes a row of each [step, agent] array, and the step's rows of each table."""
        self.pending.append(arrays)
        if len(self.pending) >= self.steps_per_chunk:
            self._flush()
            self._write_manifest()

    def close(self, status: str, **results: Any) -> None:
        self._flush()
        self.manifest.update(status=status, **results)
        self._write_manifest()

    def write(self, name: str, content: bytes) -> None:
        write_whole(self.folder / name, content)
        self.manifest["files"][name] = hashlib.sha256(content).hexdigest()

    def write_arrays(self, name: str, arrays: Arrays) -> None:
        """An `.npz` file; by hand, for quick compression and the same bytes on every run."""
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            for key, array in arrays.items():
                content = io.BytesIO()
                write_array(content, _packed(array), allow_pickle=False)
                archive.writestr(zipfile.ZipInfo(f"{key}.npy"), content.getvalue(), zipfile.ZIP_DEFLATED, 1)
        self.write(name, buffer.getvalue())

    def _flush(self) -> None:
        if not self.pending:
            return
        name = f"steps/{self.manifest['steps']:09d}.npz"
        arrays = {}
        for key in dict.fromkeys(key for step in self.pending for key in step):
            rows = [step[key] for step in self.pending if key in step]
            arrays[key] = np.stack(rows) if key in PER_STEP + ON_SITES else np.concatenate(rows)
        self.write_arrays(name, arrays)
        self.manifest["chunks"].append(name)
        self.manifest["steps"] += len(self.pending)
        self.pending = []

    def _write_manifest(self) -> None:
        sealed = self.manifest | {"seal": seal_of(self.manifest)}
        write_whole(self.folder / MANIFEST, json.dumps(sealed, indent=1) + "\n")


def _packed(array: NDArray[Any]) -> NDArray[Any]:
    """A table without the padding between its fields, which holds stray bytes."""
    names = array.dtype.names
    return array.astype([(name, array.dtype[name]) for name in names]) if names else array
