"""The escorts that are under way, as plans with an order of entry for the executor."""

from collections import Counter, defaultdict

import numpy as np

from palace_gym.compiled import Flags, Ints
from palace_gym.execution.plans import begin, follow, new_plans
from palace_gym.palace.floor import OVERLAY_BITS, Floor
from palace_gym.record import codes
from palace_gym.routing.traffic.escort.arrangement import Turn
from palace_gym.routing.traffic.escort.planning import plan_escort
from palace_gym.routing.traffic.limits import batteries_of, blocks_of, unlimited_batteries
from palace_gym.routing.trips import Trips
from palace_gym.search.distances import find_row
from palace_gym.world.rules import Rules
from palace_gym.world.view import View

PATIENCE_STEPS = 30
_GAIN_STEPS = 4  # in a hall, an escort ends so much nearer than the agent has been
_PAUSE_STEPS = 4  # when another escort is in the way
_RETRY_STEPS, _DOUBLINGS = 10, 5  # when there was no way


class Escort:
    """Only the order of the visits to each node is kept, so chains move together."""

    def __init__(self, floor: Floor, trips: Trips, agent: int, turns: list[Turn]) -> None:
        self.agent, self.target = agent, int(trips.targets[agent])
        lengths = Counter(mover for turn in turns for mover, _ in turn)
        self.members = np.array(sorted(lengths))
        self.plans = new_plans(len(lengths), max(lengths.values()), len(floor.capacity))
        self._turn_of = np.zeros(self.plans.visits.shape, np.int32)
        self._write(trips.places[self.members].tolist(), turns)
        self._made = self._idle_steps = 0

    @property
    def is_moving(self) -> Flags:
        """[member]: it has moves left."""
        return np.asarray(self.plans.progress["cursor"] < self.plans.progress["length"])

    @property
    def nodes(self) -> Ints:
        """All that it still needs."""
        progress, visits = self.plans.progress, self.plans.visits
        index = np.arange(visits.shape[1])
        is_ahead = (progress["cursor"][:, None] <= index) & (index < progress["length"][:, None])
        return np.concatenate([progress["place"][self.is_moving], visits["decision"][is_ahead]])

    def step(self, trips: Trips, patience: int) -> Ints | None:
        """Each member's next node; or None once the escort is over, or cannot go on."""
        places, is_pinned = trips.places[self.members], trips.pinned[self.members]
        moves, causes = np.empty((2, len(places)), np.int32)
        follow(self.plans, places, ~is_pinned, moves, causes)
        is_moving, made = self.is_moving, int(self.plans.progress["cursor"].sum())
        self._idle_steps = 0 if made > self._made else self._idle_steps + int(not is_pinned.any())
        self._made = made
        is_lost = is_moving & ((causes == codes.UNPLANNED) | trips.stalled[self.members])
        is_wanted = trips.targets[self.agent] == self.target and self._idle_steps <= patience
        if is_lost.any() or not is_moving.any() or not is_wanted:
            return None
        moves = np.where((moves < 0) | is_pinned, places, moves)
        self._hold_swaps(places, moves)
        return moves

    def _hold_swaps(self, places: Ints, moves: Ints) -> None:
        """Two rooms may both have space for one from the other. The one planned first goes first."""
        movers = np.flatnonzero(moves != places)
        taken = set()
        for i in movers[np.argsort(self._turn_of[movers, self.plans.progress["cursor"][movers]])]:
            if (moves[i], places[i]) in taken:
                moves[i] = places[i]
            taken.add((places[i], moves[i]))

    def _write(self, places: list[int], turns: list[Turn]) -> None:
        row_of = {agent: row for row, agent in enumerate(self.members.tolist())}
        starts, lengths = places.copy(), [0] * len(places)
        entries, exits = defaultdict[int, int](int), defaultdict[int, int](int)
        for number, turn in enumerate(turns):
            for agent, _ in turn:
                exits[places[row_of[agent]]] += 1
            for agent, node in turn:
                row = row_of[agent]
                self.plans.visits[row, lengths[row]] = node, entries[node], exits[node]
                self._turn_of[row, lengths[row]] = number
                entries[node] += 1
                lengths[row] += 1
                places[row] = node
        for row, length in enumerate(lengths):
            begin(self.plans, row, starts[row], length)


class Escorts:
    """Several may be under way, each on nodes of its own, which are closed to everyone else."""

    def __init__(self, rules: Rules, narrow: Flags, agents: int) -> None:
        self._blocks, self._narrow = blocks_of(rules), narrow
        self._failures = np.zeros(agents, np.int32)  # in a row, to find it an escort
        self._next_try = np.zeros(agents, np.int64)
        self._next_begin = 0
        self.under_way: list[Escort] = []
        self.closed = np.zeros(len(narrow), np.bool_)
        self.is_escorted = np.zeros(agents, np.bool_)  # it, or one that makes way for it
        self.impossible: set[tuple[int, int]] = set()  # agents and their targets

    def excused_at(self, step: int) -> Flags:
        """Those who have an escort, or for whom there was none just now."""
        return self.is_escorted | (self._next_try > step)

    def begin(self, view: View, trips: Trips, agent: int, nearest: int) -> bool:
        """Escort an agent to its target, or to a hall's node that is nearer to it than `nearest`."""
        if view.step < self._next_begin:
            return False
        floor, target, lacks = view.floor, int(trips.targets[agent]), int(trips.lacks[agent])
        to_go = view.distances.hops[find_row(view.distances, floor, target, lacks)]
        far_enough = ~self._narrow & (to_go <= max(0, nearest - _GAIN_STEPS))
        batteries = batteries_of(view)
        is_settled = not (batteries or trips.stalled.any() or (trips.lacks & OVERLAY_BITS).any())
        batteries = batteries or unlimited_batteries(len(trips.places), len(to_go))
        plan = plan_escort(floor, self._blocks, batteries, trips, agent, to_go, far_enough, is_settled)
        if not plan.turns:
            self._next_try[agent] = view.step + (_RETRY_STEPS << min(int(self._failures[agent]), _DOUBLINGS))
            self._failures[agent] += 1
            if plan.is_impossible and is_settled:
                self.impossible.add((agent, target))
            return False
        escort = Escort(floor, trips, agent, plan.turns)
        if self.closed[escort.nodes].any():  # nobody else begins meanwhile, or its turn might never come
            self._next_begin = view.step + _PAUSE_STEPS
            return False
        self._failures[agent] = 0
        self.under_way.append(escort)
        return True

    def step(self, trips: Trips, patience: int, moves: Ints) -> None:
        """Write the next node of those who are escorted."""
        self.closed[:] = self.is_escorted[:] = False
        for escort in self.under_way.copy():
            own = escort.step(trips, patience)
            if own is None:
                self.under_way.remove(escort)
                continue
            members = escort.members[escort.is_moving]
            moves[members] = own[escort.is_moving]
            self.is_escorted[members] = True
            self.closed[escort.nodes] = True
            for node in np.unique(escort.nodes) if len(self._blocks.capacity) else ():
                for block in self._blocks.at(node):
                    self.closed[self._blocks.nodes(block)] = True
