"""An agent looks around: it checks what it was told, remembers what is there, and reports what is news."""

from palace_gym.chance import draw
from palace_gym.compiled import Ints, inner
from palace_gym.palace.floor import Floor
from palace_gym.record.codes import NONE
from palace_gym.world.fleet_memory.fleet import Fleet
from palace_gym.world.fleet_memory.items import ItemRules, Stock, first_edge
from palace_gym.world.fleet_memory.reports import (
    ABSENT,
    NEGLIGIBLE,
    OF_CHECKS,
    PRESENT,
    PRIVATE,
    TAKEN,
    WITNESSES,
    Reports,
    credit,
    has_heard,
    is_kept,
    last_look,
    report_of,
    trusts,
    weight_at,
)
from palace_gym.world.fleet_memory.weighing import decide, is_heeded

_LATELY = 20  # steps
_ENOUGH_WITNESSES = 2


@inner
def look_around(
    floor: Floor,
    rules: ItemRules,
    stock: Stock,
    reports: Reports,
    fleet: Fleet,
    agent: int,
    start: int,
    lacks: int,
    step: int,
) -> None:
    """Sight goes so many moves, and not through a closed edge or a door that bars the agent."""
    first_report = fleet.tally[0].outgoing
    fleet.tally[0].visit += 1
    visit, frontier = fleet.tally[0].visit, fleet.frontier
    frontier[0], fleet.visits[start].number = start, visit
    done, size = 0, 1
    for moves in range(rules.sight + 1):
        for node in frontier[done:size]:
            done += 1
            _look_at(stock, reports, fleet, agent, node, step)
            for edge in range(floor.first[node], floor.first[node + 1] if moves < rules.sight else 0):
                head = floor.head[edge]
                is_closed = len(floor.obstructed) > 0 and floor.obstructed[edge].is_closed
                if fleet.visits[head].number != visit and not is_closed and not floor.bars[edge] & lacks:
                    frontier[size], fleet.visits[head].number = head, visit
                    size += 1
    if fleet.seekers[agent].lies and reports.policy < PRIVATE:
        lot = draw(fleet.key, agent, step)
        if len(stock.items):
            _report(fleet, agent, lot % len(stock.items), NONE, PRESENT, step)
        _misplace(floor, rules, stock, fleet.outbox[first_report : fleet.tally[0].outgoing], lot)
        fleet.tally[0].lies += fleet.tally[0].outgoing - first_report


@inner
def _look_at(stock: Stock, reports: Reports, fleet: Fleet, agent: int, node: int, step: int) -> None:
    """It reports what comes into sight or appears, and the absence of what it had believed to be there."""
    is_telling, looked = reports.policy < PRIVATE, last_look(reports, agent, node)
    if is_telling:
        _check_reports(stock, reports, fleet, agent, node, step)
    has_lost_some = is_telling and 0 <= looked < stock.spots[node].emptied
    for subject in range(len(stock.subjects) if has_lost_some else 0):
        if _saw_at_last_look(reports, agent, subject, node) and stock.subjects[subject].node != node:
            _report_if_believed(reports, fleet, agent, subject, node, agent, looked, step)
    subject = stock.spots[node].first
    while subject != NONE:
        sighting = reports.sightings[agent, subject]
        is_new = is_telling and not (sighting.node == node and 0 < sighting.end == step)
        if is_new and (
            fleet.seekers[agent].lies or not _is_common_knowledge(reports, agent, subject, node, step)
        ):
            _report(fleet, agent, subject, node, PRESENT, step)
        sighting.node, sighting.end = node, step + 1
        subject = stock.subjects[subject].beside
    reports.looks[agent, node].end = step + 1


@inner
def _is_common_knowledge(reports: Reports, agent: int, subject: int, node: int, step: int) -> bool:
    """Whether the board's last words say as much, and lately. A crowd would otherwise all say it again."""
    serial, witnesses = int(reports.newest[subject]), 0
    while is_kept(reports, serial) and report_of(reports, serial)["filed"] >= step - _LATELY:
        report = report_of(reports, serial)
        if is_heeded(reports, agent, serial):
            if report["value"] != PRESENT or report["node"] != node:
                return False
            witnesses += 1
            if witnesses == _ENOUGH_WITNESSES:
                return True
        serial = int(report["on_subject"])
    return False


@inner
def _check_reports(stock: Stock, reports: Reports, fleet: Fleet, agent: int, node: int, step: int) -> None:
    """Each sighting once."""
    look = reports.looks[agent, node]
    serial, checked = int(reports.newest_at[node]), int(look.checked)
    while serial > checked and is_kept(reports, serial):
        report = report_of(reports, serial)
        witness, subject, seen = int(report["witness"]), int(report["subject"]), int(report["seen"])
        if report["filed"] <= reports.editions[agent]:
            look.checked = max(look.checked, serial)
        if report["value"] == PRESENT and has_heard(reports, agent, report):
            is_there = stock.subjects[subject].node == node
            if not is_there:
                _report_if_believed(reports, fleet, agent, subject, node, witness, seen, step)
            is_right = is_there or subject == fleet.seekers[agent].took
            is_recent = weight_at(reports, OF_CHECKS, step - seen) >= NEGLIGIBLE
            is_judged = reports.policy == WITNESSES and witness > NONE and is_recent
            if is_judged and (is_right or not _is_excused(reports, agent, serial)):
                credit(reports, agent, witness, is_right, step - seen, step)
        serial = int(report["on_node"])


@inner
def _saw_at_last_look(reports: Reports, agent: int, subject: int, node: int) -> bool:
    sighting = reports.sightings[agent, subject]
    return bool(sighting.node == node and 0 < sighting.end == reports.looks[agent, node].end)


@inner
def _is_excused(reports: Reports, agent: int, serial: int) -> bool:
    """Whether a sighting that proves wrong is not held against its witness.

    The agent's own last look bore it out, its witness has seen the subject since, or it was reported gone.
    """
    sighting = report_of(reports, serial)
    if _saw_at_last_look(reports, agent, int(sighting["subject"]), int(sighting["node"])):
        return True
    later = int(reports.newest[sighting["subject"]])
    while later > serial:
        report = report_of(reports, later)
        witness = int(report["witness"])
        is_later = has_heard(reports, agent, report) and report["seen"] >= sighting["seen"]
        is_gone = report["value"] != PRESENT and report["node"] == sighting["node"]
        is_repeated = report["value"] == PRESENT and witness == sighting["witness"]
        if is_later and (is_repeated or (is_gone and trusts(reports, agent, witness))):
            return True
        later = int(report["on_subject"])
    return False


@inner
def _report_if_believed(
    reports: Reports, fleet: Fleet, agent: int, subject: int, node: int, witness: int, seen: int, step: int
) -> None:
    """The subject is missing. That is news if the agent was going by this very sighting."""
    if decide(reports, agent, subject, step) == (node, True, witness, seen):
        _report(fleet, agent, subject, node, TAKEN if subject == fleet.seekers[agent].took else ABSENT, step)


@inner
def _report(fleet: Fleet, agent: int, subject: int, node: int, value: int, step: int) -> None:
    tally = fleet.tally[0]
    if tally.outgoing < len(fleet.outbox):
        row = fleet.outbox[tally.outgoing]
        row[0], row[1], row[2], row[3], row[4] = agent, subject, node, value, step
        tally.outgoing += 1


@inner
def _misplace(floor: Floor, rules: ItemRules, stock: Stock, rows: Ints, key: int) -> None:
    """An item goes to some place for items, a wreck to any node, and a closure to an edge that can close."""
    for index in range(len(rows)):
        row, lot = rows[index], draw(key, index, 0)
        if row[1] < len(stock.items):
            row[2] = rules.places[lot % len(rules.places)]
        elif row[1] < first_edge(stock):
            row[2] = lot % len(stock.spots)
        else:
            row[1] = first_edge(stock) + lot % len(stock.edges)
            row[2] = floor.tail[stock.edges[lot % len(stock.edges)]]
