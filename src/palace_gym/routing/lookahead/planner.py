"""One step of the look-ahead router: rank the agents, inherit their paths, and improve them."""

import numpy as np

from palace_gym.compiled import Ints, Words
from palace_gym.palace.floor import Floor
from palace_gym.record.codes import WAIT
from palace_gym.routing.lookahead.chains import ChainLimits, choose_manoeuvres, new_chains
from palace_gym.routing.lookahead.facings import Compass, facings_of
from palace_gym.routing.lookahead.groups import GroupLimits, new_groups, replan_groups
from palace_gym.routing.lookahead.inheritance import inherit
from palace_gym.routing.lookahead.manoeuvres import list_manoeuvres, most_paths, new_manoeuvres
from palace_gym.routing.lookahead.paths import new_path_search
from palace_gym.routing.lookahead.problem import Problem, new_memo
from palace_gym.routing.lookahead.ranking import Ranking
from palace_gym.routing.lookahead.tuning import Tuning
from palace_gym.routing.lookahead.turns import find_turns
from palace_gym.routing.lookahead.window import new_window
from palace_gym.routing.trips import Trips
from palace_gym.search.guides import Guide
from palace_gym.world.view import View

_MOST_MANOEUVRES = 700  # for one agent; where nodes have many edges, the window is shorter
_ALONG_THE_WAY = 0.1  # what the guide's mean value counts for in a manoeuvre's cost, beside its last
# The temperatures, the toll and the slack are in steps here.
_CHAIN_LIMITS = ChainLimits(visits=10, depth=12, displacements=24, skips=0.2, temperature=0.2)
_GROUP_LIMITS = GroupLimits(size=6, toll=4.0, temperature=0.5, slack=1.0)
_FIRST_TIME_WEIGHT, _LAST_TIME_WEIGHT = 19, 16  # what a delay counts for at each end of a long window


class Planner:
    def __init__(self, floor: Floor, compass: Compass, agents: int, overdue_after: int | None) -> None:
        self._compass = compass
        self._ranking = Ranking(floor, agents, overdue_after)
        self._improver: _ShortWindow | _LongWindow | None = None
        self._paths = np.zeros((agents, 1), np.uint32)
        self._memo = new_memo()
        self.turns = np.full(agents, WAIT, np.int32)

    def plan(self, view: View, trips: Trips, guide: Guide, tuning: Tuning, key: int) -> Ints:
        """[agent, step]: the next nodes. Those who stay may have a turn in `turns`."""
        order, weights = self._ranking.rank(view, trips, tuning, key ^ 1 << 62)
        facings = facings_of(self._compass, view.agents["heading"])
        if len(guide.to_go.labels):
            self._memo["tag"] = -1  # it holds last step's values
        problem = Problem(view.floor, trips, guide, self._memo, self._compass, facings, order, weights, key)
        kind = _LongWindow if tuning.is_long else _ShortWindow
        improver = self._improver
        is_booked = isinstance(improver, kind)
        if improver is None or not is_booked:
            improver = self._improver = kind(view.floor, self._paths, tuning.steps)
            self._paths = improver.window.paths
        inherit(problem, improver.window, is_booked)
        improver.improve(problem, int(tuning.passes * len(order)))
        if self._compass.headings > 1:
            find_turns(problem, improver.window, self.turns)
        return self._paths[:, 1:].view(np.int32)


class _ShortWindow:
    """Every path through it can be listed."""

    def __init__(self, floor: Floor, paths: Words, steps: int) -> None:
        most = most_paths(floor, steps)
        steps = max(1, sum(count <= _MOST_MANOEUVRES for count in most[1:]))
        self.window = new_window(floor, paths, steps)
        self._manoeuvres = new_manoeuvres(len(paths), sum(most[: steps + 1]), round(steps / _ALONG_THE_WAY))
        self._chains = new_chains(self.window, self._manoeuvres)

    def improve(self, problem: Problem, tries: int) -> None:
        window, manoeuvres = self.window, self._manoeuvres
        step = problem.guide.unit * manoeuvres.end_weight
        limits = _CHAIN_LIMITS._replace(temperature=_CHAIN_LIMITS.temperature * step)
        list_manoeuvres(problem, window, manoeuvres)
        choose_manoeuvres(
            window, manoeuvres, self._chains, problem.order, problem.weights, limits, tries, problem.key
        )


class _LongWindow:
    """Paths through it are searched for."""

    def __init__(self, floor: Floor, paths: Words, steps: int) -> None:
        self.window = new_window(floor, paths, steps)
        time_weights = np.linspace(_FIRST_TIME_WEIGHT, _LAST_TIME_WEIGHT, steps + 1).round().astype(np.int64)
        self._search = new_path_search(self.window, time_weights)
        self._groups = new_groups(self.window)

    def improve(self, problem: Problem, tries: int) -> None:
        size, *in_steps = _GROUP_LIMITS
        limits = GroupLimits(size, *(each * problem.guide.unit * _LAST_TIME_WEIGHT for each in in_steps))
        replan_groups(problem, self.window, self._search, self._groups, limits, tries)
