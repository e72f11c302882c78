"""The shield on its own, for anyone's plan."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from palace_gym.compiled import Ints, frozen
from palace_gym.errors import InputError
from palace_gym.methods.checks import InvalidProposalError, checked_plans
from palace_gym.record import codes
from palace_gym.record.codes import ACTION_NAMES, REASONS, agent_name
from palace_gym.scenario.loading import ScenarioLike, load_scenario
from palace_gym.simulation.engine import Engine
from palace_gym.world.rules import MONITOR, Rules

Plan = Sequence[Sequence[int | str]] | Sequence[int | str] | Ints

_ACTIONS = {name: code for code, name in ACTION_NAMES.items()}


@dataclass(frozen=True)
class Violation:
    invariant: str
    step: int
    agents: tuple[str, ...]
    place: str

    def __str__(self) -> str:
        return f"{self.invariant} at step {self.step}: {', '.join(self.agents)} at {self.place}"


class Shield:
    """Checks plans from a scenario's start, as drawn by `seed`.

    A plan gives each agent its next node, or a list of them: ids, node numbers or actions.
    """

    def __init__(self, scenario: ScenarioLike, seed: int = 0) -> None:
        self.scenario = load_scenario(scenario).for_seed(seed)
        self.seed = seed

    @property
    def starts(self) -> list[str]:
        return [self.scenario.palace.ids[node] for node in self.scenario.new_state(self.seed).agents["node"]]

    def check(self, plan: Plan) -> list[Violation]:
        """What the plan would break if it were executed as it stands."""
        return violations_ahead(Engine(self.scenario, self.seed), self._numbered(plan))

    def _numbered(self, plan: Plan) -> Ints:
        palace = self.scenario.palace

        def number(item: Any) -> Any:
            if not isinstance(item, str):
                return item
            return (
                _ACTIONS[item] if item in _ACTIONS and item not in palace.index else palace.node(item, "plan")
            )

        paths = [[path] if isinstance(path, int | str | np.generic) else list(path) for path in plan]
        longest = max(map(len, paths), default=0)
        padded = [[*map(number, path), *[codes.WAIT] * (longest - len(path))] for path in paths]
        try:
            return checked_plans(padded, self.scenario.agents, len(palace), "paths")
        except InvalidProposalError as error:
            raise InputError(f"plan: {error}. Give each agent a node, or a list of nodes.") from None


def violations_ahead(engine: Engine, plans: Ints, claims: Ints | None = None) -> list[Violation]:
    """Play [agent, step] plans out on a copy of the engine's state, holding nobody who could move.

    On a site, a step of the plans lasts until all its moves have ended.
    """
    trial = copy.copy(engine)
    trial.state = engine.state.copy()
    trial.buffers = copy.deepcopy(engine.buffers)
    trial.baseline = None
    trial.fixed_rules = frozen(Rules, *engine.fixed_rules._replace(mode=MONITOR))
    found: list[Violation] = []
    for step, decisions in enumerate(plans.T):
        before = trial.state.agents["node"].copy()
        trial.step(
            decisions, claims if claims is not None and step == 0 else trial.state.agents["job"].copy()
        )
        found += _violations_of_step(trial, before, engine.state.step + step)
        while trial.state.agents["busy_until"].max() > trial.state.step:
            trial.step(np.full(len(decisions), codes.WAIT), trial.state.agents["job"].copy())
    return found


def _violations_of_step(trial: Engine, before: Ints, step: int) -> list[Violation]:
    after, reasons, events = trial.state.agents["node"], trial.buffers.verdict.reasons, trial.events
    breaches = events[np.isin(events["kind"], (codes.VIOLATION, codes.CLAIM_REFUSED))][
        ["agent", "value"]
    ].tolist()
    breaches += [(agent, reasons[agent]) for agent in np.flatnonzero(codes.IS_HOLD[reasons])]
    palace, found = trial.scenario.palace, []
    for agent, reason in breaches:
        start = before[agent]
        end = after[agent]
        involved = np.arange(len(after)) == agent
        place = palace.describe(end) if start == end else f"{palace.describe(start)} → {palace.describe(end)}"
        if reason == codes.CAPACITY:
            involved = after == end
            place = palace.describe(end)
        elif reason == codes.SWAP:
            involved = ((before == start) & (after == end)) | ((before == end) & (after == start))
        names = tuple(map(agent_name, np.flatnonzero(involved).tolist()))
        found.append(Violation(REASONS[reason], step, names, place))
    return found
