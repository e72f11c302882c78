"""Whether a record holds a whole run, as it was written."""

from palace_gym.record.reader import DamagedRecordError, Record
from palace_gym.record.writer import MANIFEST

_FIX = "Restore it from a copy, or run it again."
_KEYS = {"scenario", "method", "seed", "versions", "roles", "edge_groups", "service_times", "causes"}
_KEYS |= {"status", "steps", "chunks", "files"}


def check_files(record: Record) -> None:
    if missing := sorted(_KEYS - record.manifest.keys()):
        raise DamagedRecordError(f"{record.folder / MANIFEST} was altered: it has no '{missing[0]}'. {_FIX}")
    for name in record.manifest["files"]:
        record.read(name)


def check_ending(record: Record, steps: int, decision_hash: str) -> None:
    """Takes the count and the hash of the steps that the record turned out to hold."""
    if record.manifest["status"] == "running":
        raise DamagedRecordError(
            f"{record.folder} is truncated: its run was killed after {steps:,} steps, or is still going."
        )
    metrics = record.manifest.get("metrics", {})
    written = max(record.steps, metrics.get("steps", 0))
    if steps < written:
        raise DamagedRecordError(
            f"{record.folder} is truncated: it holds {steps:,} of its {written:,} steps. {_FIX}"
        )
    if steps != record.steps or metrics.get("decision_hash") != decision_hash:
        raise DamagedRecordError(
            f"{record.folder} was altered: its steps do not have its decision hash. {_FIX}"
        )
