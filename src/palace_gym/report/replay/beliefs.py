"""Items and beliefs for the replay."""

from typing import Any

import numpy as np

from palace_gym.palace.reliability import Reliability
from palace_gym.record import fleet_memory
from palace_gym.record.reader import Record
from palace_gym.report.replay.packing import packed


def beliefs_until(record: Record, last: int) -> dict[str, Any] | None:
    """None for a run without a fleet memory."""
    header = record.manifest.get("fleet_memory")
    if not header:
        return None
    tables = {}
    for name, row in fleet_memory.TABLES.items():
        rows = record.table(name, row)
        rows = rows if name == "requests" else rows[rows["step"] <= last]
        tables[name] = {key: rows[key] for key in row.names or ()}
    shares = np.stack([tables["leads"][name] for name in Reliability._fields], axis=1) / 100
    verdicts, numbers = np.unique(
        [Reliability(*each).verdict for each in shares.tolist()], return_inverse=True
    )
    tables["leads"]["verdict"] = numbers
    return dict(header) | {
        "matches": record.scenario["items"]["resolved"]["matches"] if header["items"] else {},
        "verdicts": verdicts.tolist(),
        "codes": {name: getattr(fleet_memory, name) for name in ("BELIEF", "STORE")},
        "tables": {name: packed(**columns) for name, columns in tables.items()},
    }
