"""One pass over a record, a stretch at a time."""

import os
from itertools import chain
from pathlib import Path

from palace_gym.record.reader import DamagedRecordError, Record
from palace_gym.record.wholeness import check_ending, check_files
from palace_gym.referee.access import Gatekeeper
from palace_gym.referee.answers import check_answers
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
        check_files(record)
        ruling.status = record.manifest["status"]
        _judge(record, ruling)
    except DamagedRecordError as error:
        ruling.add(RECORD, None, [], str(error))
    ruling.findings.sort(key=lambda finding: (finding.rule != RECORD, finding.step is None, finding.step))
    return ruling


def _judge(record: Record, ruling: Ruling) -> None:
    try:
        ground = Ground(record)
        gatekeeper, ledger, figures = (
            Gatekeeper(ground, ruling),
            Ledger(ground, ruling),
            Figures(record, ground),
        )
    except (LookupError, TypeError, ValueError) as error:
        raise DamagedRecordError(
            f"{record.folder} was altered: it does not describe a floor, a policy and a team ({error!r})."
        ) from None
    pieces = stretches(record, len(ground.palace))
    opening = next(pieces)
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
    ledger.close(figures.steps)
    ruling.metrics = figures.metrics(ledger, ruling)
    check_ending(record, figures.steps, figures.decision_hash)
    check_answers(record, ruling)
    compare(record.manifest["metrics"], ruling)
