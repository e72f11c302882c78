import numpy as np
import pytest

import palace_gym
from palace_gym import Scenario
from palace_gym.methods.local.ripple import FULL, outranks
from palace_gym.simulation.simulation import Simulation


def strengths_after_one_step(columns, rounds):
    """Of what each agent in a row has heard of agent 0's intent. The others may not take the job."""
    agents = {"start": [f"{x},0" for x in columns], "roles": {"analyst": 1, "runner": len(columns) - 1}}
    jobs = {"list": [{"kind": "visit", "at": "0,0", "role": "analyst"}]}
    scenario = Scenario(
        palace={"grid": ["." * 12]}, agents=agents, jobs=jobs, method={"rounds": rounds, "fade": 0.5}
    )
    simulation = Simulation(scenario, "ripple_effect")
    simulation.propose()
    return simulation.method.ripples.bounds["strength"].max(axis=1).tolist()


@pytest.mark.parametrize("rounds", [1, 2, 3])
def test_news_travels_one_edge_a_round_and_fades(rounds):
    expected = [FULL // 2**edges if edges <= rounds else 0 for edges in range(6)]
    assert strengths_after_one_step(range(1, 7), rounds) == expected


def test_news_does_not_cross_a_gap():
    assert strengths_after_one_step([1, 2, 4, 5], rounds=3) == [FULL, FULL // 2, 0, 0]


def test_rival_claims_go_to_priority_then_cost_then_id():
    bound = {"rank": 1, "cost": 5, "agent": 3}
    rivals = [(2, 9, 9), (0, 1, 1), (1, 4, 9), (1, 6, 1), (1, 5, 2), (1, 5, 4)]
    assert [outranks(bound, *rival) for rival in rivals] == [False, True] * 3
    jobs = {"list": [{"kind": "visit", "at": "0,0"}]}
    scenario = Scenario(palace={"grid": ["....."]}, agents={"start": ["3,0", "2,0"]}, jobs=jobs)
    assert np.array_equal(Simulation(scenario, "ripple_effect").propose()[1], [-1, 0])


def test_it_works_on_the_signed_bus_as_on_the_plain_one():
    plain, signed = (
        palace_gym.run("lab", "ripple_effect", steps=150, overrides={"network.signed": on}).metrics
        for on in (False, True)
    )
    assert signed["decision_hash"] == plain["decision_hash"] and signed["claims_yielded"] > 0
    assert signed["messages_rejected"] == {"forged": 0, "replayed": 0, "stale": 0}


def test_news_of_a_jam_sends_agents_round_by_the_other_door():
    def steps_in_the_far_door(ablate):
        scenario = palace_gym.load_scenario("two-doors", overrides={"method.ablate": ablate})
        simulation, door, steps = Simulation(scenario, "ripple_effect"), scenario.palace.index["9,7"], 0
        for _ in range(150):
            simulation.step()
            steps += door in simulation.engine.view().places
        return steps

    assert steps_in_the_far_door(None) > 2 * steps_in_the_far_door("congestion") + 5
