import pytest

import palace_gym
from palace_gym import WAIT, Scenario
from tests.floors import Stage, floor

METHOD = "swarm_stigmergy_priority"


def star(arms=4, length=12):
    """Arms of three zones each around a hub."""
    names = [[f"a{arm}n{i}" for i in range(length)] for arm in range(arms)]
    edges = [f"{a}-{b}" for arm in names for a, b in zip(["hub", *arm], arm, strict=False)]
    zones = {
        name: {"zone": f"{arm}.{i // 4}"} for arm, nodes in enumerate(names) for i, name in enumerate(nodes)
    }
    return floor(" ".join(edges), hub={"zone": "hub"}, **zones)


def test_its_actions_are_the_same_with_the_network_cut():
    connected, cut = (
        palace_gym.run("lab", METHOD, faults=faults, overrides={"network.right_of_way": "free"}).metrics
        for faults in ([], ["COMMS-DROP:1"])
    )
    assert cut["decision_hash"] == connected["decision_hash"] and cut["jobs_completed"] > 150
    assert (connected["messages_sent"], connected["board_messages_sent"]) == (0, 8 * 600)


def test_waiting_work_leaves_a_scent_by_priority_that_decays():
    palace = floor("a-b", a={"zone": "west"}, b={"zone": "east"})
    stage = Stage(
        palace, "a", [{"kind": "visit", "at": "a", "priority": "STAT"}, {"kind": "visit", "at": "b"}]
    )
    assert stage.engine.view().pheromones.levels("work", 0).tolist() == [3, 1]
    stage.step(WAIT, claims=[0])
    assert stage.engine.view().pheromones.levels("work", 1) == pytest.approx([3 * 0.95, 1.95])


def test_an_agent_climbs_the_scent_to_work_that_it_cannot_sense():
    scenario = Scenario(
        palace=star(),
        agents={"start": ["hub"]},
        jobs={"list": [{"kind": "visit", "at": "a2n11", "released": 0}]},
    )

    def steps(**method):
        overrides = {"method": method}
        return sum(
            palace_gym.run(scenario, METHOD, seed, overrides=overrides).metrics["steps"] for seed in range(8)
        )

    assert steps(wander=0) <= 8 * 16
    assert steps(diffusion=0) > 3 * steps(wander=0)


def test_an_agent_patrols_without_scent_and_waits_in_a_frozen_zone():
    def patrols(*faults):
        jobs = {"kind": "visit", "rate": 0}
        metrics = palace_gym.run(
            Scenario(palace=star(), agents={"start": ["a0n5"]}, jobs=jobs, steps=30), METHOD, faults=faults
        ).metrics
        return metrics["patrols"]

    assert patrols() > 3
    assert patrols({"id": "ZONE-FREEZE", "at": "0.1", "start": 0, "end": 99}) == 0


@pytest.mark.parametrize("seed", range(4))
def test_a_patrol_leaves_no_place_out(seed):
    spokes = floor(" ".join(f"hub-n{i}" for i in range(20)))
    scenario = Scenario(palace=spokes, agents={"start": ["hub"]}, jobs={"rate": 0}, method={"wander": 1})
    harness = palace_gym.Harness(METHOD, scenario, seed=seed)
    visited = set()
    for _ in range(80):  # two steps a trip, so at most twice as many trips as places
        harness.step()
        visited.add(harness.places["agent_0"])
    assert len(visited) == 21
