"""No move ends before the agent has turned and driven, and none begins before the last has ended."""

from functools import partial

import numpy as np

from palace_gym.compiled import Flags, Floats, Ints
from palace_gym.record import codes
from palace_gym.record.codes import NONE, WAIT
from palace_gym.record.floor import RecordedSite
from palace_gym.referee.decisions import report
from palace_gym.referee.ruling import TIMING, Ruling
from palace_gym.referee.stretches import RunningSum, Stretch
from palace_gym.referee.traffic import check_capacities, check_swaps, moves_of
from palace_gym.referee.world import RecordedWorld

_DEGREE = 100  # in bearings
_TOLERANCE = 2**-15  # of a step, for each move


class MotionCheck:
    def __init__(self, world: RecordedWorld, site: RecordedSite, ruling: Ruling) -> None:
        self.world, self.site, self.ruling = world, site, ruling
        # A jump under `monitor` has the edge NONE, which is this last row: it takes one step.
        self._edges = np.append(site.edges, np.zeros(1, site.edges.dtype))
        self._edges[["limit", "bearing", "lift"]][NONE] = (1, NONE, NONE)
        self._turns_owed = RunningSum(len(world.role_of))
        self._left_of_turn = RunningSum(len(world.role_of))
        self._time_in_hand = RunningSum(len(world.role_of))

    def check(self, stretch: Stretch) -> None:
        world, ruling = self.world, self.ruling
        find = partial(report, world, stretch, ruling, TIMING)
        is_on_its_way = stretch.places[:-1] != stretch.bound[:-1]
        find(is_on_its_way & (stretch.executed != WAIT), "acts before its last move has ended")
        find(stretch.arrives & (stretch.places[1:] != stretch.bound[1:]), "goes where it was not bound")
        edges = self._edges[world.floor.edges_between(stretch.places[:-1], stretch.bound[1:])]
        is_ride = edges["lift"] != NONE
        is_driving = stretch.causes == codes.DRIVING
        find(
            is_ride & is_driving | ~is_ride & (stretch.causes == codes.RIDING), "mixes up a ride and a drive"
        )
        find(stretch.arrives & ~is_ride & ~is_driving, "arrives without driving")
        self._check_turns_on_the_spot(stretch)
        headings = np.where(edges["bearing"] == NONE, _after_turns(stretch), edges["bearing"])
        find(stretch.headings[1:] != np.where(is_ride, NONE, headings), "does not face the way that it goes")
        find(is_driving & self._owes_a_turn(stretch, edges["bearing"]), "drives before it has turned")
        steps = edges["metres"] / np.minimum(self.site.speeds[world.role_of], edges["limit"])
        find(self._is_early(stretch, steps, is_ride), "arrives sooner than its speed allows")
        # Once agents are bound for a collision, that they then have it is no further violation.
        if not ruling.violations:
            check_capacities(world, stretch.places[1:], stretch.first, ruling)
            check_swaps(world, moves_of(world, stretch, is_driving & stretch.is_moving), ruling)

    def _check_turns_on_the_spot(self, stretch: Stretch) -> None:
        find = partial(report, self.world, stretch, self.ruling, TIMING)
        turns = ~stretch.is_moving & (stretch.causes == codes.TURNING)
        left = self._left_of_turn.add(stretch.begins_turn * self.site.turn_steps - turns, stretch.begins_turn)
        find(turns & (left[1:] < 0), "spends longer on a turn than it takes")
        find((left[:-1] > 0) & (~turns | stretch.begins_turn), "breaks off a turn")

    def _owes_a_turn(self, stretch: Stretch, bearings: Ints) -> Flags:
        """A bend under 45° is free, and a larger one takes a turn for each 90° or part of it."""
        headings = stretch.headings[:-1]
        bend = np.abs((bearings - headings + 180 * _DEGREE) % (360 * _DEGREE) - 180 * _DEGREE)
        turns = np.ceil((bend - 1) / (90 * _DEGREE))  # bearings are rounded, so a bend may be off by 1
        is_due = stretch.sets_off & (headings != NONE) & (bearings != NONE) & (bend + 1 >= 45 * _DEGREE)
        owed = is_due * turns * self.site.turn_steps - (stretch.causes == codes.TURNING)
        return np.asarray(self._turns_owed.add(owed, stretch.sets_off)[1:] > 0)

    def _is_early(self, stretch: Stretch, steps: Floats, is_ride: Flags) -> Flags:
        """What a move leaves of its last step counts towards the next, while the agent keeps rolling."""
        has_driven = stretch.arrives & ~is_ride
        gained = (stretch.causes == codes.DRIVING) - has_driven * (steps - _TOLERANCE)
        in_hand = self._time_in_hand.add(gained, ~stretch.is_moving | is_ride)
        return np.asarray(has_driven & (in_hand[1:] < np.minimum(in_hand[:-1], 0)))


def _after_turns(stretch: Stretch) -> Ints:
    """The headings that the turns on the spot leave."""
    before = stretch.headings[:-1]
    bends = np.where(stretch.executed == codes.TURN_RIGHT, 90, -90) * stretch.begins_turn * _DEGREE
    return np.where(before == NONE, NONE, (before + bends) % (360 * _DEGREE))
