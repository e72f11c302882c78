"""How much more demand a sized fleet would bear, and what would then hold it back."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from palace_gym.study.analysis.fleets import ENOUGH, Fleet, FleetQuestion, judge_fleet
from palace_gym.study.analysis.groups import Group
from palace_gym.study.analysis.statistics import FEWEST_PAIRS
from palace_gym.study.execution.queues import CHARGERS, DEVICE, FLEET, IN_USE, LANE, LIFT, LOST, QUEUED

# Multiples of the study's demand. A bisection tries three of the first, or two of the second.
MORE = (1.1, 1.25, 1.5, 1.75, 2.0, 3.0, 4.0)
LESS = (0.25, 0.5, 0.75)
TRIPS = "trips"

# While jobs wait, a resource binds if it costs the fleet this much of its time,
_MUCH_LOST = 0.25
# or if it is nearly always in use and agents do queue for it.
_SATURATED, _SOME_LOST = 0.8, 0.05
_ROOM_TO_SPARE = 0.5  # with more of the fleet idle while jobs are late, no agent is lacking


class Bottleneck(NamedTuple):
    """The shares are of the time in which there was work, weighted by the jobs that were unfinished."""

    kind: str  # LIFT, CHARGERS, DEVICE, LANE, FLEET or TRIPS
    name: str = ""
    in_use: float | None = None
    lost: float = 0  # of the fleet's time, to all of its kind; for a device, of the jobs' time


@dataclass(frozen=True)
class Headroom:
    label: str
    agents: int
    tried: dict[float, Fleet | None]  # by multiple of the demand; None where a run failed
    groups: dict[float, Group]  # their runs
    bears: float | None  # the largest multiple at which the fleet is shown to be enough
    limit: float  # the multiple at which `bottleneck` was found
    bottleneck: Bottleneck | None


def find_headroom(question: FleetQuestion, probe: Callable[[Group, str, float], Group]) -> Headroom:
    """For the answer's method and fleet. `probe` makes a method's runs again, at a multiple of the demand."""
    sizing = question.sizings[0]
    fleet = question.answer
    groups: dict[float, Group] = {}
    tried: dict[float, Fleet | None] = {}

    def is_enough(scale: float) -> bool:
        groups[scale] = probe(fleet.group, sizing.label, scale)
        judged = tried[scale] = judge_fleet(groups[scale], sizing.label, question.measure, question.criteria)
        return judged is not None and judged.verdict == ENOUGH

    has_room = fleet.verdict == ENOUGH
    scales: tuple[float, ...] = MORE if has_room else LESS
    if fleet.group.pairs < FEWEST_PAIRS:  # no demand could be shown to be borne
        scales = ()
    low = 0
    high = len(scales)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if is_enough(scales[middle]) else (low, middle)
    bears: float | None
    if has_room:
        bears = scales[low - 1] if low else 1.0
        limit = scales[min(low, len(scales) - 1)]
    else:
        bears = scales[low - 1] if low else None
        limit = 1.0
        is_enough(limit)
    bottleneck = _bottleneck(groups[limit], sizing.label) if tried[limit] else None
    return Headroom(
        sizing.label, sizing.best_size, dict(sorted(tried.items())), groups, bears, limit, bottleneck
    )


def _bottleneck(group: Group, label: str) -> Bottleneck:
    lost, in_use, queued = (_by_resource(group, label, metric) for metric in (LOST, IN_USE, QUEUED))
    if sum(queued[DEVICE].values()) > 0.5:  # jobs wait longer at devices than for all else
        name = _greatest(queued[DEVICE])
        return Bottleneck(DEVICE, name, in_use[DEVICE].get(name), sum(queued[DEVICE].values()))
    candidates = []
    for kind in (LIFT, CHARGERS, LANE):
        if lost[kind]:
            name = _greatest(lost[kind])
            found = Bottleneck(kind, name, in_use[kind].get(name), sum(lost[kind].values()))
            is_saturated = (found.in_use or 0) >= _SATURATED and found.lost >= _SOME_LOST
            if is_saturated or found.lost >= _MUCH_LOST:
                candidates.append((is_saturated, found.lost, found))
    if candidates:
        # The queue of a saturated resource also blocks the lanes around it.
        return max(candidates)[-1]
    busy = in_use[FLEET].get("", 0)
    waiting = sum(share for shares in lost.values() for share in shares.values())
    return Bottleneck(FLEET if busy >= _ROOM_TO_SPARE else TRIPS, "", busy, waiting)


def _by_resource(group: Group, label: str, metric: str) -> Mapping[str, dict[str, float]]:
    """The mean over the runs, by kind and name. A run that does not name a resource counts as 0."""
    shares: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for row in group.rows[label]:
        for resource, share in row[f"queues.{metric}"].items():
            kind, _, name = resource.partition(":")
            shares[kind][name] += share / len(group.rows[label])
    return shares


def _greatest(shares: Mapping[str, float]) -> str:
    return max(sorted(shares), key=shares.__getitem__)
