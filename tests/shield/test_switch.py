import pytest

import palace_gym
from palace_gym import START_RUN, WAIT, Scenario, Shield
from tests.floors import Stage, floor

LINE = floor("a-b b-c c-d")


def test_the_more_urgent_job_gets_a_contested_node():
    for seed in range(8):
        jobs = [
            {"kind": "visit", "at": "d", "owner": f"agent_{n}", "priority": p}
            for n, p in enumerate(["ROUTINE", "STAT"])
        ]
        assert Stage(LINE, "a c", jobs, seed=seed).step("b", "b") == ["INV-ROUTE-001", ""]


def test_the_longer_wait_wins_between_equals():
    for seed in range(8):
        stage = Stage(LINE, "a c", seed=seed)
        assert stage.step("d", WAIT) == ["INV-ROUTE-EDGE", ""]
        assert stage.step("b", "b") == ["", "INV-ROUTE-001"]


def test_a_tie_goes_by_the_seed_and_not_the_index():
    winners = [Stage(LINE, "a c", seed=seed).step("b", "b").index("") for seed in range(40)]
    assert 10 < sum(winners) < 30


def test_of_a_swap_between_roomy_nodes_one_direction_goes():
    stage = Stage(floor("a-b", a={"capacity": 2}, b={"capacity": 2}), "a b")
    assert sorted(stage.step("b", "a")) == ["", "INV-ROUTE-SWAP"]


def test_two_agents_do_not_take_or_start_one_job():
    palace = floor("a-b b-c", b={"capacity": 2, "device": {"duration": 1}})
    stage = Stage(palace, "a c", [{"kind": "run", "at": "b", "to": "b"}], roles={"analyst": 1})
    stage.step("b", "b", claims=[0, 0])
    assert stage.events == ["claim_refused", "job_taken"]
    assert sorted(stage.step(palace_gym.QUEUE_RUN, palace_gym.QUEUE_RUN)) == ["", "INV-SCHED-DUP"]
    assert sorted(stage.step(START_RUN, START_RUN)) == ["", "INV-SCHED-DUP"]


def test_under_monitor_uncoordinated_routing_collides():
    held, free = (
        palace_gym.run("corridor", "kernel_centralized_edf", overrides={"shield.mode": mode}).metrics
        for mode in ("hold", "monitor")
    )
    assert (held["violations"], free["shield_interventions"]) == (0, 0)
    assert free["violations_by_invariant"]["INV-ROUTE-001"] > 0
    assert free["violations_by_invariant"]["INV-ROUTE-SWAP"] > 0


class Stubborn(palace_gym.Router):
    def route(self, view, trips):
        pairs = enumerate(zip(trips.places, trips.targets, strict=True))
        return [
            min([at, *view.neighbours(agent)], key=lambda node: view.distance(agent, node, to))
            for agent, (at, to) in pairs
        ]


def test_recover_breaks_a_deadlock_that_hold_keeps():
    held, recovered = (
        palace_gym.run("corridor", palace_gym.Kernel(router=Stubborn), overrides={"shield.mode": mode})
        for mode in ("hold", "recover")
    )
    assert "stalled" in held.warnings[0] or "completed nothing" in held.warnings[0]
    assert held.metrics["recovery_steps"] == 0 < recovered.metrics["recovery_steps"]
    assert recovered.metrics["violations"] == 0
    assert recovered.metrics["jobs_completed"] > held.metrics["jobs_completed"] + 10


def test_the_shield_alone_names_invariant_step_agents_and_place():
    shield = Shield(Scenario(palace=LINE, agents={"start": ["a", "d"]}))
    assert shield.check([["b", "b"], ["c", "d"]]) == []
    assert [str(found) for found in shield.check([["b", "c", "a"], ["c", "b", "a"]])] == [
        "INV-ROUTE-SWAP at step 1: agent_0, agent_1 at b → c",
        "INV-ROUTE-EDGE at step 2: agent_0 at c → a",
        "INV-ROUTE-001 at step 2: agent_0, agent_1 at a",
    ]
    with pytest.raises(palace_gym.InputError, match="2 agents"):
        shield.check(["b"])
