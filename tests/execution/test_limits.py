"""A site's limits hold for any proposal, under every method, and in the environments."""

import copy
import runpy
from pathlib import Path

import numpy as np
import pytest

import palace_gym
from palace_gym import GIVE_BACK, WAIT, Scenario, load_scenario
from palace_gym.methods.built_in import BUILT_IN
from palace_gym.record import codes
from palace_gym.simulation.metrics.standard import measure
from palace_gym.simulation.simulation import Simulation
from tests.floors import Stage, floor
from tests.sites import FAULTS, Hostile, random_site

EXAMPLE = Path(__file__).parents[2] / "examples" / "my_method.py"


def blocked(**block):
    palace = floor("w-a a-b b-c c-e", w={"capacity": 3}, e={"capacity": 3})
    return palace | {"blocks": [{"id": "B", "places": ["a", "b", "c"], **block}]}


def test_a_block_admits_no_more_than_its_capacity():
    stage = Stage(blocked(capacity=1), "b w")
    assert stage.step("c", "a") == ["", "INV-BLOCK"]
    assert stage.step("e", "a") == ["", "INV-BLOCK"]  # one who is leaving still counts
    assert stage.step(WAIT, "a") == ["", ""]


def test_a_block_of_one_direction_admits_followers_and_nobody_against_them():
    stage = Stage(blocked(same_direction=True), "w w e")
    assert stage.step("a", WAIT, WAIT) == ["", "", ""]
    assert stage.step("b", "a", "c") == ["", "", "INV-BLOCK"]


def test_under_monitor_a_block_is_broken_and_counted():
    stage = Stage(blocked(capacity=1), "b w", shield={"mode": "monitor"})
    assert stage.step(WAIT, "a") == ["", ""] and stage.events == ["violation"]


def test_a_move_that_would_strand_an_agent_is_held():
    palace = floor("bay-a a-b b-c c-d", bay={"tags": "charger"})
    stage = Stage(palace, "bay", battery={"range": 5, "charge": 10, "threshold": 0})
    assert [stage.step(node) for node in "abc"] == [[""], [""], ["INV-BATTERY"]]


def test_a_claim_that_would_strand_an_agent_is_refused():
    palace = floor("bay-a a-b b-c c-d", bay={"tags": "charger"})
    stage = Stage(palace, "d", [{"at": "d", "to": "bay"}], battery={"range": 8, "charge": 10, "threshold": 0})
    stage.engine.state.agents["spent"] = 5
    stage.step(WAIT, claims=[0])
    assert stage.events == ["claim_refused"] and stage.engine.events["value"] == codes.BATTERY


def test_nobody_leaves_before_the_turn_the_drive_or_the_dwell_is_over():
    palace = floor("b-c", b={"x": 2, "y": 0, "dwell": 2}, c={"x": 2, "y": 1})
    palace["nodes"].append({"id": "a", "x": 0, "y": 0})
    palace["edges"].append({"from": "a", "to": "b", "length": 2})
    stage = Stage(palace, "a", [{"at": "b", "to": "c"}], motion={"turning": True, "spacing": 2})
    causes = []
    for decision in ["b", *"cccc", "b", "b"]:
        reason = stage.step(decision, claims=[0] if not causes else None)[0]
        causes.append((reason, codes.REASONS[stage.engine.buffers.verdict.causes[0]]))
    assert causes == [
        ("", "DRIVING"),
        ("BUSY", "DRIVING"),
        ("BUSY", "DWELLING"),
        ("BUSY", "DWELLING"),
        ("", "TURNING"),
        ("BUSY", "DRIVING"),
        ("", "TURNING"),
    ]


def test_a_lift_takes_one_ride_at_a_time_and_no_more_than_it_holds():
    palace = {"nodes": [{"id": stop, "capacity": 3} for stop in "abc"]}
    stage = Stage(palace | {"lifts": [{"id": "A", "stops": list("abc"), "ride": 5}]}, "a a b")
    assert sorted(stage.step("c", "c", "c")) == ["", "AWAITS_LIFT", "AWAITS_LIFT"]
    stage.step("c", "c", "c"), stage.step("c", "c", "c")
    arrivals = np.sort(stage.engine.state.agents["busy_until"])
    assert arrivals[0] == 10 and (np.diff(arrivals) >= 10).all()


def test_waiting_behind_a_busy_agent_is_no_hold():
    stage = Stage(floor("a-b b-c c-d", c={"dwell": 9}), "c b a", [{"at": "c", "to": "d"}])
    assert stage.step("d", "c", "b", claims=[0, None, None]) == ["BUSY", "BEHIND", "BEHIND"]
    assert stage.engine.buffers.verdict.blockers.tolist() == [-1, 0, 1]
    assert not stage.engine.state.agents["held"].any()


def test_a_method_may_give_back_a_job_but_not_an_agents_own_goal():
    jobs = [{"at": "a", "to": "c"}, {"at": "a", "owner": "agent_1"}]
    stage = Stage(floor("a-b b-c c-d"), "a d", jobs)
    stage.step("b", WAIT, claims=[0, None])
    assert stage.step(GIVE_BACK, GIVE_BACK) == ["", "INV-RBAC"] and stage.events == ["job_returned"]
    assert stage.engine.state.jobs["open"].sum() == 1


def watch(simulation):
    """Run to the end, and hold the places where agents really stand to the nodes' capacities."""
    capacity = simulation.scenario.rules.floor.capacity
    while not simulation.is_over:
        simulation.step()
        state, verdict = simulation.engine.state, simulation.engine.buffers.verdict
        assert (np.bincount(state.bodies["place"], minlength=len(capacity)) <= capacity).all()
        assert (state.agents["charge"] >= 0).all()
        assert not (verdict.causes == codes.CLEAR)[state.agents["carrying"] & (verdict.decisions < 0)].any()
    return measure(simulation.engine)


@pytest.mark.parametrize("method", [*BUILT_IN, "example"])
def test_every_method_works_and_charges_on_a_site(method):
    method = runpy.run_path(str(EXAMPLE))["MyMethod"] if method == "example" else method
    done = charged = 0
    for seed in range(2):
        scenario = Scenario(**random_site(seed, steps=900))
        metrics = watch(Simulation(scenario, method if isinstance(method, str) else method(), seed))
        assert metrics["violations"] == metrics["agents_stranded"] == 0
        done += metrics["jobs_completed"]
        charged += metrics["share_charging"]
    assert done >= 6 and charged > 0


@pytest.mark.parametrize("seed", range(8))
def test_a_hostile_method_breaks_nothing_and_strands_nobody(seed):
    mode = ("hold", "recover")[seed % 2]
    faults = list(FAULTS[: seed // 2 * 2])
    scenario = load_scenario(Scenario(**random_site(seed), shield={"mode": mode}), faults=faults)
    metrics = watch(Simulation(scenario, Hostile(), seed))
    assert metrics["violations"] == 0 and (faults or metrics["agents_stranded"] == 0)
    assert metrics["moves_empty"] > 50


def test_a_copy_goes_on_as_the_original_does():
    original = Simulation(load_scenario(Scenario(**random_site(3)), faults=FAULTS), "kernel_whca")
    for _ in range(150):
        original.step()
    twin = copy.deepcopy(original)
    assert watch(original) == watch(twin)


def test_a_batch_plays_a_site_as_one_environment_does():
    options = {"scenario": Scenario(**random_site(5)), "faults": ["DOOR-CLOSE", "AGENT-STALL"]}
    single, batch = palace_gym.parallel_env(**options), palace_gym.BatchEnv(**options)
    seen, _ = single.reset(seed=1)
    batch.reset(seed=1)
    rng = np.random.default_rng(0)
    for _ in range(399):
        masks = [seen[agent]["action_mask"] for agent in single.agents]
        actions = np.array([rng.choice(np.flatnonzero(mask)) for mask in masks])
        seen, *_ = single.step(dict(zip(single.agents, actions, strict=True)))
        observations, *_ = batch.step(actions[None])
        assert (observations[0] == [each["observation"] for each in seen.values()]).all()
    metrics = single.metrics()
    assert metrics["share_charging"] > 0 and metrics["agents_stranded"] == 0
    assert "BUSY" not in metrics["waits_by_cause"]


def test_the_shield_checks_a_plan_for_a_site_move_by_move():
    palace = blocked(capacity=1)
    palace["edges"][0]["length"], palace["edges"][0]["speed"] = 1, 0.2
    shield = palace_gym.Shield(Scenario(palace=palace, agents={"start": ["w", "e"]}))
    assert shield.check([["a", "b", "c"], ["e"]]) == []
    [violation] = shield.check([["a", "b", "b"], ["e", "e", "c"]])
    assert (violation.invariant, violation.step) == ("INV-BLOCK", 2)


def test_an_agent_whose_charger_is_cut_off_goes_to_another():
    palace = floor("near-a a-b b-c c-d d-e e-f f-far", near={"tags": "charger"}, far={"tags": "charger"})
    keys = {"agents": {"start": ["f"]}, "battery": {"range": 20, "charge": 5, "threshold": 0.9}, "steps": 40}
    jobs = {"list": [{"at": "c"}, {"at": "c", "released": 39}]}
    closed = {"id": "DOOR-CLOSE", "intensity": 1, "start": 4, "end": 1_000, "at": "near"}
    metrics = palace_gym.run(Scenario(palace=palace, jobs=jobs, faults=[closed], **keys)).metrics
    assert metrics["share_charging"] > 0 and metrics["agents_stranded"] == 0
