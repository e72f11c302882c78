"""Format 1 as format 2. Nothing else knows of format 1."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from palace_gym.compiled import Ints
from palace_gym.palace.graph import Palace
from palace_gym.record import codes
from palace_gym.record.codes import CLEAR, NONE
from palace_gym.record.contents import Arrays, Contents
from palace_gym.record.floor import floor_entries
from palace_gym.record.rows import RELEASE


def from_format_1(old: Contents) -> Contents:
    """Format 1 had no sites. It told why a decision was changed, and of other waits only a lack of plans."""
    renamed = {"edge_groups" if key == "shutters" else key: value for key, value in old.manifest.items()}
    if "metrics" in renamed:
        renamed["metrics"] = _with_new_invariants(renamed["metrics"])
    return old._replace(
        manifest=renamed | {"service_times": "of completed jobs", "causes": "of changed decisions"},
        floor=lambda: floor_entries(Palace.from_dict(old.scenario()["palace"])),
        start=lambda: _with_new_tables(old.start()),
        chunks=lambda: _chunks(old),
    )


def _with_new_invariants(metrics: dict[str, Any]) -> dict[str, Any]:
    """Without a site, nothing breaks those of blocks and batteries."""
    zeros = dict.fromkeys(codes.INVARIANTS, 0)
    return metrics | {key: zeros | counts for key, counts in metrics.items() if key.endswith("_by_invariant")}


def _chunks(old: Contents) -> Iterator[Arrays]:
    first = 0
    places = old.start()["nodes"]
    for chunk in old.chunks():
        executed = chunk["executed"]
        reasons = chunk["reasons"]
        events = chunk["events"]
        causes = np.where(executed == codes.WAIT, reasons, np.where(executed < 0, codes.WORKING, CLEAR))
        unplanned = events[events["kind"] == codes.NO_PLAN]
        steps = (unplanned["step"] - first, unplanned["agent"])
        causes[steps] = np.where(executed[steps] == codes.WAIT, codes.UNPLANNED, causes[steps])
        blockers = np.full(executed.shape, NONE, np.int32)
        for row, decisions in enumerate(executed):
            after = np.where(decisions >= 0, decisions, places)
            is_blocked = (reasons[row] == codes.CAPACITY) | (reasons[row] == codes.SWAP)
            for agent in np.flatnonzero(is_blocked).tolist():
                blockers[row, agent] = _blocker(agent, places, after, chunk["proposed"][row], reasons[row])
            places = after
        first += len(executed)
        yield _with_new_tables(chunk) | {"causes": causes.astype(np.int8), "blockers": blockers}


def _blocker(agent: int, before: Ints, after: Ints, proposed: Ints, reasons: Ints) -> int:
    """One who came the other way or wanted to; or one in the full node, and if possible a held one."""
    was_there = before == proposed[agent]
    if reasons[agent] == codes.SWAP:
        groups = [was_there & (after == before[agent]), was_there & (proposed == before[agent])]
    else:
        is_there = after == proposed[agent]
        groups = [is_there & was_there & (reasons != CLEAR), is_there & was_there, is_there]
    return next((int(group.argmax()) for group in groups if group.any()), NONE)


def _with_new_tables(arrays: Arrays) -> Arrays:
    """Jobs had no dwell, and only a crash gave one back."""
    events = arrays["events"][arrays["events"]["kind"] != codes.NO_PLAN]
    events["value"][events["kind"] == codes.JOB_RETURNED] = codes.CRASHED
    jobs = np.zeros(len(arrays["jobs"]), RELEASE)
    for name in set(RELEASE.names or ()) - {"pickup_dwell", "dropoff_dwell"}:
        jobs[name] = arrays["jobs"][name]
    return arrays | {"events": events, "jobs": jobs}
