"""One pass over a record, a stretch at a time."""

import os
from itertools import chain
from pathlib import Path

from palace_gym.record.integrity import check_ending, check_files
from palace_gym.record.reader import DamagedRecordError, Record
from palace_gym.referee.access import AccessCheck
from palace_gym.referee.answers import check_answers
from palace_gym.referee.decisions import check_decisions
from palace_gym.referee.figures import Figures, compare
from palace_gym.referee.jobs import JobCheck
from palace_gym.referee.ruling import RECORD, Ruling
from palace_gym.referee.stretches import stretches
from palace_gym.referee.traffic import check_capacities, check_swaps, moves_of
from palace_gym.referee.world import RecordedWorld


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
        world = RecordedWorld(record)
        access, jobs, figures = (
            AccessCheck(world, ruling),
            JobCheck(world, ruling),
            Figures(record, world),
        )
    except (LookupError, TypeError, ValueError) as error:
        raise DamagedRecordError(
            f"{record.folder} was altered: it does not describe a floor, a policy and a team ({error!r})."
        ) from None
    pieces = stretches(record, len(world.palace))
    opening = next(pieces)
    check_capacities(world, opening.places, -1, ruling)
    for stretch in chain([opening], pieces):
        world.outages.read(stretch.events)
        moves = moves_of(world, stretch)
        check_capacities(world, stretch.places[1:], stretch.first, ruling)
        check_swaps(world, moves, ruling)
        access.check(moves)
        check_decisions(world, stretch, ruling)
        jobs.check(stretch)
        figures.add(stretch)
    jobs.close(figures.steps)
    ruling.metrics = figures.metrics(jobs, ruling)
    check_ending(record, figures.steps, figures.decision_hash)
    check_answers(record, ruling)
    compare(record.manifest["metrics"], ruling)
