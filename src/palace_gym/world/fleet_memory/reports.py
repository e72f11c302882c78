"""What each agent and the planner has seen and heard, and how far each trusts each witness.

Agents send their reports to the board, where they are stored once. A holder knows those of the last edition
that reached it, and what it saw itself. So the messages grow with the fleet, and not with its square.
"""

import math
from typing import NamedTuple

import numpy as np

from palace_gym.compiled import Floats, Ints, Table, inlined, inner, row_type, tight_kernel
from palace_gym.record.codes import NONE
from palace_gym.record.fleet_memory import SITE, TRUST

POLICIES = ("witnesses", "latest", "majority", "private", "none")
WITNESSES, LATEST, MAJORITY, PRIVATE, NO_MEMORY = range(len(POLICIES))

ABSENT, PRESENT, TAKEN = range(3)  # TAKEN is an absence that the witness brought about
LONG_AGO = -(2**30)
MOST_VOICES = 16  # the distinct witnesses that are weighed on one subject
BELIEF_FADE, VOTE_FADE = 50, 5  # steps in which a report's weight falls by a factor of e
OF_BELIEFS, OF_VOTES, OF_CHECKS = range(3)

NEGLIGIBLE = 0.01  # a weight

_OLDEST = 1_000  # steps; a report fades no further
_REPORTS_KEPT = 2_048  # for each agent
_LEAST_KEPT = 32_768
_MOST_CHANGES = 64  # of trust, for each holder in one step

REPORT = row_type(
    subject=np.int64,
    node=np.int64,
    value=np.int64,
    witness=np.int64,
    seen=np.int64,
    filed=np.int64,
    on_subject=np.int64,  # the serial of the one before it on the same subject, or 0
    on_node=np.int64,  # and on the same node
)
LOOK = row_type(
    end=np.int64,  # the step after the holder last saw the node, or 0
    checked=np.int64,  # the serial up to which it has checked the reports on the node
)
SIGHTING = row_type(end=np.int64, node=np.int64)  # the holder's own last of a subject
EVIDENCE = row_type(right=np.float32, wrong=np.float32)
VOICE = row_type(witness=np.int64, seen=np.int64, node=np.int64, is_there=np.bool_)
COUNTS = row_type(
    filed=np.int64,  # which is the last serial
    checked_by_hub=np.int64,
    changes=np.int64,  # of trust, in this step
)


class Reports(NamedTuple):
    """Holders are the agents, and then the hub."""

    log: Table  # a ring, by serial; the oldest reports are forgotten
    newest: Ints  # [subject]: a serial, or 0
    newest_at: Ints  # [node]
    editions: Ints  # [holder]: it knows the reports that were filed up to this step
    looks: Table  # [holder, node]
    sightings: Table  # [holder, subject]
    evidence: Table  # [holder, witness]
    changes: Table
    counts: Table  # one row
    voices: Table  # scratch
    fading: Floats  # [OF_BELIEFS, OF_VOTES or OF_CHECKS, age]
    policy: int
    prior: float  # the right reports that a stranger is credited with
    threshold: float


def new_reports(
    agents: int, nodes: int, subjects: int, policy: int, prior: float, threshold: float, check_fade: float
) -> Reports:
    holders = agents + 1
    # Products of a rounded factor come out the same on any machine, which `exp` need not.
    factors = [round(math.exp(-1 / steps), 9) for steps in (BELIEF_FADE, VOTE_FADE, check_fade)]
    fading = np.ones((len(factors), _OLDEST + 1))
    fading[:, 1:] = np.array(factors)[:, None]
    return Reports(
        log=np.zeros(max(_LEAST_KEPT, _REPORTS_KEPT * agents), REPORT),
        newest=np.zeros(subjects, np.int64),
        newest_at=np.zeros(nodes, np.int64),
        editions=np.zeros(holders, np.int64),
        looks=np.zeros((holders, nodes), LOOK),
        sightings=np.zeros((holders, subjects), SIGHTING),
        evidence=np.zeros((holders, agents), EVIDENCE),
        changes=np.zeros(_MOST_CHANGES * holders, TRUST),
        counts=np.zeros(1, COUNTS),
        voices=np.zeros(MOST_VOICES, VOICE),
        fading=fading.cumprod(axis=1),
        policy=policy,
        prior=float(prior),
        threshold=float(threshold),
    )


@tight_kernel
def file_reports(reports: Reports, rows: Ints, step: int) -> None:
    """Each row is a witness, a subject, a node, a value and the step at which that was seen."""
    for row in range(len(rows)):
        witness, subject, node = rows[row, 0], rows[row, 1], rows[row, 2]
        reports.counts[0].filed += 1
        serial = reports.counts[0].filed
        report = report_of(reports, serial)
        report["witness"], report["subject"], report["node"] = witness, subject, node
        report["value"], report["seen"], report["filed"] = rows[row, 3], rows[row, 4], step
        report["on_subject"], report["on_node"] = reports.newest[subject], reports.newest_at[node]
        reports.newest[subject] = reports.newest_at[node] = serial


@inlined
def report_of(reports: Reports, serial: int) -> Table:
    report: Table = reports.log[serial % len(reports.log)]
    return report


@inlined
def is_kept(reports: Reports, serial: int) -> bool:
    return bool(serial > 0 and serial > reports.counts[0].filed - len(reports.log))


@inlined
def has_heard(reports: Reports, holder: int, report: Table) -> bool:
    """What the site announces reaches all. Its own reports are no news to a holder."""
    if report["witness"] == SITE:
        return True
    is_out = report["filed"] <= reports.editions[holder]
    return bool(is_out and report["witness"] != holder and reports.policy != NO_MEMORY)


@inlined
def last_look(reports: Reports, holder: int, node: int) -> int:
    end = int(reports.looks[holder, node].end)
    return end - 1 if end else LONG_AGO


@inlined
def weight_at(reports: Reports, purpose: int, age: int) -> float:
    return float(reports.fading[purpose, min(max(age, 0), _OLDEST)])


@inlined
def trust_in(reports: Reports, holder: int, witness: int) -> float:
    if witness < 0 or witness == holder:
        return 1.0
    evidence = reports.evidence[holder, witness]
    right = reports.prior + float(evidence.right)
    return right / (right + float(evidence.wrong))


@inlined
def trusts(reports: Reports, holder: int, witness: int) -> bool:
    return trust_in(reports, holder, witness) >= reports.threshold


@inner
def credit(reports: Reports, holder: int, witness: int, is_right: bool, age: int, step: int) -> None:
    """An old report that proves wrong costs little, since items move."""
    was_trusted = trusts(reports, holder, witness)
    evidence, counts = reports.evidence[holder, witness], reports.counts[0]
    if is_right:
        evidence.right += weight_at(reports, OF_CHECKS, age)
    else:
        evidence.wrong += weight_at(reports, OF_CHECKS, age)
    if trusts(reports, holder, witness) != was_trusted and counts.changes < len(reports.changes):
        change = reports.changes[counts.changes]
        change.step, change.holder, change.witness = step, holder, witness
        change.is_trusted = not was_trusted
        counts.changes += 1


@inner
def check_for_hub(reports: Reports, step: int) -> None:
    """The planner sees nothing, so it holds each sighting against the next report on its subject there."""
    hub, counts = len(reports.editions) - 1, reports.counts[0]
    counts.checked_by_hub = max(counts.checked_by_hub, counts.filed - len(reports.log))
    while counts.checked_by_hub < counts.filed:
        later = report_of(reports, counts.checked_by_hub + 1)
        if later["filed"] > reports.editions[hub]:
            return
        counts.checked_by_hub += 1
        serial, witness = int(later["on_subject"]), int(later["witness"])
        while witness > NONE and trusts(reports, hub, witness) and is_kept(reports, serial):
            earlier = report_of(reports, serial)
            age = int(later["seen"] - earlier["seen"])
            if earlier["node"] == later["node"]:
                if earlier["value"] == PRESENT and NONE < earlier["witness"] != witness and age >= 0:
                    credit(reports, hub, int(earlier["witness"]), bool(later["value"] != ABSENT), age, step)
                break
            serial = int(earlier["on_subject"]) if weight_at(reports, OF_CHECKS, age) >= NEGLIGIBLE else 0
