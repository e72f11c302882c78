"""One pass over a record, a stretch at a time."""

import os
from itertools import chain
from pathlib import Path

from palace_gym.record.contents import OF_ALL_STEPS
from palace_gym.record.integrity import check_ending, check_files
from palace_gym.record.reader import DamagedRecordError, Record
from palace_gym.referee.access import AccessCheck
from palace_gym.referee.answers import check_answers
from palace_gym.referee.decisions import check_causes, check_decisions
from palace_gym.referee.figures import Figures, compare
from palace_gym.referee.items import ItemCheck
from palace_gym.referee.jobs import JobCheck
from palace_gym.referee.ruling import RECORD, Ruling
from palace_gym.referee.shares import Shares
from palace_gym.referee.site.batteries import BatteryCheck
from palace_gym.referee.site.blocks import BlockCheck
from palace_gym.referee.site.lifts import LiftCheck
from palace_gym.referee.site.motion import MotionCheck
from palace_gym.referee.stretches import stretches
from palace_gym.referee.traffic import check_capacities, check_swaps, moves_of
from palace_gym.referee.world import RecordedWorld

_OF_SITES = (MotionCheck, BlockCheck, LiftCheck, BatteryCheck)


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
        _judge_steps(record, ruling)
    except DamagedRecordError:
        raise
    except (LookupError, TypeError, ValueError) as error:
        raise DamagedRecordError(
            f"{record.folder} was altered: it does not describe a floor, a policy and a team ({error!r})."
        ) from None
    check_ending(record, ruling.metrics["steps"], ruling.metrics["decision_hash"])
    check_answers(record, ruling)
    compare(record.manifest["metrics"], ruling)


def _judge_steps(record: Record, ruling: Ruling) -> None:
    """Capacities, swaps and access are judged on where agents are bound, as the run counts them."""
    world = RecordedWorld(record)
    pieces = stretches(record)
    opening = next(pieces)
    access = AccessCheck(world, ruling)
    jobs = JobCheck(world, access, ruling)
    figures, shares = Figures(record, world), Shares(world)
    site = world.floor.site
    of_site = [check(world, site, ruling) for check in _OF_SITES] if site else []
    has_causes = record.manifest["causes"] == OF_ALL_STEPS
    check_capacities(world, opening.bound, -1, ruling)
    for stretch in chain([opening], pieces):
        world.outages.read(stretch.events)
        moves = moves_of(world, stretch, stretch.sets_off)
        check_capacities(world, stretch.bound[1:], stretch.first, ruling)
        check_swaps(world, moves, ruling)
        access.check(moves)
        check_decisions(world, stretch, ruling)
        for check in of_site:
            check.check(stretch)
        is_carrying, is_loaded = jobs.check(stretch)
        figures.add(stretch)
        if has_causes:
            check_causes(world, stretch, is_carrying, ruling)
            shares.add(stretch, moves, is_loaded)
    jobs.close(figures.steps)
    if "items" in record.scenario:
        ItemCheck(record, ruling).check()
    ruling.metrics = figures.metrics(jobs, ruling) | (shares.metrics() if has_causes else {})
