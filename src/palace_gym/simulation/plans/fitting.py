"""Fitting a scenario to another solver's plan."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from palace_gym.errors import InputError
from palace_gym.methods.outside import league
from palace_gym.methods.outside.mapf import MapfPlan
from palace_gym.methods.outside.method import OutsidePlan
from palace_gym.record.codes import agent_name
from palace_gym.scenario.scenario import Scenario


def fit_to_plan(
    path: Path,
    load: Callable[..., Scenario],
    agents: int | None,
    steps: int | None,
    overrides: Mapping[str, Any],
    seed: int,
) -> tuple[Scenario, OutsidePlan, list[str]]:
    """The plan sets the team's size, the run's length, and any starts that the scenario leaves open."""
    plan = league.LeagueOutput(path) if path.suffix.lower() in league.SUFFIXES else MapfPlan(path)
    if isinstance(plan, league.LeagueOutput):
        overrides = {"motion.turning": True, **overrides}
    if agents not in (None, plan.agents):
        raise InputError(
            f"{path}: the plan is for {plan.agents:,} agents, not {agents:,}. Leave out --agents."
        )
    scenario = load(agents=plan.agents, steps=steps, overrides=overrides).for_seed(seed)
    notices = _check_league(plan, scenario) if isinstance(plan, league.LeagueOutput) else []
    method = plan.plan(scenario.palace)
    paths, ids = method.paths, scenario.palace.ids
    starts = scenario.new_state(seed).agents["node"]
    changes = {}
    if (is_elsewhere := paths[:, 0] != starts).any():
        if scenario.team.fixed_starts is not None:
            agent = int(is_elsewhere.argmax())
            raise InputError(
                f"{plan.starts_place}: the plan starts {agent_name(agent)} at "
                f"{ids[paths[agent, 0]]}, and the scenario at {ids[starts[agent]]}. "
                "Give the scenario that the plan was made for."
            )
        changes["agents.start"] = [ids[node] for node in paths[:, 0]]
        notices.append("the agents start where the plan has them, not where this seed would.")
    if steps is None and "steps" not in overrides:
        # A one-shot run keeps its time limit, so that agents who were held can still arrive.
        steps = max(paths.shape[1] - 1, scenario.steps if scenario.is_one_shot else 1)
    if changes or steps not in (None, scenario.steps):
        scenario = load(agents=plan.agents, steps=steps, overrides={**overrides, **changes}).for_seed(seed)
    if method.schedule is None and not all(entry.is_lifelong for entry in scenario.jobs):
        notices.append("a plan claims no jobs, so only the agents' own visits can be completed.")
    return scenario, method, notices


def _check_league(output: league.LeagueOutput, scenario: Scenario) -> list[str]:
    """Refuses a scenario that the output cannot be for, and returns notices."""
    if not (scenario.spec.motion and scenario.spec.motion.turning):
        raise InputError(f"{output.path}: the League's agents turn. Leave out motion.turning=false.")
    if output.has_schedule != any(entry.pool for entry in scenario.jobs):
        year = 2024 if output.has_schedule else 2023
        raise InputError(
            f"{output.path}: this is an output of {year}. Give the problem that it was made for."
        )
    if output.has_schedule and output.has_timeouts:
        return ["a step that timed out is a wait here, so an errand at the last one's place may count early."]
    return []
