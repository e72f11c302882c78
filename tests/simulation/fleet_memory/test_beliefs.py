"""What methods read through their views."""

import numpy as np
import pytest

import palace_gym
from palace_gym.errors import InputError
from palace_gym.simulation.simulation import Simulation
from palace_gym.world.fleet_memory.beliefs import OBSERVED
from tests.wards import fetch, wards

LATE = [fetch(90)]


def view_after(steps, scenario, method="kernel_pibt"):
    simulation = Simulation(scenario, method)
    for _ in range(steps):
        simulation.step()
    return simulation.ask(simulation.engine.view())[0]


@pytest.mark.parametrize(("method", "agent"), [("kernel_pibt", None), ("baseline_nearest", 0)])
def test_the_planner_and_a_local_agent_hear_of_an_item_alike(method, agent):
    scenario = wards(LATE, ("w0", "w6"), method={})
    assert view_after(1, scenario, method).beliefs(agent).where("pump") == []
    (belief,) = view_after(3, scenario, method).beliefs(agent).where("pump")
    assert belief[:7] == ("pump", scenario.palace.node("c6"), "c6", -1, True, "agent_1", 0)
    assert belief.verdict == "confident_reuse"
    assert sum(belief.reliability) == pytest.approx(1)


def test_more_witnesses_make_surer_and_age_makes_doubtful():
    def belief(steps, *starts):
        return view_after(steps, wards(LATE, starts)).beliefs().where("pump")[0]

    one, two, old = belief(3, "w6"), belief(3, "w6", "c6"), belief(80, "w6")
    assert [word.witness for word in two.words] == ["agent_1", "agent_0"]
    assert two.reliability.truth > one.reliability.truth
    assert old.verdict == "ask_clarification"


def test_an_absence_cancels_a_sighting():
    beliefs = view_after(7, wards([fetch(1)], ("w6",))).beliefs()
    (gone,) = beliefs.where("pump", cancelled=True)
    assert beliefs.where("pump") == []
    assert (gone.place, gone.is_held, gone.verdict) == ("c6", False, "surface_contradiction")
    with pytest.raises(InputError, match="pump"):
        beliefs.where("pumps")


def test_a_silent_hub_learns_nothing_while_agents_do():
    scenario = wards(LATE, ("w0", "w6"), faults=[{"id": "HUB-CRASH", "start": 0, "end": 50}])
    simulation = Simulation(scenario, "kernel_pibt")
    for _ in range(5):
        simulation.step()
    assert simulation.engine.fleet_memory.beliefs(0).where("pump")
    assert not simulation.ask(simulation.engine.view())[0].beliefs(0).where("pump")


def test_closed_edges_and_wrecks_are_beliefs_too():
    faults = [
        {"id": "DOOR-CLOSE", "at": "c5", "intensity": 1, "start": 1, "end": 10},
        {"id": "AGENT-CRASH", "at": "agent_2", "intensity": 1, "start": 2},
    ]
    scenario = wards(LATE, ("w0", "w5", "c2"), faults=faults)
    beliefs = view_after(6, scenario).beliefs()
    assert [(each.subject, each.witness) for each in beliefs.closed_edges()] == [
        ("the way from w5 to c5", "agent_1")
    ]
    assert [(each.subject, each.place) for each in beliefs.wrecks()] == [("agent_2", "c2")]
    assert view_after(11, scenario).beliefs().closed_edges() == []


def test_the_planner_finds_out_the_liars_from_reports_alone():
    liars = {"id": "FALSE-WITNESS", "intensity": 1, "at": ["agent_2", "agent_5"]}
    beliefs = view_after(80, palace_gym.load_scenario("equipment", faults=[liars])).beliefs()
    assert beliefs.distrusted == [2, 5]
    assert beliefs.trust(2) < 0.6 < beliefs.trust(3)


def test_a_local_method_has_no_planner_to_ask():
    with pytest.raises(IndexError, match="each have their own beliefs"):
        view_after(0, wards(LATE), "baseline_nearest").beliefs()


def test_beliefs_as_numbers_and_in_words():
    simulation = Simulation(wards([fetch(3)], ("w0", "w6")), "kernel_pibt")
    for _ in range(5):
        simulation.step()
    memory = simulation.engine.fleet_memory
    seeker, idler = memory.observe()
    seen = dict(zip(OBSERVED, seeker, strict=True))
    assert seen["seeking"] == seen["has_lead"] == 1
    assert seen["truth"] > 0.7
    assert not np.any(idler)
    assert 'You make for "c6", as agent_1 saw it there 5 steps ago' in memory.describe(0)
