"""From reports to a belief: where a subject is, on whose word, and how surely."""

from palace_gym.compiled import inlined, inner, tight_kernel
from palace_gym.record.codes import NONE
from palace_gym.world.fleet_memory.reports import (
    LONG_AGO,
    MAJORITY,
    NEGLIGIBLE,
    NO_MEMORY,
    OF_BELIEFS,
    OF_CHECKS,
    OF_VOTES,
    PRESENT,
    Reports,
    has_heard,
    is_kept,
    last_look,
    report_of,
    trust_in,
    trusts,
    weight_at,
)

_DOUBT = 0.25  # beside a fresh witness's weight of 1, so that one such gives T = 0.8


@inner
def decide(reports: Reports, holder: int, subject: int, step: int) -> tuple[int, bool, int, int]:
    """Where it was last seen, or NONE; whether the holder believes it still there; who said so, and when.

    The newest sighting of a trusted witness holds, unless a later absence cancels it. To the holder, its
    own looks are such reports.
    """
    node, seen = _own_sighting(reports, holder, subject, step)
    witness = NONE if node == NONE else holder
    serial = int(reports.newest[subject])
    while is_kept(reports, serial) and report_of(reports, serial)["filed"] > seen:
        report = report_of(reports, serial)
        if report["value"] == PRESENT and report["seen"] > seen and is_heeded(reports, holder, serial):
            node, witness, seen = int(report["node"]), int(report["witness"]), int(report["seen"])
        serial = int(report["on_subject"])
    if node == NONE:
        return NONE, False, NONE, LONG_AGO
    if reports.policy == MAJORITY and seen < step:
        winner = _vote(reports, holder, subject, step)
        if winner != NONE:
            voice = reports.voices[winner]
            return voice.node, True, voice.witness, voice.seen
    canceller, cancelled = _absence_after(reports, holder, subject, node, seen)
    return (node, True, witness, seen) if canceller == NONE else (node, False, canceller, cancelled)


@inner
def weigh(reports: Reports, holder: int, subject: int, step: int) -> tuple[float, float, int]:
    """T and F of its being where `decide` says, and the number of witnesses, left in `reports.voices`.

    Each weighs by its age, and the share of that weight that the holder does not trust is doubt. What was
    said before the last change is out of date. Yet a sighting elsewhere, only just before, speaks against.
    """
    node, is_held, _, decided = decide(reports, holder, subject, step)
    count = 0 if node == NONE else _gather(reports, holder, subject, node, step)
    is_vote = reports.policy == MAJORITY and is_held
    changed = LONG_AGO
    for voice in reports.voices[: 0 if is_vote else count]:
        if (voice.is_there and voice.node == node) != is_held:
            changed = max(changed, voice.seen)
    pro, contra, total, kept = 0.0, 0.0, _DOUBT, 0
    for index in range(count):
        voice = reports.voices[index]
        agrees = voice.is_there and voice.node == node
        weight = weight_at(reports, OF_VOTES if is_vote else OF_BELIEFS, step - voice.seen)
        share = 1.0
        if voice.seen <= changed and not (voice.seen == decided and agrees == is_held):
            share = (
                weight_at(reports, OF_CHECKS, decided - voice.seen) if is_held and voice.node != node else 0.0
            )
        if share >= NEGLIGIBLE:
            total += share * weight
            pro += share * weight * trust_in(reports, holder, voice.witness) * int(agrees)
            contra += share * weight * trust_in(reports, holder, voice.witness) * int(not agrees)
            reports.voices[kept] = voice
            kept += 1
    return pro / total, contra / total, kept


@tight_kernel
def judge(
    reports: Reports, holder: int, subject: int, step: int
) -> tuple[tuple[int, bool, int, int], tuple[float, float, int]]:
    """`decide` and `weigh`, for Python."""
    return decide(reports, holder, subject, step), weigh(reports, holder, subject, step)


@inlined
def _own_sighting(reports: Reports, holder: int, subject: int, step: int) -> tuple[int, int]:
    """The node and the step."""
    sighting = reports.sightings[holder, subject]
    is_forgotten = reports.policy == NO_MEMORY and sighting.end <= step
    return (NONE, LONG_AGO) if sighting.end == 0 or is_forgotten else (sighting.node, sighting.end - 1)


@inner
def is_heeded(reports: Reports, holder: int, serial: int) -> bool:
    report = report_of(reports, serial)
    return has_heard(reports, holder, report) and trusts(reports, holder, int(report["witness"]))


@inner
def _absence_after(reports: Reports, holder: int, subject: int, node: int, seen: int) -> tuple[int, int]:
    """The witness and the step of the newest absence that cancels this sighting, or NONE."""
    own, looked = reports.sightings[holder, subject], last_look(reports, holder, node)
    saw_it_there = own.node == node and own.end - 1 == looked
    canceller, cancelled = (holder, looked) if looked >= seen and not saw_it_there else (NONE, seen)
    serial = int(reports.newest[subject])
    while is_kept(reports, serial) and report_of(reports, serial)["filed"] > cancelled:
        report = report_of(reports, serial)
        is_absence = report["value"] != PRESENT and report["node"] == node and report["seen"] > cancelled
        if is_absence and is_heeded(reports, holder, serial):
            canceller, cancelled = int(report["witness"]), int(report["seen"])
        serial = int(report["on_subject"])
    return canceller, cancelled


@inner
def _vote(reports: Reports, holder: int, subject: int, step: int) -> int:
    """The newest voice for the place with the most weight in sightings that stand, or NONE."""
    voices = reports.voices[: _gather(reports, holder, subject, NONE, step)]
    for voice in voices:
        voice.is_there = _absence_after(reports, holder, subject, voice.node, voice.seen)[0] == NONE
    winner, most = NONE, 0.0
    for index in range(len(voices)):
        votes = 0.0
        for voice in voices:
            is_for = voice.is_there and voice.node == voices[index].node and voice.seen <= voices[index].seen
            votes += weight_at(reports, OF_VOTES, step - voice.seen) * int(is_for)
        if voices[index].is_there and votes > most:
            winner, most = index, votes
    return winner


@inner
def _gather(reports: Reports, holder: int, subject: int, node: int, step: int) -> int:
    """Put each trusted witness's last word into `reports.voices`, and count them.

    A word is a sighting anywhere, or an absence at this node.
    """
    voices = reports.voices
    voices[0].node, voices[0].seen = _own_sighting(reports, holder, subject, step)
    voices[0].witness, voices[0].is_there = holder, True
    if node != NONE and last_look(reports, holder, node) > voices[0].seen:
        voices[0].node, voices[0].seen, voices[0].is_there = node, last_look(reports, holder, node), False
    count = int(voices[0].node != NONE)
    purpose, newest = OF_VOTES if reports.policy == MAJORITY else OF_BELIEFS, LONG_AGO
    serial = int(reports.newest[subject])
    while is_kept(reports, serial) and count < len(voices):
        report = report_of(reports, serial)
        if weight_at(reports, purpose, newest - int(report["filed"])) < NEGLIGIBLE:
            break
        is_new = (report["value"] == PRESENT or report["node"] == node) and is_heeded(reports, holder, serial)
        for voice in voices[:count]:
            is_new &= voice.witness != report["witness"]
        if is_new:
            voice = voices[count]
            voice.witness, voice.seen, voice.node = report["witness"], report["seen"], report["node"]
            voice.is_there = report["value"] == PRESENT
            newest = max(newest, voice.seen)
            count += 1
        serial = int(report["on_subject"])
    return count
