import copy
import pickle

import pytest

import palace_gym
from palace_gym.errors import MethodError
from palace_gym.record.fleet_memory import PLACEMENT
from palace_gym.record.reader import Record
from palace_gym.simulation.replay import replay
from palace_gym.simulation.simulation import Simulation
from tests.wards import fetch, wards

WATCHED = ("w3", "w6")  # agent_1 stands beside the pump


def metrics(scenario, method="kernel_pibt", **options):
    return palace_gym.run(scenario, method, **options).metrics


def equipment(belief, method="kernel_pibt", **options):
    return metrics("equipment", method, steps=600, overrides={"memory.belief": belief}, **options)


def test_an_agent_goes_straight_to_what_another_has_seen():
    told = metrics(wards([fetch()], WATCHED))
    alone = metrics(wards([fetch()], WATCHED, memory={"belief": "private"}))
    assert told["jobs_completed_fetch"] == alone["jobs_completed_fetch"] == 1
    assert (told["search_steps"], alone["reports_sent"]) == (0, 0)
    assert told["steps"] < alone["steps"]


@pytest.mark.parametrize(
    "fault", [{"id": "COMMS-DROP", "intensity": 1, "at": who} for who in ("agent_0", "agent_1")]
)
def test_a_report_has_to_cross_the_network(fault):
    cut = metrics(wards([fetch()], WATCHED, faults=[fault]), "baseline_nearest")
    assert cut["search_steps"] > 0


@pytest.mark.parametrize(("belief", "remembers"), [("private", True), ("none", False)])
def test_an_agent_remembers_what_it_passed(belief, remembers):
    walk = {"kind": "visit", "stops": ["w7", "w3"], "owner": "agent_0"}
    done = metrics(wards([walk, fetch(20)], memory={"belief": belief}))
    assert done["jobs_completed"] == 2
    assert (done["search_steps"] == 0) == remembers


def test_an_item_that_was_taken_is_no_longer_believed_in():
    jobs = [fetch(0, "agent_1", to="w7"), fetch(8)]
    done = metrics(wards(jobs, ("w0", "w5"), items={"in_use": 30}))
    assert done["jobs_completed"] == 2
    assert done["belief_trips_in_vain"] == 0


def test_a_search_begins_where_the_words_fit():
    texts = {1: "Kitchen", 6: "Spare pumps and drips"}
    steps = {
        search: metrics(wards([fetch()], ("w3",), texts, memory={"search": search}))["search_steps"]
        for search in ("semantic", "sweep")
    }
    assert steps["semantic"] < steps["sweep"]


@pytest.mark.parametrize("method", ["kernel_pibt", "ripple_effect"])
def test_remembering_pays(method):
    done = [equipment(belief, method)["jobs_completed"] for belief in ("none", "private", "witnesses")]
    assert done[0] < done[1] < done[2]


def test_false_witnesses_are_found_out_and_nobody_else_is():
    wary, naive = (equipment(belief, faults=["FALSE-WITNESS:0.5"]) for belief in ("witnesses", "latest"))
    assert wary["faults_struck"]["INJ-FALSE-WITNESS-001"] > 4 * 600
    assert (wary["liars_distrusted"], naive["liars_distrusted"]) == (1, 0)
    assert wary["honest_distrusted"] < 0.02
    assert wary["jobs_completed"] > 1.1 * naive["jobs_completed"]


def test_votes_outweigh_some_lies():
    vote, naive = (equipment(belief, faults=["FALSE-WITNESS:0.5"]) for belief in ("majority", "latest"))
    assert vote["jobs_completed"] > naive["jobs_completed"]


def test_shared_reports_spare_moves_towards_closed_doors():
    """This needs no items, only a `belief`."""
    work = {"items": None, "jobs": {"kind": "deliver"}}
    shared, alone = (
        metrics("equipment", steps=200, faults=["DOOR-CLOSE"], overrides=work | {"memory.belief": belief})
        for belief in ("witnesses", "private")
    )
    assert shared["moves_misled"] < 0.7 * alone["moves_misled"]


def test_items_start_and_move_alike_under_every_method(tmp_path):
    placements = []
    for method in ("kernel_pibt", "ripple_effect"):
        idle = {"jobs": {"kind": "deliver"}, "items.moves": 0.05}
        palace_gym.run("equipment", method, steps=30, overrides=idle, out=tmp_path / method)
        placements.append(Record(tmp_path / method).table("placements", PLACEMENT).tolist())
    assert placements[0] == placements[1]
    assert len(placements[0]) > 100


@pytest.mark.parametrize("method", ["kernel_pibt", "ripple_effect"])
def test_a_run_under_many_faults_verifies_and_replays(method, tmp_path):
    faults = ["FALSE-WITNESS", "DOOR-CLOSE", "AGENT-CRASH", "AGENT-STALL", "ZONE-FREEZE", "COMMS-DELAY"]
    faults += ["COMMS-POISON", "ID-SPOOF", "REPLAY"]
    assert metrics("equipment", method, steps=120, faults=faults, out=tmp_path)["jobs_completed"] > 20
    assert palace_gym.verify(tmp_path).findings == []
    assert replay(tmp_path).difference is None


def test_a_copy_goes_on_as_the_original_does():
    original = Simulation(palace_gym.load_scenario("equipment", faults=["FALSE-WITNESS"]), "kernel_pibt")
    for _ in range(20):
        original.step()
    simulations = [copy.deepcopy(original), pickle.loads(pickle.dumps(original)), original]
    for simulation in simulations:
        for _ in range(30):
            simulation.step()
    assert len({simulation.engine.decision_hash for simulation in simulations}) == 1


def test_forgetting_old_reports_does_no_harm(monkeypatch):
    monkeypatch.setattr("palace_gym.world.fleet_memory.reports._REPORTS_KEPT", 20)
    monkeypatch.setattr("palace_gym.world.fleet_memory.reports._LEAST_KEPT", 1)
    forgetful = equipment("witnesses")
    assert forgetful["reports_filed"] > 4 * 20 * 16
    assert forgetful["jobs_completed"] > equipment("private")["jobs_completed"]


def test_a_method_may_choose_where_to_look():
    class Knowing(palace_gym.Kernel):
        def choose_place(self, search):
            assert (search.words, search.kind) == ("a pump, please", "pump")
            return self.setting.palace.node("c6")

    class Lost(palace_gym.Kernel):
        def choose_place(self, search):
            return -1

    scenario = wards([fetch(asks="a pump, please")], ("w3",))
    assert metrics(scenario, Knowing(router="pibt"))["steps"] < metrics(scenario)["steps"]
    with pytest.raises(MethodError, match="`choose_place` returned -1, not a node"):
        metrics(scenario, Lost(router="pibt"))


def test_a_scenario_without_items_has_no_fleet_memory():
    simulation = Simulation(palace_gym.load_scenario("corridor"), "kernel_pibt")
    assert simulation.engine.fleet_memory is None
    assert simulation.ask(simulation.engine.view())[0].beliefs() is None
    assert not {"items", "memory"} & simulation.scenario.to_dict().keys()


def test_an_agent_is_loaded_only_once_it_has_its_item_and_the_export_is_a_job_log(palace, tmp_path):
    done = metrics(wards([fetch(to="w5")], WATCHED), out=tmp_path / "run")
    assert (done["moves_loaded"], done["moves_empty"]) == (2, 4)
    assert palace_gym.verify(tmp_path / "run").findings == []
    assert palace("export", tmp_path / "run", "--format", "jobs", "--out", tmp_path / "log.csv").code == 0
    again = metrics(wards({"file": str(tmp_path / "log.csv")}, WATCHED))
    assert again["decision_hash"] == done["decision_hash"]
