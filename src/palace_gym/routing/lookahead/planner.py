"""One step of the look-ahead router: rank the agents, inherit their paths, and improve them."""

import numpy as np

from palace_gym.compiled import Ints
from palace_gym.palace.floor import Floor
from palace_gym.record.codes import WAIT
from palace_gym.routing.lookahead.chains import Limits, choose_manoeuvres, new_chains
from palace_gym.routing.lookahead.facings import Compass, facings_of
from palace_gym.routing.lookahead.groups import GroupLimits, new_groups, replan_groups
from palace_gym.routing.lookahead.manoeuvres import list_manoeuvres, most_paths, new_manoeuvres
from palace_gym.routing.lookahead.outlook import Outlook, find_turns, inherit
from palace_gym.routing.lookahead.paths import new_search
from palace_gym.routing.lookahead.ranking import STANDING, Precedence, rate, ways_out, weights_by_rank
from palace_gym.routing.lookahead.tuning import Tuning
from palace_gym.routing.lookahead.window import Window, new_window
from palace_gym.routing.trips import Trips
from palace_gym.search.guides import Guide
from palace_gym.world.view import View

_MOST_MANOEUVRES = 700  # for one agent; where nodes have many edges, the window is shorter
_STRESS = 16  # of a delay at the window's end


class Planner:
    def __init__(self, floor: Floor, compass: Compass, agents: int, tuning: Tuning) -> None:
        self._compass = compass
        self._improver = (_Groups if tuning.is_long else _Chains)(floor, agents, tuning)
        self._way_out = ways_out(floor)
        self._precedence = Precedence(float(tuning.ageing), float(tuning.noise), tuning.patience)
        self._urge = tuning.urge
        self._standings = np.zeros(agents, STANDING)
        self._by_rank = weights_by_rank(agents, tuning.power)
        self._is_first = True
        self.window = self._improver.window
        self.turns = np.full(agents, WAIT, np.int32)

    def plan(self, view: View, trips: Trips, guide: Guide, key: int) -> Ints:
        """[agent, step]: the next nodes. Those who stay may have a turn in `turns`."""
        standings, floor = self._standings, view.floor
        rate(
            floor,
            view.distances,
            trips,
            view.agents,
            self._way_out,
            self._precedence,
            view.step,
            key ^ 1 << 62,
            standings,
        )
        order = standings["key"].argsort(kind="stable")
        weights = np.empty(len(order))
        weights[order] = self._by_rank
        weights[standings["is_overdue"]] *= self._urge
        facings = facings_of(self._compass, view.agents["heading"])
        outlook = Outlook(floor, trips, guide, self._compass, facings, order, weights, key)
        inherit(outlook, self.window, self._is_first)
        self._is_first = False
        self._improver.improve(outlook)
        if self._compass.headings > 1:
            find_turns(outlook, self.window, self.turns)
        return self.window.paths[:, 1:].view(np.int32)


class _Chains:
    """A short window, in which every path can be listed."""

    def __init__(self, floor: Floor, agents: int, tuning: Tuning) -> None:
        most = most_paths(floor, tuning.steps)
        steps = max(1, sum(count <= _MOST_MANOEUVRES for count in most[1:]))
        self.window: Window = new_window(floor, agents, steps)
        self._manoeuvres = new_manoeuvres(most[: steps + 1], agents, round(steps / tuning.along))
        self._chains = new_chains(self.window)
        self._tuning = tuning

    def improve(self, outlook: Outlook) -> None:
        tuning, order = self._tuning, outlook.order
        step = float(outlook.guide.unit * self._manoeuvres.end_weight)
        limits = Limits(
            tuning.visits,
            tuning.depth,
            tuning.displacements,
            int(256 * tuning.skips),
            tuning.temperature * step,
            tuning.slack * step,
        )
        tries = int(tuning.passes * len(order))
        list_manoeuvres(outlook, self.window, self._manoeuvres)
        choose_manoeuvres(
            self.window, self._manoeuvres, self._chains, order, outlook.weights, limits, tries, outlook.key
        )


class _Groups:
    """A long window, in which paths are searched for."""

    def __init__(self, floor: Floor, agents: int, tuning: Tuning) -> None:
        self.window: Window = new_window(floor, agents, tuning.steps)
        stresses = _STRESS * np.linspace(1 + tuning.stress, 1, tuning.steps + 1)
        self._search = new_search(self.window, stresses.round().astype(np.int64))
        self._groups = new_groups(self.window)
        self._tuning = tuning

    def improve(self, outlook: Outlook) -> None:
        tuning, step = self._tuning, float(outlook.guide.unit * _STRESS)
        limits = GroupLimits(tuning.size, tuning.toll * step, tuning.temperature * step, tuning.slack * step)
        tries = int(tuning.passes * len(outlook.order))
        replan_groups(outlook, self.window, self._search, self._groups, limits, tries)
