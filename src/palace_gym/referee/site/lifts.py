"""A lift has one cabin, which has to come, holds only so many, and takes its time."""

from dataclasses import dataclass, field

from palace_gym.record import codes
from palace_gym.record.codes import NONE
from palace_gym.record.floor import RecordedSite
from palace_gym.referee.ruling import LIFT, Ruling
from palace_gym.referee.stretches import Stretch
from palace_gym.referee.traffic import moves_of
from palace_gym.referee.world import RecordedWorld


@dataclass
class Cabin:
    id: str
    ride: int
    capacity: int
    stop: int = 0  # where its last trip ends
    free_at: int = 0
    trip: tuple[int, int] = (NONE, NONE)  # the edge of that trip, and the step in which it left
    riders: int = 0
    calls: dict[int, tuple[int, int]] = field(default_factory=dict)  # by agent: its edge, and the step


class LiftCheck:
    def __init__(self, world: RecordedWorld, site: RecordedSite, ruling: Ruling) -> None:
        self.world, self.ruling = world, ruling
        self._edges = site.edges[["lift", "origin", "destination"]]
        self._cabins = [Cabin(lift["id"], lift["ride"], lift["capacity"]) for lift in site.lifts]
        self._trips: dict[int, tuple[int, int]] = {}  # of each agent that is in a cabin

    def check(self, stretch: Stretch) -> None:
        if not self._cabins:
            return
        moves = moves_of(self.world, stretch, stretch.is_moving)
        is_ride = (moves.edges != NONE) & (self._edges["lift"][moves.edges] != NONE)
        columns = [column[is_ride].tolist() for column in (moves.steps, moves.agents, moves.edges)]
        for step, agent, edge in zip(*columns, strict=True):
            lift, origin, destination = self._edges[edge].tolist()
            cabin, row = self._cabins[lift], step - stretch.first
            if agent not in self._trips:
                cabin.calls.setdefault(agent, (edge, step))
                if stretch.causes[row, agent] == codes.RIDING or stretch.arrives[row, agent]:
                    self._board(cabin, step, agent, edge, origin, destination)
            if agent not in self._trips:
                continue
            if self._trips[agent] != cabin.trip:
                self._find(cabin, step, agent, "while its cabin is on another trip")
            cabin.free_at = step + 1
            if stretch.arrives[row, agent]:
                _, left = self._trips.pop(agent)
                if step + 1 - left < (least := cabin.ride * abs(destination - origin)):
                    self._find(cabin, step, agent, f"in under the {least} steps that this trip takes")

    def _board(self, cabin: Cabin, step: int, agent: int, edge: int, origin: int, destination: int) -> None:
        if cabin.trip != (edge, step):
            called = min(since for way, since in cabin.calls.values() if way == edge)
            comes = max(cabin.free_at, called) + cabin.ride * abs(cabin.stop - origin)
            if step < comes:
                self._find(cabin, step, agent, f"before its cabin can have come, in step {comes}")
            cabin.trip = (edge, step)
            cabin.stop = destination
            cabin.riders = 0
        cabin.riders += 1
        if cabin.riders > cabin.capacity:
            self._find(cabin, step, agent, f"though it holds {cabin.capacity} and is full")
        del cabin.calls[agent]
        self._trips[agent] = cabin.trip

    def _find(self, cabin: Cabin, step: int, agent: int, problem: str) -> None:
        self.ruling.add(LIFT, step, [agent], f"rides the lift {cabin.id} {problem}")
