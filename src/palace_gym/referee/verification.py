"""One pass over a record, a stretch at a time."""

import os
from itertools import chain
from pathlib import Path

from palace_gym.palace.graph import Palace
from palace_gym.record.reader import DamagedRecordError, Record
from palace_gym.referee.access import Gatekeeper
from palace_gym.referee.decisions import check_decisions
from palace_gym.referee.figures import Figures, compare
from palace_gym.referee.ground import Ground
from palace_gym.referee.ledger import Ledger
from palace_gym.referee.ruling import RECORD, Ruling
from palace_gym.referee.stretches import stretches
from palace_gym.referee.traffic import check_capacities, check_swaps, moves_of


def verify(folder: str | os.PathLike[str]) -> Ruling:
    """Judge a recorded run. Damage is a finding; only a folder with no run in it is an error."""
    ruling = Ruling()
    try:
        record = Record(Path(folder))
        ruling.status = record.manifest["status"]
        for name in record.manifest["files"]:
            record.read(name)
        _judge(record, ruling)
    except DamagedRecordError as error:
        ruling.add(RECORD, None, [], str(error))
    ruling.findings.sort(key=lambda finding: (finding.rule != RECORD, finding.step is None, finding.step))
    return ruling


def _judge(record: Record, ruling: Ruling) -> None:
    palace = Palace.from_dict(record.scenario["palace"])
    pieces = stretches(record, len(palace))
    opening = next(pieces)
    ground = Ground(record, palace)
    gatekeeper, ledger, figures = Gatekeeper(ground, ruling), Ledger(ground, ruling), Figures(record, ground)
    check_capacities(ground, opening.places, -1, ruling)
    for stretch in chain([opening], pieces):
        ground.outages.read(stretch.events)
        moves = moves_of(ground, stretch)
        check_capacities(ground, stretch.places[1:], stretch.first, ruling)
        check_swaps(ground, moves, ruling)
        gatekeeper.check(moves)
        check_decisions(ground, stretch, ruling)
        ledger.check(stretch)
        figures.add(stretch)
    ledger.close(record.steps)
    ruling.metrics = figures.metrics(ledger, ruling)
    if ruling.status == "running":
        raise DamagedRecordError(
            f"{record.folder} is truncated: its run was killed after {record.steps:,} steps, "
            "or is still going."
        )
    reported = record.manifest.get("metrics", {})
    if reported.get("decision_hash") != figures.decision_hash:
        ruling.add(
            RECORD,
            None,
            [],
            f"{record.folder} is truncated or altered: its steps are not those that were run.",
        )
    compare(reported, ruling)
