import numpy as np
import pytest

import palace_gym
from palace_gym import Scenario, load_scenario
from palace_gym.methods.outside.method import OutsidePlan
from palace_gym.simulation.metrics.standard import measure
from palace_gym.simulation.simulation import Simulation
from tests.floors import floor


def dense_plan(palace, agents, seed, steps=40):
    """What the shield lets through of random moves in a crowd: chains, rings and full rooms."""
    scenario = Scenario(palace=palace, agents={"count": agents})
    shield, rng = palace_gym.Shield(scenario, seed), np.random.default_rng(seed)
    simulation = Simulation(scenario, "kernel_pibt", seed)
    paths = [simulation.engine.state.agents["node"].copy()]
    for _ in range(steps):
        view = simulation.engine.view()
        moves = np.array([rng.choice(view.neighbours(agent)) for agent in range(agents)])
        simulation.execute(moves if rng.random() < 0.3 else simulation.propose()[0], np.full(agents, -1))
        paths.append(simulation.engine.state.agents["node"].copy())
    paths = np.array(paths).T.copy()
    assert shield.check(paths[:, 1:]) == []
    return paths, scenario.palace.ids


ROOMS = floor("a-b b-c c-d d-a a-c d-e e-f f-b", a={"capacity": 3}, c={"capacity": 2}, f={"capacity": 3})


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize(
    ("palace", "agents", "motion"),
    [({"grid": ["...."] * 3}, 10, None), (ROOMS, 9, None), ({"grid": ["...."] * 3}, 11, {"turning": True})],
)
def test_a_valid_plan_stays_safe_and_finishes_under_random_delays(palace, agents, motion, seed):
    paths, ids = dense_plan(palace, agents, seed)
    keys = {"agents": {"start": [ids[node] for node in paths[:, 0]]}, "motion": motion, "steps": 1_500}
    scenario = load_scenario(Scenario(palace=palace, **keys), faults=["AGENT-STALL:1"])
    simulation, walked = Simulation(scenario, OutsidePlan(paths), seed), [paths[:, 0]]
    while not simulation.is_over:
        simulation.step()
        walked.append(simulation.engine.state.agents["node"].copy())

    def visits(path):
        return path[np.append(True, path[1:] != path[:-1])].tolist()

    assert list(map(visits, np.array(walked).T)) == list(map(visits, paths))
    metrics = measure(simulation.engine)
    assert metrics["violations"] == 0
    assert metrics["waits_by_cause"]["AWAITS_TURN"] > 0
