import random
from collections import Counter
from itertools import product

import numpy as np

import palace_gym
from palace_gym import InputError, Scenario
from tests.routing.small_floors import POLICY, small_floor


def small_problem(seed):
    """A floor, roles, starts and goals, and their scenario; None where loading refuses it."""
    rng, floor = random.Random(seed), small_floor(seed)
    floor = floor._replace(capacity=[1] * len(floor.capacity)) if seed % 2 else floor
    count = min(rng.randint(3, 4), sum(floor.capacity))
    roles = sorted(rng.choice(list(POLICY["roles"])) for _ in range(count))
    starts, goals = floor.seats(rng, count), floor.seats(rng, count)
    agents = {
        "start": [f"n{node}" for node in starts],
        "goals": [f"n{node}" for node in goals],
        "roles": dict(Counter(roles)),
    }
    try:
        scenario = Scenario(palace=floor.drawing, policy=POLICY, agents=agents, steps=60)
    except InputError:
        return None
    return (
        floor,
        [list(scenario.policy.roles)[role] for role in scenario.team.role_of],
        starts,
        goals,
        scenario,
    )


def is_solvable(floor, roles, starts, goals):
    nodes = range(len(floor.capacity))
    moves = [[[a, *(b for b in nodes if (a, b) in floor.moves(role))] for a in nodes] for role in roles]
    states, seen = [tuple(starts)], {tuple(starts)}
    while states and tuple(goals) not in seen:
        state = states.pop()
        for after in set(product(*(own[place] for own, place in zip(moves, state, strict=True)))) - seen:
            crossings = set(zip(state, after, strict=True))
            has_room = all(after.count(node) <= floor.capacity[node] for node in after)
            if has_room and not any(a != b and (b, a) in crossings for a, b in crossings):
                seen.add(after)
                states.append(after)
    return tuple(goals) in seen


def verdicts_on(seeds):
    verdicts = Counter()
    for *problem, scenario in filter(None, map(small_problem, seeds)):
        result, solvable = palace_gym.run(scenario, "kernel_lacam"), is_solvable(*problem)
        assert (result.metrics["solved"], result.metrics["unsolvable"]) == (solvable, not solvable), problem
        assert any("unsolvable" in warning for warning in result.warnings) != solvable
        assert not solvable or (
            result.metrics["whole_plans"] <= 1 and not result.metrics["shield_interventions"]
        )
        verdicts[solvable] += 1
    return verdicts


def test_it_agrees_with_exhaustive_search():
    verdicts = verdicts_on(range(80))
    assert min(verdicts[True], verdicts[False]) >= 8


def rooms(agents=40, **keys):
    grid = [*["....@....@...."] * 2, "." * 14, *["....@....@...."] * 2, "@@.@@@@.@@@@.@", *["." * 14] * 2]
    cells = [f"{x},{y}" for y, row in enumerate(grid) for x, cell in enumerate(row) if cell == "."]
    rng = random.Random(1)
    team = {"start": rng.sample(cells, agents), "goals": rng.sample(cells, agents)}
    return Scenario(palace={"grid": grid}, agents=team, **keys)


def run_with(scenario, effort, **keys):
    return palace_gym.run(scenario, "kernel_lacam", overrides={"method.effort": effort}, **keys).metrics


def test_refinement_lowers_the_cost():
    first, refined = run_with(rooms(), 0), run_with(rooms(), 0.1)
    assert (first["expansions"], first["shield_interventions"], refined["shield_interventions"]) == (0, 0, 0)
    assert refined["sum_of_costs"] < 0.85 * first["sum_of_costs"]
    assert 0 < refined["expansions"] < 1.05 * 400_000


def under(fault):
    faults = [{"id": f"INJ-{fault}-001", "intensity": 1, "start": 2, "end": 40}]
    return run_with(rooms(20, faults=faults, steps=300), 0.05)


def test_it_plans_again_after_a_fault():
    metrics = under("DOOR-CLOSE")
    assert metrics["solved"]
    assert metrics["whole_plans"] > 1


def test_the_plan_outlasts_short_stalls():
    metrics = under("AGENT-STALL")
    assert metrics["faults_struck"]["INJ-AGENT-STALL-001"] > 10
    assert (metrics["solved"], metrics["whole_plans"], metrics["planned_steps"]) == (
        True,
        1,
        metrics["steps"],
    )


def test_it_takes_the_quicker_way_where_edges_take_time():
    edges = [("a", "b", 8), ("a", "c", 2), ("c", "d", 2), ("d", "b", 2), ("c", "e", 1)]
    palace = {
        "nodes": [{"id": name} for name in "abcde"],
        "edges": [{"from": a, "to": b, "length": 1, "speed": 1 / steps} for a, b, steps in edges],
    }
    scenario = Scenario(palace=palace, agents={"start": ["a", "c"], "goals": ["b", "e"]})
    assert scenario.rules.floor.longest == 8
    metrics = run_with(scenario, 1)
    assert (metrics["solved"], metrics["steps"]) == (True, 6)


def test_with_jobs_it_is_pibt():
    own, pibt = (
        palace_gym.run("palace-small", method, steps=60).metrics for method in ("kernel_lacam", "kernel_pibt")
    )
    assert own["decision_hash"] == pibt["decision_hash"]
    assert own["whole_plans"] == 0


def test_it_comes_near_the_known_optima(data):
    table = np.genfromtxt(data / "movingai/optimal.csv", delimiter=",", dtype=str, skip_header=1)
    for name, scenario, agents, optimum in table[table[:, 0] == "random-32-32-20", :4][-4:]:
        metrics = palace_gym.run(
            data / f"movingai/{name}-{scenario}.scen", "kernel_lacam", agents=int(agents)
        ).metrics
        assert int(optimum) <= metrics["sum_of_costs"] <= 1.02 * int(optimum)
